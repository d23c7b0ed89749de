//! Containers that are held, or ask for a worker of their own.

use throng_jobs::balance::*;

use crate::scene::{NOW, Scene};

#[test]
fn a_container_that_asks_gets_the_worker_that_is_cheapest_to_clear() {
    assert_eq!(Scene::new("aaaabbbb", 3).dedicate([1]).outcome(), "acaabbbb");
    assert_eq!(Scene::new("aabbbccc", 3).dedicate([0]).outcome(), "abbbbccc");
    assert_eq!(Scene::new(".....", 3).dedicate([2]).outcome(), "bbacc");
}

#[test]
fn a_dedicated_worker_is_left_out_of_the_mean_and_the_deal() {
    assert_eq!(Scene::new("abbbbbccccc", 3).dedicate([0]).cost(0, 90).plan(), Plan::default());
    assert_eq!(Scene::new("abbbbbbbbcc", 3).dedicate([0]).outcome(), "abbbbbccccc");
}

#[test]
fn a_container_that_is_already_alone_keeps_its_worker() {
    assert_eq!(Scene::new("abbbbbccccc", 3).dedicate([0, 1]).cost(1, 2).outcome(), "abccccccccc");
}

#[test]
fn unless_all_that_ask_get_a_worker_none_does() {
    let plan = Scene::new("aaabbb", 2).dedicate([0, 5]).plan();
    assert_eq!(plan.moves, []);
    assert!(matches!(plan.notes[..], [Note::TooFewWorkers { needed: 3, live: 2, .. }]));
    // With nothing else in the world, no worker need be left over.
    assert_eq!(Scene::new("aa", 2).dedicate([0, 1]).outcome(), "ab");
}

#[test]
fn a_group_shares_the_worker_that_a_member_asks_for() {
    assert_eq!(Scene::new("aaaaaa", 2).tie([0, 1]).dedicate([0, 1]).outcome(), "bbaaaa");
}

#[test]
fn a_hold_outranks_a_request_for_a_worker() {
    assert_eq!(Scene::new("aaaa", 2).dedicate([0]).hold([0]).outcome(), "abbb");
    assert_eq!(Scene::new("aabbb", 2).dedicate([0]).hold([1]).outcome(), "baaaa");
    // One that is held chooses first, and chooses its own worker whatever else is held there.
    assert_eq!(Scene::new("aabc", 3).dedicate([0, 1]).hold([0, 2, 3]).cost(1, 5).outcome(), "abbc");
    assert_eq!(Scene::new("aaab", 2).dedicate([0]).hold(0..3).plan().moves, []);
    let plan = Scene::new("aabb", 2).dedicate([0]).hold([0, 1]).plan();
    assert_eq!((plan.moves, plan.notes), (vec![], vec![Note::Held(ContainerId::new(1))]));
}

#[test]
fn a_held_container_stays_until_its_tick() {
    let until = |tick| Scene::new("aaaabb", 2).edit([3], |container| container.with_hold_until(tick));
    assert_eq!(until(NOW).outcome(), "aaabbb");
    assert_eq!(until(NOW + 1).outcome(), "aababb");
    assert_eq!(until(NOW + 1).plan().notes, [Note::Held(ContainerId::new(3))]);
}

#[test]
fn the_rest_is_dealt_around_what_is_held() {
    assert_eq!(Scene::new("aaaaaa", 2).hold(3..6).outcome(), "bbbaaa");
    // The runs that result go to those who hold most of them.
    assert_eq!(Scene::new("abbaaa", 3).hold([0]).cost(0, 3).outcome(), "abbccc");
}

#[test]
fn a_hold_ends_with_its_owner() {
    assert_eq!(Scene::new("aabbz", 2).hold([4]).outcome(), "aabbb");
}

#[test]
fn a_container_with_a_player_near_a_moving_border_is_spared() {
    let at = |offset| Scene::new("aaaabb", 2).player(3, offset);
    assert_eq!([53, 54].map(|offset| at(offset).outcome()), ["aaabbb", "aababb"]);
    assert_eq!(at(54).plan().notes, [Note::Spared(ContainerId::new(3))]);
    assert_eq!(at(54).set(|policy| policy.with_border_grace(9)).outcome(), "aaabbb");
    assert_eq!(at(0).set(|policy| policy.with_border_grace(0)).outcome(), "aaabbb");
}

#[test]
fn a_border_near_a_player_is_kept_from_both_sides() {
    assert_eq!([11, 10].map(|offset| Scene::new("aaaabb", 2).player(3, offset).outcome()), ["aaabbb", "abaabb"]);
}

#[test]
fn outer_walls_and_borders_within_a_move_spare_nothing() {
    assert_eq!(Scene::new("aaaaaa", 2).player(4, 0).player(4, 63).player(5, 63).outcome(), "aaabbb");
}

#[test]
fn a_move_to_a_dedicated_worker_is_spared_too() {
    let plan = Scene::new("aaaa", 2).dedicate([0]).player(0, 60).plan();
    assert_eq!((plan.moves, plan.notes), (vec![], vec![Note::Spared(ContainerId::new(0))]));
}

#[test]
fn a_deal_does_not_undo_the_clearing_of_a_dedicated_worker() {
    // Containers 1 and 2 may only move together, and a deal would part them.
    let scene = Scene::new("aaabc", 3).dedicate([0]).cost(0, 50).cost(1, 9).cost(2, 9).player(1, 60);
    assert_eq!(scene.outcome(), "abbbc");
}

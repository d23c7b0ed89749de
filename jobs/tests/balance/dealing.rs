//! Which worker gets which container.

use throng_jobs::balance::*;

use crate::scene::Scene;

#[test]
fn a_fresh_world_is_cut_along_the_morton_curve() {
    assert_eq!(Scene::new("..../..../..../....", 4).outcome(), concat!("aabb", "aabb", "ccdd", "ccdd"));
    assert_eq!(Scene::new("........", 3).cost(0, 4).cost(7, 2).outcome(), "abbbbccc");
    assert_eq!(Scene::new("..", 5).outcome(), "ab");
}

#[test]
fn a_run_goes_to_the_worker_that_holds_most_of_it() {
    assert_eq!(Scene::new("cccccaabb", 3).outcome(), "cccaaabbb");
    // Most is by cost, not by count.
    assert_eq!(Scene::new("baaaaa", 2).cost(0, 3).cost(3, 2).cost(4, 2).outcome(), "bbbaaa");
    // A worker that holds most of two runs keeps the one of which it holds more.
    assert_eq!(Scene::new("baaaaaaa", 2).outcome(), "bbbbaaaa");
}

#[test]
fn nothing_moves_within_the_threshold() {
    let at_the_limit = Scene::new("aaaaaaaaaaaaabbbbbbb", 2);
    assert_eq!(at_the_limit.plan(), Plan::default());
    assert_eq!(at_the_limit.clone().set(|policy| policy.with_threshold(Ratio::percent(29))).plan().moves.len(), 3);
    let just_over = at_the_limit.edit([0], |container| container.with_multiplier(Ratio::percent(101)));
    assert_eq!(just_over.outcome(), "aaaaaaaaaabbbbbbbbbb");
}

#[test]
fn a_deal_that_does_not_lower_the_peak_is_refused() {
    let plan = Scene::new("abcbc", 3).cost(0, 50).plan();
    assert_eq!(plan.moves, []);
    assert!(matches!(plan.notes[..], [Note::TooLittleGain { busiest, .. }] if busiest == WorkerId::new(0)));
}

#[test]
fn an_unowned_container_joins_its_neighbours_and_disturbs_no_other() {
    assert_eq!(Scene::new("aaabbb.", 2).cost(6, 100).outcome(), "aaabbbb");
    // Most neighbours count for more than the lighter load.
    assert_eq!(Scene::new("ab/.b/bb/aa", 2).outcome(), concat!("ab", "bb", "bb", "aa"));
    // Corners are not neighbours.
    assert_eq!(Scene::new("a a/b. /a a/bbb", 2).outcome(), concat!("aa", "bb", "aa", "bbb"));
}

#[test]
fn an_unowned_container_between_two_workers_joins_the_lighter() {
    assert_eq!(Scene::new("aaa.bb", 2).outcome(), "aaabbb");
    assert_eq!(Scene::new("aa.bbb", 2).outcome(), "aaabbb");
}

#[test]
fn an_unowned_island_joins_its_neighbour_on_the_curve() {
    assert_eq!(Scene::new(". bbaa ..", 2).outcome(), "bbbaaaa");
}

#[test]
fn the_neighbours_of_a_dead_worker_share_its_containers() {
    let scene = Scene::new("aaaazzzzbbbbcccc", 3);
    assert_eq!(scene.outcome(), "aaaaaabbbbbbcccc");
    assert!(scene.plan().moves.iter().all(|step| step.from.is_none() && step.reason == Reason::Unowned));
}

#[test]
fn unowned_containers_can_make_a_deal_needless() {
    assert_eq!(Scene::new("aaaaab..", 2).outcome(), "aaaaabbb");
}

#[test]
fn at_threshold_zero_unowned_containers_count_at_once() {
    let scene = Scene::new("aabb.", 2).cost(4, 4);
    assert_eq!(scene.outcome(), "aabbb");
    assert_eq!(scene.set(|policy| policy.with_threshold(Ratio::ZERO)).outcome(), "aaaab");
}

#[test]
fn a_busy_worker_must_gain_a_tenth() {
    // The deal takes a quarter of a's load.
    let at = |utilisation| Scene::new("aaaabb", 2).utilised(&[utilisation, 100]);
    let outcomes = [349, 350, 396, 400].map(|utilisation| at(utilisation).outcome());
    assert_eq!(outcomes, ["aaabbb", "aaaabb", "aaaabb", "aaabbb"]);
    assert_eq!(at(350).set(|policy| policy.with_min_gain(Ratio::percent(5))).outcome(), "aaabbb");
    assert_eq!(at(350).set(|policy| policy.with_busy_utilisation(Ratio::percent(36))).outcome(), "aaabbb");
}

#[test]
fn shifting_the_heat_to_another_worker_is_no_gain() {
    assert_eq!(Scene::new("aaaabb", 2).utilised(&[800, 500]).outcome(), "aaabbb");
    assert_eq!(Scene::new("aaaabb", 2).utilised(&[800, 501]).outcome(), "aaaabb");
}

#[test]
fn the_gain_counts_only_what_may_really_move() {
    let scene = Scene::new("aaaaaaaaaa", 2).utilised(&[600]);
    assert_eq!(scene.clone().hold(0..8).outcome(), "aaaaaaaabb");
    assert_eq!(scene.clone().hold(0..9).plan().moves, []);
    assert_eq!((0..8).fold(scene, |scene, id| scene.player(id, 60)).plan().moves, []);
}

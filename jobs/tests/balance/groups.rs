//! Containers that must stay together.

use throng_jobs::balance::*;

use crate::scene::{Scene, ids};

#[test]
fn tied_containers_are_dealt_as_one() {
    assert_eq!(Scene::new("......", 2).tie([0, 5]).outcome(), "aabbba");
}

#[test]
fn parties_and_ties_chain_but_their_ids_do_not_mix() {
    let party = |container: Container| container.with_party(PartyId::new(0));
    assert_eq!(Scene::new("......", 2).tie([0, 3]).edit([3, 5], party).outcome(), "abbaba");
    assert_eq!(Scene::new("....", 2).tie([0, 2]).edit([1, 3], party).outcome(), "abab");
}

#[test]
fn a_split_group_gathers_where_most_of_it_is_even_in_a_balanced_world() {
    let scene = Scene::new("aaaaabbbbb", 2).tie([4, 5, 6]);
    assert_eq!(scene.outcome(), "aaaabbbbbb");
    assert_eq!(scene.plan().moves[0].reason, Reason::JoinsGroup);
    assert_eq!(scene.clone().player(4, 63).outcome(), "aaaabbbbbb", "sparing does not keep a group apart");
    assert_eq!(scene.hold([4]).set(|policy| policy.with_threshold(Ratio::ONE)).outcome(), "aaaaaaabbb");
}

#[test]
fn members_held_on_different_workers_stay_apart_with_a_note() {
    let plan = Scene::new("aabb", 2).tie([1, 2]).hold([1, 2]).plan();
    assert_eq!((plan.moves, plan.notes), (vec![], vec![Note::Held(ContainerId::new(2))]));
}

#[test]
fn a_group_over_budget_is_kept_whole_and_reported() {
    let scene = Scene::new("aaaab", 2).tie(0..3);
    let budget = |cost| scene.clone().set(|policy| policy.with_worker_budget(Cost::new(cost)));
    for over in [scene.clone().utilised(&[1400]), budget(2)] {
        let notes = over.plan().notes;
        let [Note::GroupOverBudget { members, cost, .. }] = &notes[..] else { panic!("{notes:?}") };
        assert_eq!((over.outcome().as_str(), members, *cost), ("aaabb", &ids([0, 1, 2]), Cost::new(3)));
    }
    for within in [scene.clone().utilised(&[1300]), budget(3)] {
        assert_eq!(within.plan().notes, []);
    }
}

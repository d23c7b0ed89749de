//! What a plan says about its moves and its hot workers.

use throng_jobs::balance::*;

use crate::scene::{Scene, ids};

fn causes(scene: Scene) -> Vec<Cause> {
    scene.plan().hot_workers.into_iter().map(|hot| hot.cause).collect()
}

#[test]
fn every_move_explains_itself() {
    let scenes = [
        Scene::new("ab.", 2),
        Scene::new("aaaabbbb", 2).tie([3, 4]),
        Scene::new("aaa", 2).dedicate([1]),
        Scene::new("aabbb", 2).dedicate([0]),
        Scene::new("aaaabb", 2),
    ];
    assert_eq!(
        Vec::from_iter(scenes.iter().flat_map(|scene| scene.plan().moves).map(|step| step.to_string())),
        [
            "Container 2 goes to worker 1 because it had no live owner.",
            "Container 4 moves from worker 1 to worker 0 to join its group.",
            "Container 1 moves from worker 0 to worker 1, which is set aside for it.",
            "Container 1 moves from worker 0 to worker 1 to leave container 0 a worker of its own.",
            "Container 3 moves from worker 0 to worker 1 in a deal that lowers the busiest worker's cost from 4 to 3.",
        ]
    );
}

#[test]
fn a_hot_worker_is_reported_with_its_cause() {
    let hot = Scene::new("aaaab", 2).utilised(&[900, 100]);
    assert_eq!(causes(hot.clone().tie(0..4)), [Cause::Group(ids([0, 1, 2, 3]))]);
    assert_eq!(causes(hot.clone().hold(0..4).cost(2, 2)), [Cause::Held(ContainerId::new(2))]);
    assert_eq!(causes(hot.clone().cost(1, 40)), [Cause::TooLarge(ContainerId::new(1))]);
    assert_eq!(causes(hot.player(0, 60).player(1, 60).player(2, 60)), [Cause::Spared(ContainerId::new(0))]);
    assert_eq!(causes(Scene::new("abb", 2).utilised(&[900]).dedicate([0])), [Cause::Dedicated(ContainerId::new(0))]);
    assert_eq!(causes(Scene::new("aabb", 2).utilised(&[900, 900])), [Cause::NoRoom, Cause::NoRoom]);
}

#[test]
fn hot_workers_come_hottest_first() {
    let scene = Scene::new("abcd", 4).utilised(&[701, 950, 700, 800]);
    let workers = |scene: &Scene| Vec::from_iter(scene.plan().hot_workers.iter().map(|hot| hot.worker.get()));
    assert_eq!(workers(&scene), [1, 3, 0]);
    assert_eq!(
        scene.plan().hot_workers[0].to_string(),
        "Worker 1 is at 0.95 of its budget and cannot be relieved: container 1 is too large and cannot be split."
    );
    assert_eq!(workers(&scene.set(|policy| policy.with_hot_utilisation(Ratio::percent(90)))), [1]);
}

#[test]
fn a_worker_that_the_plan_relieves_is_not_reported() {
    let plan = Scene::new("aaaa", 2).utilised(&[900]).plan();
    assert_eq!((plan.moves.len(), plan.hot_workers), (2, vec![]));
}

//! Bad, empty and extreme input, and a game's own policy.

use throng_jobs::balance::*;

use crate::scene::{Scene, square};

#[test]
fn bad_input_is_an_error() {
    let refusal = |containers: &[Container], workers: &[u32]| {
        let workers = Vec::from_iter(workers.iter().map(|&id| Worker::new(WorkerId::new(id))));
        Situation::new(0, containers, &workers, &Owners::new()).err()
    };
    let one = square(1, 0, 0);
    assert_eq!(refusal(&[square(1, 0, 0)], &[]), Some(SituationError::NoWorkers));
    assert_eq!(refusal(&[], &[4, 2, 4]), Some(SituationError::RepeatedWorker(WorkerId::new(4))));
    let repeated = [one.clone(), square(2, 1, 0), one];
    assert_eq!(refusal(&repeated, &[0]), Some(SituationError::RepeatedContainer(ContainerId::new(1))));
    for max in [[8, 8, 0], [-8, 8, 8]] {
        let empty = Container::new(ContainerId::new(3), Bounds::new([0; 3], max));
        assert_eq!(refusal(&[empty], &[0]), Some(SituationError::EmptyBounds(ContainerId::new(3))));
    }
}

#[test]
fn an_empty_world_needs_no_moves() {
    assert_eq!([0, 2].map(|workers| Scene::new("", workers).plan()), [Plan::default(), Plan::default()]);
}

#[test]
fn extreme_figures_saturate() {
    let (cost, ratio) = (Cost::from_thousandths(u64::MAX), Ratio::from_thousandths(u32::MAX));
    let costs = CostModel::new().with_base(cost).with_weight(Occupant::Bot, cost);
    let scene = Scene::new("aaa.", 2)
        .edit(0..4, |container| {
            let vast = Container::new(container.id(), Bounds::new([i32::MIN; 3], [i32::MAX; 3]));
            vast.with_occupants(Occupant::Bot, u32::MAX).with_multiplier(ratio)
        })
        .utilised(&[u32::MAX, 0])
        .set(|policy| policy.with_costs(costs).with_border_grace(u32::MAX));
    assert_eq!(costs.total_cost(&scene.containers), cost);
    assert_eq!(scene.outcome(), "aabb");
    assert_eq!(scene.edit(0..4, |container| container.with_player_at([i32::MIN; 3])).outcome(), "aaaa");
}

#[test]
fn a_game_can_bring_its_own_policy() {
    struct LastWorker;

    impl Policy for LastWorker {
        fn plan(&self, situation: &Situation<'_>) -> Plan {
            let to = situation.workers().last().unwrap().id();
            let moves = situation.containers().iter().map(|container| {
                Move::new(container.id(), situation.owner(container.id()), to, Reason::Other("it is the last".into()))
            });
            Plan::new(moves.filter(|step| step.from != Some(to)))
        }
    }

    let (scene, policy): (_, &dyn Policy) = (Scene::new("abz", 2), &LastWorker);
    let plan = policy.plan(&Situation::new(0, &scene.containers, &scene.workers, &scene.owners).unwrap());
    assert_eq!(
        Vec::from_iter(plan.moves.iter().map(Move::to_string)),
        [
            "Container 0 moves from worker 0 to worker 1 because it is the last.",
            "Container 2 goes to worker 1 because it is the last."
        ]
    );
}

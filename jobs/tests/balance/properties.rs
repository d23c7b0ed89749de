//! What holds for every plan, on random worlds.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_jobs::balance::*;

use crate::scene::{NOW, SIDE, Scene, square};

const COLUMNS: u32 = 8;

/// A grid with random costs and random owners, of whom some are dead.
fn plain_scene(containers: Range<usize>, cost: impl Strategy<Value = u32>) -> impl Strategy<Value = Scene> {
    (prop::collection::vec((cost, 0..7_u32), containers), 1..9).prop_map(|(cells, worker_count)| {
        let mut scene = Scene::new("", worker_count as u32);
        for (id, (cost, owner)) in (0..).zip(cells) {
            let container = square(id, (id % COLUMNS) as i32 - 3, (id / COLUMNS) as i32 - 2);
            scene.containers.push(container.with_reported_cost(Cost::new(cost)));
            scene.owners.insert(ContainerId::new(id), WorkerId::new(owner));
        }
        scene
    })
}

fn uneven_cost() -> impl Strategy<Value = u32> {
    prop_oneof![9 => 0..10_u32, 1 => 0..300_u32]
}

/// As `plain_scene`, with every rule in play.
fn rich_scene() -> impl Strategy<Value = Scene> {
    let quirks = prop::collection::vec((any::<prop::sample::Index>(), 0..12, 0..SIDE, 0..SIDE), 0..25);
    let utilisations = prop::collection::vec(0..1200_u32, 0..9);
    (plain_scene(1..40, uneven_cost()), quirks, utilisations).prop_map(|(scene, quirks, utilisations)| {
        quirks.into_iter().fold(scene.utilised(&utilisations), |scene, (index, kind, x, y)| {
            let id = index.index(scene.containers.len());
            let [left, top, _] = scene.containers[id].bounds().low;
            scene.edit([id], |container| match kind {
                0 => container.with_own_worker(),
                1 | 2 => container.with_tie(TieId::new(x as u32 % 3)),
                3 | 4 => container.with_party(PartyId::new(x as u32 % 3)),
                5 | 6 => container.with_hold_until(NOW + x as u64 % 3),
                _ => container.with_player_at([left + x, top + y, 0]),
            })
        })
    })
}

fn eager(scene: Scene) -> Scene {
    scene.set(|policy| policy.with_threshold(Ratio::ZERO))
}

fn cost(container: &Container) -> u64 {
    CostModel::new().cost(container).thousandths()
}

fn live_owner(scene: &Scene, container: &Container) -> Option<WorkerId> {
    scene.owners.get(&container.id()).copied().filter(|owner| (owner.get() as usize) < scene.workers.len())
}

fn owners_along_curve(scene: &Scene) -> Vec<WorkerId> {
    let mut containers = Vec::from_iter(&scene.containers);
    containers.sort_by_key(|container| scene.policy.costs().order_key(container));
    containers.iter().map(|container| scene.owners[&container.id()]).collect()
}

fn are_bonded(a: &Container, b: &Container) -> bool {
    a.ties().iter().any(|tie| b.ties().contains(tie)) || a.parties().iter().any(|party| b.parties().contains(party))
}

fn has_player_near(container: &Container, other: &Container) -> bool {
    let Bounds { low, high } = other.bounds();
    let gap = |at: [i32; 3], axis: usize| (low[axis] - at[axis]).max(at[axis] - high[axis]).max(0);
    container.player_positions().iter().any(|&at| gap(at, 0).pow(2) + gap(at, 1).pow(2) <= 100)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn at_threshold_zero_no_worker_exceeds_the_mean_plus_the_largest(scene in plain_scene(1..80, uneven_cost())) {
        let scene = eager(scene).applied();
        let mut loads = BTreeMap::<_, u64>::new();
        for container in &scene.containers {
            *loads.entry(live_owner(&scene, container).unwrap()).or_default() += cost(container);
        }
        let mean = loads.values().sum::<u64>() / scene.workers.len() as u64;
        prop_assert!(*loads.values().max().unwrap() <= mean + scene.containers.iter().map(cost).max().unwrap());
        prop_assert_eq!(scene.plan().moves, [], "a second plan finds nothing to do");
    }

    #[test]
    fn a_small_change_of_load_moves_only_the_ends_of_runs(
        scene in plain_scene(100..200, 4..9_u32),
        changed in 0..100_usize,
        new_cost in 1..13_u32,
    ) {
        let before = eager(Scene { owners: Owners::new(), ..scene }).applied();
        let after = before.clone().cost(changed, new_cost).applied();
        let (before, after) = (owners_along_curve(&before), owners_along_curve(&after));
        let runs = |owners: &[WorkerId]| Vec::from_iter(owners.chunk_by(PartialEq::eq).map(|run| run[0]));
        prop_assert_eq!(runs(&before), runs(&after));
        prop_assert!(runs(&after).is_sorted(), "one run for each worker");
        for moved in (0..before.len()).filter(|&index| before[index] != after[index]) {
            let nearby = &before[moved.saturating_sub(3)..before.len().min(moved + 4)];
            prop_assert!(nearby.contains(&after[moved]), "position {} is not within 3 of its new run", moved);
        }
    }

    #[test]
    fn unowned_containers_disturb_no_other_in_a_balanced_world(
        scene in plain_scene(100..150, 4..9_u32),
        newcomers in prop::collection::vec((-5..9, -4..20, 0..999_u32), 1..9),
    ) {
        let mut scene = Scene { owners: Owners::new(), ..scene }.applied();
        let ids = (1000..).map(ContainerId::new).take(newcomers.len());
        scene.containers.extend(ids.clone().zip(newcomers).map(|(id, (column, row, cost))| {
            square(id.get(), column, row).with_reported_cost(Cost::new(cost))
        }));
        prop_assert!(scene.plan().moves.iter().map(|step| step.container).eq(ids));
    }

    #[test]
    fn the_order_of_the_input_does_not_matter(scene in rich_scene(), turn in 0..40_usize) {
        let mut other = scene.clone();
        other.workers.reverse();
        other.containers.reverse();
        other.containers.rotate_left(turn % scene.containers.len());
        prop_assert_eq!(scene.plan(), other.plan());
    }

    #[test]
    fn every_plan_keeps_every_rule(before in rich_scene()) {
        let (plan, after) = (before.plan(), before.clone().applied());
        let journey = |container| (live_owner(&before, container), live_owner(&after, container).expect("all are placed"));
        let moves = |container| journey(container).0 != Some(journey(container).1);
        let is_held = |container: &Container| container.held_until() > NOW && live_owner(&before, container).is_some();
        let is_free = |container: &Container| container.ties().is_empty() && container.parties().is_empty();
        let is_kept_back = |container: &Container| {
            plan.notes.contains(&Note::Held(container.id())) || plan.notes.contains(&Note::Spared(container.id()))
        };
        let is_anything_refused =
            plan.notes.iter().any(|note| matches!(note, Note::Held(_) | Note::Spared(_) | Note::TooFewWorkers { .. }));

        let listed = plan.moves.iter().map(|step| (step.container, (step.from, step.to)));
        prop_assert!(listed.eq(before.containers.iter().filter(|a| moves(a)).map(|a| (a.id(), journey(a)))));
        for a in &before.containers {
            prop_assert!(!(moves(a) && (is_held(a) || is_kept_back(a))), "{:?} should stay", a);
            for b in before.containers.iter().filter(|b| b.id() != a.id()) {
                let ((a_from, a_to), (b_from, b_to)) = (journey(a), journey(b));
                if are_bonded(a, b) && a_to != b_to {
                    prop_assert!([a, b].iter().any(|&one| is_held(one) && is_kept_back(one)), "a group is split");
                }
                if a.is_dedicated() && is_free(a) && !is_anything_refused {
                    prop_assert_ne!(a_to, b_to, "a dedicated worker is shared");
                }
                if moves(a) && a_from.is_some() && is_free(a) && (has_player_near(a, b) || has_player_near(b, a)) {
                    prop_assert!(a_to == b_to && b_from.is_none_or(|_| a_from == b_from), "a border moved by a player");
                }
            }
        }
    }

    #[test]
    fn a_steady_world_comes_to_rest(scene in rich_scene()) {
        // Utilisation would be stale after the first plan.
        let scene = (0..8).fold(scene.utilised(&[0; 8]), |scene, _| scene.applied());
        prop_assert_eq!(scene.plan().moves, []);
    }
}

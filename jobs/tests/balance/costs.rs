//! What containers cost, and their order along the curve.

use std::num::NonZeroU32;

use throng_jobs::balance::*;

use crate::scene::{Scene, square};

#[test]
fn a_container_costs_a_base_plus_its_occupants() {
    let cost_with = |kind| CostModel::new().cost(&square(0, 0, 0).with_occupants(kind, 3)).to_string();
    let kinds = [Occupant::Human, Occupant::Bot, Occupant::Character, Occupant::Other];
    assert_eq!(kinds.map(cost_with), ["13", "7", "4", "2.5"]);

    let model = CostModel::new().with_base(Cost::new(100)).with_weight(Occupant::Bot, Cost::new(8));
    let mixed = square(0, 0, 0).with_occupants(Occupant::Bot, 2).with_occupants(Occupant::Human, 1);
    assert_eq!(model.cost(&mixed), Cost::new(120));
    assert_eq!(model.total_cost([&mixed, &square(1, 1, 0)]), Cost::new(220));
}

#[test]
fn a_reported_cost_replaces_the_count_and_the_multiplier_scales_either() {
    let counted = square(0, 0, 0).with_occupants(Occupant::Human, 1).with_multiplier(Ratio::percent(150));
    assert_eq!(CostModel::new().cost(&counted), Cost::from_thousandths(7500));
    assert_eq!(CostModel::new().cost(&counted.with_reported_cost(Cost::new(20))), Cost::new(30));
}

#[test]
fn the_policy_deals_by_its_cost_model() {
    let scene = Scene::new("....", 2).edit([0], |container| container.with_occupants(Occupant::Human, 1));
    assert_eq!(scene.outcome(), "abbb");
    let free_humans = CostModel::new().with_weight(Occupant::Human, Cost::new(0));
    assert_eq!(scene.set(|policy| policy.with_costs(free_humans)).outcome(), "aabb");
}

fn key(model: CostModel, centre: [i32; 3], radius: i32) -> u128 {
    let bounds = Bounds::new(centre.map(|at| at - radius), centre.map(|at| at + radius));
    model.order_key(&Container::new(ContainerId::new(0), bounds))
}

#[test]
fn the_order_key_interleaves_the_cell_of_the_centre() {
    let model = CostModel::new();
    let offset = |centre, radius| key(model, centre, radius) - key(model, [0; 3], 1);
    assert_eq!([[7, 7, 7], [8, 0, 0], [0, 8, 0], [0, 0, 8], [16, 0, 0]].map(|at| offset(at, 1)), [0, 1, 2, 4, 8]);
    assert_eq!(offset([24, 8, 16], 500), 0b101_011);

    let coarse = model.with_cell_size(NonZeroU32::new(100).unwrap());
    assert_eq!([99, 100].map(|x| key(coarse, [x, 0, 0], 1) - key(coarse, [0; 3], 1)), [0, 1]);
}

#[test]
fn the_order_holds_for_negative_and_distant_centres() {
    let xs = [i32::MIN + 1, -1_000_000_008, -1_000_000_000, -1, 0, 1_000_000_000, 1_000_000_008, i32::MAX - 1];
    assert!(xs.map(|x| key(CostModel::new(), [x, 0, 0], 1)).is_sorted_by(|low, high| low < high));
}

//! The local move resolver.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use throng::tactics::{Decision, MoveOption, MoveRequest, MoveResolver, TacticsError};
use throng::{AgentId, Tile};

use crate::cases::{ids, priority, seeded};

#[derive(Clone, Debug)]
pub struct Crowd {
    pub requests: Vec<MoveRequest>,
    pub options: Vec<MoveOption>,
}

impl Crowd {
    /// A square of agents that each want their four neighbouring tiles.
    pub fn square(side: i32) -> Crowd {
        let mut crowd = Crowd { requests: Vec::new(), options: Vec::new() };
        for (tile, id) in throng::Rect::new((1, 1), (side, side)).tiles().zip(0u32..) {
            let start = crowd.options.len();
            let steps = [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().zip(id..);
            crowd.options.extend(steps.map(|((dx, dy), turn)| MoveOption::new(tile.offset(dx, dy), turn % 3)));
            crowd.requests.push(MoveRequest::new(AgentId::new(id), tile, start..start + 4).with_priority(id % 5));
        }
        crowd
    }
}

/// Few tiles and ranks, so that contests and ties are common. Ranges are out of order, with gaps between them.
fn crowd() -> impl Strategy<Value = Crowd> {
    let coordinate = || prop_oneof![12 => -1..=1, 1 => Just(i32::MIN), 1 => Just(i32::MAX), 1 => any::<i32>()];
    let option = (coordinate(), coordinate(), prop_oneof![3 => Just(0), 1 => coordinate()], priority())
        .prop_map(|(x, y, z, rank)| MoveOption::new((x, y, z), rank));
    let wishes = vec((priority(), vec(option, 0..7), 0..2usize), 0..24);
    wishes.prop_flat_map(|wishes| (ids(wishes.len()), Just(wishes))).prop_flat_map(|(ids, wishes)| {
        let (mut requests, mut options) = (Vec::new(), Vec::new());
        for (id, (priority, listed, unowned)) in ids.into_iter().zip(wishes) {
            let range = options.len()..options.len() + listed.len().saturating_sub(unowned);
            requests.push(MoveRequest::new(AgentId::new(id), (0, 0), range).with_priority(priority));
            options.extend(listed);
        }
        Just(requests).prop_shuffle().prop_map(move |requests| Crowd { requests, options: options.clone() })
    })
}

/// An arbitrary rule that depends on both arguments.
fn allows(request: &MoveRequest, option: &MoveOption) -> bool {
    !(request.agent().get() ^ option.tile().x.cast_unsigned() ^ option.rank()).is_multiple_of(4)
}

fn assert_follows_the_naive_rule(resolver: &mut MoveResolver, Crowd { requests, options }: &Crowd) {
    let mut order: Vec<&MoveRequest> = requests.iter().collect();
    order.sort_by_key(|request| (Reverse(request.priority()), request.agent()));
    let mut wanted_by = BTreeMap::<Tile, BTreeSet<AgentId>>::new();
    let (mut reserved, mut decisions) = (BTreeSet::new(), BTreeMap::new());
    for request in order {
        let mut allowed: Vec<_> = options[request.options()].iter().filter(|it| allows(request, it)).collect();
        allowed.sort_by_key(|option| (option.rank(), option.tile()));
        for option in &allowed {
            wanted_by.entry(option.tile()).or_default().insert(request.agent());
        }
        let claim = allowed.into_iter().find(|option| reserved.insert(option.tile()));
        decisions.insert(request.agent(), claim.map_or(Decision::Wait, |&option| Decision::Reserved(option)));
    }

    let resolution = resolver.resolve(requests, options, allows).unwrap();
    let rows = resolution.rows().iter().map(|row| (row.agent, row.decision));
    assert!(rows.eq(requests.iter().map(|request| (request.agent(), decisions[&request.agent()]))));
    let expected = wanted_by.iter().map(|(tile, agents)| (*tile, agents.len() as u32, reserved.contains(tile).into()));
    assert!(resolution.tiles().iter().map(|it| (it.tile, it.demand, it.reservations)).eq(expected.clone()));
    assert!(resolution.congestion().eq(expected.map(|(tile, demand, _)| (tile, demand))));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn equals_the_naive_rule_fresh_and_used(first in crowd(), second in crowd()) {
        let mut resolver = MoveResolver::new();
        assert_follows_the_naive_rule(&mut resolver, &first);
        assert_follows_the_naive_rule(&mut resolver, &second);
    }

    #[test]
    fn the_predicate_is_asked_once_for_each_option_in_input_order(Crowd { requests, options } in crowd()) {
        let mut asked = Vec::new();
        MoveResolver::new().resolve(&requests, &options, |request, option| {
            asked.push((request.agent(), *option));
            allows(request, option)
        })?;
        let owned = requests.iter().flat_map(|it| options[it.options()].iter().map(|option| (it.agent(), *option)));
        prop_assert_eq!(asked, owned.collect::<Vec<_>>());
    }
}

#[test]
fn a_hundred_thousand_requests_follow_the_naive_rule() {
    assert_follows_the_naive_rule(&mut MoveResolver::new(), &Crowd::square(317));
}

#[test]
fn bad_requests_are_refused_before_the_predicate_is_asked() {
    let id = AgentId::new;
    let mut resolver = MoveResolver::new();
    let mut refusal = |requests: &[(u32, Range<usize>)]| {
        let requests: Vec<_> = requests.iter().map(|it| MoveRequest::new(id(it.0), (0, 0), it.1.clone())).collect();
        resolver.resolve(&requests, &[MoveOption::new((0, 0), 0); 6], |_, _| panic!("asked")).unwrap_err()
    };
    assert_eq!(refusal(&[(4, 0..1), (2, 1..2), (4, 2..3)]), TacticsError::RepeatedAgent(id(4)));
    for outside in [5..7, 7..7, 0..usize::MAX, Range { start: 3, end: 2 }] {
        assert_eq!(refusal(&[(0, 0..1), (1, outside)]), TacticsError::OptionsOutOfRange(id(1)));
    }
    for overlapping in [2..5, 1..3, 3..4, 4..6, 1..6] {
        let error = refusal(&[(0, 0..1), (7, 2..5), (3, overlapping)]);
        assert!(
            matches!(error, TacticsError::OverlappingOptions { first, second, .. } if (first, second) == (id(7), id(3)))
        );
    }
    assert_follows_the_naive_rule(&mut resolver, &Crowd::square(3));
}

#[test]
fn an_empty_range_overlaps_nothing() {
    let mut crowd = Crowd::square(2);
    crowd.requests.push(MoveRequest::new(AgentId::new(9), (0, 0), 2..2));
    assert_follows_the_naive_rule(&mut MoveResolver::new(), &crowd);
}

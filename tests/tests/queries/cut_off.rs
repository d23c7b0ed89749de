//! Previews and reachability against plain floods.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use throng::{ClassId, Edit, Error, Key, Occupied, Rect, Simulation, Terrain, Tile};

use crate::model::{Change, Model, Partition, Stroke, extent, world};
use crate::strategies::{config, fences, moves, strokes, walkers};

/// Which tiles reach which.
struct Reach {
    islands: Partition,
    /// By island.
    onward: Vec<BTreeSet<usize>>,
}

impl Reach {
    fn new(model: &Model) -> Reach {
        let islands = model.flood(|_, _| true);
        let one_way = model.links.keys().copied().chain(model.one_way_steps());
        let links: Vec<_> = one_way.filter_map(|(a, b)| islands.label(a).zip(islands.label(b))).collect();
        let closure = |start: usize| {
            let mut seen = BTreeSet::from([start]);
            while links.iter().any(|&(a, b)| seen.contains(&a) && seen.insert(b)) {}
            seen
        };
        Reach { onward: (0..islands.sets.len()).map(closure).collect(), islands }
    }

    fn leads(&self, from: Tile, to: Tile) -> bool {
        self.islands.label(from).zip(self.islands.label(to)).is_some_and(|(from, to)| self.onward[from].contains(&to))
    }
}

/// The extent of a part, and whether it loses its way in and its way out.
type Loss = ((Tile, u64, Rect), bool, bool);

fn losses(before: &Reach, after: &Reach) -> Vec<Loss> {
    let mut pieces: BTreeMap<_, Vec<Tile>> = BTreeMap::new();
    for tile in world().tiles() {
        if let Some(islands) = before.islands.label(tile).zip(after.islands.label(tile)) {
            pieces.entry(islands).or_default().push(tile);
        }
    }
    let are_together = |a, b| [before, after].iter().all(|reach| reach.leads(a, b) && reach.leads(b, a));
    let mut parts: Vec<Vec<Tile>> = Vec::new();
    for piece in pieces.into_values() {
        match parts.iter_mut().find(|part| are_together(part[0], piece[0])) {
            Some(part) => part.extend(piece),
            None => parts.push(piece),
        }
    }
    let mut parts: Vec<_> = parts.iter().map(|part| extent(part)).collect();
    parts.sort_by_key(|&(first, count, _)| (Reverse(count), first));
    let is_lost = |from, to| before.leads(from, to) && !after.leads(from, to);
    let loss = |(rank, &part): (usize, &(Tile, u64, Rect))| {
        let larger = || parts[..rank].iter().map(|other| other.0);
        (part, larger().any(|other| is_lost(other, part.0)), larger().any(|other| is_lost(part.0, other)))
    };
    parts.iter().enumerate().map(loss).filter(|&(_, way_in, way_out)| way_in || way_out).collect()
}

/// Previews each round of strokes and then makes it.
fn check(mut model: Model, first_strokes: &[Stroke], rounds: &[Vec<Stroke>]) {
    let mut history = model.draw(first_strokes);
    let (mut sim, class) = model.simulation(&history);
    let mut before = Reach::new(&model);
    for strokes in rounds {
        let edits = model.draw(strokes);
        let after = Reach::new(&model);
        let preview = |sim: &Simulation| sim.would_cut_off_for(class, model.keys(), edits.iter().copied()).unwrap();
        let parts = preview(&sim);
        let found =
            parts.iter().map(|it| ((it.first_tile, it.tile_count, it.bounds), it.loses_way_in, it.loses_way_out));
        assert_eq!(found.collect::<Vec<_>>(), losses(&before, &after));
        assert_eq!(preview(&model.simulation(&history).0), parts);

        history.extend(&edits);
        sim.edit(edits, Occupied::Refuse).unwrap();
        let paths = sim.paths_for(class, model.keys()).unwrap();
        for (from, to) in after.islands.sets.iter().flat_map(|a| after.islands.sets.iter().map(move |b| (a, b))) {
            let (from, to) = (from[0], to[to.len() - 1]);
            assert_eq!(paths.reachable(from, to), Ok(after.leads(from, to)), "{from} to {to}");
        }
        before = after;
    }
}

/// Changes within 8×8 tiles around a corner of four chunks, where small edits often matter.
fn cramped_strokes() -> impl Strategy<Value = Stroke> {
    let tile = || (28..36, 28..36, 0..2).prop_map(Tile::from);
    let change = prop_oneof![
        5 => Just(Change::Terrain(Terrain::WALL)),
        2 => Just(Change::Terrain(Terrain::FLOOR)),
        1 => any::<bool>().prop_map(Change::Door),
        1 => (0..2u8).prop_map(Change::Paint),
        5 => fences(),
    ];
    let reach = prop::sample::select(&[(0, 0), (0, 0), (0, 0), (0, 4), (4, 0)]);
    let fill = |(at, (dx, dy), change): (Tile, _, _)| Stroke::Fill(Rect::new(at, at.offset(dx, dy)), change);
    prop_oneof![
        12 => (tile(), reach, change).prop_map(fill),
        4 => (tile(), tile()).prop_map(|(from, to)| Stroke::Link(from, to, 1)),
        1 => tile().prop_map(|foot| Stroke::Stairs(foot, 1)),
        1 => Just(Stroke::RemoveFirstLink),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn previews_and_reachability_equal_a_floods(
        moves in moves(),
        walker in walkers(),
        first_strokes in prop::collection::vec(strokes(), 10..40),
        rounds in prop::collection::vec(prop::collection::vec(strokes(), 1..4), 1..5),
    ) {
        check(Model::new(moves, walker), &first_strokes, &rounds);
    }

    #[test]
    fn previews_and_reachability_equal_a_floods_among_many_links(
        moves in moves(),
        walker in walkers(),
        first_strokes in prop::collection::vec(cramped_strokes(), 0..90),
        rounds in prop::collection::vec(prop::collection::vec(cramped_strokes(), 1..4), 12),
    ) {
        let cave = [(world(), Terrain::WALL), (Rect::new((28, 28, 0), (35, 35, 1)), Terrain::FLOOR)];
        let cave = cave.map(|(area, terrain)| Stroke::Fill(area, Change::Terrain(terrain)));
        check(Model::new(moves, walker), &[&cave[..], &first_strokes].concat(), &rounds);
    }
}

/// The first column of each part, its size, and whether it loses its way in and its way out.
fn preview(sim: &Simulation, key: Option<Key>, edits: &[Edit]) -> Vec<(i32, u64, bool, bool)> {
    let parts = sim.would_cut_off_for(ClassId::default(), key, edits.iter().copied()).unwrap();
    parts.iter().map(|part| (part.first_tile.x, part.tile_count, part.loses_way_in, part.loses_way_out)).collect()
}

#[test]
fn a_door_cuts_off_only_those_without_its_key() {
    let (sim, key) = (Simulation::from_ascii("......").unwrap(), Key::new(7));
    assert_eq!(preview(&sim, None, &[Edit::door((2, 0), key)]), [(0, 2, true, true)]);
    assert_eq!(preview(&sim, Some(key), &[Edit::door((2, 0), key)]), []);
}

#[test]
fn a_one_way_link_keeps_one_way_and_can_be_the_last() {
    let mut sim = Simulation::from_ascii("......").unwrap();
    let pit = [Edit::block((3, 0)), Edit::link((0, 0), (5, 0))];
    assert_eq!(preview(&sim, None, &pit), [(4, 2, false, true)]);
    sim.edit(pit, Occupied::Refuse).unwrap();
    assert_eq!(preview(&sim, None, &[Edit::remove_link((0, 0), (5, 0))]), [(4, 2, true, false)]);
    assert_eq!(preview(&sim, None, &[Edit::block((5, 0))]), [(4, 1, true, false)]);
    assert_eq!(preview(&sim, None, &[Edit::block((5, 0)), Edit::open((3, 0))]), []);
}

#[test]
fn a_preview_of_an_invalid_edit_is_refused() {
    let sim = Simulation::from_ascii("...").unwrap();
    assert!(matches!(sim.would_cut_off([Edit::block((1, 0)), Edit::block((3, 0))]), Err(Error::OutOfBounds { .. })));
    assert!(matches!(sim.would_cut_off([Edit::link((1, 0), (1, 0))]), Err(Error::Invalid { .. })));
    assert!(matches!(sim.would_cut_off_for(ClassId::new(1), [], []), Err(Error::UnknownClass(_))));
}

//! No query, in any order, shows in the state.

use proptest::prelude::*;
use throng::areas::{AreaIndex, Region};
use throng::{Agent, ClassId, Edit, Goal, Key, Occupied, Simulation, Tile};

use crate::model::Model;
use crate::strategies::{config, moves, strokes, tiles, walkers};

const QUERY_KINDS: u8 = 11;

fn ask(sim: &Simulation, class: ClassId, keys: Option<Key>, (kind, a, b): (u8, Tile, Tile)) {
    let paths = || sim.paths_for(class, keys).unwrap();
    match kind {
        0 => _ = paths().optimal(a, b).unwrap(),
        1 => _ = paths().fast(a, b).unwrap(),
        2 => _ = paths().priced().nearest(a, [b]).unwrap(),
        3 => _ = sim.paths().reachable(a, b).unwrap(),
        4 => _ = sim.line_of_sight(a, b).unwrap(),
        5 => _ = sim.would_cut_off_for(class, keys, [Edit::block(a), Edit::open(b)]).unwrap(),
        6 => _ = sim.regions_for(class, keys).unwrap(),
        7 => AreaIndex::new().rebuild(&sim.regions(), Region::room),
        8 => _ = paths().within(a, 20.0).unwrap(),
        9 => _ = paths().priced().distance_map([a, b], 20.0).unwrap(),
        _ => paths().prepare(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 8, ..config() })]

    #[test]
    fn queries_leave_the_state_hash_and_the_events_alone(
        moves in moves(),
        walker in walkers(),
        errands in prop::collection::vec((tiles(), tiles()), 40),
        rounds in prop::collection::vec((strokes(), prop::collection::vec((0..QUERY_KINDS, tiles(), tiles()), 3)), 10),
    ) {
        let mut model = Model::new(moves, walker);
        let [(mut asked, class), (mut quiet, _)] = [(); 2].map(|()| model.simulation(&[]));
        let agent = |&(from, to): &(Tile, Tile)| Agent::near(from).class(class).keys(model.keys()).order(Goal::tile(to));
        let agents: Vec<_> = errands.iter().map(agent).collect();
        prop_assert_eq!(asked.spawn_all(agents.clone()).unwrap(), quiet.spawn_all(agents).unwrap());
        for (stroke, queries) in rounds {
            let edits = model.draw(&[stroke]);
            prop_assert_eq!(asked.edit(edits.clone(), Occupied::Evict), quiet.edit(edits, Occupied::Evict));
            for query in queries {
                ask(&asked, class, model.keys(), query);
                prop_assert_eq!((asked.state_hash(), asked.revision()), (quiet.state_hash(), quiet.revision()));
                asked.step();
                quiet.step();
                prop_assert_eq!(asked.state_hash(), quiet.state_hash());
                prop_assert_eq!(asked.events(), quiet.events());
            }
        }
    }
}

//! A copy of the world that is kept by deltas alone.

use std::collections::BTreeMap;

use throng::{
    Agent, AgentId, Delta, Edit, Fence, Goal, Key, Occupied, Placement, Rect, Simulation, Status, Team, Terrain, Tile,
};

use crate::chaos::Chaos;
use crate::dice::for_seeds;
use crate::stage::{builder, floor};

type Ground = (Terrain, u8, Option<Key>, Vec<(Tile, Tile, Fence)>);

#[derive(Debug, PartialEq)]
struct Mirror {
    places: BTreeMap<AgentId, Option<Tile>>,
    looks: BTreeMap<AgentId, (Status, Team)>,
    tiles: BTreeMap<Tile, Ground>,
}

fn ground(sim: &Simulation, tile: Tile) -> (Tile, Ground) {
    let fences = sim.fences(Rect::new(tile, tile)).collect();
    (tile, (sim.terrain(tile).unwrap(), sim.cost(tile).unwrap(), sim.door(tile).unwrap(), fences))
}

impl Mirror {
    fn read(sim: &Simulation) -> Mirror {
        let ids = sim.agent_ids();
        assert_eq!(ids.len(), sim.agent_count());
        Mirror {
            places: ids.iter().map(|&id| (id, sim.position(id).ok())).collect(),
            looks: ids.iter().map(|&id| (id, (sim.status(id).unwrap(), sim.team(id).unwrap()))).collect(),
            tiles: sim.bounds().tiles().map(|tile| ground(sim, tile)).collect(),
        }
    }

    /// Checks, too, that each entry starts from what the copy holds.
    fn follow(&mut self, sim: &Simulation) {
        let delta = sim.delta().unwrap();
        if delta.is_reset() {
            return *self = Mirror::read(sim);
        }
        assert!(delta.moved().is_sorted_by(|a, b| a.agent < b.agent));
        assert!(delta.statuses().is_sorted_by(|a, b| a.0 < b.0) && delta.tiles().is_sorted_by(|a, b| a < b));
        for &(agent, at) in delta.spawned() {
            assert_eq!(self.places.insert(agent, at), None);
        }
        for agent in delta.despawned() {
            assert!(self.places.remove(agent).is_some() && self.looks.remove(agent).is_some());
        }
        for &agent in delta.parked() {
            assert!(matches!(self.places.insert(agent, None), Some(Some(_))));
        }
        for &(agent, at) in delta.placed() {
            assert_eq!(self.places.insert(agent, Some(at)), Some(None));
        }
        for change in delta.teleported().iter().chain(delta.moved()) {
            assert_eq!(self.places.insert(change.agent, Some(change.to)), Some(Some(change.from)));
        }
        self.looks.extend(delta.statuses().iter().map(|&(id, status)| (id, (status, sim.team(id).unwrap()))));
        self.tiles.extend(delta.tiles().iter().map(|&tile| ground(sim, tile)));
    }
}

/// The deltas of a game's commands, of all or only of the accepted ones, each checked against the simulation.
fn mirror(game: &Chaos<'_>, gives_refused: bool) -> Vec<Delta> {
    let mut sim = game.setting.builder().build().unwrap();
    sim.set_deltas(true);
    let mut mirror = Mirror::read(&sim);
    let mut lines = game.stage.script.iter().filter(|line| line.2 || gives_refused).peekable();
    let mut deltas = Vec::new();
    for tick in 0..game.stage.tick() {
        while let Some((_, command, is_accepted)) = lines.next_if(|line| line.0 == tick) {
            assert_eq!(sim.apply(command.clone()).is_ok(), *is_accepted);
        }
        sim.step();
        assert_eq!(sim.delta().unwrap().is_reset(), tick == 0);
        mirror.follow(&sim);
        assert!(mirror == Mirror::read(&sim), "the copy is wrong after tick {tick}");
        deltas.push(sim.delta().unwrap().clone());
    }
    assert_eq!(sim.state_hash(), game.stage.sim.state_hash());
    deltas
}

#[test]
fn deltas_mirror_any_game_and_refused_calls_record_nothing() {
    for_seeds(6, |dice| {
        let game = if dice.percent(50) { Chaos::fenced(dice) } else { Chaos::small(dice) };
        assert!(mirror(&game, true) == mirror(&game, false));
    });
}

fn tracked() -> Simulation {
    let mut sim = builder(&floor(64, 64)).build().unwrap();
    assert_eq!(sim.delta(), None);
    sim.set_deltas(true);
    sim.step();
    sim
}

#[test]
fn commands_are_listed_by_their_net_effect() {
    let mut sim = tracked();
    let ids = sim.spawn_all((0..3).map(|x| Agent::at((x, 0)))).unwrap();
    sim.despawn(ids[2]).unwrap();
    sim.teleport(ids[0], (9, 9), Placement::Exact).unwrap();
    sim.step();
    let delta = sim.delta().unwrap();
    assert_eq!(delta.spawned(), [(ids[0], Some(Tile::new(9, 9, 0))), (ids[1], Some(Tile::new(1, 0, 0)))]);
    assert!(delta.despawned().is_empty() && delta.teleported().is_empty());

    sim.park(ids[1]).unwrap();
    sim.place(ids[1], (5, 5), Placement::Exact).unwrap();
    sim.edit([Edit::open((3, 3)), Edit::link((7, 2), (1, 2)), Edit::cost((7, 2), 2)], Occupied::Refuse).unwrap();
    sim.step();
    let delta = sim.delta().unwrap();
    assert!(delta.parked().is_empty() && delta.placed().is_empty());
    assert_eq!(delta.teleported().iter().map(|it| (it.from.x, it.to.x)).collect::<Vec<_>>(), [(1, 5)]);
    assert_eq!(delta.tiles(), [Tile::new(1, 2, 0), Tile::new(7, 2, 0)]);

    sim.step();
    assert_eq!(sim.delta(), Some(&Delta::default()));
    sim.set_deltas(false);
    assert_eq!(sim.delta(), None);
}

#[test]
fn a_restore_is_a_reset_up_to_the_next_tick() {
    let mut sim = tracked();
    sim.spawn(Agent::at((0, 0)).order(Goal::tile((9, 0)))).unwrap();
    let snapshot = sim.snapshot();
    sim.step();
    let mut mirror = Mirror::read(&sim);
    sim.spawn(Agent::at((5, 5))).unwrap();
    sim.block((6, 6)).unwrap();
    sim.restore(&snapshot);
    assert!(sim.delta().is_some_and(|delta| delta.is_reset() && delta.moved().is_empty()));
    for is_reset in [true, false] {
        sim.step();
        let delta = sim.delta().unwrap();
        assert!(delta.is_reset() == is_reset && delta.spawned().is_empty() && delta.tiles().is_empty());
        mirror.follow(&sim);
        assert!(mirror == Mirror::read(&sim));
    }
}

#[test]
fn a_few_steps_among_many_ids_are_in_order() {
    let mut sim = tracked();
    let ids = sim.spawn_all(vec![Agent::parked(); 5000]).unwrap();
    for (row, id) in [(0, ids[4999]), (2, ids[7]), (4, ids[3000])] {
        sim.place(id, (0, row), Placement::Exact).unwrap();
        sim.order(id, Goal::tile((9, row))).unwrap();
    }
    sim.step();
    assert_eq!(sim.delta().unwrap().moved().iter().map(|step| step.agent.get()).collect::<Vec<_>>(), [7, 3000, 4999]);
}

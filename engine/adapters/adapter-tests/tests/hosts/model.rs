//! Random games, in which the entities must always show the simulation, and all adapters must agree.

use throng::{Agent, AgentId, Destination, Goal, Order, Placement, Simulation, Snapshot, Status, Tile};
use throng_adapter_tests::{Bevy, Flecs, Game, Hecs};
use throng_primitives::random::Lcg;

use crate::field;

struct Player<G: Game> {
    game: G,
    rng: Lcg,
    checkpoint: Snapshot,
}

impl<G: Game> Player<G> {
    /// A few lie outside the world.
    fn tile(&mut self) -> Tile {
        Tile::new(self.rng.below(17) as i32, self.rng.below(16) as i32, 0)
    }

    fn linked_by_id(&mut self) -> Vec<(AgentId, G::Entity)> {
        let mut linked: Vec<_> = self
            .game
            .linked()
            .into_iter()
            .map(|entity| (self.game.look(entity).unwrap().link.unwrap(), entity))
            .collect();
        linked.sort_by_key(|&(agent, _)| agent);
        linked
    }

    fn act(&mut self) {
        let (tile, goal, linked) = (self.tile(), Goal::tile(self.tile()), self.linked_by_id());
        let (choice, game) = (self.rng.below(22), &mut self.game);
        let Some(&(agent, entity)) = linked.get(self.rng.below(linked.len())).filter(|_| choice > 2) else {
            let entity = game.spawn(if choice == 0 { Agent::at(tile) } else { Agent::near(tile) });
            game.set_goal(entity, Some(goal.into()));
            return game.set_parked(entity, self.rng.below(9) == 0);
        };
        // Some of the direct calls are refused.
        match choice {
            3 => game.destroy(entity),
            4 => game.set_link(entity, None),
            5 => game.set_goal(entity, None),
            6..9 => game.set_parked(entity, choice == 6),
            9 => game.sim(|sim| _ = sim.spawn(Agent::at(tile).order(goal))),
            10 => game.sim(|sim| _ = sim.despawn(agent)),
            11 => game.sim(|sim| _ = sim.teleport(agent, tile, Placement::Nearest)),
            12 => game.sim(|sim| _ = sim.park(agent).or_else(|_| sim.place(agent, tile, Placement::Exact).map(drop))),
            13 => game.sim(|sim| _ = sim.order(agent, Order::Queue(goal.into()))),
            14 => game.sim(|sim| _ = sim.block(tile)),
            15 => game.sim(Simulation::step),
            17 => game.sim(|sim| sim.snapshot_into(&mut self.checkpoint)),
            18 if self.rng.below(3) == 0 => game.sim(|sim| sim.restore(&self.checkpoint)),
            16 => _ = game.write_back(),
            _ => game.set_goal(entity, Some(goal.into())),
        }
    }

    fn check(&mut self) {
        let linked = self.linked_by_id();
        assert_eq!(linked.iter().map(|link| link.0).collect::<Vec<_>>(), self.game.sim(|sim| sim.agent_ids()));
        for (agent, entity) in linked {
            let look = self.game.look(entity).unwrap();
            let (status, tile, goal) = self
                .game
                .sim(|sim| (sim.status(agent).unwrap(), sim.position(agent).ok(), sim.goal(agent).unwrap().cloned()));
            assert_eq!((look.status, look.is_parked, look.is_new), (Some(status), status == Status::Parked, false));
            assert!(tile.is_none_or(|tile| look.tile == Some(tile) && self.game.entity_at(tile) == Some(entity)));
            match status {
                Status::Idle | Status::Arrived => assert_eq!(look.goal, None),
                // One that returns after a push has none.
                _ => assert!(look.goal.is_none() || look.goal == goal.map(Destination::Goal)),
            }
        }
    }
}

/// The hash after each tick.
fn play<G: Game>(seed: u64) -> Vec<u64> {
    let mut player = Player { game: G::new(field()), rng: Lcg::scrambled(seed), checkpoint: field().snapshot() };
    let tick = |_| {
        (0..player.rng.below(8)).for_each(|_| player.act());
        player.game.step();
        player.check();
        player.game.sim(|sim| sim.state_hash())
    };
    (0..150).map(tick).collect()
}

#[test]
fn entities_show_the_simulation_and_all_adapters_agree() {
    for seed in 0..12 {
        eprintln!("seed {seed}");
        let hashes = play::<Hecs>(seed);
        assert!(play::<Bevy>(seed) == hashes && play::<Flecs>(seed) == hashes);
    }
}

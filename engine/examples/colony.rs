//! Settlers wall in their camp, and lock its door when raiders come.
//!
//! `cargo run -p throng --example colony`

use std::collections::BTreeMap;
use std::error::Error;

use throng::tactics::{Assigner, Candidate, CandidateId, Requester};
use throng::{Agent, AgentId, Edit, Event, Goal, Key, Occupied, Rect, Simulation, Status, Team, Terrain, Tile};

const VALLEY: &str = "
    ........................................
    ...........................###..........
    ..........................#####.........
    ...........................###..........
    ........................................
    ........................................
    ........................................
    ...............................##.......
    ..............................####......
    ....##.........................##.......
    ...####.................................
    ........................................";

const DOOR: Tile = Tile::new(22, 5, 0);
const HEARTH: Tile = Tile::new(14, 5, 0);
const CAMP_KEY: Key = Key::new(1);
const RAIDERS: Team = Team::new(1);
const BUILDING_TICKS: u64 = 4;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// A wall that a settler has been sent to build.
struct Task {
    site: Tile,
    /// Known once the settler has arrived.
    done_at: Option<u64>,
}

struct Colony {
    sim: Simulation,
    settlers: Vec<AgentId>,
    /// The sites that nobody has taken yet.
    blueprint: Vec<Tile>,
    tasks: BTreeMap<AgentId, Task>,
    assigner: Assigner,
}

impl Colony {
    fn found() -> Result<Colony> {
        let mut sim = Simulation::from_ascii(VALLEY)?;
        let settlers = sim.spawn_all(vec![Agent::near((2, 2)).keys([CAMP_KEY]); 6])?;
        let (outside, inside) = (Rect::new((10, 2), (22, 8)), Rect::new((11, 3), (21, 7)));
        let blueprint = outside.tiles().filter(|&tile| !inside.contains(tile) && tile != DOOR).collect();
        Ok(Colony { sim, settlers, blueprint, tasks: BTreeMap::new(), assigner: Assigner::new() })
    }

    /// Shares the open sites out among those without a task, so that they walk as little as possible in all.
    fn assign_tasks(&mut self) -> Result {
        let free = self.settlers.iter().filter(|settler| !self.tasks.contains_key(settler));
        let free: Vec<_> = free.map(|&id| Ok(Requester::new(id, self.sim.position(id)?))).collect::<Result<_>>()?;
        let sites: Vec<_> =
            (0..).zip(&self.blueprint).map(|(n, site)| Candidate::new(CandidateId::new(n), site)).collect();
        let paths = self.sim.paths();
        let walk = |settler: &Requester, site: &Candidate| {
            paths.optimal(settler.tile(), site.tile()).ok()?.map(|path| path.tiles().len() as i64)
        };
        for row in self.assigner.exact(&free, &sites, walk)?.rows() {
            let Some(site) = row.pairing.map(|pairing| pairing.tile) else { continue };
            self.blueprint.retain(|&other| other != site);
            self.tasks.insert(row.agent, Task { site, done_at: None });
            self.sim.order(row.agent, Goal::tile(site).within(1))?;
        }
        Ok(())
    }

    fn work(&mut self) -> Result {
        let now = self.sim.tick();
        for event in self.sim.events() {
            if let (Event::Arrived { .. }, Some(task)) = (event, self.tasks.get_mut(&event.agent())) {
                task.done_at = Some(now + BUILDING_TICKS);
            }
        }
        for (_, task) in self.tasks.extract_if(.., |_, task| task.done_at == Some(now)) {
            // A wall must shut nobody in. Whoever stands on the site is moved aside.
            if self.sim.would_cut_off([Edit::block(task.site)])?.is_empty() {
                self.sim.block(task.site)?;
            }
        }
        Ok(())
    }

    fn run_until(&mut self, caption: &str, is_done: impl Fn(&Colony) -> bool) -> Result {
        let deadline = self.sim.tick() + 1_000;
        while !is_done(self) {
            self.assign_tasks()?;
            self.sim.step();
            self.work()?;
            assert!(self.sim.tick() < deadline, "it never happened: {caption}");
        }
        println!("\nTick {}: {caption}", self.sim.tick());
        self.draw()
    }

    fn all_are(&self, agents: &[AgentId], status: Status) -> bool {
        agents.iter().all(|&agent| self.sim.status(agent) == Ok(status))
    }

    fn draw(&self) -> Result {
        for tile in self.sim.bounds().tiles() {
            let letter = match self.sim.agent_at(tile)? {
                Some(agent) if self.sim.team(agent)? == RAIDERS => 'R',
                Some(_) => 's',
                None if self.sim.door(tile)?.is_some() => '+',
                None if self.sim.terrain(tile)? == Terrain::WALL => '#',
                None => '.',
            };
            print!("{letter}{}", if tile.x == self.sim.bounds().high().x { "\n" } else { "" });
        }
        Ok(())
    }
}

fn main() -> Result {
    let mut colony = Colony::found()?;
    colony.run_until("the wall stands", |colony| colony.blueprint.is_empty() && colony.tasks.is_empty())?;

    colony.sim.edit([Edit::door(DOOR, CAMP_KEY)], Occupied::Evict)?;
    colony.sim.order_all(colony.settlers.iter().map(|&settler| (settler, Goal::tile(HEARTH).within(2))))?;
    let raider = Agent::near((39, 5)).team(RAIDERS).order(Goal::tile(DOOR.offset(-1, 0)).approach());
    let raiders = colony.sim.spawn_all(vec![raider; 4])?;
    colony.run_until("the settlers are in, and the raiders are locked out", |colony| {
        colony.all_are(&colony.settlers, Status::Arrived) && colony.all_are(&raiders, Status::Unreachable)
    })?;

    // Nobody needs to be told: those who had no way go on by themselves.
    colony.sim.edit([Edit::remove_door(DOOR)], Occupied::Evict)?;
    colony.run_until("the door has given way", |colony| colony.all_are(&raiders, Status::Arrived))
}

#[test]
fn the_story_plays_out() {
    main().unwrap();
}

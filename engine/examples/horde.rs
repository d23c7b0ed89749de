//! A horde of 100,000 breaks through a town's walls and chases an airship, while the town's guns thin it out.
//!
//! `cargo run --release -p throng --example horde`

use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};

use throng::spatial::{Column, Filter, Query};
use throng::{Agent, AgentId, Class, Edit, Event, EventKinds, Goal, Obstacle, Occupied, Order};
use throng::{Rect, Simulation, Team, Terrain, Tile};

const PALISADE: Terrain = Terrain::wall(1);
/// A palisade falls after so many blows, and the horde walks this many tiles further rather than break one.
const PALISADE_BLOWS: u32 = 40;
const PALISADE_DETOUR: u8 = 24;

const HORDE: Team = Team::new(0);
const TOWN: Team = Team::new(1);

const GUN_RANGE: i32 = 24;
const BLAST_RADIUS: i32 = 2;
const BLAST_DAMAGE: u8 = 40;
const RELOAD_TICKS: u64 = 30;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Siege {
    sim: Simulation,
    airship: AgentId,
    guns: Vec<Tile>,
    health: Column<AgentId, u8>,
    blows: BTreeMap<Tile, u32>,
    breaches: usize,
    deaths: usize,
}

/// The border of the square that reaches so far from `centre`.
fn ring(centre: Tile, reach: i32) -> impl Iterator<Item = Tile> {
    let square = move |reach: i32| Rect::new(centre.offset(-reach, -reach), centre.offset(reach, reach));
    square(reach).tiles().filter(move |&tile| !square(reach - 1).contains(tile))
}

impl Siege {
    /// The horde stands on every fourth tile of the land around the town, up to its number.
    fn new(side: i32, horde: usize) -> Result<Siege> {
        let mut sim = Simulation::builder(side as u32, side as u32).events(EventKinds::CONTACT).build()?;
        let centre = Tile::new(side / 2, side / 2, 0);
        let walls = [side / 8, side / 5].into_iter().flat_map(|reach| ring(centre, reach));
        sim.edit(walls.map(|tile| Edit::terrain(tile, PALISADE)), Occupied::Refuse)?;
        let health = sim.add_column("health", 100)?;

        let guns: Vec<_> =
            [side / 8 - 4, side / 5 - 4].into_iter().flat_map(|it| ring(centre, it).step_by(13)).collect();
        sim.spawn_all(guns.iter().map(|tile| Agent::at(tile).team(TOWN).order(Order::Hold)))?;
        let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(x, y)| centre.offset(x * side / 12, y * side / 12));
        let flyer = sim.add_class(Class::new().non_colliding())?;
        let round = Order::Patrol(corners.map(|corner| Goal::tile(corner).into()).into());
        let airship = sim.spawn(Agent::at(corners[3]).class(flyer).team(TOWN).order(round))?;

        let ghoul = sim.add_class(Class::new().breach(PALISADE, PALISADE_DETOUR))?;
        let land = (side / 5 + 8..side / 2).step_by(2).flat_map(|reach| ring(centre, reach));
        let lairs = land.filter(|tile| (tile.x + tile.y) % 2 == 0).take(horde);
        sim.spawn_all(lairs.map(|tile| Agent::at(tile).class(ghoul).team(HORDE).order(Goal::agent(airship))))?;
        Ok(Siege { sim, airship, guns, health, blows: BTreeMap::new(), breaches: 0, deaths: 0 })
    }

    fn step(&mut self) -> Result {
        self.sim.step();
        self.batter()?;
        self.fire()
    }

    /// Each ghoul that a palisade stops strikes it.
    fn batter(&mut self) -> Result {
        let mut fallen = Vec::new();
        for event in self.sim.events() {
            if let &Event::Contact { with: Obstacle::Tile(palisade), .. } = event {
                let blows = self.blows.entry(palisade).or_default();
                *blows += 1;
                fallen.extend((*blows == PALISADE_BLOWS).then_some(Edit::open(palisade)));
            }
        }
        self.breaches += fallen.len();
        Ok(self.sim.edit(fallen, Occupied::Refuse)?)
    }

    /// Each loaded gun shells the nearest ghoul in range, and all around it.
    fn fire(&mut self) -> Result {
        let loaded = self.guns.iter().skip((self.sim.tick() % RELOAD_TICKS) as usize).step_by(RELOAD_TICKS as usize);
        let ghouls = self.sim.agents().filter(Filter::team(HORDE));
        let mut wounded = BTreeMap::new();
        for target in loaded.flat_map(|&gun| ghouls.find(&Query::nearest_within(gun, 1, GUN_RANGE))) {
            for ghoul in ghouls.within(self.sim.position(target)?, BLAST_RADIUS) {
                let health = wounded.entry(ghoul).or_insert(self.sim.read(self.health, ghoul)?);
                *health = health.saturating_sub(BLAST_DAMAGE);
            }
        }
        let dead: Vec<_> = wounded.extract_if(.., |_, health| *health == 0).map(|(ghoul, _)| ghoul).collect();
        self.deaths += dead.len();
        self.sim.write_all(self.health, wounded)?;
        Ok(self.sim.despawn_all(dead)?)
    }

    fn ghouls_under_the_airship(&self) -> Result<usize> {
        let nearby = Query::within(self.sim.position(self.airship)?, 32).filter(Filter::team(HORDE));
        Ok(self.sim.agents().count(&nearby))
    }
}

fn main() -> Result {
    let mut siege = Siege::new(1024, 100_000)?;
    println!("{} agents. The first tick makes all routes, and is not timed.", siege.sim.agent_count());
    siege.step()?;
    let mut times = Vec::new();
    while siege.sim.tick() < 1_000 {
        let began = Instant::now();
        siege.step()?;
        times.push(began.elapsed());
        if siege.sim.tick().is_multiple_of(100) {
            let (tick, near) = (siege.sim.tick(), siege.ghouls_under_the_airship()?);
            println!(
                "tick {tick:4}: {:4} palisades down, {:5} dead, {near:4} under the airship",
                siege.breaches, siege.deaths
            );
        }
    }
    times.sort_unstable();
    let [median, p99]: [Duration; 2] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!(
        "A tick with the game's own work: median {median:.2?}, p99 {p99:.2?} ({:.1} times)",
        p99.div_duration_f64(median)
    );
    Ok(())
}

#[test]
fn a_small_horde_breaks_in_under_fire_and_finds_the_airship() -> Result {
    let mut siege = Siege::new(160, 2_000)?;
    siege.step()?;
    for _ in 0..300 {
        let before = siege.sim.position(siege.airship)?;
        siege.step()?;
        assert_ne!(siege.sim.position(siege.airship)?, before, "the airship stood still in tick {}", siege.sim.tick());
    }
    assert!(siege.breaches > 0 && siege.deaths > 0 && siege.ghouls_under_the_airship()? > 500);
    Ok(())
}

//! A simulation with the chores of a game around it, and the times of its ticks.

use std::collections::HashSet;
use std::fmt;

use cpu_time::ThreadTime;
use throng::scenario::city_of;
use throng::{Agent, AgentId, Backend, Event, EventKinds, Executor, Goal, Map, Rect, Simulation, Tile};
use throng_primitives::random::Rng;

pub const HEADINGS: &str = "first ms  mean ms worst ms  peak MB  save MB arrivals";

pub struct Game {
    pub sim: Simulation,
    pub rng: Rng,
    /// The shared goals. Without any, each agent gets a tile of its own.
    pub squares: Vec<Rect>,
    /// The agents with lower ids get another goal on arrival.
    pub wanderers: u32,
    /// Goals and starts lie within these.
    pub bounds: Rect,
    /// The processor time of each tick, with the commands before it.
    pub ticks_ms: Vec<f64>,
    pub remark: String,
}

pub fn time_ms(work: impl FnOnce()) -> f64 {
    let began = ThreadTime::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

impl Game {
    pub fn new(map: &Map, seed: u64, square_count: usize) -> Game {
        let builder = Simulation::builder_for(map).events(EventKinds::all() - EventKinds::MOVED).seed(seed);
        let sim = builder.executor(Executor::serial()).backend(Backend::Cpu).build().unwrap();
        let (rng, bounds, remark) = (Rng::new(seed), sim.bounds(), String::new());
        let mut game = Game { sim, rng, squares: Vec::new(), wanderers: 0, bounds, ticks_ms: Vec::new(), remark };
        game.squares = (0..square_count).map(|_| game.open_square()).collect();
        game
    }

    pub fn in_city(side: u32, seed: u64, square_count: usize) -> Game {
        Game::new(&city_of(side).unwrap(), seed, square_count)
    }

    pub fn is_floor(&self, tile: Tile) -> bool {
        self.sim.terrain(tile).is_ok_and(|terrain| !terrain.is_wall())
    }

    /// A random tile that is floor, or one that is not.
    pub fn tile(&mut self, is_floor: bool) -> Tile {
        loop {
            let high = self.bounds.high();
            let tile = Tile::new(self.rng.between(0, high.x), self.rng.between(0, high.y), self.rng.between(0, high.z));
            if self.is_floor(tile) == is_floor {
                return tile;
            }
        }
    }

    /// Of sixteen random squares, the one with most floor.
    fn open_square(&mut self) -> Rect {
        let (reach, high) = ((self.sim.width() as i32 / 32).clamp(4, 32) - 1, self.bounds.high());
        let square = |low: Tile| Rect::new(low, (high.x.min(low.x + reach), high.y.min(low.y + reach), low.z));
        let squares = [(); 16].map(|()| square(self.tile(true)));
        squares.into_iter().max_by_key(|it| it.tiles().filter(|&tile| self.is_floor(tile)).count()).unwrap()
    }

    pub fn goal(&mut self) -> Goal {
        match self.squares.len() as u32 {
            0 => Goal::tile(self.tile(true)),
            count => Goal::rect(self.squares[self.rng.below(count) as usize]),
        }
    }

    /// Scatters wanderers over an empty world. `dress` gets each one's number.
    pub fn scatter(&mut self, count: u32, mut dress: impl FnMut(u32, Agent) -> Agent) -> Vec<AgentId> {
        let (mut taken, mut agents) = (HashSet::new(), Vec::new());
        while agents.len() < count as usize {
            let tile = self.tile(true);
            if taken.insert(tile) {
                agents.push(dress(agents.len() as u32, Agent::at(tile).order(self.goal())));
            }
        }
        self.wanderers = count;
        self.sim.spawn_all(agents).unwrap()
    }

    pub fn wander(mut self, count: u32, ticks: u32) -> Game {
        self.scatter(count, |_, agent| agent);
        self.play(ticks, |_| {})
    }

    /// Times so many ticks, each after its `commands`.
    pub fn play(mut self, ticks: u32, mut commands: impl FnMut(&mut Game)) -> Game {
        for _ in 0..ticks {
            let ms = time_ms(|| {
                self.send_arrivals_on();
                commands(&mut self);
                self.sim.step();
            });
            self.ticks_ms.push(ms);
        }
        self
    }

    fn send_arrivals_on(&mut self) {
        let arrivals = self.sim.events().iter().filter(|event| event.kind() == EventKinds::ARRIVED).map(Event::agent);
        let wanderers: Vec<_> = arrivals.filter(|agent| agent.get() < self.wanderers).collect();
        if !wanderers.is_empty() {
            let orders: Vec<_> = wanderers.into_iter().map(|agent| (agent, self.goal())).collect();
            self.sim.order_all(orders).unwrap();
        }
    }
}

/// The process's peak resident memory, where Linux tells it.
fn peak_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kilobytes.trim().parse::<f64>().ok()? / 1024.0)
}

/// A line under the [`HEADINGS`]. The mean and the worst leave out the first tick.
impl fmt::Display for Game {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, rest) = self.ticks_ms.split_first().expect("it was played");
        let (mean, worst) = (rest.iter().sum::<f64>() / rest.len() as f64, rest.iter().copied().fold(0.0, f64::max));
        let (peak, arrivals) = (peak_mb().unwrap_or(f64::NAN), self.sim.counters().arrivals);
        let save = self.sim.snapshot().to_bytes().len() as f64 / 1e6;
        write!(out, "{first:8.1} {mean:8.2} {worst:8.1} {peak:8.0} {save:8.2} {arrivals:8}  {}", self.remark)
    }
}

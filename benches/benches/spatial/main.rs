//! Spatial queries against other crates, and the re-sort against `sort_unstable`.
//!
//! An argument keeps only the rows whose names contain it.

mod rivals;

use std::hint::black_box;
use std::time::Instant;

use cpu_time::ThreadTime;
use throng::spatial::{Answers, CellGrid, Entity, Fixed, Point, Query, Store};
use throng::tuning::Upkeep;
use throng::{Agent, Backend, Executor, Goal, Rect, Simulation, Team};
use throng_baselines::radius::{Distribution, HashGrid, Movers, PairSum};
use throng_primitives::morton;
use throng_primitives::random::Lcg;

const METHODS: [&str; 5] = ["throng", "rstar", "kiddo", "hash grid", "dense grid"];

/// In nanoseconds. One thread's is its processor time, which other programs disturb less.
fn time(executor: &Executor, work: impl FnOnce()) -> f64 {
    let (wall, thread) = (Instant::now(), ThreadTime::now());
    work();
    if executor.thread_count() == 1 { thread.elapsed() } else { wall.elapsed() }.as_nanos() as f64
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

struct RadiusRace {
    movers: Movers,
    store: Store,
    hash_grid: HashGrid,
    dense_grid: rivals::DenseGrid,
}

impl RadiusRace {
    fn new(count: usize, spread: Distribution) -> RadiusRace {
        let mut movers = Movers::new(count, spread);
        let (store, (hash_grid, dense_grid)) = (movers.warm_store(), Default::default());
        let mut race = RadiusRace { movers, store, hash_grid, dense_grid };
        race.check();
        race
    }

    /// Takes in the movers' positions, and hands each one's neighbours to `visit`.
    fn tick(&mut self, method: usize, executor: &Executor, visit: impl Fn(u32, &[u32]) + Sync) {
        match method {
            0 => self.movers.tick(&mut self.store, visit),
            1 => rivals::rstar(&self.movers, executor, visit),
            2 => rivals::kiddo(&self.movers, executor, visit),
            3 => self.hash_grid.tick(&self.movers, executor, visit),
            _ => self.dense_grid.tick(&self.movers, executor, visit),
        }
    }

    fn check(&mut self) {
        let sums = [0, 1, 2, 3, 4].map(|method| {
            let sum = PairSum::default();
            self.tick(method, &Executor::serial(), |id, hits| sum.add(id, hits));
            sum
        });
        assert!(sums.iter().all(|sum| sum.agrees_with(&sums[0])), "{sums:?}");
    }

    fn run(&mut self, name: &str, executor: &Executor) {
        let (count, before) = (self.movers.floats.len(), self.store.upkeep_counters());
        self.store.set_executor(executor.clone());
        let round = |_| {
            self.movers.step();
            [0, 1, 2, 3, 4]
                .map(|method| time(executor, || self.tick(method, executor, |id, hits| _ = black_box((id, hits)))))
        };
        let rounds: Vec<_> = (0..if count > 100_000 { 3 } else { 9 }).map(round).collect();
        let times = [0, 1, 2, 3, 4].map(|method| median(rounds.iter().map(|round| round[method])) / count as f64);
        let hits = (self.store.upkeep_counters().hits - before.hits) as f64 / (count * rounds.len()) as f64;
        let ratio = times[1..4].iter().copied().fold(f64::MAX, f64::min) / times[0];
        let times = times.map(|time| format!("{time:11.1}")).concat();
        println!("{name:18} {:7} {hits:5.1}{times} {ratio:6.1}", executor.thread_count());
    }

    /// The parts of a tick, and the other forms of query, on one thread.
    fn break_down(&mut self) {
        let (serial, count) = (Executor::serial(), self.movers.floats.len());
        self.store.set_executor(serial.clone());
        let report = |name: &str, work: &mut dyn FnMut() -> f64| {
            println!("  {name:48}{:7.1}", median((0..5).map(|_| work())) / count as f64)
        };
        report("update_all and maintain", &mut || {
            self.movers.step();
            time(&serial, || self.movers.update(&mut self.store))
        });
        let (space, radius, mut kept, mut batch) =
            (self.store.entities(), self.movers.fixed_radius(), Answers::new(), Answers::new());
        let queries: Vec<_> = (0..count).map(|id| Query::within(self.movers.point(id), radius)).collect();
        report("neighbours, unordered, for_each", &mut || {
            time(&serial, || space.unordered().neighbours(radius).for_each(|id, hits| _ = black_box((id, hits))))
        });
        report("neighbours, ordered, collect_into", &mut || {
            time(&serial, || space.neighbours(radius).collect_into(&mut kept))
        });
        report("find_all_into, unordered", &mut || {
            time(&serial, || space.unordered().find_all_into(&queries, &mut batch))
        });
        let mut hits = Vec::new();
        report("find_into, unordered, one at a time by id", &mut || {
            time(&serial, || queries.iter().for_each(|query| space.unordered().find_into(query, &mut hits)))
        });
        report("nearest 8, one at a time by id", &mut || {
            time(&serial, || (0..count).for_each(|id| drop(black_box(space.nearest(self.movers.point(id), 8)))))
        });
    }
}

/// The entities are in one cell, so that their storage order can be wholly random.
fn resort(executor: &Executor) {
    const COUNT: usize = 100_000;
    let (mut random, mut store) = (Lcg::new(2), Store::new(CellGrid::flat((0, 0), (1024, 1024), 1024).unwrap()));
    store.set_executor(executor.clone());
    store.set_upkeep(Upkeep::new().resort(false)).unwrap();
    store.spawn_all(vec![Entity::at((0, 0)).half_extents((1, 1, 1)); COUNT]).unwrap();
    let round = |_| {
        let places: Vec<_> = (0..COUNT).map(|_| [0; 2].map(|_| (random.unit() * 1024.0 * 65_536.0) as i64)).collect();
        store.update_all(|id, _| Point::from(<(_, _)>::from(places[id.get() as usize].map(Fixed::from_bits))));
        let morton = |&[x, y]: &[i64; 2]| morton::encode_2d((x >> 18) as u32, (y >> 18) as u32);
        let mut pairs: Vec<(u32, u32)> = places.iter().map(morton).zip(0..).collect();
        let mut others = pairs.clone();
        let ours = time(executor, || store.resort());
        let by_key = time(&Executor::serial(), || black_box(&mut others).sort_unstable_by_key(|&(key, _)| key));
        [ours, time(&Executor::serial(), || black_box(&mut pairs).sort_unstable()), by_key]
    };
    let rounds: Vec<_> = (0..31).map(round).collect();
    let [ours, pairs, by_key] = [0, 1, 2].map(|column| median(rounds.iter().map(|round| round[column])) / 1e6);
    let threads = executor.thread_count();
    println!(
        "re-sort of 100,000 on {threads}: {ours:.2} ms; sort_unstable of the pairs on 1: {pairs:.2} ms, by key alone {by_key:.2} ms"
    );
}

/// Two teams of 50,000 walk through each other.
fn agents(executor: &Executor) {
    let mut sim = Simulation::builder(1024, 1024).backend(Backend::Cpu).executor(executor.clone()).build().unwrap();
    let goals = [0, 1000].map(|x| sim.add_goal(Goal::rect(Rect::new((x, 0), (x + 23, 1023)))).unwrap());
    let mut random = Lcg::new(3);
    let agent = |index: usize| {
        let tile = [0; 2].map(|_| (random.unit() * 1024.0) as i32);
        Agent::near(tile).team(Team::new(index as u8 % 2)).order(goals[index % 2])
    };
    sim.spawn_all((0..100_000).map(agent)).unwrap();
    let mut answers = Answers::new();
    let round = |_| {
        sim.step();
        let first = time(executor, || drop(black_box(sim.agents().within((500, 500), 10))));
        [first, time(executor, || sim.agents().neighbours(10).enemies().collect_into(&mut answers))]
    };
    let rounds: Vec<_> = (0..41).map(round).collect();
    let [first, all] = [0, 1].map(|column| median(rounds.iter().map(|round| round[column])) / 1e6);
    let hits = answers.iter().map(|(_, hits)| hits.len()).sum::<usize>() as f64 / 1e5;
    let threads = executor.thread_count();
    println!(
        "100,000 agents on {threads}: a tick's first query {first:.2} ms; each one's {hits:.1} enemies, ordered, {all:.2} ms"
    );
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let executors = [Executor::serial(), Executor::global()];
    println!(
        "Update all, then one radius query each, in ns an entity. The ratio is to the best of the first three rivals."
    );
    println!("{:18} threads  hits{}  ratio", "", METHODS.map(|name| format!("{name:>11}")).concat());
    for count in [100_000, 1_000_000] {
        for spread in [Distribution::Uniform, Distribution::Clumped] {
            let name = format!("{count} {spread:?}").to_lowercase();
            if name.contains(&wanted) {
                let mut race = RadiusRace::new(count, spread);
                executors.iter().for_each(|executor| race.run(&name, executor));
                if count == 100_000 {
                    race.break_down();
                }
            }
        }
    }
    executors.iter().filter(|_| "re-sort".contains(&wanted)).for_each(resort);
    executors.iter().filter(|_| "agents".contains(&wanted)).for_each(agents);
}

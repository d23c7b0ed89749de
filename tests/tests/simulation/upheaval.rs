//! One game, played once in peace and once through saves, loads, rollbacks, queries, changes of machine and GPU faults.
//!
//! `THRONG_SECONDS=1800` keeps it going through new seeds for half an hour.

use throng::gpu::FaultKind;
use throng::{Backend, Error, Event, Executor, Outcome, Simulation, Snapshot, Tile};
use throng_tests::tape::Tape;

use crate::chaos::{Act, Chaos, perform_all};
use crate::dice::{Dice, for_seeds};
use crate::stage::has_gpu;

/// What can be seen after an act.
#[derive(Debug, PartialEq)]
struct Sight {
    outcome: Result<Outcome, Error>,
    hash: u64,
    events: Vec<Event>,
    is_at_rest: bool,
    counters: throng::Counters,
}

fn perform(act: &Act, sim: &mut Simulation) -> Sight {
    let outcome = act.perform(sim);
    let events = if *act == Act::Step { sim.events().to_vec() } else { Vec::new() };
    Sight { outcome, hash: sim.state_hash(), events, is_at_rest: sim.is_at_rest(), counters: sim.counters() }
}

/// The answers to some queries, which depend on `number`.
fn ask(sim: &Simulation, number: usize) -> String {
    let mut dice = Dice::new(number as u64);
    let [from, to]: [Tile; 2] = std::array::from_fn(|_| dice.tile(sim.bounds()));
    let ways = (sim.paths().priced().optimal(from, to), sim.paths().fast(to, from), sim.line_of_sight(from, to));
    let poses = (0..20).map(|id| sim.pose(throng::AgentId::new(id), 0.5)).collect::<Vec<_>>();
    let regions: Vec<_> = sim.regions().all().iter().map(|it| (it.first_tile(), it.tile_count(), it.room())).collect();
    let near = (sim.agents().nearest(from, 3), sim.entities().within(to, 9), sim.agents().along(from, to));
    let threats = sim.entities().neighbours(4).among(sim.agents()).enemies().collect();
    format!("{ways:?} {regions:?} {near:?} {threats:?} {:?} {poses:?} {}", sim.agent_at(from), sim.revision())
}

struct Upheaval<'a> {
    sim: Simulation,
    acts: &'a [Act],
    /// How many acts have been performed.
    done: usize,
    /// Each with the acts before it. Some lie ahead, after a rollback.
    snapshots: Vec<(usize, Snapshot)>,
    executors: [Executor; 4],
    tape: Tape,
}

impl Upheaval<'_> {
    fn disturb(&mut self, dice: &mut Dice) {
        match dice.within(0..12) {
            0..3 => self.take_snapshot(dice),
            3..5 => self.stray_and_return(dice),
            5 if !self.snapshots.is_empty() => {
                let (done, snapshot) = &self.snapshots[dice.within(0..self.snapshots.len() as i32) as usize];
                self.sim.restore(snapshot);
                self.done = *done;
            }
            6..8 => self.save_and_load(dice),
            8 => self.sim.set_executor(dice.pick(&self.executors)),
            9 if has_gpu() => self.sim.set_backend(dice.pick(&[Backend::Cpu, Backend::Gpu, Backend::Gpu])).unwrap(),
            10 if dice.percent(20) => drop(self.sim.inject_gpu_fault(dice.pick(FaultKind::ALL))),
            _ => drop(ask(&self.sim, self.done + 1)),
        }
    }

    fn take_snapshot(&mut self, dice: &mut Dice) {
        if self.snapshots.len() < 3 {
            return self.snapshots.push((self.done, self.sim.snapshot()));
        }
        let oldest = self.snapshots.iter_mut().min_by_key(|(done, _)| *done + dice.within(0..9) as usize).unwrap();
        oldest.0 = self.done;
        self.sim.snapshot_into(&mut oldest.1);
    }

    /// Plays a wrong prediction, as a rollback game does.
    fn stray_and_return(&mut self, dice: &mut Dice) {
        let snapshot = self.sim.snapshot();
        let start = dice.within(0..self.acts.len() as i32) as usize;
        perform_all(&self.acts[start..self.acts.len().min(start + 20)], &mut self.sim);
        drop(ask(&self.sim, start));
        self.sim.restore(&snapshot);
    }

    fn save_and_load(&mut self, dice: &mut Dice) {
        let bytes = self.sim.snapshot().to_bytes();
        let loaded = Snapshot::from_bytes(&bytes).unwrap();
        assert!(loaded.to_bytes() == bytes, "a load and a save change the bytes");
        if dice.percent(70) {
            return self.sim.restore(&loaded);
        }
        self.sim = Simulation::from_snapshot(loaded);
        self.sim.set_executor(Executor::serial());
        self.record();
    }

    fn record(&mut self) {
        self.tape = Tape::default();
        self.sim.record(self.tape.recorder().key_frame_ticks(37)).unwrap();
    }
}

fn check(game: &Chaos<'_>, dice: &mut Dice) {
    let (acts, mut calm) = (game.acts(), game.setting.builder().build().unwrap());
    let is_asked = |number: usize| number.is_multiple_of(23) && acts.len() - number < 500;
    let mut expected = Vec::new();
    for (number, act) in acts.iter().enumerate() {
        expected.push((perform(act, &mut calm), is_asked(number).then(|| ask(&calm, number))));
    }

    let executors = [Executor::serial(), Executor::shuffled(5), Executor::threads(2).unwrap(), Executor::global()];
    let (sim, snapshots, tape) = (game.setting.builder().build().unwrap(), Vec::new(), Tape::default());
    let mut run = Upheaval { sim, acts: &acts, done: 0, snapshots, executors, tape };
    run.record();
    let mut disturbances_left = 60;
    while let Some(act) = acts.get(run.done) {
        let seen = (perform(act, &mut run.sim), is_asked(run.done).then(|| ask(&run.sim, run.done)));
        assert!(
            seen == expected[run.done],
            "after {act:?} at tick {}: {seen:?}, not {:?}",
            run.sim.tick(),
            expected[run.done]
        );
        run.done += 1;
        while disturbances_left > 0 && run.sim.tick() > 0 && dice.percent(10) || dice.within(0..2000) == 0 {
            disturbances_left -= 1;
            run.disturb(dice);
        }
    }
    // The bytes hold more than the hash: every field, queue and counter.
    assert!(run.sim.snapshot().to_bytes() == calm.snapshot().to_bytes(), "the states differ where no hash sees it");
    run.sim.stop_recording().unwrap();
    let mut replay = run.tape.replay();
    replay.verify(|_| {}).unwrap();
    assert_eq!(replay.simulation().state_hash(), calm.state_hash());
}

#[test]
fn nothing_that_happens_to_a_game_changes_it() {
    for_seeds(9, |dice| {
        let mut own_dice = Dice::new(dice.within(0..i32::MAX) as u64);
        let game = match own_dice.within(0..100) {
            0..4 => Chaos::large(dice),
            4..8 => Chaos::wide(dice),
            8..30 => Chaos::war(dice),
            _ => Chaos::small(dice),
        };
        check(&game, &mut own_dice);
    });
}

#[test]
fn nor_a_game_of_many_blocks() {
    for_seeds(1, |dice| check(&Chaos::large(dice), &mut Dice::new(1)));
}

/// Each load also starts from cold caches of sectors, corridors and views.
#[test]
fn nor_a_game_in_a_wide_world() {
    for_seeds(2, |dice| check(&Chaos::wide(dice), &mut Dice::new(1)));
}

#[test]
fn nor_a_war() {
    for_seeds(4, |dice| check(&Chaos::war(dice), &mut Dice::new(1)));
}

#[test]
fn nor_a_game_with_fences() {
    for_seeds(5, |dice| {
        let mut own_dice = Dice::new(dice.within(0..i32::MAX) as u64);
        check(&Chaos::fenced(dice), &mut own_dice);
    });
}

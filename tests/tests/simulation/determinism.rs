//! One state and one stream of events, whatever runs the commands.

use throng::{Command, Event, EventKinds, Executor, Simulation};

use crate::chaos::Chaos;
use crate::dice::for_seeds;
use crate::stage::Line;

/// The hash and the events of each tick. `meddle` is called before each.
pub fn replay(sim: &mut Simulation, script: &[Line], ticks: u64, mut meddle: impl FnMut(&mut Simulation)) -> Vec<Tick> {
    let mut lines = script.iter().peekable();
    let mut tick = |tick| {
        while let Some((_, command, _)) = lines.next_if(|line| line.0 == tick) {
            // Some are refused.
            let _ = sim.apply(command.clone());
        }
        meddle(sim);
        sim.step();
        (sim.state_hash(), sim.events().to_vec())
    };
    (0..ticks).map(&mut tick).collect()
}

pub type Tick = (u64, Vec<Event>);

impl Chaos<'_> {
    /// Plays `script` on a new simulation, which must end as this game did.
    fn again(&self, script: &[Line], meddle: impl FnMut(&mut Simulation)) -> Vec<Tick> {
        let ticks = replay(&mut self.setting.builder().build().unwrap(), script, self.stage.tick(), meddle);
        assert_eq!(ticks.last().unwrap().0, self.stage.sim.state_hash());
        ticks
    }
}

#[track_caller]
pub fn assert_same(ours: &[Tick], theirs: &[Tick]) {
    assert_eq!(ours.len(), theirs.len());
    assert_eq!(ours.iter().zip(theirs).position(|(a, b)| a != b), None, "the runs part in this tick");
}

fn check_executors(game: &Chaos<'_>) {
    let pools = [2, 3, 8].map(|count| Executor::threads(count).unwrap());
    let serial = game.again(&game.stage.script, |_| {});
    for executor in pools.iter().chain(&[Executor::shuffled(1)]) {
        assert_same(&serial, &game.again(&game.stage.script, |sim| sim.set_executor(executor.clone())));
    }
}

#[test]
fn threads_change_nothing_in_small_worlds() {
    for_seeds(2, |dice| check_executors(&Chaos::small(dice)));
}

#[test]
fn threads_change_nothing_in_worlds_of_many_blocks() {
    for_seeds(1, |dice| check_executors(&Chaos::large(dice)));
}

#[test]
fn nor_do_threads_or_the_order_of_storage_in_a_war() {
    for_seeds(3, |dice| {
        let game = Chaos::war(dice);
        check_executors(&game);
        game.again(&game.stage.script, |sim| sim.set_agent_upkeep(throng::tuning::AgentUpkeep::new().resort_steps(0)));
    });
}

#[test]
fn nor_does_dealing_the_blocks_out_by_cost() {
    for_seeds(1, |dice| {
        let (game, executor) = (Chaos::large(dice), Executor::threads(3).unwrap());
        game.again(&game.stage.script, |sim| {
            sim.set_executor(executor.clone());
            sim.set_scheduling(throng::tuning::Scheduling::Dealt);
        });
    });
}

#[test]
fn refused_commands_leave_no_trace() {
    for_seeds(6, |dice| {
        let game = Chaos::small(dice);
        let accepted: Vec<_> = game.stage.script.iter().filter(|line| line.2).cloned().collect();
        assert!(accepted.len() + 10 < game.stage.script.len());
        assert_same(&game.again(&game.stage.script, |_| {}), &game.again(&accepted, |_| {}));
    });
}

#[test]
fn commands_survive_serialisation() {
    for_seeds(4, |dice| {
        let game = Chaos::small(dice);
        let read: Vec<(u64, Command, bool)> =
            serde_json::from_str(&serde_json::to_string(&game.stage.script).unwrap()).unwrap();
        assert!(read == game.stage.script);
        let mut packet = Vec::new();
        read.iter().for_each(|(_, command, _)| command.encode(&mut packet));
        let mut rest = &packet[..];
        assert!(read.iter().all(|(_, command, _)| Command::decode(&mut rest).unwrap() == *command) && rest.is_empty());
    });
}

#[test]
fn route_steps_can_be_asked_of_any_agent_and_tile_and_change_nothing() {
    for_seeds(3, |dice| {
        let (game, mut step_count) = (Chaos::small(dice), 0);
        game.again(&game.stage.script, |sim| {
            let agents: Vec<_> = sim.clusters().flat_map(|cluster| cluster.ids().to_vec()).collect();
            let Some(&agent) = agents.iter().cycle().nth(sim.tick() as usize) else { return };
            for step in sim.bounds().tiles().flat_map(|tile| sim.route_steps(agent, tile).unwrap()) {
                assert!(sim.bounds().contains(step));
                step_count += 1;
            }
        });
        assert!(step_count > 0);
    });
}

#[test]
fn queries_and_the_event_filter_change_nothing() {
    for_seeds(3, |dice| {
        let game = Chaos::small(dice);
        let kinds = EventKinds::ARRIVED | EventKinds::CONTACT;
        let mut filtered = game.again(&game.stage.script, |_| {});
        filtered.iter_mut().for_each(|(_, events)| events.retain(|event| kinds.contains(event.kind())));
        let mut sim = game.setting.builder().events(kinds).build().unwrap();
        let ask = |sim: &mut Simulation| drop(sim.paths().priced().optimal((0, 0), sim.bounds().high()).unwrap());
        assert_same(&filtered, &replay(&mut sim, &game.stage.script, game.stage.tick(), ask));
    });
}

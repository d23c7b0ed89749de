//! Agents as the trace, the picture and the summary show them.

use throng::scenario::{OnArrival, Runner};
use throng::{AgentId, Status, Tile};

/// An agent's status at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Moving,
    Arrived,
    Idle,
    Blocked,
    Unreachable,
    Gone,
}

impl State {
    pub const ALL: [State; 6] =
        [State::Moving, State::Arrived, State::Idle, State::Blocked, State::Unreachable, State::Gone];

    pub fn name(self) -> &'static str {
        match self {
            State::Moving => "moving",
            State::Arrived => "arrived",
            State::Idle => "idle",
            State::Blocked => "blocked",
            State::Unreachable => "unreachable",
            State::Gone => "gone",
        }
    }

    fn of(status: Status) -> State {
        match status {
            Status::Moving => State::Moving,
            Status::Arrived => State::Arrived,
            Status::Blocked => State::Blocked,
            Status::Unreachable => State::Unreachable,
            _ => State::Idle,
        }
    }
}

/// Brings `agents`, which is indexed by id, up to the last tick. Those who have left keep their last entry.
pub fn update(runner: &Runner, agents: &mut Vec<Option<(Tile, State)>>) {
    let mut set = |agent: AgentId, tile: Tile, state: State| {
        let index = agent.get() as usize;
        agents.resize(agents.len().max(index + 1), None);
        agents[index] = Some((tile, state));
    };
    for cluster in runner.simulation().clusters() {
        for ((&agent, &tile), &status) in cluster.ids().iter().zip(cluster.tiles()).zip(cluster.statuses()) {
            set(agent, tile, State::of(status));
        }
    }
    // The runner has already removed this tick's arrivals, or sent them on.
    let state = if runner.on_arrival() == OnArrival::Leave { State::Gone } else { State::Arrived };
    runner.arrivals().iter().for_each(|arrival| set(arrival.agent, arrival.at, state));
}

/// The agents that are still in the world, by id.
pub fn present(runner: &Runner) -> impl Iterator<Item = (AgentId, Tile, State)> {
    let mut agents = Vec::new();
    update(runner, &mut agents);
    let entries = (0..).map(AgentId::new).zip(agents);
    entries
        .filter_map(|(agent, entry)| entry.filter(|it| it.1 != State::Gone).map(|(tile, state)| (agent, tile, state)))
}

//! Agents as the trace, the picture and the summary show them.

use throng::scenario::{OnArrival, Runner};
use throng::{AgentId, Status, Tile};

/// An agent's status at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportedStatus {
    Moving,
    Arrived,
    Idle,
    Blocked,
    Unreachable,
    Gone,
}

impl ReportedStatus {
    pub const ALL: [ReportedStatus; 6] = [
        ReportedStatus::Moving,
        ReportedStatus::Arrived,
        ReportedStatus::Idle,
        ReportedStatus::Blocked,
        ReportedStatus::Unreachable,
        ReportedStatus::Gone,
    ];

    pub fn name(self) -> &'static str {
        match self {
            ReportedStatus::Moving => "moving",
            ReportedStatus::Arrived => "arrived",
            ReportedStatus::Idle => "idle",
            ReportedStatus::Blocked => "blocked",
            ReportedStatus::Unreachable => "unreachable",
            ReportedStatus::Gone => "gone",
        }
    }

    fn of(status: Status) -> ReportedStatus {
        match status {
            Status::Moving => ReportedStatus::Moving,
            Status::Arrived => ReportedStatus::Arrived,
            // The trace's statuses are a stored format. In it, whoever has stopped before other agents is blocked.
            Status::Blocked | Status::Engaged => ReportedStatus::Blocked,
            Status::Unreachable => ReportedStatus::Unreachable,
            _ => ReportedStatus::Idle,
        }
    }
}

/// Brings `agents`, which is indexed by id, up to the last tick. Those who have left keep their last entry.
pub fn update(runner: &Runner, agents: &mut Vec<Option<(Tile, ReportedStatus)>>) {
    let mut set = |agent: AgentId, tile: Tile, state: ReportedStatus| {
        let index = agent.get() as usize;
        agents.resize(agents.len().max(index + 1), None);
        agents[index] = Some((tile, state));
    };
    for cluster in runner.simulation().clusters() {
        for ((&agent, &tile), &status) in cluster.ids().iter().zip(cluster.tiles()).zip(cluster.statuses()) {
            set(agent, tile, ReportedStatus::of(status));
        }
    }
    // The runner has already removed this tick's arrivals, or sent them on.
    let state = if runner.on_arrival() == OnArrival::Leave { ReportedStatus::Gone } else { ReportedStatus::Arrived };
    runner.arrivals().iter().for_each(|arrival| set(arrival.agent, arrival.at, state));
}

/// The agents that are still in the world, by id.
pub fn present(runner: &Runner) -> impl Iterator<Item = (AgentId, Tile, ReportedStatus)> {
    let mut agents = Vec::new();
    update(runner, &mut agents);
    let entries = (0..).map(AgentId::new).zip(agents);
    entries.filter_map(|(agent, entry)| {
        entry.filter(|it| it.1 != ReportedStatus::Gone).map(|(tile, state)| (agent, tile, state))
    })
}

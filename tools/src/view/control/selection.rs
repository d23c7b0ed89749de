//! The agents that the user has picked.

use throng::scenario::Runner;
use throng::{AgentId, Error, Goal, GroupSpeed, Rect, Simulation, Tile};

/// A larger crowd shares one goal, since a place for each would mean a route for each.
const LARGEST_FORMATION: usize = 500;

/// In the order of ids.
#[derive(Debug, Default)]
pub struct SelectedAgents(Vec<AgentId>);

impl SelectedAgents {
    /// Everybody with some of their body in `area`.
    pub fn within(sim: &Simulation, area: Rect) -> SelectedAgents {
        let mut agents = Vec::new();
        for cluster in sim.clusters() {
            for ((&agent, &tile), &size) in cluster.ids().iter().zip(cluster.tiles()).zip(cluster.sizes()) {
                let reach = i32::from(size) - 1;
                if Rect::new(area.low().offset(-reach, -reach), area.high()).contains(tile) {
                    agents.push(agent);
                }
            }
        }
        agents.sort_unstable();
        SelectedAgents(agents)
    }

    pub fn agents(&self) -> &[AgentId] {
        &self.0
    }

    /// Drops those who are no longer in the world.
    pub fn prune(&mut self, sim: &Simulation) {
        self.0.retain(|&agent| sim.position(agent).is_ok());
    }

    /// Sends all to gather around a tile, and takes them out of the scenario's control.
    pub fn send(&self, runner: &mut Runner, to: Tile) -> Result<(), Error> {
        let (sim, agents) = (runner.simulation_mut(), self.0.iter().copied());
        if self.0.len() <= LARGEST_FORMATION {
            sim.move_group(agents.clone(), to, GroupSpeed::Own)?;
        } else {
            sim.order_all(agents.clone().map(|agent| (agent, Goal::tile(to).approach())))?;
        }
        runner.release(agents);
        Ok(())
    }
}

//! Who fights whom.

use super::Simulation;
use crate::agents::crowd::Crowd;
use crate::{AgentId, Error, Team};

/// The fights as of the last tick, from [`Simulation::combat`]. [`Event::Engaged`](crate::Event::Engaged) tells of changes.
///
/// ```
/// # use throng::{Agent, Attack, Goal, Order, Simulation, Team};
/// # let mut sim = Simulation::builder(32, 32).build()?;
/// let knight = sim.spawn(Agent::at((2, 2)).order(Order::AttackMove(Goal::tile((30, 2)).into(), Attack::within(8))))?;
/// let orc = sim.spawn(Agent::at((12, 6)).team(Team::new(1)))?;
/// (0..20).for_each(|_| sim.step());
/// assert!(sim.combat().engagements().eq([(knight, orc)]));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Combat<'a>(&'a Crowd);

impl Simulation {
    /// Who fights whom.
    pub fn combat(&self) -> Combat<'_> {
        Combat(&self.state.crowd)
    }
}

impl Combat<'_> {
    /// False only if no agent on the board has an attack.
    pub(crate) fn has_fighters(self) -> bool {
        self.0.has_fighters
    }

    /// The enemy that an agent has in range and fights, unless that has left the board since.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn opponent(self, agent: AgentId) -> Result<Option<AgentId>, Error> {
        Ok(self.0.get(agent)?.opponent().filter(|&it| self.0.arena.slot(it).is_some()))
    }

    /// Each agent that has an [opponent](Self::opponent), with that one, in the order of ids.
    pub fn engagements(self) -> impl ExactSizeIterator<Item = (AgentId, AgentId)> + use<> {
        let lanes = self.0.arena.clusters.iter().flat_map(|agents| (0..agents.len).map(move |lane| (agents, lane)));
        let pairs = lanes.filter_map(|(agents, lane)| Some((agents.id[lane], agents.opponent(lane)?)));
        let mut pairs: Vec<_> = pairs.filter(|&(_, opponent)| self.0.arena.slot(opponent).is_some()).collect();
        pairs.sort_unstable();
        pairs.into_iter()
    }

    /// Whether agents of `team` [attack](Simulation::set_hostility) those of `other`.
    pub fn is_hostile(self, team: Team, other: Team) -> bool {
        self.0.hostility.is_hostile(team, other)
    }
}

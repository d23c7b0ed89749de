//! A delta as games read it.

use crate::{AgentId, Status, Tile};

/// All that the last tick, and the commands just before it, changed. [`set_deltas`] turns these on.
///
/// The commands' lists give their net effect, so an agent is in at most one of them, and one that came and went is in
/// none. Apply them first, and then [`moved`](Self::moved). Every list of agents is in the order of their ids.
///
/// ```
/// # use throng::{Agent, Goal, Simulation, Tile};
/// let mut sim = Simulation::from_ascii("....")?;
/// sim.set_deltas(true);
/// sim.step(); // The first delta is a reset.
/// let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((3, 0))))?;
/// sim.step();
/// let delta = sim.delta().unwrap();
/// assert_eq!(delta.spawned(), [(scout, Some(Tile::new(0, 0, 0)))]);
/// assert_eq!(delta.moved()[0].to, Tile::new(1, 0, 0));
/// # Ok::<(), throng::Error>(())
/// ```
///
/// [`set_deltas`]: crate::Simulation::set_deltas
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias("diff", "change list"))]
pub struct Delta {
    pub(super) is_reset: bool,
    pub(super) spawned: Vec<(AgentId, Option<Tile>)>,
    pub(super) despawned: Vec<AgentId>,
    pub(super) parked: Vec<AgentId>,
    pub(super) placed: Vec<(AgentId, Tile)>,
    pub(super) teleported: Vec<Relocation>,
    pub(super) moved: Vec<Relocation>,
    pub(super) statuses: Vec<(AgentId, Status)>,
    pub(super) tiles: Vec<Tile>,
}

/// An agent's change of tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Relocation {
    /// Whose it is.
    pub agent: AgentId,
    /// The tile that it left.
    pub from: Tile,
    /// The tile that it took.
    pub to: Tile,
}

impl Delta {
    /// Whether the delta before this one does not lead here, so that a copy must be read anew from the simulation.
    ///
    /// That is so from a restore, or from turning deltas on, up to and including the delta of the next tick.
    pub fn is_reset(&self) -> bool {
        self.is_reset
    }

    /// New agents, each with its tile unless it is parked.
    pub fn spawned(&self) -> &[(AgentId, Option<Tile>)] {
        &self.spawned
    }

    /// Agents that exist no more.
    pub fn despawned(&self) -> &[AgentId] {
        &self.despawned
    }

    /// Agents that left the board.
    pub fn parked(&self) -> &[AgentId] {
        &self.parked
    }

    /// Agents that came back to the board, and where.
    pub fn placed(&self) -> &[(AgentId, Tile)] {
        &self.placed
    }

    /// Agents that a command put elsewhere: teleported, evicted, shoved by an eviction, or parked and placed again.
    pub fn teleported(&self) -> &[Relocation] {
        &self.teleported
    }

    /// The steps of the tick, those over links included.
    pub fn moved(&self) -> &[Relocation] {
        &self.moved
    }

    /// Every agent that is new or got another status, goal or team, with its status now. Others may be listed too.
    pub fn statuses(&self) -> &[(AgentId, Status)] {
        &self.statuses
    }

    /// The tiles that edits changed, in order and once each. A link changes both of its ends.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }
}

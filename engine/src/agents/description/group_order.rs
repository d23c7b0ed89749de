//! An order for a whole group.

use serde::{Deserialize, Serialize};

use super::{Attack, GroupSpeed};
use crate::{AgentId, Tile};

/// The shape that a group takes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Formation {
    /// As compact as the terrain allows at the destination, and in no order on the way.
    #[default]
    Pack,
    /// The shape that the group has now. With a [facing](GroupOrder::facing), it turns from the way that its members face.
    Keep,
    /// One rank.
    Line,
    /// Ranks as long as there are many.
    Box,
    /// One member in front, and each rank one longer than the last.
    Wedge,
    /// The game's own slots, each so many spacings forward and to the right of the destination. The first ones are used.
    Slots(Vec<(i16, i16)>),
}

/// Sends a group somewhere in a [`Formation`], through [`order_group`](crate::Simulation::order_group).
///
/// ```
/// # use throng::{Agent, Attack, Formation, GroupOrder, Simulation};
/// # let mut sim = Simulation::builder(64, 64).build()?;
/// let squad = sim.spawn_all(vec![Agent::near((5, 5)); 10])?;
/// sim.order_group(GroupOrder::new(squad.clone(), (30, 10)).formation(Formation::Wedge).spacing(2))?;
/// let line = GroupOrder::new(squad, (50, 40)).formation(Formation::Line).facing((0, 1));
/// sim.order_group(line.attack(Attack::within(10)).queued())?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[must_use]
pub struct GroupOrder {
    // The order of the fields is the format of commands.
    pub(crate) members: Vec<AgentId>,
    pub(crate) to: Tile,
    pub(crate) formation: Formation,
    pub(crate) spacing: u8,
    pub(crate) facing: Option<(i32, i32)>,
    pub(crate) speed: GroupSpeed,
    pub(crate) attack: Option<Attack>,
    pub(crate) is_queued: bool,
}

impl GroupOrder {
    /// Packs the members around `to`, each at its own speed.
    pub fn new(members: impl IntoIterator<Item = AgentId>, to: impl Into<Tile>) -> GroupOrder {
        GroupOrder {
            members: members.into_iter().collect(),
            to: to.into(),
            formation: Formation::Pack,
            spacing: 1,
            facing: None,
            speed: GroupSpeed::Own,
            attack: None,
            is_queued: false,
        }
    }

    /// Any but [`Formation::Pack`] is taken up at once and held on the march, at the speed of the slowest member.
    pub fn formation(self, formation: Formation) -> GroupOrder {
        GroupOrder { formation, ..self }
    }

    /// The tiles from one slot to the next, which is at least 1. It grows if the largest body would not fit.
    /// [`Formation::Pack`] and [`Formation::Keep`] have none.
    pub fn spacing(self, tiles: u8) -> GroupOrder {
        GroupOrder { spacing: tiles, ..self }
    }

    /// Which way is forward, as an offset in tiles of any length but zero. By default it is the way to the destination.
    pub fn facing(self, (dx, dy): (i32, i32)) -> GroupOrder {
        GroupOrder { facing: Some((dx, dy)), ..self }
    }

    /// How fast the members walk when they hold no formation.
    pub fn speed(self, speed: GroupSpeed) -> GroupOrder {
        GroupOrder { speed, ..self }
    }

    /// Makes it an [attack-move](crate::Order::AttackMove). The formation breaks up when the first member fights, and is
    /// taken up again at the destination.
    pub fn attack(self, attack: Attack) -> GroupOrder {
        GroupOrder { attack: Some(attack), ..self }
    }

    /// Each member first goes to its present goal and waypoints, as for [`Order::Queue`](crate::Order::Queue).
    pub fn queued(self) -> GroupOrder {
        GroupOrder { is_queued: true, ..self }
    }

    /// The agents that it names.
    pub fn members(&self) -> &[AgentId] {
        &self.members
    }
}

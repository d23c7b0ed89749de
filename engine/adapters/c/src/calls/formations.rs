//! Group orders, and the formations that they hold.

use bytemuck::AnyBitPattern;
use throng::{AgentId, Command, Formation, GroupOrder, Outcome};

use super::combat::ThrongAttack;
use super::orders::ThrongGroupSpeed;
use crate::failure::{Result, ThrongResult, guard};
use crate::handles::command;
use crate::raw::{Choice, In, Out};
use crate::values::{ThrongTarget, ThrongTile, check_reserved};

/// The shape that a group takes. Any but the first is held on the march, at the speed of the slowest member.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
#[expect(dead_code, reason = "only C makes these")]
pub enum ThrongFormation {
    /// As compact as the terrain allows at the destination, and in no order on the way.
    Pack = 0,
    /// The shape that the group has now. With a facing, it turns from the way that its members face.
    Keep = 1,
    /// One rank.
    Line = 2,
    /// As many ranks as files.
    Box = 3,
    /// One member in front, and each rank one longer than the last.
    Wedge = 4,
    /// The first of the slots given to `throng_order_group`.
    Slots = 5,
}

/// A place in a formation, so many spacings forward and to the right of the destination.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongSlot {
    pub forward: i16,
    pub right: i16,
}

/// An order for a whole group.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongGroupOrder {
    /// `sizeof(ThrongGroupOrder)`, which the caller sets.
    pub struct_size: u32,
    pub to: ThrongTile,
    pub formation: Choice<ThrongFormation>,
    /// Which way is forward, as an offset of any length. Two zeros are the way to the destination.
    pub facing_x: i32,
    pub facing_y: i32,
    /// How fast the members walk when they hold no formation.
    pub speed: Choice<ThrongGroupSpeed>,
    /// The tiles from one slot to the next. Zero is 1. It grows if the largest body would not fit.
    pub spacing: u8,
    /// Each member first goes to its present goal and waypoints.
    pub is_queued: u8,
    /// It is an attack-move, with `attack`.
    pub attacks: u8,
    pub reserved: u8,
    pub attack: ThrongAttack,
}

/// An agent that took a group order, and the place that it was dealt.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMember {
    pub agent: u32,
    pub place: ThrongTile,
}

/// Sends a group somewhere in a formation. The slots are for `THRONG_FORMATION_SLOTS`.
///
/// Members that are despawned or parked are passed over, and so are repeats. `placed` must have room for `count`, and
/// gets the others in the order of ids.
#[unsafe(no_mangle)]
pub extern "C" fn throng_order_group(
    target: ThrongTarget,
    members: In<u32>,
    count: u32,
    order: In<ThrongGroupOrder>,
    slots: In<ThrongSlot>,
    slot_count: u32,
    placed: Out<ThrongMember>,
    placed_count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (members, slots) = (members.items(count, "members")?, slots.items(slot_count, "slots")?);
        let (placed, order) = (placed.list(count, placed_count, "placed")?, order.growable("order")?);
        match command(target, Command::OrderGroup(order.order(members.map(AgentId::new), slots)?))? {
            Outcome::Members(made) => {
                placed.fill(made.into_iter().map(|(id, place)| ThrongMember { agent: id.get(), place: place.into() }))
            }
            _ => Ok(()),
        }
    })
}

impl ThrongGroupOrder {
    fn order(
        self,
        members: impl Iterator<Item = AgentId>,
        slots: impl Iterator<Item = ThrongSlot>,
    ) -> Result<GroupOrder> {
        check_reserved(self.reserved)?;
        let formation = match self.formation.get()? {
            ThrongFormation::Pack => Formation::Pack,
            ThrongFormation::Keep => Formation::Keep,
            ThrongFormation::Line => Formation::Line,
            ThrongFormation::Box => Formation::Box,
            ThrongFormation::Wedge => Formation::Wedge,
            ThrongFormation::Slots => Formation::Slots(slots.map(|slot| (slot.forward, slot.right)).collect()),
        };
        let (facing, speed) = ((self.facing_x, self.facing_y), self.speed.get()?.into());
        let order = GroupOrder::new(members, self.to).formation(formation).spacing(self.spacing.max(1)).speed(speed);
        let order = if facing != (0, 0) { order.facing(facing) } else { order };
        let order = if self.attacks != 0 { order.attack(self.attack.attack()?) } else { order };
        Ok(if self.is_queued != 0 { order.queued() } else { order })
    }
}

//! Commands as bytes, for lockstep.

use bytemuck::cast;
use throng::{AgentId, Command, Outcome, Simulation};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::{self, Packet, find};
use crate::raw::{In, Out};
use crate::values::{THRONG_NO_ID, ThrongSim};

/// Commands as bytes. Give it to any call that takes a `ThrongTarget`.
pub type ThrongPacket = u64;

/// What became of a command in bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongApplied {
    /// How many bytes it took, even if it was refused. Zero if they were no command.
    pub size: u32,
    /// The first class, goal, agent or entity that it made, or `THRONG_NO_ID`. The others' ids follow without gaps.
    pub first_id: u32,
    pub id_count: u32,
}

/// A sort of command, by what a game might let a player do. Each is a bit, so that they make masks.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern)]
#[expect(dead_code, reason = "these are made from the engine's bits")]
pub enum ThrongCommandKind {
    /// Orders, for one agent or a group.
    Orders = 1,
    /// Spawning and despawning agents.
    Spawning = 2,
    /// Teleporting, parking and placing agents.
    Placing = 4,
    /// An agent's keys, team, speed or priority.
    Properties = 8,
    /// Shared goals, which redirect all who follow them.
    Goals = 16,
    /// Edits of the world.
    Edits = 32,
    /// Classes, pushing, hostility, prices and the route budget.
    Settings = 64,
    /// Entities and their tiers.
    Entities = 128,
    /// A game's columns.
    Columns = 256,
}

/// A command in bytes, before it is carried out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongInspected {
    /// How many bytes it takes.
    pub size: u32,
    pub kind: ThrongCommandKind,
}

/// Makes an empty packet.
#[unsafe(no_mangle)]
pub extern "C" fn throng_packet_create(packet: Out<ThrongPacket>) -> ThrongResult {
    guard(|| packet.slot("packet").map(|packet| packet.set(handles::insert(Packet::default()))))
}

/// Lists a packet's bytes, and empties it. Every later release reads them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_packet_take(
    packet: ThrongPacket,
    bytes: Out<u8>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let bytes = bytes.list(capacity, count, "bytes")?;
        find(packet)?.write(|Packet(packet)| bytes.reserve(packet.len()).map(|room| room.fill(packet.drain(..))))
    })
}

/// Reads the first command in these bytes, which may come from anyone, and lists the agents that it names in order to
/// change them. One that is only followed or attacked is none of them. `inspected` is set even if the list is too long.
#[unsafe(no_mangle)]
pub extern "C" fn throng_inspect(
    bytes: In<u8>,
    size: u32,
    inspected: Out<ThrongInspected>,
    agents: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (inspected, agents) = (inspected.slot("inspected")?, agents.list(capacity, count, "agents")?);
        let (command, size) = first_command(bytes, size)?;
        inspected.set(ThrongInspected { size, kind: bytemuck::checked::cast(command.kind().bits()) });
        agents.reserve(command.agents().count()).map(|room| room.fill(command.agents().map(AgentId::get)))
    })
}

/// Carries out the first command in these bytes, which may come from anyone. A refused one is refused on every peer.
#[unsafe(no_mangle)]
pub extern "C" fn throng_apply(sim: ThrongSim, bytes: In<u8>, size: u32, applied: Out<ThrongApplied>) -> ThrongResult {
    guard(|| {
        let (applied, mut report) =
            (applied.slot("applied")?, ThrongApplied { size: 0, first_id: THRONG_NO_ID, id_count: 0 });
        let outcome = find(sim).and_then(|sim| {
            sim.write(|sim: &mut Simulation| {
                let (command, taken) = first_command(bytes, size)?;
                report.size = taken;
                let ids: Vec<u32> = match sim.apply(command)? {
                    Outcome::Class(id) => vec![id.get().into()],
                    Outcome::Goal(id) => vec![id.get()],
                    Outcome::Agents(ids) => ids.into_iter().map(cast).collect(),
                    Outcome::Entities(ids) => ids.into_iter().map(cast).collect(),
                    _ => Vec::new(),
                };
                (report.first_id, report.id_count) = (*ids.first().unwrap_or(&THRONG_NO_ID), ids.len() as u32);
                Ok(())
            })
        });
        applied.set(report);
        outcome
    })
}

/// The command, and how many bytes it takes.
fn first_command(bytes: In<u8>, size: u32) -> Result<(Command, u32)> {
    bytes.scan(size, "bytes", |mut bytes| Ok((Command::decode(&mut bytes)?, size - bytes.len() as u32)))
}

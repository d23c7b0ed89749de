//! Commands as bytes, for lockstep.

use bytemuck::cast;
use throng::{Command, Outcome, Simulation};

use crate::failure::{ThrongResult, guard};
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

/// Carries out the first command in these bytes, which may come from anyone. A refused one is refused on every peer.
#[unsafe(no_mangle)]
pub extern "C" fn throng_apply(sim: ThrongSim, bytes: In<u8>, size: u32, applied: Out<ThrongApplied>) -> ThrongResult {
    guard(|| {
        let (applied, mut report) =
            (applied.slot("applied")?, ThrongApplied { size: 0, first_id: THRONG_NO_ID, id_count: 0 });
        let outcome = find(sim).and_then(|sim| {
            sim.write(|sim: &mut Simulation| {
                let (command, rest) =
                    bytes.scan(size, "bytes", |mut bytes| Ok((Command::decode(&mut bytes)?, bytes.len())))?;
                report.size = size - rest as u32;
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

//! Snapshots, rollback and saves.

use std::ffi::c_char;

use throng::{Simulation, Snapshot};

use super::machine::share_threads;
use crate::failure::{Failure, ThrongResult, guard};
use crate::handles::{self, find, query};
use crate::raw::{In, Out};
use crate::values::ThrongSim;

/// The whole state at one moment.
pub type ThrongSnapshot = u64;

/// Copies the state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot(sim: ThrongSim, snapshot: Out<ThrongSnapshot>) -> ThrongResult {
    guard(|| {
        let snapshot = snapshot.slot("snapshot")?;
        query(sim, |sim| Ok(sim.snapshot())).map(|made| snapshot.set(handles::insert(made)))
    })
}

/// The same into an old snapshot, whose memory is used again and whose payload is emptied. It suits every tick.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_into(sim: ThrongSim, snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| {
        query(sim, |sim| {
            find(snapshot)?.write(|snapshot| {
                sim.snapshot_into(snapshot);
                Ok(())
            })
        })
    })
}

/// Takes on the state of a snapshot, of this simulation or any other. Ids, the tick and a recording go back with it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_restore(sim: ThrongSim, snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| {
        find(sim)?.write(|sim: &mut Simulation| {
            find(snapshot)?.read(|snapshot| {
                sim.restore(snapshot);
                Ok(())
            })
        })
    })
}

/// Makes a simulation that goes on from a snapshot, on the CPU and the shared threads until others are chosen.
#[unsafe(no_mangle)]
pub extern "C" fn throng_create_from_snapshot(snapshot: ThrongSnapshot, sim: Out<ThrongSim>) -> ThrongResult {
    guard(|| {
        let sim = sim.slot("sim")?;
        let mut made = Simulation::from_snapshot(find(snapshot)?.read(|snapshot: &Snapshot| Ok(snapshot.clone()))?);
        share_threads(&mut made).map(|()| sim.set(handles::insert(made)))
    })
}

/// Writes a file beside `path` and renames it, so that a crash never costs the save that was there.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_save(snapshot: ThrongSnapshot, path: In<c_char>) -> ThrongResult {
    guard(|| {
        let path = path.text("path")?;
        find(snapshot)?.read(|snapshot: &Snapshot| snapshot.save(&path).map_err(|error| Failure::about(&path, error)))
    })
}

/// Reads a file.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_load(path: In<c_char>, snapshot: Out<ThrongSnapshot>) -> ThrongResult {
    guard(|| {
        let (path, snapshot) = (path.text("path")?, snapshot.slot("snapshot")?);
        snapshot.set(handles::insert(Snapshot::load(&path).map_err(|error| Failure::about(&path, error))?));
        Ok(())
    })
}

/// Lists the bytes that a file would have. A call with too little room costs as much as one with enough.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_to_bytes(
    snapshot: ThrongSnapshot,
    bytes: Out<u8>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        find(snapshot)?.read(|snapshot: &Snapshot| bytes.list(capacity, count, "bytes")?.fill(snapshot.to_bytes()))
    })
}

/// Reads such bytes, which may come from anyone.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_from_bytes(bytes: In<u8>, size: u32, snapshot: Out<ThrongSnapshot>) -> ThrongResult {
    guard(|| {
        let snapshot = snapshot.slot("snapshot")?;
        bytes.scan(size, "bytes", |bytes| Ok(Snapshot::from_bytes(bytes)?)).map(|it| snapshot.set(handles::insert(it)))
    })
}

/// Makes a snapshot go on under the latest rules. The world, agents, orders, entities, columns and payload are kept.
/// The game then plays differently than it would have, so all peers must upgrade the same snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_upgrade(snapshot: ThrongSnapshot) -> ThrongResult {
    guard(|| {
        find(snapshot)?.write(|snapshot: &mut Snapshot| {
            snapshot.upgrade();
            Ok(())
        })
    })
}

/// Replaces the game's own bytes, which are saved with the state and mean nothing to it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_set_payload(snapshot: ThrongSnapshot, bytes: In<u8>, size: u32) -> ThrongResult {
    guard(|| {
        let bytes = bytes.items(size, "bytes")?;
        find(snapshot)?.write(|snapshot: &mut Snapshot| {
            *snapshot.payload_mut() = bytes.collect();
            Ok(())
        })
    })
}

/// Lists the game's own bytes.
#[unsafe(no_mangle)]
pub extern "C" fn throng_snapshot_payload(
    snapshot: ThrongSnapshot,
    bytes: Out<u8>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let bytes = bytes.list(capacity, count, "bytes")?;
        find(snapshot)?.read(|snapshot: &Snapshot| bytes.fill(snapshot.payload().iter().copied()))
    })
}

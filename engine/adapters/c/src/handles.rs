//! The table behind handles. A handle is a number that is never given out again, so a stale one finds nothing.
//!
//! Each object has a lock of its own. A call that needs two takes the simulation's first, and replays' by number.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use throng::areas::AreaIndex;
use throng::{Command, Outcome, Replay, Simulation, Smoother, Snapshot};

use crate::buffered_seam::BufferedSeam;
use crate::failure::{Failure, Result, ThrongResult};

/// What a handle can name.
pub trait HandleTarget: Send + Sync + 'static {
    const NOUN: &str;
}

/// Commands that wait to be sent.
#[derive(Default)]
pub struct Packet(pub Vec<u8>);

macro_rules! objects {
    ($($kind:ty: $noun:literal),*) => {$(
        impl HandleTarget for $kind {
            const NOUN: &str = $noun;
        }
    )*};
}

objects!(Simulation: "a simulation", Snapshot: "a snapshot", Replay: "a replay", Packet: "a packet", BufferedSeam: "a seam");
objects!(Smoother: "a smoother", AreaIndex: "an index of areas");

#[derive(Clone)]
pub struct HandleEntry {
    handle: u64,
    noun: &'static str,
    object: Arc<dyn Any + Send + Sync>,
}

static TABLE: RwLock<BTreeMap<u64, HandleEntry>> = RwLock::new(BTreeMap::new());

/// Far above any id, which is thus never taken for a handle.
static NEXT_HANDLE: AtomicU64 = AtomicU64::new(1 << 40);

pub fn insert<T: HandleTarget>(object: T) -> u64 {
    let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
    let entry = HandleEntry { handle, noun: T::NOUN, object: Arc::new(RwLock::new(object)) };
    TABLE.write().unwrap_or_else(PoisonError::into_inner).insert(handle, entry);
    handle
}

/// The object lives on until calls on other threads are done with it.
pub fn remove(handle: u64) -> Result<HandleEntry> {
    TABLE.write().unwrap_or_else(PoisonError::into_inner).remove(&handle).ok_or_else(|| stale(handle))
}

pub fn find(handle: u64) -> Result<HandleEntry> {
    TABLE.read().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned().ok_or_else(|| stale(handle))
}

fn stale(handle: u64) -> Failure {
    Failure::new(ThrongResult::Handle, format_args!("handle {handle:#x} was never made, or is destroyed"))
}

impl HandleEntry {
    pub fn read<T: HandleTarget, R>(&self, call: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        call(&*self.lock()?.read().map_err(|_| self.broken())?)
    }

    pub fn write<T: HandleTarget, R>(&self, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        call(&mut *self.lock()?.write().map_err(|_| self.broken())?)
    }

    fn is<T: HandleTarget>(&self) -> bool {
        self.object.is::<RwLock<T>>()
    }

    fn lock<T: HandleTarget>(&self) -> Result<&RwLock<T>> {
        self.object.downcast_ref().ok_or_else(|| {
            let HandleEntry { handle, noun, .. } = self;
            Failure::new(ThrongResult::Handle, format_args!("handle {handle:#x} is {noun}, not {}", T::NOUN))
        })
    }

    fn broken(&self) -> Failure {
        let message = format_args!("an earlier panic has broken handle {:#x}: destroy it", self.handle);
        Failure::new(ThrongResult::Panic, message)
    }
}

/// Reads a simulation, or that of a replay.
pub fn query<R>(sim: u64, call: impl FnOnce(&Simulation) -> Result<R>) -> Result<R> {
    let entry = find(sim)?;
    if entry.is::<Replay>() { entry.read(|replay: &Replay| call(replay.simulation())) } else { entry.read(call) }
}

/// Changes what is not state in a simulation, or in that of a replay.
pub fn adjust<R>(sim: u64, call: impl FnOnce(&mut Simulation) -> Result<R>) -> Result<R> {
    let entry = find(sim)?;
    if entry.is::<Replay>() {
        entry.write(|replay: &mut Replay| call(replay.simulation_mut()))
    } else {
        entry.write(call)
    }
}

/// Applies a command to a simulation, or appends it to a packet, where it makes nothing yet.
pub fn command(target: u64, command: Command) -> Result<Outcome> {
    let entry = find(target)?;
    if entry.is::<Packet>() {
        entry.write(|packet: &mut Packet| {
            command.encode(&mut packet.0);
            Ok(Outcome::Done)
        })
    } else {
        entry.write(|sim: &mut Simulation| Ok(sim.apply(command)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::failure::guard;

    #[test]
    fn a_panic_is_an_error_and_breaks_only_its_handle() {
        let [broken, sound] = [(); 2].map(|()| insert(Packet::default()));
        let park = |packet| guard(|| command(packet, Command::Park(Default::default())).map(drop));
        assert_eq!(guard(|| find(broken)?.write(|_: &mut Packet| panic!("on purpose"))), ThrongResult::Panic);
        assert_eq!([broken, sound].map(park), [ThrongResult::Panic, ThrongResult::Ok]);
        assert_eq!(guard(|| remove(broken).map(drop)), ThrongResult::Ok);
    }
}

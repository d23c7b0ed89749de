//! Runs a tick, and tells what came of it.

use bytemuck::NoUninit;
use throng::{AgentId, Delta, EventKinds, Moves, Relocation, Simulation, StatePart, Tile};

use crate::failure::{Failure, ThrongResult, guard};
use crate::handles::{adjust, find, query};
use crate::raw::{Choice, Out};
use crate::values::{THRONG_NO_ID, ThrongEvent, ThrongPose, ThrongSim, ThrongStatus, ThrongTile};

/// A simulation in figures.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
pub struct ThrongInfo {
    /// `sizeof(ThrongInfo)`, which the caller sets.
    pub struct_size: u32,
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    /// How many ticks have run.
    pub tick: u64,
    /// How many calls of `throng_edit` have changed something.
    pub revision: u64,
    /// Steps and evictions so far.
    pub move_count: u64,
    pub arrival_count: u64,
    /// Parked ones included.
    pub agent_count: u32,
    pub entity_count: u32,
    /// 4 or 8.
    pub moves: u32,
    pub rules: u32,
    /// Nobody moved in the last tick, and nobody is going to until the next command.
    pub is_at_rest: u32,
    pub reserved: u32,
}

/// A part of the state, with causes before their usual effects.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongPart {
    /// The options, the tick, the classes and the teams.
    Settings = 0,
    /// Terrain, doors, links and dangers.
    World = 1,
    Goals = 2,
    Prices = 3,
    Routes = 4,
    Agents = 5,
    Entities = 6,
    Columns = 7,
}

/// An agent on the board.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPosition {
    pub agent: u32,
    pub tile: ThrongTile,
    pub status: ThrongStatus,
}

/// An agent between two tiles, without smoothing. At rest the pose is its tile. A tile's middle is at whole numbers, so
/// the centre of its body is `(size - 1) / 2` further along x and y.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSprite {
    pub agent: u32,
    pub pose: ThrongPose,
    pub status: ThrongStatus,
    pub team: u8,
    pub size: u8,
    pub reserved: u16,
}

/// What an item of a delta says. A delta has them in this order, each kind by agent or by tile.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongChangeKind {
    /// The last delta does not lead here, as after a restore. Read everything anew.
    Reset = 0,
    /// The agent is new, and on `to`.
    Spawned = 1,
    /// The agent is new, and parked.
    SpawnedParked = 2,
    Despawned = 3,
    Parked = 4,
    /// The agent came back to the board on `to`.
    Placed = 5,
    /// A command took the agent from `from` to `to`.
    Teleported = 6,
    /// The agent stepped from `from` to `to`.
    Moved = 7,
    /// The agent is new, or got another goal, team or `status`.
    Status = 8,
    /// An edit changed the tile `to`.
    Tile = 9,
}

/// An item of a delta.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongChange {
    pub kind: ThrongChangeKind,
    pub agent: u32,
    pub status: ThrongStatus,
    pub from: ThrongTile,
    pub to: ThrongTile,
}

/// Runs one tick. Each agent takes at most one step.
#[unsafe(no_mangle)]
pub extern "C" fn throng_step(sim: ThrongSim) -> ThrongResult {
    guard(|| {
        find(sim)?.write(|sim: &mut Simulation| {
            sim.step();
            Ok(())
        })
    })
}

/// Reads the size, the tick and the counts.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_info(sim: ThrongSim, info: Out<ThrongInfo>) -> ThrongResult {
    guard(|| query(sim, |sim| info.set_growable(sim.into(), "info")))
}

/// A hash of the whole state. It is the same on every machine, backend and thread count.
#[unsafe(no_mangle)]
pub extern "C" fn throng_state_hash(sim: ThrongSim, hash: Out<u64>) -> ThrongResult {
    guard(|| query(sim, |sim| hash.slot("hash").map(|hash| hash.set(sim.state_hash()))))
}

/// The hash of one part, for finding out why two simulations differ.
#[unsafe(no_mangle)]
pub extern "C" fn throng_part_hash(sim: ThrongSim, part: Choice<ThrongPart>, hash: Out<u64>) -> ThrongResult {
    guard(|| {
        let (part, hash) = (PARTS[part.get()? as usize], hash.slot("hash")?);
        query(sim, |sim| Ok(sim.part_hash(part))).map(|read| hash.set(read))
    })
}

/// Lists the events of the last tick, and of the commands just before it, by agent.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_events(
    sim: ThrongSim,
    events: Out<ThrongEvent>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| query(sim, |sim| events.list(capacity, count, "events")?.fill(sim.events().iter().map(Into::into))))
}

/// Leaves out the events whose kinds are bits of `mask`, and no others. A large crowd is quicker without its moves.
#[unsafe(no_mangle)]
pub extern "C" fn throng_mute_events(sim: ThrongSim, mask: u32) -> ThrongResult {
    guard(|| {
        adjust(sim, |sim| {
            sim.set_events(events_but(mask));
            Ok(())
        })
    })
}

/// Lists every agent on the board, in no particular order.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_positions(
    sim: ThrongSim,
    positions: Out<ThrongPosition>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        query(sim, |sim| {
            let room = positions.list(capacity, count, "positions")?.reserve(on_board(sim))?;
            room.fill(sim.clusters().flat_map(|cluster| {
                cluster.ids().iter().zip(cluster.tiles()).zip(cluster.statuses()).map(|((id, &tile), &status)| {
                    ThrongPosition { agent: id.get(), tile: tile.into(), status: status.into() }
                })
            }));
            Ok(())
        })
    })
}

/// The same for drawing, when the fraction `alpha` of the time to the next tick has passed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_sprites(
    sim: ThrongSim,
    alpha: f32,
    sprites: Out<ThrongSprite>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        query(sim, |sim| {
            let room = sprites.list(capacity, count, "sprites")?.reserve(on_board(sim))?;
            room.fill(sim.clusters().flat_map(|cluster| {
                cluster.poses(alpha).enumerate().map(move |(lane, pose)| ThrongSprite {
                    agent: cluster.ids()[lane].get(),
                    pose: pose.into(),
                    status: cluster.statuses()[lane].into(),
                    team: cluster.teams()[lane].get(),
                    size: cluster.sizes()[lane],
                    reserved: 0,
                })
            }));
            Ok(())
        })
    })
}

/// Chooses whether each tick yields a delta. The choice affects no result, but a seam needs them to stay on.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_deltas(sim: ThrongSim, are_wanted: u8) -> ThrongResult {
    guard(|| {
        adjust(sim, |sim| {
            sim.set_deltas(are_wanted != 0);
            Ok(())
        })
    })
}

/// Lists all that the last tick and the commands before it changed. Deltas must be on.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_delta(
    sim: ThrongSim,
    changes: Out<ThrongChange>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let changes = changes.list(capacity, count, "changes")?;
        query(sim, |sim| {
            let delta = sim.delta().ok_or_else(|| Failure::invalid("deltas are off: see `throng_set_deltas`"))?;
            changes.reserve(items(delta).count()).map(|room| room.fill(items(delta)))
        })
    })
}

/// By their numbers in C, which stay when the engine gains a part.
pub(super) const PARTS: [StatePart; 8] = {
    use StatePart::*;
    [Settings, World, Goals, Prices, Routes, Agents, Entities, Columns]
};

pub(super) fn events_but(mask: u32) -> EventKinds {
    EventKinds::all() - EventKinds::from_bits_truncate(mask)
}

pub(super) fn on_board(sim: &Simulation) -> usize {
    sim.clusters().map(|cluster| cluster.ids().len()).sum()
}

fn items(delta: &Delta) -> impl Iterator<Item = ThrongChange> {
    use ThrongChangeKind as Kind;
    let (status, from, to) = (ThrongStatus::Idle, ThrongTile::default(), ThrongTile::default());
    let plain = move |kind| ThrongChange { kind, agent: THRONG_NO_ID, status, from, to };
    let of = move |kind, agent: AgentId| ThrongChange { agent: agent.get(), ..plain(kind) };
    let onto = move |kind, agent, to: Tile| ThrongChange { to: to.into(), ..of(kind, agent) };
    let shift = move |kind, it: &Relocation| ThrongChange { from: it.from.into(), ..onto(kind, it.agent, it.to) };
    (delta.is_reset().then(|| plain(Kind::Reset)).into_iter())
        .chain(delta.spawned().iter().filter_map(move |&(agent, tile)| Some(onto(Kind::Spawned, agent, tile?))))
        .chain(delta.spawned().iter().filter(|it| it.1.is_none()).map(move |it| of(Kind::SpawnedParked, it.0)))
        .chain(delta.despawned().iter().map(move |&agent| of(Kind::Despawned, agent)))
        .chain(delta.parked().iter().map(move |&agent| of(Kind::Parked, agent)))
        .chain(delta.placed().iter().map(move |&(agent, tile)| onto(Kind::Placed, agent, tile)))
        .chain(delta.teleported().iter().map(move |it| shift(Kind::Teleported, it)))
        .chain(delta.moved().iter().map(move |it| shift(Kind::Moved, it)))
        .chain(delta.statuses().iter().map(move |it| ThrongChange { status: it.1.into(), ..of(Kind::Status, it.0) }))
        .chain(delta.tiles().iter().map(move |&tile| ThrongChange { to: tile.into(), ..plain(Kind::Tile) }))
}

impl From<&Simulation> for ThrongInfo {
    fn from(sim: &Simulation) -> ThrongInfo {
        let (width, height, layers) = (sim.width(), sim.height(), sim.layers());
        ThrongInfo {
            struct_size: 0,
            width,
            height,
            layers,
            tick: sim.tick(),
            revision: sim.revision(),
            move_count: sim.counters().moves,
            arrival_count: sim.counters().arrivals,
            agent_count: sim.agent_count() as u32,
            entity_count: sim.entities().len() as u32,
            moves: if sim.moves() == Moves::Four { 4 } else { 8 },
            rules: sim.rules().number(),
            is_at_rest: sim.is_at_rest().into(),
            reserved: 0,
        }
    }
}

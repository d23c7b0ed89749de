//! One agent's bytes, and the digest of the same fields.

use crate::agents::description::{Handover, Pace, Teams, Time};
use crate::agents::state::Reachability;
use crate::agents::store::{AgentFlags, AgentRecord, PackedState};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::direction::Heading;
use crate::base::grid::Grid;
use crate::base::hash;
use crate::routing::ExitPortal;
use crate::world::nav::Navs;
use crate::{AgentId, Attack, Speed, Status, Team};

/// No step takes longer: the slowest pace, on a diagonal over the costliest ground.
const LONGEST_STEP_TICKS: u64 = 1 << 25;

/// Declares the byte that stands for each value of a type, in both directions.
macro_rules! codes {
    ($encode:ident, $decode:ident: $kind:ty { $($code:literal => $variant:path $([$inner:path])?,)* }) => {
        #[inline(always)]
        fn $encode(value: $kind) -> u8 {
            match value {
                $($variant $(($inner))? => $code,)*
            }
        }

        fn $decode(code: u8) -> Decoded<$kind> {
            match code {
                $($code => Ok($variant $(($inner))?),)*
                _ => Err(Damage("an agent's state")),
            }
        }
    };
}

codes!(status_code, status_of: Status {
    0 => Status::Idle,
    1 => Status::Moving,
    2 => Status::Blocked,
    3 => Status::Arrived,
    4 => Status::Unreachable,
    5 => Status::Holding,
    6 => Status::Paused,
    7 => Status::Parked,
    8 => Status::Engaged,
});

codes!(reachability_code, reachability_of: Option<Reachability> {
    0 => None,
    1 => Some[Reachability::Open],
    2 => Some[Reachability::Barred],
    3 => Some[Reachability::Sealed],
    4 => Some[Reachability::Approach],
});

/// The flag of each stored bit, lowest first.
const FLAG_BITS: [AgentFlags; 8] = [
    AgentFlags::WALKS,
    AgentFlags::SETTLED,
    AgentFlags::ARRIVAL_REPORTED,
    AgentFlags::FLIES,
    AgentFlags::GAVE_UP,
    AgentFlags::STUCK,
    AgentFlags::SETTLED_BEFORE,
    AgentFlags::RETURNS,
];

#[inline(always)]
fn flags_code(flags: AgentFlags) -> u8 {
    let mut code = 0;
    for (bit, &flag) in FLAG_BITS.iter().enumerate() {
        code |= u8::from(flags.contains(flag)) << bit;
    }
    code
}

fn flags_of(code: u8) -> Decoded<AgentFlags> {
    let flags = (0..).zip(FLAG_BITS).filter(|(bit, _)| code >> bit & 1 != 0).map(|(_, flag)| flag).collect();
    require(flags_code(flags) == code, "an agent's state").map(|()| flags)
}

/// Who may push whom, as it is written and hashed: the sorted pairs (pusher, pushed) that differ from the default.
pub(crate) fn stored_teams(teams: &Teams) -> Vec<(Team, Team)> {
    teams.exceptions().collect()
}

/// The id follows from the place in the list, the tile from its index, and the size and team from the navigation view.
pub(super) fn write_record(record: &AgentRecord, out: &mut Writer) {
    let PackedState { status, flags, reachability, goal, own_route, route, exit_portal } = record.packed();
    out.put(&(record.nav, record.tile_index, record.previous));
    out.put(&(status_code(status), flags_code(flags), reachability_code(reachability)));
    out.put(&(record.priority, record.speed.0.0, record.pace.0, record.due.0, record.moved_at, record.since));
    out.put(&(record.stalled, record.heading.0, record.handover.0));
    out.put(&(exit_portal.bits(), goal, own_route, route));
}

/// Checks all but the goal and the routes, which come later in a snapshot.
pub(super) fn read_record(
    input: &mut Reader<'_>,
    id: AgentId,
    grid: &Grid,
    navs: &Navs,
    tick: u64,
) -> Decoded<AgentRecord> {
    let (nav, tile_index, previous) = (input.take()?, input.tile_index(grid)?, input.tile_index(grid)?);
    let (status, flags, reachability) = input.take()?;
    let (priority, speed, pace, due, moved_at, since) = input.take()?;
    let (stalled, heading, handover) = input.take()?;
    let (exit_portal, goal, own_route, route) = input.take()?;

    let (abilities, team) =
        navs.get(nav).and_then(|nav| Some((&nav.abilities, nav.team?))).ok_or(Damage("an agent's profile"))?;
    let packed = PackedState {
        status: status_of(status)?,
        flags: flags_of(flags)?,
        reachability: reachability_of(reachability)?,
        goal,
        own_route,
        route,
        exit_portal: ExitPortal::from_bits(exit_portal),
    };
    let mut record = AgentRecord::new(packed.checked_unpack().ok_or(Damage("an agent's state"))?, packed.flags.flies());
    (record.id, record.nav, record.size, record.team) = (id, nav, abilities.size, team);
    (record.tile_index, record.tile, record.previous) = (tile_index, grid.tile(tile_index), previous);
    (record.priority, record.speed, record.pace) = (priority, Speed(Pace(speed)), Pace(pace));
    (record.due, record.moved_at, record.since) = (Time(due), moved_at, since);
    (record.stalled, record.heading, record.handover) = (stalled, Heading(heading), Handover(handover));
    let is_sound = packed.flags.flies() != abilities.collides
        && record.speed.checked().and(Speed(record.pace).checked()).is_ok()
        && record.due <= Time::of_tick(tick + LONGEST_STEP_TICKS)
        && heading <= Heading::LINK.0;
    require(is_sound, "an agent").map(|()| record)
}

/// The id and all that is written but the handover, with `references` in place of the keys. It is a sum of products of pairs
/// of words: the NH hash of Black, Halevi, Krawczyk, Krovetz and Rogaway, which suits vector lanes.
#[inline(always)]
pub(super) fn digest(record: &AgentRecord, references: [u32; 5]) -> u64 {
    let product = |pair: u64, a: u32, b: u32| {
        let key = hash::mix(pair);
        u64::from(a.wrapping_add(key as u32)) * u64::from(b.wrapping_add((key >> 32) as u32))
    };
    let PackedState { status, flags, reachability, .. } = record.packed();
    let bytes = u32::from(status_code(status))
        | u32::from(flags_code(flags)) << 8
        | u32::from(reachability_code(reachability)) << 16
        | u32::from(record.priority) << 24;
    let keyed =
        |index: u64, word: u32| u64::from(word) * u64::from(record.id.0.wrapping_mul(2) ^ hash::mix(index) as u32 | 1);
    let Attack { radius, range, needs_sight } = record.attack;
    let attack_bits = u32::from(radius) << 8 | u32::from(range) << 1 | u32::from(needs_sight);
    product(0, record.id.0, record.tile_index.0)
        .wrapping_add(product(1, record.previous.0, bytes))
        .wrapping_add(product(2, record.speed.0.0, record.pace.0))
        .wrapping_add(product(3, record.due.0 as u32, (record.due.0 >> 32) as u32))
        .wrapping_add(product(4, record.since, record.moved_at))
        .wrapping_add(product(5, references[0], u32::from(record.stalled) << 8 | u32::from(record.heading.0)))
        .wrapping_add(product(6, references[1], references[2]))
        .wrapping_add(product(7, references[3], references[4]))
        // These are zero under version 1.
        .wrapping_add(keyed(8, watch_word(record)))
        .wrapping_add(keyed(9, u32::from(record.steer.0) << 16 | attack_bits))
        .wrapping_add(keyed(10, record.opponent().map_or(0, |it| it.0 + 1)))
}

/// What is written of an agent only with the knots.
///
/// ```text
///  31        25      24      23     16 15      8 7       0
/// | head_start | is_planned | strikes | setback | awaited |
/// ```
#[inline(always)]
pub(super) fn watch_word(record: &AgentRecord) -> u32 {
    u32::from_le_bytes([
        record.awaited.0,
        record.setback,
        record.strikes,
        record.head_start << 1 | u8::from(record.is_planned),
    ])
}

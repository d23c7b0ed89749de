//! Fights and formations in a snapshot, and their hash. Version 1 has none, and its snapshots lack this section.

use std::sync::Arc;

use crate::agents::crowd::Crowd;
use crate::agents::description::{Pace, Time};
use crate::agents::legs::{Guide, Leg, LegMember};
use crate::agents::store::{AgentRecord, Steer};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::hash;
use crate::{AgentId, Attack, Speed, Status};

pub(crate) fn write_orders(crowd: &Crowd, out: &mut Writer) {
    let is_unusual = |it: &AgentRecord| it.attack.is_some() || it.steer.is_on();
    let mut records: Vec<_> =
        crowd.records().filter(is_unusual).map(|it| (it.id, it.steer.0, it.attack, it.opponent())).collect();
    records.sort_unstable();
    out.put(&records);
    write_shared(crowd, out);
}

/// What belongs to no one agent.
fn write_shared(crowd: &Crowd, out: &mut Writer) {
    out.put(&crowd.hostility.truces);
    out.list(crowd.legs.iter(), |leg, out| {
        out.put(&(leg.rally, leg.centre, leg.pace.0, leg.is_matched, leg.attack));
        out.put(&leg.guide.map(|it| (it.tile, it.line_from, it.heading, it.due.0, it.steps_left)));
        out.list(leg.members.iter(), |it, out| out.put(&(it.id, it.place, it.offset, it.has_begun)));
    });
}

/// It is zero if there are no truces or legs.
pub(super) fn shared_hash(crowd: &Crowd) -> u64 {
    if crowd.hostility.truces.is_empty() && crowd.legs.is_empty() {
        return 0;
    }
    let mut out = Writer(Vec::new());
    write_shared(crowd, &mut out);
    hash::encoded(&out.0)
}

pub(crate) fn read_orders(input: &mut Reader<'_>, crowd: &mut Crowd, tick: u64) -> Decoded<()> {
    input.each(|input| {
        let (id, steer, attack, opponent): (AgentId, u16, Attack, Option<AgentId>) = input.take()?;
        let mut record = crowd.get(id).map_err(|_| Damage("an agent's attack"))?;
        require(attack.check().is_ok() || (attack, opponent) == (Attack::NONE, None), "an agent's attack")?;
        (record.steer, record.attack) = (Steer(steer), attack);
        record.set_opponent(opponent);
        crowd.has_fighters |= attack.is_some();
        crowd.overwrite(&record);
        Ok(())
    })?;
    require(crowd.records().all(|it| it.status() != Status::Engaged || it.attack.is_some()), "an agent's attack")?;
    crowd.hostility.truces = input.take()?;
    let bounds = crowd.arena.grid.bounds;
    let is_short = |(dx, dy): (i32, i32)| dx.unsigned_abs().max(dy.unsigned_abs()) <= u16::MAX.into();
    *crowd.legs = input.list(|input| {
        let (rally, centre, pace, is_matched, attack): (_, _, _, _, Option<Attack>) = input.take()?;
        let guide = input.option(|input| {
            let (tile, line_from, heading, due, steps_left) = input.take()?;
            let guide = Guide { tile, line_from, heading, due: Time(due), steps_left };
            let is_inside = line_from.into_iter().chain([tile]).all(|tile| bounds.contains(tile));
            require(is_inside && is_short(heading) && guide.due.tick() <= tick + (1 << 27), "a formation")
                .map(|()| guide)
        })?;
        let members = input.list(|input| {
            let (id, place, offset, has_begun): (_, _, Option<_>, _) = input.take()?;
            require(bounds.contains(place) && offset.is_none_or(is_short), "a formation")?;
            Ok(LegMember { id, place, offset, has_begun })
        })?;
        let is_sound = members.is_sorted_by(|a, b| a.id < b.id)
            && Speed(Pace(pace)).checked().is_ok()
            && attack.is_none_or(|it| it.check().is_ok());
        require(is_sound && bounds.contains(rally) && bounds.contains(centre), "a formation")?;
        Ok(Leg { rally, centre, members: Arc::new(members), pace: Pace(pace), is_matched, attack, guide })
    })?;
    Ok(())
}

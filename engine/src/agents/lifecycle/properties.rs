//! Changes an agent's speed, priority, keys and team, and who may push whom.

use super::Lifecycle;
use super::eviction::{Evictions, evict, find_tiles};
use crate::agents::placement::AgentBody;
use crate::agents::state::Transition;
use crate::rules::PlacementRules;
use crate::world::nav::Profile;
use crate::{AgentId, Edit, Error, Key, Speed, Team};

pub(crate) fn set_speed(life: &mut Lifecycle<'_>, id: AgentId, speed: Speed) -> Result<(), Error> {
    life.crowd.get(id).and(speed.checked())?;
    life.change(id, |record| (record.speed, record.pace) = (speed, speed.0));
    Ok(())
}

pub(crate) fn set_priority(life: &mut Lifecycle<'_>, id: AgentId, priority: u8) -> Result<(), Error> {
    life.crowd.get(id)?;
    life.change(id, |record| record.priority = priority);
    Ok(())
}

pub(crate) fn set_pushing(life: &mut Lifecycle<'_>, pusher: Team, pushed: Team, may_push: bool) {
    if life.crowd.teams.set(pusher, pushed, may_push) {
        life.crowd.is_mixed = true;
        let changes = life.crowd.obstacles.chunks_of(&life.world.grid, pushed);
        life.navs.touch(&changes, |nav| nav.team == Some(pusher));
    }
}

/// Changes an agent's keys, its team, or both. One that loses the key of the door that it stands in is evicted, and this
/// returns how many that has moved.
pub(crate) fn set_profile(
    life: &mut Lifecycle<'_>,
    id: AgentId,
    keys: Option<Vec<Key>>,
    team: Option<Team>,
    rules: &PlacementRules,
) -> Result<u64, Error> {
    let record = life.crowd.get(id)?;
    let (old, team) = (life.navs.profile(record.nav), team.unwrap_or(record.team));
    let profile = Profile::new(old.class, keys.unwrap_or_else(|| old.keys().to_vec()), Some(team));
    life.navs.check_room([&profile])?;
    let abilities = life.navs.abilities(profile.class, profile.keys())?;
    let evictions = if life.crowd.arena.slot(id).is_some() && !abilities.fits(life.world, record.tile_index) {
        find_tiles(life, life.world, &[record], |_| AgentBody { id, profile: &profile, abilities: &abilities }, rules)?
    } else {
        Evictions::default()
    };
    let move_count = evict(life, evictions);
    let nav = life.navs.acquire(life.world, &profile);
    life.change(id, |record| {
        if record.nav != nav {
            record.apply(Transition::Reroute);
        }
        (record.nav, record.team) = (nav, team);
    });
    life.navs.release(nav);
    Ok(move_count)
}

/// Reroutes the agents whose keys have mattered nowhere until `edits` made doors for them.
pub(crate) fn note_doors(life: &mut Lifecycle<'_>, edits: &[Edit]) {
    let keys: Vec<Key> = edits.iter().filter_map(Edit::door_key).collect();
    let navs = if keys.is_empty() { Vec::new() } else { life.navs.note_doors(life.world, &keys) };
    if navs.is_empty() {
        return;
    }
    let records = life.crowd.arena.records().chain(life.crowd.parked.unordered().map(|(_, record)| *record));
    let mut ids: Vec<_> = records.filter(|it| navs.binary_search(&it.nav).is_ok()).map(|it| it.id).collect();
    ids.sort_unstable();
    ids.into_iter().for_each(|id| life.apply(id, Transition::Reroute));
}

pub(crate) fn set_hostility(life: &mut Lifecycle<'_>, team: Team, other: Team, is_hostile: bool) -> Result<(), Error> {
    life.check_rules("hostility")?;
    Error::unless(team != other, "the teams of a hostility", "two different ones")?;
    let truces = &mut life.crowd.hostility.truces;
    _ = if is_hostile { truces.remove(&(team, other)) } else { truces.insert((team, other)) };
    Ok(())
}

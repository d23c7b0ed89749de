//! Gives each member of a group a place, so that the group keeps the shape that it has now.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::march::begin_march;
use super::places::{PlaceFinder, Subgroup};
use super::shape::GroupShape;
use crate::agents::lifecycle::Lifecycle;
use crate::agents::lifecycle::orders::apply_order;
use crate::agents::store::AgentRecord;
use crate::world::nav::NavCache;
use crate::{AgentId, Error, Goal, GroupSpeed, Order, Rect, Tile};

/// Sends each member to a place around `destination`. Returns the places in the order of `ids`, which has no effect on
/// who gets which. `terrain` has the navigation views without agents or marks.
pub(crate) fn move_group(
    life: &mut Lifecycle<'_>,
    ids: &[AgentId],
    destination: Tile,
    speed: GroupSpeed,
    terrain: &NavCache,
) -> Result<Vec<Tile>, Error> {
    life.world.grid.checked_index(destination)?;
    life.crowd.check_distinct(ids)?;
    let mut members = ids.iter().map(|&id| life.crowd.on_board(id)).collect::<Result<Vec<_>, _>>()?;
    members.sort_unstable_by_key(|member| member.id);

    let mut subgroups = split_group(life, &members, destination, terrain)?;
    // Small bodies fit into the gaps that large ones leave.
    subgroups.sort_by_key(|subgroup| (Reverse(subgroup.nav.abilities.size), subgroup.kind()));
    let mut finder = PlaceFinder::new(life, &members);
    let shape = life.rest.and_then(|_| GroupShape::of_mixed(&members));
    let mut places = FxHashMap::default();
    for alike in subgroups.chunk_by(|a, b| a.kind() == b.kind()) {
        let found = alike
            .iter()
            .map(|subgroup| finder.claim_places(subgroup, shape.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        places.extend(assign_places(alike, found));
    }

    // Those who are cut off from the destination have places elsewhere, and so a march of their own.
    for is_cut_off in [false, true] {
        let alike = || subgroups.iter().filter(|subgroup| subgroup.is_cut_off() == is_cut_off);
        let theirs = alike().flat_map(|subgroup| &subgroup.members).map(|(_, id)| places[id]).collect();
        if let Some(smallest) = alike().next_back() {
            begin_march(life, destination, (smallest.kind().2, &smallest.nav), theirs);
        }
    }

    let slowest = members.iter().map(|member| member.speed.0).max().filter(|_| speed == GroupSpeed::Matched);
    for AgentRecord { id, .. } in members {
        apply_order(life, id, &Order::from(Goal { rally: Some(destination), ..Goal::tile(places[&id]) }));
        life.change(id, |record| record.pace = slowest.unwrap_or(record.pace));
    }
    Ok(ids.iter().map(|id| places[id]).collect())
}

/// Sorts members by where they can go.
fn split_group(
    life: &Lifecycle<'_>,
    members: &[AgentRecord],
    destination: Tile,
    terrain: &NavCache,
) -> Result<Vec<Subgroup>, Error> {
    let mut subgroups = Vec::new();
    let mut navs = FxHashMap::default();
    let mut indices = FxHashMap::default();
    for member in members {
        let profile = life.navs.profile(life.navs.view(member.nav));
        let nav = navs.entry(member.nav).or_insert_with(|| {
            let abilities = &life.navs[member.nav].abilities;
            let sibling = life.navs.sibling(abilities);
            let barred = |chunk| life.crowd.barring(chunk, sibling?.team?);
            terrain.get_like(life.world, abilities, sibling.map(|sibling| (&**sibling, &barred as _)))
        });
        let key = (profile.class, profile.keys(), nav.component(member.tile_index));
        let index = *indices.entry(key).or_insert(subgroups.len());
        if index == subgroups.len() {
            subgroups.push(Subgroup::new(nav.clone(), member, destination)?);
        }
        subgroups[index].members.push((member.tile, member.id));
    }
    Ok(subgroups)
}

/// Gives each member one of the places `found`. The subgroups mix if all can then get to their places.
fn assign_places(subgroups: &[Subgroup], found: Vec<Vec<Tile>>) -> Vec<(AgentId, Tile)> {
    let tagged = |(index, subgroup): (usize, &Subgroup)| -> Vec<_> {
        subgroup.members.iter().map(|&(tile, id)| (tile, (id, index))).collect()
    };
    let (mut members, mut places): (Vec<_>, _) =
        (subgroups.iter().enumerate().flat_map(tagged).collect(), found.concat());
    match_by_position(&mut members, &mut places);
    if !members.iter().zip(&places).all(|(&(_, (_, subgroup)), &place)| subgroups[subgroup].can_stand_on(place)) {
        members.clear();
        places.clear();
        for (mut own, mut theirs) in subgroups.iter().enumerate().map(tagged).zip(found) {
            match_by_position(&mut own, &mut theirs);
            members.append(&mut own);
            places.append(&mut theirs);
        }
    }
    members.into_iter().map(|(_, (id, _))| id).zip(places).collect()
}

/// Reorders both lists so that each member's place lies among the places as it stands among the members.
///
/// Both are halved across the longer side of the places, and so on down, which takes n log n.
fn match_by_position<Tag: Copy + Ord>(members: &mut [(Tile, Tag)], places: &mut [Tile]) {
    let [first, _, ..] = *places else { return };
    let bounds = places.iter().fold(Rect::new(first, first), |bounds, &place| bounds.including(place));
    let is_wide = bounds.high().x - bounds.low().x >= bounds.high().y - bounds.low().y;
    let rank = |Tile { x, y, z }| if is_wide { (x, y, z) } else { (y, x, z) };
    let half = places.len() / 2;
    members.select_nth_unstable_by_key(half, |&(tile, tag)| (rank(tile), tag));
    places.select_nth_unstable_by_key(half, |&place| rank(place));
    let ((near_members, far_members), (near_places, far_places)) =
        (members.split_at_mut(half), places.split_at_mut(half));
    match_by_position(near_members, near_places);
    match_by_position(far_members, far_places);
}

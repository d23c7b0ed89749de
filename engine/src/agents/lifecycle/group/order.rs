//! Gives each member of a group a place, and sends it there.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::march::begin_march;
use super::matching::match_by_position;
use super::places::{PlaceFinder, Subgroup};
use super::shape::GroupShape;
use super::slots::{centroid, deal_slots};
use crate::agents::description::Time;
use crate::agents::legs::{Guide, Leg, LegMember};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::lifecycle::orders::apply_order;
use crate::agents::store::AgentRecord;
use crate::rules::{FormationRules, OrderRules};
use crate::world::nav::NavCache;
use crate::{AgentId, Error, Formation, Goal, GroupOrder, GroupSpeed, Order, Place, Tile};

type Places = FxHashMap<AgentId, Tile>;

/// From the middle of a formation to each member's slot.
type Offsets = FxHashMap<AgentId, (i32, i32)>;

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
    let subgroups = split_group(life, &members, destination, terrain)?;
    let places = pack(life, &mut PlaceFinder::new(life, &members), &members, &subgroups)?;
    send(life, &GroupOrder::new([], destination).speed(speed), &members, &subgroups, &places);
    Ok(ids.iter().map(|id| places[id]).collect())
}

/// The same for any group order. It passes over members that are gone or parked, and returns the others with their places, in
/// the order of ids.
pub(crate) fn order_group(
    life: &mut Lifecycle<'_>,
    order: &GroupOrder,
    terrain: &NavCache,
    rules: Option<&OrderRules>,
) -> Result<Vec<(AgentId, Tile)>, Error> {
    life.check_rules("a `GroupOrder`")?;
    let rules = &rules.expect("the rules were checked").formations;
    life.world.grid.checked_index(order.to)?;
    order.attack.map_or(Ok(()), |attack| attack.check())?;
    Error::unless(order.spacing > 0, "a formation's spacing", "at least 1")?;
    Error::unless(order.facing != Some((0, 0)), "a formation's facing", "an offset other than (0, 0)")?;
    if let Some(&id) = order.members.iter().find(|id| id.0 >= life.crowd.next_id) {
        return Err(Error::UnknownAgent(id));
    }
    let mut members: Vec<_> = order.members.iter().filter_map(|&id| life.crowd.on_board(id).ok()).collect();
    members.sort_unstable_by_key(|member| member.id);
    members.dedup_by_key(|member| member.id);
    if order.is_queued {
        members.iter_mut().for_each(|member| member.tile = last_stop(life, member).unwrap_or(member.tile));
    }

    let mut subgroups = split_group(life, &members, order.to, terrain)?;
    let (mut finder, in_rank) = (PlaceFinder::new(life, &members), subgroups.iter().position(|it| !it.is_cut_off()));
    let (mut places, mut offsets, mut guide) = (Places::default(), FxHashMap::default(), None);
    let centre = in_rank.map_or(order.to, |index| subgroups[index].kind().2);
    if order.formation == Formation::Pack || in_rank.is_none() {
        places = pack(life, &mut finder, &members, &subgroups)?;
    } else {
        subgroups.sort_by_key(Subgroup::is_cut_off);
        let (ranks, cut_off) = subgroups.split_at(subgroups.partition_point(|it| !it.is_cut_off()));
        let (start, dealt) = form_up(order, &members, ranks, rules)?;
        places.extend(finder.claim_slots(ranks, centre, &dealt, rules.detour_tiles)?);
        places.extend(pack(life, &mut finder, &members, cut_off)?);
        let steps_left = rules.least_steps + rules.steps_per_tile * start.manhattan(centre);
        let heading = (centre.x - start.x, centre.y - start.y);
        (offsets, guide) = (dealt, Some(Guide { tile: start, line_from: None, heading, due: Time(0), steps_left }));
    }
    send(life, order, &members, &subgroups, &places);

    if let Some(pace) = members.iter().map(|it| it.speed.0).max().filter(|_| guide.is_some() || order.is_queued) {
        let in_leg = |&AgentRecord { id, .. }: &AgentRecord| LegMember {
            id,
            place: places[&id],
            offset: offsets.get(&id).copied(),
            has_begun: !order.is_queued,
        };
        let (members, is_matched) =
            (Arc::new(members.iter().map(in_leg).collect()), order.speed == GroupSpeed::Matched);
        life.crowd.legs.push(Leg { rally: order.to, centre, members, pace, is_matched, attack: order.attack, guide });
    }
    Ok(members.iter().map(|member| (member.id, places[&member.id])).collect())
}

/// Where an agent will be when it has followed its present orders, if that is known.
fn last_stop(life: &Lifecycle<'_>, member: &AgentRecord) -> Option<Tile> {
    let queued = life.crowd.waypoints.get(&member.id).and_then(|waypoints| waypoints.goals.back().copied());
    let goal = queued.or(member.goal().filter(|_| !member.flags().is_done()))?;
    if let Place::Rect(rect) = life.routing.goals.goal(goal).place { Some(rect.nearest_to(member.tile)) } else { None }
}

/// Where the middle of a formation is now, and each member's offset from it.
fn form_up(
    order: &GroupOrder,
    members: &[AgentRecord],
    ranks: &[Subgroup],
    rules: &FormationRules,
) -> Result<(Tile, Offsets), Error> {
    let mut ids: Vec<AgentId> = ranks.iter().flat_map(|subgroup| &subgroup.members).map(|&(_, id)| id).collect();
    ids.sort_unstable();
    let members: Vec<_> = members.iter().filter(|member| ids.binary_search(&member.id).is_ok()).copied().collect();
    // The guide goes where the largest bodies can.
    let (middle, largest) = (centroid(&members), &ranks[0]);
    let nearest =
        || largest.members.iter().map(|&(tile, _)| tile).min_by_key(|&tile| (tile.distance_squared(middle), tile));
    let start = Some(middle).filter(|&it| largest.can_stand_on(it)).or_else(nearest).expect("a subgroup has members");
    Ok((start, ids.into_iter().zip(deal_slots(order, &members, start, rules)?).collect()))
}

/// Gives out places as near to the destination as there are, so that the members keep their arrangement.
fn pack(
    life: &Lifecycle<'_>,
    finder: &mut PlaceFinder<'_>,
    members: &[AgentRecord],
    subgroups: &[Subgroup],
) -> Result<Places, Error> {
    let shape = life.rest.and_then(|_| GroupShape::of_mixed(members));
    let mut places = Places::default();
    for alike in subgroups.chunk_by(|a, b| a.kind() == b.kind()) {
        let found = alike
            .iter()
            .map(|subgroup| finder.claim_places(subgroup, shape.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        places.extend(assign_places(alike, found));
    }
    Ok(places)
}

/// Gives each member its order.
fn send(
    life: &mut Lifecycle<'_>,
    order: &GroupOrder,
    members: &[AgentRecord],
    subgroups: &[Subgroup],
    places: &Places,
) {
    let goal = |id: AgentId| Goal { rally: Some(order.to), ..Goal::tile(places[&id]) }.into();
    if order.is_queued {
        return members.iter().for_each(|member| apply_order(life, member.id, &Order::Queue(goal(member.id))));
    }
    let is_in = |leg: &Leg| leg.members.iter().any(|member| places.contains_key(&member.id));
    if life.crowd.legs.iter().any(is_in) {
        for leg in life.crowd.legs.iter_mut().filter(|leg| is_in(leg)) {
            Arc::make_mut(&mut leg.members).retain(|member| !places.contains_key(&member.id));
        }
        life.crowd.legs.retain(|leg| !leg.members.is_empty());
    }
    // Those who are cut off from the destination have places elsewhere, and so a march of their own.
    for is_cut_off in [false, true] {
        let alike = || subgroups.iter().filter(|subgroup| subgroup.is_cut_off() == is_cut_off);
        let theirs = alike().flat_map(|subgroup| &subgroup.members).map(|(_, id)| places[id]).collect();
        if let Some(smallest) = alike().next_back() {
            begin_march(life, order.to, smallest.kind().2, Some(&smallest.nav), theirs);
        }
    }
    let slowest = members.iter().map(|member| member.speed.0).max().filter(|_| order.speed == GroupSpeed::Matched);
    for &AgentRecord { id, .. } in members {
        apply_order(
            life,
            id,
            &order.attack.map_or_else(|| Order::Go(goal(id)), |attack| Order::AttackMove(goal(id), attack)),
        );
        life.change(id, |record| record.pace = slowest.unwrap_or(record.pace));
    }
}

/// Sorts members by where they can go. The largest come first, since small bodies fit into the gaps that they leave.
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
    subgroups.sort_by_key(|subgroup| (Reverse(subgroup.nav.abilities.size), subgroup.kind()));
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

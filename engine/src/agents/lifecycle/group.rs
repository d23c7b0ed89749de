//! The group move: a place for each member, in the shape that the group has now.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Lifecycle;
use super::places::{Party, Site};
use crate::agents::store::AgentRecord;
use crate::world::nav::NavCache;
use crate::{AgentId, Error, Goal, GroupSpeed, Order, Rect, Tile};

impl Lifecycle<'_> {
    /// Returns the places in the order of `ids`, which has no effect on who gets which.
    pub fn move_group(
        &mut self,
        ids: &[AgentId],
        rally: Tile,
        speed: GroupSpeed,
        terrain: &NavCache,
    ) -> Result<Vec<Tile>, Error> {
        self.world.grid.checked_index(rally)?;
        self.crowd.check_distinct(ids)?;
        let mut members = ids.iter().map(|&id| self.crowd.on_board(id)).collect::<Result<Vec<_>, _>>()?;
        members.sort_unstable_by_key(|member| member.id);

        let mut parties = self.parties(&members, rally, terrain)?;
        // Small bodies fit into the gaps that large ones leave.
        parties.sort_by_key(|party| (Reverse(party.nav.abilities.size), party.kind()));
        let mut site = Site::new(self.crowd, &members);
        let mut places = FxHashMap::default();
        for kin in parties.chunk_by(|a, b| a.kind() == b.kind()) {
            let found = kin.iter().map(|party| site.take_places(party)).collect::<Result<Vec<_>, _>>()?;
            places.extend(share_out(kin, found));
        }

        let slowest = members.iter().map(|member| member.speed.0).max().filter(|_| speed == GroupSpeed::Matched);
        for AgentRecord { id, .. } in members {
            self.obey(id, &Order::from(Goal { rally: Some(rally), ..Goal::tile(places[&id]) }));
            self.change(id, |record| record.pace = slowest.unwrap_or(record.pace));
        }
        Ok(ids.iter().map(|id| places[id]).collect())
    }

    /// Sorts members by where they can go.
    fn parties(&self, members: &[AgentRecord], rally: Tile, terrain: &NavCache) -> Result<Vec<Party>, Error> {
        let (mut parties, mut navs, mut index_of) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for member in members {
            let profile = self.navs.profile(member.nav);
            let nav =
                navs.entry(member.nav).or_insert_with(|| terrain.get(self.world, &self.navs[member.nav].abilities));
            let key = (profile.class, profile.keys(), nav.component(member.tile_index));
            let index = *index_of.entry(key).or_insert(parties.len());
            if index == parties.len() {
                parties.push(Party::new(nav.clone(), member, rally)?);
            }
            parties[index].members.push((member.tile, member.id));
        }
        Ok(parties)
    }
}

/// Gives each member of these parties one of the places `found` for them. They mingle if all can then get to theirs.
fn share_out(parties: &[Party], found: Vec<Vec<Tile>>) -> Vec<(AgentId, Tile)> {
    let tagged = |(index, party): (usize, &Party)| -> Vec<_> {
        party.members.iter().map(|&(tile, id)| (tile, (id, index))).collect()
    };
    let (mut members, mut places): (Vec<_>, _) =
        (parties.iter().enumerate().flat_map(tagged).collect(), found.concat());
    line_up(&mut members, &mut places);
    if !members.iter().zip(&places).all(|(&(_, (_, party)), &place)| parties[party].admits(place)) {
        (members, places) = Default::default();
        for (mut own, mut theirs) in parties.iter().enumerate().map(tagged).zip(found) {
            line_up(&mut own, &mut theirs);
            members.append(&mut own);
            places.append(&mut theirs);
        }
    }
    members.into_iter().map(|(_, (id, _))| id).zip(places).collect()
}

/// Reorders both lists so that each member's place lies among the places as it stands among the members.
///
/// Both are halved across the longer side of the places, and so on down, which takes n log n.
fn line_up<Tag: Copy + Ord>(members: &mut [(Tile, Tag)], places: &mut [Tile]) {
    let [first, _, ..] = *places else { return };
    let bounds = places.iter().fold(Rect::new(first, first), |bounds, &place| bounds.including(place));
    let is_wide = bounds.high().x - bounds.low().x >= bounds.high().y - bounds.low().y;
    let rank = |Tile { x, y, z }| if is_wide { (x, y, z) } else { (y, x, z) };
    let half = places.len() / 2;
    members.select_nth_unstable_by_key(half, |&(tile, tag)| (rank(tile), tag));
    places.select_nth_unstable_by_key(half, |&place| rank(place));
    let ((near_members, far_members), (near_places, far_places)) =
        (members.split_at_mut(half), places.split_at_mut(half));
    line_up(near_members, near_places);
    line_up(far_members, far_places);
}

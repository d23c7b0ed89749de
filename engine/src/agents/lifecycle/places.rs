//! Finds the places of a group: as round a patch as the terrain allows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Crowd;
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::TileIndex;
use crate::routing::RouteTarget;
use crate::world::nav::{Component, Nav};
use crate::{AgentId, Error, Goal, Rect, Team, Tile};

/// The members of a group who can all get to the same tiles.
pub(super) struct Party {
    /// The terrain alone.
    pub nav: Arc<Nav>,
    pub members: Vec<(Tile, AgentId)>,
    /// Its first member's.
    team: Team,
    reached: SmallVec<[Component; 2]>,
    /// The tile nearest to the group's destination that they can get to.
    centre: Tile,
}

impl Party {
    /// A party, still empty, for those who can go where `first` can.
    pub fn new(nav: Arc<Nav>, first: &AgentRecord, rally: Tile) -> Result<Party, Error> {
        let target = RouteTarget::new(&nav.grid, &Goal::tile(rally), Rect::default(), first.size);
        let nearest = target.nearest_reachable(&nav, first.tile_index).into_iter();
        let centre = nearest.min_by_key(|&tile| (tile.distance_squared(first.tile), tile));
        let (centre, start) = centre.zip(nav.component(first.tile_index)).ok_or(Error::NoRoom(rally))?;
        Ok(Party { reached: nav.regions.reached_from(start), nav, members: Vec::new(), team: first.team, centre })
    }

    /// Parties of one kind form up together.
    pub fn kind(&self) -> (u8, bool, Tile) {
        (self.nav.abilities.size, self.nav.abilities.collides, self.centre)
    }

    /// Whether they can get to a tile and stand on it.
    pub fn admits(&self, tile: Tile) -> bool {
        self.nav.grid.index_of(tile).is_some_and(|tile_index| self.reaches(tile_index) && self.nav.stands(tile_index))
    }

    fn reaches(&self, tile_index: TileIndex) -> bool {
        self.nav.component(tile_index).is_some_and(|component| self.reached.binary_search(&component).is_ok())
    }
}

/// A group's destination, as it fills up.
pub(super) struct Site<'a> {
    crowd: &'a Crowd,
    members: FxHashSet<AgentId>,
    /// The tiles given out, and whether to a body that collides.
    taken: FxHashSet<(TileIndex, bool)>,
}

impl<'a> Site<'a> {
    pub fn new(crowd: &'a Crowd, members: &[AgentRecord]) -> Site<'a> {
        Site { crowd, members: members.iter().map(|member| member.id).collect(), taken: FxHashSet::default() }
    }

    /// Takes a place for each member, spreading from the party's centre and never onto a stranger who stands still.
    ///
    /// What lies beyond a link, or beyond something that will not make way, is used only when the rest is full.
    pub fn take_places(&mut self, party: &Party) -> Result<Vec<Tile>, Error> {
        let (nav, grid) = (&*party.nav, &party.nav.grid);
        let (size, collides, centre) = party.kind();
        let start = grid.checked_index(centre)?;
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0, 0, start))]), FxHashSet::from_iter([start]));
        let mut places = Vec::with_capacity(party.members.len());
        while places.len() < party.members.len() {
            let Reverse((hurdles, _, tile_index)) = queue.pop().ok_or(Error::NoRoom(centre))?;
            let body = grid.body(tile_index, size).map(|part| (part, collides));
            if nav.stands(tile_index)
                && !body.clone().any(|part| self.taken.contains(&part))
                && self.strangers(party, tile_index).next().is_none()
            {
                self.taken.extend(body);
                places.push(grid.tile(tile_index));
            }
            let beside = (nav.ways(tile_index) & Dirs::STRAIGHT).iter().map(|dir| (grid.step(tile_index, dir), false));
            let ends = nav
                .links
                .leaving(tile_index)
                .map(|link| link.to)
                .chain(nav.links.entering(tile_index).map(|link| link.from));
            for (next, is_link) in beside.chain(ends.filter(|&end| party.reaches(end)).map(|end| (end, true))) {
                if seen.insert(next) {
                    let bars =
                        |it: AgentRecord| it.standing().is_some_and(|how| how.bars(party.team, &self.crowd.teams));
                    let is_hurdle = is_link || !nav.stands(next) || self.strangers(party, next).any(bars);
                    let remoteness = grid.tile(next).distance_squared(centre);
                    queue.push(Reverse((hurdles + u32::from(is_hurdle), remoteness, next)));
                }
            }
        }
        Ok(places)
    }

    /// Those outside the group who stand still where a body of the party would collide with them.
    fn strangers(&self, party: &Party, anchor: TileIndex) -> impl Iterator<Item = AgentRecord> {
        let (arena, (size, collides, _)) = (&self.crowd.arena, party.kind());
        let others = arena
            .grid
            .body(anchor, size)
            .filter(move |_| collides)
            .filter_map(|tile_index| arena.occupancy.get(tile_index));
        others.map(|slot| arena.get(slot)).filter(|it| it.standing().is_some() && !self.members.contains(&it.id))
    }
}

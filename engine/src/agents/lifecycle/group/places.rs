//! Finds the places of a group: as round a patch as the terrain allows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::shape::GroupShape;
use crate::agents::crowd::{Crowd, obstacle_of};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::lifecycle::gaps::is_before_gap;
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, TileSet};
use crate::routing::RouteTarget;
use crate::rules::RestRules;
use crate::world::nav::{Component, Nav};
use crate::world::terrain::World;
use crate::{AgentId, Error, Goal, Rect, Team, Tile};

/// For each body that is cut off, this many places are passed over at most because they are before a gap.
const MOST_PASSED_OVER: usize = 128;

/// No more room than this is left for a queue.
const WIDEST_QUEUE_TILES: u32 = 8;

/// The members of a group who can all get to the same tiles.
pub(super) struct Subgroup {
    /// Their navigation view of the terrain alone.
    pub nav: Arc<Nav>,
    pub members: Vec<(Tile, AgentId)>,
    /// Its first member's.
    team: Team,
    /// The components that they can get to, sorted.
    reached: SmallVec<[Component; 2]>,
    /// The tile nearest to the group's destination that they can get to.
    centre: Tile,
    destination: Tile,
}

impl Subgroup {
    /// A subgroup, still empty, for those who can go where `first` can.
    pub fn new(nav: Arc<Nav>, first: &AgentRecord, destination: Tile) -> Result<Subgroup, Error> {
        let target = RouteTarget::new(&nav.grid, &Goal::tile(destination), Rect::default(), first.size);
        let nearest = target.nearest_reachable(&nav, first.tile_index).into_iter();
        let centre = nearest.min_by_key(|&tile| (tile.distance_squared(first.tile), tile));
        let (centre, start) = centre.zip(nav.component(first.tile_index)).ok_or(Error::NoRoom(destination))?;
        Ok(Subgroup {
            reached: nav.regions.reached_from(start),
            nav,
            members: Vec::new(),
            team: first.team,
            centre,
            destination,
        })
    }

    /// Subgroups of one kind form up together: their bodies are alike, and they have one centre.
    pub fn kind(&self) -> (u8, bool, Tile) {
        (self.nav.abilities.size, self.nav.abilities.collides, self.centre)
    }

    /// Whether they cannot get as near as their own size to the destination.
    pub fn is_cut_off(&self) -> bool {
        self.centre.manhattan(self.destination) > 2 * u32::from(self.nav.abilities.size)
    }

    /// Whether they can get to a tile and stand on it.
    pub fn can_stand_on(&self, tile: Tile) -> bool {
        self.nav.grid.index_of(tile).is_some_and(|tile_index| self.reaches(tile_index) && self.nav.stands(tile_index))
    }

    /// The tiles that they can walk to from their centre without leaving `area`.
    fn reached_within(&self, area: Rect) -> TileSet {
        let (nav, mut reached) = (&*self.nav, TileSet::default());
        let mut open: Vec<TileIndex> = nav.grid.index_of(self.centre).into_iter().collect();
        reached.extend(open.iter().copied());
        while let Some(at) = open.pop() {
            let beside = (nav.steps(at) & Dirs::STRAIGHT).iter().map(|dir| nav.grid.step(at, dir));
            open.extend(beside.filter(|&next| area.contains(nav.grid.tile(next)) && reached.insert(next)));
        }
        reached
    }

    fn reaches(&self, tile_index: TileIndex) -> bool {
        self.nav.component(tile_index).is_some_and(|component| self.reached.binary_search(&component).is_ok())
    }
}

/// Gives out the tiles around a group's destination.
pub(super) struct PlaceFinder<'a> {
    world: &'a World,
    crowd: &'a Crowd,
    rules: Option<&'a RestRules>,
    members: FxHashSet<AgentId>,
    /// The tiles given out, and whether to a body that collides.
    claimed: FxHashSet<(TileIndex, bool)>,
}

impl<'a> PlaceFinder<'a> {
    pub fn new(life: &'a Lifecycle<'_>, members: &[AgentRecord]) -> PlaceFinder<'a> {
        let (world, crowd, rules) = (life.world, &*life.crowd, life.rest);
        PlaceFinder {
            world,
            crowd,
            rules,
            members: members.iter().map(|member| member.id).collect(),
            claimed: FxHashSet::default(),
        }
    }

    /// Claims a place for each member.
    ///
    /// Large bodies among others keep their part of the group's `shape`, if it is given. Were they put in the middle, they
    /// would have to cross the small ones, who arrive as early.
    pub fn claim_places(&mut self, subgroup: &Subgroup, shape: Option<&GroupShape>) -> Result<Vec<Tile>, Error> {
        let (size, collides, centre) = subgroup.kind();
        let Some(shape) = shape.filter(|_| size > 1 && collides && !subgroup.is_cut_off()) else {
            return self.claim_around(subgroup, centre, subgroup.members.len());
        };
        let mut offsets: Vec<_> = subgroup.members.iter().map(|&(tile, _)| shape.offset_of(tile, size)).collect();
        offsets.sort_unstable_by_key(|&(dx, dy)| (i64::from(dx).pow(2) + i64::from(dy).pow(2), dx, dy));
        let mut places = Vec::with_capacity(offsets.len());
        for (dx, dy) in offsets {
            // It goes no further from the centre than it can see.
            let steps = dx.abs().max(dy.abs());
            let line = (1..=steps).map(|step| centre.offset(dx * step / steps, dy * step / steps));
            let wanted = line.take_while(|&tile| subgroup.can_stand_on(tile)).last().unwrap_or(centre);
            places.extend(self.claim_around(subgroup, wanted, 1)?);
        }
        Ok(places)
    }

    /// Claims each member's slot, which lies at its offset from `centre`. Where that is taken, or only a long way round leads
    /// there, the member gets the nearest place on the near side.
    pub fn claim_slots(
        &mut self,
        subgroups: &[Subgroup],
        centre: Tile,
        offsets: &FxHashMap<AgentId, (i32, i32)>,
        detour_tiles: i32,
    ) -> Result<Vec<(AgentId, Tile)>, Error> {
        let slot_of = |id: &AgentId| centre.offset(offsets[id].0, offsets[id].1);
        let area = offsets.keys().map(slot_of).fold(Rect::new(centre, centre), Rect::including).widened(detour_tiles);
        let (mut places, mut displaced) = (Vec::new(), Vec::new());
        for subgroup in subgroups {
            let near = subgroup.reached_within(area);
            let is_near = |&tile: &Tile| subgroup.nav.grid.index_of(tile).is_some_and(|at| near.contains(at));
            for (_, id) in &subgroup.members {
                let (slot, (dx, dy)) = (slot_of(id), offsets[id]);
                if is_near(&slot) && self.claim(subgroup, subgroup.nav.grid.checked_index(slot)?) {
                    places.push((*id, slot));
                } else {
                    let steps = dx.abs().max(dy.abs()).max(1);
                    let mut line = (0..=steps).rev().map(|step| centre.offset(dx * step / steps, dy * step / steps));
                    displaced.push((subgroup, *id, line.find(is_near).unwrap_or(subgroup.centre)));
                }
            }
        }
        for (subgroup, id, wanted) in displaced {
            places.push((id, self.claim_around(subgroup, wanted, 1)?[0]));
        }
        Ok(places)
    }

    fn is_free(&self, subgroup: &Subgroup, anchor: TileIndex) -> bool {
        let (size, collides, _) = subgroup.kind();
        subgroup.nav.stands(anchor)
            && !subgroup.nav.grid.body(anchor, size).any(|part| self.claimed.contains(&(part, collides)))
            && self.strangers(subgroup, anchor).next().is_none()
    }

    /// Claims a place if it is free, and says whether it was.
    fn claim(&mut self, subgroup: &Subgroup, anchor: TileIndex) -> bool {
        let ((size, collides, _), is_free) = (subgroup.kind(), self.is_free(subgroup, anchor));
        if is_free {
            self.claimed.extend(subgroup.nav.grid.body(anchor, size).map(|part| (part, collides)));
        }
        is_free
    }

    /// Claims `count` places, flooding from `centre` and never onto a stranger who stands still.
    ///
    /// What lies beyond a link, a one-way edge or something that will not make way, is used only when the rest is full.
    /// Large bodies that are cut off line up beside the gaps that they cannot use.
    fn claim_around(&mut self, subgroup: &Subgroup, centre: Tile, count: usize) -> Result<Vec<Tile>, Error> {
        let (nav, grid) = (&*subgroup.nav, &subgroup.nav.grid);
        let (size, collides, _) = subgroup.kind();
        // The others will queue there.
        let queue_radius = (self.members.len().isqrt() as u32 / 2).min(WIDEST_QUEUE_TILES);
        let mut clearance = self
            .rules
            .filter(|_| size > 1 && collides && subgroup.is_cut_off())
            .map(|it| it.gap_clearance_tiles + queue_radius);
        let focus = if clearance.is_some() { subgroup.destination } else { centre };
        let start = grid.checked_index(centre)?;
        // The queue is ordered by the hurdles on the way to a tile, and then by its distance from the centre.
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0, 0, start))]), FxHashSet::from_iter([start]));
        let mut places = Vec::with_capacity(count);
        let mut before_gaps = Vec::new();
        while places.len() < count {
            // Where gaps are everywhere, it has to wait before one after all.
            let is_fussy = before_gaps.len() < MOST_PASSED_OVER * count && !queue.is_empty();
            if !is_fussy {
                queue.extend(before_gaps.drain(..));
                clearance = None;
            }
            let entry @ Reverse((hurdles, _, tile_index)) = queue.pop().ok_or(Error::NoRoom(centre))?;
            let is_in_gaps_way =
                |clearance| self.is_free(subgroup, tile_index) && is_before_gap(self.world, nav, tile_index, clearance);
            if clearance.is_some_and(is_in_gaps_way) {
                before_gaps.push(entry);
            } else if self.claim(subgroup, tile_index) {
                places.push(grid.tile(tile_index));
            }
            let (sides, two_way) = (nav.ways(tile_index) | nav.ways_in(tile_index), nav.two_way_ways(tile_index));
            let beside = (sides & Dirs::STRAIGHT).iter().map(|dir| (grid.step(tile_index, dir), !two_way.has(dir)));
            let beside = beside.filter(|&(next, is_one_way)| !is_one_way || subgroup.reaches(next));
            let ends = nav
                .links
                .leaving(tile_index)
                .map(|link| link.to)
                .chain(nav.links.entering(tile_index).map(|link| link.from));
            for (next, is_link) in beside.chain(ends.filter(|&end| subgroup.reaches(end)).map(|end| (end, true))) {
                if seen.insert(next) {
                    let bars = |it: AgentRecord| {
                        obstacle_of(&it).is_some_and(|it| it.kind.bars(subgroup.team, &self.crowd.teams))
                    };
                    let is_hurdle = is_link || !nav.stands(next) || self.strangers(subgroup, next).any(bars);
                    let distance = grid.tile(next).distance_squared(focus);
                    queue.push(Reverse((hurdles + u32::from(is_hurdle), distance, next)));
                }
            }
        }
        Ok(places)
    }

    /// Those outside the group who stand still where a body of the subgroup would collide with them.
    fn strangers(&self, subgroup: &Subgroup, anchor: TileIndex) -> impl Iterator<Item = AgentRecord> {
        let (arena, (size, collides, _)) = (&self.crowd.arena, subgroup.kind());
        let others = arena
            .grid
            .body(anchor, size)
            .filter(move |_| collides)
            .filter_map(|tile_index| arena.record_at(tile_index));
        others.filter(|it| obstacle_of(it).is_some() && !self.members.contains(&it.id))
    }
}

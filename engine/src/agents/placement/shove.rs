//! Clears a site in a packed crowd, by one step of each who has to move. This decides results.
//!
//! Whoever stands on the site heads a *chain*. Each member takes a straight step into at most one other agent, who is
//! the next, and the last steps onto vacant tiles. Nobody steps where another has just left unless it follows that one
//! in its chain, so no two swap, and no tile becomes free for a later search.
//!
//! The search goes on from whoever is nearest to a tile that is known to be free, so in the open it looks at little
//! more than the chain. If it fails, all whom it looked at are *wedged*, and no later one looks at them again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::plan::PlannedOccupancy;
use crate::agents::description::{Teams, Time};
use crate::agents::store::AgentRecord;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::body_bounds;
use crate::world::nav::Navs;
use crate::{AgentId, Rect, Status, Team, Tile};

/// One agent's step.
#[derive(Clone, Copy, Debug)]
pub(in crate::agents) struct Shove {
    pub agent: AgentId,
    pub dir: Dir,
    /// The tiles that it then covers.
    pub body: Rect,
}

/// Whether an agent is an enemy or a holder to `team`.
#[inline]
pub(super) fn resists(record: &AgentRecord, team: Team, teams: &Teams) -> bool {
    record.status() == Status::Holding || !teams.may_push(team, record.team)
}

/// The shoves of one command.
pub(super) struct Shoves<'a> {
    navs: &'a Navs,
    teams: &'a Teams,
    /// The tick whose move a shove is.
    tick: u64,
    pub planned: Vec<Shove>,
    /// Those who are evicted or shoved.
    moved: FxHashSet<AgentId>,
    /// With the team that failed to shove each.
    wedged: FxHashSet<(Team, AgentId)>,
}

/// An attempt to clear one site.
struct Clearing<'a> {
    occupancy: &'a PlannedOccupancy<'a>,
    team: Team,
    /// Where a vacant tile is likely.
    towards: Tile,
    /// The site, and the tiles of those shoved so far.
    reserved: FxHashSet<Tile>,
}

/// An agent that the search has met.
#[derive(Clone, Copy)]
struct Member {
    record: AgentRecord,
    /// The index of the member who steps into it, and that step.
    pusher: Option<(usize, Shove)>,
}

impl<'a> Shoves<'a> {
    pub fn new(navs: &'a Navs, teams: &'a Teams, tick: u64, evicted: &[AgentRecord]) -> Shoves<'a> {
        let moved = evicted.iter().map(|record| record.id).collect();
        Shoves { navs, teams, tick, planned: Vec::new(), moved, wedged: FxHashSet::default() }
    }

    /// Whether it is worth trying to shove an agent off a site. Once false, it stays so.
    pub fn may_clear(&self, record: &AgentRecord, site: Rect, team: Team) -> bool {
        self.may_shove(record, team) && steps_of(record).any(|step| !step.body.overlaps(site))
    }

    /// Shoves everybody off a site, and claims their new tiles. If that fails, somebody on it is wedged and nobody
    /// moves.
    pub fn clear(&mut self, occupancy: &mut PlannedOccupancy<'_>, site: Rect, team: Team, towards: Tile) -> bool {
        let mut clearing = Clearing { occupancy, team, towards, reserved: site.tiles().collect() };
        let first = self.planned.len();
        let is_clear = (occupancy.occupants(site))
            .all(|occupant| self.moved.contains(&occupant.id) || self.plan_chain(&mut clearing, occupant));
        if is_clear {
            self.planned[first..].iter().for_each(|shove| occupancy.claim_tiles(shove.agent, shove.body));
        } else {
            self.planned.drain(first..).for_each(|shove| _ = self.moved.remove(&shove.agent));
        }
        is_clear
    }

    fn may_shove(&self, record: &AgentRecord, team: Team) -> bool {
        let can_step = record.due < Time::of_tick(self.tick + 1) && record.moved_at != self.tick as u32;
        can_step
            && !resists(record, team, self.teams)
            && !self.moved.contains(&record.id)
            && !self.wedged.contains(&(team, record.id))
    }

    fn plan_chain(&mut self, clearing: &mut Clearing<'_>, head: AgentRecord) -> bool {
        let mut members = vec![Member { record: head, pusher: None }];
        // Large bodies in one chain may want the same vacant tile.
        let chain = (self.find_chain(clearing, &mut members))
            .filter(|chain| chain.iter().flat_map(|shove| shove.body.tiles()).all(|it| clearing.reserved.insert(it)));
        let Some(chain) = chain else {
            self.wedged.extend(members.iter().map(|member| (clearing.team, member.record.id)));
            return false;
        };
        self.moved.extend(chain.iter().map(|shove| shove.agent));
        self.planned.extend(chain);
        true
    }

    /// A best-first search from the one member, which adds all whom it meets.
    fn find_chain(&self, clearing: &Clearing<'_>, members: &mut Vec<Member>) -> Option<Vec<Shove>> {
        let mut met = FxHashSet::from_iter([members[0].record.id]);
        let mut open = BinaryHeap::from([(Reverse(0), 0)]);
        while let Some((_, index)) = open.pop() {
            let member = members[index];
            for step in steps_of(&member.record).filter(|step| self.has_room(clearing, &member, step)) {
                let mut in_the_way = clearing.occupancy.occupants(step.body).filter(|other| other.id != step.agent);
                let Some(next) = in_the_way.next() else {
                    let chain = std::iter::successors(Some((index, step)), |&(index, _)| members[index].pusher);
                    return Some(chain.map(|(_, step)| step).collect());
                };
                let is_alone = in_the_way.all(|other| other.id == next.id);
                if is_alone && self.may_shove(&next, clearing.team) && met.insert(next.id) {
                    open.push((Reverse(next.tile.manhattan(clearing.towards)), members.len()));
                    members.push(Member { record: next, pusher: Some((index, step)) });
                }
            }
        }
        None
    }

    /// Whether a member may take a step, once those in its way have gone. Nobody is shoved over a one-way edge.
    fn has_room(&self, clearing: &Clearing<'_>, member: &Member, &Shove { dir, body, .. }: &Shove) -> bool {
        let AgentRecord { tile, size, nav, .. } = member.record;
        let abilities = self.navs.abilities_of(nav);
        member.pusher.is_none_or(|(_, push)| !push.body.overlaps(body))
            && !body.tiles().any(|tile| clearing.reserved.contains(&tile))
            && clearing.occupancy.is_unclaimed(abilities, body)
            && !abilities.is_hindered(clearing.occupancy.world, body_bounds(tile, size), dir)
    }
}

fn steps_of(record: &AgentRecord) -> impl Iterator<Item = Shove> + use<> {
    let AgentRecord { id: agent, tile, size, .. } = *record;
    Dirs::STRAIGHT.iter().map(move |dir| {
        let (dx, dy) = dir.offset();
        Shove { agent, dir, body: body_bounds(tile.offset(dx, dy), size) }
    })
}

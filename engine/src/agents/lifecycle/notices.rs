//! Draws the consequences of a tick's movement: arrivals, returns, and the start and end of being blocked.

use super::Lifecycle;
use crate::agents::store::{AgentFlags, AgentRecord, Reachability};
use crate::base::grid::body_bounds;
use crate::{AgentId, Event, Rect, Status, Tile};

/// What has happened to an agent that its orders must hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Notice {
    /// One that rested or was stuck has moved.
    Shifted,
    /// Its way may have opened or closed: it took a link, or may have slipped diagonally past what bars its routes.
    WayInDoubt,
    /// It is at the end of its route.
    Reached,
    Stuck,
    /// It has been blocked for longer than the game wants.
    GivesUp,
}

/// Changes the agents' states by what movement reports, and empties the list.
pub(crate) fn apply_outcomes(life: &mut Lifecycle<'_>, notices: &mut Vec<(AgentId, Notice)>) {
    life.heed(notices);
}

impl Lifecycle<'_> {
    fn heed(&mut self, notices: &mut Vec<(AgentId, Notice)>) {
        notices.sort_unstable_by_key(|&(id, notice)| (notice, id));
        for (id, notice) in notices.drain(..) {
            let record = self.crowd.get(id).expect("nobody leaves during a tick");
            match notice {
                Notice::Shifted => self.shift(&record),
                Notice::WayInDoubt => self.crowd.pending.extend(record.flags.contains(AgentFlags::WALKS).then_some(id)),
                Notice::Reached => self.settle(&record),
                Notice::Stuck if self.is_at_rim(&record) => self.settle(&record),
                Notice::Stuck => self.change(id, |record| {
                    record.flags |= AgentFlags::STUCK;
                    record.status =
                        if record.way == Reachability::Approach { Status::Unreachable } else { Status::Blocked };
                }),
                Notice::GivesUp if record.status != Status::Blocked => {}
                Notice::GivesUp => {
                    self.change(id, |record| record.flags = (record.flags - AgentFlags::WALKS) | AgentFlags::GAVE_UP);
                    self.journal.add(Event::GaveUp { agent: id });
                }
            }
        }
        self.report_obstacles();
    }

    fn shift(&mut self, record: &AgentRecord) {
        self.note_presence(Some(&AgentRecord { tile_index: record.previous, ..*record }), Some(record));
        let is_goal = |record: &AgentRecord, tile: Tile| {
            record.route.is_some_and(|route| self.routing.goals[route].target.contains(tile))
        };
        if record.flags.contains(AgentFlags::SETTLED) && !is_goal(record, record.tile) {
            // Two that have both arrived, at different goals, would push each other for ever. So one whose own tile is
            // taken looks for another, and one that had only settled near its goal stays where it is now.
            let pusher = self.crowd.arena.occupancy.get(record.previous).map(|slot| self.crowd.arena.get(slot));
            let is_rival = |it: &AgentRecord| it.flags.contains(AgentFlags::RETURNS) && it.goal != record.goal;
            let (grid, arena) = (&self.world.grid, &self.crowd.arena);
            let place = body_bounds(grid.tile(record.previous), record.size);
            // A large body may push and then wait, so a rival need not be on the place yet.
            let wants_place = |rival: &AgentRecord| {
                let overhang = 1 - i32::from(rival.size);
                Rect::new(place.low().offset(overhang, overhang), place.high())
                    .tiles()
                    .any(|anchor| is_goal(rival, anchor))
            };
            let around = place
                .widened(1)
                .tiles()
                .filter_map(|tile| arena.occupancy.get(grid.index_of(tile)?))
                .map(|slot| arena.get(slot));
            let stays = pusher.is_some_and(|it| is_rival(&it)) && !is_goal(record, place.low());
            if stays || around.filter(is_rival).any(|rival| wants_place(&rival)) {
                self.routing.contest_goal(record.route.expect("it has settled"));
            }
            if stays {
                return;
            }
            let tick = self.tick;
            self.change(record.id, |record| {
                record.lose_way();
                record.since = tick as u32;
            });
        } else if record.flags.contains(AgentFlags::WALKS) {
            self.change(record.id, |record| {
                record.flags -= AgentFlags::STUCK;
                record.status = if record.way == Reachability::Open { Status::Moving } else { record.status };
            });
        }
    }

    /// Whether an agent with an open way stands beside one who has settled at the same goal.
    fn is_at_rim(&self, record: &AgentRecord) -> bool {
        let (arena, nav) = (&self.crowd.arena, &self.navs[record.nav]);
        let beside = nav
            .steps(record.tile_index)
            .iter()
            .flat_map(|dir| nav.grid.body(nav.grid.step(record.tile_index, dir), record.size));
        let mut others = beside.filter_map(|tile_index| arena.occupancy.get(tile_index)).map(|slot| arena.get(slot));
        record.way == Reachability::Open
            && others.any(|other| other.status == Status::Arrived && other.goal == record.goal)
    }

    fn settle(&mut self, record: &AgentRecord) {
        let AgentRecord { id, tile, way, goal, flags, .. } = *record;
        if way != Reachability::Approach && !flags.contains(AgentFlags::REPORTED) {
            self.journal.add(Event::Arrived { agent: id, at: tile });
            if self.go_on(id, goal.expect("it has reached one")) {
                return;
            }
        }
        self.change(id, |record| {
            record.flags = (record.flags - AgentFlags::WALKS - AgentFlags::STUCK) | AgentFlags::SETTLED;
            record.flags |= if way == Reachability::Approach { AgentFlags::RETURNS } else { AgentFlags::HISTORY };
            record.status = if way == Reachability::Approach { Status::Unreachable } else { Status::Arrived };
            (record.pace, record.stalled) = (record.speed.0, 0);
        });
    }
}

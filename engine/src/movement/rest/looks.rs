//! One tick's looks at those who are held up: it measures their progress, and has them settle, rest or follow a plan.

use std::collections::VecDeque;

use throng_jobs::Executor;

use super::examine::{self, Examiner, Verdict};
use super::knot::{Failure, Horizon, Knot};
use super::{plans, watch};
use crate::AgentId;
use crate::agents::lifecycle::{Lifecycle, arrive_or_go_on, settling};
use crate::agents::state::{Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::base::grid::{TileSet, body_bounds};
use crate::base::slot::Slot;
use crate::movement::report::Trouble;
use crate::movement::scene::MovementScene;
use crate::routing::RouteEnd;
use crate::rules::RestRules;

/// A thread examines this many agents at a time. It only affects speed.
const EXAMINED_BATCH: usize = 256;

/// A route is followed no further than this. The rest of the distance is measured as the crow flies.
const MEASURED_STEPS: usize = 2048;

/// The work units of examining one agent.
const EXAMINATION_UNITS: u32 = 16;

/// Gives movement's view of the state as it is now.
pub(crate) type SceneOf<'f> = &'f (dyn for<'a> Fn(&'a Lifecycle<'_>) -> MovementScene<'a> + Sync);

/// The agents to look at, with a verdict unless they have yet to be examined.
type LookQueue = VecDeque<(AgentId, Trouble, Option<Verdict>)>;

/// One tick's looks.
pub(super) struct Looks<'a, 'life> {
    pub life: &'a mut Lifecycle<'life>,
    rules: &'a RestRules,
    scene_of: SceneOf<'a>,
    /// The tiles that plans have yet to enter.
    pub claimed: TileSet,
    /// Whether the budget has put off a search.
    pub is_behind: bool,
    /// Whether anybody has settled or become blocked.
    pub has_changed: bool,
}

impl<'a, 'life> Looks<'a, 'life> {
    pub fn new(life: &'a mut Lifecycle<'life>, rules: &'a RestRules, scene_of: SceneOf<'a>) -> Self {
        Looks { claimed: plans::claimed_tiles(life), life, rules, scene_of, is_behind: false, has_changed: false }
    }

    pub fn look_at(&mut self, held_up: &[(Slot, Trouble)], executor: &Executor) {
        let mut queue = self.first_examination(held_up, executor);
        while let Some((id, trouble, verdict)) = queue.pop_front() {
            self.carry_out(id, trouble, verdict, &mut queue);
        }
    }

    fn examiner(&self) -> Examiner<'_> {
        Examiner { life: self.life, scene: (self.scene_of)(self.life), rules: self.rules, claimed: &self.claimed }
    }

    /// Weeds out, in parallel, the many who are only in a queue or a jam.
    fn first_examination(&self, held_up: &[(Slot, Trouble)], executor: &Executor) -> LookQueue {
        let (examiner, batches) = (self.examiner(), held_up.chunks(EXAMINED_BATCH).collect::<Vec<_>>());
        let examine =
            |&(slot, trouble)| Some((examiner.scene.id(slot), trouble, Some(examiner.examine(slot, trouble)?)));
        let mut found =
            executor.map(batches.len(), |index| batches[index].iter().filter_map(examine).collect::<Vec<_>>()).concat();
        let struggles = &self.life.crowd.knots.struggles;
        found.sort_by_cached_key(|&(id, _, verdict)| (verdict, struggles.get(&id).map_or(0, |it| it.looked_at), id));
        // In a great jam thousands mill for long, and nearly all of them are getting somewhere. They are audited in turn.
        let mills = |id: AgentId| self.life.record(id).stalled == 0;
        let mut audits = 0..self.rules.audits_per_tick;
        found.retain(|&(id, trouble, verdict)| {
            trouble != Trouble::Overdue || verdict != Some(Verdict::Search) || !mills(id) || audits.next().is_some()
        });
        found.into()
    }

    fn has_budget(&self) -> bool {
        self.life.crowd.knots.debt < self.rules.units_per_tick
    }

    fn spend(&mut self, units: u32) {
        self.life.crowd.knots.debt = self.life.crowd.knots.debt.saturating_add(units);
    }

    fn carry_out(&mut self, id: AgentId, trouble: Trouble, mut verdict: Option<Verdict>, queue: &mut LookQueue) {
        let record = self.life.record(id);
        // An earlier look may have changed all that a search would find.
        if verdict.is_none_or(|verdict| verdict == Verdict::Search) {
            if !self.has_budget() {
                self.is_behind |= verdict.is_some();
                if verdict.is_some() && record.state().reachability() == Some(Reachability::Barred) {
                    self.block(&record, queue);
                }
                return;
            }
            self.spend(EXAMINATION_UNITS);
            verdict = self.examiner().examine(self.life.crowd.arena.slot(id).expect("it was held up"), trouble);
        }
        match verdict {
            Some(Verdict::Settle) => self.settle(&record),
            Some(Verdict::Block) => self.block(&record, queue),
            Some(Verdict::Search) => self.search(&record, trouble, queue),
            None => {}
        }
    }

    fn settle(&mut self, record: &AgentRecord) {
        self.has_changed = true;
        match self.life.group_of(record) {
            Some(_) => settling::take_tile_as_place(self.life, record),
            None => arrive_or_go_on(self.life, record),
        }
    }

    /// Those who wait beside it are looked at next, so that a whole queue learns of it at once.
    fn block(&mut self, record: &AgentRecord, queue: &mut LookQueue) {
        // One that has just moved is blocked only once it has stopped.
        if record.flags().is_stuck() || record.stalled == 0 {
            return;
        }
        self.has_changed = true;
        self.life.apply(record.id, Transition::GetStuck);
        let arena = &self.life.crowd.arena;
        let around = body_bounds(record.tile, record.size).widened(1).tiles();
        let waits = |it: &AgentRecord| {
            !it.flags().is_stuck() && watch::has_waited(it.stalled, it.pace, self.rules.patience_steps)
        };
        let others = around.filter_map(|tile| arena.record_at(arena.grid.index_of(tile)?)).filter(waits);
        queue.extend(others.map(|other| (other.id, Trouble::Waits, None)));
    }

    /// Measures an agent's progress, and then looks for a plan for it.
    fn search(&mut self, record: &AgentRecord, trouble: Trouble, queue: &mut LookQueue) {
        let (id, rules) = (record.id, self.rules);
        let is_new_best = self.take_measure(record);
        if self.life.record(id).strikes >= rules.last_strikes {
            return self.rest(id, queue);
        }
        let is_swapping = || examine::is_deep_in_corridor(self.life, record, rules);
        // A plan closes its corridors for long, and traffic mostly sorts itself out.
        let may_get_through =
            || self.life.record(id).strikes < rules.traffic_strikes && self.examiner().is_in_traffic(record);
        if record.stalled == 0 && ((is_new_best && trouble == Trouble::Overdue) || is_swapping() || may_get_through()) {
            return;
        }
        if record.flags().is_stuck() && !self.has_knot_changed(record) {
            return;
        }
        match self.find_plan(record) {
            Ok(()) if record.flags().is_stuck() => self.life.change(id, |record| {
                record.apply(Transition::GetUnstuck);
                record.apply(Transition::Advance);
                record.strikes += if is_new_best { 0 } else { rules.look_strikes };
            }),
            Ok(()) | Err(Failure::Premature) => {}
            Err(Failure::Impossible | Failure::TooHard) => {
                self.has_knot_changed(record);
                // Whom no plan can help, pushing will not help either.
                self.life.change(id, |record| record.strikes = record.strikes.max(rules.gentle_strikes));
                self.rest(id, queue);
            }
        }
    }

    fn rest(&mut self, id: AgentId, queue: &mut LookQueue) {
        let record = self.life.record(id);
        if settling::may_settle_at_last(self.life, &record) { self.settle(&record) } else { self.block(&record, queue) }
    }

    /// Gives or takes an agent's strikes, and says whether it is nearer to its goal than at any earlier look.
    fn take_measure(&mut self, record: &AgentRecord) -> bool {
        let (life, rules) = (&mut *self.life, self.rules);
        let route = record.followed_route().expect("it walks");
        let way = life.routing.walk(route, &life.navs[record.nav], record.tile_index, RouteEnd::Target);
        let (steps, last) = way.take(MEASURED_STEPS).fold((0, record.tile_index), |(steps, _), at| (steps + 1, at));
        let last = life.world.grid.tile(last);
        let distance = steps + life.routing.goals[route].target.bounds.nearest_to(last).manhattan(last);

        let has_had_its_turn = record.flags().has_settled_before() && life.routing.goals.is_shared(route);
        let news = life.crowd.knots.commands.wrapping_add(life.journal.arrival_count);
        let struggle = life.crowd.knots.struggles.get_or_default(record.id);
        let (is_new_best, has_news) = (distance < struggle.best_distance, news != struggle.news);
        (struggle.best_distance, struggle.looked_at, struggle.news) =
            (struggle.best_distance.min(distance), life.tick, news);
        life.change(record.id, |record| {
            record.setback = 0;
            record.strikes = match record.strikes {
                strikes if is_new_best => {
                    if has_had_its_turn {
                        strikes.clamp(1, rules.gentle_strikes)
                    } else {
                        1
                    }
                }
                strikes if strikes >= rules.last_strikes && has_news => rules.last_strikes - 2 * rules.look_strikes,
                // One that is blocked has not moved since its last look.
                strikes if strikes >= rules.last_strikes || record.flags().is_stuck() => strikes,
                strikes => strikes + rules.look_strikes,
            };
        });
        self.spend(steps);
        is_new_best
    }

    /// Whether an agent's knot differs from when this was last asked. If not, searching again would be in vain.
    fn has_knot_changed(&mut self, hero: &AgentRecord) -> bool {
        let fingerprint =
            self.gather(hero, self.rules.searches[1].0, Horizon::Past).map_or(0, |knot| knot.fingerprint());
        std::mem::replace(&mut self.life.crowd.knots.struggles.get_or_default(hero.id).hopeless, fingerprint)
            != fingerprint
    }

    /// Searches the agent's near surroundings briefly, and then more of them at length.
    fn find_plan(&mut self, hero: &AgentRecord) -> Result<(), Failure> {
        let [first, second] = self.rules.searches;
        let outcome = match (!hero.flags().is_stuck()).then(|| self.search_knot(hero, first, Horizon::Past)) {
            Some(Ok(())) => Ok(()),
            // The other plan will soon be out of the way, so a long search would be wasted.
            Some(Err(Failure::Premature)) => self.search_knot(hero, (second.0, first.1), Horizon::Past),
            _ => self.search_knot(hero, second, Horizon::Past),
        };
        match outcome {
            // Among many large bodies, one step at a time may still get it there.
            Err(failure) if failure == Failure::TooHard || (failure == Failure::Impossible && hero.size > 1) => {
                self.search_knot(hero, second, Horizon::OneStep)
            }
            _ => outcome,
        }
    }

    fn gather(&mut self, hero: &AgentRecord, tiles: usize, horizon: Horizon) -> Option<Knot> {
        let knot = Knot::around(self.life, hero, &self.claimed, tiles * usize::from(hero.size), horizon)?;
        self.spend(knot.units());
        Some(knot)
    }

    fn search_knot(
        &mut self,
        hero: &AgentRecord,
        (tiles, mut units): (usize, u32),
        horizon: Horizon,
    ) -> Result<(), Failure> {
        let knot = self.gather(hero, tiles, horizon).ok_or(Failure::Premature)?;
        let allowed = units;
        let outcome = knot.solve(&mut units);
        self.spend(allowed - units);
        outcome.map(|plan| plans::start(self.life, plan, &mut self.claimed))
    }
}

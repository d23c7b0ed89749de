//! The whole tick, as one job graph. Each job declares what it reads and writes, and those that do not conflict run at once.
//!
//! The main line runs downwards. Five loops lead back up, each from one tick into a later one:
//!
//! ```text
//!  re-sort                                                       publish prices <---------------+
//!     |                                                                 |                       |
//!  find enemies                                                         |                       |
//!     |                                                                 |                       |
//!  update views and goals <---------------- (3) obstacles --------------|-----------------+     |
//!     |                                                                 |                 |     |
//!  review agents --> hold formations --> fight                          |                 |     |
//!     |                                                                 |                 |     |
//!  assign routes <------------------------- (2) agents awaiting routes -|-----------+     |     |
//!     |                                                                 |           |     |     |
//!  drop unused routes                                                   |           |     |     |
//!     |                                                                 |           |     |     |
//!  schedule routes <----------------------------------------------------+           |     |     |
//!     |     |   ^-------------------------- (1) route requests, (4) settling --+    |     |     |
//!     |     +--> make routes* --> submit to GPU                                |    |     |     |
//!  propose                                                                     |    |     |     |
//!     |                                                                        |    |     |     |
//!  arbitrate serially --> bin movers --> arbitrate blocks --> commit           |    |     |     |
//!                                                               |              |    |     |     |
//!  apply outcomes <-------------- report steps <----------------+              |    |     |     |
//!     |     +------------------------------------------------------------------+----+-----+     |
//!  untie knots                                                                                  |
//!     |                                                                                         |
//!  publish events                                                                               |
//!     |                                                                                         |
//!  request prices ------------------------- (5) traffic ------------------> compute prices* ----+
//!     |
//!  the game's jobs, in turn <-- entity upkeep
//! ```
//!
//! | Loop | This tick | A later tick |
//! |---|---|---|
//! | 1. Route requests | A walker finds no usable flow cell. | The scheduler makes the field or table that it lacks. |
//! | 2. Agents awaiting routes | An agent gets its next waypoint, or is pushed off its goal. Orders do the same. | It is assigned a route. |
//! | 3. Obstacles | An agent comes to stand in the way of a team, or stops doing so. Edits do the same. | That team's view changes, and its agents are reviewed. |
//! | 4. Settling | An agent settles at a shared goal. | The goal's arrival field leads the others to the vacant places. |
//! | 5. Traffic | The commit counts steps and waits. | Their prices are published, and routes take them up in turn. |
//!
//! A job marked `*`, and "compute sort order" for the re-sort, does this tick's slice of *deferred* work. That is requested
//! in one tick and published at another that is fixed in advance, so its speed never shows in a result.

use throng_jobs::{Graph, Resource};

use super::step_events::add_step_events;
use super::{FixedSettings, Simulation};
use crate::agents::lifecycle::{self, Lifecycle, RouteChanges, combat, group};
use crate::base::grid::TileIndex;
use crate::base::processors::Processors;
use crate::movement::rest::watch::Watch;
use crate::movement::rest::{review_plans, untie_knots};
use crate::movement::{CrowdView, MovementScene, ReportOptions};
use crate::queries::paths::line_of_sight;
use crate::queries::spatial::{Additions, Space, Surroundings};
use crate::routing::{Routing, SchedulerInputs};
use crate::world::nav::NavId;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{EventKinds, WhenBlocked};

impl Simulation {
    /// Runs one tick. Each agent takes at most one step.
    ///
    /// # Panics
    /// If one of the game's [jobs](Self::add_job) does. The tick is then half done, so drop the simulation.
    pub fn step(&mut self) {
        self.step_with_progress(|_| {});
    }

    /// [`step`](Self::step), for a loading screen. A world's first tick builds its navigation views and routes on all
    /// threads, and takes as long as twenty to a hundred others.
    ///
    /// `progress` is told the share of the tick's jobs that are done, which rises to 1, on any of the simulation's threads.
    ///
    /// ```
    /// # use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
    /// # let mut sim = throng::Simulation::builder(64, 64).build()?;
    /// let percent = AtomicU8::new(0);
    /// std::thread::scope(|scope| {
    ///     scope.spawn(|| sim.step_with_progress(|share| percent.store((share * 100.0) as u8, Relaxed)));
    ///     // Draw the bar here, until that thread has ended.
    /// });
    /// assert_eq!(percent.into_inner(), 100);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Panics
    /// As `step` does, or if `progress` does.
    pub fn step_with_progress(&mut self, progress: impl Fn(f32) + Sync) {
        self.run_tick(&progress);
    }

    fn run_tick(&mut self, progress: &(dyn Fn(f32) + Sync)) {
        self.state.tick += 1;
        self.agent_index.forget();
        self.state.crowd.clear_position_caches();
        self.compute.begin_tick(self.state.tick);
        self.run_jobs(progress);
        self.compute.end_tick();
        self.state.move_count += std::mem::take(&mut self.report.move_count);
        self.state.had_activity = std::mem::take(&mut self.report.had_activity);
        if !self.state.routing_jobs.is_empty() || self.state.routing.has_dirty_arrival_fields() {
            self.state.stir_knots();
        }
        self.record_tick();
    }

    fn run_jobs(&mut self, progress: &(dyn Fn(f32) + Sync)) {
        // What no job changes.
        let (tick, settings, world) = (self.state.tick, self.state.settings, &*self.state.world);
        let processors @ Processors { executor, compute } =
            Processors { executor: &self.executor, compute: &self.compute };
        let (rules, report_options) = (settings.rules.rule_set(), self.report_options());
        let rest = rules.rest.as_ref();
        let (step_ticks, agent_index) = (self.state.congestion.step_ticks(), &self.agent_index);
        let Additions { entities, tiers, table } = &mut self.state.additions;
        let (has_entities, tiers) = (entities.len() > 0, &*tiers);

        // The state.
        let navs = Resource::new(&mut *self.state.navs);
        let routing = Resource::new(&mut *self.state.routing);
        let routing_jobs = Resource::new(&mut *self.state.routing_jobs);
        let crowd = Resource::new(&mut self.state.crowd);
        let congestion = Resource::new(&mut self.state.congestion);
        let journal = Resource::new(&mut self.state.journal);
        let (entities, table) = (Resource::new(entities), Resource::new(table));

        // Working memory, and what one job hands to another.
        let (resort, maintenance) = (Resource::new(&mut self.resort), Resource::new(&mut self.maintenance));
        let (movement, report) = (Resource::new(&mut self.movement), Resource::new(&mut self.report));
        let team_bodies = Resource::new(&mut self.team_bodies);
        let (mut prices, mut changes) = (None, RouteChanges::default());
        let (prices, changes) = (Resource::new(&mut prices), Resource::new(&mut changes));

        let mut graph = Graph::new();
        graph.job("re-sort", (resort.write(), crowd.write()), |(resort, crowd)| {
            resort.update(&mut crowd.arena, agent_index.upkeep, tick, processors);
        });
        graph.job("publish prices", (congestion.write(), prices.write()), |(congestion, prices)| {
            congestion.publish(tick, executor);
            *prices = Some(congestion.prices().clone());
        });

        // Routes catch up with the commands and with the last tick.
        if let Some(orders) = &rules.orders {
            let access = (navs.read(), routing.write(), crowd.read(), report.write());
            graph.job("find enemies", access, |(navs, routing, crowd, report)| {
                report.had_activity |= combat::find_enemies(&mut routing.goals, navs, crowd, &orders.combat, tick);
            });
        }
        let access = (navs.write(), routing.write(), crowd.read(), changes.write());
        graph.job("update views and goals", access, |(navs, routing, crowd, changes)| {
            *changes = lifecycle::update_views_and_goals(world, navs, routing, crowd, processors);
        });
        let access = (navs.write(), routing.write(), crowd.write(), journal.write(), changes.read());
        graph.job("review agents", access, |(navs, routing, crowd, journal, changes)| {
            lifecycle::review_agents(
                &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick },
                changes,
                &rules.routing,
                executor,
            );
        });
        if let Some(orders) = &rules.orders {
            let access = (navs.write(), routing.write(), crowd.write(), journal.write(), report.write());
            graph.job("hold formations", access, |(navs, routing, crowd, journal, report)| {
                let life = &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick };
                report.had_activity |= group::hold_formations(life, &orders.formations);
            });
            let access =
                (navs.write(), routing.write(), crowd.write(), journal.write(), report.write(), team_bodies.write());
            graph.job("fight", access, |(navs, routing, crowd, journal, report, bodies)| {
                let life = &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick };
                let sees = &|from, to| line_of_sight(world, from, to);
                report.had_activity |= combat::fight(life, &orders.combat, bodies, sees, executor);
            });
        }
        let access = (navs.write(), routing.write(), crowd.write(), journal.write());
        graph.job("assign routes", access, |(navs, routing, crowd, journal)| {
            let life = &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick };
            lifecycle::assign_routes(life, &rules.routing, processors);
            review_plans(life);
        });
        let access = (routing.write(), routing_jobs.write(), navs.write());
        graph.job("drop unused routes", access, |(routing, jobs, navs)| {
            routing.drop_unreferenced(jobs, navs, &rules.routing, tick);
        });
        let access = (routing.write(), routing_jobs.write(), navs.read(), crowd.read(), prices.read());
        graph.job("schedule routes", access, |(routing, jobs, navs, crowd, prices)| {
            let (rules, arena) = (&rules.routing, &crowd.arena);
            let prices = prices.as_ref().expect("prices are published first");
            let is_settled = &|at| arena.occupancy.get(at).is_some_and(|slot| arena.flags(slot).is_settled());
            let is_waiting = &|at| arena.is_waiting_on(at);
            let has_choice = |&(nav, at): &(NavId, TileIndex)| navs[nav].exits(at).iter().count() > 2;
            let count_held_up = &|ticks, setback| arena.held_up(ticks, setback).filter(has_choice).count();
            let inputs = SchedulerInputs {
                rules,
                tick,
                step_ticks,
                executor,
                compute,
                prices,
                is_settled,
                reopened_goals: &crowd.knots.departures.goals,
                is_waiting,
                count_held_up,
            };
            routing.schedule_and_publish(jobs, navs, inputs);
        });

        // Deferred work, which runs beside the moves. A slice records what the GPU is to do, and takes in its answers.
        graph.job("make routes", routing_jobs.write(), |jobs| jobs.advance(executor, tick));
        graph.job("compute prices", congestion.write(), |congestion| congestion.advance(tick, processors));
        graph.job("compute sort order", resort.write(), |resort| resort.pending.advance(executor, tick));
        graph.job("submit to GPU", (routing_jobs.read(), congestion.read(), resort.read()), |_| compute.submit());

        // The agents move.
        let access = (movement.write(), crowd.read(), navs.read(), routing.read());
        graph.job("propose", access, |(movement, crowd, navs, routing)| {
            let scene = movement_scene(settings, world, CrowdView::of(crowd), navs, routing, tick);
            movement.propose(scene, &crowd.arena, executor);
        });
        let access = (movement.write(), crowd.write(), navs.read(), routing.read());
        graph.job("arbitrate serially", access, |(movement, crowd, navs, routing)| {
            let (crowd, occupancy) = CrowdView::split(crowd);
            movement.arbitrate_serially(movement_scene(settings, world, crowd, navs, routing, tick), occupancy);
        });
        graph.job("bin movers", movement.write(), |movement| movement.bin_movers(&world.grid, tick));
        let access = (movement.write(), crowd.write(), navs.read(), routing.read());
        graph.job("arbitrate blocks", access, |(movement, crowd, navs, routing)| {
            let (crowd, occupancy) = CrowdView::split(crowd);
            movement.arbitrate_blocks(movement_scene(settings, world, crowd, navs, routing, tick), occupancy, executor);
        });
        let access = (movement.write(), crowd.write(), navs.read(), routing.read(), report.write());
        graph.job("commit", access, |(movement, crowd, navs, routing, report)| {
            let watch = rest.map(|rules| Watch::new(rules, crowd, movement.has_run_blocks(), report_options));
            movement.commit(&mut crowd.arena, (navs, &routing.goals), report_options, watch, executor, report);
        });

        // What follows from the moves.
        let access = (report.write(), journal.write(), crowd.read(), navs.read(), routing.read());
        graph.job("report steps", access, |(report, journal, crowd, navs, routing)| {
            if let Some(tracker) = &mut journal.tracker {
                tracker.step(&report.steps_taken, crowd.next_id, &world.grid, executor);
            }
            let scene = movement_scene(settings, world, CrowdView::of(crowd), navs, routing, tick);
            add_step_events(report, scene, world, journal);
        });
        let access = (report.write(), navs.write(), routing.write(), crowd.write(), journal.write());
        graph.job("apply outcomes", access, |(report, navs, routing, crowd, journal)| {
            report.route_requests.drain(..).for_each(|(route, at)| routing.request_route(route, at));
            let life = &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick };
            lifecycle::apply_outcomes(life, &mut report.notices, executor);
        });
        if let Some(rest_rules) = rest {
            let access = (report.write(), navs.write(), routing.write(), crowd.write(), journal.write());
            graph.job("untie knots", access, move |(report, navs, routing, crowd, journal)| {
                let life = &mut Lifecycle { world, navs, routing, crowd, journal, rest, tick };
                untie_knots(life, rest_rules, &|life| scene_of(settings, life), report, executor);
            });
        }
        graph.job("publish events", (journal.write(), crowd.read()), |(journal, crowd)| {
            journal.publish();
            if let Some(tracker) = &mut journal.tracker {
                tracker.publish(|agent| crowd.status(agent).ok());
            }
        });

        let access = (congestion.write(), crowd.write(), navs.read(), report.read());
        graph.job("request prices", access, |(congestion, crowd, navs, report)| {
            congestion.has_traffic |= report.had_activity;
            congestion.request(tick, &mut crowd.arena, navs, &rules.pricing, processors);
        });

        // The game's own.
        if has_entities {
            graph.job("entity upkeep", (entities.write(), maintenance.write()), |(entities, maintenance)| {
                entities.maintain(maintenance, processors);
            });
        }
        for job in &mut self.jobs {
            let access = (crowd.read(), entities.read(), maintenance.read(), table.write());
            graph.job(job.name, access, move |(crowd, entities, maintenance, table)| {
                let agents = Space::of_agents(agent_index, &crowd.arena, executor);
                let (grid, entities) = (entities.grid(), entities.space(maintenance, executor));
                job.run(&Surroundings { tick, agents, entities, grid, tiers, table });
                job.commit(table);
            });
        }
        graph.run_with_progress(executor, &mut self.timings, progress);
    }

    fn report_options(&self) -> ReportOptions {
        let (settings, journal) = (self.state.settings, &self.state.journal);
        ReportOptions {
            tick: self.state.tick,
            sampling: self.state.congestion.sampling(&settings.rules.rule_set().pricing),
            moves: journal.kinds.contains(EventKinds::MOVED) || journal.tracker.is_some(),
            give_up_ticks: match settings.when_blocked {
                WhenBlocked::GiveUp { after_ticks } => Some(after_ticks),
                WhenBlocked::Wait => None,
            },
        }
    }

    /// How many ticks have run.
    #[must_use = "this only reads the count: `step` runs a tick"]
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Whether nobody moved in the last tick, and nobody is going to until the next command.
    pub fn is_at_rest(&self) -> bool {
        // A walker that stands still may yet get a better route from pending work, or find a way when it tries again.
        let may_reroute = (self.state.congestion.is_pending()
            || !self.state.routing_jobs.is_empty()
            || self.state.routing.may_owe_refreshes(&self.state.settings.rules.rule_set().routing)
            || self.state.crowd.knots.owes_roll_call)
            && self.state.crowd.arena.clusters.iter().any(|agents| agents.walkers != 0);
        !(self.state.had_activity || self.state.crowd.awaits_routes() || may_reroute)
    }
}

fn scene_of<'a>(settings: FixedSettings, life: &'a Lifecycle<'_>) -> MovementScene<'a> {
    movement_scene(settings, life.world, CrowdView::of(life.crowd), life.navs, life.routing, life.tick)
}

fn movement_scene<'a>(
    settings: FixedSettings,
    world: &'a World,
    crowd: CrowdView<'a>,
    navs: &'a Navs,
    routing: &'a Routing,
    tick: u64,
) -> MovementScene<'a> {
    MovementScene {
        grid: &world.grid,
        crowd,
        navs,
        routing,
        rules: &settings.rules.rule_set().movement,
        rest: settings.rules.rule_set().rest.as_ref(),
        has_links: !world.links.is_empty(),
        swaps: settings.swaps,
        seed: settings.seed,
        tick,
    }
}

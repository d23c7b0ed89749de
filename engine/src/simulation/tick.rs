//! The whole tick, as one job graph.
//!
//! ```text
//! re-sort -> topology -> publish fields -> propose -> first pass -> arbitrate -> commit -> events
//! publish prices ------/               \-> submit -> field refresh                      \-> request prices
//!                      \-> congestion                                                   \-> the game's jobs, in turn
//! entity upkeep ------------------------------------------------------------------------/
//! ```

use throng_jobs::{Graph, Resource};

use super::{Settings, Simulation};
use crate::agents::lifecycle::{self, Lifecycle};
use crate::agents::store::StepTaken;
use crate::base::workers::Workers;
use crate::movement::{CrowdView, MovementReport, MovementScene, ReportOptions, breached_anchor};
use crate::queries::spatial::{Additions, Space, Surroundings};
use crate::routing::{Routing, SchedulerInputs};
use crate::sync::events::Journal;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{Event, EventKinds, Obstacle, WhenBlocked};

impl Simulation {
    /// Runs one tick. Each agent takes at most one step.
    ///
    /// # Panics
    /// If one of the game's [jobs](Self::add_job) does. The tick is then half done, so drop the simulation.
    pub fn step(&mut self) {
        self.state.tick += 1;
        self.agent_index.forget();
        self.state.crowd.forget_places();
        let (tick, settings, world, executor, compute) =
            (self.state.tick, self.state.settings, &*self.state.world, &self.executor, &self.compute);
        let rules = settings.rules.set();
        let recording = ReportOptions {
            tick,
            sampling: self.state.congestion.sampling(&rules.pricing),
            moves: self.state.journal.kinds.contains(EventKinds::MOVED) || self.state.journal.tracker.is_some(),
            give_up_ticks: if let WhenBlocked::GiveUp { after_ticks } = settings.when_blocked {
                Some(after_ticks)
            } else {
                None
            },
        };
        let step_ticks = self.state.congestion.step_ticks();
        let mut published_prices = None;
        let prices = Resource::new(&mut published_prices);
        let (navs, routing, jobs) = (
            Resource::new(&mut *self.state.navs),
            Resource::new(&mut *self.state.routing),
            Resource::new(&mut *self.state.routing_jobs),
        );
        let (crowd, resort, congestion) = (
            Resource::new(&mut self.state.crowd),
            Resource::new(&mut self.resort),
            Resource::new(&mut self.state.congestion),
        );
        let (movement, report, journal) = (
            Resource::new(&mut self.movement),
            Resource::new(&mut self.report),
            Resource::new(&mut self.state.journal),
        );
        let Additions { entities, tiers, table } = &mut self.state.additions;
        let (has_entities, tiers, agent_index) = (entities.len() > 0, &*tiers, &self.agent_index);
        let (entities, maintenance, table) =
            (Resource::new(entities), Resource::new(&mut self.maintenance), Resource::new(table));
        let workers = Workers { executor, compute };

        let mut graph = Graph::new();
        graph.job("re-sort", (resort.write(), crowd.write()), |(resort, crowd)| {
            resort.update(&mut crowd.arena, agent_index.upkeep, tick, workers);
        });
        graph.job("publish prices", (congestion.write(), prices.write()), |(congestion, prices)| {
            congestion.publish(tick, executor);
            *prices = Some(congestion.prices().clone());
        });
        graph.job(
            "topology",
            (navs.write(), routing.write(), crowd.write(), journal.write()),
            |(navs, routing, crowd, journal)| {
                let changes = lifecycle::update_views_and_goals(world, navs, routing, crowd, workers);
                let life = &mut Lifecycle { world, navs, routing, crowd, journal, tick };
                lifecycle::review_agents(life, &changes, executor);
                lifecycle::assign_routes(life, workers);
            },
        );
        let access = (routing.write(), jobs.write(), navs.write(), crowd.read(), prices.read());
        graph.job("publish fields", access, |(routing, jobs, navs, crowd, prices)| {
            let prices = prices.as_ref().expect("prices are published first");
            let is_settled = &|tile_index| {
                crowd.arena.occupancy.get(tile_index).is_some_and(|slot| crowd.arena.get(slot).flags().is_settled())
            };
            let rules = &settings.rules.set().routing;
            routing.drop_unreferenced(jobs, navs, rules, tick);
            let inputs = SchedulerInputs { rules, tick, step_ticks, executor, compute, prices, is_settled };
            routing.schedule_and_publish(jobs, navs, inputs);
        });
        // The GPU then works beside the moves. The prices that the last tick requested go with it.
        graph.job("submit", jobs.write(), |_| compute.submit());
        graph.job(
            "propose",
            (movement.write(), crowd.read(), navs.read(), routing.read()),
            |(movement, crowd, navs, routing)| {
                let scene = settings.scene(world, CrowdView::of(crowd), navs, routing, tick);
                movement.propose(scene, &crowd.arena.occupancy, executor);
            },
        );
        let access = (movement.write(), crowd.write(), navs.read(), routing.read());
        graph.job("first pass", access, |(movement, crowd, navs, routing)| {
            let (crowd, occupancy) = CrowdView::split(crowd);
            movement.arbitrate_serially(settings.scene(world, crowd, navs, routing, tick), occupancy);
            movement.bin_movers(&world.grid, tick);
        });
        graph.job(
            "arbitrate",
            (movement.write(), crowd.write(), navs.read(), routing.read()),
            |(movement, crowd, navs, routing)| {
                let (crowd, occupancy) = CrowdView::split(crowd);
                movement.arbitrate_blocks(settings.scene(world, crowd, navs, routing, tick), occupancy, executor);
            },
        );
        let access = (movement.write(), crowd.write(), navs.read(), routing.read(), report.write());
        graph.job("commit", access, |(movement, crowd, navs, routing, report)| {
            movement.commit(&mut crowd.arena, navs, &routing.goals, recording, executor, report);
        });
        let access = (report.write(), navs.write(), routing.write(), crowd.write(), journal.write());
        graph.job("events", access, |(report, navs, routing, crowd, journal)| {
            if let Some(tracker) = &mut journal.tracker {
                tracker.step(&report.steps_taken, crowd.next_id, &world.grid, executor);
            }
            record_movement(report, settings.scene(world, CrowdView::of(crowd), navs, routing, tick), world, journal);
            report.needs.drain(..).for_each(|(route, tile_index)| routing.request_route(route, tile_index));
            lifecycle::apply_outcomes(
                &mut Lifecycle { world, navs, routing, crowd, journal, tick },
                &mut report.notices,
            );
            journal.publish();
            if let Some(tracker) = &mut journal.tracker {
                tracker.publish(|agent| crowd.status(agent).ok());
            }
        });
        graph.job("field refresh", jobs.write(), |jobs| jobs.advance(executor, tick));
        graph.job("congestion", congestion.write(), |congestion| congestion.advance(tick, executor));
        graph.job("sort", resort.write(), |resort| resort.pending.advance(executor, tick));
        graph.job(
            "request prices",
            (congestion.write(), crowd.write(), report.read()),
            |(congestion, crowd, report)| {
                congestion.has_traffic |= report.is_lively;
                congestion.request(tick, &mut crowd.arena, &rules.pricing, workers);
            },
        );
        if has_entities {
            graph.job("entity upkeep", (entities.write(), maintenance.write()), |(entities, maintenance)| {
                entities.maintain(maintenance, workers);
            });
        }
        for job in &mut self.jobs {
            let access = (crowd.read(), entities.read(), maintenance.read(), table.write());
            graph.job(job.name, access, move |(crowd, entities, maintenance, table)| {
                let (agents, grid) = (Space::of_agents(agent_index, &crowd.arena, executor), entities.grid());
                job.run(&Surroundings {
                    tick,
                    agents,
                    entities: entities.space(maintenance, executor),
                    grid,
                    tiers,
                    table,
                });
                job.commit(table);
            });
        }
        graph.run(executor, &mut self.timings);
        compute.join_at_exit();

        self.state.move_count += std::mem::take(&mut self.report.move_count);
        self.state.is_lively = std::mem::take(&mut self.report.is_lively);
        self.record_tick();
    }

    /// How many ticks have run.
    #[must_use = "this only reads the count: `step` runs a tick"]
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The events of the last tick, and of the commands just before it, in the order of their agents' ids.
    ///
    /// They borrow the simulation, so gather what to do before doing it:
    ///
    /// ```
    /// # use throng::{Agent, Event, Goal, Simulation};
    /// # let mut sim = Simulation::from_ascii("..")?;
    /// sim.spawn(Agent::at((0, 0)).order(Goal::tile((1, 0))))?;
    /// sim.step();
    /// let arrivals = sim.events().iter().filter(|event| matches!(event, Event::Arrived { .. }));
    /// sim.despawn_all(arrivals.map(Event::agent).collect::<Vec<_>>())?;
    /// assert_eq!(sim.agent_count(), 0);
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn events(&self) -> &[Event] {
        self.state.journal.published()
    }

    /// Chooses which events are reported from now on.
    pub fn set_events(&mut self, kinds: EventKinds) {
        self.state.journal.kinds = kinds;
    }

    /// Whether nobody moved in the last tick, and nobody is going to until the next command.
    pub fn is_at_rest(&self) -> bool {
        // Those who are stuck may yet be shown another way.
        let may_reroute = (self.state.congestion.is_pending() || !self.state.routing_jobs.is_empty())
            && self.state.crowd.arena.clusters.iter().any(|agents| agents.walkers != 0);
        !(self.state.is_lively || self.state.crowd.awaits_routes() || may_reroute)
    }
}

impl Settings {
    fn scene<'a>(
        self,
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
            rules: &self.rules.set().movement,
            has_links: !world.links.is_empty(),
            swaps: self.swaps,
            seed: self.seed,
            tick,
        }
    }
}

/// Turns a report's moves and contacts into events.
fn record_movement(report: &mut MovementReport, scene: MovementScene<'_>, world: &World, journal: &mut Journal) {
    if !journal.kinds.contains(EventKinds::MOVED) {
        report.steps_taken.clear();
    }
    for StepTaken { agent, from, to } in report.steps_taken.drain(..) {
        journal.add(Event::Moved { agent, from: world.grid.tile(from), to: world.grid.tile(to) });
    }
    for slot in report.breachers.drain(..) {
        let (agents, lane) = scene.agent(slot);
        let agent = agents.get(lane);
        let ahead = breached_anchor(&scene, slot).into_iter().flat_map(|anchor| world.grid.body(anchor, agent.size));
        if let Some(wall) =
            ahead.into_iter().find(|&tile_index| !scene.navs[agent.nav].abilities.covers(world, tile_index))
        {
            journal.add(Event::Contact { agent: agent.id, with: Obstacle::Tile(world.grid.tile(wall)) });
        }
    }
    for (agent, other) in report.contacts.drain(..) {
        journal.add(Event::Contact { agent, with: Obstacle::Agent(other) });
    }
}

//! Routing in a snapshot. The order in which these modules write is the format: never change it.
//!
//! Tables and priced fields are stored as they are. Each is a function of the terrain and the prices of some past tick, and
//! those would take more room than what was made of them. Reference counts, targets and their sources are derived
//! again, and under version 2 so are sectors and fields without prices.

pub(super) mod fields;
mod goals;
pub(super) mod graphs;
pub(super) mod hierarchy;

use graphs::{GraphReader, GraphWriter};

use super::Routing;
use super::hierarchy::Hierarchy;
use super::inbox::{SchedulerInbox, dedup_requests};
use super::scheduler::{RouteScheduler, RoutingJobs, SchedulerLoader};
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::grid::Grid;
use crate::rules::RoutingRules;
use crate::world::nav::Navs;

impl Routing {
    pub fn write(&self, jobs: &RoutingJobs, navs: &Navs, rules: &RoutingRules, out: &mut Writer) {
        let Routing { goals, hierarchy: Hierarchy { graphs, tables, sectors: _ }, inbox, scheduler } = self;
        debug_assert!(inbox.moved_targets.is_empty() && inbox.nav_updates.is_empty(), "a tick is under way");
        let mut graph_writer = GraphWriter::new(navs);
        scheduler.write_queues(out);
        scheduler.write_navs(out, |index, out| {
            out.option(graphs.get(index).and_then(Option::as_deref), |graph, out| {
                graph_writer.write(graph, index, out)
            });
        });
        hierarchy::write_tables(tables, rules, out, |key, out| scheduler.write_table_share(key, out));
        goals::write_goals(goals, out);
        goals::write_routes(goals, navs, rules, out, |key, out| scheduler.write_route_share(key, out));
        out.put(&(&inbox.dirty_arrival_fields, &goals.unreferenced_goals, &goals.unreferenced_routes, &goals.changed));
        let mut requests = inbox.requests.clone();
        dedup_requests(&mut requests);
        out.put(&requests);
        RouteScheduler::write_jobs(jobs, &mut graph_writer, rules, out);
        if rules.demand.is_some() {
            scheduler.write_needs(goals, out);
        }
    }

    /// The caller must then count the agents' references to goals and routes, and the followers.
    pub fn read(
        input: &mut Reader<'_>,
        grid: &Grid,
        navs: &mut Navs,
        rules: &RoutingRules,
    ) -> Decoded<(Routing, RoutingJobs)> {
        let (mut hierarchy, mut inbox) = (Hierarchy::default(), SchedulerInbox::default());
        let mut graph_reader = GraphReader::new(grid, hierarchy.sectors.clone(), rules);
        let mut loader = SchedulerLoader::read_queues(input)?;
        input.each(|input| {
            let graph = input.option(|input| graph_reader.read(input, navs, hierarchy.graphs.len()))?;
            let is_wanted = loader.read_nav_share(input, grid)?;
            let is_built = || navs.iter().any(|(id, nav)| id.index() == hierarchy.graphs.len() && nav.is_built());
            require(if is_wanted { is_built() } else { graph.is_none() }, "a portal graph")?;
            hierarchy.graphs.push(graph);
            Ok(())
        })?;
        let has_graph = |nav| hierarchy.graph(nav).is_some();
        hierarchy.tables =
            hierarchy::read_tables(input, grid, rules, has_graph, |input| loader.read_table_share(input, rules))?;
        let mut goals = goals::read_goals(input, grid, rules)?;
        goals::read_routes(input, &mut goals, navs, &mut hierarchy.tables, rules, |input| {
            loader.read_route_share(input)
        })?;
        (inbox.dirty_arrival_fields, goals.unreferenced_goals, goals.unreferenced_routes, goals.changed) =
            input.take()?;
        inbox.requests = input.list(|input| Ok((input.take()?, input.tile_index(grid)?)))?;
        let jobs = loader.read_jobs(input, &mut graph_reader, navs, grid, rules)?;
        let mut scheduler = loader.finish(&goals, &hierarchy);
        if rules.demand.is_some() {
            scheduler.read_needs(input, &mut goals, grid)?;
        }
        Ok((Routing { goals, hierarchy, inbox, scheduler }, jobs))
    }
}

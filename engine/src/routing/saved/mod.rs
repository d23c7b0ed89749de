//! Routing in a snapshot.
//!
//! Fields and tables are stored as they are. Each is a function of the terrain and the prices of some past tick, and
//! those would take more room than what was made of them. For the same reason a pending job is stored as its result,
//! with the tick that it is due. Holds, targets and reach are derived again.

mod goals;
mod hierarchy;

use std::sync::Arc;

use hierarchy::{CourtReader, CourtWriter};
use throng_jobs::SharedWork;

use super::basin::NO_PAGE;
use super::field::{Field, LinkChoices};
use super::flow_cell::FlowPages;
use super::job::{Job, Made};
use super::queues::{Item, Need, RoutingLimits};
use super::route::Published;
use super::table::Table;
use super::window::Window;
use super::{Routing, RoutingJobs};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::grid::{Grid, TileIndex};
use crate::rules::RoutingRules;
use crate::world::nav::{NavId, Navs};

impl Routing {
    pub fn write(&self, jobs: &RoutingJobs, out: &mut Writer) {
        let mut courts = CourtWriter::default();
        out.put(&(self.queues.limits, &self.queues.waiting, self.queues.debts));
        out.list(&self.atlases, |upkeep, out| upkeep.write(&mut courts, out));
        self.directory.write(out);
        self.goals.write(out);
        // They came in storage order, which is no part of the state.
        let mut needs = self.needs.clone();
        Routing::dedup_requests(&mut needs);
        out.put(&needs);
        out.list(jobs.iter(), |(due_tick, job), out| {
            out.put(&(due_tick, job.charge));
            job.task.output().write(&mut courts, out);
        });
    }

    /// Agents have yet to take hold of their goals and routes.
    pub fn read(
        input: &mut Reader<'_>,
        grid: &Grid,
        navs: &mut Navs,
        rules: &RoutingRules,
    ) -> Decoded<(Routing, RoutingJobs)> {
        let mut courts = CourtReader::default();
        let mut routing =
            Routing::new(input.take_if("the route budget", |limits: &RoutingLimits| limits.budget_units > 0)?);
        (routing.queues.waiting, routing.queues.debts) = input.take()?;
        routing.atlases = input.list(|input| super::AtlasUpkeep::read(input, grid, &mut courts))?;
        let is_built = |index: usize| navs.iter().any(|(id, nav)| id.index() == index && nav.is_built());
        let mut in_use = routing.atlases.iter().enumerate().filter(|(_, it)| it.is_wanted || it.atlas.is_some());
        require(in_use.all(|(index, upkeep)| upkeep.is_wanted && is_built(index)), "an atlas")?;
        routing.directory = super::Directory::read(input, grid, rules, |nav| routing.atlas(nav).is_some())?;
        routing.goals = super::GoalRegistry::read(input, grid, navs, &mut routing.directory)?;
        routing.needs = input.list(|input| Ok((input.take()?, input.tile_index(grid)?)))?;

        let (mut jobs, mut charged_units) = (RoutingJobs::new(), 0);
        input.each(|input| {
            let (due_tick, charge): (_, Option<(Need, u32)>) = (input.counter()?, input.take()?);
            charged_units += u64::from(charge.map_or(0, |(_, units)| units));
            let made = Made::read(input, grid, &mut courts)?;
            let atlas_of = if let Made::Atlas(nav, _) = made { Some(nav) } else { None };
            let is_awaited = |nav: NavId| routing.atlases.get(nav.index()).is_some_and(|upkeep| upkeep.is_wanted);
            require(atlas_of.is_none_or(is_awaited) && charged_units < 1 << 31, "a pending job")?;
            jobs.request(Job { charge, atlas_of, task: SharedWork::done(made) }, due_tick);
            Ok(())
        })?;
        Ok((routing, jobs))
    }
}

impl Made {
    fn write(&self, courts: &mut CourtWriter, out: &mut Writer) {
        match self {
            Made::Field(item, made) => {
                out.put(&Some(item));
                made.write(out);
            }
            Made::Table(key, table) => {
                out.put(&Some(Item::Table(*key)));
                table.write(out);
            }
            Made::Atlas(nav, atlas) => {
                out.put(&(None::<Item>, nav));
                atlas.write(courts, out);
            }
        }
    }

    fn read(input: &mut Reader<'_>, grid: &Grid, courts: &mut CourtReader) -> Decoded<Made> {
        Ok(match input.take()? {
            Some(Item::Table(key)) => Made::Table(key, Table::read(input, grid)?),
            Some(item) => Made::Field(item, Published::read(input, grid)?),
            None => Made::Atlas(input.take()?, super::atlas::Atlas::read(input, grid, courts)?),
        })
    }
}

impl Published {
    fn write(&self, out: &mut Writer) {
        let Field { window, page_of, flow_cells, links, is_whole: _ } = &self.field;
        out.put(&(self.vintage, self.ends, window));
        page_of.iter().for_each(|&page| out.put(&(page != NO_PAGE)));
        flow_cells.write(out);
        out.put(&links.0);
    }

    fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<Published>> {
        let (vintage, ends) = (input.take()?, input.take_if("a field's ends", |&ends| grid.holds(ends))?);
        let (window, mut pages) = (read_window(input, grid)?, 0);
        let mut number = |has_page: bool| {
            pages += u32::from(has_page);
            if has_page { pages - 1 } else { NO_PAGE }
        };
        let page_of = (0..window.len()).map(|_| input.take().map(&mut number)).collect::<Decoded<_>>()?;
        let (flow_cells, links) = (FlowPages::read(input, grid.moves, pages as usize)?, read_links(input, grid)?);
        let field = Field { window, is_whole: window == Window::whole(grid), page_of, flow_cells, links };
        Ok(Arc::new(Published { field, vintage, ends }))
    }
}

fn read_window(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Window> {
    input.take_if("a window", |window: &Window| window.is_in(grid))
}

fn read_links(input: &mut Reader<'_>, grid: &Grid) -> Decoded<LinkChoices> {
    let links: Vec<(TileIndex, TileIndex)> = input.take()?;
    let are_sound = links.iter().all(|&(from, to)| grid.has(from) && grid.has(to));
    are_sound.then(|| LinkChoices::new(links)).ok_or(Damage("a route's link"))
}

//! Follows a route from tile to tile, as an agent alone would, but by straight steps where it can. This decides results.

use super::by_fields;
use crate::base::direction::{Dir, Dirs, Heading};
use crate::base::grid::TileIndex;
use crate::routing::exit_portal::ExitPortal;
use crate::routing::flow_cell::FlowCell;
use crate::routing::hierarchy::Hierarchy;
use crate::routing::route::Route;
use crate::world::nav::Nav;

/// Where a walk leads when a crowd has settled at the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RouteEnd {
    /// Through the crowd, to the goal itself.
    Target,
    /// The same, but in a straight line until the terrain is in the way. Prices may lead a route round the crowd.
    TargetByLine,
    /// To a vacant place, as walkers are led.
    Vacancy,
}

/// The anchors along a route. It stops early where the route has no answer, and may never stop if that is outdated.
pub(crate) struct RouteWalk<'a> {
    hierarchy: &'a Hierarchy,
    route: &'a Route,
    nav: &'a Nav,
    end: RouteEnd,
    at: TileIndex,
    heading: Heading,
    exit_portal: ExitPortal,
    has_ended: bool,
}

impl<'a> RouteWalk<'a> {
    pub(in crate::routing) fn new(
        hierarchy: &'a Hierarchy,
        route: &'a Route,
        nav: &'a Nav,
        at: TileIndex,
        end: RouteEnd,
    ) -> RouteWalk<'a> {
        let (heading, exit_portal) = (Heading::LINK, ExitPortal::NONE);
        RouteWalk { hierarchy, route, nav, end, at, heading, exit_portal, has_ended: false }
    }

    fn step_along_line(&self) -> Option<Dir> {
        let (tile, target) = (self.nav.grid.tile(self.at), &self.route.target);
        let end = Some(target.bounds.nearest_to(tile)).filter(|end| end.z == tile.z && !target.contains(tile))?;
        let gap = |dir: Dir| (end.x - tile.x) * dir.offset().0 + (end.y - tile.y) * dir.offset().1;
        let dir = Dirs::STRAIGHT.iter().max_by_key(|&dir| gap(dir)).filter(|&dir| gap(dir) > 0)?;
        self.nav.steps(self.at).has(dir).then_some(dir)
    }

    /// Whether it has stopped because the route ends there.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl Iterator for RouteWalk<'_> {
    type Item = TileIndex;

    fn next(&mut self) -> Option<TileIndex> {
        let RouteWalk { hierarchy, route, nav, at, .. } = *self;
        if self.end == RouteEnd::TargetByLine {
            match self.step_along_line() {
                Some(dir) => {
                    self.at = nav.grid.step(at, dir);
                    return Some(self.at);
                }
                None => self.end = RouteEnd::Target,
            }
        }
        let fields = match self.end {
            RouteEnd::Target | RouteEnd::TargetByLine => [&route.flow_field, &route.arrival_field],
            RouteEnd::Vacancy => [&route.arrival_field, &route.flow_field],
        };
        let guidance = by_fields(hierarchy, route, fields, self.exit_portal, (at, nav.grid.tile(at)), self.heading);
        self.has_ended = guidance.flow_cell == FlowCell::END;
        (self.at, self.heading) = if guidance.flow_cell == FlowCell::LINK {
            (guidance.link(at).filter(|&to| nav.links.cost(at, to).is_some() && nav.stands(to))?, Heading::LINK)
        } else {
            let dir = straight_step(guidance.flow_cell, nav.all_steps(at), guidance.aim)?;
            (nav.grid.step(at, dir), Heading::new(Some(dir)))
        };
        self.exit_portal = if self.at.chunk() == at.chunk() { guidance.exit_portal } else { ExitPortal::NONE };
        Some(self.at)
    }
}

/// One of the best of `steps`, or a part of it, along the axis on which `aim` lies further off if there is a choice.
fn straight_step(flow_cell: FlowCell, steps: Dirs, (dx, dy): (i32, i32)) -> Option<Dir> {
    let (best, nearer) = (flow_cell.best() & steps, flow_cell.nearer() & steps);
    let parts: Dirs = best.iter().flat_map(Dir::parts).collect();
    let choice = (parts & nearer).or(best).or(nearer);
    (choice & Dirs::across(if dx.abs() < dy.abs() { Dir::EAST } else { Dir::SOUTH })).or(choice).first()
}

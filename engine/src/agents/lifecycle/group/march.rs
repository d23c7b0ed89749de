//! A group is one route. Its members' own places matter only at the end.
//!
//! The route leads to the set of all places, so the group keeps its width, and cannot end on the wrong side of a wall. A
//! member that comes near the box around them is assigned the route to its own place.

use crate::agents::lifecycle::Lifecycle;
use crate::agents::marches::March;
use crate::agents::state::Reachability;
use crate::agents::store::AgentRecord;
use crate::base::grid::TileIndex;
use crate::routing::RouteKey;
use crate::world::nav::Nav;
use crate::{Goal, Rect, Tile};

/// Begins the march of a group to these places. `centre` is among or near them, and open in `nav`.
pub(super) fn begin_march(life: &mut Lifecycle<'_>, rally: Tile, (centre, nav): (Tile, &Nav), places: Vec<Tile>) {
    let (Some(rules), [first, _, ..]) = (life.rest, &places[..]) else { return };
    let bounds = places.iter().fold(Rect::new(*first, *first), |bounds, &place| bounds.including(place));
    let marches = &life.crowd.marches.0;
    // A click near the last one keeps the route.
    let is_near = |old: &&March| {
        let within = bounds.widened(2 * rules.march_drift_tiles);
        Rect::new(centre, centre).widened(rules.march_drift_tiles).contains(old.centre)
            && within.contains(old.bounds.low())
            && within.contains(old.bounds.high())
            && is_line_open(nav, old.centre, centre)
    };
    let march = match marches.iter().find(is_near) {
        Some(&old) => March { rally, bounds: old.bounds.including(bounds.low()).including(bounds.high()), ..old },
        None => {
            let goal = life.routing.goals.intern(&Goal { rally: Some(rally), ..Goal::set(places) }, Rect::default());
            March { rally, goal, centre, bounds }
        }
    };
    if !marches.contains(&march) && life.routing.goals.goal(march.goal).is_march() {
        life.routing.goals.retain(march.goal);
        life.crowd.marches.add(march);
    }
}

fn is_line_open(nav: &Nav, from: Tile, to: Tile) -> bool {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let steps = dx.abs().max(dy.abs()).max(1);
    let line = (0..=steps).map(|step| from.offset(dx * step / steps, dy * step / steps));
    // Both tiles beside a diagonal count, so that the line slips through no slanting wall.
    let bends = line.clone().zip(line.skip(1)).flat_map(|(a, b)| Rect::new(a, b).tiles());
    let is_open = |at: TileIndex| nav.is_open(at) && nav.chunk(at.chunk()).fenced(at.local()).is_empty();
    bends.map(|tile| nav.grid.index_of(tile)).all(|at| at.is_some_and(is_open))
}

/// The march of a member that is still far from all places, and has never been at its own.
fn march_of<'a>(life: &'a Lifecycle<'_>, member: &AgentRecord) -> Option<&'a March> {
    let (goal, rules) = (life.routing.goals.goal(member.goal()?), life.rest?);
    let march = life.crowd.marches.of_member(goal.rally?, goal.only_tile()?)?;
    (!march.bounds.widened(rules.forming_tiles).contains(member.tile) && !member.flags().has_settled_before())
        .then_some(march)
}

/// The route that a member whose way is open should share, if any.
pub(in crate::agents::lifecycle) fn shared_route(life: &mut Lifecycle<'_>, member: &AgentRecord) -> Option<RouteKey> {
    let goal = march_of(life, member)?.goal;
    let route = life.routing.goals.intern_route(goal, life.navs.view(member.nav), life.navs);
    life.routing.goals[route].is_reachable(life.navs, member.tile_index).then_some(route)
}

/// Whether a member shares a route, and should now have its own.
pub(super) fn has_ended_march(life: &Lifecycle<'_>, member: &AgentRecord) -> bool {
    is_marching(member) && member.flags().walks() && march_of(life, member).is_none()
}

pub(super) fn is_marching(member: &AgentRecord) -> bool {
    let state = member.state();
    state.reachability() == Some(Reachability::Open) && state.routes().is_some_and(|it| it.own != it.followed)
}

/// Drops the marches that are not to one of these sorted rallies.
pub(super) fn keep_marches(life: &mut Lifecycle<'_>, rallies: &[Tile]) {
    if life.crowd.marches.0.iter().any(|march| rallies.binary_search(&march.rally).is_err()) {
        let ended = life.crowd.marches.0.extract_if(.., |march| rallies.binary_search(&march.rally).is_err());
        ended.for_each(|march| life.routing.goals.release(march.goal));
    }
}

//! The search that joins zones.

use std::ops::ControlFlow;

use super::actor::Actor;
use super::error::Result;
use super::exit::{Hop, Lock};
use super::graph::Graph;
use super::ids::{ExitId, RoomId, ZoneId};
use super::zone::{Guide, Zone};
use crate::base::search::{Search, Seed, Settled};

/// How the search got to a room: from `start` along its zone's table, then through `gate` unless it had arrived.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leg {
    start: RoomId,
    gate: Option<ExitId>,
}

pub(super) struct Found {
    pub path: Option<Vec<Hop>>,
    /// False if the result rests on a dynamic lock, or on a class that found no place in the cache.
    pub cacheable: bool,
}

/// One search for a cheapest route.
pub(super) struct Crossing<'a, 'actor> {
    graph: &'a Graph,
    zones: &'a mut [Zone],
    actor: Option<&'a mut Actor<'actor>>,
    goal: RoomId,
    crowded_zones: Vec<ZoneId>,
    met_dynamic_lock: bool,
}

impl<'a, 'actor> Crossing<'a, 'actor> {
    pub fn new(graph: &'a Graph, zones: &'a mut [Zone], actor: Option<&'a mut Actor<'actor>>, goal: RoomId) -> Self {
        Crossing { graph, zones, actor, goal, crowded_zones: Vec::new(), met_dynamic_lock: false }
    }

    pub fn run(mut self, search: &mut Search<Leg>, from: RoomId) -> Result<Found> {
        let mut outcome = Ok(());
        let seed = Seed { node: from.0, cost: 0, label: Leg::default() };
        let stopped_at = search.run(self.graph.room_id_count(), [seed], |at| {
            if at.node == self.goal.0 {
                return ControlFlow::Break(());
            }
            outcome = self.expand(at);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome?;
        let path = stopped_at.map(|_| self.trace(search, from));
        Ok(Found { path, cacheable: !self.met_dynamic_lock && self.crowded_zones.is_empty() })
    }

    fn expand(&mut self, at: &mut Settled<'_, Leg>) -> Result<()> {
        let Crossing { graph, goal, .. } = *self;
        let start = RoomId(at.node);
        let mut chart = None;
        if let Some(zone) = graph.room(start).zone.filter(|zone| !self.crowded_zones.contains(zone)) {
            match self.zones[zone.0 as usize].guide(graph, self.actor.as_deref_mut()) {
                Guide::Chart(found) => chart = Some(found),
                Guide::Rebuilding(_) => {}
                Guide::Crowded => {
                    if let Some(actor) = self.actor.as_mut().filter(|_| self.crowded_zones.is_empty()) {
                        actor.charge_uncached_search()?;
                    }
                    self.crowded_zones.push(zone);
                }
            }
        }
        if let Some(chart) = chart.as_ref().filter(|_| graph.common_zone(start, goal).is_some())
            && let Some(cost) = chart.table.cost(graph, start, goal)
        {
            at.edge(goal.0, cost, Leg { start, gate: None });
        }
        let mut pass_through = |gate: ExitId, approach_cost: u64| {
            let Some(hop) = graph.hop(gate) else { return };
            self.met_dynamic_lock |= self.actor.is_some() && graph.exit(gate).lock == Lock::Dynamic;
            if self.actor.as_mut().is_none_or(|actor| actor.clears_lock(graph, gate)) {
                at.edge(hop.to.0, approach_cost + u64::from(hop.cost), Leg { start, gate: Some(gate) });
            }
        };
        match chart {
            Some(chart) => chart.visit_gates(graph, start, pass_through),
            None => graph.room(start).exits.iter().for_each(|&exit| pass_through(exit, 0)),
        }
        Ok(())
    }

    fn trace(&mut self, search: &Search<Leg>, from: RoomId) -> Vec<Hop> {
        let graph = self.graph;
        let (mut backwards, mut here) = (Vec::new(), self.goal);
        while here != from {
            let Leg { start, gate } = search.label(here.0).expect("the search came this way");
            backwards.extend(gate.and_then(|gate| graph.hop(gate)));
            let table_end = gate.map_or(here, |gate| graph.exit(gate).from);
            if table_end != start {
                let inside = self.path_inside(start, table_end).expect("the search followed this table");
                backwards.extend(inside.into_iter().rev());
            }
            here = start;
        }
        backwards.reverse();
        backwards
    }

    fn path_inside(&mut self, from: RoomId, to: RoomId) -> Option<Vec<Hop>> {
        let zone = self.graph.common_zone(from, to)?;
        match self.zones[zone.0 as usize].guide(self.graph, self.actor.as_deref_mut()) {
            Guide::Chart(chart) => chart.table.path(self.graph, from, to),
            Guide::Rebuilding(_) | Guide::Crowded => None,
        }
    }
}

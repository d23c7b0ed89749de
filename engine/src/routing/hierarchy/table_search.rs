//! Makes a next-hop table, by one search of the portal graph backwards from a piece of a district. It can be done in
//! slices.

use std::ops::ControlFlow;
use std::sync::Arc;

use throng_shaders::distance::FAR;

use super::district::DistrictPiece;
use super::graph::{PortalGraph, PortalId};
use super::table::DistrictTable;
use crate::base::grid::TileIndex;
use crate::base::search::{Search, Seed};
use crate::routing::flood_domain::link_cost;
use crate::routing::flow_field::LinkChoices;
use crate::rules::RoutingRules;

/// The search's label for a portal: how the way goes on from it.
#[derive(Clone, Copy, Debug, Default)]
struct Onward {
    exit: u16,
    /// Where the link comes out, if the portal is its own exit and that is a link.
    link: Option<TileIndex>,
}

#[derive(Debug)]
pub(crate) struct TableSearch {
    graph: Arc<PortalGraph>,
    /// Its exits, costs and links are filled in at the end.
    table: DistrictTable,
    /// By row, its portal's chunk and that chunk's first row.
    owners: Vec<(u32, u32)>,
    search: Search<Onward>,
    settled_count: usize,
    links: Vec<(TileIndex, TileIndex)>,
}

impl TableSearch {
    pub fn new(graph: Arc<PortalGraph>, piece: DistrictPiece, rules: &RoutingRules) -> TableSearch {
        let window = piece.table_window(&graph.grid, rules);
        let (mut chunks, mut portals, mut owners) = (Vec::with_capacity(window.len() + 1), Vec::new(), Vec::new());
        for chunk in window.chunks(&graph.grid) {
            let first_row = portals.len() as u32;
            chunks.push((first_row, graph.slot(chunk).stamp));
            portals.extend(&graph.sector(chunk).portals.all);
            owners.resize(portals.len(), (chunk as u32, first_row));
        }
        chunks.push((portals.len() as u32, 0));
        portals.shrink_to_fit();
        let table = DistrictTable {
            window,
            chunks,
            exits: Vec::new(),
            costs: Vec::new(),
            portals,
            links: LinkChoices::default(),
            graph_version: graph.version,
            nav_version: graph.nav_version,
        };
        let seed = |node| Seed { node, cost: 0, label: Onward { exit: DistrictTable::ARRIVED, link: None } };
        let mut search = Search::default();
        let seeds = piece.arrivals(&graph, rules).into_iter().filter_map(|id| row_of(&table, &graph, id));
        search.start(owners.len(), seeds.map(seed));
        TableSearch { graph, table, owners, search, settled_count: 0, links: Vec::new() }
    }

    pub fn advance(&mut self, ticks_left: u32) {
        let TableSearch { graph, table, owners, search, settled_count, links } = self;
        let last = *settled_count + (owners.len() - *settled_count).div_ceil(ticks_left as usize);
        search.resume(|at| {
            let (chunk, first_row) = owners[at.node as usize];
            let id = PortalId { chunk: chunk as usize, index: (at.node - first_row) as usize };
            let (sector, onward) = (graph.sector(id.chunk), at.label());
            let with_row = |id: PortalId| Some((id.index as u16, row_of(table, graph, id)?));
            // Walks within a chunk alternate with steps between chunks. An exit is reached by a walk, and an entry by a
            // step.
            if usize::from(onward.exit) == id.index {
                links.extend(onward.link.map(|to| (graph.middle(id), to)));
                for (entry, cost) in sector.walks_to(id.index) {
                    at.edge(first_row + entry as u32, cost.into(), Onward { link: None, ..onward });
                }
            } else if sector.entry_costs[id.index] != FAR
                && let Some((exit, row)) = graph.across(id).and_then(with_row)
            {
                at.edge(row, sector.entry_costs[id.index].into(), Onward { exit, link: None });
            }
            for (link, before) in graph.links_into(id) {
                if let Some((exit, row)) = with_row(before) {
                    at.edge(row, link_cost(link).into(), Onward { exit, link: Some(link.to) });
                }
            }
            *settled_count += 1;
            if *settled_count < last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    }

    pub fn finish(mut self) -> DistrictTable {
        self.advance(1);
        let (search, rows) = (&self.search, 0..self.owners.len() as u32);
        DistrictTable {
            exits: rows.clone().map(|row| search.label(row).map_or(DistrictTable::NO_EXIT, |it| it.exit)).collect(),
            costs: rows.map(|row| search.cost(row).map_or(FAR, |cost| cost.min(FAR.into()) as u32)).collect(),
            links: LinkChoices::new(self.links),
            ..self.table
        }
    }
}

#[inline]
fn row_of(table: &DistrictTable, graph: &PortalGraph, id: PortalId) -> Option<u32> {
    Some(table.chunks[table.window.index(graph.grid.origin(id.chunk))?].0 + id.index as u32)
}

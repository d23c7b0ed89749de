//! Portal graphs and next-hop tables in a snapshot.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_shaders::distance::FAR;

use super::fields::{read_flow_pages, read_links, read_window, write_window};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::{SharedMap, Slab};
use crate::base::direction::{Dir, Heading};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::routing::hierarchy::{
    DistrictPiece, DistrictTable, PortalGraph, Sector, SectorPortal, SectorPortals, TableCache, TableCacheEntry,
    transposed,
};
use crate::routing::keys::TableKey;
use crate::rules::RoutingRules;
use crate::world::nav::NavId;
use crate::world::terrain::LinkSet;

/// A link on every tile, and a portal on every tile of the border.
const MOST_PORTALS: usize = CHUNK_TILES + 4 * CHUNK_SIDE;

/// Writes all graphs of one snapshot. Open ground and the versions of a graph repeat a sector many times, so each is
/// written once, and then named by its number.
#[derive(Default)]
pub(crate) struct GraphWriter {
    by_content: FxHashMap<Arc<Sector>, usize>,
    /// Saves hashing a shared sector again. It holds on to each, so that no address is used twice.
    by_address: FxHashMap<*const Sector, (Arc<Sector>, usize)>,
}

impl GraphWriter {
    pub fn write(&mut self, graph: &PortalGraph, out: &mut Writer) {
        graph.sectors.iter().for_each(|sector| self.write_sector(sector, out));
        out.raw(&graph.stamps);
        graph.links.write(out);
        out.put(&(graph.nav_version, graph.version));
    }

    fn write_sector(&mut self, sector: &Arc<Sector>, out: &mut Writer) {
        let count = self.by_content.len();
        let find = || (sector.clone(), *self.by_content.entry(sector.clone()).or_insert(count));
        let number = self.by_address.entry(Arc::as_ptr(sector)).or_insert_with(find).1;
        out.put(&number);
        if number == count {
            write_portals(&sector.portals.all, out);
            out.raw(&sector.entry_costs);
            out.raw(&sector.costs_by_exit);
            out.raw(sector.flow_cells.as_bytes());
            out.put(&(sector.is_priced, sector.slack));
        }
    }
}

/// Reads what one [`GraphWriter`] wrote.
pub(crate) struct GraphReader<'a> {
    grid: &'a Grid,
    rules: &'a RoutingRules,
    sectors: Vec<Arc<Sector>>,
}

impl<'a> GraphReader<'a> {
    pub fn new(grid: &'a Grid, rules: &'a RoutingRules) -> GraphReader<'a> {
        GraphReader { grid, rules, sectors: Vec::new() }
    }

    pub fn read(&mut self, input: &mut Reader<'_>) -> Decoded<Arc<PortalGraph>> {
        let grid = self.grid;
        Ok(Arc::new(PortalGraph {
            grid: grid.clone(),
            sectors: (0..grid.chunk_count()).map(|_| self.read_sector(input)).collect::<Decoded<_>>()?,
            stamps: input.raw_vec(grid.chunk_count())?,
            links: Arc::new(LinkSet::read(input, grid)?),
            nav_version: input.counter()?,
            version: input.counter()?,
        }))
    }

    fn read_sector(&mut self, input: &mut Reader<'_>) -> Decoded<Arc<Sector>> {
        let number: usize = input.take()?;
        if number == self.sectors.len() {
            let all = read_portals(input)?;
            let (count, side) = (all.len(), |it: &SectorPortal| it.side.map_or(SectorPortals::LINKS, Dir::index));
            require(all.is_sorted_by_key(side), "a chunk's portals")?;
            let starts = std::array::from_fn(|index| all.partition_point(|portal| side(portal) < index) as u16);
            let (entry_costs, costs_by_exit) = (read_costs(input, count)?, read_costs(input, count * count)?);
            self.sectors.push(Arc::new(Sector {
                portals: SectorPortals { all, starts },
                entry_costs,
                costs_by_entry: transposed(&costs_by_exit, count),
                costs_by_exit,
                flow_cells: read_flow_pages(input, self.grid, count)?,
                is_priced: input.take()?,
                slack: input.take_if("a sector's slack", |&slack| slack <= self.rules.most_slack)?,
            }));
        }
        self.sectors.get(number).cloned().ok_or(Damage("a sector's number"))
    }
}

pub(crate) fn write_table(table: &DistrictTable, out: &mut Writer) {
    write_window(&table.window, out);
    for index in 0..table.window.len() {
        let ((_, stamp), rows) = (table.chunks[index], table.rows(index));
        out.put(&stamp);
        write_portals(&table.portals[rows.clone()], out);
        out.raw(&table.exits[rows.clone()]);
        out.raw(&table.costs[rows]);
    }
    out.put(&(&table.links.0, table.graph_version, table.nav_version));
}

pub(crate) fn read_table(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<DistrictTable>> {
    let window = read_window(input, grid)?;
    let (mut chunks, mut portals, mut exits, mut costs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..window.len() {
        chunks.push((portals.len() as u32, input.take()?));
        let own_portals = read_portals(input)?;
        let own_exits: Vec<u16> = input.raw_vec(own_portals.len())?;
        let is_sound = |&exit: &u16| exit >= DistrictTable::ARRIVED || usize::from(exit) < own_portals.len();
        require(own_exits.iter().all(is_sound), "an exit")?;
        costs.extend(read_costs(input, own_portals.len())?);
        exits.extend(own_exits);
        portals.extend(own_portals);
    }
    chunks.push((portals.len() as u32, 0));
    let (links, (graph_version, nav_version)) = (read_links(input, grid)?, input.take()?);
    Ok(Arc::new(DistrictTable { window, chunks, exits, costs, portals, links, graph_version, nav_version }))
}

/// `write_share` writes the scheduler's share of a table.
pub(super) fn write_tables(tables: &TableCache, out: &mut Writer, write_share: impl Fn(TableKey, &mut Writer)) {
    tables.entries.write_with_keys(out, |key, entry, out| {
        out.put(&(entry.nav, entry.piece.level, entry.piece.anchor, entry.parent));
        write_share(key, out);
        out.put(&entry.parent_version);
        out.option(entry.table.as_deref(), write_table);
    });
}

/// Counts the tables' references to each other, but not those of routes.
pub(super) fn read_tables(
    input: &mut Reader<'_>,
    grid: &Grid,
    rules: &RoutingRules,
    has_graph: impl Fn(NavId) -> bool,
    mut read_share: impl FnMut(&mut Reader<'_>) -> Decoded<()>,
) -> Decoded<TableCache> {
    let entries = Slab::read(input, |input| {
        let nav = input.take_if("a table's portal graph", |&nav| has_graph(nav))?;
        let piece = DistrictPiece { level: input.take()?, anchor: input.take()? };
        require(piece.level <= DistrictPiece::highest_level(rules) && grid.has(piece.anchor), "a district")?;
        let parent = input.take()?;
        read_share(input)?;
        let (parent_version, table) = (input.take()?, input.option(|input| read_table(input, grid))?);
        Ok(TableCacheEntry { nav, piece, table, parent, parent_version, reference_count: 0 })
    })?;
    let mut tables = TableCache { entries: entries.clone(), by_piece: SharedMap::default() };
    for (key, &TableCacheEntry { nav, piece, parent, .. }) in entries.iter() {
        require(tables.by_piece.insert((nav, piece), key).is_none(), "a district")?;
        if let Some(parent) = parent {
            let is_above = |it: &&mut TableCacheEntry| (it.nav, it.piece.level) == (nav, piece.level + 1);
            tables.entries.get_mut(parent).filter(is_above).ok_or(Damage("a table's parent"))?.reference_count += 1;
        }
    }
    Ok(tables)
}

fn write_portals(portals: &[SectorPortal], out: &mut Writer) {
    out.list(portals, |SectorPortal { side, low, high }, out| {
        out.raw(&[Heading::new(*side).0, low[0], low[1], high[0], high[1]]);
    });
}

fn read_portals(input: &mut Reader<'_>) -> Decoded<Vec<SectorPortal>> {
    let portals = input.list(|input| {
        let [side, left, top, right, bottom]: [u8; 5] = input.raw()?;
        let is_in_chunk = left <= right && top <= bottom && usize::from(right.max(bottom)) < CHUNK_SIDE;
        require(is_in_chunk && (side < 4 || Heading(side) == Heading::LINK), "a portal")?;
        Ok(SectorPortal { side: Heading(side).dir(), low: [left, top], high: [right, bottom] })
    })?;
    require(portals.len() <= MOST_PORTALS, "a chunk's portals").map(|()| portals)
}

fn read_costs(input: &mut Reader<'_>, count: usize) -> Decoded<Vec<u32>> {
    let costs: Vec<u32> = input.raw_vec(count)?;
    require(costs.iter().all(|&cost| cost <= FAR), "a walk's cost").map(|()| costs)
}

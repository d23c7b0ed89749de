//! Next-hop tables in a snapshot, and the parts that sectors have in common with them.

use std::sync::Arc;

use throng_shaders::distance::FAR;

use super::fields::{read_field, read_links, read_window, write_field, write_window};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::{SharedMap, Slab};
use crate::base::direction::Heading;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::base::map::MAX_SIDE;
use crate::routing::hierarchy::{
    DistrictGuide, DistrictPiece, DistrictTable, SectorPortal, TableCache, TableCacheEntry,
};
use crate::routing::keys::TableKey;
use crate::rules::RoutingRules;
use crate::world::nav::NavId;

/// A link on every tile, and a portal on every tile of the border.
const MOST_PORTALS: usize = CHUNK_TILES + 4 * CHUNK_SIDE;

/// Added to the level of a piece that is a fragment.
const FRAGMENT: u8 = 128;

/// Version 1 has only tables.
pub(crate) fn write_guide(guide: &DistrictGuide, rules: &RoutingRules, out: &mut Writer) {
    if rules.demand.is_some() {
        out.put(&matches!(guide, DistrictGuide::Field(_)));
    }
    match guide {
        DistrictGuide::Table(table) => write_table(table, out),
        DistrictGuide::Field(field) => write_field(field, rules, out),
    }
}

pub(crate) fn read_guide(input: &mut Reader<'_>, grid: &Grid, rules: &RoutingRules) -> Decoded<DistrictGuide> {
    if rules.demand.is_some() && input.take()? {
        read_field(input, grid, rules).map(DistrictGuide::Field)
    } else {
        read_table(input, grid).map(DistrictGuide::Table)
    }
}

fn write_table(table: &DistrictTable, out: &mut Writer) {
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

fn read_table(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<DistrictTable>> {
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
pub(super) fn write_tables(
    tables: &TableCache,
    rules: &RoutingRules,
    out: &mut Writer,
    write_share: impl Fn(TableKey, &mut Writer),
) {
    tables.entries.write_with_keys(out, |key, entry, out| {
        let DistrictPiece { level, anchor, is_fragment } = entry.piece;
        out.put(&(entry.nav, level + u8::from(is_fragment) * FRAGMENT, anchor, entry.parent));
        write_share(key, out);
        out.put(&entry.parent_version);
        out.option(entry.table.as_deref(), write_table);
        if rules.demand.is_some() {
            out.option(entry.field.as_deref(), |field, out| write_field(field, rules, out));
            out.put(&entry.handover_tiles);
        }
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
        let level: u8 = input.take_if("a district", |&level| level < FRAGMENT || rules.demand.is_some())?;
        let piece = DistrictPiece { level: level % FRAGMENT, anchor: input.take()?, is_fragment: level >= FRAGMENT };
        require(piece.level <= DistrictPiece::highest_level(rules) && grid.has(piece.anchor), "a district")?;
        let parent = input.take()?;
        read_share(input)?;
        let (parent_version, table) = (input.take()?, input.option(|input| read_table(input, grid))?);
        let mut entry =
            TableCacheEntry { table, parent, parent_version, ..TableCacheEntry::new(nav, piece, grid, rules) };
        if rules.demand.is_some() {
            entry.field = input.option(|input| read_field(input, grid, rules))?;
            entry.handover_tiles = input.take_if("a district", |tiles| (0..=MAX_SIDE as i32).contains(tiles))?;
        }
        Ok(entry)
    })?;
    let bytes = entries.iter().map(|(_, entry)| entry.bytes()).sum();
    let mut tables = TableCache { entries: entries.clone(), by_piece: SharedMap::default(), bytes };
    for (key, &TableCacheEntry { nav, piece, parent, .. }) in entries.iter() {
        require(tables.by_piece.insert((nav, piece), key).is_none(), "a district")?;
        if let Some(parent) = parent {
            let is_above = |it: &&mut TableCacheEntry| (it.nav, it.piece.level) == (nav, piece.level + 1);
            tables.entries.get_mut(parent).filter(is_above).ok_or(Damage("a table's parent"))?.reference_count += 1;
        }
    }
    Ok(tables)
}

pub(super) fn write_portals(portals: &[SectorPortal], out: &mut Writer) {
    out.list(portals, |SectorPortal { side, low, high }, out| {
        out.raw(&[Heading::new(*side).0, low[0], low[1], high[0], high[1]]);
    });
}

pub(super) fn read_portals(input: &mut Reader<'_>) -> Decoded<Vec<SectorPortal>> {
    let portals = input.list(|input| {
        let [side, left, top, right, bottom]: [u8; 5] = input.raw()?;
        let is_in_chunk = left <= right && top <= bottom && usize::from(right.max(bottom)) < CHUNK_SIDE;
        require(is_in_chunk && (side < 4 || Heading(side) == Heading::LINK), "a portal")?;
        Ok(SectorPortal { side: Heading(side).dir(), low: [left, top], high: [right, bottom] })
    })?;
    require(portals.len() <= MOST_PORTALS, "a chunk's portals").map(|()| portals)
}

pub(super) fn read_costs(input: &mut Reader<'_>, count: usize) -> Decoded<Vec<u32>> {
    let costs: Vec<u32> = input.raw_vec(count)?;
    require(costs.iter().all(|&cost| cost <= FAR), "a walk's cost").map(|()| costs)
}

//! Saved tables, as laid out in `docs/formats.md`. The format is frozen, and independent of the one in memory.

use super::error::BadTable;
use super::rows::{Choices, CompressedRows, EntryRun, TableEntry, cover};
use super::table::NextHopTable;
use super::zone_graph::ZoneGraph;
use crate::base::codec::Reader;

const MAGIC: [u8; 8] = *b"THRROOMS";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 32;
const CHECKSUM_BYTES: usize = 4;

/// 64-bit FNV-1a over everything that a table depends on.
fn fingerprint(zone_graph: &ZoneGraph) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut feed =
        |bytes: &[u8]| bytes.iter().for_each(|&b| hash = (hash ^ u64::from(b)).wrapping_mul(0x100_0000_01b3));
    for edges in zone_graph.ranks().map(|room| zone_graph.edges(room)) {
        feed(&(edges.len() as u16).to_le_bytes());
        for edge in edges {
            feed(&edge.slot.to_le_bytes());
            feed(&edge.to.to_le_bytes());
            feed(&edge.cost.to_le_bytes());
        }
    }
    hash
}

pub(super) fn encode(table: &NextHopTable, zone_graph: &ZoneGraph) -> Vec<u8> {
    let mut body = table.columns.to_vec();
    for row in zone_graph.ranks() {
        let runs = cover(table.rows.entries(row).map(|entry| Some(Choices::only(entry))));
        body.push(runs.len() as u16);
        body.extend(runs.iter().flat_map(|run| [run.start, run.entry.0]));
    }
    let total_bytes = HEADER_BYTES + size_of_val(&*body) + CHECKSUM_BYTES;
    let mut bytes = Vec::with_capacity(total_bytes);
    bytes.extend(MAGIC);
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((zone_graph.room_count() as u32).to_le_bytes());
    bytes.extend(fingerprint(zone_graph).to_le_bytes());
    bytes.extend((total_bytes as u64).to_le_bytes());
    bytes.extend(body.into_iter().flat_map(u16::to_le_bytes));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Sizes come from the graph and never from the bytes, so no input can ask for a huge allocation.
pub(super) fn decode(bytes: &[u8], zone_graph: &ZoneGraph) -> Result<NextHopTable, BadTable> {
    if !bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
        return Err(BadTable::NotATable);
    }
    let mut header = Reader(bytes.get(MAGIC.len()..).unwrap_or_default());
    match header.raw::<u32>().or(Err(BadTable::Truncated))? {
        VERSION => {}
        version if version > VERSION => return Err(BadTable::NewerFormat { version }),
        _ => return Err(BadTable::Damaged),
    }
    let room_count = header.raw::<u32>().or(Err(BadTable::Truncated))?;
    let saved_fingerprint = header.raw::<u64>().or(Err(BadTable::Truncated))?;
    let total_bytes = header.raw::<u64>().or(Err(BadTable::Truncated))?;
    if (bytes.len() as u64) < total_bytes {
        return Err(BadTable::Truncated);
    }
    let (body, &checksum) = header.0.split_last_chunk::<CHECKSUM_BYTES>().ok_or(BadTable::Damaged)?;
    let checked = &bytes[..bytes.len() - CHECKSUM_BYTES];
    if bytes.len() as u64 != total_bytes || crc32fast::hash(checked) != u32::from_le_bytes(checksum) {
        return Err(BadTable::Damaged);
    }
    if room_count as usize != zone_graph.room_count() || saved_fingerprint != fingerprint(zone_graph) {
        return Err(BadTable::OtherGraph);
    }
    decode_body(Reader(body), zone_graph).ok_or(BadTable::Damaged)
}

fn decode_body(mut body: Reader<'_>, zone_graph: &ZoneGraph) -> Option<NextHopTable> {
    let columns: Box<[u16]> = zone_graph.ranks().map(|_| body.raw::<u16>().ok()).collect::<Option<_>>()?;
    let mut sorted = columns.clone();
    sorted.sort_unstable();
    if !sorted.iter().copied().eq(zone_graph.ranks()) {
        return None;
    }
    let mut rows = CompressedRows::new(zone_graph.room_count());
    let mut runs: Vec<EntryRun> = Vec::new();
    for row in zone_graph.ranks() {
        runs.clear();
        for _ in 0..body.raw::<u16>().ok().filter(|&count| count > 0)? {
            let run = EntryRun { start: body.raw::<u16>().ok()?, entry: TableEntry(body.raw::<u16>().ok()?) };
            let in_order = runs.last().map_or(run.start == 0, |last| last.start < run.start);
            let exit_exists = run.entry.slot().is_none() || zone_graph.edge(row, row, run.entry).is_some();
            (in_order && zone_graph.ranks().contains(&run.start) && exit_exists).then(|| runs.push(run))?;
        }
        rows.push(&runs);
    }
    body.0.is_empty().then(|| NextHopTable::new(columns, rows))
}

//! Saved tables, as laid out in `docs/rooms.md`. The format is frozen, and independent of the one in memory.

use super::error::{BadTable, Result};
use super::ids::ZoneId;
use super::layout::Layout;
use super::router::Router;
use super::rows::{Choices, Entry, Rows, Run, cover};
use super::table::Table;
use crate::base::codec::Reader;

const MAGIC: [u8; 8] = *b"THRROOMS";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 32;
const CHECKSUM_BYTES: usize = 4;

/// Warm starts.
impl Router {
    /// A zone's unconditional table as bytes, built first if it is not current. The graph itself is the game's to save.
    ///
    /// ```
    /// # let mut router = throng::rooms::Router::new();
    /// # let zone = router.add_zone();
    /// # let mut restarted = router.clone();
    /// let bytes = router.save_table(zone)?;
    /// // After the game has added the same rooms and exits again:
    /// restarted.load_table(zone, &bytes)?;
    /// # Ok::<(), throng::rooms::RoomError>(())
    /// ```
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn save_table(&mut self, zone: ZoneId) -> Result<Vec<u8>> {
        self.graph.check_zone(zone)?;
        let table = &self.zones[zone.0 as usize].current_chart(&self.graph).table;
        Ok(encode(table, &Layout::whole(&self.graph, zone)))
    }

    /// Gives a zone a table from [`Router::save_table`], which spares it a build.
    ///
    /// Ids may differ from those at the time of saving, if the zone's navigable rooms and each one's exits were added
    /// in the same order.
    ///
    /// # Errors
    /// If the zone does not exist. Anything wrong with the bytes is a [`BadTable`], and ignoring it is safe.
    pub fn load_table(&mut self, zone: ZoneId, bytes: &[u8]) -> Result<()> {
        self.graph.check_zone(zone)?;
        let table = decode(bytes, &Layout::whole(&self.graph, zone))?;
        self.zones[zone.0 as usize].install(table);
        Ok(())
    }
}

/// 64-bit FNV-1a over everything that a table depends on.
fn fingerprint(layout: &Layout) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut feed =
        |bytes: &[u8]| bytes.iter().for_each(|&b| hash = (hash ^ u64::from(b)).wrapping_mul(0x100_0000_01b3));
    for edges in layout.ranks().map(|room| layout.edges(room)) {
        feed(&(edges.len() as u16).to_le_bytes());
        for edge in edges {
            feed(&edge.slot.to_le_bytes());
            feed(&edge.to.to_le_bytes());
            feed(&edge.cost.to_le_bytes());
        }
    }
    hash
}

fn encode(table: &Table, layout: &Layout) -> Vec<u8> {
    let mut body = table.columns.to_vec();
    for row in layout.ranks() {
        let runs = cover(table.rows.entries(row).map(|entry| Some(Choices::only(entry))));
        body.push(runs.len() as u16);
        body.extend(runs.iter().flat_map(|run| [run.start, run.entry.0]));
    }
    let total_bytes = HEADER_BYTES + size_of_val(&*body) + CHECKSUM_BYTES;
    let mut bytes = Vec::with_capacity(total_bytes);
    bytes.extend(MAGIC);
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((layout.room_count() as u32).to_le_bytes());
    bytes.extend(fingerprint(layout).to_le_bytes());
    bytes.extend((total_bytes as u64).to_le_bytes());
    bytes.extend(body.into_iter().flat_map(u16::to_le_bytes));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Sizes come from the layout and never from the bytes, so no input can ask for a huge allocation.
fn decode(bytes: &[u8], layout: &Layout) -> Result<Table, BadTable> {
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
    if room_count as usize != layout.room_count() || saved_fingerprint != fingerprint(layout) {
        return Err(BadTable::OtherGraph);
    }
    decode_body(Reader(body), layout).ok_or(BadTable::Damaged)
}

fn decode_body(mut body: Reader<'_>, layout: &Layout) -> Option<Table> {
    let columns: Box<[u16]> = layout.ranks().map(|_| body.raw::<u16>().ok()).collect::<Option<_>>()?;
    let mut sorted = columns.clone();
    sorted.sort_unstable();
    if !sorted.iter().copied().eq(layout.ranks()) {
        return None;
    }
    let mut rows = Rows::new(layout.room_count());
    let mut runs: Vec<Run> = Vec::new();
    for row in layout.ranks() {
        runs.clear();
        for _ in 0..body.raw::<u16>().ok().filter(|&count| count > 0)? {
            let run = Run { start: body.raw::<u16>().ok()?, entry: Entry(body.raw::<u16>().ok()?) };
            let in_order = runs.last().map_or(run.start == 0, |last| last.start < run.start);
            let exit_exists = run.entry.slot().is_none() || layout.edge(row, row, run.entry).is_some();
            (in_order && layout.ranks().contains(&run.start) && exit_exists).then(|| runs.push(run))?;
        }
        rows.push(&runs);
    }
    body.0.is_empty().then(|| Table::new(columns, rows))
}

//! The compressed rows of a table.
//!
//! A row is a series of runs: neighbouring columns that take the same exit (Strasser, Harabor and Botea's single-row
//! compression). Runs grow long because a column accepts any of its equally good exits, the room's own column accepts
//! anything, and one entry stands for every adjacent room. A row that always takes one exit is one run. A row with
//! too many runs to bisect in a fixed number of steps is stored as packed bits, so a look-up is O(1) either way.

/// What a table says about the way from one room to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TableEntry(pub u16);

impl TableEntry {
    pub const NO_WAY: TableEntry = TableEntry(0);
    /// Take the first exit that leads straight to the destination.
    pub const ADJACENT: TableEntry = TableEntry(1);
    const FIRST_SLOT: u16 = 2;

    pub fn of_slot(slot: u16) -> TableEntry {
        TableEntry(slot + TableEntry::FIRST_SLOT)
    }

    pub fn slot(self) -> Option<u16> {
        self.0.checked_sub(TableEntry::FIRST_SLOT)
    }
}

/// Entries that are equally right for one column: any of the 64 lowest, and at most one other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Choices {
    low_bits: u64,
    high: Option<TableEntry>,
}

impl Choices {
    pub fn only(entry: TableEntry) -> Choices {
        match 1u64.checked_shl(entry.0.into()) {
            Some(low_bits) => Choices { low_bits, high: None },
            None => Choices { low_bits: 0, high: Some(entry) },
        }
    }

    pub fn or(self, other: Choices) -> Choices {
        Choices { low_bits: self.low_bits | other.low_bits, high: self.high.or(other.high) }
    }

    fn shared_with(self, other: Choices) -> Option<Choices> {
        let high = self.high.filter(|_| self.high == other.high);
        Some(Choices { low_bits: self.low_bits & other.low_bits, high }).filter(|&both| both != Choices::default())
    }

    /// Prefers a slot to `ADJACENT`, since a slot needs no scan.
    fn pick(self) -> TableEntry {
        self.high.unwrap_or_else(|| TableEntry(self.low_bits.ilog2() as u16))
    }
}

/// The columns from `start` up to the next run's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EntryRun {
    pub start: u16,
    pub entry: TableEntry,
}

/// Covers a row with the fewest runs. A column of `None` accepts any entry.
pub(super) fn cover(columns: impl IntoIterator<Item = Option<Choices>>) -> Vec<EntryRun> {
    let mut runs = Vec::new();
    let (mut start, mut open) = (0, None::<Choices>);
    for (column, choices) in columns.into_iter().enumerate() {
        let Some(choices) = choices else { continue };
        let so_far = open.unwrap_or(choices);
        open = so_far.shared_with(choices).or_else(|| {
            runs.push(EntryRun { start, entry: so_far.pick() });
            start = column as u16;
            Some(choices)
        });
    }
    runs.push(EntryRun { start, entry: open.map_or(TableEntry::NO_WAY, Choices::pick) });
    runs
}

/// Set in a row's first byte if the rest of that byte is the width of packed entries, and not a count of runs.
const PACKED: u8 = 0x80;
/// Packed entries are read and written through a window of this many bytes.
const WINDOW_BYTES: usize = 4;

/// Each row has one of two forms, which the top bit of its first byte tells apart.
///
/// ```text
/// runs:    | 0 | n: 7 bits     | n entries of 1 byte | n - 1 starts of 2 bytes: the first run starts at 0 |
/// packed:  | 1 | width: 7 bits | an entry of `width` bits for each column, lowest bits first | padding    |
/// ```
#[derive(Clone, Debug)]
pub(super) struct CompressedRows {
    column_count: usize,
    offsets: Vec<u32>,
    bytes: Vec<u8>,
}

impl CompressedRows {
    pub fn new(column_count: usize) -> CompressedRows {
        CompressedRows { column_count, offsets: Vec::with_capacity(column_count), bytes: Vec::new() }
    }

    pub fn push(&mut self, runs: &[EntryRun]) {
        self.start_row();
        let width_bits = runs.iter().fold(1, |all, run| all | run.entry.0).ilog2() as usize + 1;
        let packed_bytes = self.column_count * width_bits / 8 + WINDOW_BYTES;
        if runs.len() < usize::from(PACKED) && width_bits <= 8 && 3 * runs.len() - 2 <= packed_bytes {
            self.bytes.push(runs.len() as u8);
            self.bytes.extend(runs.iter().map(|run| run.entry.0 as u8));
            self.bytes.extend(runs[1..].iter().flat_map(|run| run.start.to_le_bytes()));
            return;
        }
        self.bytes.push(PACKED | width_bits as u8);
        let body_start = self.bytes.len();
        self.bytes.resize(body_start + packed_bytes, 0);
        let ends = runs[1..].iter().map(|run| usize::from(run.start)).chain([self.column_count]);
        for (run, end) in runs.iter().zip(ends) {
            for bit in (usize::from(run.start)..end).map(|column| column * width_bits) {
                let window = (u32::from(run.entry.0) << (bit % 8)).to_le_bytes();
                self.bytes[body_start + bit / 8..].iter_mut().zip(window).for_each(|(byte, bits)| *byte |= bits);
            }
        }
    }

    /// Appends a row of `other` as it is.
    pub fn push_copy(&mut self, other: &CompressedRows, row: u16) {
        self.start_row();
        let row = usize::from(row);
        let end = other.offsets.get(row + 1).map_or(other.bytes.len(), |&end| end as usize);
        self.bytes.extend(&other.bytes[other.offsets[row] as usize..end]);
    }

    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
    }

    #[inline]
    pub fn get(&self, row: u16, column: u16) -> TableEntry {
        let offset = self.offsets[usize::from(row)] as usize;
        let (head, body) = (self.bytes[offset], &self.bytes[offset + 1..]);
        if head & PACKED == 0 {
            let (entries, rest) = body.split_at(head.into());
            let starts = &rest.as_chunks().0[..entries.len() - 1];
            TableEntry(entries[starts.partition_point(|&start| u16::from_le_bytes(start) <= column)].into())
        } else {
            let width_bits = usize::from(head & !PACKED);
            let bit = usize::from(column) * width_bits;
            let window = u32::from_le_bytes(*body[bit / 8..].first_chunk().expect("packed rows are padded"));
            TableEntry(((window >> (bit % 8)) & ((1 << width_bits) - 1)) as u16)
        }
    }

    /// A row, column by column.
    pub fn entries(&self, row: u16) -> impl Iterator<Item = TableEntry> {
        (0..self.column_count as u16).map(move |column| self.get(row, column))
    }

    pub fn heap_bytes(&self) -> usize {
        self.offsets.capacity() * size_of::<u32>() + self.bytes.capacity()
    }

    fn start_row(&mut self) {
        self.offsets.push(u32::try_from(self.bytes.len()).expect("the limit on a zone's rooms bounds its table"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_span_ties_and_the_rooms_own_column() {
        let [a, b] = [2, 3].map(|entry| Choices::only(TableEntry(entry)));
        let runs = cover([Some(a.or(b)), None, Some(a), Some(a.or(b)), Some(b)]);
        assert_eq!(runs, [EntryRun { start: 0, entry: TableEntry(2) }, EntryRun { start: 4, entry: TableEntry(3) }]);
    }

    #[test]
    fn rows_of_every_width_and_run_length_read_back() {
        let shapes = || (1..=16).flat_map(|width_bits| [1, 7, 8, 400, 1000].map(|length| (width_bits, length)));
        let row = |(width_bits, length): (u32, u32)| {
            (0..1000).map(move |column| TableEntry(((column / length + 1) * 40_503 % (1 << width_bits)) as u16))
        };
        let mut rows = CompressedRows::new(1000);
        shapes().for_each(|shape| rows.push(&cover(row(shape).map(|entry| Some(Choices::only(entry))))));
        for (index, shape) in shapes().enumerate() {
            assert!(rows.entries(index as u16).eq(row(shape)), "{shape:?}");
        }
    }
}

//! The ways in and out of a chunk. A tile's index within its chunk is called `local` here.

use crate::base::direction::{Dir, Dirs, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE};
use crate::rules::RoutingRules;
use crate::world::nav::NavChunk;

/// A stretch of a chunk's border, or the end of a link. A fence may make it a way in alone, or a way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SectorPortal {
    /// The direction that leads out. A link has none.
    pub side: Option<Dir>,
    /// The first and last tile's column and row.
    pub low: [u8; 2],
    pub high: [u8; 2],
}

impl SectorPortal {
    /// The middle tile's index in the chunk.
    pub fn middle(self) -> usize {
        let [x, y] = self.centre().map(usize::from);
        y * CHUNK_SIDE + x
    }

    fn centre(self) -> [u8; 2] {
        [0, 1].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    /// The offset from a tile to the portal's nearest one.
    #[inline]
    pub fn offset_from(self, local: usize) -> (i32, i32) {
        let along = |at: usize, axis: usize| i32::from((at as u8).max(self.low[axis]).min(self.high[axis])) - at as i32;
        (along(local % CHUNK_SIDE, 0), along(local / CHUNK_SIDE, 1))
    }

    #[inline]
    pub fn manhattan_from(self, local: usize) -> u32 {
        let (dx, dy) = self.offset_from(local);
        dx.unsigned_abs() + dy.unsigned_abs()
    }

    /// The same portal, but only its middle tile.
    pub fn narrowed(self) -> SectorPortal {
        SectorPortal { low: self.centre(), high: self.centre(), ..self }
    }

    /// Its tiles, by rows.
    pub fn rows(self) -> BitRows {
        let mut rows = [0; CHUNK_SIDE];
        self.tiles().for_each(|local| rows[local / CHUNK_SIDE] |= 1 << (local % CHUNK_SIDE));
        rows
    }

    pub fn tiles(self) -> impl Iterator<Item = usize> {
        let [xs, ys] = [0, 1].map(|axis| usize::from(self.low[axis])..=usize::from(self.high[axis]));
        ys.flat_map(move |y| xs.clone().map(move |x| y * CHUNK_SIDE + x))
    }
}

/// A chunk's portals: those of each side in order along the border, and then the links'. The chunk across a border has
/// the same portals on it, in the same order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectorPortals {
    pub all: Vec<SectorPortal>,
    /// Where each side's portals start in `all`, and where the links' do.
    pub starts: [u16; 5],
}

impl SectorPortals {
    /// The entry of `starts` for the links.
    pub const LINKS: usize = 4;

    /// Cuts each opening in the border into equal portals, as few as their greatest width allows.
    pub fn of(chunk: &NavChunk, rules: &RoutingRules) -> SectorPortals {
        let mut portals = SectorPortals::default();
        for side in Dirs::STRAIGHT.iter() {
            let place = |along: usize| {
                let local = NavChunk::border_tile(side, along);
                [local % CHUNK_SIDE, local / CHUNK_SIDE].map(|it| it as u8)
            };
            for opening in chunk.openings(side) {
                let (start, width) = (opening.start, opening.len());
                let parts = width.div_ceil(rules.portal_width_tiles);
                let cut = |part: usize| start + width * part / parts;
                let portal =
                    |part| SectorPortal { side: Some(side), low: place(cut(part)), high: place(cut(part + 1) - 1) };
                portals.all.extend((0..parts).map(portal));
            }
            portals.starts[side.index() + 1] = portals.all.len() as u16;
        }
        for y in 0..CHUNK_SIDE {
            let ends = set_bits((chunk.link_ends[y] & chunk.open[y]).into()).map(|x| [x as u8, y as u8]);
            portals.all.extend(ends.map(|at| SectorPortal { side: None, low: at, high: at }));
        }
        portals
    }

    /// The index among `beyond`, the portals of the chunk on that side, of the portal across the border from `index`.
    #[inline]
    pub fn across(&self, index: usize, side: Dir, beyond: &SectorPortals) -> Option<usize> {
        let opposite = side.opposite().index();
        let across = usize::from(beyond.starts[opposite]) + index - usize::from(self.starts[side.index()]);
        // Both sides of a border have the same portals, unless a snapshot was forged.
        (across < beyond.starts[opposite + 1].into()).then_some(across)
    }

    /// The index of the portal for the end of a link.
    pub fn link_at(&self, local: usize) -> Option<usize> {
        let first = usize::from(self.starts[SectorPortals::LINKS]);
        self.all[first..].binary_search_by_key(&local, |portal| portal.middle()).ok().map(|index| first + index)
    }
}

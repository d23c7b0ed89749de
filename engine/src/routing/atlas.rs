//! The lower level of the routing hierarchy: a court for each chunk, all from one version of a nav.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;

use super::court::{Court, Gates};
use crate::base::direction::Dirs;
use crate::base::grid::{Grid, TileIndex};
use crate::world::nav::{Nav, NavChunk};
use crate::world::prices::Prices;
use crate::world::terrain::{Link, Links};

/// A gate of the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct GateId {
    pub chunk: usize,
    pub gate: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Atlas {
    pub grid: Grid,
    pub courts: Vec<Arc<Court>>,
    /// By chunk, the low bits of the nav's version when its gates last changed.
    pub stamps: Vec<u16>,
    pub links: Arc<Links>,
    pub nav_version: u64,
    /// Counts the revisions.
    pub version: u64,
}

impl Atlas {
    /// The gate across the border from `id`, unless that is a link's.
    #[inline]
    pub fn across(&self, id: GateId) -> Option<GateId> {
        let gates = &self.courts[id.chunk].gates;
        let side = gates.all[id.gate].side?;
        let (dx, dy) = side.offset();
        let chunk = id.chunk.wrapping_add_signed(dx as isize + dy as isize * self.grid.chunks_x as isize);
        // Both sides of a border have the same gates, unless a snapshot was forged.
        let (starts, side_beyond) = (&self.courts.get(chunk)?.gates.starts, side.opposite().index());
        let gate = usize::from(starts[side_beyond]) + id.gate - usize::from(gates.starts[side.index()]);
        (gate < starts[side_beyond + 1].into()).then_some(GateId { chunk, gate })
    }

    /// The links that end at the gate `id`, each with the gate of its start.
    pub fn links_into(&self, id: GateId) -> impl Iterator<Item = (Link, GateId)> {
        let is_link = self.courts[id.chunk].gates.all[id.gate].side.is_none();
        is_link.then(|| self.links.entering(self.middle(id))).into_iter().flatten().filter_map(|link| {
            let chunk = link.from.chunk();
            Some((link, GateId { chunk, gate: self.courts[chunk].gates.link_at(link.from.local())? }))
        })
    }

    pub fn middle(&self, id: GateId) -> TileIndex {
        TileIndex::new(id.chunk, self.courts[id.chunk].gates.all[id.gate].middle())
    }
}

/// An atlas, and what it has yet to catch up with.
#[derive(Clone, Debug, Default)]
pub(super) struct AtlasUpkeep {
    pub atlas: Option<Arc<Atlas>>,
    pub is_wanted: bool,
    pub is_pending: bool,
    /// Chunks that changed since the last revision was requested.
    pub dirty: BTreeSet<usize>,
    /// Repricing goes round the chunks, and stops a whole round after the prices last changed.
    pub next_to_reprice: usize,
    pub left_to_reprice: usize,
    pub price_version: u64,
}

impl AtlasUpkeep {
    /// The revision that takes in all edits and about `units` of repricing, if there is anything to do.
    pub fn next_revision(&mut self, nav: &Nav, prices: &Arc<Prices>, units: u32) -> Option<Revision> {
        let count = nav.grid.chunk_count();
        let mut chunks = std::mem::take(&mut self.dirty);
        if std::mem::replace(&mut self.price_version, prices.version) != prices.version {
            self.left_to_reprice = count;
        }
        let Some(atlas) = &self.atlas else { return Some(Revision::new(nav, prices, None, 0..count)) };
        let mut spent = 0;
        while spent < units as usize && self.left_to_reprice > 0 {
            let chunk = self.next_to_reprice;
            if atlas.courts[chunk].is_priced || prices.page(chunk).is_some() {
                spent += atlas.courts[chunk].gates.all.len();
                chunks.insert(chunk);
            }
            (self.next_to_reprice, self.left_to_reprice) = ((chunk + 1) % count, self.left_to_reprice - 1);
        }
        (!chunks.is_empty()).then(|| Revision::new(nav, prices, Some(atlas.clone()), chunks))
    }
}

/// The next version of an atlas, in the making.
#[derive(Debug)]
pub(super) struct Revision {
    base: Option<Arc<Atlas>>,
    grid: Grid,
    links: Arc<Links>,
    prices: Arc<Prices>,
    nav_version: u64,
    /// Each chunk to revise, and its index in `models`. Unpriced chunks that share a nav chunk share a court.
    chunks: Vec<(usize, usize)>,
    models: Vec<(usize, Arc<NavChunk>)>,
    built: Vec<Arc<Court>>,
    pub units: u32,
}

impl Revision {
    fn new(
        nav: &Nav,
        prices: &Arc<Prices>,
        base: Option<Arc<Atlas>>,
        chunks: impl IntoIterator<Item = usize>,
    ) -> Revision {
        let (mut models, mut shared, mut units) = (Vec::new(), FxHashMap::default(), 0);
        let mut model_of = |chunk: usize| {
            let mut add = || {
                models.push((chunk, nav.chunk(chunk).clone()));
                models.len() - 1
            };
            let is_free = prices.page(chunk).is_none();
            // Sharing is a cache, so the charge goes by what the chunk holds.
            let is_plain = is_free && nav.chunk(chunk).ways.iter().all(|&ways| Dirs(ways) == nav.grid.moves.dirs());
            units += if is_plain { 1 } else { Gates::of(nav.chunk(chunk)).all.len() as u32 };
            if is_free { *shared.entry(Arc::as_ptr(nav.chunk(chunk))).or_insert_with(add) } else { add() }
        };
        let chunks = chunks.into_iter().map(|chunk| (chunk, model_of(chunk))).collect();
        let (grid, links, prices) = (nav.grid.clone(), nav.links.clone(), prices.clone());
        Revision { base, grid, links, prices, nav_version: nav.version, chunks, models, built: Vec::new(), units }
    }

    pub fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let left = &self.models[self.built.len()..];
        let share = &left[..left.len().div_ceil(ticks_left as usize)];
        let build = |index: usize| Arc::new(Court::new(&self.grid, share[index].0, &share[index].1, &self.prices));
        let courts = executor.map(share.len(), build);
        self.built.extend(courts);
    }

    pub fn finish(mut self, executor: &Executor) -> Atlas {
        self.advance(executor, 1);
        let stamp = self.nav_version as u16;
        let (mut courts, mut stamps, version) = match &self.base {
            Some(base) => (base.courts.clone(), base.stamps.clone(), base.version + 1),
            None => (vec![self.built[0].clone(); self.chunks.len()], vec![stamp; self.chunks.len()], 0),
        };
        for (chunk, model) in self.chunks {
            if courts[chunk].gates != self.built[model].gates {
                stamps[chunk] = stamp;
            }
            courts[chunk] = self.built[model].clone();
        }
        Atlas { grid: self.grid, courts, stamps, links: self.links, nav_version: self.nav_version, version }
    }
}

//! One chunk of the portal graph: its portals, a flow field to each, and the costs between them.
//!
//! A sector is a pure function of its [`SectorSource`], and makes each part when that is first read. So only the fields
//! that somebody walks take time and memory, and whether a part was made yet shows in no result.

use std::sync::OnceLock;

use smallvec::SmallVec;
use throng_shaders::distance::{FAR, FloodNode, PageFlood, WasteLimits};

use super::portal::{SectorPortal, SectorPortals};
use super::source::SectorSource;
use super::waves::{self, Costs, WaveWalks};
use crate::base::direction::{Dirs, Moves};
use crate::base::grid::{BitRows, CHUNK_SIDE};
use crate::base::step_cost;
use crate::routing::flood_domain::waste_limits;
use crate::routing::flow_cell::{FlowCell, FlowPages};
use crate::rules::RoutingRules;

#[derive(Debug)]
pub(crate) struct Sector {
    pub portals: SectorPortals,
    /// By portal, the cost of the step in through it, or [`FAR`] if a fence bars that.
    pub entry_costs: Vec<u32>,
    /// Whether prices went into it.
    pub is_priced: bool,
    /// How much worse than the best an exit may be and still be taken. It grows with the traffic.
    pub slack: u32,
    /// By portal, one page that leads out through it.
    pages: Box<[OnceLock<FlowPages>]>,
    walks: OnceLock<Walks>,
    /// None under version 1, where all parts are made at once and stored as they are.
    maker: Option<PartMaker>,
}

/// A *walk* leads from the middle of one portal, its entry, to that of another, its exit, without leaving the chunk. A portal
/// by which a fence lets nobody out is the exit of no walk.
#[derive(Debug)]
struct Walks {
    /// By exit and then by entry, the cost of the walk or [`FAR`]. A table's search reads it this way.
    by_exit: Vec<u32>,
    /// The same by entry and then by exit, as a look-up reads it.
    by_entry: Vec<u32>,
}

#[derive(Debug)]
struct PartMaker {
    source: SectorSource,
    limits: WasteLimits,
    /// The moves by which the way along a portal to its middle is measured.
    portal_moves: Moves,
    /// By region, its *piece*: a number that those regions share between which walks lead both ways.
    piece_of_region: SmallVec<[u16; 8]>,
    piece_of_portal: SmallVec<[Option<u16>; 16]>,
}

impl Sector {
    pub fn new(source: SectorSource, rules: &RoutingRules) -> Sector {
        let portals = SectorPortals::of(&source.chunk, rules);
        let entry_cost = |portal: &SectorPortal| {
            let (weight, price) = (source.chunk.weight(portal.middle()), source.price_page()[portal.middle()]);
            let ways_in = Dirs(source.chunk.ways_in()[portal.middle()]);
            portal
                .side
                .map_or(0, |side| if ways_in.has(side) { step_cost(weight, price, side.opposite()) } else { FAR })
        };
        let mut sector = Sector {
            entry_costs: portals.all.iter().map(entry_cost).collect(),
            is_priced: source.prices.is_some(),
            slack: (source.price_sum() / rules.price_per_slack).clamp(rules.least_slack, rules.most_slack),
            pages: portals.all.iter().map(|_| OnceLock::new()).collect(),
            walks: OnceLock::new(),
            maker: None,
            portals,
        };
        let mut maker = PartMaker {
            limits: waste_limits(rules),
            portal_moves: if rules.demand.is_some() { source.moves } else { Moves::Four },
            piece_of_region: source.chunk.joined_regions(),
            piece_of_portal: SmallVec::new(),
            source,
        };
        maker.piece_of_portal = sector.portals.all.iter().map(|portal| maker.piece(portal.middle())).collect();
        if rules.demand.is_some() {
            sector.maker = Some(maker);
        } else {
            sector.walks = Walks::new(sector.flood_all(&maker), sector.portals.all.len()).into();
        }
        sector
    }

    /// A sector of version 1, as it was stored.
    pub fn of_parts(
        portals: SectorPortals,
        [entry_costs, costs_by_exit]: [Vec<u32>; 2],
        pages: Vec<FlowPages>,
        (is_priced, slack): (bool, u32),
    ) -> Sector {
        let (walks, pages) =
            (Walks::new(costs_by_exit, pages.len()).into(), pages.into_iter().map(Into::into).collect());
        Sector { portals, entry_costs, is_priced, slack, pages, walks, maker: None }
    }

    /// Whether a search of the portal graph finds the same in both.
    pub fn has_costs_of(&self, other: &Sector) -> bool {
        (&self.portals, &self.entry_costs) == (&other.portals, &other.entry_costs)
            && self.costs_by_exit() == other.costs_by_exit()
    }

    /// The way from the tile with the index `local` to a portal.
    #[inline]
    pub fn flow_cell(&self, portal: usize, local: usize) -> FlowCell {
        self.page(portal).get(0, local)
    }

    #[inline]
    pub fn page(&self, portal: usize) -> &FlowPages {
        self.pages[portal].get_or_init(|| self.maker().flood(self.portals.all[portal], &mut PageFlood::default()))
    }

    /// The page to a portal, if there is such a portal and the page has been made.
    #[inline(always)]
    pub fn page_at_hand(&self, portal: usize) -> Option<&FlowPages> {
        self.pages.get(portal)?.get()
    }

    pub fn costs_by_exit(&self) -> &[u32] {
        &self.walks().by_exit
    }

    /// Each portal from which a walk leads to `exit`, itself included, and the cost of that walk.
    #[inline]
    pub fn walks_to(&self, exit: usize) -> impl Iterator<Item = (usize, u32)> {
        let count = self.portals.all.len();
        self.costs_by_exit()[exit * count..][..count].iter().copied().enumerate().filter(|&(_, cost)| cost != FAR)
    }

    /// The cost of the walk from `entry` to each portal, or [`FAR`].
    #[inline]
    pub fn walks_from(&self, entry: usize) -> &[u32] {
        &self.walks().by_entry[entry * self.portals.all.len()..][..self.portals.all.len()]
    }

    /// Whether some walks may have no way back.
    pub fn has_fences(&self) -> bool {
        self.maker.as_ref().is_some_and(|maker| maker.source.chunk.has_fences())
    }

    /// What it would cost to walk from a tile out through each portal if all ground were usual, or [`FAR`].
    pub fn walks_from_tile(&self, local: usize) -> Costs {
        let maker = self.maker();
        let exits = self.portals.all.iter().map(|&portal| maker.lets_out(portal).then(|| portal.middle() as u16));
        maker.waves(WaveWalks::FromStarts, &rows_of(local), exits)
    }

    /// The same from each portal to the nearest of these tiles.
    pub fn walks_to_tiles(&self, tiles: &BitRows) -> Costs {
        self.maker().waves(WaveWalks::ToStarts, tiles, self.portals.all.iter().map(|it| Some(it.middle() as u16)))
    }

    /// The portals from which a walk leads to a tile.
    pub fn portals_leading_to(&self, local: usize) -> impl Iterator<Item = usize> + use<> {
        (0..).zip(self.walks_to_tiles(&rows_of(local))).filter(|&(_, cost)| cost != FAR).map(|(portal, _)| portal)
    }

    /// Whether a walk within the chunk leads from a tile to any of these.
    pub fn leads(&self, from: usize, tiles: &BitRows) -> bool {
        self.maker().waves(WaveWalks::ToStarts, tiles, [Some(from as u16)])[0] != FAR
    }

    /// Whether walks within the chunk lead from one tile to the other, and back.
    pub fn joins(&self, from: usize, to: usize) -> bool {
        self.maker().piece(from).is_some_and(|piece| self.maker().piece(to) == Some(piece))
    }

    /// The portals from which walks lead to `exit` and back, itself included.
    pub fn portals_joined_to(&self, exit: usize) -> impl Iterator<Item = usize> {
        (0..self.portals.all.len()).filter(move |&entry| match &self.maker {
            Some(maker) => maker.piece_of_portal[entry] == maker.piece_of_portal[exit],
            None => self.walks_from(entry)[exit] != FAR,
        })
    }

    pub fn holds_chunk(&self) -> bool {
        self.maker.is_some()
    }

    /// About the memory of the parts that have been made.
    pub fn bytes(&self) -> usize {
        let pages = self.pages.iter().filter_map(OnceLock::get).map(|page| page.as_bytes().len());
        let walks = self.walks.get().map_or(0, |walks| 2 * size_of_val(&walks.by_exit[..]));
        size_of::<Sector>() + size_of_val(&*self.pages) + walks + pages.sum::<usize>()
    }

    #[inline]
    fn walks(&self) -> &Walks {
        self.walks.get_or_init(|| {
            let maker = self.maker();
            let is_usual = !self.is_priced && maker.source.chunk.has_usual_costs();
            Walks::new(if is_usual { self.wave_all(maker) } else { self.flood_all(maker) }, self.portals.all.len())
        })
    }

    /// The costs by exit, from a flood for each. Their pages are kept.
    fn flood_all(&self, maker: &PartMaker) -> Vec<u32> {
        let (mut costs, mut flood) = (Vec::with_capacity(self.portals.all.len().pow(2)), PageFlood::default());
        for (&exit, page) in self.portals.all.iter().zip(&self.pages) {
            let made = maker.flood(exit, &mut flood);
            page.get_or_init(|| made);
            costs.extend(self.portals.all.iter().map(|&entry| maker.walk(entry, exit, flood.distance(entry.middle()))));
        }
        costs
    }

    /// The costs by exit, from waves.
    fn wave_all(&self, maker: &PartMaker) -> Vec<u32> {
        let (portals, has_fences) = (&self.portals.all, self.has_fences());
        let mut costs = Vec::with_capacity(portals.len().pow(2));
        for (&exit, piece) in portals.iter().zip(&maker.piece_of_portal) {
            let may_lead = |other| maker.lets_out(exit) && (other == piece || has_fences);
            let end = |(entry, other): (&SectorPortal, _)| may_lead(other).then(|| entry.middle() as u16);
            let found =
                maker.waves(WaveWalks::ToStarts, &exit.rows(), portals.iter().zip(&maker.piece_of_portal).map(end));
            costs.extend(portals.iter().zip(found).map(|(&entry, cost)| maker.walk(entry, exit, cost)));
        }
        costs
    }

    #[inline]
    fn maker(&self) -> &PartMaker {
        self.maker.as_ref().expect("a sector of version 1 has all its parts")
    }

    /// Of the portals that a tile reaches within the chunk, and that reach it, the first with the lowest score.
    #[inline]
    pub fn best_reachable_portal(&self, local: usize, score: impl Fn(SectorPortal) -> u32) -> Option<usize> {
        let piece = self.maker.as_ref().map(|maker| (maker.piece(local), &maker.piece_of_portal[..]));
        let reaches = |&index: &usize| match piece {
            Some((piece, piece_of_portal)) => piece.is_some() && piece_of_portal[index] == piece,
            None => self.flow_cell(index, local) != FlowCell::NONE,
        };
        let among_reached =
            || (0..self.portals.all.len()).filter(reaches).min_by_key(|&index| score(self.portals.all[index]));
        // The best of all can nearly always be reached, so try that first.
        self.best_portal(&score).filter(reaches).or_else(among_reached)
    }

    /// The first portal with the lowest score.
    #[inline]
    pub fn best_portal(&self, score: impl Fn(SectorPortal) -> u32) -> Option<usize> {
        // With the score in the high half and the index in the low one, the minimum takes no branch.
        let scored = (0..).zip(&self.portals.all).map(|(index, &portal)| u64::from(score(portal)) << u32::BITS | index);
        scored.min().map(|lowest| lowest as u32 as usize)
    }
}

/// One tile, by rows.
fn rows_of(local: usize) -> BitRows {
    std::array::from_fn(|y| u32::from(y == local / CHUNK_SIDE) << (local % CHUNK_SIDE))
}

impl Walks {
    fn new(by_exit: Vec<u32>, count: usize) -> Walks {
        Walks {
            by_entry: (0..by_exit.len()).map(|index| by_exit[index % count * count + index / count]).collect(),
            by_exit,
        }
    }
}

impl PartMaker {
    #[inline]
    fn piece(&self, local: usize) -> Option<u16> {
        self.source.chunk.region(local).map(|region| self.piece_of_region[usize::from(region)])
    }

    #[inline]
    fn lets_out(&self, portal: SectorPortal) -> bool {
        portal.side.is_none_or(|side| Dirs(self.source.chunk.ways[portal.middle()]).has(side))
    }

    fn waves(&self, walks: WaveWalks, starts: &BitRows, ends: impl IntoIterator<Item = Option<u16>>) -> Costs {
        let ends: SmallVec<[_; 16]> = ends.into_iter().collect();
        waves::costs(&self.source.chunk, self.source.moves, walks, starts, &ends)
    }

    #[inline(never)]
    fn flood(&self, exit: SectorPortal, flood: &mut PageFlood) -> FlowPages {
        let (chunk, lets_out) = (&self.source.chunk, self.lets_out(exit));
        let ends: SmallVec<[FloodNode; CHUNK_SIDE]> =
            exit.tiles().filter(|_| lets_out).map(|local| FloodNode::new(0, local)).collect();
        let mut cells = flood.run(&self.source, &ends, self.limits);
        // The way does not end on the portal: it leads out, straight or diagonally. A diagonal past a fence could come out
        // where the portal does not lead.
        for local in ends.iter().map(|end| end.local()) {
            let ways = Dirs(chunk.ways[local]) & !chunk.fenced(local);
            let outward = |side| ways.iter().filter(|dir| dir.parts().contains(&side)).collect();
            cells[local] = exit.side.map_or(FlowCell::LINK, |side| FlowCell::toward(side, outward(side))).0;
        }
        let mut page = FlowPages::with_capacity(self.source.moves, 1);
        page.0.push(&cells);
        page
    }

    /// The cost of a walk, given that to the exit's nearest tile. The next chunk's walk starts from its middle.
    fn walk(&self, entry: SectorPortal, exit: SectorPortal, to_nearest: u32) -> u32 {
        let cost = |portal: SectorPortal| waves::open_cost(self.portal_moves, portal.offset_from(entry.middle()));
        if to_nearest == FAR { FAR } else { to_nearest + cost(exit.narrowed()) - cost(exit) }
    }
}

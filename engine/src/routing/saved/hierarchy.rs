//! Atlases and tables in a snapshot.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_shaders::distance::FAR;

use super::{read_links, read_window};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::Slab;
use crate::base::direction::{Dir, Heading};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::routing::atlas::{Atlas, AtlasUpkeep};
use crate::routing::court::{Court, Gate, Gates, MOST_SLACK, transposed};
use crate::routing::directory::{Directory, Listing};
use crate::routing::flow_cell::FlowPages;
use crate::routing::table::{Piece, THERE, Table};
use crate::rules::RoutingRules;
use crate::world::nav::NavId;
use crate::world::terrain::Links;

/// A link on every tile, and a gate on every tile of the border.
const MOST_GATES: usize = CHUNK_TILES + 4 * CHUNK_SIDE;

/// Numbers courts as they are first written. Open ground and the versions of an atlas repeat them many times.
#[derive(Default)]
pub(super) struct CourtWriter {
    by_content: FxHashMap<Arc<Court>, usize>,
    /// Saves hashing a shared court again.
    by_address: FxHashMap<*const Court, (Arc<Court>, usize)>,
}

impl CourtWriter {
    fn write(&mut self, court: &Arc<Court>, out: &mut Writer) {
        let count = self.by_content.len();
        let find = || (court.clone(), *self.by_content.entry(court.clone()).or_insert(count));
        let number = self.by_address.entry(Arc::as_ptr(court)).or_insert_with(find).1;
        out.put(&number);
        if number == count {
            write_gates(&court.gates.all, out);
            out.raw(&court.entry_costs);
            out.raw(&court.costs);
            court.flow_cells.write(out);
            out.put(&(court.is_priced, court.slack));
        }
    }
}

#[derive(Default)]
pub(super) struct CourtReader(Vec<Arc<Court>>);

impl CourtReader {
    fn read(&mut self, input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<Court>> {
        let number: usize = input.take()?;
        if number == self.0.len() {
            let all = read_gates(input)?;
            let (count, side) = (all.len(), |gate: &Gate| gate.side.map_or(4, Dir::index));
            require(all.is_sorted_by_key(side), "a chunk's gates")?;
            let starts = std::array::from_fn(|index| all.partition_point(|gate| side(gate) < index) as u16);
            let (entry_costs, costs) = (read_costs(input, count)?, read_costs(input, count * count)?);
            self.0.push(Arc::new(Court {
                gates: Gates { all, starts },
                entry_costs,
                costs_by_start: transposed(&costs, count),
                costs,
                flow_cells: FlowPages::read(input, grid.moves, count)?,
                is_priced: input.take()?,
                slack: input.take_if("a court's slack", |&slack| slack <= MOST_SLACK)?,
            }));
        }
        self.0.get(number).cloned().ok_or(Damage("a court's number"))
    }
}

impl Atlas {
    pub(super) fn write(&self, courts: &mut CourtWriter, out: &mut Writer) {
        self.courts.iter().for_each(|court| courts.write(court, out));
        out.raw(&self.stamps);
        self.links.write(out);
        out.put(&(self.nav_version, self.version));
    }

    pub(super) fn read(input: &mut Reader<'_>, grid: &Grid, courts: &mut CourtReader) -> Decoded<Arc<Atlas>> {
        Ok(Arc::new(Atlas {
            grid: grid.clone(),
            courts: (0..grid.chunk_count()).map(|_| courts.read(input, grid)).collect::<Decoded<_>>()?,
            stamps: input.raw_vec(grid.chunk_count())?,
            links: Arc::new(Links::read(input, grid)?),
            nav_version: input.counter()?,
            version: input.counter()?,
        }))
    }
}

impl AtlasUpkeep {
    pub(super) fn write(&self, courts: &mut CourtWriter, out: &mut Writer) {
        out.option(self.atlas.as_ref(), |atlas, out| atlas.write(courts, out));
        out.put(&(self.is_wanted, self.is_pending, &self.dirty));
        out.put(&(self.next_to_reprice, self.left_to_reprice, self.price_version));
    }

    pub(super) fn read(input: &mut Reader<'_>, grid: &Grid, courts: &mut CourtReader) -> Decoded<AtlasUpkeep> {
        Ok(AtlasUpkeep {
            atlas: input.option(|input| Atlas::read(input, grid, courts))?,
            is_wanted: input.take()?,
            is_pending: input.take()?,
            dirty: input.chunks(grid)?.into_iter().collect(),
            next_to_reprice: input.take_if("a round of repricing", |&next| next < grid.chunk_count())?,
            left_to_reprice: input.take_if("a round of repricing", |&left| left <= grid.chunk_count())?,
            price_version: input.take()?,
        })
    }
}

impl Table {
    pub(super) fn write(&self, out: &mut Writer) {
        out.put(&self.window);
        for pair in self.chunks.windows(2) {
            let entries = pair[0].0 as usize..pair[1].0 as usize;
            out.put(&pair[0].1);
            write_gates(&self.gates[entries.clone()], out);
            out.raw(&self.exits[entries.clone()]);
            out.raw(&self.costs[entries]);
        }
        out.put(&(&self.links.0, self.atlas_version, self.nav_version));
    }

    pub(super) fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Arc<Table>> {
        let window = read_window(input, grid)?;
        let (mut chunks, mut gates, mut exits, mut costs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..window.len() {
            chunks.push((gates.len() as u32, input.take()?));
            let own_gates = read_gates(input)?;
            let own_exits: Vec<u16> = input.raw_vec(own_gates.len())?;
            require(own_exits.iter().all(|&exit| exit >= THERE || usize::from(exit) < own_gates.len()), "an exit")?;
            costs.extend(read_costs(input, own_gates.len())?);
            exits.extend(own_exits);
            gates.extend(own_gates);
        }
        chunks.push((gates.len() as u32, 0));
        let (links, (atlas_version, nav_version)) = (read_links(input, grid)?, input.take()?);
        Ok(Arc::new(Table { window, chunks, exits, costs, gates, links, atlas_version, nav_version }))
    }
}

impl Directory {
    pub(super) fn write(&self, out: &mut Writer) {
        self.listings.write(out, |it, out| {
            out.put(&(it.nav, it.piece, it.parent, it.turn, it.turns_passed, it.parent_version));
            out.option(it.table.as_deref(), Table::write);
        });
    }

    pub(super) fn read(
        input: &mut Reader<'_>,
        grid: &Grid,
        rules: &RoutingRules,
        has_atlas: impl Fn(NavId) -> bool,
    ) -> Decoded<Directory> {
        let read_listing = |input: &mut Reader<'_>| {
            Ok(Listing {
                nav: input.take_if("a table's atlas", |&nav| has_atlas(nav))?,
                piece: input
                    .take_if("a district", |it: &Piece| it.level <= Piece::HIGHEST_LEVEL && grid.has(it.anchor))?,
                parent: input.take()?,
                turn: input.take()?,
                turns_passed: input.take_if("a table's turn", |&turns| turns < rules.fine_table_turns)?,
                parent_version: input.take()?,
                table: input.option(|input| Table::read(input, grid))?,
                holds: 0,
            })
        };
        let listings = Slab::read(input, read_listing)?;
        let mut directory = Directory { listings: listings.clone(), by_piece: Default::default() };
        for (key, &Listing { nav, piece, parent, .. }) in listings.iter() {
            require(directory.by_piece.insert((nav, piece), key).is_none(), "a district")?;
            if let Some(parent) = parent {
                let is_above = |it: &&mut Listing| (it.nav, it.piece.level) == (nav, piece.level + 1);
                directory.listings.get_mut(parent).filter(is_above).ok_or(Damage("a table's parent"))?.holds += 1;
            }
        }
        Ok(directory)
    }
}

fn write_gates(gates: &[Gate], out: &mut Writer) {
    out.list(gates, |Gate { side, low, high }, out| {
        out.raw(&[Heading::new(*side).0, low[0], low[1], high[0], high[1]])
    });
}

fn read_gates(input: &mut Reader<'_>) -> Decoded<Vec<Gate>> {
    let gates = input.list(|input| {
        let [side, left, top, right, bottom]: [u8; 5] = input.raw()?;
        let is_in_chunk = left <= right && top <= bottom && usize::from(right.max(bottom)) < CHUNK_SIDE;
        require(is_in_chunk && (side < 4 || Heading(side) == Heading::LINK), "a gate")?;
        Ok(Gate { side: Heading(side).dir(), low: [left, top], high: [right, bottom] })
    })?;
    require(gates.len() <= MOST_GATES, "a chunk's gates").map(|()| gates)
}

fn read_costs(input: &mut Reader<'_>, count: usize) -> Decoded<Vec<u32>> {
    let costs: Vec<u32> = input.raw_vec(count)?;
    require(costs.iter().all(|&cost| cost <= FAR), "a walk's cost").map(|()| costs)
}

//! Derives one chunk of a nav from the world.
//!
//! The chunk and a halo around it are read into rows of bits, so that clearance, steps and narrow passages take a few
//! word operations for a whole row. That square is the [*span*](super::span).

use std::array::from_fn;
use std::sync::Arc;

use throng_shaders::labels::{Joins, Labels, NONE};

use super::chunk::{NO_REGION, TileCosts};
use super::fences::SpanFences;
use super::span::{HALO, Rows, SPAN, add_direction, clearance, inner, shifted, span};
use super::{NavChunk, TileFlags};
use crate::base::STEP_COST;
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES, SIDE, TileIndex, body_bounds};
use crate::world::terrain::{Abilities, Footing, Ground, GroundChunk, GroundFlags, World};
use crate::{Team, Tile};

/// Gives the tiles of a chunk that agents bar, if any.
pub(crate) type Barred<'a> = &'a (dyn Fn(usize) -> Option<BitRows> + Sync);

/// All that a view's chunks are derived from.
#[derive(Clone, Copy)]
pub(super) struct ChunkSource<'a> {
    pub world: &'a World,
    pub abilities: &'a Abilities,
    pub team: Option<Team>,
    pub barred: Barred<'a>,
}

/// A chunk that lacks only its regions.
pub(super) struct UnlabelledChunk {
    pub joins: Joins,
    chunk: Arc<NavChunk>,
}

impl UnlabelledChunk {
    pub fn new(source: ChunkSource<'_>, chunk: usize) -> UnlabelledChunk {
        let (world, size, tiles) = (source.world, source.abilities.size, SpanTiles::new(source, chunk));
        let fences = source.abilities.fences(world).and_then(|all| SpanFences::new(all, &world.grid, chunk, size));
        let anchors = |rows: Rows| {
            let clear = clearance(rows, size, size);
            fences.as_ref().map_or(clear, |fences| from_fn(|y| clear[y] & fences.is_whole[y]))
        };
        let walkable = anchors(tiles.walkable);
        let stands = anchors(from_fn(|y| tiles.walkable[y] & !tiles.marked[y]));
        let open = anchors(from_fn(|y| (tiles.walkable[y] | tiles.breachable[y]) & !tiles.barred[y]));
        if inner(&open) == [0; CHUNK_SIDE] && inner(&walkable) == [0; CHUNK_SIDE] {
            return UnlabelledChunk { joins: Joins::default(), chunk: NavChunk::closed() };
        }

        let mut built = NavChunk { open: inner(&open), stands: inner(&stands), ..NavChunk::new_closed() };
        let tight = inner(&widened(&narrow(&walkable, fences.as_ref()), Dirs::STRAIGHT));
        built.link_ends = inner(&tiles.link_ends);
        let near_links = inner(&widened(&tiles.link_ends, Moves::Eight.dirs()));
        let mut steps = [0; CHUNK_TILES];
        let clear = from_fn(|y| open[y] & stands[y]);
        for dir in world.grid.moves.dirs().iter() {
            // Walls are breached head on, never by a diagonal.
            let routable = if dir.is_diagonal() { &clear } else { &open };
            add_direction(&mut built.ways, dir, &leading(dir, routable, routable));
            add_direction(&mut steps, dir, &leading(dir, &walkable, &stands));
        }
        built.fences = fences.as_ref().and_then(|it| it.apply(&open, &mut built.ways, &mut steps)).map(Box::new);
        for (y, tile_flags) in built.tile_flags.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().enumerate() {
            let (steps, ways) = (&steps.as_chunks::<CHUNK_SIDE>().0[y], &built.ways.as_chunks::<CHUNK_SIDE>().0[y]);
            *tile_flags =
                from_fn(|x| TileFlags::new(steps[x], ways[x], tight[y] & 1 << x != 0, near_links[y] & 1 << x != 0));
        }
        for (flags, &one_way) in built.tile_flags.iter_mut().zip(built.fences.iter().flat_map(|it| &it.one_way_steps)) {
            *flags = flags.with_one_way_steps(one_way != 0);
        }
        tiles.weigh(&mut built, size, source.team.and_then(|team| world.danger(team, chunk)));
        let mut joins = joins(world.chunk(chunk), built.open);
        for (local, &fenced) in built.fences.iter().flat_map(|it| &it.fenced).enumerate() {
            let (x, y) = (local % CHUNK_SIDE, local / CHUNK_SIDE);
            joins.east[y] &= !(u32::from(Dirs(fenced).has(Dir::EAST)) << x);
            joins.south[y] &= !(u32::from(Dirs(fenced).has(Dir::SOUTH)) << x);
        }
        built.has_cuts = joins.east.iter().chain(&joins.south).any(|&row| row != u32::MAX);
        UnlabelledChunk { joins, chunk: Arc::new(built) }
    }

    /// Numbers the regions that the labelling of [`UnlabelledChunk::joins`] found.
    pub fn label(&mut self, labels: &Labels) {
        // The shared closed chunk has none.
        let Some(chunk) = Arc::get_mut(&mut self.chunk) else { return };
        // Most tiles have the label of the one before, so remember that label and its region.
        let (mut last, mut regions) = ((NONE, NO_REGION), [NO_REGION; CHUNK_TILES]);
        for (local, &label) in labels.iter().enumerate() {
            if label != last.0 {
                let is_first = usize::from(label) == local;
                let known = regions.get(usize::from(label)).copied().unwrap_or(NO_REGION);
                last = (label, if is_first { chunk.region_count } else { known });
                chunk.region_count += u16::from(is_first);
            }
            regions[local] = last.1;
        }
        chunk.regions = (chunk.region_count > 1).then(|| Box::new(regions));
    }

    pub fn finish(self) -> Arc<NavChunk> {
        self.chunk
    }
}

impl ChunkSource<'_> {
    /// The ground of a chunk whose whole span is uniform, and has no door, link, fence, danger or agent in the way.
    pub fn plain_ground(self, chunk: usize) -> Option<Ground> {
        let ChunkSource { world, team, barred, .. } = self;
        let GroundChunk::Uniform(ground) = *world.chunk(chunk) else { return None };
        let span = span(&world.grid, chunk);
        let is_plain = |near: usize| {
            matches!(*world.chunk(near), GroundChunk::Uniform(other) if other == ground)
                && world.links.ends_in(near).next().is_none()
                && world.fences.page(near).is_none()
                && barred(near).is_none()
        };
        (world.grid.holds(span)
            && !ground.flags.contains(GroundFlags::DOOR)
            && team.is_none_or(|team| world.danger(team, chunk).is_none())
            && world.grid.chunks_in(span).all(is_plain))
        .then_some(ground)
    }

    /// Whether a source of the same class is sure to give the same chunk.
    pub fn agrees_with(self, other: ChunkSource<'_>, chunk: usize) -> bool {
        let (world, span) = (self.world, span(&self.world.grid, chunk));
        let opens_alike = |(door, key)| {
            self.abilities.has_key(key) == other.abilities.has_key(key) || !span.contains(world.grid.tile(door))
        };
        let is_alike = |near: usize| {
            world.doors_in(near).all(opens_alike)
                && (self.team == other.team || (self.barred)(near) == (other.barred)(near))
                && (self.team.is_some() == other.team.is_some() || !world.chunk(near).has_marks())
        };
        let danger = |team: Option<Team>| world.danger(team?, chunk);
        danger(self.team) == danger(other.team) && world.grid.chunks_in(span).all(is_alike)
    }
}

/// What each tile of the span is to a body of one tile. Those outside the world are closed.
struct SpanTiles {
    walkable: Rows,
    breachable: Rows,
    marked: Rows,
    /// Marks and agents that routes go round.
    barred: Rows,
    link_ends: Rows,
    costs: [[u8; SPAN]; SPAN],
}

impl SpanTiles {
    fn new(ChunkSource { world, abilities, team, barred }: ChunkSource<'_>, chunk: usize) -> SpanTiles {
        let span = span(&world.grid, chunk);
        let none = [0; SPAN];
        let costs = [[0; SPAN]; SPAN];
        let mut tiles =
            SpanTiles { walkable: none, breachable: none, marked: none, barred: none, link_ends: none, costs };
        let place = |tile: Tile| ((tile.x - span.low().x) as usize, (tile.y - span.low().y) as usize);
        let is_barrable = abilities.collides && team.is_some();
        for near in world.grid.chunks_in(span) {
            let (part, ground) = (span.clamped(world.grid.chunk_bounds(near)), world.chunk(near));
            let (left, top) = place(part.low());
            let (first_x, width) = ((part.low().x % SIDE) as usize, (part.high().x - part.low().x) as usize + 1);
            let barred = barred(near).filter(|_| is_barrable).unwrap_or_default();
            for (row, y) in (top..).zip((part.low().y % SIDE) as usize..=(part.high().y % SIDE) as usize) {
                let (mut walkable, mut breachable, mut marked) = (0, 0, 0);
                for (run, ground) in ground.runs(y, first_x..first_x + width) {
                    let tile_index = || TileIndex::new(near, y * CHUNK_SIDE + run.start);
                    let (rows, cost) = match abilities.footing(world, ground, tile_index) {
                        Footing::Closed => continue,
                        Footing::Walk(cost) => (&mut walkable, cost),
                        Footing::Breach(cost) => (&mut breachable, cost),
                    };
                    let column = left + run.start - first_x;
                    let bits = ((1u64 << run.len()) - 1) << column;
                    *rows |= bits;
                    marked |= if ground.flags.contains(GroundFlags::MARKED) && abilities.collides { bits } else { 0 };
                    tiles.costs[row][column..][..run.len()].fill(cost);
                }
                tiles.walkable[row] |= walkable;
                tiles.breachable[row] |= breachable;
                tiles.marked[row] |= marked;
                let agents = (u64::from(barred[y] >> first_x) & ((1 << width) - 1)) << left;
                tiles.barred[row] |= agents | if is_barrable { marked } else { 0 };
            }
            for end in world.links.ends_in(near).map(|end| world.grid.tile(end)).filter(|&end| span.contains(end)) {
                let (column, row) = place(end);
                tiles.link_ends[row] |= 1 << column;
            }
        }
        tiles
    }

    /// Fills in the costs of a chunk. A large body goes by the costliest tile under it.
    fn weigh(&self, chunk: &mut NavChunk, size: u8, danger: Option<&[i8; CHUNK_TILES]>) {
        let mut slowness = [0; CHUNK_TILES];
        for (y, slowness) in slowness.chunks_exact_mut(CHUNK_SIDE).enumerate() {
            for under in body_bounds(Tile::new(HALO, HALO + y as i32, 0), size).tiles() {
                for (slowness, &cost) in slowness.iter_mut().zip(&self.costs[under.y as usize][under.x as usize..]) {
                    *slowness = cost.max(*slowness);
                }
            }
        }
        chunk.is_slow = slowness.iter().fold(0, |highest, &slowness| slowness.max(highest)) > 1;
        let mut weights = slowness.map(|slowness| u16::from(slowness) * STEP_COST);
        for (weight, &quarter_steps) in weights.iter_mut().zip(danger.into_iter().flatten()) {
            *weight =
                weight.saturating_add_signed(i16::from(quarter_steps) * (STEP_COST / 4) as i16).max(STEP_COST / 2);
        }
        chunk.set_costs(TileCosts { weights, slowness });
    }
}

/// The tiles of `rows`, and their neighbours in `dirs`.
fn widened(rows: &Rows, dirs: Dirs) -> Rows {
    dirs.iter().map(|dir| shifted(rows, dir.offset())).fold(*rows, |all, next| from_fn(|y| all[y] | next[y]))
}

/// The open tiles of passages one tile wide: those with at most two neighbours that are not dead ends.
fn narrow(open: &Rows, fences: Option<&SpanFences>) -> Rows {
    let neighbours = |rows: &Rows| -> [Rows; 4] {
        from_fn(|side| {
            let side = Dir::new(side as u8);
            let beside = shifted(rows, side.offset());
            fences.map(|fences| fences.allows_both(side)).map_or(beside, |free| from_fn(|y| beside[y] & free[y]))
        })
    };
    let [a, b, c, d] = neighbours(open);
    let through = from_fn(|y| open[y] & (a[y] & b[y] | c[y] & d[y] | (a[y] | b[y]) & (c[y] | d[y])));
    let [a, b, c, d] = neighbours(&through);
    from_fn(|y| open[y] & !(a[y] & b[y] & (c[y] | d[y]) | c[y] & d[y] & (a[y] | b[y])))
}

/// The tiles of the chunk from which `dir` leads onto one of `targets`, starting on and passing only tiles of `floor`.
fn leading(dir: Dir, floor: &Rows, targets: &Rows) -> BitRows {
    let [left, right] = dir.parts().map(|part| shifted(floor, part.offset()));
    let onto = shifted(targets, dir.offset());
    inner(&from_fn(|y| floor[y] & left[y] & right[y] & onto[y]))
}

/// Joins the open tiles, except across doors and changes of paint.
fn joins(ground: &GroundChunk, open: BitRows) -> Joins {
    let mut joins = Joins { open, east: [u32::MAX; CHUNK_SIDE], south: [u32::MAX; CHUNK_SIDE] };
    let GroundChunk::Mixed(tiles) = ground else { return joins };
    let kind = |local: usize| tiles.ground.get(local).map(|ground| ground.region_kind());
    if tiles.ground.iter().fold(false, |any, ground| any | (ground.region_kind() != (0, false))) {
        for (y, x) in (0..CHUNK_SIDE).flat_map(|y| set_bits(open[y].into()).map(move |x| (y, x))) {
            let local = y * CHUNK_SIDE + x;
            joins.east[y] ^= u32::from(kind(local) != kind(local + 1)) << x;
            joins.south[y] ^= u32::from(kind(local) != kind(local + CHUNK_SIDE)) << x;
        }
    }
    joins
}

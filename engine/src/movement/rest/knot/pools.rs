//! The fluid pieces, as a count for each connected part of the floor that the other pieces leave them.

use smallvec::{SmallVec, smallvec};

use super::mask::Mask;
use super::puzzle::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pool {
    pub tiles: Mask,
    pub count: u32,
}

pub(super) type Pools = SmallVec<[Pool; 3]>;

/// The pools of `floor`, on which fluid pieces of this shape stand on `fluid`.
pub(super) fn find(shape: &Shape, floor: Mask, fluid: Mask) -> Pools {
    parts(shape, floor, floor).into_iter().map(|tiles| Pool { tiles, count: (tiles & fluid).len() }).collect()
}

/// The connected parts of `floor`, each of which holds one of `seeds`. The last needs no flood, and in the open all
/// seeds meet within a few steps.
fn parts(shape: &Shape, mut floor: Mask, mut seeds: Mask) -> SmallVec<[Mask; 3]> {
    let mut parts = SmallVec::new();
    while let Some(seed) = seeds.first() {
        let (mut part, mut rim) = (Mask::only(seed), Mask::only(seed));
        while !rim.is_empty() && !(seeds - part).is_empty() {
            rim = (shape.around(rim) & floor) - part;
            part |= rim;
        }
        seeds = seeds - part;
        parts.push(if seeds.is_empty() { floor } else { part });
        floor = floor - part;
    }
    parts
}

/// Every way in which the fluid can make room on `entered`, and be shared among the parts that this cuts its pools into.
pub(super) fn drained(shape: &Shape, pools: &Pools, entered: Mask) -> SmallVec<[Pools; 2]> {
    let mut all: SmallVec<[Pools; 2]> =
        smallvec![pools.iter().filter(|it| !it.tiles.overlaps(entered)).copied().collect()];
    for pool in pools.iter().filter(|pool| pool.tiles.overlaps(entered)) {
        let rest = pool.tiles - entered;
        let parts = parts(shape, rest, shape.around(pool.tiles & entered) & rest);
        for mut pools in std::mem::take(&mut all) {
            share(&parts, pool.count, &mut pools, &mut all);
        }
    }
    all
}

/// Adds to `all` each way of sharing `count` pieces among `parts`, after the pools that are `settled`.
fn share(parts: &[Mask], count: u32, settled: &mut Pools, all: &mut SmallVec<[Pools; 2]>) {
    /// A large body can cut off many pockets at once.
    const MOST_WAYS: usize = 256;
    let [tiles, ref others @ ..] = *parts else { return all.extend((count == 0).then(|| settled.clone())) };
    let room_elsewhere: u32 = others.iter().map(|other| other.len()).sum();
    for own in count.saturating_sub(room_elsewhere)..=count.min(tiles.len()) {
        if all.len() < MOST_WAYS {
            settled.push(Pool { tiles, count: own });
            share(others, count - own, settled, all);
            settled.pop();
        }
    }
}

/// The pools once `vacated` is floor again, in the order of their first tiles.
pub(super) fn flooded(shape: &Shape, mut pools: Pools, vacated: Mask) -> Pools {
    for tile in vacated.iter().filter(|&tile| !shape.body(tile).is_empty()) {
        let (beside, mut joined) = (shape.around(Mask::only(tile)), Pool { tiles: Mask::only(tile), count: 0 });
        pools.retain(|pool| {
            let touches = pool.tiles.overlaps(beside);
            if touches {
                joined = Pool { tiles: joined.tiles | pool.tiles, count: joined.count + pool.count };
            }
            !touches
        });
        pools.push(joined);
    }
    pools.sort_unstable_by_key(|pool| pool.tiles.first());
    pools
}

/// Twice the fewest pieces that must change pools if they now stand on `fluid`, roughly.
pub(super) fn upheaval(pools: &Pools, fluid: Mask) -> u32 {
    pools.iter().map(|pool| pool.count.abs_diff((pool.tiles & fluid).len())).sum()
}

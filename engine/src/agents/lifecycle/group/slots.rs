//! The slots of a formation, and who gets which. All is in integers, so every machine deals them alike.

use rustc_hash::FxHashSet;

use super::matching::{match_by_position, untangle};
use crate::agents::store::AgentRecord;
use crate::base::direction::Dir;
use crate::rules::FormationRules;
use crate::{Error, Formation, GroupOrder, Rect, Tile};

/// The fixed-point one of a [`Facing`].
const ONE: i64 = 1 << 14;

/// A direction, as its cosine and sine.
#[derive(Clone, Copy)]
struct Facing(i64, i64);

impl Facing {
    fn of((dx, dy): (i64, i64)) -> Facing {
        // The length is taken in fixed point too, or short offsets would round badly.
        let squared = (i128::from(dx).pow(2) + i128::from(dy).pow(2)) * i128::from(ONE).pow(2);
        let part = |value: i64| (i128::from(value) * i128::from(ONE).pow(2) / squared.isqrt()) as i64;
        if squared == 0 { Facing(ONE, 0) } else { Facing(part(dx), part(dy)) }
    }

    /// Turns an offset from facing east to facing this way. The result is in fixed point.
    fn turn(self, (forward, right): (i64, i64)) -> (i64, i64) {
        (forward * self.0 - right * self.1, forward * self.1 + right * self.0)
    }
}

/// Rounds halves up.
fn rounded(value: i64, one: i64) -> i32 {
    (value + one / 2).div_euclid(one).clamp(i16::MIN.into(), i16::MAX.into()) as i32
}

/// The mean of the members' tiles, on the first one's layer.
pub(super) fn centroid(members: &[AgentRecord]) -> Tile {
    let mean =
        |axis: fn(&AgentRecord) -> i32| rounded(members.iter().map(axis).map(i64::from).sum(), members.len() as i64);
    Tile::new(mean(|it| it.tile.x), mean(|it| it.tile.y), members[0].tile.z)
}

/// Each member's offset from the middle of its formation, which is at `start` now. No two bodies overlap there.
pub(super) fn deal_slots(
    order: &GroupOrder,
    members: &[AgentRecord],
    start: Tile,
    rules: &FormationRules,
) -> Result<Vec<(i32, i32)>, Error> {
    let wide = |(dx, dy): (i32, i32)| (i64::from(dx), i64::from(dy));
    let present = || members.iter().map(|it| (it.tile.x - start.x, it.tile.y - start.y));
    let facing = Facing::of(wide(order.facing.unwrap_or((order.to.x - start.x, order.to.y - start.y))));
    let offsets: Vec<(i32, i32)> = match (&order.formation, order.facing) {
        (Formation::Keep, None) => present().collect(),
        (Formation::Keep, Some(_)) => {
            let steps = members.iter().filter_map(|it| it.heading.dir()).map(Dir::offset).map(wide);
            let Facing(cos, sin) = Facing::of(steps.fold((0, 0), |sum, step| (sum.0 + step.0, sum.1 + step.1)));
            let turned = present().map(|offset| facing.turn(Facing(cos, -sin).turn(wide(offset))));
            turned.map(|(x, y)| (rounded(x, ONE * ONE), rounded(y, ONE * ONE))).collect()
        }
        (formation, _) => {
            // At a slant, slots must be further apart for square bodies to fit.
            let largest = members.iter().map(|it| i64::from(it.size)).max().unwrap_or(1);
            let pitch = (i64::from(order.spacing) * ONE)
                .max((largest * ONE * ONE - 1) / facing.0.abs().max(facing.1.abs()) + 1);
            let slots = half_slots(formation, members.len())?.into_iter().map(|slot| facing.turn(slot));
            // Slots lie on wholes and halves. A quarter more keeps those from rounding both ways.
            let whole = |value: i64| rounded(value * pitch + ONE * ONE / 2, 2 * ONE * ONE);
            let on_tile = |(x, y)| Tile::new(whole(x), whole(y), 0);
            let mut slots: Vec<Tile> = slots.map(on_tile).collect();
            let mut from: Vec<(Tile, usize)> = present().map(|(x, y)| Tile::new(x, y, 0)).zip(0..).collect();
            match_by_position(&mut from, &mut slots);
            if members.len() <= rules.untangled_members {
                untangle(&from, &mut slots);
            }
            let mut offsets = vec![(0, 0); members.len()];
            for ((_, index), slot) in from.into_iter().zip(slots) {
                let overhang = (i32::from(members[index].size) - 1) / 2;
                offsets[index] = (slot.x - overhang, slot.y - overhang);
            }
            offsets
        }
    };
    Ok(spread(members, offsets))
}

/// So many slots, each forward and to the right in halves of the spacing.
fn half_slots(formation: &Formation, count: usize) -> Result<Vec<(i64, i64)>, Error> {
    let rank_len = |rank: usize| match formation {
        Formation::Box => count.isqrt() + usize::from(count.isqrt().pow(2) < count),
        Formation::Wedge => rank + 1,
        _ => count,
    };
    if let Formation::Slots(slots) = formation {
        Error::unless(slots.len() >= count, "a formation's slots", "at least as many as its members")?;
        return Ok(slots[..count]
            .iter()
            .map(|&(forward, right)| (2 * i64::from(forward), 2 * i64::from(right)))
            .collect());
    }
    let (mut slots, mut rank_count) = (Vec::with_capacity(count), 0);
    while slots.len() < count {
        let len = rank_len(rank_count).min(count - slots.len()) as i64;
        slots.extend((0..len).map(|file| (-2 * rank_count as i64, 2 * file - (len - 1))));
        rank_count += 1;
    }
    Ok(slots.into_iter().map(|(forward, right)| (forward + rank_count as i64 - 1, right)).collect())
}

/// Moves each body that would overlap an earlier one to the nearest room. Rounding can make them, and so can a game's slots.
fn spread(members: &[AgentRecord], mut offsets: Vec<(i32, i32)>) -> Vec<(i32, i32)> {
    let (mut taken, mut displaced) = (FxHashSet::default(), Vec::new());
    let mut claim = |member: &AgentRecord, (x, y): (i32, i32)| {
        let last = i32::from(member.size) - 1;
        let body = Rect::new((x, y), (x + last, y + last)).tiles().map(|tile| (tile, member.flags().flies()));
        body.clone().all(|part| !taken.contains(&part)).then(|| taken.extend(body)).is_some()
    };
    displaced.extend((0..members.len()).filter(|&index| !claim(&members[index], offsets[index])));
    let mut last = ((0, 0), 1);
    for index in displaced {
        // Many with one slot go on from the ring at which the last found room.
        let (x, y) = offsets[index];
        let first_ring = if last.0 == (x, y) { last.1 } else { 1 };
        let ring = |r: i32| {
            (0..r)
                .flat_map(move |at| [(r - at, at), (-at, r - at), (at - r, -at), (at, at - r)])
                .map(move |step| (r, step))
        };
        let mut around = (first_ring..).flat_map(ring);
        let (ring, (dx, dy)) =
            around.find(|&(_, (dx, dy))| claim(&members[index], (x + dx, y + dy))).expect("the plane has room");
        (offsets[index], last) = ((x + dx, y + dy), ((x, y), ring));
    }
    offsets
}

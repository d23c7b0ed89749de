//! Pairs the members of a group with their places.

use crate::{Rect, Tile};

/// Reorders both lists so that each member's place lies among the places as it stands among the members.
///
/// Both are halved across the longer side of the places, and so on down, which takes n log n.
pub(super) fn match_by_position<Tag: Copy + Ord>(members: &mut [(Tile, Tag)], places: &mut [Tile]) {
    let [first, _, ..] = *places else { return };
    let bounds = places.iter().fold(Rect::new(first, first), |bounds, &place| bounds.including(place));
    let is_wide = bounds.high().x - bounds.low().x >= bounds.high().y - bounds.low().y;
    let rank = |Tile { x, y, z }| if is_wide { (x, y, z) } else { (y, x, z) };
    let half = places.len() / 2;
    members.select_nth_unstable_by_key(half, |&(tile, tag)| (rank(tile), tag));
    places.select_nth_unstable_by_key(half, |&place| rank(place));
    let ((near_members, far_members), (near_places, far_places)) =
        (members.split_at_mut(half), places.split_at_mut(half));
    match_by_position(near_members, near_places);
    match_by_position(far_members, far_places);
}

/// Trades places until no trade lowers the sum of the squared distances. No two members then pass each other if all walk
/// straight and arrive together (Turpin, Michael and Kumar, 2014).
pub(super) fn untangle<Tag>(members: &[(Tile, Tag)], places: &mut [Tile]) {
    let between = |a: Tile, b: Tile| (i64::from(a.x - b.x), i64::from(a.y - b.y));
    // Each trade lowers a whole number, so this ends.
    let mut has_traded = true;
    while std::mem::take(&mut has_traded) {
        for (a, b) in (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (now, then) = (between(members[a].0, members[b].0), between(places[a], places[b]));
            if now.0 * then.0 + now.1 * then.1 < 0 {
                places.swap(a, b);
                has_traded = true;
            }
        }
    }
}

//! The flow cells of an empty world, which need no field. This decides results.

use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::{STEP_COST, step_cost};
use crate::routing::flow_cell::FlowCell;
use crate::routing::hierarchy::open_cost;

/// What a flood without walls or prices would say on a tile from which the end lies at the offset `aim`.
pub(crate) fn flow_cell(moves: Moves, (dx, dy): (i32, i32)) -> FlowCell {
    let cost = |dir: Dir| step_cost(STEP_COST, [0; 4], dir) as i32;
    let distance = |dx: i32, dy: i32| open_cost(moves, (dx, dy)) as i32;
    let loss = |dir: Dir| distance(dx - dir.offset().0, dy - dir.offset().1) - distance(dx, dy);
    let waste = |dir: Dir| loss(dir) + cost(dir);

    let nearer: Dirs = moves.dirs().iter().filter(|&dir| loss(dir) < 0).collect();
    if nearer.is_empty() {
        return FlowCell::NONE;
    }
    let least_spare = (moves.dirs() & !nearer).iter().map(waste).min();
    let is_cheapest = |&dir: &Dir| Some(waste(dir)) == if nearer.has(dir) { Some(0) } else { least_spare };
    let cheapest: Dirs = moves.dirs().iter().filter(is_cheapest).collect();
    FlowCell::new(cheapest.0.into(), nearer.0.into())
}

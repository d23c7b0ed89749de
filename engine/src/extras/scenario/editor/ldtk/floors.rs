//! Lays LDtk's layers and levels on top of each other.

use glam::I64Vec2;

use super::int_grid::IntGrid;
use super::values::Legend;
use crate::extras::scenario::editor::canvas::{Empty, MapCanvas, Paint};
use crate::extras::scenario::error::Cause;
use crate::extras::scenario::level::Level;
use crate::{Rect, Tile};

pub struct Floor {
    /// From the bottom up. There is at least one.
    pub grids: Vec<IntGrid>,
    /// Where its level lies in LDtk's world, in pixels.
    pub corner: I64Vec2,
    pub depth: i32,
}

/// There is at least one floor.
pub fn paint(floors: &[Floor], legend: &Legend<'_>) -> Result<Level, Cause> {
    let cell = finest(floors.iter().flat_map(|floor| &floor.grids), legend).cell;
    // Levels that LDtk stacks keep their places. Others lie side by side there, and are laid corner on corner.
    let is_stacked = floors.iter().any(|floor| floor.depth != floors[0].depth);
    let extent = |floor: &Floor| {
        let corner = if is_stacked { floor.corner - floors[0].corner } else { I64Vec2::ZERO };
        let corner = corner.div_euclid(I64Vec2::splat(cell));
        (corner, corner + finest(&floor.grids, legend).size_in(cell))
    };
    let (low, end) = floors.iter().map(extent).fold(extent(&floors[0]), |all, it| (all.0.min(it.0), all.1.max(it.1)));
    let size = (end - low).min(I64Vec2::splat(u32::MAX.into())).as_uvec2();
    // The first floor begins at zero, so a size within the limits keeps every coordinate small.
    let mut canvas = MapCanvas::new(Tile::new(low.x as i32, low.y as i32, 0), size.x, size.y, floors.len())?;
    for (z, floor) in (0..).zip(floors) {
        let (corner, end) = extent(floor);
        let area = Rect::new(corner.as_ivec2().extend(z), (end - 1).as_ivec2().extend(z));
        for y in area.low().y..=area.high().y {
            canvas.fill(Paint::Floor, area.low().x..area.high().x + 1, y, z);
        }
        for grid in floor.grids.iter().filter(|grid| legend.counts(grid)) {
            grid.paint(&mut canvas, area, cell, |value| legend.inks(grid, value))?;
        }
        canvas.end_floor(z, Empty::Wall);
    }
    Ok(canvas.finish("choose them with --wall-layer or --wall-values"))
}

/// The layer with the smallest cells, among those that give walls or costs if any does.
fn finest<'a>(grids: impl IntoIterator<Item = &'a IntGrid>, legend: &Legend<'_>) -> &'a IntGrid {
    grids.into_iter().min_by_key(|grid| (!legend.counts(grid), grid.cell)).expect("a floor has a layer")
}

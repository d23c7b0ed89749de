//! Thin walls and one-way edges, as lines between tiles.

use throng::glam::Vec2;
use throng::{Fence, Tile};

use super::colour;
use super::shape::ShapeInstance;
use crate::view::control::{Viewer, corner};

/// From further off, the lines would hide the tiles between them.
const LEAST_PIXELS_PER_TILE: f32 = 3.0;

/// In tiles. A thin wall bars two steps, and is twice as thick.
const THICKNESS: f32 = 0.08;

/// Each barred step is a line along the inside of the tile that it would leave.
pub fn draw(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    let camera = &viewer.camera;
    if camera.pixels_per_tile() < LEAST_PIXELS_PER_TILE {
        return;
    }
    let thickness = THICKNESS.max(1.0 / camera.pixels_per_tile());
    let line = |(from, to, fence): (Tile, Tile, Fence)| {
        let outward: Vec2 = corner(to) - corner(from);
        let (middle, half) = (corner(from) + 0.5 + outward / 2.0, outward.perp() / 2.0);
        let colour = match fence {
            Fence::ThinWall => colour::FAINT_TEXT,
            Fence::Window => colour::ACCENT,
            _ => colour::ONE_WAY,
        };
        ShapeInstance::filled(
            [middle - half, middle + half - outward * thickness].map(|it| camera.point(it)),
            0.0,
            colour,
        )
    };
    shapes.extend(viewer.source.sim().fences(camera.visible()).map(line));
}

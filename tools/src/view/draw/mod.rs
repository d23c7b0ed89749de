//! What a frame looks like: an image of the ground, and one list of shapes over it.

pub mod colour;
mod fences;
mod font;
mod front;
mod ground;
mod hud;
mod shape;
#[cfg(test)]
mod tests;
mod world;

pub use self::font::Font;
pub use self::ground::GroundImage;
pub use self::shape::{Image, ShapeInstance};
use super::control::Viewer;

/// Replaces `shapes` by all that lies over the ground, from back to front.
pub fn shapes(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    shapes.clear();
    fences::draw(viewer, shapes);
    world::draw(viewer, shapes);
    front::draw(viewer, shapes);
    hud::draw(viewer, shapes);
}

//! The one kind of instance that is drawn. `draw.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use throng::glam::Vec2;

use super::colour::Colour;

/// As in `draw.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// Its detail is the radius of its corners, and the width of its outline, or 0 to fill it.
    Box,
    /// Its detail is the way that it faces.
    Agent,
    /// Its detail is the way that it points.
    Arrow,
    /// Its detail is its top left corner in the texture.
    Picture,
}

/// All lengths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeInstance {
    pub centre: [f32; 2],
    pub half_size: [f32; 2],
    pub detail: [f32; 2],
    pub colour: Colour,
    pub kind: u32,
}

impl ShapeInstance {
    pub fn new(kind: ShapeKind, centre: Vec2, half_size: Vec2, detail: Vec2, colour: Colour) -> ShapeInstance {
        ShapeInstance {
            centre: centre.into(),
            half_size: half_size.into(),
            detail: detail.into(),
            colour,
            kind: kind as u32,
        }
    }

    /// One that fills the box between two opposite corners.
    pub fn between(kind: ShapeKind, [a, b]: [Vec2; 2], detail: Vec2, colour: Colour) -> ShapeInstance {
        ShapeInstance::new(kind, a.midpoint(b), (b - a).abs() / 2.0, detail, colour)
    }

    pub fn filled(corners: [Vec2; 2], radius: f32, colour: Colour) -> ShapeInstance {
        ShapeInstance::outline(corners, radius, 0.0, colour)
    }

    pub fn outline(corners: [Vec2; 2], radius: f32, width: f32, colour: Colour) -> ShapeInstance {
        ShapeInstance::between(ShapeKind::Box, corners, Vec2::new(radius, width), colour)
    }

    pub fn ring(centre: Vec2, radius: f32, width: f32, colour: Colour) -> ShapeInstance {
        ShapeInstance::outline([centre - radius, centre + radius], radius, width, colour)
    }
}

/// Rows of pixels.
#[derive(Debug)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Colour>,
}

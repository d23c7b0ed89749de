//! Objects: on a layer, in a template, or as the collision shapes of a tile.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine2, DVec2};

use super::classes::Traits;
use super::element::{Element, number};
use super::grid::{direction, rotation};
use crate::extras::scenario::editor::cover::Outline;
use crate::extras::scenario::error::Result;

/// How far a curve's polygon may lie inside it, in pixels.
const CURVE_ERROR: f64 = 0.01;
const MOST_QUARTER_STEPS: f64 = 1024.0;

#[derive(Clone, Debug, Default)]
pub enum ObjectShape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Points(Outline),
    /// A point or a text, which stands in nobody's way.
    Label,
}

#[derive(Clone, Debug, Default)]
pub struct TiledObject {
    pub name: String,
    pub traits: Traits,
    pub position: DVec2,
    /// A tile object without one has its tile's.
    pub size: DVec2,
    /// Degrees, clockwise around the position.
    pub rotation: f64,
    pub shape: ObjectShape,
    /// Why its template could not be read, which leaves its shape unknown.
    pub template_error: Option<String>,
    /// What is wrong with its numbers. That does no harm in a shape that gives neither terrain nor a cost.
    pub geometry_error: Option<String>,
}

impl TiledObject {
    /// Takes the name and the geometry that `element` gives, and keeps the rest of its template's.
    pub fn overlay(&mut self, element: &Element<'_>) -> Result<()> {
        if let Some(name) = element.get("name") {
            self.name = name.to_owned();
        }
        self.position = element.point("x", "y")?;
        let size = element.point("width", "height")?;
        self.size = DVec2::select(size.cmpeq(DVec2::ZERO), self.size, size);
        self.rotation = element.number("rotation")?.unwrap_or(self.rotation);
        for child in &element.children {
            self.shape = match child.tag {
                "ellipse" => ObjectShape::Ellipse,
                "capsule" => ObjectShape::Capsule,
                "polygon" | "polyline" => {
                    let points = child.parsed("points", "pairs of numbers", points)?.unwrap_or_default();
                    ObjectShape::Points(Outline { points, is_closed: child.tag == "polygon" })
                }
                "point" | "text" => ObjectShape::Label,
                _ => continue,
            };
        }
        Ok(())
    }

    /// Its outline on the screen, if it has one.
    pub fn outline(&self, pixels_to_screen: DAffine2) -> Option<Outline> {
        let outline = match &self.shape {
            ObjectShape::Points(outline) => Some(outline.clone()).filter(|outline| outline.points.len() > 1)?,
            ObjectShape::Label => return None,
            _ if self.size == DVec2::ZERO => return None,
            ObjectShape::Rectangle => Outline::rectangle(self.size),
            ObjectShape::Ellipse => rounded(self.size, self.size.abs() / 2.0),
            ObjectShape::Capsule => rounded(self.size, DVec2::splat(self.size.abs().min_element() / 2.0)),
        };
        let placing = pixels_to_screen * DAffine2::from_translation(self.position);
        Some(outline.transformed(rotation(self.rotation, placing.translation) * placing))
    }
}

fn points(text: &str) -> Option<Vec<DVec2>> {
    let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(DVec2::new(number(x)?, number(y)?)));
    text.split_whitespace().map(point).collect()
}

/// The rectangle from zero to `size`, with a quarter of an ellipse for each corner.
fn rounded(size: DVec2, radii: DVec2) -> Outline {
    // A chord over the angle a lies up to r a² / 8 inside its arc.
    let steps = (FRAC_PI_2 * (radii.max_element() / (8.0 * CURVE_ERROR)).sqrt()).ceil().clamp(1.0, MOST_QUARTER_STEPS);
    let to_arc = size.abs() / 2.0 - radii;
    let quarter: Vec<_> =
        (0..=steps as u32).map(|step| to_arc + radii * direction(FRAC_PI_2 * f64::from(step) / steps)).collect();
    let half: Vec<_> = quarter.iter().copied().chain(quarter.iter().rev().map(|it| it.with_x(-it.x))).collect();
    let points = half.iter().copied().chain(half.iter().map(|point| -point));
    Outline { points: points.map(|point| point + size / 2.0).collect(), is_closed: true }
}

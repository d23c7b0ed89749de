//! The slots of a formation, and its facing, while its line is being dragged.

use throng::glam::Vec2;

use super::colour;
use super::shape::{ShapeInstance, ShapeKind};
use crate::view::control::Viewer;

/// In tiles.
const SLOT_RADIUS: f32 = 0.4;
/// In pixels of text.
const ARROW_RADIUS: f32 = 12.0;

pub fn draw(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    let Some(front) = viewer.drag.and_then(|drag| viewer.front(drag)) else { return };
    let (camera, width) = (&viewer.camera, f32::from(viewer.density as u8));
    let radius = (SLOT_RADIUS * camera.pixels_per_tile()).max(width);
    let ring = |&slot| ShapeInstance::ring(camera.point(front.place(slot)), radius, width, colour::ACCENT);
    shapes.extend(front.slots().iter().map(ring));

    let (forward, half_size) = (front.forward(), ARROW_RADIUS * width);
    let centre = camera.point(front.place((1, 0))) + forward * half_size;
    shapes.push(ShapeInstance::new(ShapeKind::Arrow, centre, Vec2::splat(half_size), forward, colour::ACCENT));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::control::tests::viewer;
    use crate::view::control::{Button, WindowInput};

    #[test]
    fn a_drag_shows_a_ring_for_each_member_and_an_arrow() {
        let (mut viewer, mut shapes) = (viewer("agents = 3"), Vec::new());
        viewer.press("2");
        viewer.drag(Button::Left, (0, 0), (39, 29));
        viewer.press("5");
        let [from, to] = [10.5, 16.5].map(|x| viewer.camera.point(Vec2::new(x, 9.5)));
        for input in [WindowInput::Point(from), WindowInput::Press(Button::Left), WindowInput::Point(to)] {
            viewer.handle(input);
        }
        draw(&viewer, &mut shapes);
        let [first, _, last, arrow] = shapes[..] else { panic!("{shapes:?}") };
        assert!(from.distance(first.centre.into()) < 0.1 && to.distance(last.centre.into()) < 0.1);
        assert_eq!(arrow.detail, [0.0, -1.0]);
    }
}

//! What is drawn, and where.

use std::time::Instant;

use throng::glam::Vec2;
use throng::scenario::Scenario;
use throng::{AgentId, Team, Tile};

use super::colour::Colour;
use super::shape::ShapeKind;
use super::{GroundImage, ShapeInstance, colour};
use crate::run::Session;
use crate::view::control::tests::viewer;
use crate::view::control::{Button, Density, ViewSource, Viewer, WindowInput};

fn drawn(viewer: &Viewer, kind: ShapeKind) -> Vec<ShapeInstance> {
    let mut shapes = Vec::new();
    super::shapes(viewer, &mut shapes);
    shapes.retain(|shape| shape.kind == kind as u32);
    shapes
}

fn tile_of(viewer: &Viewer, shape: &ShapeInstance) -> Tile {
    viewer.camera.tile(shape.centre.into())
}

#[test]
fn each_agent_in_view_is_one_shape_on_its_tile() {
    let mut viewer = viewer("agents = 300");
    viewer.step(5);
    for (keys, most) in [("F", 300), ("Z Z Z Z Z Z Z Z ArrowLeft", 150)] {
        viewer.press(keys);
        let (sim, visible) = (viewer.source.sim(), viewer.camera.visible());
        let mut tiles: Vec<_> = drawn(&viewer, ShapeKind::Agent).iter().map(|shape| tile_of(&viewer, shape)).collect();
        assert!(tiles.len() <= most);
        tiles.retain(|tile| visible.contains(tile));
        tiles.sort();
        assert!(tiles.into_iter().eq(visible.tiles().filter(|tile| sim.agent_at(tile).unwrap().is_some())));
    }
}

#[test]
fn agents_show_their_team_size_and_facing() {
    let mut viewer = viewer("agent = [{ at = [1, 1], goal = [1, 9] }, { at = [20, 20], size = 3, team = 1 }]");
    viewer.step(12);
    let [scout, ogre] = drawn(&viewer, ShapeKind::Agent)[..] else { panic!("there are two") };
    assert_eq!([scout.colour, ogre.colour], [0, 1].map(|team| Colour::of_team(Team::new(team))));
    assert!(scout.colour != ogre.colour && ogre.half_size[0] > 3.0 * scout.half_size[0]);
    assert!(Vec2::from(scout.detail).abs_diff_eq(Vec2::Y, 1e-3) && ogre.detail == [1.0, 0.0]);
    assert_eq!(tile_of(&viewer, &ogre), Tile::new(21, 21, 0));
}

#[test]
fn a_small_crowd_in_a_large_world_is_large_enough_to_see() {
    let session = Session::new(&Scenario::parse("backend = 'cpu'\nagents = 600").unwrap(), None, Instant::now());
    let mut viewer = Viewer::new(ViewSource::Live(Box::new(session.unwrap())), true, None);
    viewer.handle(WindowInput::Resize(Vec2::new(1280.0, 800.0), Density::Single));
    viewer.step(0);
    let agents = drawn(&viewer, ShapeKind::Agent);
    assert!(viewer.camera.pixels_per_tile() < 1.0 && agents.len() == 600);
    assert!(agents.iter().all(|agent| agent.half_size[0] >= 3.5));
}

#[test]
fn a_one_way_edge_is_a_line_on_the_side_that_it_bars() {
    let viewer = viewer("agents = 1\nfence = [{ from = [5, 5], to = [6, 5] }]");
    let mut lines = drawn(&viewer, ShapeKind::Box);
    lines.retain(|shape| shape.colour == colour::ONE_WAY);
    let [line] = lines[..] else { panic!("{lines:?}") };
    let edge = viewer.camera.point(Vec2::new(6.0, 5.5));
    assert_eq!(tile_of(&viewer, &line), Tile::new(5, 5, 0));
    assert!(edge.distance(Vec2::from(line.centre) + Vec2::X * line.half_size[0]) < 0.01);
}

#[test]
fn arrows_point_along_the_route_of_the_selected_agent() {
    let mut viewer = viewer("agent = [{ at = [1, 1], goal = [30, 1] }, { at = [20, 20], goal = [5, 9] }]");
    viewer.press("2 D");
    viewer.drag(Button::Left, (20, 20), (20, 20));
    viewer.step(3);
    assert_eq!(viewer.selection.agents(), [AgentId::new(1)]);
    let (arrows, goal) = (drawn(&viewer, ShapeKind::Arrow), viewer.camera.point(Vec2::new(5.5, 9.5)));
    assert!(arrows.len() > 500);
    assert!(arrows.iter().all(|arrow| (goal - Vec2::from(arrow.centre)).dot(arrow.detail.into()) > 0.0));
}

#[test]
fn the_ground_follows_edits_and_overlays_and_nothing_else() {
    let mut viewer = viewer("agents = 400");
    let plain = GroundImage::of(&viewer);
    viewer.step(30);
    viewer.press("Z ArrowDown K");
    assert_eq!(GroundImage::of(&viewer), plain);

    viewer.press("3");
    viewer.drag(Button::Left, (21, 16), (21, 16));
    assert_ne!(GroundImage::of(&viewer), plain);
    let colour_counts = ["F", "R", "C"].map(|key| {
        viewer.press(key);
        let mut image = GroundImage::of(&viewer).paint(viewer.source.sim());
        assert_eq!((image.width, image.height, image.pixels[16 * 40 + 21]), (40, 30, colour::WALL));
        image.pixels.sort_by_key(|pixel| pixel.0);
        image.pixels.dedup();
        image.pixels.len()
    });
    // The map is two chunks wide.
    assert!(colour_counts[..2] == [2, 3] && colour_counts[2] > 9, "{colour_counts:?}");
}

#[test]
fn the_ground_of_a_long_world_covers_the_view_and_stays_small() {
    let row = ".".repeat(30_000);
    let text = format!("backend = 'cpu'\nagent = [{{ at = [0, 0] }}]\nmap = ['{row}', '{row}']");
    let session = Session::new(&Scenario::parse(&text).unwrap(), None, Instant::now()).unwrap();
    let mut viewer = Viewer::new(ViewSource::Live(Box::new(session)), true, None);
    for viewport in [Vec2::ONE, Vec2::new(7680.0, 4320.0)] {
        viewer.handle(WindowInput::Resize(viewport, Density::Double));
        for _ in 0..40 {
            let (ground, camera) = (GroundImage::of(&viewer), viewer.camera);
            let (image, shape) = (ground.paint(viewer.source.sim()), ground.shape(&camera));
            let [left, right] = [0.0, 30_000.0].map(|x| camera.point(Vec2::new(x, 0.0)).x.clamp(0.0, viewport.x));
            assert!(
                shape.centre[0] - shape.half_size[0] < left + 1.0 && shape.centre[0] + shape.half_size[0] > right - 1.0
            );
            assert!(image.width <= 4096);
            viewer.press("Z ArrowRight");
        }
    }
}

#[test]
fn the_bars_wrap_so_that_all_text_is_in_a_small_window() {
    let mut viewer = viewer("agents = 1");
    let wide = drawn(&viewer, ShapeKind::Picture).len();
    let viewport = Vec2::new(480.0, 400.0);
    viewer.handle(WindowInput::Resize(viewport, Density::Double));
    let is_inside = |glyph: &&ShapeInstance| Vec2::from(glyph.centre).cmplt(viewport).all() && glyph.centre[1] > 0.0;
    assert_eq!(drawn(&viewer, ShapeKind::Picture).iter().filter(is_inside).count(), wide);
}

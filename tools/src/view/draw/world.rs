//! All that stands on the ground: goals, agents, arrows, and the marks of the user's tools.

use std::f32::consts::{PI, TAU};

use throng::glam::Vec2;
use throng::{AgentId, Cluster, Rect, Simulation, SmoothPose, Status, Tile};

use super::colour::{self, Colour};
use super::shape::{ShapeInstance, ShapeKind};
use crate::view::control::{Drag, Overlay, Tool, Viewer, corner};

/// In tiles, for a body of one.
const AGENT_RADIUS: f32 = 0.41;
/// However far the camera is, the whole crowd would cover this share of the window, so that a small one can be seen.
const CROWD_COVER: f32 = 0.03;
/// In pixels, the bounds on the radius that this gives a body of one.
const LEAST_AGENT_RADII: [f32; 2] = [0.55, 4.0];
const LEAST_ARROW_SPACING: f32 = 20.0;

/// How the whole crowd is drawn in one frame.
#[derive(Clone, Copy)]
struct CrowdStyle {
    /// In pixels, for a body of one.
    least_radius: f32,
    has_teams: bool,
}

impl CrowdStyle {
    fn of(viewer: &Viewer) -> CrowdStyle {
        let (sim, [least, most]) = (viewer.source.sim(), LEAST_AGENT_RADII);
        let area_each = CROWD_COVER * viewer.camera.viewport().element_product() / sim.agent_count().max(1) as f32;
        let mut teams = sim.clusters().flat_map(Cluster::teams);
        CrowdStyle {
            least_radius: (area_each / PI).sqrt().clamp(least, most * line_width(viewer)),
            has_teams: teams.next().is_some_and(|first| teams.any(|team| team != first)),
        }
    }
}

pub fn draw(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    let (camera, style) = (&viewer.camera, CrowdStyle::of(viewer));
    for goal in viewer.source.shared_goals() {
        if (goal.low().z..=goal.high().z).contains(&camera.layer()) {
            mark_area(viewer, goal, colour::GOAL, shapes);
        }
    }
    let visible = camera.visible();
    // A body may reach in from beyond the edge, or glide out across it.
    let near = Rect::new(visible.low().offset(-5, -5), visible.high().offset(2, 2));
    for (cluster, number) in viewer.source.sim().clusters().zip(0..) {
        draw_cluster(viewer, style, cluster, Colour::distinct(number), near, shapes);
    }
    if viewer.shows(Overlay::Directions) {
        draw_directions(viewer, style, shapes);
    }
    shapes.extend(viewer.selection.agents().iter().filter_map(|&agent| halo(viewer, style, agent, 0.0, colour::TEXT)));
    draw_tool(viewer, shapes);
}

fn draw_cluster(
    viewer: &Viewer,
    style: CrowdStyle,
    cluster: Cluster<'_>,
    own_colour: Colour,
    near: Rect,
    shapes: &mut Vec<ShapeInstance>,
) {
    if !cluster.tiles().iter().any(|tile| near.contains(tile)) {
        return;
    }
    let camera = &viewer.camera;
    let [by_cluster, by_status] = [Overlay::Clusters, Overlay::Statuses].map(|overlay| viewer.shows(overlay));
    let is_ground_tinted = viewer.shows(Overlay::Congestion) || viewer.shows(Overlay::Regions);
    // From afar a crowd would cover the ground however faint each agent is.
    let faint = (camera.pixels_per_tile() / 12.0).min(0.4);
    let opacity = match (is_ground_tinted && !by_cluster && !by_status, viewer.shows(Overlay::Directions)) {
        (true, _) => faint,
        (false, true) => faint.max(0.15),
        (false, false) => 1.0,
    };
    let mut bounds = [Vec2::INFINITY, Vec2::NEG_INFINITY];
    for (lane, &agent) in cluster.ids().iter().enumerate() {
        let (tile, size, status) = (cluster.tiles()[lane], f32::from(cluster.sizes()[lane]), cluster.statuses()[lane]);
        let Some(pose) = viewer.smoother.pose(agent).filter(|_| tile.z == camera.layer()) else { continue };
        let (centre, radius) = disc(viewer, style, pose, tile, size);
        bounds = [bounds[0].min(centre - radius), bounds[1].max(centre + radius)];
        if near.contains(tile) {
            let colour = match status {
                _ if by_cluster => own_colour,
                _ if by_status => Colour::of_status(status),
                _ if style.has_teams && !is_ground_tinted => Colour::of_team(cluster.teams()[lane]),
                Status::Moving if !is_ground_tinted => Colour::wheel(pose.facing / TAU),
                _ => colour::TEXT.mix(colour::FAINT_TEXT, 0.4),
            };
            shapes.push(ShapeInstance::new(
                ShapeKind::Agent,
                centre,
                Vec2::splat(radius),
                Vec2::from_angle(pose.facing),
                colour.with_opacity(opacity),
            ));
        }
    }
    if by_cluster {
        shapes.push(ShapeInstance::outline(
            [bounds[0] - 1.0, bounds[1] + 1.0],
            2.0,
            1.0,
            own_colour.with_opacity(0.45),
        ));
    }
}

/// Arrows along the route of the first agent that is selected, or else of the first that walks.
fn draw_directions(viewer: &Viewer, style: CrowdStyle, shapes: &mut Vec<ShapeInstance>) {
    let (sim, camera) = (viewer.source.sim(), &viewer.camera);
    let Some(guide) = viewer.selection.agents().first().copied().or_else(|| first_walker(sim)) else { return };
    let spacing = LEAST_ARROW_SPACING * line_width(viewer);
    let stride = ((spacing / camera.pixels_per_tile()).ceil() as u32).next_power_of_two() as i32;
    let half_size = Vec2::splat((0.4 * stride as f32 * camera.pixels_per_tile()).min(0.6 * spacing));
    let (low, high) = (camera.visible().low(), camera.visible().high());
    let cells = Rect::new((low.x / stride, low.y / stride), (high.x / stride, high.y / stride));
    for tile in cells.tiles().map(|cell| Tile::new(cell.x * stride + stride / 2, cell.y * stride + stride / 2, low.z)) {
        let steps = sim.route_steps(guide, tile).into_iter().flatten();
        let mut ways = steps.map(|step| (corner(step) - corner(tile)).normalize_or_zero());
        // Equally good steps may be opposite, and then only the first counts.
        let Some(first) = ways.next() else { continue };
        let way = ways.filter(|way| way.dot(first) > -0.1).fold(first, |sum, way| sum + way).normalize_or_zero();
        let (centre, colour) = (camera.point(corner(tile) + 0.5), Colour::wheel(way.to_angle() / TAU));
        shapes.push(match way {
            Vec2::ZERO => ShapeInstance::ring(centre, half_size.x / 2.0, line_width(viewer), colour::TEXT),
            _ => ShapeInstance::new(ShapeKind::Arrow, centre, half_size, way, colour),
        });
    }
    shapes.extend(halo(viewer, style, guide, spacing / 2.0, colour::GOAL));
}

fn first_walker(sim: &Simulation) -> Option<AgentId> {
    let agents = sim.clusters().flat_map(|cluster| cluster.ids().iter().zip(cluster.statuses()));
    agents.filter(|&(_, &status)| status == Status::Moving).map(|(&agent, _)| agent).min()
}

fn draw_tool(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    let (camera, tile) = (&viewer.camera, viewer.camera.tile(viewer.pointer));
    if let Some(Drag { tool: Tool::Select, origin, .. }) = viewer.drag {
        mark_area(viewer, Rect::new(origin, tile), colour::ACCENT, shapes);
    } else if matches!(viewer.tool, Tool::Wall | Tool::Erase) {
        let radius = (viewer.brush.radius() * camera.pixels_per_tile()).max(3.0);
        shapes.push(ShapeInstance::ring(camera.point(corner(tile) + 0.5), radius, line_width(viewer), colour::TEXT));
    }
}

fn mark_area(viewer: &Viewer, area: Rect, colour: Colour, shapes: &mut Vec<ShapeInstance>) {
    let corners = [corner(area.low()), corner(area.high()) + 1.0].map(|place| viewer.camera.point(place));
    shapes.push(ShapeInstance::filled(corners, 2.0, colour.with_opacity(0.12)));
    shapes.push(ShapeInstance::outline(corners, 2.0, line_width(viewer), colour.with_opacity(0.8)));
}

/// A ring round an agent, if it is on the layer in view.
fn halo(
    viewer: &Viewer,
    style: CrowdStyle,
    agent: AgentId,
    least_radius: f32,
    colour: Colour,
) -> Option<ShapeInstance> {
    let (sim, width) = (viewer.source.sim(), line_width(viewer));
    let body = sim.body(agent).ok().filter(|body| body.low().z == viewer.camera.layer())?;
    let pose = viewer.smoother.pose(agent)?;
    let (centre, radius) = disc(viewer, style, pose, body.low(), (body.high().x - body.low().x + 1) as f32);
    Some(ShapeInstance::ring(centre, (radius + width / 2.0).max(least_radius), 1.5 * width, colour))
}

/// The centre and the radius in pixels of a body of `size` tiles a side.
fn disc(viewer: &Viewer, style: CrowdStyle, pose: SmoothPose, tile: Tile, size: f32) -> (Vec2, f32) {
    // The camera has tiles' corners at whole numbers, where a pose has their middles.
    let place = (pose.centre.truncate() + 0.5).lerp(corner(tile) + size / 2.0, viewer.pace.settled());
    let radius = (AGENT_RADIUS + (size - 1.0) / 2.0) * viewer.camera.pixels_per_tile();
    (viewer.camera.point(place), radius.max(style.least_radius * size.sqrt()))
}

fn line_width(viewer: &Viewer) -> f32 {
    f32::from(viewer.density as u8)
}

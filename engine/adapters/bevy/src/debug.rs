//! Shows why agents go where they go.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::palettes::css::{GOLD, ORANGE_RED, WHITE};
use bevy_ecs::prelude::*;
use bevy_gizmos::gizmos::Gizmos;
use throng::{Place, Rect, Simulation, Tile};

use crate::{AgentLink, Throng, ThrongSystems, TileLayout};

/// At this price, a line reaches the edge of its tile.
const FULL_PRICE: f32 = 96.0;

/// Draws the [`DebugOverlays`] with gizmos, in 2D or 3D.
#[derive(Debug, Default)]
pub struct ThrongDebugPlugin;

/// What the [`ThrongDebugPlugin`] draws. By default, nothing.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebugOverlays {
    /// An arrow on each tile, where the route of this entity's agent leads from there.
    pub flow: Option<Entity>,
    /// A line on each tile for each heading, as long as its congestion price is high.
    pub prices: bool,
    /// A line from each agent to its goal.
    pub goals: bool,
    /// The tiles to draw, by default all. In a large world, keep it to what the camera sees.
    pub area: Option<Rect>,
}

impl Plugin for ThrongDebugPlugin {
    fn build(&self, app: &mut App) {
        let draw = (draw_flow, draw_prices, draw_goals).after(ThrongSystems::Draw).run_if(resource_exists::<Throng>);
        app.init_resource::<DebugOverlays>().add_systems(PostUpdate, draw);
    }
}

impl DebugOverlays {
    fn area(&self, sim: &Simulation) -> Rect {
        let (area, bounds) = (self.area.unwrap_or(sim.bounds()), sim.bounds());
        Rect::new(nearest_in(bounds, area.low()), nearest_in(bounds, area.high()))
    }
}

fn nearest_in(area: Rect, Tile { x, y, z }: Tile) -> Tile {
    let (low, high) = (area.low(), area.high());
    Tile::new(x.clamp(low.x, high.x), y.clamp(low.y, high.y), z.clamp(low.z, high.z))
}

fn draw_flow(
    throng: Res<Throng>,
    overlays: Res<DebugOverlays>,
    layout: Res<TileLayout>,
    links: Query<&AgentLink>,
    mut gizmos: Gizmos,
) {
    let Some(&AgentLink(agent)) = overlays.flow.and_then(|entity| links.get(entity).ok()) else { return };
    for tile in overlays.area(&throng).tiles() {
        if let Some(next) = throng.route_steps(agent, tile).ok().and_then(|mut steps| steps.next()) {
            gizmos.arrow(layout.point(tile), layout.point(tile).midpoint(layout.point(next)), WHITE);
        }
    }
}

fn draw_prices(throng: Res<Throng>, overlays: Res<DebugOverlays>, layout: Res<TileLayout>, mut gizmos: Gizmos) {
    if !overlays.prices {
        return;
    }
    for (tile, prices) in overlays.area(&throng).tiles().filter_map(|tile| Some((tile, throng.prices(tile).ok()?))) {
        let headings = [(prices.east, 1, 0), (prices.south, 0, 1), (prices.west, -1, 0), (prices.north, 0, -1)];
        for (price, dx, dy) in headings.into_iter().filter(|heading| heading.0 > 0) {
            let (middle, share) = (layout.point(tile), (f32::from(price) / FULL_PRICE).min(1.0));
            gizmos.line(middle, middle.lerp(layout.point(tile.offset(dx, dy)), share / 2.0), ORANGE_RED);
        }
    }
}

fn draw_goals(throng: Res<Throng>, overlays: Res<DebugOverlays>, layout: Res<TileLayout>, mut gizmos: Gizmos) {
    if !overlays.goals {
        return;
    }
    let area = overlays.area(&throng);
    let agents = throng.clusters().flat_map(|cluster| cluster.ids().iter().zip(cluster.tiles()));
    for (&agent, &tile) in agents.filter(|&(_, &tile)| area.contains(tile)) {
        let end = throng.goal(agent).ok().flatten().and_then(|goal| match goal.place() {
            Place::Rect(rect) => Some(nearest_in(*rect, tile)),
            Place::Set(tiles) => tiles.iter().copied().min_by_key(|it| it.x.abs_diff(tile.x) + it.y.abs_diff(tile.y)),
            Place::Agent(other) => throng.position(*other).ok(),
            _ => None,
        });
        end.into_iter().for_each(|end| gizmos.line(layout.point(tile), layout.point(end), GOLD));
    }
}

//! The terrain and the overlays that colour it, as one image.
//!
//! The image covers what is in view and a margin, with about one texel a pixel at most. So it stays small on the
//! largest world, and is painted again only when the view leaves it or what it shows has changed.

use throng::areas::Regions;
use throng::glam::{IVec2, IVec3, Vec2};
use throng::{Simulation, Terrain, Tile, TilePrices};

use super::colour::{self, Colour};
use super::shape::{Image, ShapeInstance, ShapeKind};
use crate::view::control::{Camera, Overlay, Viewer};

/// The image's edges lie on multiples of so many texels.
const ALIGNMENT: i32 = 128;
/// Within the limit of any device.
const MOST_TEXELS_A_SIDE: i32 = 4096;
const LEAST_PIXELS_PER_TEXEL: f32 = 0.6;
/// While ticks run, the congestion of so many texels is painted for each.
const TEXELS_PER_TICK: u64 = 1 << 16;
/// The price that is half way to white heat: that of one step.
const WARM_PRICE: f32 = 12.0;

/// All that the image depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroundImage {
    /// The first tile, and the size in texels.
    origin: IVec3,
    size: IVec2,
    tiles_per_texel: i32,
    revision: u64,
    tint: Tint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tint {
    None,
    Congestion { tick: u64 },
    Regions,
}

impl GroundImage {
    pub fn of(viewer: &Viewer) -> GroundImage {
        let (sim, camera) = (viewer.source.sim(), &viewer.camera);
        let [low, high, last] = [camera.visible().low(), camera.visible().high(), sim.bounds().high()]
            .map(|tile| IVec3::from(tile).truncate());
        let covering = |tiles_per_texel: i32| {
            let block = ALIGNMENT * tiles_per_texel;
            let (origin, end) = (low / block * block, (high / block * block + block - 1).min(last));
            (origin, (end - origin) / tiles_per_texel + 1, tiles_per_texel)
        };
        let (origin, size, tiles_per_texel) = (0..)
            .map(|doublings| covering(1 << doublings))
            .filter(|&(_, size, _)| size.max_element() <= MOST_TEXELS_A_SIDE)
            .find(|&(_, size, tiles)| {
                tiles as f32 * camera.pixels_per_tile() >= LEAST_PIXELS_PER_TEXEL || size == IVec2::ONE
            })
            .expect("one texel covers any world");
        let tint = if viewer.shows(Overlay::Congestion) {
            let period =
                if viewer.pace.is_paused { 1 } else { (size.element_product() as u64).div_ceil(TEXELS_PER_TICK) };
            Tint::Congestion { tick: sim.tick() / period * period }
        } else if viewer.shows(Overlay::Regions) {
            Tint::Regions
        } else {
            Tint::None
        };
        GroundImage { origin: origin.extend(camera.layer()), size, tiles_per_texel, revision: sim.revision(), tint }
    }

    /// Where the image goes. Its detail is the pixels of a texel.
    pub fn shape(&self, camera: &Camera) -> ShapeInstance {
        let origin = self.origin.truncate();
        let corners = [origin, origin + self.size * self.tiles_per_texel].map(|corner| camera.point(corner.as_vec2()));
        let pixels_per_texel = self.tiles_per_texel as f32 * camera.pixels_per_tile();
        ShapeInstance::between(ShapeKind::Picture, corners, Vec2::splat(pixels_per_texel), colour::FLOOR)
    }

    /// Walls are opaque in it, and floors are not, which is how the shader tells them apart.
    pub fn paint(&self, sim: &Simulation) -> Image {
        let regions = (self.tint == Tint::Regions).then(|| sim.regions());
        let texels = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec3::new(x, y, 0)));
        let tiles = texels.map(|texel| Tile::from(self.origin + texel * self.tiles_per_texel));
        let pixels = tiles.map(|tile| self.colour(sim, regions.as_ref(), tile).expect("the image lies in the world"));
        Image { width: self.size.x as u32, height: self.size.y as u32, pixels: pixels.collect() }
    }

    fn colour(&self, sim: &Simulation, regions: Option<&Regions>, tile: Tile) -> Result<Colour, throng::Error> {
        let terrain = sim.terrain(tile)?;
        if terrain.is_wall() {
            return Ok(if terrain == Terrain::WALL { colour::WALL } else { colour::OTHER_WALL });
        }
        let floor = if let Some(region) = regions.map(|regions| regions.at(tile)).transpose()?.flatten() {
            // An index would change with every edit, anywhere.
            let first = region.first_tile();
            colour::FLOOR.mix(Colour::distinct((first.x * 37 + first.y * 1009) as u32), 0.45)
        } else if let Tint::Congestion { .. } = self.tint {
            let TilePrices { east, south, west, north, .. } = sim.prices(tile)?;
            let price = f32::from(east.max(south).max(west).max(north));
            Colour::heat(price / (price + WARM_PRICE))
        } else if sim.door(tile)?.is_some() {
            colour::DOOR
        } else {
            let plain = if terrain == Terrain::FLOOR { colour::FLOOR } else { colour::OTHER_FLOOR };
            match sim.cost(tile)? {
                1 => plain,
                cost => plain.mix(colour::ROUGH_FLOOR, 1.0 - f32::from(cost).sqrt().recip()),
            }
        };
        Ok(floor.with_opacity(0.0))
    }
}

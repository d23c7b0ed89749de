//! Which part of the world the window shows. Places are in tiles, and points in pixels from the top left.

use throng::glam::{IVec2, Vec2};
use throng::{Rect, Tile};

const MOST_PIXELS_PER_TILE: f32 = 128.0;
/// The share of the window that the whole world takes, which leaves room for the lines of text.
const FIT: f32 = 0.86;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    world: Rect,
    viewport: Vec2,
    centre: Vec2,
    pixels_per_tile: f32,
    layer: i32,
    /// Until the user moves it, it keeps the whole world in view.
    is_fitted: bool,
}

impl Camera {
    pub fn new(world: Rect, viewport: Vec2) -> Camera {
        let mut camera =
            Camera { world, viewport, centre: Vec2::ZERO, pixels_per_tile: 1.0, layer: 0, is_fitted: true };
        camera.fit();
        camera
    }

    pub fn viewport(&self) -> Vec2 {
        self.viewport
    }

    pub fn pixels_per_tile(&self) -> f32 {
        self.pixels_per_tile
    }

    pub fn layer(&self) -> i32 {
        self.layer
    }

    pub fn point(&self, place: Vec2) -> Vec2 {
        (place - self.centre) * self.pixels_per_tile + self.viewport / 2.0
    }

    pub fn place(&self, point: Vec2) -> Vec2 {
        (point - self.viewport / 2.0) / self.pixels_per_tile + self.centre
    }

    /// The tile under a point. It may lie outside the world.
    pub fn tile(&self, point: Vec2) -> Tile {
        self.place(point).floor().as_ivec2().extend(self.layer).into()
    }

    /// The tiles of the world that are at least partly in the window.
    pub fn visible(&self) -> Rect {
        let last = self.world_size().as_ivec2() - 1;
        let corner = |point| self.place(point).floor().as_ivec2().clamp(IVec2::ZERO, last).extend(self.layer);
        Rect::new(corner(Vec2::ZERO), corner(self.viewport))
    }

    pub fn resize(&mut self, viewport: Vec2) {
        self.viewport = viewport.max(Vec2::ONE);
        if self.is_fitted {
            self.fit();
        }
    }

    pub fn fit(&mut self) {
        (self.centre, self.pixels_per_tile, self.is_fitted) = (self.world_size() / 2.0, self.fitting_scale(), true);
    }

    /// Drags the world by so many pixels. Some of it always stays in the middle of the window.
    pub fn pan(&mut self, pixels: Vec2) {
        self.centre = (self.centre - pixels / self.pixels_per_tile).clamp(Vec2::ZERO, self.world_size());
        self.is_fitted = false;
    }

    /// Magnifies the world, and keeps what is under `point` there.
    pub fn zoom(&mut self, factor: f32, point: Vec2) {
        let place = self.place(point);
        self.pixels_per_tile = (self.pixels_per_tile * factor).clamp(self.fitting_scale() / 2.0, MOST_PIXELS_PER_TILE);
        self.pan(point - self.point(place));
    }

    pub fn change_layer(&mut self, layers: i32) {
        self.layer = (self.layer + layers).clamp(0, self.world.high().z);
    }

    fn world_size(&self) -> Vec2 {
        corner(self.world.high()) + 1.0
    }

    fn fitting_scale(&self) -> f32 {
        (FIT * (self.viewport / self.world_size()).min_element()).min(MOST_PIXELS_PER_TILE / 2.0)
    }
}

/// The place of a tile's top left corner.
pub fn corner(tile: Tile) -> Vec2 {
    Vec2::new(tile.x as f32, tile.y as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera() -> Camera {
        Camera::new(Rect::new((0, 0, 0), (999, 499, 2)), Vec2::new(800.0, 600.0))
    }

    #[test]
    fn the_whole_world_shows_until_the_user_moves_it() {
        let (mut camera, whole) = (camera(), Rect::new((0, 0), (999, 499)));
        camera.resize(Vec2::new(90.0, 2000.0));
        assert_eq!(camera.visible(), whole);
        camera.zoom(8.0, Vec2::new(45.0, 1000.0));
        let before = camera.pixels_per_tile();
        camera.resize(Vec2::splat(100.0));
        assert!(camera.visible() != whole && camera.pixels_per_tile() == before);
        camera.fit();
        assert_eq!(camera.visible(), whole);
    }

    #[test]
    fn zooming_keeps_the_tile_under_the_pointer() {
        let (mut camera, pointer) = (camera(), Vec2::new(203.0, 351.0));
        let tile = camera.tile(pointer);
        for factor in [2.0, 7.0, 1e9, 0.1] {
            camera.zoom(factor, pointer);
            assert_eq!(camera.tile(pointer), tile);
        }
        assert_eq!(camera.pixels_per_tile(), MOST_PIXELS_PER_TILE / 10.0);
    }

    #[test]
    fn the_world_cannot_be_lost() {
        let mut camera = camera();
        camera.zoom(0.0, Vec2::ZERO);
        camera.pan(Vec2::splat(-1e9));
        camera.change_layer(7);
        assert_eq!(camera.tile(Vec2::new(400.0, 300.0)), Tile::new(1000, 500, 2));
        assert!(camera.pixels_per_tile() > 0.3);
    }
}

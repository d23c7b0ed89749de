//! Paints and erases walls.

use std::collections::BTreeSet;

use throng::glam::Vec2;
use throng::{Edit, Error, Occupied, Rect, Simulation, Tile};

use super::camera::corner;

const RADII: [f32; 7] = [0.5, 1.5, 2.5, 4.5, 8.5, 16.5, 32.5];

#[derive(Clone, Copy, Debug)]
pub struct Brush {
    /// An index into [`RADII`].
    size: usize,
}

impl Brush {
    /// One that leaves a visible stroke while the whole world is in view.
    pub fn new(world_side: u32) -> Brush {
        Brush { size: RADII[1..].partition_point(|&radius| radius <= world_side as f32 / 200.0) }
    }

    /// In tiles.
    pub fn radius(self) -> f32 {
        RADII[self.size]
    }

    pub fn grow(&mut self, sizes: i32) {
        self.size = self.size.saturating_add_signed(sizes as isize).min(RADII.len() - 1);
    }

    /// Makes walls, or floor, of all that the brush sweeps from one tile to another. Agents are evicted.
    pub fn stroke(self, sim: &mut Simulation, [from, to]: [Tile; 2], builds: bool) -> Result<(), Error> {
        let differs = |&tile: &Tile| sim.terrain(tile).is_ok_and(|terrain| terrain.is_wall() != builds);
        let tiles: BTreeSet<Tile> = line(from, to).flat_map(|centre| self.disc(centre)).filter(differs).collect();
        if tiles.is_empty() {
            return Ok(());
        }
        sim.edit(
            tiles.into_iter().map(|tile| if builds { Edit::block(tile) } else { Edit::open(tile) }),
            Occupied::Evict,
        )
    }

    fn disc(self, centre: Tile) -> impl Iterator<Item = Tile> {
        let reach = self.radius() as i32;
        let square = Rect::new(centre.offset(-reach, -reach), centre.offset(reach, reach));
        square.tiles().filter(move |&tile| corner(tile).distance(corner(centre)) <= self.radius())
    }
}

/// Each tile shares a side with the one before, so that an erased line can be walked.
fn line(from: Tile, to: Tile) -> impl Iterator<Item = Tile> {
    let along = corner(to) - corner(from);
    let off_line = move |tile: Tile| Vec2::perp_dot(corner(tile) - corner(from), along).abs();
    std::iter::successors(Some(from), move |&tile| {
        let steps = [tile.offset((to.x - tile.x).signum(), 0), tile.offset(0, (to.y - tile.y).signum())];
        steps.into_iter().filter(|&step| step != tile).min_by(|&a, &b| off_line(a).total_cmp(&off_line(b)))
    })
}

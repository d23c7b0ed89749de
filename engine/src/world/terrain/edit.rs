//! The changes that a game can make to the world.

use super::fences::FenceChange;
use crate::{Key, Team, Terrain, Tile};

/// One change to the world, for [`Simulation::edit`](crate::Simulation::edit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub(crate) tile: Tile,
    pub(crate) change: EditKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EditKind {
    Terrain(Terrain),
    Cost(u8),
    Door(Option<Key>),
    Link { to: Tile, cost: Option<u8>, two_way: bool },
    Opaque(bool),
    Marked(bool),
    Paint(u8),
    Danger(Team, i8),
    Fence { to: Tile, change: FenceChange },
}

impl Edit {
    /// Makes the tile a [`Terrain::WALL`].
    pub fn block(tile: impl Into<Tile>) -> Edit {
        Edit::terrain(tile, Terrain::WALL)
    }

    /// Makes the tile a [`Terrain::FLOOR`].
    pub fn open(tile: impl Into<Tile>) -> Edit {
        Edit::terrain(tile, Terrain::FLOOR)
    }

    /// Sets the tile's kind. A wall then blocks sight and a floor does not. Its cost, door and links stay.
    pub fn terrain(tile: impl Into<Tile>, terrain: Terrain) -> Edit {
        Edit::new(tile, EditKind::Terrain(terrain))
    }

    /// Makes a step onto the tile take `cost` times as long, from 1 to 255, for every class.
    pub fn cost(tile: impl Into<Tile>, cost: u8) -> Edit {
        Edit::new(tile, EditKind::Cost(cost))
    }

    /// Lets only agents with `key` onto the tile.
    pub fn door(tile: impl Into<Tile>, key: Key) -> Edit {
        Edit::new(tile, EditKind::Door(Some(key)))
    }

    /// Takes the tile's door away, if it has one.
    pub fn remove_door(tile: impl Into<Tile>) -> Edit {
        Edit::new(tile, EditKind::Door(None))
    }

    /// Adds a single step from one tile to any other, one way.
    #[doc(alias("off-mesh link", "teleporter"))]
    pub fn link(from: impl Into<Tile>, to: impl Into<Tile>) -> Edit {
        Edit::slow_link(from, to, 1)
    }

    /// Adds a one-way link that takes as long as `cost` steps, from 1 to 255.
    pub fn slow_link(from: impl Into<Tile>, to: impl Into<Tile>, cost: u8) -> Edit {
        Edit::new(from, EditKind::Link { to: to.into(), cost: Some(cost), two_way: false })
    }

    /// Adds a two-way link that takes as long as `cost` steps, from 1 to 255.
    pub fn stairs(a: impl Into<Tile>, b: impl Into<Tile>, cost: u8) -> Edit {
        Edit::new(a, EditKind::Link { to: b.into(), cost: Some(cost), two_way: true })
    }

    /// Removes the link from one tile to another, if there is one. The way back stays.
    pub fn remove_link(from: impl Into<Tile>, to: impl Into<Tile>) -> Edit {
        Edit::new(from, EditKind::Link { to: to.into(), cost: None, two_way: false })
    }

    /// Removes the links between two tiles, both ways.
    pub fn remove_stairs(a: impl Into<Tile>, b: impl Into<Tile>) -> Edit {
        Edit::new(a, EditKind::Link { to: b.into(), cost: None, two_way: true })
    }

    /// Bars the step from a tile to its neighbour on one of four sides, and the diagonals that pass it.
    ///
    /// The step back stays open, as down a cliff or along a conveyor. With a fence against that too, the edge is a
    /// [thin wall](Self::thin_wall). A class that may walk on [`Terrain::WALL`] passes over all fences.
    /// [`Rules::V1`](crate::Rules::V1) has none, and refuses them.
    ///
    /// A diagonal needs both ways round it to be free of fences. A large body steps only if each of its tiles may, and can stand
    /// across a one-way edge. No class breaches a fence.
    ///
    /// ```
    /// # use throng::{Edit, Occupied, Simulation};
    /// let mut sim = Simulation::from_ascii("....")?;
    /// sim.edit([Edit::fence((2, 0), (1, 0))], Occupied::Evict)?;
    /// assert!(sim.paths().reachable((0, 0), (3, 0))? && !sim.paths().reachable((3, 0), (0, 0))?);
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias("one-way", "cliff", "ledge", "conveyor"))]
    pub fn fence(from: impl Into<Tile>, to: impl Into<Tile>) -> Edit {
        Edit::new(from, EditKind::Fence { to: to.into(), change: FenceChange::Add })
    }

    /// Opens the step from a tile to its neighbour. A fence against the step back stays.
    pub fn remove_fence(from: impl Into<Tile>, to: impl Into<Tile>) -> Edit {
        Edit::new(from, EditKind::Fence { to: to.into(), change: FenceChange::Remove })
    }

    /// Bars the steps and the sight between two neighbours. A large body that stands on both is evicted.
    #[doc(alias = "edge wall")]
    pub fn thin_wall(a: impl Into<Tile>, b: impl Into<Tile>) -> Edit {
        Edit::new(a, EditKind::Fence { to: b.into(), change: FenceChange::ThinWall })
    }

    /// A [thin wall](Self::thin_wall) that does not block sight.
    pub fn window(a: impl Into<Tile>, b: impl Into<Tile>) -> Edit {
        Edit::new(a, EditKind::Fence { to: b.into(), change: FenceChange::Window })
    }

    /// Opens the edge between two neighbours both ways, whatever fence, thin wall or window it has.
    pub fn remove_thin_wall(a: impl Into<Tile>, b: impl Into<Tile>) -> Edit {
        Edit::new(a, EditKind::Fence { to: b.into(), change: FenceChange::RemoveBoth })
    }

    /// Says whether the tile blocks sight, apart from walking: a window does not, and smoke does.
    pub fn opaque(tile: impl Into<Tile>, is_opaque: bool) -> Edit {
        Edit::new(tile, EditKind::Opaque(is_opaque))
    }

    /// Says whether something that is not an agent occupies the tile. It bars the way as an agent that holds does.
    #[doc(alias = "dynamic obstacle")]
    pub fn mark(tile: impl Into<Tile>, is_occupied: bool) -> Edit {
        Edit::new(tile, EditKind::Marked(is_occupied))
    }

    /// Paints the tile. Regions end where the paint changes, and nobody's walk is affected. Tiles start with paint 0.
    pub fn paint(tile: impl Into<Tile>, paint: u8) -> Edit {
        Edit::new(tile, EditKind::Paint(paint))
    }

    /// Makes `team` route as if the tile cost `quarter_steps` more, without slowing anyone.
    ///
    /// A negative value is a preference. It lowers a tile's cost to half a step at the least.
    #[doc(alias = "influence map")]
    pub fn danger(tile: impl Into<Tile>, team: Team, quarter_steps: i8) -> Edit {
        Edit::new(tile, EditKind::Danger(team, quarter_steps))
    }

    fn new(tile: impl Into<Tile>, change: EditKind) -> Edit {
        Edit { tile: tile.into(), change }
    }

    /// Whether the regions of the terrain alone, or the ways between them, may differ afterwards.
    pub(super) fn may_change_regions(&self) -> bool {
        !matches!(self.change, EditKind::Cost(_) | EditKind::Opaque(_) | EditKind::Marked(_) | EditKind::Danger(..))
    }

    /// The key of the door that it makes, if it makes one.
    pub(crate) fn door_key(&self) -> Option<Key> {
        if let EditKind::Door(key) = self.change { key } else { None }
    }

    /// Whether an agent that stands on the tile may be unable to afterwards.
    pub(crate) fn may_close(&self) -> bool {
        matches!(self.change, EditKind::Terrain(_) | EditKind::Door(Some(_)) | EditKind::Marked(true))
            || self.builds_fence()
    }

    pub(super) fn builds_fence(&self) -> bool {
        use FenceChange::{Add, ThinWall, Window};
        matches!(self.change, EditKind::Fence { change: Add | ThinWall | Window, .. })
    }
}

//! How a map's cells and objects lie on Tiled's screen, where tiles are drawn and objects turned.

use glam::{DAffine2, DMat2, DVec2};

use super::element::Element;
use crate::extras::scenario::error::{Result, quoted};

#[derive(Clone, Copy)]
pub struct TiledGrid {
    /// The size of a cell in pixels.
    pub cell: DVec2,
    pub is_isometric: bool,
    cells_to_screen: DMat2,
}

impl TiledGrid {
    pub fn read(map: &Element<'_>) -> Result<TiledGrid> {
        let orientation = map.get("orientation").ok_or_else(|| map.error("this is no map: it has no `orientation`"))?;
        let cell = map.size("tilewidth", "tileheight");
        let cell = || cell.ok_or_else(|| map.error("`tilewidth` and `tileheight` must be numbers from 1 up"));
        match orientation {
            "orthogonal" => Ok(TiledGrid::skewed(cell()?, DVec2::ZERO)),
            "isometric" => Ok(TiledGrid::isometric(cell()?)),
            "oblique" => Some(TiledGrid::skewed(cell()?, map.point("skewx", "skewy")?))
                .filter(|grid| grid.cells_to_screen.determinant().abs() >= 1.0)
                .ok_or_else(|| map.error("`skewx` and `skewy` leave the cells no area")),
            other => {
                let advice = "tiles must form a grid of squares: orthogonal, isometric or oblique";
                Err(map.error(format!("the orientation {} is not supported; {advice}", quoted(other))))
            }
        }
    }

    fn skewed(cell: DVec2, skew: DVec2) -> TiledGrid {
        TiledGrid {
            cell,
            is_isometric: false,
            cells_to_screen: DMat2::from_cols(cell.with_y(skew.y), cell.with_x(skew.x)),
        }
    }

    pub fn isometric(cell: DVec2) -> TiledGrid {
        TiledGrid {
            cell,
            is_isometric: true,
            cells_to_screen: DMat2::from_cols(cell / 2.0, cell.with_x(-cell.x) / 2.0),
        }
    }

    /// Whether the map is seen from straight above, so that a tile's image is also its footprint.
    pub fn is_top_down(&self) -> bool {
        self.cells_to_screen == DMat2::from_diagonal(self.cell)
    }

    pub fn screen_to_cells(&self) -> DAffine2 {
        DAffine2::from_mat2(self.cells_to_screen.inverse())
    }

    /// From the pixels in which objects are stored. In an isometric map, a cell's height is their unit on both axes.
    pub fn pixels_to_screen(&self) -> DAffine2 {
        let unit = if self.is_isometric { DVec2::splat(self.cell.y) } else { self.cell };
        let DMat2 { x_axis, y_axis } = self.cells_to_screen;
        DAffine2::from_mat2(DMat2::from_cols(x_axis / unit.x, y_axis / unit.y))
    }

    /// Where on the screen the tile in cell (0, 0) has its bottom left corner.
    pub fn tile_anchor(&self) -> DVec2 {
        if self.is_isometric { self.cell.with_x(-self.cell.x / 2.0) } else { self.cells_to_screen.y_axis }
    }

    pub fn cell_to_screen(&self, cell: DVec2) -> DVec2 {
        self.cells_to_screen * cell
    }
}

/// The unit vector at an angle. The standard library's sine differs between platforms, and a map may not.
pub fn direction(radians: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(radians);
    DVec2::new(cosine, sine)
}

/// Turns the screen clockwise around `pivot`.
pub fn rotation(degrees: f64, pivot: DVec2) -> DAffine2 {
    let x_axis = direction(degrees.to_radians());
    let turn = DMat2::from_cols(x_axis, x_axis.perp());
    DAffine2::from_mat2_translation(turn, pivot - turn * pivot)
}

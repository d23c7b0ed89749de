//! An IntGrid layer of a level: a number in each cell, of which 0 is empty.

use std::collections::{BTreeMap, BTreeSet};

use glam::{I64Vec2, IVec2};

use super::project::{Project, ValueNames};
use crate::Rect;
use crate::base::map::check_size;
use crate::extras::scenario::editor::canvas::{MapCanvas, Paint};
use crate::extras::scenario::editor::json::{Json, JsonObject};
use crate::extras::scenario::editor::names::same;
use crate::extras::scenario::error::Result;

/// A layer of the old form lists only its filled cells, so nothing in the file bears out its size. This bounds
/// the sum of a level's layers.
const MOST_SPARSE_CELLS: usize = 1 << 24;

pub struct IntGrid {
    pub name: String,
    /// The side of a cell in pixels.
    pub cell: i64,
    /// Of each value that is defined or used.
    pub names: ValueNames,
    pub used: BTreeSet<u32>,
    size: I64Vec2,
    /// In pixels.
    offset: I64Vec2,
    values: Vec<u32>,
}

impl IntGrid {
    /// Those of a level, from the bottom up.
    pub fn all_of(level: &JsonObject<'_>, project: &Project<'_>) -> Result<Vec<IntGrid>> {
        let mut grids = Vec::new();
        let mut cell_count = 0;
        for layer in level.objects("layerInstances")?.iter().rev() {
            if same(&layer.required("__type")?.spelling()?, "IntGrid") {
                let grid = IntGrid::read(layer, project, cell_count)?;
                cell_count += grid.values.len();
                grids.push(grid);
            }
        }
        Ok(grids)
    }

    fn read(layer: &JsonObject<'_>, project: &Project<'_>, cells_below: usize) -> Result<IntGrid> {
        let name = layer.required("__identifier")?.spelling()?.into_owned();
        let (width, height) = (layer.required("__cWid")?.whole()?, layer.required("__cHei")?.whole()?);
        check_size(width, height, 1).map_err(|error| layer.json.error(error))?;
        let cell = layer.required("__gridSize")?.whole::<u16>()?;
        if cell == 0 {
            return Err(layer.json.error("`__gridSize` must not be 0"));
        }
        let values = values(layer, width as usize * height as usize, cells_below)?;
        let mut used = BTreeSet::new();
        used.extend(values.chunk_by(|a, b| a == b).map(|run| run[0]).filter(|&value| value != 0));
        let mut names: ValueNames = used.iter().map(|&value| (value, Vec::new())).collect();
        names.extend(project.value_names.get(&name).cloned().unwrap_or_default());
        let (size, offset) =
            (I64Vec2::new(width.into(), height.into()), pixels(layer, "__pxTotalOffsetX", "__pxTotalOffsetY")?);
        Ok(IntGrid { name, cell: cell.into(), names, used, size, offset, values })
    }

    /// How many cells of another side it takes to cover it.
    pub fn size_in(&self, cell: i64) -> I64Vec2 {
        (self.size * self.cell + cell - 1) / cell
    }

    /// Paints each cell of `area`, which is its level in cells of the side `cell`, by the value under its centre.
    pub fn paint(
        &self,
        canvas: &mut MapCanvas,
        area: Rect,
        cell: i64,
        inks_of: impl Fn(u32) -> Result<Vec<Paint>, String>,
    ) -> Result<(), String> {
        let inks = self.used.iter().map(|&value| Ok((value, inks_of(value)?)));
        let inks = inks.collect::<Result<BTreeMap<_, _>, String>>()?;
        // In half pixels. A centre on the border of two of the layer's cells is in the first, as in a Tiled map.
        let under = |index: i32, axis: usize| {
            let own = ((2 * i64::from(index) + 1) * cell - 2 * self.offset[axis] - 1).div_euclid(2 * self.cell);
            (0..self.size[axis]).contains(&own).then_some(own as usize)
        };
        let (low, high) = (area.low(), area.high());
        let columns: Vec<_> = (0..=high.x - low.x).map(|x| under(x, 0)).collect();
        for y in low.y..=high.y {
            let Some(row) = under(y - low.y, 1).map(|row| &self.values[row * self.size.x as usize..]) else { continue };
            for (x, column) in (low.x..).zip(&columns) {
                for &ink in column.and_then(|column| inks.get(&row[column])).into_iter().flatten() {
                    canvas.fill(ink, x..x + 1, y, low.z);
                }
            }
        }
        Ok(())
    }
}

/// A position, with 0 for what is missing.
pub fn pixels(object: &JsonObject<'_>, x: &str, y: &str) -> Result<I64Vec2> {
    Ok(IVec2::new(object.whole(x)?.unwrap_or(0), object.whole(y)?.unwrap_or(0)).as_i64vec2())
}

fn values(layer: &JsonObject<'_>, count: usize, cells_below: usize) -> Result<Vec<u32>> {
    if layer.get("intGridCsv").is_none() && layer.get("intGrid").is_some() {
        if cells_below + count > MOST_SPARSE_CELLS {
            let cause =
                format!("the layers have more than {MOST_SPARSE_CELLS} cells: save them with LDtk 0.8 or later");
            return Err(layer.json.error(cause));
        }
        return sparse_values(layer, count);
    }
    let list = layer.required("intGridCsv")?;
    let values = list.csv()?.trim().split_terminator(',').map(|text| Json { text, ..list }.whole());
    match values.collect::<Result<Vec<_>>>()? {
        values if values.len() == count => Ok(values),
        values => Err(list.error(format!("the layer holds {} cells, but its size says {count}", values.len()))),
    }
}

/// What LDtk wrote before 0.8: the filled cells, each with one less than its value.
fn sparse_values(layer: &JsonObject<'_>, count: usize) -> Result<Vec<u32>> {
    let mut values = vec![0; count];
    for cell in layer.required("intGrid")?.items()? {
        let cell = cell.object()?;
        let slot = values.get_mut(cell.required("coordId")?.whole::<usize>()?);
        let slot = slot.ok_or_else(|| cell.json.error("this cell is outside its layer"))?;
        *slot = cell.required("v")?.whole::<i32>()?.saturating_add(1).max(0) as u32;
    }
    Ok(values)
}

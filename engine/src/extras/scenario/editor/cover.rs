//! Which cells a shape covers.
//!
//! A shape covers a cell if it holds the cell's centre, its rim included. Where its edge is straight, that is half of
//! the cell. Agents walk from centre to centre, so a thin shape could stand in their way and still cover nothing. Each
//! such place is kept as a [`Cut`].
//!
//! Both come from scanning the lines through the centres, by the even-odd rule.

use std::ops::Range;

use glam::{DAffine2, DVec2, IVec2, Vec2Swizzles};

use crate::Rect;

/// Nearer than this, in cells, a centre is on the rim. It is far above rounding errors, and far below a pixel.
const RIM: f64 = 1e-6;
/// A line this near to the border of two cells, in cells, was meant to lie on it.
const BORDER: f64 = 0.05;

/// A polygon, or a line through points.
#[derive(Clone, Debug)]
pub struct Outline {
    pub points: Vec<DVec2>,
    pub is_closed: bool,
}

impl Outline {
    /// The rectangle from zero to `size`.
    pub fn rectangle(size: DVec2) -> Outline {
        Outline { points: vec![DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], is_closed: true }
    }

    pub fn transformed(mut self, transform: DAffine2) -> Outline {
        self.points.iter_mut().for_each(|point| *point = transform.transform_point2(*point));
        self
    }
}

/// A step between two neighbouring cells that crosses a shape, which lies nearer to the first.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub near: IVec2,
    pub far: IVec2,
    /// Whether the shape is a mere line on their border, which takes nothing from either.
    pub is_on_border: bool,
}

#[derive(Debug, Default)]
pub struct Cover {
    /// A row, and columns in it.
    pub spans: Vec<(i32, Range<i32>)>,
    pub cuts: Vec<Cut>,
}

impl Cover {
    /// What `outlines` cover of `window`. Their unit is a cell, and cell (0, 0) reaches from 0 to 1.
    pub fn of(outlines: &[Outline], window: Rect) -> Cover {
        let low = IVec2::new(window.low().x, window.low().y);
        let end = IVec2::new(window.high().x, window.high().y) + 1;
        let mut cover = Cover::default();
        for Outline { points, is_closed } in outlines {
            // From here on, centres are at whole numbers.
            let mut points: Vec<_> = points.iter().map(|point| point - 0.5).collect();
            scan(&points, *is_closed, low.y..end.y, low.x..end.x, |row, found| match found {
                ScanHit::Centres(columns) => cover.spans.push((row, columns)),
                ScanHit::Cut(cut) => cover.cuts.push(cut),
            });
            points.iter_mut().for_each(|point| *point = point.yx());
            scan(&points, *is_closed, low.x..end.x, low.y..end.y, |column, found| match found {
                ScanHit::Centres(_) if *is_closed => {}
                // A line along a row crosses columns only.
                ScanHit::Centres(rows) => cover.spans.extend(rows.map(|row| (row, column..column + 1))),
                ScanHit::Cut(cut) => cover.cuts.push(Cut { near: cut.near.yx(), far: cut.far.yx(), ..cut }),
            });
        }
        cover.spans.sort_unstable_by_key(|(row, columns)| (*row, columns.start, columns.end));
        cover.spans.dedup();
        cover
    }

    /// The one cell that holds `point`.
    pub fn cell_at(point: DVec2, window: Rect) -> Cover {
        let cell = (point + RIM).floor().as_ivec2();
        let span = window.contains((cell.x, cell.y, window.low().z)).then(|| (cell.y, cell.x..cell.x + 1));
        Cover { spans: Vec::from_iter(span), cuts: Vec::new() }
    }
}

/// The least and greatest coordinates of all points.
pub fn bounds(outlines: &[Outline]) -> (DVec2, DVec2) {
    let points = outlines.iter().flat_map(|outline| &outline.points);
    points.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), &point| (low.min(point), high.max(point)))
}

enum ScanHit {
    Centres(Range<i32>),
    Cut(Cut),
}

/// Reports each stretch of each row that lies in the shape. Some are reported twice.
fn scan(
    points: &[DVec2],
    is_closed: bool,
    rows: Range<i32>,
    columns: Range<i32>,
    mut report: impl FnMut(i32, ScanHit),
) {
    let ceiling = |value: f64, within: &Range<i32>| (value.ceil() as i32).clamp(within.start, within.end);
    let edges = points.iter().zip(points.iter().cycle().skip(1));
    let edges = edges.take(points.len().saturating_sub(usize::from(!is_closed)));
    // A scan just above the centres and one just below them find a rim along the row, whichever side the shape is on.
    for nudge in [-RIM, RIM] {
        let mut crossings = Vec::new();
        for (&a, &b) in edges.clone() {
            let (top, bottom) = if a.y < b.y { (a, b) } else { (b, a) };
            for row in ceiling(top.y - nudge, &rows)..ceiling(bottom.y - nudge, &rows) {
                let share = (f64::from(row) + nudge - top.y) / (bottom.y - top.y);
                crossings.push((row, top.x + share * (bottom.x - top.x)));
            }
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for stretch in crossings.chunks_exact(1 + usize::from(is_closed)) {
            let ((row, left), (_, right)) = (stretch[0], stretch[stretch.len() - 1]);
            let centres = ceiling(left - RIM, &columns)..ceiling(right + RIM, &columns);
            if !centres.is_empty() {
                report(row, ScanHit::Centres(centres));
            } else if centres.start > columns.start && centres.start < columns.end {
                let border = f64::from(centres.start) - 0.5;
                let (before, after) = (IVec2::new(centres.start - 1, row), IVec2::new(centres.start, row));
                let (near, far) = if left.midpoint(right) < border - RIM { (before, after) } else { (after, before) };
                let is_on_border = left > border - BORDER && right < border + BORDER;
                report(row, ScanHit::Cut(Cut { near, far, is_on_border }));
            }
        }
    }
}

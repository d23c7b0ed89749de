//! The grid's configuration, and fixed-point numbers.

use throng::Error;
use throng::spatial::{CellGrid, Entity, Fixed, Point, Store};

#[test]
fn keys_go_by_row_with_no_gaps() {
    let grid = CellGrid::new((-10, -10, -10), (20, 9, 1), 10).unwrap();
    assert_eq!(grid.cell_counts(), [3, 2, 2]);
    let corners =
        [-10, 0].into_iter().flat_map(|z| [-10, 0].into_iter().flat_map(move |y| [-10, 0, 10].map(|x| (x, y, z))));
    assert!(corners.map(|corner| grid.cell_key(corner).unwrap()).eq(0..12));
}

#[test]
fn bounds_are_half_open() {
    let grid = CellGrid::flat((0, 0), (10, 10), 4).unwrap();
    let step = Point::from((Fixed::STEP, Fixed::STEP, Fixed::STEP));
    assert_eq!(grid.high(), (10, 10, 4).into());
    assert_eq!([grid.low(), grid.high() - step].map(|point| grid.cell_key(point)), [Some(0), Some(8)]);
    let outside: [Point; 4] = [grid.low() - step, (10, 0).into(), (0, 10).into(), (0, 0, 4).into()];
    assert_eq!(outside.map(|point| grid.cell_key(point)), [None; 4]);
}

#[test]
fn bad_grids_are_refused() {
    let refused = |grid: Result<CellGrid, Error>| match grid {
        Err(Error::Invalid { what, .. }) => what,
        other => panic!("{other:?}"),
    };
    for size in [0, -1, 4097] {
        assert_eq!(refused(CellGrid::new((0, 0, 0), (9, 9, 9), size)), "the cell size");
    }
    for high in [(0, 9, 9), (9, -1, 9), (9, 9, 0)] {
        assert_eq!(refused(CellGrid::new((0, 0, 0), high, 1)), "the high bound");
    }
    let widest = Point::from((Fixed::MAX, Fixed::MAX, Fixed::MAX));
    assert_eq!(refused(CellGrid::new(widest * -1, widest, Fixed::STEP)), "the number of cells");
    assert_eq!(refused(CellGrid::flat((0, 0), (65_536, 65_537), 1)), "the number of cells");
    assert_eq!(CellGrid::flat((0, 0), (65_536, 65_536), 1).unwrap().cell_key((65_535, 65_535)), Some(u32::MAX));
}

#[test]
fn far_origins_lose_no_precision() {
    let edge = Fixed::MAX - 100.into();
    for origin in [1_000_000_000.into(), (-1_000_000_000).into(), edge, -Fixed::MAX] {
        let low = Point::from((origin, origin, origin));
        let mut store = Store::new(CellGrid::flat(low, low + (100, 100).into(), 10).unwrap());
        let places = [0, 1, 2].map(|steps| low + (Fixed::from_bits(steps), Fixed::from(99)).into());
        let ids = store.spawn_all(places.map(Entity::at)).unwrap();
        assert_eq!(store.entities().within(places[0], Fixed::STEP), ids[..2]);
        assert_eq!(store.entities().get(ids[2]).unwrap().position, places[2]);
        assert_eq!(store.entities().nearest((Fixed::MAX, -Fixed::MAX), 1), [ids[2]]);
        assert_eq!(store.entities().along((-Fixed::MAX, places[0].y, origin), (Fixed::MAX, places[0].y, origin)), ids);
    }
}

#[test]
fn numbers_round_towards_zero_and_saturate() {
    assert_eq!(Fixed::from(-3) * Fixed::HALF, Fixed::from_f64(-1.5));
    assert_eq!([Fixed::STEP / 2, -Fixed::STEP / 2, Fixed::from_f64(f64::NAN)], [Fixed::ZERO; 3]);
    assert_eq!([Fixed::MAX + Fixed::ONE, Fixed::MAX * 2, -Fixed::from_bits(i64::MIN)], [Fixed::MAX; 3]);
    assert_eq!(Point::from((1, 1)).distance((4, 5)), 5.into());
    assert_eq!(Point::from((Fixed::HALF, -Fixed::HALF - Fixed::STEP)).tile(), (1, -1).into());
}

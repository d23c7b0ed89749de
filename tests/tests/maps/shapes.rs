//! Where shapes and large tiles put walls. The oracle goes the other way from the reader: from a point of the map back
//! to the shape's own pixels.

use throng::Rect;
use throng::glam::{DVec2, dvec2};
use throng_tests::dice::{Dice, for_seeds};

use crate::{drawn, layer, read, tmx};

const SIDE: i32 = 12;
/// Points that are tried between two centres.
const SAMPLES: i32 = 100;

/// A shape at its own origin.
enum Figure {
    Rectangle(DVec2),
    Ellipse(DVec2),
    Capsule(DVec2),
    Polygon(Vec<DVec2>),
}

/// A figure with its position and its rotation.
struct Object(Figure, DVec2, f64);

fn point(dice: &mut Dice, low: i32, high: i32) -> DVec2 {
    dvec2(dice.within(low * 8..high * 8).into(), dice.within(low * 8..high * 8).into()) / 8.0
}

fn angle(dice: &mut Dice) -> f64 {
    let any = dice.within(-360..360);
    dice.pick(&[0, 90, any, any]).into()
}

fn turned_back(point: DVec2, pivot: DVec2, degrees: f64) -> DVec2 {
    pivot + DVec2::from_angle(-degrees.to_radians()).rotate(point - pivot)
}

impl Figure {
    fn holds(&self, point: DVec2) -> bool {
        match self {
            Figure::Rectangle(size) => point.cmpge(DVec2::ZERO).all() && point.cmple(*size).all(),
            Figure::Ellipse(size) => (point / size * 2.0 - 1.0).length() <= 1.0,
            Figure::Capsule(size) => {
                let radius = DVec2::splat(size.min_element() / 2.0);
                point.distance(point.clamp(radius, size - radius)) <= radius.x
            }
            // In a fan of triangles from the origin, a point of the polygon is in an odd number.
            Figure::Polygon(corners) => {
                let holds = |&(&a, &b): &(&DVec2, &DVec2)| {
                    let sides = [a.perp_dot(point), (b - a).perp_dot(point - a), point.perp_dot(b)];
                    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
                };
                corners.iter().zip(corners.iter().cycle().skip(1)).filter(holds).count() % 2 == 1
            }
        }
    }
}

impl Object {
    fn random(dice: &mut Dice, reach: i32) -> Object {
        let size = point(dice, 1, reach);
        let figure = match dice.within(0..4) {
            0 => Figure::Rectangle(size),
            1 => Figure::Ellipse(size),
            2 => Figure::Capsule(size),
            _ => Figure::Polygon((0..dice.within(3..8)).map(|_| point(dice, -reach, reach)).collect()),
        };
        Object(figure, point(dice, 0, reach), angle(dice))
    }

    fn xml(&self) -> String {
        let Object(figure, DVec2 { x, y }, rotation) = self;
        let (size, child) = match figure {
            Figure::Rectangle(size) => (*size, String::new()),
            Figure::Ellipse(size) => (*size, "<ellipse/>".to_owned()),
            Figure::Capsule(size) => (*size, "<capsule/>".to_owned()),
            Figure::Polygon(corners) => {
                let points: Vec<_> = corners.iter().map(|corner| format!("{},{}", corner.x, corner.y)).collect();
                (DVec2::ZERO, format!(r#"<polygon points="{}"/>"#, points.join(" ")))
            }
        };
        format!(
            r#"<object x="{x}" y="{y}" width="{}" height="{}" rotation="{rotation}">{child}</object>"#,
            size.x, size.y
        )
    }
}

/// Holds the map's walls to the stated rule. `holds` takes a point in cells, and the answer is the number of walls.
#[track_caller]
fn assert_follows(text: &str, holds: impl Fn(DVec2) -> bool) -> usize {
    let map = read(text).map;
    let is_wall = |tile| map.terrain(tile).map(|terrain| terrain.is_wall());
    // Curves are polygons to the reader, so what is within a hair of the rim may go either way.
    let around =
        |at: DVec2, hair: f64| [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|to| holds(at + (to + 0.01) * hair));
    let tiles = Rect::new((0, 0), (SIDE - 1, SIDE - 1)).tiles();
    for tile in tiles.clone() {
        let centre = dvec2(tile.x.into(), tile.y.into()) + 0.5;
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];
        let along =
            |(dx, dy): (i32, i32), sample: f64| centre + dvec2(dx.into(), dy.into()) * sample / f64::from(SAMPLES);
        if is_wall(tile) == Some(true) {
            // The tip of a spike can be very thin.
            let mut fine = (0..=SAMPLES * 200).flat_map(|it| steps.map(|step| along(step, f64::from(it) / 399.0)));
            assert!(fine.any(|at| around(at, 1e-4).contains(&true)), "{tile} is a wall for no reason in {text}");
            continue;
        }
        assert!(around(centre, 0.005).contains(&false), "{tile} is covered, but floor, in {text}");
        for step in steps.into_iter().filter(|&(dx, dy)| is_wall(tile.offset(dx, dy)) == Some(false)) {
            let is_clear = (0..SAMPLES * 44 / 100).all(|it| around(along(step, it.into()), 0.005).contains(&false));
            assert!(is_clear, "the step {step:?} from {tile} goes through the shape in {text}");
        }
    }
    tiles.filter(|&tile| is_wall(tile) == Some(true)).count()
}

#[test]
fn objects_are_where_tiled_draws_them_in_every_orientation() {
    let mut walls = 0;
    for_seeds(200, |dice| {
        let (object, offset) = (Object::random(dice, 120), point(dice, -20, 20));
        // For a cell of 32 x 16: its two axes on the screen, and its size in an object's pixels.
        let (attributes, right, down, unit) = dice.pick(&[
            (r#""orthogonal""#, dvec2(32.0, 0.0), dvec2(0.0, 16.0), dvec2(32.0, 16.0)),
            (r#""isometric""#, dvec2(16.0, 8.0), dvec2(-16.0, 8.0), dvec2(16.0, 16.0)),
            (r#""oblique" skewx="6" skewy="-3""#, dvec2(32.0, -3.0), dvec2(6.0, 16.0), dvec2(32.0, 16.0)),
        ]);
        let group = format!(r#"<group offsetx="{}"><objectgroup name="Walls" offsety="{}">"#, offset.x, offset.y);
        let text = tmx(SIDE as u32, SIDE as u32, &format!("{group}{}</objectgroup></group>", object.xml()));
        let text = text.replace(r#""orthogonal""#, attributes).replace(r#"tilewidth="16""#, r#"tilewidth="32""#);
        let to_screen = |cells: DVec2| right * cells.x + down * cells.y;
        let to_cells = |screen: DVec2| dvec2(screen.perp_dot(down), right.perp_dot(screen)) / right.perp_dot(down);
        let Object(figure, position, rotation) = object;
        walls += assert_follows(&text, |cells| {
            let unturned = turned_back(to_screen(cells) - offset, to_screen(position / unit), rotation);
            figure.holds(to_cells(unturned) * unit - position)
        });
    });
    assert!(walls > 1000);
}

#[test]
fn collision_shapes_follow_their_tile() {
    const ALIGNMENTS: [&str; 9] =
        ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    let mut walls = 0;
    for_seeds(200, |dice| {
        let (shape, image, offset) = (Object::random(dice, 48), point(dice, 8, 80).round(), point(dice, -9, 9).round());
        let (is_object, alignment) = (dice.percent(50), dice.within(0..9));
        let [horizontal, vertical, diagonal] = [50, 50, if is_object { 0 } else { 50 }].map(|it| dice.percent(it));
        let gid = 1 | u32::from(horizontal) << 31 | u32::from(vertical) << 30 | u32::from(diagonal) << 29;
        let tileset = format!(
            r#"<tileset firstgid="1" tilewidth="99" tileheight="99" objectalignment="{}"><tileoffset x="{}" y="{}"/>
            <tile id="0"><image width="{}" height="{}"/><objectgroup>{}</objectgroup></tile></tileset>"#,
            ALIGNMENTS[alignment as usize],
            offset.x,
            offset.y,
            image.x,
            image.y,
            shape.xml()
        );
        // The box that the image fills on the screen hangs on `pivot` by the point `anchor`, and is turned around it.
        let (pivot, size, anchor, rotation, content) = if is_object {
            let (DVec2 { x, y }, size, rotation) = (point(dice, 60, 120), point(dice, 16, 90), angle(dice));
            let object =
                format!(r#"gid="{gid}" x="{x}" y="{y}" width="{}" height="{}" rotation="{rotation}""#, size.x, size.y);
            let anchor = dvec2((alignment % 3).into(), (alignment / 3).into()) / 2.0;
            (dvec2(x, y), size, anchor, rotation, format!("<objectgroup><object {object}/></objectgroup>"))
        } else {
            let (shift, mut rows) = (point(dice, -20, 20), ["000000000000"; SIDE as usize]);
            rows[7] = "0000G0000000";
            let moved = format!(r#"<layer offsetx="{}" offsety="{}""#, shift.x, shift.y);
            let content = layer("trees", &rows.join("/")).replace('G', &gid.to_string()).replace("<layer", &moved);
            (dvec2(64.0, 128.0) + shift, if diagonal { dvec2(image.y, image.x) } else { image }, DVec2::Y, 0.0, content)
        };
        let offset = if is_object { offset * size / image } else { offset };
        let Object(figure, position, turn) = shape;
        walls += assert_follows(&tmx(SIDE as u32, SIDE as u32, &(tileset + &content)), |cells| {
            let DVec2 { x, y } = (turned_back(cells * 16.0, pivot, rotation) - pivot - offset) / size + anchor;
            let (x, y) = (if horizontal { 1.0 - x } else { x }, if vertical { 1.0 - y } else { y });
            let pixel = image * if diagonal { dvec2(y, x) } else { dvec2(x, y) };
            figure.holds(turned_back(pixel, position, turn) - position)
        });
    });
    assert!(walls > 500);
}

fn on_wall_layer(objects: &str) -> String {
    tmx(4, 2, &format!(r#"<objectgroup name="Collisions">{objects}</objectgroup>"#))
}

#[test]
fn half_a_cell_is_enough_and_a_sliver_is_not() {
    assert_eq!(drawn(&on_wall_layer(r#"<object x="15.6" y="0.4" width="16" height="16"/>"#)), ".#../....");
    assert_eq!(drawn(&on_wall_layer(r#"<object x="8" y="8" width="31.9" height="8"/>"#)), "##../....");
    assert_eq!(drawn(&on_wall_layer(r#"<object><polygon points="0,0 32,0 0,32"/></object>"#)), "##../#...");
    assert_eq!(drawn(&on_wall_layer(r#"<object x="8" y="8"/><object x="24" y="8"><point/></object>"#)), "..../....");
}

#[test]
fn thin_walls_and_lines_do_not_leak() {
    assert_eq!(drawn(&on_wall_layer(r#"<object x="28" width="3" height="32"/>"#)), ".#../.#..");
    assert_eq!(drawn(&on_wall_layer(r#"<object y="8"><polyline points="0,0 34,0 34,24"/></object>"#)), "##../..#.");
    let on_border = read(&on_wall_layer(r#"<object x="32.2"><polyline points="0,0 0,16"/></object>"#));
    assert_eq!(crate::picture(&on_border.map), "..../....");
    assert!(on_border.warnings[0].contains("(2, 0) and (1, 0)"), "{:?}", on_border.warnings);
}

#[test]
fn a_wall_tile_covers_its_image_or_else_its_shapes() {
    let map = |attributes: &str, content: &str| {
        tmx(
            4,
            3,
            &format!(r#"<tileset firstgid="1" {attributes}>{content}</tileset>{}"#, layer("Walls", "0000/0000/0100")),
        )
    };
    let large = r#"tilewidth="32" tileheight="48""#;
    assert_eq!(drawn(&map(large, "")), ".##./.##./.##.");
    assert_eq!(drawn(&map(large, r#"<tileoffset x="-16" y="16"/>"#)), "..../##../##..");
    assert_eq!(drawn(&map(&format!(r#"{large} tilerendersize="grid""#), "")), "..../..../.#..");
    assert_eq!(drawn(&map(r#"tilewidth="4" tileheight="4""#, "")), "..../..../.#..");
    let trunk = r#"<tile id="0"><objectgroup><object x="18" y="42" width="3" height="3"/></objectgroup></tile>"#;
    assert_eq!(drawn(&map(large, trunk)), "..../..../..#.");
    assert_eq!(drawn(&map("", "").replace("<layer", r#"<layer offsetx="8" offsety="-9""#)), "..../..#./....");
}

#[test]
fn an_isometric_tile_stands_on_one_cell_however_tall() {
    let diamond = r#"<tile id="1"><objectgroup><object width="16" height="16"/></objectgroup></tile>"#;
    let tileset = format!(
        r#"<tileset firstgid="1" tilewidth="32" tileheight="64"><grid orientation="isometric" width="32" height="16"/>
        <tile id="0" type="Wall"/>{diamond}</tileset>"#
    );
    let objects = r#"<objectgroup><object gid="1" x="16" y="48"/><object gid="2" x="48" y="16"/></objectgroup>"#;
    let map = tmx(3, 3, &(tileset + &layer("things", "000/010/002") + objects)).replace("orthogonal", "isometric");
    assert_eq!(drawn(&map.replacen(r#"tilewidth="16""#, r#"tilewidth="32""#, 1)), "..#/.#./#.#");
}

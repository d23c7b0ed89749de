//! Two layers, and links between them.

use throng::Tile;
use throng_tests::case::tile;
use throng_tests::dice::Dice;

use crate::layout::{Layout, anywhere, plan, room, send, small};

fn is_below(tile: Tile) -> bool {
    tile.z == 0
}

fn is_above(tile: Tile) -> bool {
    tile.z == 1
}

/// More are sent to one tile of a cellar than it may hold.
pub fn cellar(dice: &mut Dice) -> Layout {
    let cellar = dice.pick(&["##### ###.. #####", "###.. ###.. #####", "##### ##... #####"]);
    let (mut layout, sizes) = (Layout::on([&room(5, 3), cellar]), small(dice.within(2..9)));
    layout.ladder((4, 1, 0).into(), (4, 1, 1).into());
    send(layout.add(dice, &sizes, |tile| tile.z == 0 && tile.x < 3), &[(3, 1, 1).into()]);
    layout
}

/// Some climb and others come down, on one or two ladders. A goal may lie at a ladder's end.
pub fn ladders(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&room(6, 5), &room(6, 5)]);
    let [ladders, up, down] = [1..3, 1..8, 1..8].map(|range| small(dice.within(range)));
    for foot in layout.scatter(dice, &ladders, is_below) {
        layout.ladder(foot, Tile { z: 1, ..foot });
    }
    layout.add_walkers(dice, &up, is_below, is_above);
    layout.add_walkers(dice, &down, is_above, is_below);
    layout
}

/// One or two have goals in a narrow attic, in which idle agents stand.
pub fn attic(dice: &mut Dice) -> Layout {
    let length = dice.within(1..5);
    let mut layout = Layout::on([&room(5, 3), &plan(5, 3, |x, y| y == 1 && x < length)]);
    let top = Tile::new(dice.within(0..length), 1, 1);
    layout.ladder(Tile { z: 0, ..top }, top);
    let [walkers, idle] = [length.min(2), length].map(|most| small(dice.within(1..most + 1)));
    layout.add_walkers(dice, &walkers, is_below, is_above);
    layout.add(dice, &idle, is_above);
    layout
}

/// Some jump down from a ledge, onto idle agents. Those whose goals lie on the ledge could never get back.
pub fn drops(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&room(6, 5), &room(6, 5)]);
    let [drops, walkers, idle] = [1..3, 2..14, 0..8].map(|range| small(dice.within(range)));
    for edge in layout.scatter(dice, &drops, is_above) {
        layout.link(edge, Tile { z: 0, ..edge });
    }
    layout.add_walkers(dice, &walkers, is_above, anywhere);
    let landing = tile(&layout.case.link[0].to);
    layout.add_at(&[landing], &[1]);
    layout.add(dice, &idle, is_below);
    layout
}

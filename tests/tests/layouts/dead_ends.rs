//! Places that are too narrow to pass in.

use throng::Tile;
use throng_tests::dice::Dice;

use crate::layout::{Layout, anywhere, corridor, plan, send, small};

/// A room of 5×3 tiles, and an alley that leads east from its middle row.
fn blind_alley(length: i32) -> Layout {
    Layout::on([&plan(5 + length, 3, |x, y| x < 5 || y == 1)])
}

fn is_in_alley(tile: Tile) -> bool {
    tile.x > 4
}

/// A few have goals of their own in a short alley.
pub fn dead_end(dice: &mut Dice) -> Layout {
    let length = dice.within(3..8);
    let (mut layout, sizes) = (blind_alley(length), small(dice.within(2..length.min(5) + 1)));
    layout.add_walkers(dice, &sizes, anywhere, is_in_alley);
    layout
}

/// Two or three in an alley of hundreds of tiles must all come out, since they stand in the reverse order of their
/// goals.
pub fn long_dead_end(dice: &mut Dice) -> Layout {
    let length = dice.within(100..601);
    let (mut layout, sizes) = (blind_alley(length), small(dice.within(2..4)));
    let first_x = dice.pick(&[5, length - 5]);
    let [mut starts, mut goals] = [5, first_x].map(|first_x| layout.scatter(dice, &sizes, |tile| tile.x >= first_x));
    starts.sort();
    goals.sort_by(|a, b| b.cmp(a));
    send(layout.add_at(&starts, &sizes), &goals);
    // That is time for each of three pairs to go out and in again.
    Layout { steps: layout.steps + 10 * length as u64, ..layout }
}

/// Two crowds are sent to two tiles in an alley, or at its mouth.
pub fn dead_end_camps(dice: &mut Dice) -> Layout {
    let (mut layout, sizes) = (blind_alley(dice.within(2..7)), small(dice.within(3..10)));
    let goals = layout.scatter(dice, &small(2), |tile| tile.x > 3 && tile.y == 1);
    send(layout.add(dice, &sizes, |tile| !is_in_alley(tile)), &goals);
    layout
}

/// A few are sent to one tile in a corridor, and another comes through from the far end.
pub fn corridor_camp(dice: &mut Dice) -> Layout {
    let (length, sizes) = (dice.within(4..13), small(dice.within(2..7)));
    let (mut layout, camp) = (Layout::on([&corridor(length)]), (dice.within(4..4 + length), 1));
    send(layout.add(dice, &sizes, |tile| tile.x < 4), &[camp.into()]);
    send(layout.add_at(&[(7 + length, 1).into()], &[1]), &[(0, 0).into()]);
    layout
}

/// A walker's goal lies at the back of a closet that idle agents fill.
pub fn closet(dice: &mut Dice) -> Layout {
    let (mut layout, idle) = (Layout::on(["....#### ....##.. ........ ....####"]), small(dice.within(2..7)));
    send(layout.add_at(&[(0, 0).into()], &[1]), &[dice.pick(&[(7, 1), (6, 1), (7, 2)]).into()]);
    layout.add(dice, &idle, |tile| tile.x > 3);
    layout
}

/// Large bodies park in and before a bay that is just as wide as they are.
pub fn bay(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([".....#### ......... ......... .....#### .....####"]);
    let sizes = vec![2; dice.within(2..4) as usize];
    layout.add_walkers(dice, &sizes, |tile| tile.x < 5, |tile| tile.x > 2);
    layout.unproven()
}

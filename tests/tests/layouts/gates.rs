//! Friends who cross between two rooms, in both directions.

use throng_tests::case::CaseDoor;
use throng_tests::dice::Dice;

use crate::layout::{Layout, send, small, two_rooms};

/// Two rooms of 9×9 tiles with these gaps, and on each side a few who have goals of their own on the other.
///
/// Those who start in the west come first. No goal lies within two tiles of the wall.
pub fn crossing(dice: &mut Dice, gaps: &[i32]) -> Layout {
    let (mut layout, west, east) = (Layout::on([&two_rooms(9, gaps)]), dice.within(1..12), dice.within(1..12));
    layout.add_walkers(dice, &small(west), |tile| tile.x < 9, |tile| tile.x > 11);
    layout.add_walkers(dice, &small(east), |tile| tile.x > 9, |tile| tile.x < 7);
    layout
}

/// Large bodies meet a crowd at a gate that is just as wide as they are. Who arrives leaves.
pub fn gate(dice: &mut Dice) -> Layout {
    let side = dice.pick(&[2, 2, 3]);
    let mut layout = Layout::on([&two_rooms(9, &Vec::from_iter(3..3 + side))]);
    let (large, crowd) = (vec![side; dice.within(1..3) as usize], small(dice.within(4..31)));
    send(layout.add(dice, &large, |tile| tile.x < 9), &[(15, 3).into()]);
    send(layout.add(dice, &crowd, |tile| tile.x > 9), &[(0, 0).into()]);
    layout.case.on_arrival = Some("leave".to_owned());
    layout
}

/// Each has the key of one door out of three, and idle agents without any stand before the doors.
pub fn locked_doors(dice: &mut Dice) -> Layout {
    let rows = dice.pick(&[[1, 4, 7], [3, 4, 5]]);
    let (mut layout, idle) = (crossing(dice, &rows), small(dice.within(0..5)));
    layout.case.door = (0..).zip(rows).map(|(key, y)| CaseDoor { at: vec![9, y], key }).collect();
    layout.case.agent.iter_mut().for_each(|agent| agent.keys = vec![dice.within(0..3) as u32]);
    layout.add(dice, &idle, |tile| (tile.x - 9).abs() == 1);
    layout
}

/// The quick and the slow share a door.
pub fn mixed_speeds(dice: &mut Dice) -> Layout {
    let gaps = dice.pick(&[&[4][..], &[4, 5]]);
    let mut layout = crossing(dice, gaps);
    layout.case.agent.iter_mut().for_each(|agent| agent.speed = Some(dice.pick(&[1.0, 1.0, 0.7, 0.5, 0.2])));
    layout
}

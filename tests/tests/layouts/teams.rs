//! Agents that may not be pushed: enemies and holders.

use throng::Tile;
use throng_tests::dice::Dice;

use crate::gates::crossing;
use crate::layout::{Layout, anywhere, corridor, is_pillar_site, room, small};

/// Two teams walk through each other, to goals that cannot wall anybody in.
pub fn enemies_in_the_open(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&room(21, 9)]);
    for team in 0..2 {
        let (is_home, sizes) = (|tile: Tile| (tile.x < 10) == (team == 0), small(dice.within(1..13)));
        let agents = layout.add_walkers(dice, &sizes, is_home, |tile| !is_home(tile) && is_pillar_site(tile));
        agents.iter_mut().for_each(|agent| agent.team = Some(team));
    }
    layout
}

/// Two teams meet head-on in a corridor. Neither need back off.
pub fn enemies_in_a_corridor(dice: &mut Dice) -> Layout {
    let length = dice.within(1..13);
    let mut layout = Layout::on([&corridor(length)]);
    let (is_west, is_east) = (|tile: Tile| tile.x < 4, |tile: Tile| tile.x >= 4 + length);
    let [ours, theirs] = [(); 2].map(|()| small(dice.within(1..7)));
    layout.add_walkers(dice, &ours, is_west, is_east);
    layout.add_walkers(dice, &theirs, is_east, is_west).iter_mut().for_each(|agent| agent.team = Some(1));
    layout.unproven()
}

/// Up to three teams, on both sides of a wall, share its doors.
pub fn enemies_at_doors(dice: &mut Dice) -> Layout {
    let (gaps, teams) = (dice.pick(&[&[4][..], &[4, 5], &[2, 6]]), dice.within(2..4));
    let mut layout = crossing(dice, gaps);
    layout.case.agent.iter_mut().for_each(|agent| agent.team = Some(dice.within(0..teams) as u8));
    layout.unproven()
}

/// Friends cross a room in which holders stand like pillars.
pub fn holders(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&room(11, 9)]);
    let [holders, walkers] = [5..21, 2..20].map(|range| small(dice.within(range)));
    layout.add(dice, &holders, is_pillar_site).iter_mut().for_each(|agent| agent.hold = true);
    layout.add_walkers(dice, &walkers, anywhere, |tile| !is_pillar_site(tile));
    layout
}

/// A holder stands in one door of three, and an idle enemy in another.
pub fn guarded_doors(dice: &mut Dice) -> Layout {
    let (rows, first) = ([1, 4, 7], dice.within(0..3) as usize);
    let mut layout = crossing(dice, &rows);
    let guards = layout.add_at(&[first, first + 1].map(|door| Tile::new(9, rows[door % 3], 0)), &small(2));
    (guards[0].hold, guards[1].team) = (true, Some(1));
    layout
}

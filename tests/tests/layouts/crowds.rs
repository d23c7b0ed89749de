//! Crowds on open ground.

use throng::{AgentId, GroupSpeed, Rect, Tile};
use throng_tests::case::{CaseEvent, place};
use throng_tests::dice::Dice;

use crate::layout::{Layout, Orders, anywhere, is_pillar_site, plan, room, send, small, two_rooms};

/// The sizes of a few vehicles, and perhaps of infantry.
fn army(dice: &mut Dice) -> Vec<i32> {
    let vehicles: Vec<_> = (0..dice.within(2..9)).map(|_| dice.pick(&[2, 2, 3, 4])).collect();
    [vehicles, small(dice.pick(&[0, 0, 10, 40]))].concat()
}

/// An army is sent to one tile.
pub fn rally(dice: &mut Dice) -> Layout {
    let (mut layout, sizes) = (Layout::on([&room(44, 28)]), army(dice));
    send(layout.add(dice, &sizes, |tile| tile.x < 16), &[(30, 13).into()]);
    layout
}

/// An army moves as a group, perhaps through a gate.
pub fn group_move(dice: &mut Dice) -> Layout {
    let gaps: Vec<_> = dice.pick(&[0..28, 11..17]).collect();
    let (mut layout, sizes) = (Layout::on([&two_rooms(28, &gaps)]), army(dice));
    layout.add(dice, &sizes, |tile| tile.x < 16);
    let speed = dice.pick(&[GroupSpeed::Own, GroupSpeed::Matched]);
    Layout { orders: Some(Orders::MoveGroup(vec![43, 13], speed)), ..layout }
}

/// Hundreds are sent to a few tiles, so near each other that their crowds touch.
pub fn camps(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&room(40, 40)]);
    let (camps, crowd) = (small(dice.within(2..5)), small(dice.within(100..451)));
    let camps = layout.scatter(dice, &camps, |tile| Rect::new((14, 14), (26, 26)).contains(tile));
    let goals: Vec<_> = crowd.iter().map(|_| dice.pick(&camps)).collect();
    send(layout.add(dice, &crowd, anywhere), &goals);
    layout
}

/// Bodies of two sizes, some idle, among scattered walls.
pub fn clutter(dice: &mut Dice) -> Layout {
    let mut layout = Layout::on([&plan(14, 12, |x, _| x < 2 || !dice.percent(15))]);
    let sizes = [vec![2; dice.within(0..4) as usize], small(dice.within(10..51))].concat();
    for agent in layout.add_walkers(dice, &sizes, anywhere, anywhere) {
        agent.goal.take_if(|_| dice.percent(20));
    }
    layout.unproven()
}

/// A wall cuts the room in two for a while, and pillars are built for good, all on top of whoever is there.
pub fn edits(dice: &mut Dice) -> Layout {
    let (mut layout, walkers, idle) =
        (Layout::on([&room(21, 11)]), small(dice.within(4..40)), small(dice.within(0..8)));
    layout.add_walkers(dice, &walkers, anywhere, |tile| !is_pillar_site(tile));
    layout.add(dice, &idle, anywhere);
    let (x, tick) = (dice.within(7..14), dice.within(1..15) as u64);
    let wall: Vec<_> = Rect::new((x, 0), (x, 10)).tiles().map(place).collect();
    layout.case.event.push(CaseEvent { tick, block: wall.clone(), open: Vec::new() });
    layout.case.event.push(CaseEvent { tick: tick + dice.within(1..60) as u64, block: Vec::new(), open: wall });
    for _ in 0..dice.within(0..6) {
        let block = layout.scatter(dice, &small(4), is_pillar_site).into_iter().map(place).collect();
        layout.case.event.push(CaseEvent { tick: dice.within(1..80) as u64, block, open: Vec::new() });
    }
    layout
}

/// A leader goes through a gate with a pack at its heels, or with a file in which each follows the one before.
pub fn followers(dice: &mut Dice) -> Layout {
    let (mut layout, count, is_file) = (Layout::on([&two_rooms(13, &[5, 6])]), dice.within(1..16), dice.percent(30));
    let (is_west, size) = (|tile: Tile| tile.x < 13, dice.pick(&[1, 1, 2]));
    layout.add_walkers(dice, &[size], is_west, |tile| tile.x > 15)[0].speed = dice.pick(&[None, Some(0.5)]);
    layout.add(dice, &small(count), is_west);
    let pair = |id| (AgentId::new(id), AgentId::new(if is_file { id - 1 } else { 0 }));
    Layout { orders: Some(Orders::Follow((1..=count as u32).map(pair).collect())), ..layout }
}

//! The formation that a dragged line stands for.

use anyhow::{Result, ensure};
use throng::glam::Vec2;
use throng::scenario::Runner;
use throng::{AgentId, Formation, GroupOrder, Simulation, Tile};

use super::corner;

/// The order is given within a frame, and a slot's coordinates have 16 bits.
const MOST_MEMBERS: usize = 2_000;

/// Ranks behind a line, facing to the left of the way that it was drawn.
#[derive(Debug)]
pub struct Front {
    /// The middle of the first rank.
    middle: Tile,
    facing: (i32, i32),
    /// The tiles from one slot to the next.
    pitch: f32,
    /// So many pitches forward and to the right of the middle.
    slots: Vec<(i16, i16)>,
}

impl Front {
    /// None without a line or without members.
    pub fn along([from, to]: [Tile; 2], sim: &Simulation, members: &[AgentId]) -> Option<Front> {
        let line = corner(to) - corner(from);
        let right = line.try_normalize()?;
        let bodies = members.iter().filter_map(|&agent| sim.body(agent).ok());
        let largest = bodies.map(|body| body.high().x - body.low().x + 1).max()?;
        // As in the engine, slots at a slant are further apart, so that square bodies fit.
        let pitch = largest as f32 / right.abs().max_element();
        let span = ((to.x - from.x).abs().max((to.y - from.y).abs()) / largest).min(i16::MAX.into());
        let to_middle = (right * pitch * (span / 2) as f32).round();
        let middle = from.offset(to_middle.x as i32, to_middle.y as i32);
        Some(Front { middle, facing: (to.y - from.y, from.x - to.x), pitch, slots: ranks(members.len(), span) })
    }

    /// Which way is forward, as a unit vector.
    pub fn forward(&self) -> Vec2 {
        Vec2::new(self.facing.0 as f32, self.facing.1 as f32).normalize()
    }

    /// The place that is so many pitches forward and to the right of the middle.
    pub fn place(&self, (forward, right): (i16, i16)) -> Vec2 {
        corner(self.middle) + 0.5 + self.forward().rotate(Vec2::new(forward.into(), right.into())) * self.pitch
    }

    pub fn slots(&self) -> &[(i16, i16)] {
        &self.slots
    }

    /// Gives the order, and takes the members out of the scenario's control.
    pub fn send(self, runner: &mut Runner, members: &[AgentId]) -> Result<()> {
        ensure!(members.len() <= MOST_MEMBERS, "too many for a formation: select at most {MOST_MEMBERS} agents");
        let order = GroupOrder::new(members.iter().copied(), self.middle).facing(self.facing);
        runner.simulation_mut().order_group(order.formation(Formation::Slots(self.slots)))?;
        runner.release(members.iter().copied());
        Ok(())
    }
}

/// So many slots, in ranks that are `span` pitches from end to end. A last rank that is not full stands in the middle.
fn ranks(count: usize, span: i32) -> Vec<(i16, i16)> {
    let count = count.min(MOST_MEMBERS) as i32;
    let files = count.min(span + 1);
    let slot = |index: i32| {
        let rank = index / files;
        let file = index % files + (files - (count - rank * files).min(files)) / 2;
        let right = if files > 1 { file * span / (files - 1) - span / 2 } else { 0 };
        (-rank as i16, right as i16)
    };
    (0..count).map(slot).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::view::control::Button;
    use crate::view::control::tests::viewer;

    /// Where five agents end after a drag.
    fn formed(from: (i32, i32), to: (i32, i32)) -> BTreeSet<(i32, i32)> {
        let mut viewer = viewer("agents = 5");
        viewer.press("2");
        viewer.drag(Button::Left, (0, 0), (39, 29));
        viewer.press("5");
        viewer.drag(Button::Left, from, to);
        viewer.step(200);
        let tiles = viewer.selection.agents().iter().map(|&agent| viewer.source.sim().position(agent).unwrap());
        tiles.map(|tile| (tile.x, tile.y)).collect()
    }

    #[test]
    fn the_line_is_the_front_rank_and_the_others_stand_to_its_right() {
        assert_eq!(formed((10, 10), (13, 10)), [(10, 10), (11, 10), (12, 10), (13, 10), (11, 11)].into());
        assert_eq!(formed((13, 10), (10, 10)), [(10, 10), (11, 10), (12, 10), (13, 10), (12, 9)].into());
    }

    #[test]
    fn they_spread_over_a_long_line_at_any_slant() {
        assert_eq!(formed((20, 4), (20, 16)), [4, 7, 10, 13, 16].map(|y| (20, y)).into());
        assert_eq!(formed((10, 10), (18, 18)), [10, 12, 14, 16, 18].map(|it| (it, it)).into());
    }

    #[test]
    fn a_line_for_nobody_is_refused() {
        let mut viewer = viewer("agents = 5");
        viewer.press("5");
        viewer.drag(Button::Left, (3, 3), (9, 3));
        assert!(viewer.notice.unwrap().0.starts_with("nobody to send"));
    }
}

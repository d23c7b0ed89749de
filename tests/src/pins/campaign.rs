//! A town whose soldiers also march in formation, fight and die, among fences that come and go.

use throng::spatial::Filter;
use throng::{
    AgentId, Attack, Command, Edit, Formation, Goal, GroupOrder, GroupSpeed, Occupied, Order, Rules, Simulation, Team,
};

use super::town::{Town, floor_near};
use super::{Digest, Script};
use crate::dice::Dice;

pub(super) struct Campaign(pub Town);

impl Script for Campaign {
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation {
        self.0.start(rules, dice)
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, outcomes: &mut Digest) {
        self.0.direct(sim, dice, outcomes);
        let engagements: Vec<_> = sim.combat().engagements().collect();
        outcomes.add(&engagements);
        let command = match dice.within(0..20) {
            0..3 => self.order_squad(sim, dice),
            3 => self.fence(sim, dice),
            4..7 if !engagements.is_empty() => Some(Command::Despawn(vec![dice.pick(&engagements).1])),
            7 if dice.percent(20) => Some(Command::SetHostility(Team::new(0), Team::new(1), dice.percent(70))),
            8 if dice.percent(20) => Some(Command::SetRouteBudget(dice.pick(&[8, 128, 1024]))),
            _ => None,
        };
        outcomes.add(&command.map(|command| sim.apply(command)));
    }
}

impl Campaign {
    /// Orders those who stand near some soldier, as a player would who drags a box.
    fn order_squad(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let soldier = AgentId::new(dice.within(self.0.first_soldier()..self.0.first_runner()) as u32);
        let (at, team) = (sim.position(soldier).ok()?, sim.team(soldier).ok()?);
        let squad = sim.agents().filter(Filter::team(team)).nearest(at, dice.pick(&[3, 12, 36, 36, 100, 600]));
        let reach = dice.pick(&[20, 60, 200]);
        let to = floor_near(sim, dice, at, reach);
        let attack =
            dice.pick(&[Attack::within(10), Attack::within(12).range(6).in_sight(), Attack::within(0).range(3)]);
        let each = |order: Order| Command::Order(squad.iter().map(|&unit| (unit, order.clone())).collect());
        Some(match dice.within(0..10) {
            0 => each(Order::AttackMove(Goal::nearest_enemy(team).into(), attack)),
            1 => each(Order::Engage(attack)),
            _ => {
                let column = Formation::Slots((0..600).map(|slot| (-slot / 3, slot % 3)).collect());
                let shapes =
                    [Formation::Pack, Formation::Keep, Formation::Line, Formation::Box, Formation::Wedge, column];
                let mut order = GroupOrder::new(squad.clone(), to).formation(dice.pick(&shapes));
                order = if dice.percent(30) { order.spacing(2).facing((dice.within(-3..4), 1)) } else { order };
                order = if dice.percent(40) { order.attack(attack) } else { order };
                Command::OrderGroup(if dice.percent(25) { order.queued().speed(GroupSpeed::Matched) } else { order })
            }
        })
    }

    /// Builds or removes a row of fences beside somebody.
    fn fence(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let at = sim.position(self.0.anybody(dice)).ok()?;
        let ((dx, dy), kind) = (dice.pick(&[(1, 0), (0, 1), (-1, 0), (0, -1)]), dice.within(0..5));
        let edit = |step: i32| {
            let from = at.offset(dy * step, dx * step);
            match (kind, from.offset(dx, dy)) {
                (0..2, to) => Edit::fence(from, to),
                (2, to) => Edit::thin_wall(from, to),
                (3, to) => Edit::window(from, to),
                (_, to) => Edit::remove_thin_wall(from, to),
            }
        };
        Some(Command::Edit((0..dice.within(1..12)).map(edit).collect(), Occupied::Evict))
    }
}

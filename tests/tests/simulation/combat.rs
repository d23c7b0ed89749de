//! Attack-moves, and the goal that is the nearest enemy.

use throng::{
    Agent, AgentId, Attack, Command, Edit, Event, EventKinds, Formation, Goal, GroupOrder, Moves, Occupied, Order,
    Rect, Rules, Simulation, Status, Team, Tile,
};
use throng_tests::referee::Profile;

use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, BOTH_MOVES, Stage, ascii, builder, floor, sized};

const BLUE: Team = Team::new(0);
const RED: Team = Team::new(1);

fn attacker(from: (i32, i32), to: (i32, i32), attack: Attack) -> Agent {
    Agent::at(from).order(Order::AttackMove(Goal::tile(to).into(), attack))
}

fn opponent(stage: &Stage, agent: AgentId) -> Option<AgentId> {
    stage.sim.combat().opponent(agent).unwrap()
}

fn kill(stage: &mut Stage, agent: AgentId) {
    stage.apply(Command::Despawn(vec![agent])).unwrap();
}

/// The squared distance between the nearest tiles of two bodies.
fn gap(sim: &Simulation, a: AgentId, b: AgentId) -> i32 {
    let (a, b) = (sim.body(a).unwrap(), sim.body(b).unwrap());
    a.tiles().flat_map(|a| b.tiles().map(move |b| (a.x - b.x).pow(2) + (a.y - b.y).pow(2))).min().unwrap()
}

#[test]
fn an_attack_move_turns_aside_stops_in_range_and_resumes() {
    for (moves, range, size) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, 1, 1), (moves, 4, 1), (moves, 1, 3)]) {
        let mut stage = Stage::new(&floor(128, 64), moves);
        let unit = stage.spawn_as(&sized(size), attacker((2, 30), (120, 30), Attack::within(10).range(range)));
        let [near, far] = [(40, 22), (80, 18)].map(|tile| stage.spawn(Agent::at(tile).team(RED)));
        stage.settle(60);
        let reach = i32::from(range) * i32::from(range + 1);
        assert!((stage.status(unit), opponent(&stage, unit)) == (Status::Engaged, Some(near)));
        assert!((i32::from(range - 1).pow(2)..=reach).contains(&gap(&stage.sim, unit, near)));
        kill(&mut stage, near);
        // Back on its line it passes the other at more than its radius.
        stage.apply(Command::Teleport(unit, (50, 30).into(), Default::default())).unwrap();
        stage.finish(&[unit], 75);
        assert_eq!((stage.at(unit), stage.at(far)), ((120, 30).into(), (80, 18).into()));
        let counts = [EventKinds::ENGAGED, EventKinds::DISENGAGED, EventKinds::ARRIVED].map(|it| stage.count(unit, it));
        assert_eq!(counts, [1, 1, 1]);
    }
}

#[test]
fn a_range_may_require_sight_and_a_walled_in_enemy_is_passed() {
    let map = ascii(
        &[
            "..............",
            "..............",
            "....#####.....",
            "..............",
            "........###...",
            "........#.#...",
            "........###...",
        ]
        .join("\n"),
    );
    for (attack, is_in_sight) in [(Attack::within(8).range(4), false), (Attack::within(8).range(4).in_sight(), true)] {
        let mut stage = Stage::new(&map, Moves::Eight);
        let (unit, enemy) = (stage.spawn(attacker((6, 0), (13, 0), attack)), stage.spawn(Agent::at((6, 3)).team(RED)));
        stage.settle(30);
        assert_eq!(opponent(&stage, unit), Some(enemy));
        assert_eq!(stage.sim.line_of_sight(stage.at(unit), (6, 3)), Ok(is_in_sight));
    }
    let mut stage = Stage::new(&map, Moves::Eight);
    let unit = stage.spawn(attacker((0, 3), (13, 3), Attack::within(8)));
    stage.spawn(Agent::at((9, 5)).team(RED));
    stage.finish(&[unit], 14);
}

#[test]
fn a_chase_goes_round_a_thin_wall_and_archers_shoot_through_a_window() {
    let sword = Attack::within(12).in_sight();
    for (edit, attack, is_from_afar) in
        [(Edit::thin_wall as fn(_, _) -> _, sword.range(4), false), (Edit::window, sword.range(4), true)]
    {
        let mut sim = builder(&floor(64, 64)).build().unwrap();
        sim.edit((26..39).map(|x| edit(Tile::new(x, 31, 0), Tile::new(x, 32, 0))), Occupied::Refuse).unwrap();
        let unit = sim.spawn(attacker((32, 29), (32, 0), attack)).unwrap();
        let enemy = sim.spawn(Agent::at((32, 32)).team(RED)).unwrap();
        (0..30).for_each(|_| sim.step());
        assert_eq!((sim.combat().opponent(unit), sim.position(unit).unwrap().y < 32), (Ok(Some(enemy)), is_from_afar));
    }
}

#[test]
fn a_pack_surrounds_its_enemy_and_the_rest_wait() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(64, 64), moves);
        let enemy = stage.spawn(Agent::at((32, 32)).team(RED));
        let order = Order::AttackMove(Goal::tile((60, 32)).into(), Attack::within(16));
        let pack = stage.fill(Rect::new((8, 30), (10, 34)), |agent| agent.order(order.clone()));
        stage.settle(120);
        assert!(pack.iter().all(|&unit| stage.status(unit) == Status::Engaged), "{}", stage.picture());
        assert!(stage.sim.combat().engagements().len() >= 7, "{}", stage.picture());
        kill(&mut stage, enemy);
        stage.finish(&pack, 80);
    }
}

#[test]
fn hostility_is_a_table() {
    let mut stage = Stage::new(&floor(16, 16), Moves::Four);
    let [blue, red] =
        [BLUE, RED].map(|team| stage.spawn(Agent::near((8, 8)).team(team).order(Order::Engage(Attack::within(5)))));
    stage.apply(Command::SetHostility(BLUE, RED, false)).unwrap();
    stage.run(1);
    assert!(stage.sim.combat().engagements().eq([(red, blue)]) && stage.status(red) == Status::Idle);
    stage.apply(Command::SetHostility(BLUE, RED, true)).unwrap();
    stage.run(1);
    assert!(matches!(stage.sim.events(), [Event::Engaged { agent, with, .. }] if (*agent, *with) == (blue, red)));
    assert!(stage.sim.set_hostility(RED, RED, true).is_err());
}

#[test]
fn one_that_has_arrived_goes_after_enemies_and_returns_and_a_move_calls_it_off() {
    let mut stage = Stage::new(&floor(64, 64), Moves::Eight);
    let guard = stage.spawn(attacker((20, 20), (22, 20), Attack::within(9)));
    stage.settle(10);
    let flyer = stage.spawn_as(&Profile { flies: true, ..Default::default() }, Agent::at((30, 22)).team(RED));
    stage.settle(20);
    assert_eq!(opponent(&stage, guard), Some(flyer));
    kill(&mut stage, flyer);
    stage.settle(20);
    assert_eq!((stage.at(guard), stage.count(guard, EventKinds::ARRIVED)), ((22, 20).into(), 1));

    stage.spawn(Agent::at((23, 20)).team(RED));
    stage.run(1);
    stage.apply(Command::Order(vec![(guard, Goal::tile((2, 2)).into())])).unwrap();
    stage.settle(30);
    assert_eq!((stage.at(guard), stage.count(guard, EventKinds::DISENGAGED)), ((2, 2).into(), 2));
}

#[test]
fn an_enemy_that_is_the_goal_is_fought_alone() {
    let mut stage = Stage::new(&floor(64, 16), Moves::Eight);
    let [_, quarry] = [(20, 9), (50, 8)].map(|tile| stage.spawn(Agent::at(tile).team(RED)));
    let unit =
        stage.spawn(Agent::at((0, 8)).order(Order::AttackMove(Goal::agent(quarry).into(), Attack::within(9).range(5))));
    stage.settle(60);
    assert_eq!(
        (opponent(&stage, unit), stage.at(unit).x, stage.count(unit, EventKinds::ENGAGED)),
        (Some(quarry), 45, 1)
    );
}

#[test]
fn the_nearest_enemy_is_nearest_by_walking_and_may_come_and_go() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(200, 100), moves);
        (0..99).for_each(|y| stage.edit((60, y), BLOCK));
        let hunters = stage.fill(Rect::new((50, 4), (52, 5)), |agent| agent.order(Goal::nearest_enemy(BLUE).within(2)));
        stage.settle(5);
        assert_eq!(stage.status(hunters[0]), Status::Unreachable);
        let enemies = [(5, 40), (64, 4)].map(|tile| stage.spawn(Agent::at(tile).team(RED)));
        for enemy in enemies {
            stage.run(1);
            stage.settle(400);
            assert!(hunters.iter().all(|&it| stage.status(it) == Status::Arrived && gap(&stage.sim, it, enemy) <= 13));
            kill(&mut stage, enemy);
        }
    }
}

#[test]
fn bad_attacks_are_refused() {
    let engage = |rules: Rules, attack| {
        builder(&floor(4, 4))
            .rules(rules)
            .build()
            .unwrap()
            .spawn(Agent::at((0, 0)).order(Order::Engage(attack)))
            .is_ok()
    };
    assert!(engage(Rules::V2, Attack::within(32).range(32)) && engage(Rules::V2, Attack::within(0)));
    assert!(
        [Attack::within(33), Attack::within(5).range(0), Attack::within(5).range(33)]
            .iter()
            .all(|&it| !engage(Rules::V2, it))
    );
    assert!(!engage(Rules::V1, Attack::within(5)));
}

/// Two armies of mixed sizes and ranges among walls, each sent at the other. It returns each unit's range.
fn armies(dice: &mut Dice) -> (Stage, Vec<(AgentId, i32)>) {
    let mut stage = Stage::new(&dice.map((100, 70, 1), 4, 5), dice.moves());
    let (camps, speed, mut units) = ([Tile::new(15, 35, 0), Tile::new(85, 35, 0)], dice.pick(&[1.0, 0.3]), Vec::new());
    for (side, range) in [(0, 1), (0, dice.within(2..8)), (1, 1), (1, dice.within(2..8))] {
        let count = dice.within(5..30);
        let mut spawn = |number| {
            let profile = Profile { speed, ..sized(1 + i32::from(number % 9 == 8)) };
            stage.spawn_as(&profile, Agent::near(camps[side]).team(Team::new(side as u8)))
        };
        let members: Vec<_> = (0..count).map(&mut spawn).collect();
        units.extend(members.iter().map(|&member| (member, range)));
        let order = GroupOrder::new(members, camps[1 - side]).formation(dice.pick(&[Formation::Pack, Formation::Box]));
        stage
            .apply(Command::OrderGroup(order.attack(Attack::within(dice.within(8..25) as u8).range(range as u8))))
            .unwrap();
    }
    (stage, units)
}

#[test]
fn a_battle_without_damage_comes_to_rest_with_all_in_range_engaged() {
    for_seeds(12, |dice| {
        let (mut stage, units) = armies(dice);
        stage.settle(4000);
        let sim = &stage.sim;
        for &(unit, range) in &units {
            let is_in_range =
                |other| sim.team(other) != sim.team(unit) && gap(sim, unit, other) <= range * range + range;
            assert_eq!(units.iter().any(|it| is_in_range(it.0)), opponent(&stage, unit).is_some_and(is_in_range));
            assert_ne!(stage.status(unit), Status::Moving);
        }
        assert!(sim.combat().engagements().len() > 0);
    });
}

#[test]
fn a_battle_with_damage_is_fought_out_and_the_rest_march_on() {
    for_seeds(8, |dice| {
        let (mut stage, units) = armies(dice);
        let mut health = vec![30; units.len()];
        while !stage.sim.is_at_rest() || stage.sim.combat().engagements().len() > 0 {
            assert!(stage.tick() < 5000, "{}", stage.picture());
            stage.step();
            for (_, victim) in stage.sim.combat().engagements() {
                health[victim.get() as usize] -= 1;
                if health[victim.get() as usize] == 0 {
                    kill(&mut stage, victim);
                }
            }
        }
        let alive: Vec<_> = units.iter().filter(|it| stage.sim.contains(it.0)).map(|it| stage.status(it.0)).collect();
        assert!(alive.len() < units.len() && !alive.contains(&Status::Engaged), "{}", stage.picture());
    });
}

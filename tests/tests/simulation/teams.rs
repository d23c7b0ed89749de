//! Who may push whom.

use throng::{Agent, Command, Event, Goal, Obstacle, Rect, Status, Team};

use crate::stage::{BOTH_MOVES, Stage, ascii, floor, sized};

const OURS: Team = Team::new(0);
const THEIRS: Team = Team::new(1);

#[test]
fn a_line_of_enemies_is_never_pushed() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(30, 8), moves);
        let line = stage.fill(Rect::new((15, 0), (15, 7)), |agent| agent.team(THEIRS));
        let (posts, goal) = (stage.tiles(&line), Goal::tile((25, 4)));
        let mut army = stage.fill(Rect::new((3, 0), (7, 7)), |agent| agent.order(goal.clone()).priority(9));
        army.push(stage.spawn_as(&sized(2), Agent::at((0, 3)).order(goal)));
        stage.settle(200);
        assert_eq!(stage.tiles(&line), posts);
        assert!(army.iter().all(|&agent| stage.status(agent) == Status::Blocked && stage.at(agent).x < 15));

        let contact = |event: &Event| match *event {
            Event::Contact { agent, with: Obstacle::Agent(foe), .. } => Some((agent, foe)),
            _ => None,
        };
        let contacts: Vec<_> = stage.sim.events().iter().filter_map(contact).collect();
        assert!(contacts.len() >= 3, "{}", stage.picture());
        assert!(contacts.iter().all(|&(agent, foe)| line.contains(&foe) && stage.at(agent).x >= 13));

        stage.apply(Command::Despawn(line[3..5].to_vec())).unwrap();
        stage.finish(&army, 400);
        assert_eq!([&line[..3], &line[5..]].map(|rest| stage.tiles(rest)), [&posts[..3], &posts[5..]]);
    }
}

#[test]
fn the_table_works_one_way_and_can_change() {
    let mut stage = Stage::new(&ascii("........ ####.###"), throng::Moves::Four);
    let sitter = stage.spawn(Agent::at((3, 0)).team(THEIRS));
    let walker = stage.spawn(Agent::at((0, 0)).order(Goal::tile((7, 0))));
    stage.sim.set_pushing(THEIRS, OURS, true);
    stage.settle(30);
    assert_eq!((stage.status(walker), stage.at(sitter).x), (Status::Blocked, 3));
    stage.sim.set_pushing(OURS, THEIRS, true);
    stage.finish(&[walker], 20);
}

#[test]
fn a_deserter_is_pushed_by_its_new_team() {
    let mut stage = Stage::new(&ascii("........ ####.###"), throng::Moves::Four);
    let sitter = stage.spawn(Agent::at((3, 0)).team(THEIRS));
    let walker = stage.spawn(Agent::at((0, 0)).order(Goal::tile((7, 0))));
    stage.settle(30);
    stage.sim.set_team(sitter, OURS).unwrap();
    stage.finish(&[walker], 20);
}

#[test]
fn an_ally_does_not_push_for_one_who_may_not() {
    let mut stage = Stage::new(&floor(8, 1), throng::Moves::Four);
    let ally = Team::new(2);
    stage.sim.set_pushing(OURS, ally, true);
    let sitters = [(2, ally), (3, THEIRS)].map(|(x, team)| stage.spawn(Agent::at((x, 0)).team(team)));
    stage.spawn(Agent::at((0, 0)).order(Goal::tile((2, 0))));
    stage.settle(40);
    assert_eq!(stage.at(sitters[1]).x, 3);
}

#[test]
fn enemies_who_meet_in_the_open_walk_round_each_other() {
    for moves in BOTH_MOVES {
        for (size, count) in [(1, 1), (1, 6), (2, 1), (3, 2)] {
            let mut stage = Stage::new(&floor(30, 20), moves);
            let mut agents = Vec::new();
            for (team, from, to) in [(OURS, 0, 26), (THEIRS, 26, 0)] {
                let errand = |y| Agent::at((from, y)).team(team).order(Goal::tile((to, y)));
                agents.extend((0..count).map(|rank| stage.spawn_as(&sized(size), errand(6 + rank * size))));
            }
            stage.finish(&agents, 150);
        }
    }
}

#[test]
fn one_whose_team_may_not_push_itself_takes_a_way_that_opens_elsewhere() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&ascii("......... ....#.... ....#.... ....#.... ........."), moves);
        stage.sim.set_pushing(OURS, OURS, false);
        let holders = [0, 4].map(|y| stage.spawn(Agent::at((4, y)).order(throng::Order::Hold)));
        let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((8, 0))));
        stage.run(60);
        assert_eq!(stage.status(agent), Status::Blocked);
        stage.apply(Command::Despawn(vec![holders[1]])).unwrap();
        stage.finish(&[agent], 40);
    }
}

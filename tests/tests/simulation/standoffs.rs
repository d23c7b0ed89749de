//! Small situations in which agents could wait for each other, or push each other, for ever.

use throng::scenario::{Ending, Scenario};
use throng::{Agent, AgentId, Backend, Edit, Error, Goal, Occupied, Rect, Simulation, Status};

/// Plays a scenario on a map whose rows are parted by spaces, and returns the statuses at rest.
fn rest(rows: &str, rest_of_scenario: &str) -> Vec<Status> {
    let text = format!("backend = 'cpu'\nmap = '''{}'''\n{rest_of_scenario}", rows.replace(' ', "\n"));
    let mut runner = Scenario::parse(&text).unwrap().start().unwrap();
    while runner.ending() != Some(Ending::AtRest) {
        assert!(runner.simulation().tick() < 200, "they never come to rest");
        runner.step().unwrap();
    }
    let sim = runner.simulation();
    (0..sim.agent_count() as u32).map(|id| sim.status(AgentId::new(id)).unwrap()).collect()
}

#[test]
fn one_that_is_cornered_by_a_locked_door_is_let_out() {
    let agents = "agent = [{ at = [0, 1], goal = [8, 1], keys = [1] }, { at = [4, 1], goal = [5, 1] }]";
    let statuses = rest("...####.. ......... ...####..", &format!("{agents}\ndoor = [{{ at = [6, 1], key = 1 }}]"));
    assert_eq!(statuses, [Status::Arrived; 2]);
}

#[test]
fn one_that_is_cornered_by_a_one_way_link_is_let_out() {
    let agents = "agent = [{ at = [0, 1], goal = [8, 1] }, { at = [4, 1] }]\nlink = [{ from = [5, 1], to = [7, 1] }]";
    assert_eq!(rest("...####.. ......#.. ...####..", agents), [Status::Arrived, Status::Idle]);
}

#[test]
fn bodies_whose_goals_overlap_settle() {
    for moves in [4, 8] {
        let agents = "agent = [{ at = [0, 7], goal = [4, 3], size = 3 }, { at = [5, 5], goal = [5, 4] }]";
        assert_eq!(rest(&[".........."; 10].join(" "), &format!("moves = {moves}\n{agents}")), [Status::Arrived; 2]);
    }
}

#[test]
fn a_large_body_that_has_got_as_near_as_it_can_lets_others_pass() {
    let rows = "#........ .#.#..... ....#...# .##...... ......... ......#.. ......#.. ......... .........";
    let agents = "agent = [{ at = [7, 0], goal = [2, 7] }, { at = [0, 4], goal = [4, 1], size = 3, approach = true }]";
    assert_eq!(rest(rows, &format!("moves = 4\n{agents}")), [Status::Arrived, Status::Unreachable]);
}

#[test]
fn two_that_want_one_tile_of_a_corridor_settle() {
    let scenario = "moves = 4
        agent = [{ at = [1, 4], goal = [4, 2], approach = true }, { at = [5, 0], goal = [5, 2] }]
        door = [{ at = [3, 2], key = 1 }, { at = [2, 3], key = 1 }]
        event = [{ tick = 4, block = [[4, 2], [6, 1]] }]";
    let statuses = rest("....... ..#.... ......# ....#.. ....... ......#", scenario);
    assert_eq!(statuses, [Status::Unreachable, Status::Arrived]);
}

#[test]
fn a_goal_in_two_unconnected_parts_is_reached_while_edits_keep_coming() -> Result<(), Error> {
    let mut sim = Simulation::builder(512, 64).backend(Backend::Cpu).route_memory(0).build()?;
    sim.edit(Rect::new((0, 31), (511, 31)).tiles().map(Edit::block), Occupied::Refuse)?;
    let goal = Goal::rect(Rect::new((500, 28), (505, 34)));
    let agents = sim.spawn_all([5, 60].map(|y| Agent::at((0, y)).order(goal.clone())))?;
    for tick in 0..700 {
        sim.edit([Edit::cost((250, 0), 1 + (tick % 2) as u8)], Occupied::Refuse)?;
        sim.step();
    }
    assert!(agents.iter().all(|&agent| sim.status(agent) == Ok(Status::Arrived)));
    Ok(())
}

#[test]
fn nobody_chases_itself_or_one_who_is_off_the_board() -> Result<(), Error> {
    let mut sim = Simulation::builder(64, 64).backend(Backend::Cpu).build()?;
    let (leader, absent) = (sim.spawn(Agent::at((30, 30)))?, sim.spawn(Agent::parked())?);
    assert_eq!(sim.order(leader, Goal::agent(absent)), Err(Error::Parked(absent)));
    let escort = sim.add_goal(Goal::agent(leader))?;
    sim.order(leader, escort)?;
    (0..10).for_each(|_| sim.step());
    assert!(sim.is_at_rest() && sim.counters().moves == 1);
    Ok(())
}

//! What a scenario file says of its agents reaches the simulation.

use std::collections::BTreeSet;

use throng::scenario::{Options, Scenario};
use throng::{AgentId, Executor, Fence};

#[test]
fn an_agent_has_its_own_team_and_speed_or_else_the_usual_ones() {
    let text = "backend = 'cpu'\nspeed = 0.5\nmap = '...'
        agent = [{ at = [0, 0] }, { at = [1, 0], team = 255, speed = 1 }, { at = [2, 0], Team = '2', speed = '0.25' }]";
    let teams_and_speeds = |speed| {
        let mut options = Options::default();
        options.speed = speed;
        let runner = Scenario::parse(text).unwrap().with(options).start_on(Executor::serial()).unwrap();
        let (sim, agents) = (runner.simulation(), [0, 1, 2].map(AgentId::new));
        agents.map(|agent| (sim.team(agent).unwrap().get(), sim.speed(agent).unwrap().tiles_per_tick()))
    };
    assert_eq!(teams_and_speeds(None), [(0, 0.5), (255, 1.0), (2, 0.25)]);
    assert_eq!(teams_and_speeds(Some(0.125)), [(0, 0.125), (255, 1.0), (2, 0.25)]);
}

#[test]
fn a_fence_bars_one_step_and_two_make_a_thin_wall() {
    let start = |fences: &str| {
        let text = format!("backend = 'cpu'\nmap = '.........'\nagents = 4\nfence = [{fences}]");
        Scenario::parse(&text).unwrap().start_on(Executor::serial())
    };
    let runner =
        start("{ from = [1, 0], to = [0, 0] }, { from = [4, 0], to = [5, 0] }, { from = [5, 0], to = [4, 0] }");
    let sim = runner.as_ref().unwrap().simulation();
    let fences: Vec<_> = sim.fences(sim.bounds()).map(|(from, to, fence)| (from.x, to.x, fence)).collect();
    assert_eq!(fences, [(1, 0, Fence::OneWay), (4, 5, Fence::ThinWall), (5, 4, Fence::ThinWall)]);
    let starts = sim.agent_ids().into_iter().map(|agent| sim.position(agent).unwrap().x);
    assert_eq!(starts.collect::<BTreeSet<_>>(), BTreeSet::from([1, 2, 3, 4]), "all start where they reach each other");

    let complaint = |fences| start(fences).unwrap_err().to_string();
    assert!(complaint("{ from = [1, 0], to = [3, 0] }").contains("side by side"));
    assert!(complaint("{ from = [8, 0], to = [9, 0] }").contains("the fence's tile"));
}

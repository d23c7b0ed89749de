//! What a scenario file says of its agents reaches the simulation.

use throng::scenario::{Options, Scenario};
use throng::{AgentId, Executor};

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

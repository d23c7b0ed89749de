//! What a scenario file says of its agents reaches the simulation.

use std::collections::BTreeSet;
use std::path::Path;

use throng::scenario::{Options, Runner, Scenario, ScenarioError};
use throng::{AgentId, Backend, Executor, Fence, Tile};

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

/// A scenario on five by three tiles, of which number 7 is a wall, with these League files.
fn league(folder: &Path, starts: &str, tasks: &str) -> Result<Runner, ScenarioError> {
    let scenario = "backend = 'cpu'\nmap = '''\n.....\n..#..\n.....'''\nstarts = 'a.agents'\ntasks = 'a.tasks'";
    for (name, text) in [("a.agents", starts), ("a.tasks", tasks), ("a.toml", scenario)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    Scenario::read(folder.join("a.toml"))?.start_on(Executor::serial())
}

#[test]
fn league_tasks_are_dealt_in_turn_and_go_on_after_a_load() {
    let (folder, tasks) = (tempfile::tempdir().unwrap(), [4, 10, 4, 2, 13]);
    let mut runner = league(folder.path(), "# starts\r\n2\r\n0\r\n14", "5\n4\n10\n4\n2\n13\n").unwrap();
    assert_eq!(runner.simulation().position(AgentId::new(1)), Ok(Tile::new(4, 2, 0)));
    let mut done = [0; 2];
    for tick in 0..100 {
        runner.step().unwrap();
        for arrival in runner.arrivals() {
            let agent = arrival.agent.get() as usize;
            assert_eq!(arrival.at.y * 5 + arrival.at.x, tasks[(agent + done[agent] * 2) % tasks.len()]);
            done[agent] += 1;
        }
        if tick == 40 {
            let mut options = Options::default();
            (options.load, options.backend) = (Some(folder.path().join("a.snapshot")), Some(Backend::Cpu));
            runner.snapshot().save(options.load.as_ref().unwrap()).unwrap();
            runner = Scenario::default().with(options).start_on(Executor::serial()).unwrap();
        }
    }
    assert!(done.iter().all(|&count| count > 3 * tasks.len()), "{done:?}");
}

#[test]
fn a_bad_league_file_is_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (starts, tasks, complaint) in [
        ("1\n0", "", "a.tasks: the file is empty"),
        ("1\n0", "0", "a.tasks:1: the file lists no tiles"),
        ("1\n0", "3\n1\n2", "a.tasks:1: the first line counts 3 tiles, but 2 follow"),
        ("1\n0", "1\n1,2", "a.tasks:2: expected one number"),
        ("1\n0", "1\n7", "a.tasks:2: tile 7 is the wall at (2, 1)"),
        ("1\n15", "1\n1", "a.agents:2: tile 15 is outside the map"),
        ("1\n-1", "1\n1", "a.agents:2: the line must be a whole number"),
        ("2\n3\n3", "1\n1", "a.agents:3: agent 1 starts on the same tile"),
    ] {
        let error = league(folder.path(), starts, tasks).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

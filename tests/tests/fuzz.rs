//! Feeds every parser mutations of sound input, also behind valid checksums. None may panic or take much memory.
//!
//! What is accepted is also used, since a forgery that loads must be safe to run. `THRONG_SECONDS=600` keeps each going.

use std::collections::HashSet;
use std::path::Path;

use throng::rooms::Router;
use throng::scenario::{Options, Scenario, ScenarioError, TaskList, TiledRules, read_map};
use throng::{
    Agent, AgentId, Attack, Class, Command, Edit, Executor, Formation, Goal, GroupOrder, Key, Map, Moves, Occupied,
    Order, Rules, Simulation, Snapshot, Team,
};
use throng_tests::allocations::measure;
use throng_tests::dice::{Dice, for_seeds};
use throng_tests::golden::{Golden, REPLAYS, SNAPSHOTS};
use throng_tests::packing::{self, frames, join, pack, sealed, unpack};
use throng_tests::tape;

/// Several times what the largest sound input here takes.
const MOST_BYTES: isize = 256 << 20;

const NUMBERS: [&[u8]; 7] = [
    &[0],
    &[1],
    &[0x7F],
    &[0xFF, 0xFF, 3],
    &[0xFF, 0xFF, 0xFF, 0xFF, 0x0F],
    &[0xFF; 4],
    &[0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 1],
];
const WORDS: [&str; 12] =
    ["-", "\n", "\r", "é", "\u{feff}", "0", "9999", "2147483647", "18446744073709551615", "1e999", "[", "\""];

/// A sound input, and the places in it that are worth changing.
struct Sample {
    bytes: Vec<u8>,
    places: Vec<usize>,
}

impl Sample {
    fn new(bytes: impl Into<Vec<u8>>) -> Sample {
        // Most of a snapshot is large arrays that repeat themselves.
        let (bytes, mut seen) = (bytes.into(), HashSet::new());
        let around = |at: usize| &bytes[at.saturating_sub(3)..bytes.len().min(at + 3)];
        let places = (0..bytes.len()).filter(|&at| seen.insert(around(at))).collect();
        Sample { bytes, places }
    }

    fn mutated(&self, dice: &mut Dice) -> Vec<u8> {
        let (mut bytes, is_text) = (self.bytes.clone(), self.bytes.is_ascii());
        for _ in 0..dice.pick(&[1, 1, 1, 2, 3, 8]) {
            let (at, from) = (dice.pick(&self.places), dice.pick(&self.places));
            let span = |start: usize, len: i32, of: &[u8]| start.min(of.len())..(start + len as usize).min(of.len());
            let (old_len, new): (i32, Vec<u8>) = match (dice.within(0..10), self.bytes[at]) {
                (0..3, old) => (1, vec![old.wrapping_add(dice.pick(&[1, 255, 2, 254]))]),
                (3, old) => (1, vec![old ^ 1 << dice.within(0..8)]),
                (4, _) => (1, vec![dice.within(0..256) as u8]),
                (5, _) => (1, vec![dice.within(0..8) as u8]),
                (6..8, _) if is_text => (dice.within(0..3), dice.pick(&WORDS).into()),
                (6..8, _) => (dice.within(1..3), dice.pick(&NUMBERS).into()),
                (8, _) => (dice.within(0..30), self.bytes[span(from, dice.within(0..30), &self.bytes)].into()),
                _ => (dice.within(1..4), Vec::new()),
            };
            bytes.splice(span(at, old_len, &bytes), new);
        }
        bytes
    }
}

/// `parse` says whether it accepted the input.
fn fuzz(
    quick_rounds: u64,
    samples: impl IntoIterator<Item = impl Into<Vec<u8>>>,
    mut parse: impl FnMut(&[u8]) -> bool,
) {
    let samples: Vec<_> = samples.into_iter().map(Sample::new).collect();
    assert!(samples.iter().all(|sample| parse(&sample.bytes)), "a sound input is refused");
    let mut verdicts = [0; 2];
    for_seeds(quick_rounds, |dice| {
        let bytes = samples[dice.within(0..samples.len() as i32) as usize].mutated(dice);
        let (is_accepted, usage) = measure(|| parse(&bytes));
        assert!(usage.peak_bytes < MOST_BYTES, "{usage:?}");
        verdicts[usize::from(is_accepted)] += 1;
    });
    eprintln!("{} refused, {} accepted", verdicts[0], verdicts[1]);
}

/// For the readers that take a path. Their errors must name it.
fn fuzz_file<T>(rounds: u64, samples: &[&[u8]], read: impl Fn(&Path) -> Result<T, ScenarioError>) {
    let folder = tempfile::tempdir().unwrap();
    fuzz(rounds, samples.iter().copied(), |bytes| {
        let path = folder.path().join("input");
        std::fs::write(&path, bytes).unwrap();
        read(&path).inspect_err(|error| assert!(!error.to_string().contains("panicked"), "{error}")).is_ok()
    });
}

/// Those after the first tick, which are the varied ones.
fn commands_of(golden: &Golden) -> Vec<u8> {
    frames(golden.bytes).iter().skip(2).flat_map(|frame| frame.commands().to_vec()).collect()
}

/// Gives the commands in `bytes`, with a tick after every few, and says whether all could be read.
fn obey(sim: &mut Simulation, mut bytes: &[u8]) -> bool {
    sim.set_executor(Executor::serial());
    for number in 0.. {
        if number % 16 == 0 {
            sim.step();
        }
        let Ok(command) = Command::decode(&mut bytes) else { break };
        drop(sim.apply(command));
    }
    bytes.is_empty()
}

/// A world that is quick to run and has some of everything, after so many ticks and an edit.
fn miniature(rules: Rules, moves: Moves, ticks: usize) -> Simulation {
    let builder = Simulation::builder(66, 4).rules(rules).moves(moves).route_memory(0).route_budget(1);
    let mut sim = builder.backend(throng::Backend::Cpu).executor(Executor::serial()).build().unwrap();
    let fixtures = [Edit::stairs((3, 0), (60, 3), 2), Edit::door((40, 1), Key::new(1)), Edit::block((32, 0))];
    sim.edit(fixtures.into_iter().chain([Edit::danger((9, 1), Team::new(0), 9)]), Occupied::Evict).unwrap();
    let (large, camp) = (sim.add_class(Class::new().size(2)).unwrap(), sim.add_goal(Goal::tile((8, 2))).unwrap());
    let leader = sim.spawn(Agent::at((30, 1)).order(Order::Patrol(vec![Goal::tile((65, 0)).into(), camp.into()])));
    let others = [
        Agent::at((0, 0)).order(Goal::agent(leader.unwrap())),
        Agent::at((50, 1)).class(large).order(Goal::set([(1, 1), (2, 2)])),
        Agent::at((33, 3)).order(Order::Hold),
        Agent::at((20, 3)).order(Goal::tile((32, 0)).approach()),
        Agent::parked().order(camp),
    ];
    sim.spawn_all(others.into_iter().chain(vec![Agent::near((5, 2)).order(camp); 4])).unwrap();
    if rules > Rules::V1 {
        sim.edit([Edit::fence((25, 0), (24, 0)), Edit::window((44, 2), (44, 3))], Occupied::Evict).unwrap();
        let squad = sim.spawn_all(vec![Agent::near((38, 2)).team(Team::new(1)); 3]).unwrap();
        let march = GroupOrder::new(squad[1..].to_vec(), (55, 2)).formation(Formation::Line);
        sim.order_group(march.clone()).and(sim.order_group(march.attack(Attack::within(9)).queued())).unwrap();
        sim.order(squad[0], Order::AttackMove(Goal::nearest_enemy(Team::new(1)).into(), Attack::within(5))).unwrap();
        sim.set_hostility(Team::new(0), Team::new(1), false).unwrap();
    }
    (0..ticks).for_each(|_| sim.step());
    sim.block((10, 1)).unwrap();
    sim.agent_at((8, 2)).unwrap().inspect(|&first| sim.park(first).unwrap());
    sim
}

#[test]
fn snapshot_bodies_of_version_1() {
    fuzz_bodies(Rules::V1);
}

#[test]
fn snapshot_bodies_of_version_2() {
    fuzz_bodies(Rules::V2);
}

fn fuzz_bodies(rules: Rules) {
    let scenes = [(Moves::Four, 2), (Moves::Eight, 7), (Moves::Four, 21)];
    let samples = scenes.map(|(moves, ticks)| unpack(&miniature(rules, moves, ticks).snapshot().to_bytes()));
    fuzz(1500, samples, |body| {
        let Ok(snapshot) = Snapshot::from_bytes(&pack(rules, body)) else { return false };
        let mut sim = Simulation::from_snapshot(snapshot);
        sim.set_executor(Executor::serial());
        for number in 0..10 {
            sim.step();
            let agent = AgentId::new(number);
            drop(match number % 3 {
                0 => sim.block((31, number as i32 / 3)),
                1 => sim.order(agent, Goal::tile((64, 1))),
                _ => sim.pose(agent, 0.5).and(sim.despawn(agent)),
            });
        }
        sim.state_hash();
        sim.snapshot().to_bytes();
        true
    });
}

#[test]
fn snapshot_wrappings() {
    fuzz(500, [SNAPSHOTS[1].bytes], |bytes| {
        let Some((header, rest)) = bytes.split_at_checked(packing::HEADER_BYTES) else { return false };
        let resealed = [header, rest].map(|part| sealed(&part[..part.len().saturating_sub(4)])).concat();
        Snapshot::from_bytes(bytes).is_ok() | Snapshot::from_bytes(&resealed).is_ok()
    });
}

#[test]
fn commands() {
    let start = miniature(Rules::LATEST, Moves::Eight, 3).snapshot();
    let samples = REPLAYS.iter().map(commands_of);
    fuzz(300, samples, |bytes| obey(&mut Simulation::from_snapshot(start.clone()), bytes));
}

#[test]
fn replays() {
    let mut sound = frames(REPLAYS[1].bytes);
    sound.truncate(8);
    let mut first = tape::open(&join(&sound)).unwrap();
    // The sample is the frames end to end, each after its kind and its parent. They are cut apart as they were.
    let flat = |frame: &packing::Frame| {
        [&[frame.kind, frame.parent.map_or(0, |it| it as u8 + 1)], &frame.content[..]].concat()
    };
    fuzz(200, [sound.iter().flat_map(flat).collect::<Vec<_>>()], |mut bytes| {
        let raw = tape::open(&[&join(&sound[..1]), bytes].concat());
        let cut = |sound: &packing::Frame| {
            let ([kind, parent], content) = bytes.split_off(..sound.content.len() + 2)?.split_first_chunk()?;
            Some(packing::Frame { kind: *kind, parent: usize::from(*parent).checked_sub(1), content: content.to_vec() })
        };
        let Ok(mut replay) = tape::open(&join(&sound.iter().map_while(cut).collect::<Vec<_>>())) else { return false };
        drop((raw, replay.diff(&mut first), replay.seek(3)));
        replay.verify(|_| {}).is_ok()
    });
}

#[test]
fn saved_runs() {
    let folder = tempfile::tempdir().unwrap();
    let start = |goals: &str| {
        let text = format!(
            "backend = 'cpu'\nmap = ['......', '..#...']\nagents = 3\ngoals = {goals}\nevent = [{{ tick = 3, block = [[0, 0]] }}]"
        );
        Scenario::parse(&text).unwrap().start_on(Executor::serial()).unwrap().snapshot()
    };
    let (mut snapshot, mut options) = (start("2"), Options::default());
    (options.load, options.backend) = (Some(folder.path().join("run")), Some(throng::Backend::Cpu));
    fuzz(300, [start("2").payload(), start("'each'").payload()], |payload| {
        *snapshot.payload_mut() = payload.to_vec();
        std::fs::write(folder.path().join("run"), snapshot.to_bytes()).unwrap();
        let runner = Scenario::default().with(options.clone()).start_on(Executor::serial());
        runner.is_ok_and(|mut runner| (0..12).all(|_| runner.step().is_ok()))
    });
}

#[test]
fn room_tables() {
    let mut router = Router::new();
    let zone = router.add_zone();
    let rooms: Vec<_> = (0..9).map(|_| router.add_room(zone).unwrap()).collect();
    for (index, &room) in rooms.iter().enumerate() {
        for step in [1, 4] {
            router.add_exit(throng::rooms::Exit::new(room, rooms[(index + step) % 9])).unwrap();
        }
    }
    let table = router.save_table(zone).unwrap();
    fuzz(2000, [&table[..table.len() - 4]], |bytes| router.clone().load_table(zone, &sealed(bytes)).is_ok());
}

#[test]
fn maps() {
    let samples: [&[u8]; 2] = [b"type octile\nheight 3\nwidth 5\nmap\n.....\n.@T..\nGSW.O\n", b"..#.\n....\n"];
    fuzz_file(2000, &samples, |path| read_map(path, &TiledRules::default()));
}

#[cfg(feature = "tiled")]
#[test]
fn tiled_maps() {
    let samples: [&[u8]; 3] = [
        include_bytes!("../samples/room.tmx"),
        include_bytes!("../samples/yard.tmx"),
        include_bytes!("../samples/yard.tmj"),
    ];
    fuzz_file(4000, &samples, |path| read_map(path, &TiledRules::default()));
}

#[cfg(feature = "tiled")]
#[test]
fn tilesets_templates_and_projects() {
    let tileset = br#"<tileset tilewidth="8" tileheight="16"><tileoffset x="1" y="2"/><grid orientation="isometric"/>
        <tile id="0" type="Rock"><objectgroup><object template="b"/></objectgroup></tile></tileset>"#;
    let template = br#"{ "type": "template", "tileset": { "firstgid": 1, "source": "a" },
        "object": { "gid": 1, "width": 9, "height": 9, "rotation": 30, "type": "Rock" } }"#;
    let project = br#"{ "propertyTypes": [{ "name": "Rock", "type": "class", "members": [
        { "name": "self", "type": "class", "propertyType": "Rock", "value": { "solid": true } }] }] }"#;
    let map = r#"<map orientation="isometric" width="4" height="4" tilewidth="8" tileheight="4">
        <tileset firstgid="1" source="a"/>
        <objectgroup name="Walls"><object gid="1" x="9" y="9"/><object template="b" x="4"/></objectgroup></map>"#;
    let files: [(&str, &[u8]); 4] =
        [("a", tileset), ("b", template), ("c.tiled-project", project), ("map", map.as_bytes())];
    for (name, sample) in &files[..3] {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        fuzz(500, [*sample], |bytes| {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            read_map(folder.path().join("map"), &TiledRules::default()).is_ok()
        });
    }
}

#[cfg(feature = "tiled")]
#[test]
fn ldtk_projects() {
    let mut floors = TiledRules::default();
    (floors.floors, floors.cost_values) = (Some(vec!["Cellar".into(), "Hall".into()]), Some(vec![("mud".into(), 3)]));
    for rules in [TiledRules::default(), floors] {
        fuzz_file(1500, &[include_bytes!("../samples/house.ldtk")], |path| read_map(path, &rules));
    }
}

#[test]
fn task_lists() {
    let sample = b"version 1\n0\troom.map\t6\t4\t0\t0\t5\t3\t7.41421356\n0 room.map 6 4 5 0 0 3 7\n";
    fuzz_file(2000, &[sample], |path| TaskList::read(path)?.check(&Map::new(6, 4, 1).unwrap()));
}

#[test]
fn league_files() {
    let folder = tempfile::tempdir().unwrap();
    let (starts, tasks) = (folder.path().join("starts"), folder.path().join("tasks"));
    let mut options = Options::default();
    (options.starts, options.tasks) = (Some(starts.clone()), Some(tasks.clone()));
    let sample = b"# three tiles\n3\n0\n5\n11\n";
    for (mutated, sound) in [(&starts, &tasks), (&tasks, &starts)] {
        std::fs::write(sound, sample).unwrap();
        fuzz(500, [sample], |bytes| {
            std::fs::write(mutated, bytes).unwrap();
            let scenario = Scenario::parse("backend = 'cpu'\nmap = ['......', '..#...']").unwrap();
            let runner = scenario.with(options.clone()).start_on(Executor::serial());
            runner.is_ok_and(|mut runner| (0..12).all(|_| runner.step().is_ok()))
        });
    }
}

#[test]
fn scenarios() {
    fuzz_file(1000, &[include_bytes!("../samples/floors.toml")], |path| {
        let (scenario, mut options) = (Scenario::read(path)?, Options::default());
        options.backend = Some(throng::Backend::Cpu);
        // Without its map, a scenario would build the whole city.
        if std::fs::read_to_string(path).is_ok_and(|text| text.starts_with("layers")) {
            let mut runner = scenario.with(options).start_on(Executor::serial())?;
            (0..4).try_for_each(|_| runner.step())?;
        }
        Ok(())
    });
}

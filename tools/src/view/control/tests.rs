//! The viewer under a user's hands, without a window.

use std::io::Cursor;
use std::time::{Duration, Instant};

use throng::glam::Vec2;
use throng::scenario::Scenario;
use throng::{Recorder, Replay, Status, Terrain, Tile};

use super::{Action, Button, Density, Overlay, Playback, ViewSource, Viewer, WindowInput, corner};
use crate::run::Session;

/// An open map of 40 × 30 tiles with `keys` in its scenario, paused at tick 0.
pub fn viewer(keys: &str) -> Viewer {
    let map = format!("{}\n", ".".repeat(40)).repeat(30);
    let scenario = Scenario::parse(&format!("backend = 'cpu'\nmap = '''\n{map}'''\n{keys}")).unwrap();
    let session = Session::new(&scenario, None, Instant::now()).unwrap();
    let mut viewer = Viewer::new(ViewSource::Live(Box::new(session)), true, scenario.options().ticks);
    viewer.handle(WindowInput::Resize(Vec2::new(1280.0, 800.0), Density::Single));
    viewer
}

impl Viewer {
    pub fn press(&mut self, keys: &str) {
        keys.split(' ').for_each(|key| self.handle(WindowInput::Key(Action::of_key(key).unwrap())));
    }

    /// Drags from the middle of one tile to that of another.
    pub fn drag(&mut self, button: Button, from: (i32, i32), to: (i32, i32)) {
        let [from, to] = [from, to].map(|tile| WindowInput::Point(self.camera.point(corner(tile.into()) + 0.5)));
        [from, WindowInput::Press(button), to, WindowInput::Release(button)]
            .into_iter()
            .for_each(|input| self.handle(input));
    }

    pub fn step(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.press("."));
        self.advance(Duration::from_secs(1));
    }

    fn notice(&self) -> &str {
        self.notice.as_ref().map_or("", |(text, _)| text)
    }

    fn wall_count(&self) -> usize {
        let sim = self.source.sim();
        sim.bounds().tiles().filter(|&tile| sim.terrain(tile) == Ok(Terrain::WALL)).count()
    }
}

#[test]
fn it_runs_until_the_tick_asked_for_and_can_then_go_on() {
    let mut viewer = viewer("ticks = 9");
    viewer.advance(Duration::from_secs(5));
    assert_eq!((viewer.source.sim().tick(), viewer.is_animating()), (0, false));
    viewer.press(". Space");
    (0..20).for_each(|_| viewer.advance(Duration::from_secs(5)));
    assert_eq!((viewer.source.sim().tick(), viewer.is_animating()), (9, false));
    viewer.press("Space");
    viewer.advance(Duration::ZERO);
    assert_eq!((viewer.source.sim().tick(), viewer.is_animating()), (10, true));
}

#[test]
fn a_quick_stroke_leaves_no_gap_and_an_erased_one_can_be_walked() {
    let mut viewer = viewer("agents = 100");
    let is_joined = |viewer: &Viewer| viewer.source.sim().paths().reachable((39, 0), (0, 29)).unwrap();
    viewer.press("3 ] ]");
    viewer.drag(Button::Left, (-3, -5), (45, 37));
    assert!(!is_joined(&viewer) && viewer.source.sim().agent_count() == 100);
    let built = viewer.wall_count();
    viewer.press("4 [ [ [");
    viewer.drag(Button::Left, (30, 5), (10, 25));
    assert!(is_joined(&viewer) && (1..12).contains(&(built - viewer.wall_count())));
    assert_eq!(viewer.notice(), "");
}

#[test]
fn a_click_paints_one_tile_and_other_buttons_only_pan() {
    let mut viewer = viewer("agents = 1");
    viewer.press("3");
    viewer.drag(Button::Left, (7, 9), (7, 9));
    assert_eq!((viewer.wall_count(), viewer.source.sim().terrain((7, 9))), (1, Ok(Terrain::WALL)));
    for button in [Button::Middle, Button::Right] {
        viewer.drag(button, (20, 15), (23, 13));
        assert_eq!(viewer.camera.tile(viewer.pointer), Tile::new(20, 15, 0));
    }
    assert_eq!((viewer.wall_count(), viewer.notice()), (1, ""));
}

#[test]
fn a_group_of_any_size_goes_where_it_is_sent_and_stays() {
    for (crowd, last_selected) in [("agents = 60", (19, 14)), ("agents = 520", (39, 29))] {
        let mut viewer = viewer(crowd);
        viewer.press("2");
        viewer.drag(Button::Left, last_selected, (0, 0));
        let (sim, area) = (viewer.source.sim(), throng::Rect::new((0, 0), last_selected));
        let mut expected: Vec<_> = area.tiles().filter_map(|tile| sim.agent_at(tile).unwrap()).collect();
        expected.sort();
        assert!(expected.len() > 5 && viewer.selection.agents() == expected);

        viewer.drag(Button::Right, (22, 16), (22, 16));
        viewer.step(300);
        let (sim, reach) = (viewer.source.sim(), (expected.len() as f32).sqrt() + 2.0);
        for agent in expected {
            assert!(corner(sim.position(agent).unwrap()).distance(Vec2::new(22.0, 16.0)) < reach, "{agent}");
        }
    }
}

#[test]
fn a_large_body_is_picked_by_any_tile_and_leavers_drop_out() {
    let mut viewer = viewer("on_arrival = 'leave'\nagent = [{ at = [3, 3], goal = [8, 3], size = 2 }]");
    viewer.press("2");
    for (tile, count) in [((2, 2), 0), ((5, 4), 0), ((4, 4), 1)] {
        viewer.drag(Button::Left, tile, tile);
        assert_eq!(viewer.selection.agents().len(), count);
    }
    viewer.step(10);
    assert_eq!(viewer.selection.agents(), []);
}

#[test]
fn a_refusal_is_shown_for_a_while_and_changes_nothing() {
    let mut viewer = viewer("agent = [{ at = [3, 3] }]");
    let hash = viewer.source.sim().state_hash();
    viewer.drag(Button::Right, (9, 9), (9, 9));
    assert!(viewer.notice().starts_with("nobody to send"));
    viewer.press("2");
    viewer.drag(Button::Left, (3, 3), (3, 3));
    viewer.drag(Button::Right, (41, 9), (41, 9));
    assert!(viewer.notice().contains("outside the world") && viewer.is_animating());
    viewer.advance(Duration::from_secs(5));
    assert_eq!((viewer.notice(), viewer.source.sim().state_hash()), ("", hash));
    assert_eq!(viewer.source.sim().status(viewer.selection.agents()[0]), Ok(Status::Idle));
}

#[test]
fn overlays_that_colour_the_same_thing_take_turns() {
    let mut viewer = viewer("agents = 1");
    viewer.press("c d k r t t");
    assert!(viewer.overlays.iter().eq(&[Overlay::Regions, Overlay::Directions, Overlay::Clusters]));
}

/// A viewer on a replay of ticks 20 to 1,520 that has a wall built in it, and the hash of each of those.
fn replay_viewer() -> (Viewer, Vec<u64>) {
    let (mut live, folder) = (viewer("agents = 12"), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.replay");
    live.step(20);
    live.source.sim_mut().record(Recorder::to_file(&path).key_frame_ticks(700)).unwrap();
    let mut hashes = vec![live.source.sim().state_hash()];
    for tick in 21..=1520 {
        if tick == 333 {
            live.press("3");
            live.drag(Button::Left, (20, 3), (20, 25));
        }
        // The runner's orders come after a tick, where a replay's hash comes before them.
        live.source.sim_mut().step();
        hashes.push(live.source.sim().state_hash());
    }
    live.source.sim_mut().stop_recording().unwrap();
    let replay = Replay::from_reader(Cursor::new(std::fs::read(path).unwrap())).unwrap();
    let mut viewer = Viewer::new(ViewSource::Replay(Box::new(Playback::new(replay))), true, None);
    viewer.handle(WindowInput::Resize(Vec2::new(1800.0, 800.0), Density::Single));
    (viewer, hashes)
}

fn come_to_rest(viewer: &mut Viewer) -> u64 {
    while !viewer.is_still() {
        viewer.advance(Duration::from_secs(1));
    }
    viewer.source.sim().tick()
}

#[test]
fn scrubbing_and_winding_reach_the_recorded_state_of_any_tick() {
    let (mut viewer, hashes) = replay_viewer();
    let check = |viewer: &mut Viewer, tick: u64| {
        assert_eq!((come_to_rest(viewer), viewer.source.sim().state_hash()), (tick, hashes[tick as usize - 20]));
        assert_eq!(viewer.wall_count(), if tick < 333 { 0 } else { 23 });
    };
    let timeline = viewer.timeline().unwrap();
    viewer.handle(WindowInput::Point(timeline.point(50)));
    viewer.handle(WindowInput::Press(Button::Left));
    for tick in [690, 332, 333, 700, 699, 1399, 1400, 1520, 250, 21, 1333, 600] {
        viewer.handle(WindowInput::Point(timeline.point(tick) - Vec2::Y * 300.0));
        check(&mut viewer, tick);
    }
    viewer.handle(WindowInput::Release(Button::Left));
    for (keys, tick) in [(",", 599), (", , . < >", 598), ("Home ,", 20), (". .", 22), ("End , Space", 1520)] {
        viewer.press(keys);
        check(&mut viewer, tick);
    }
    viewer.press("Space");
    (0..2).for_each(|_| viewer.advance(Duration::from_millis(250)));
    assert!((21..25).contains(&viewer.source.sim().tick()) && viewer.notice().is_empty());
    assert_eq!(viewer.source.finish(), 0);
}

#[test]
fn a_replay_cannot_be_changed_and_one_that_differs_says_so() {
    let (mut viewer, hashes) = replay_viewer();
    viewer.press("3");
    viewer.drag(Button::Left, (5, 5), (9, 9));
    assert_eq!((viewer.notice(), viewer.source.sim().state_hash()), ("a replay cannot be changed", hashes[0]));

    viewer.source.sim_mut().block((0, 0)).unwrap();
    let foreign = viewer.source.sim().snapshot();
    viewer.press("Space");
    assert_eq!(come_to_rest(&mut viewer), 21);
    assert!(viewer.notice().contains("tick 21"), "{}", viewer.notice());
    assert!(viewer.source.playback_mut().unwrap().replay.restore(&foreign).is_err());
    viewer.step(1);
    assert_eq!(viewer.source.sim().state_hash(), hashes[2]);
    assert_eq!(viewer.source.finish(), 1);
}

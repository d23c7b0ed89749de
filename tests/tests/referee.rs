//! The referee sees each foul, and sees none in random worlds that mix every feature.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use throng::{AgentId, Map, Moves, Rect, Terrain, Tile};
use throng_tests::case::{Case, CaseAgent, CaseDoor, CaseEvent, CaseLink, Place, place};
use throng_tests::referee::{Offence, Profile, Referee};

/// Enough for every mix of moves, speed and events.
const QUICK_WORLDS: u8 = 30;

type Spot = (i32, i32);

/// A wall at (2, 2), a door at (0, 3) and a link from (0, 0) to (5, 3).
fn referee(moves: Moves, profile: &Profile, starts: &[Spot]) -> Referee {
    let mut referee = Referee::new(Map::from_ascii("......\n......\n..#...\n......").unwrap(), moves);
    referee.add_door((0, 3).into(), 1);
    referee.add_link((0, 0).into(), (5, 3).into());
    (0..).zip(starts).for_each(|(id, &at)| referee.admit(AgentId::new(id), at.into(), profile.clone()));
    referee
}

fn verdict(referee: &mut Referee, tick: u64, ends: &[Spot]) -> Option<Offence> {
    let frame = (0..).map(AgentId::new).zip(ends.iter().map(|&at| at.into())).collect();
    referee.judge(tick, frame).err().map(|foul| foul.offence)
}

#[test]
fn passing_a_fence_the_wrong_way_is_a_foul() {
    let (plain, large) = (Profile::default(), Profile { size: 2, ..Profile::default() });
    let flyer = Profile { footings: vec![(Terrain::WALL, Some(1))], ..Profile::default() };
    let step = |profile, is_thin_wall, start: Spot, end: Spot| {
        let mut referee = referee(Moves::Eight, profile, &[start]);
        referee.set_fence((3, 1).into(), (4, 1).into(), true);
        referee.set_fence((4, 1).into(), (3, 1).into(), is_thin_wall);
        verdict(&mut referee, 1, &[end])
    };
    assert_eq!(step(&plain, false, (3, 1), (4, 1)), Some(Offence::PassesFence));
    assert_eq!(step(&plain, false, (3, 0), (4, 1)), Some(Offence::PassesFence));
    assert_eq!(step(&large, false, (2, 0), (3, 0)), Some(Offence::PassesFence));
    assert_eq!(step(&large, true, (4, 0), (3, 0)), Some(Offence::Trespasses));
    assert_eq!(step(&plain, false, (4, 1), (3, 0)), None);
    assert_eq!(step(&large, false, (4, 0), (3, 0)), None);
    assert_eq!(step(&flyer, true, (3, 1), (4, 1)), None);
}

#[test]
fn each_illegal_step_is_a_foul() {
    let plain = Profile::default();
    let large = Profile { size: 2, ..plain.clone() };
    let (keyed, holder) = (Profile { keys: vec![1], ..plain.clone() }, Profile { holds: true, ..plain.clone() });
    let step = |profile, starts: &[Spot], ends: &[Spot]| verdict(&mut referee(Moves::Eight, profile, starts), 1, ends);

    assert_eq!(step(&plain, &[(0, 0), (1, 0), (1, 1), (0, 1)], &[(1, 0), (1, 1), (0, 1), (0, 0)]), None);
    assert_eq!(step(&plain, &[(0, 0)], &[(5, 3)]), None);
    assert_eq!(step(&keyed, &[(0, 2)], &[(0, 3)]), None);
    assert_eq!(step(&plain, &[(0, 0)], &[(0, 0), (1, 1)]), Some(Offence::Appears));
    assert_eq!(step(&plain, &[(0, 2)], &[(0, 3)]), Some(Offence::Trespasses));
    assert_eq!(step(&large, &[(1, 0)], &[(1, 1)]), Some(Offence::Trespasses));
    assert_eq!(step(&large, &[(0, 0), (2, 0)], &[(1, 0), (2, 0)]), Some(Offence::Overlaps(AgentId::new(0))));
    assert_eq!(step(&holder, &[(1, 0)], &[(2, 0)]), Some(Offence::BreaksHold));
    assert_eq!(step(&plain, &[(5, 3)], &[(0, 0)]), Some(Offence::Jumps));
    assert_eq!(step(&plain, &[(0, 0), (1, 0)], &[(1, 0), (0, 0)]), Some(Offence::Swaps));
    assert_eq!(step(&plain, &[(1, 2)], &[(2, 1)]), Some(Offence::CutsCorner));
    assert_eq!(step(&plain, &[(0, 0), (1, 0)], &[(1, 1), (0, 1)]), Some(Offence::Crosses));
    assert_eq!(verdict(&mut referee(Moves::Four, &plain, &[(0, 0)]), 1, &[(1, 1)]), Some(Offence::Jumps));
}

#[test]
fn diagonals_and_slow_agents_must_wait() {
    let first_foul = |speed, far: Spot| {
        let mut referee = referee(Moves::Eight, &Profile { speed, ..Profile::default() }, &[(3, 0)]);
        (1..20).find_map(|tick| Some((tick, verdict(&mut referee, tick, &[if tick % 2 == 1 { far } else { (3, 0) }])?)))
    };
    assert_eq!(first_foul(1.0, (4, 0)), None);
    assert_eq!(first_foul(1.0, (4, 1)), Some((6, Offence::Speeds)));
    assert_eq!(first_foul(0.5, (4, 0)), Some((4, Offence::Speeds)));
}

#[test]
fn an_eviction_takes_the_nearest_tile_on_its_side_of_old_walls() {
    let evicted_to = |x| {
        let mut referee = Referee::new(Map::from_ascii(".#....").unwrap(), Moves::Four);
        referee.admit(AgentId::new(0), (2, 0).into(), Profile { holds: true, ..Profile::default() });
        [2, 3].into_iter().for_each(|x| referee.set_terrain((x, 0).into(), Terrain::WALL));
        verdict(&mut referee, 1, &[(x, 0)])
    };
    assert_eq!(evicted_to(4), None);
    assert_eq!(evicted_to(2), Some(Offence::Trespasses));
    assert_eq!(evicted_to(0), Some(Offence::EvictedThroughWall));
    assert_eq!(evicted_to(5), Some(Offence::EvictedPast((4, 0).into())));
}

#[test]
fn an_eviction_passes_friends_but_no_enemy_or_holder() {
    let evicted_to = |x, neighbour: &Profile| {
        let mut referee = Referee::new(Map::from_ascii("......").unwrap(), Moves::Four);
        referee.admit(AgentId::new(0), (2, 0).into(), Profile::default());
        referee.admit(AgentId::new(1), (1, 0).into(), neighbour.clone());
        (2..5).for_each(|x| referee.set_terrain((x, 0).into(), Terrain::WALL));
        verdict(&mut referee, 1, &[(x, 0), (1, 0)])
    };
    let friend = Profile::default();
    assert_eq!([0, 5].map(|x| evicted_to(x, &friend)), [None, Some(Offence::EvictedPast((0, 0).into()))]);
    for neighbour in [Profile { team: 1, ..friend.clone() }, Profile { holds: true, ..friend }] {
        assert_eq!([0, 5].map(|x| evicted_to(x, &neighbour)), [Some(Offence::EvictedThroughAgents), None]);
    }
}

/// Even rows and every eighth column are streets that nothing is built on, so that an evicted agent has somewhere to go.
fn random_world(seed: u8) -> Case {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let (width, height, layers) = (rng.random_range(9..72), rng.random_range(9..40), rng.random_range(1..3));
    let is_pillar_site = |tile: &Tile| tile.x % 8 != 0 && tile.y % 2 == 1;
    let everywhere = Rect::new((0, 0, 0), (width - 1, height - 1, layers - 1)).tiles();
    let (walls, floor): (Vec<_>, Vec<_>) =
        everywhere.clone().partition(|it| is_pillar_site(it) && rng.random_bool(0.4));
    let mut letters = everywhere.map(|tile| if walls.binary_search(&tile).is_ok() { '#' } else { '.' });
    let mut row = || letters.by_ref().take(width as usize).chain(['\n']).collect::<String>();
    let layers = (0..layers).map(|_| (0..height).map(|_| row()).collect()).collect();

    let mut unused = floor.clone();
    let mut take = |rng: &mut TestRng, size: i32, wanted: &dyn Fn(&Tile) -> bool| -> Option<Place> {
        let at = unused[rng.random_range(0..unused.len())];
        let body = Rect::new(at, at.offset(size - 1, size - 1));
        let is_free = wanted(&at) && body.tiles().all(|tile| unused.binary_search(&tile).is_ok());
        is_free.then(|| unused.retain(|tile| !body.contains(tile))).map(|()| place(at))
    };
    let door = (0..12).filter_map(|index| Some(CaseDoor { at: take(&mut rng, 1, &is_pillar_site)?, key: index % 3 }));
    let door = door.collect();
    let mut street = |rng: &mut TestRng| take(rng, 1, &|tile| !is_pillar_site(tile));
    let link = (0..12).filter_map(|_| Some(CaseLink { from: street(&mut rng)?, to: street(&mut rng)? })).collect();
    let agent = (0..floor.len() / 4).filter_map(|_| {
        let size = if rng.random_bool(0.05) { 2 } else { 1 };
        let goal = place(floor[rng.random_range(0..floor.len() / 8) * 8]);
        Some(CaseAgent {
            at: take(&mut rng, size, &|_| true)?,
            goal: rng.random_bool(0.8).then_some(goal),
            size: Some(size),
            keys: vec![rng.random_range(0..4)],
            team: Some(u8::from(seed % 4 == 3 && rng.random_bool(0.5))),
            speed: (seed % 7 == 6).then(|| rng.random_range(0.2..1.0)),
            hold: rng.random_bool(0.03),
            approach: rng.random_bool(0.2),
        })
    });
    let agent: Vec<_> = agent.collect();

    // A large agent may be hemmed in, so events are for worlds without one.
    let has_events = seed.is_multiple_of(2);
    let agent = agent.into_iter().filter(|agent| !has_events || agent.size == Some(1)).collect();
    let mut sites = |from: &[Tile]| {
        from.iter().filter(|tile| is_pillar_site(tile) && rng.random_bool(0.02)).map(|&tile| place(tile)).collect()
    };
    let event =
        (1..8).filter(|_| has_events).map(|n| CaseEvent { tick: n * 7, block: sites(&unused), open: sites(&walls) });
    Case {
        moves: [4, 8, 8][usize::from(seed % 3)],
        ticks: 100,
        seed: None,
        speed: Some([1.0, 1.0, 0.7, 0.3, 1.0][usize::from(seed % 5)]),
        on_arrival: Some(["stay", "leave", "retarget"][usize::from(seed / 3 % 3)].to_owned()),
        map: None,
        layers: Some(layers),
        agent,
        door,
        link,
        event: event.collect(),
    }
}

#[test]
fn random_worlds_keep_the_rules() {
    assert_no_fouls(0..QUICK_WORLDS);
}

#[test]
#[ignore = "slow"]
fn more_random_worlds_keep_the_rules() {
    assert_no_fouls(QUICK_WORLDS..=u8::MAX);
}

fn assert_no_fouls(seeds: impl Iterator<Item = u8>) {
    let fouls: Vec<_> = seeds
        .filter_map(|seed| match random_world(seed).play() {
            Ok(outcome) => (outcome.moves == 0).then(|| format!("seed {seed}: nobody moves")),
            Err(foul) => Some(format!("seed {seed}: {foul:?}")),
        })
        .collect();
    assert!(fouls.is_empty(), "{}", fouls.join("\n"));
}

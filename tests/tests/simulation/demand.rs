//! Routing costs what the crowd needs. What it has made shows in the size of a snapshot, and what it makes in allocations.

use throng::{
    Agent, AgentId, Class, Command, Edit, Goal, Key, Map, Moves, Occupied, Order, Placement, Pricing, Rect, Rules,
    Simulation, Snapshot, Speed, Status, Team, Terrain, Tile,
};
use throng_tests::allocations::measure;

use crate::stage::{BLOCK, BOTH_MOVES, OPEN, Stage, builder, floor};

/// The bytes of one chunk of a flow field with four moves.
const PAGE_BYTES: isize = 1024;

/// Pillars of one tile stand so close that no line is clear, and every route needs a field.
fn pillars(side: u32) -> Map {
    let mut map = floor(side, side);
    let is_pillar = |tile: &Tile| tile.x % 4 == 3 && tile.y % 4 == 3;
    let tiles = Rect::new((0, 0), (side as i32 - 1, side as i32 - 1)).tiles().filter(is_pillar);
    tiles.for_each(|tile| map.set_terrain(tile, Terrain::WALL).unwrap());
    map
}

fn unpriced(map: &Map) -> Simulation {
    builder(map).moves(Moves::Four).pricing(Pricing::Off).build().unwrap()
}

fn run(sim: &mut Simulation, ticks: u32) {
    (0..ticks).for_each(|_| sim.step());
}

/// A world whose navigation view is built, and an idle agent on (8, 8).
fn warm(map: &Map) -> (Simulation, AgentId) {
    let mut sim = unpriced(map);
    let agent = sim.spawn(Agent::at((8, 8))).unwrap();
    sim.step();
    (sim, agent)
}

#[test]
fn a_clear_line_needs_no_field_and_is_the_shortest_way() {
    let (mut sim, agent) = warm(&floor(512, 512));
    sim.order(agent, Goal::tile((500, 300))).unwrap();
    let usage = measure(|| run(&mut sim, 8)).1;
    assert!(usage.retained_bytes < 32 * PAGE_BYTES, "{} bytes", usage.retained_bytes);

    for (moves, steps) in BOTH_MOVES.into_iter().zip([390, 290]) {
        let mut stage = Stage::new(&floor(320, 128), moves);
        let agent = stage.spawn(Agent::at((5, 5)).order(Goal::tile((295, 105))));
        stage.finish(&[agent], 500);
        assert_eq!(stage.sim.counters().moves, steps);
    }
}

#[test]
fn a_line_gives_way_to_a_field_when_a_wall_or_a_swamp_comes() {
    for edit in [Edit::block, |tile| Edit::cost(tile, 50)] {
        let mut sim = unpriced(&floor(128, 64));
        let agent = sim.spawn(Agent::at((2, 30)).order(Goal::tile((120, 30)))).unwrap();
        run(&mut sim, 5);
        sim.edit(Rect::new((70, 20), (75, 40)).tiles().map(edit), Occupied::Refuse).unwrap();
        run(&mut sim, 118 + 2 * 11 - 5);
        assert_eq!(sim.status(agent), Ok(Status::Arrived));
    }
}

#[test]
fn a_crowd_near_its_goal_gets_no_field_of_the_world() {
    let (mut sim, _) = warm(&pillars(1024));
    let crowd = sim.spawn_all(vec![Agent::near((500, 500)); 300]).unwrap();
    sim.step();
    sim.order_all(crowd.into_iter().map(|agent| (agent, Goal::tile((560, 500))))).unwrap();
    let usage = measure(|| run(&mut sim, 8)).1;
    assert!(sim.counters().moves > 1000 && usage.retained_bytes < 400 * PAGE_BYTES, "{} bytes", usage.retained_bytes);
}

#[test]
fn a_field_grows_until_it_holds_the_way_round() {
    let mut stage = Stage::new(&floor(512, 512), Moves::Four);
    (60..460).for_each(|y| stage.edit((256, y), BLOCK));
    let agent = stage.spawn(Agent::at((250, 256)).order(Goal::tile((262, 256))));
    stage.finish(&[agent], 460);
}

#[test]
fn only_an_edit_within_a_field_refreshes_it() {
    let peak_after_edit = |tile: (i32, i32)| {
        let (mut sim, agent) = warm(&pillars(1024));
        sim.set_speed(agent, Speed::ratio(1, 8).unwrap()).unwrap();
        sim.order(agent, Goal::tile((100, 100))).unwrap();
        run(&mut sim, 16);
        sim.block(tile).unwrap();
        measure(|| run(&mut sim, 8)).1.peak_bytes
    };
    let (near, far) = (peak_after_edit((50, 50)), peak_after_edit((900, 900)));
    assert!(near > far + 8 * PAGE_BYTES, "{near} bytes after a near edit, and {far} after a far one");
}

#[test]
fn a_short_cut_is_taken_as_soon_as_it_opens() {
    let mut stage = Stage::new(&floor(256, 256), Moves::Four);
    (0..250).for_each(|y| stage.edit((128, y), BLOCK));
    let agent = stage.spawn(Agent::at((100, 10)).order(Goal::tile((150, 10))));
    stage.run(5);
    stage.edit((128, 10), OPEN);
    stage.finish(&[agent], 60);
}

#[test]
fn a_follower_keeps_up_through_pillars() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&pillars(256), moves);
        let leader = stage.spawn(Agent::at((12, 8)).order(Goal::tile((248, 200))));
        let follower = stage.spawn(Agent::at((8, 8)).order(Goal::agent(leader)));
        stage.finish(&[leader], 500);
        stage.finish(&[follower], 20);
    }
}

/// What 20 agents with one order take, once `dress` has made them differ.
fn bytes_of_crowd(order: impl Into<Order>, dress: fn(&mut Simulation, u8, Agent) -> Agent) -> isize {
    let (mut sim, order) = (unpriced(&pillars(512)), order.into());
    let agent = |index| dress(&mut sim, index, Agent::at((i32::from(index), 0)).order(order.clone()));
    let agents: Vec<_> = (0..20).map(agent).collect();
    sim.spawn_all(agents).unwrap();
    measure(|| run(&mut sim, 8)).1.retained_bytes
}

#[test]
fn equal_classes_and_keys_to_no_door_share_their_routes() {
    let bytes = |dress| bytes_of_crowd(Goal::tile((500, 500)), dress);
    let most = bytes(|_, _, agent| agent) * 11 / 10;
    assert!(bytes(|sim, _, agent| agent.class(sim.add_class(Class::new()).unwrap())) < most);
    assert!(bytes(|_, index, agent| agent.keys([Key::new(index.into())])) < most);
}

#[test]
fn teams_share_the_chunks_where_nobody_stands() {
    let one = bytes_of_crowd(Order::Stop, |_, _, agent| agent);
    let twenty = bytes_of_crowd(Order::Stop, |_, index, agent| agent.team(Team::new(index)));
    assert!(twenty < 2 * one, "{one} bytes for one team, and {twenty} for twenty");
}

#[test]
fn a_key_begins_to_matter_with_its_first_door() {
    let (key, gap) = (Key::new(7), Tile::new(8, 0, 0));
    let mut sim = unpriced(&floor(16, 2));
    sim.block((8, 1)).unwrap();
    let holder = sim.spawn(Agent::at(gap).keys([key, Key::new(9)])).unwrap();
    let [keyed, keyless] = [(0, vec![key]), (1, vec![])]
        .map(|(y, keys)| sim.spawn(Agent::at((0, y)).keys(keys).order(Goal::tile((15, y)))).unwrap());
    run(&mut sim, 2);
    sim.edit([Edit::door(gap, key)], Occupied::Refuse).unwrap();
    let mut loaded = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
    [&mut sim, &mut loaded].into_iter().for_each(|sim| run(sim, 40));
    assert_eq!([keyed, keyless].map(|agent| sim.status(agent).unwrap()), [Status::Arrived, Status::Unreachable]);
    assert_eq!((sim.keys(holder), sim.state_hash()), (Ok(&[key, Key::new(9)][..]), loaded.state_hash()));
}

#[test]
fn an_approach_heeds_near_edits_and_pays_nothing_for_far_ones() {
    let mut sim = unpriced(&floor(512, 64));
    sim.edit(Rect::new((40, 20), (60, 40)).tiles().map(Edit::block), Occupied::Refuse).unwrap();
    let agent = sim.spawn(Agent::at((0, 30)).order(Goal::tile((45, 30)).approach())).unwrap();
    run(&mut sim, 60);
    let calls_after_edit = |order: Option<Order>| {
        let mut sim = Simulation::from_snapshot(sim.snapshot());
        order.into_iter().for_each(|order| sim.order(agent, order).unwrap());
        run(&mut sim, 4);
        sim.block((400, 30)).unwrap();
        measure(|| sim.step()).1.calls
    };
    assert!(calls_after_edit(None) < calls_after_edit(Some(Order::Stop)) + 12);

    sim.edit(Rect::new((40, 30), (42, 30)).tiles().map(Edit::open), Occupied::Refuse).unwrap();
    run(&mut sim, 6);
    assert_eq!(sim.position(agent), Ok(Tile::new(42, 30, 0)));
}

#[test]
fn prices_are_updated_only_where_there_is_traffic() {
    let peak_bytes = |rules: Rules| {
        let mut sim = builder(&floor(256, 256)).rules(rules).build().unwrap();
        let agent = sim.spawn(Agent::at((0, 0))).unwrap();
        for at in Rect::new((0, 0), (7, 7)).tiles() {
            sim.teleport(agent, (32 * at.x + 8, 32 * at.y + 8), Placement::Exact).unwrap();
        }
        sim.order(agent, Goal::tile((255, 255))).unwrap();
        run(&mut sim, 3);
        measure(|| run(&mut sim, 8)).1.peak_bytes
    };
    assert!(peak_bytes(Rules::V2) < peak_bytes(Rules::V1) / 8);
}

#[test]
fn the_budget_is_changed_by_a_command_and_kept_in_saves() {
    let (mut sim, _) = warm(&floor(64, 64));
    let (before, hash) = (sim.snapshot(), sim.state_hash());
    assert!(sim.set_route_budget(0).is_err() && sim.state_hash() == hash);

    let mut bytes = Vec::new();
    Command::SetRouteBudget(7).encode(&mut bytes);
    assert_eq!(bytes, [27, 7]);
    sim.apply(Command::decode(&mut &bytes[..]).unwrap()).unwrap();
    let loaded = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
    assert!(loaded.route_budget() == 7 && loaded.state_hash() != hash);
    sim.restore(&before);
    assert_eq!(sim.route_budget(), 128);
}

#[test]
fn escorts_keep_up_with_hundreds_of_leaders_and_come_to_rest() {
    let mut sim = builder(&floor(130, 1200)).moves(Moves::Eight).route_budget(8).build().unwrap();
    let (speed, mut pairs) = (Speed::ratio(1, 3).unwrap(), Vec::new());
    for y in (2..1200).step_by(6) {
        let leader = sim.spawn(Agent::at((5, y)).speed(speed).order(Goal::tile((120, y)))).unwrap();
        let escorts = sim.spawn_all(vec![Agent::near((4, y)).speed(speed).order(Goal::agent(leader).within(2)); 3]);
        pairs.extend(escorts.unwrap().into_iter().map(|escort| (leader, escort)));
    }
    (0..300).for_each(|_| sim.step());
    let lag = |&(leader, escort): &(_, _)| sim.position(leader).unwrap().x - sim.position(escort).unwrap().x;
    assert!(pairs.iter().map(lag).all(|lag| lag <= 5), "one is {:?} behind", pairs.iter().map(lag).max());
    (0..200).for_each(|_| sim.step());
    assert!(sim.is_at_rest() && pairs.iter().all(|&(_, escort)| sim.status(escort) == Ok(Status::Arrived)));
}

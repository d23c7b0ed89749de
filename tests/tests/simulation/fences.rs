//! Agents among thin walls and one-way edges. The referee judges each step, and its flood says who can arrive.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use throng::{
    Agent, AgentId, Class, Edit, Error, Fence, Goal, GroupSpeed, Moves, Occupied, Pricing, Rect, Rules, Status, Swaps,
    Terrain, Tile,
};
use throng_tests::referee::Profile;

use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, BOTH_MOVES, ONE_WAY, SIDES, Stage, THIN_WALL, Work, ascii, builder, floor, sized};

const EAST: (i32, i32) = SIDES[0];
const SOUTH: (i32, i32) = SIDES[1];
const WEST: (i32, i32) = SIDES[2];
const NORTH: (i32, i32) = SIDES[3];

impl Stage {
    /// Fences one side of each tile of `area`, as far as the world goes.
    fn fence(&mut self, area: Rect, (dx, dy): (i32, i32), bars: [Option<bool>; 2]) {
        let bounds = self.sim.bounds();
        let tiles: Vec<_> =
            area.tiles().filter(|&it| bounds.contains(it) && bounds.contains(it.offset(dx, dy))).collect();
        self.try_edit(&tiles, Work::Fence((dx, dy), bars), Occupied::Evict).unwrap();
    }

    /// Builds cliffs, thin walls, conveyors and pits. Many lie along the borders of chunks.
    fn scatter_fences(&mut self, dice: &mut Dice, count: i32) {
        for _ in 0..count {
            let mut at = dice.tile(self.sim.bounds());
            at.x = if dice.percent(25) { at.x / 32 * 32 - dice.within(0..2) } else { at.x };
            at.y = if dice.percent(25) { at.y / 32 * 32 - dice.within(0..2) } else { at.y };
            let ((dx, dy), length) = (dice.pick(&SIDES), dice.within(1..50));
            let (row, left, right) = (Rect::new(at, at.offset(dx * length, dy * length)), (dy, -dx), (-dy, dx));
            match dice.within(0..8) {
                0..3 => self.fence(row, dice.pick(&[left, right]), ONE_WAY),
                3..6 => self.fence(row, left, THIN_WALL),
                6 => {
                    self.fence(row, (-dx, -dy), ONE_WAY);
                    [left, right]
                        .into_iter()
                        .filter(|_| dice.percent(70))
                        .for_each(|side| self.fence(row, side, THIN_WALL));
                }
                _ => {
                    let end = at.offset(length / 4, length / 5);
                    let rims = [
                        (Tile { x: end.x, ..at }, end),
                        (Tile { y: end.y, ..at }, end),
                        (at, Tile { y: end.y, ..at }),
                        (at, Tile { x: end.x, ..at }),
                    ];
                    rims.into_iter().zip(SIDES).for_each(|((a, b), side)| self.fence(Rect::new(a, b), side, ONE_WAY));
                }
            }
        }
    }
}

/// A world of several chunks. Without `memory` its routes need the hierarchy.
fn fenced_world(dice: &mut Dice, memory: u64) -> Stage {
    let (size, walls) = ((dice.within(70..140), dice.within(66..110), 1), dice.within(0..6));
    let map = dice.map(size, walls, 12);
    let builder = builder(&map).moves(dice.moves()).route_memory(memory).pricing(Pricing::Off);
    let (mut stage, count) = (Stage::with(&map, Swaps::Never, builder), dice.within(10..70));
    stage.scatter_fences(dice, count);
    stage
}

/// With a step at 12 and a diagonal at 17.
fn cost_of(way: &[Tile]) -> u32 {
    way.windows(2).map(|it| if it[0].x != it[1].x && it[0].y != it[1].y { 17 } else { 12 }).sum()
}

fn dijkstra(start: Tile, steps: impl Fn(Tile) -> Vec<Tile>) -> BTreeMap<Tile, u32> {
    let (mut costs, mut queue) = (BTreeMap::new(), BinaryHeap::from([Reverse((0, start))]));
    while let Some(Reverse((cost, at))) = queue.pop() {
        if let Entry::Vacant(entry) = costs.entry(at) {
            entry.insert(cost);
            let onward = steps(at).into_iter().filter(|to| !costs.contains_key(to));
            queue.extend(onward.map(|to| Reverse((cost + cost_of(&[at, to]), to))));
        }
    }
    costs
}

/// The least cost of each anchor that an agent can reach.
fn costs_from(stage: &Stage, agent: AgentId, size: i32) -> BTreeMap<Tile, u32> {
    let (open, fences) =
        (stage.referee.reach(agent, stage.at(agent), None), BTreeSet::from_iter(stage.referee.fences()));
    let leads = |a: Tile, b: Tile| {
        a == b || open.contains(&b) && !sized(size).body(a).zip(sized(size).body(b)).any(|step| fences.contains(&step))
    };
    dijkstra(stage.at(agent), |at| {
        let is_legal = |&to: &Tile| {
            let is_open =
                [Tile { x: to.x, ..at }, Tile { y: to.y, ..at }].iter().all(|&it| leads(at, it) && leads(it, to));
            is_open && (to.x == at.x || to.y == at.y || stage.sim.moves() == Moves::Eight)
        };
        Rect::new(at.offset(-1, -1), at.offset(1, 1)).tiles().filter(is_legal).collect()
    })
}

/// Sends lone walkers of all sizes somewhere, one after another. Returns what their walks cost, and the least possible.
fn send_walkers(stage: &mut Stage, dice: &mut Dice) -> (u32, u32) {
    let (mut walked, mut least) = (0, 0);
    for size in [1, 1, 1, dice.within(2..5)] {
        let Ok(agent) = stage.try_spawn(&sized(size), Class::new(), Agent::near(dice.tile(stage.sim.bounds()))) else {
            continue;
        };
        let (start, costs) = (stage.at(agent), costs_from(stage, agent, size));
        let reached = BTreeSet::from_iter(costs.keys().copied());
        let goal = if dice.percent(75) { dice.sample(&reached, 1)[0] } else { dice.tile(stage.sim.bounds()) };
        stage.sim.order(agent, Goal::tile(goal)).unwrap();
        if let Some(&cost) = costs.get(&goal) {
            let mut tiles = [vec![start], stage.walk(agent, u64::from(cost) / 4 + 100)].concat();
            tiles.dedup();
            assert_eq!(stage.at(agent), goal);
            walked += cost_of(&tiles);
            least += cost;
        } else {
            stage.run(2);
            assert_eq!((stage.status(agent), stage.at(agent)), (Status::Unreachable, start), "bound for {goal}");
        }
        stage.apply(throng::Command::Despawn(vec![agent])).unwrap();
        stage.scatter_fences(dice, 2);
    }
    (walked, least)
}

#[test]
fn lone_walkers_arrive_where_dijkstra_does_by_fields_and_by_the_hierarchy() {
    for (memory, most_percent) in [(1 << 27, 102), (1, 115)] {
        let (mut walked, mut least) = (0, 0);
        for_seeds(10, |dice| {
            let (own, best) = send_walkers(&mut fenced_world(dice, memory), dice);
            (walked, least) = (walked + u64::from(own), least + u64::from(best));
        });
        eprintln!("with {memory} bytes the walks cost {walked}, and the least is {least}");
        assert!((100 * least..=most_percent * least).contains(&(100 * walked)), "{walked} for {least}");
    }
}

#[test]
fn a_field_of_the_whole_world_holds_exactly_dijkstras_ways() {
    for_seeds(6, |dice| {
        let mut stage = fenced_world(dice, 1 << 27);
        let (size, bounds) = (dice.pick(&[1, 1, 2, 3]), stage.sim.bounds());
        // So many walkers pay for the whole world. They are slow, so that none settles and brings in an arrival field.
        let (flyer, goal) = (Profile { flies: true, speed: 0.02, ..sized(size) }, dice.tile(bounds));
        let spawn =
            |_| stage.try_spawn(&flyer, Class::new(), Agent::near(dice.tile(bounds)).order(Goal::tile(goal))).ok();
        let agents: Vec<_> = (0..60).filter_map(spawn).collect();
        let expected: Vec<_> =
            agents[..4].iter().map(|&agent| costs_from(&stage, agent, size).get(&goal).copied()).collect();
        let starts = stage.tiles(&agents);
        stage.run(10);
        for ((&agent, start), least) in agents.iter().zip(starts).zip(expected) {
            // A field also offers steps that are nearly as good as the best.
            let by_field = dijkstra(start, |at| stage.sim.route_steps(agent, at).unwrap().collect());
            assert_eq!(by_field.get(&goal).copied(), least, "from {start} to {goal}");
        }
    });
}

#[test]
fn in_a_crowd_all_arrive_who_can() {
    for_seeds(10, |dice| {
        let memory = dice.pick(&[1, 1 << 27]);
        let mut stage = fenced_world(dice, memory);
        let (bounds, mut errands, mut goals) = (stage.sim.bounds(), Vec::new(), BTreeSet::new());
        let middle = dice.tile(Rect::new(bounds.low().offset(12, 12), bounds.high().offset(-12, -12)));
        let square = Rect::new(middle.offset(-12, -12), middle.offset(12, 12));
        for _ in 0..40 {
            let Ok(agent) = stage.try_spawn(&sized(1), Class::new(), Agent::near(dice.tile(square))) else { continue };
            let goal = dice.tile(square);
            if goals.insert(goal) {
                stage.sim.order(agent, Goal::tile(goal)).unwrap();
                errands.push((agent, goal, stage.referee.reach(agent, stage.at(agent), None).contains(&goal)));
            }
        }
        stage.settle(3000);
        for (agent, goal, can_arrive) in errands {
            let (status, at) = (stage.status(agent), stage.at(agent));
            // Those who have gone before it into a dead end that nobody can leave may bar its way for good.
            let is_in_trap = status == Status::Blocked && !stage.referee.reach(agent, goal, None).contains(&at);
            let expected = if can_arrive { Status::Arrived } else { Status::Unreachable };
            assert!(
                status == expected || (can_arrive && is_in_trap),
                "{agent} is {status:?} at {at}, bound for {goal}"
            );
            assert!(status != Status::Arrived || at == goal);
        }
    });
}

#[test]
fn walkers_arrive_or_say_why_not_though_fences_come_and_go_on_their_way() {
    for_seeds(8, |dice| {
        let memory = dice.pick(&[1, 1, 1 << 27]);
        let mut stage = fenced_world(dice, memory);
        let (bounds, mut errands) = (stage.sim.bounds(), Vec::new());
        for size in [1, 1, 1, 1, 1, 2] {
            let (flyer, goal) = (Profile { flies: true, ..sized(size) }, dice.tile(bounds));
            let agent = Agent::near(dice.tile(bounds)).order(Goal::tile(goal));
            errands.extend(stage.try_spawn(&flyer, Class::new(), agent).ok().map(|agent| (agent, goal)));
        }
        for _ in 0..12 {
            stage.run(dice.within(1..8) as u64);
            stage.scatter_fences(dice, 2);
            let standing: Vec<_> = stage.referee.fences().collect();
            let (from, to) = dice.pick(&standing);
            stage.edit(from, Work::Fence((to.x - from.x, to.y - from.y), [Some(false), None]));
        }
        let can_arrive =
            |&(agent, goal): &(AgentId, Tile)| stage.referee.reach(agent, stage.at(agent), None).contains(&goal);
        let expected: Vec<_> = errands.iter().map(can_arrive).collect();
        stage.settle(2000);
        for ((agent, goal), can_arrive) in errands.into_iter().zip(expected) {
            let expected = if can_arrive { Status::Arrived } else { Status::Unreachable };
            assert_eq!(stage.status(agent), expected, "{agent} at {}, bound for {goal}", stage.at(agent));
        }
    });
}

#[test]
fn a_dense_crowd_of_all_sizes_comes_to_rest_at_shared_goals() {
    for_seeds(6, |dice| {
        let (mut stage, count) = (Stage::new(&floor(40, 36), dice.moves()), dice.within(3..14));
        stage.scatter_fences(dice, count);
        let bounds = stage.sim.bounds();
        let (goals, mut bound) = ([(); 2].map(|()| dice.tile(bounds)), Vec::new());
        for size in [3, 2, 2, 2].into_iter().chain([1; 120]) {
            let goal = dice.pick(&goals);
            let agent = Agent::near(dice.tile(bounds)).order(Goal::tile(goal));
            let Ok(agent) = stage.try_spawn(&sized(size), Class::new(), agent) else { continue };
            bound.push((agent, stage.referee.reach(agent, stage.at(agent), None).contains(&goal)));
        }
        stage.settle(10_000);
        let count =
            |status| bound.iter().filter(|&&(agent, can_arrive)| can_arrive && stage.status(agent) == status).count();
        assert_eq!((count(Status::Moving), count(Status::Unreachable)), (0, 0), "{}", stage.picture());
    });
}

#[test]
fn two_pass_each_other_by_backing_out_of_a_corridor_of_thin_walls() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(30, 5), moves);
        [NORTH, SOUTH].into_iter().for_each(|side| stage.fence(Rect::new((5, 2), (29, 2)), side, THIN_WALL));
        let errands = [((20, 2), (0, 2)), ((8, 2), (29, 2))];
        let agents = errands.map(|(from, to)| stage.spawn(Agent::at(from).order(Goal::tile(to))));
        stage.finish(&agents, 90);
    }
}

#[test]
fn an_idler_on_a_conveyor_is_pushed_along_it() {
    for (moves, size) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, 1), (moves, 2)]) {
        let mut stage = Stage::new(&floor(30, 6), moves);
        stage.fence(Rect::new((0, 0), (19, size - 1)), WEST, ONE_WAY);
        stage.fence(Rect::new((0, size - 1), (19, size - 1)), SOUTH, THIN_WALL);
        let idler = stage.spawn(Agent::at((8, 0)));
        let walker = stage.spawn_as(&sized(size), Agent::at((0, 0)).order(Goal::tile((27, 0))));
        stage.finish(&[walker], 100);
        assert!(stage.at(idler).x >= 19);
    }
}

#[test]
fn a_crowd_pushes_nobody_off_a_cliff_and_settles_on_top() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(40, 20), moves);
        stage.fence(Rect::new((0, 6), (39, 6)), NORTH, ONE_WAY);
        let mut agents = stage.fill(Rect::new((15, 4), (20, 5)), |agent| agent);
        let walkers = stage.fill(Rect::new((0, 0), (9, 5)), |agent| agent.order(Goal::tile((30, 5))));
        stage.finish(&walkers, 400);
        agents.extend(walkers);
        assert!(stage.tiles(&agents).iter().all(|tile| tile.y < 6), "{}", stage.picture());

        let places = stage.sim.move_group(agents.clone(), (8, 5), GroupSpeed::Own).unwrap();
        stage.settle(600);
        assert!(places.iter().chain(&stage.tiles(&agents)).all(|tile| tile.y < 6), "{}", stage.picture());
    }
}

#[test]
fn a_crowd_goes_round_a_one_way_ring_past_those_who_have_arrived() {
    let mut stage = Stage::new(&ascii("......... .#######. .#######. ........."), Moves::Four);
    let sides = [((0, 0), (8, 0), WEST), ((8, 0), (8, 3), NORTH), ((0, 3), (8, 3), EAST), ((0, 0), (0, 3), SOUTH)];
    sides.into_iter().for_each(|(a, b, side)| stage.fence(Rect::new(a, b), side, ONE_WAY));
    let errands = [((1, 0), (6, 3)), ((3, 0), (4, 3)), ((5, 0), (8, 1))];
    let agents = errands.map(|(from, to)| stage.spawn(Agent::at(from).order(Goal::tile(to))));
    stage.settle(2000);
    // They cannot change their order, and so the first has to go round once more.
    assert_eq!(stage.tiles(&agents), errands.map(|(_, to)| Tile::from(to)));
}

#[test]
fn a_walker_turns_back_from_a_new_cliff_that_would_strand_it() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(60, 20), moves);
        let agent = stage.spawn(Agent::at((0, 10)).order(Goal::tile((59, 10))));
        stage.until(30, |stage| stage.at(agent).x == 19);
        let rims = [((25, 5), (25, 15)), ((20, 15), (25, 15)), ((20, 5), (20, 15)), ((20, 5), (25, 5))];
        rims.into_iter().zip(SIDES).for_each(|((a, b), side)| stage.fence(Rect::new(a, b), side, ONE_WAY));
        stage.finish(&[agent], 80);
    }
}

#[test]
fn nobody_is_placed_or_evicted_through_a_fence_while_its_own_side_has_room() {
    let mut stage = Stage::new(&floor(70, 3), Moves::Eight);
    stage.fence(Rect::new((31, 0), (31, 2)), EAST, THIN_WALL);
    stage.fence(Rect::new((25, 0), (25, 2)), EAST, ONE_WAY);
    let agents: Vec<_> = (0..18).map(|_| stage.spawn(Agent::near((31, 1)))).collect();
    assert!(stage.tiles(&agents).iter().all(|tile| (26..32).contains(&tile.x)));
    let overflow = stage.spawn(Agent::near((31, 1)));
    assert_eq!(stage.at(overflow), Tile::new(25, 1, 0));

    let squatter = stage.spawn(Agent::at((32, 1)));
    stage.try_edit(&Rect::new((32, 0), (35, 2)).tiles().collect::<Vec<_>>(), BLOCK, Occupied::Evict).unwrap();
    assert_eq!(stage.at(squatter), Tile::new(36, 1, 0));
}

#[test]
fn a_thin_wall_evicts_a_body_that_it_would_split_and_a_one_way_edge_does_not() {
    let mut stage = Stage::new(&floor(10, 2), Moves::Eight);
    let ogre = stage.spawn_as(&sized(2), Agent::at((4, 0)));
    stage.fence(Rect::new((4, 1), (4, 1)), EAST, ONE_WAY);
    assert_eq!(stage.at(ogre).x, 4);
    let refused = stage.try_edit(&[(5, 1).into()], Work::Fence(WEST, ONE_WAY), Occupied::Refuse);
    assert!(matches!(refused, Err(Error::Occupied { agent, .. }) if agent == ogre));
    stage.fence(Rect::new((5, 1), (5, 1)), WEST, ONE_WAY);
    assert!([3, 5].contains(&stage.at(ogre).x));
    assert!(matches!(stage.try_spawn(&sized(2), Class::new(), Agent::at((4, 0))), Err(Error::Impassable(_))));
}

#[test]
fn whoever_walks_over_walls_passes_over_fences() {
    let mut stage = Stage::new(&floor(9, 1), Moves::Four);
    stage.fence(Rect::new((4, 0), (4, 0)), EAST, THIN_WALL);
    let bird = Profile { flies: true, footings: vec![(Terrain::WALL, Some(1))], ..sized(1) };
    let agents = [bird, sized(1)].map(|it| stage.spawn_as(&it, Agent::at((0, 0)).order(Goal::tile((8, 0)))));
    stage.settle(20);
    assert_eq!(agents.map(|agent| stage.status(agent)), [Status::Arrived, Status::Unreachable]);
}

#[test]
fn fences_show_in_the_hash_until_they_are_gone() {
    let mut sim = builder(&floor(40, 4)).build().unwrap();
    let (a, b, mut seen) = ((31, 1), (32, 1), Vec::new());
    let edits = [Edit::fence(b, a), Edit::fence(a, b), Edit::window(b, a), Edit::remove_fence(b, a)];
    for edit in [Edit::remove_fence(a, b)].into_iter().chain(edits).chain([Edit::remove_thin_wall(b, a)]) {
        sim.edit([edit], Occupied::Refuse).unwrap();
        let fences: Vec<_> = sim.fences(Rect::new((0, 0), (31, 3))).map(|(.., fence)| fence).collect();
        seen.push((fences, sim.part_hash(throng::StatePart::World)));
    }
    let expected = [&[][..], &[], &[Fence::ThinWall], &[Fence::Window], &[Fence::OneWay], &[]];
    assert!(seen.iter().map(|(fences, _)| fences).eq(expected));
    assert_eq!((BTreeSet::from_iter(seen.iter().map(|it| it.1)).len(), seen[0].1), (5, seen[5].1));
}

#[test]
fn bad_fences_are_refused() {
    let map = throng::Map::new(4, 4, 2).unwrap();
    let refusal = |rules, edit| builder(&map).rules(rules).build().unwrap().edit([edit], Occupied::Evict).unwrap_err();
    for to in [(1, 1, 0), (2, 2, 0), (3, 1, 0), (1, 1, 1)] {
        assert!(matches!(refusal(Rules::V2, Edit::fence((1, 1), to)), Error::Invalid { .. }), "{to:?}");
    }
    assert!(matches!(refusal(Rules::V2, Edit::window((3, 0), (4, 0))), Error::OutOfBounds { .. }));
    assert!(refusal(Rules::V1, Edit::thin_wall((0, 0), (1, 0))).to_string().contains("version 2"));
}

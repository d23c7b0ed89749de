//! Eviction in a crowd: past no enemy, and by a shove where it is packed.

use std::collections::{BTreeMap, BTreeSet};

use throng::{
    Agent, AgentId, Command, Error, Event, EventKinds, Goal, Moves, Occupied, Order, Rect, Rules, Status, Team,
    Terrain, Tile,
};
use throng_tests::case::manhattan;
use throng_tests::referee::{Frame, Profile};

use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, Stage, Work, ascii, builder, floor, moves_between, sized};

const THEIRS: Team = Team::new(1);

/// Each agent that is no longer where it was, with its old and its new tile.
fn moves_since(before: &Frame, stage: &Stage) -> BTreeMap<AgentId, (Tile, Tile)> {
    moves_between(before, stage.referee.frame()).map(|(agent, from, to)| (agent, (from, to))).collect()
}

/// Builds a wall, and says how far that moves each agent that it does.
fn build(stage: &mut Stage, site: Rect) -> BTreeMap<AgentId, i32> {
    let before = stage.referee.frame().clone();
    stage.try_edit(&Vec::from_iter(site.tiles()), BLOCK, Occupied::Evict).unwrap();
    moves_since(&before, stage).into_iter().map(|(agent, (from, to))| (agent, manhattan(from, to))).collect()
}

fn on(tile: impl Into<Tile> + Copy) -> Rect {
    Rect::new(tile, tile)
}

/// Puts an agent on each vacant tile of an area.
fn pack(stage: &mut Stage, area: Rect) {
    area.tiles().for_each(|tile| drop(stage.try_spawn(&sized(1), Default::default(), Agent::at(tile))));
}

#[test]
fn the_middle_of_a_packed_crowd_is_shoved_to_the_nearest_rim() {
    let mut stage = Stage::new(&floor(103, 103), Moves::Eight);
    pack(&mut stage, Rect::new((1, 1), (101, 101)));
    assert_eq!(Vec::from_iter(build(&mut stage, on((51, 42))).into_values()), [1; 42]);
    assert_eq!(stage.sim.counters().moves, 42);
    stage.step();
    let count = |kind| stage.sim.events().iter().filter(|event| event.kind() == kind).count();
    assert_eq!([EventKinds::EVICTED, EventKinds::MOVED].map(count), [1, 41]);
}

#[test]
fn a_shove_goes_round_corners_and_only_through_doors_that_each_can_open() {
    for (keys, distances) in [(vec![1], vec![1; 9]), (vec![], vec![5])] {
        let mut stage = Stage::new(&ascii("..... ####. ##... ##.##"), Moves::Four);
        stage.edit((4, 1), Work::Door(Some(1)));
        let porter = Profile { keys: vec![1], ..sized(1) };
        for at in [(0, 0), (1, 0), (2, 0), (3, 0), (4, 1), (4, 2), (3, 2)] {
            stage.spawn_as(&porter, Agent::at(at));
        }
        stage.spawn_as(&Profile { keys, ..sized(1) }, Agent::at((4, 0)));
        stage.spawn(Agent::at((2, 2)));
        let mut moved = Vec::from_iter(build(&mut stage, on((0, 0))).into_values());
        moved.sort_unstable();
        assert_eq!(moved, distances);
    }
}

#[test]
fn a_large_body_shoves_those_on_its_edge_and_otherwise_passes_over_them() {
    // Off a wall on its middle, a body of 3×3 would have to land on somebody that one step does not get clear.
    for (size, wall, is_shove) in [(2, (15, 15), true), (3, (15, 16), true), (4, (15, 15), true), (3, (16, 16), false)]
    {
        let mut stage = Stage::new(&floor(32, 32), Moves::Eight);
        let large = stage.spawn_as(&sized(size), Agent::at((15, 15)));
        pack(&mut stage, Rect::new((4, 4), (27, 27)));
        let mut moved = build(&mut stage, on(wall));
        assert_eq!(moved.remove(&large) == Some(1), is_shove, "{}", stage.picture());
        assert!(moved.values().all(|&distance| distance == 1));
    }
}

#[test]
fn a_large_body_chooses_before_small_ones() {
    let mut stage = Stage::new(&floor(6, 2), Moves::Four);
    stage.spawn(Agent::at((0, 0)));
    let large = stage.spawn_as(&sized(2), Agent::at((1, 0)));
    assert_eq!(build(&mut stage, Rect::new((0, 0), (1, 1)))[&large], 1);
}

#[test]
fn large_bodies_are_shoved_too() {
    let mut stage = Stage::new(&floor(12, 2), Moves::Four);
    let small = stage.spawn(Agent::at((0, 0)));
    stage.spawn(Agent::at((0, 1)).order(Order::Hold));
    let column = [1, 3, 5, 7].map(|x| stage.spawn_as(&sized(2), Agent::at((x, 0))));
    assert_eq!(build(&mut stage, on((0, 0))), column.into_iter().chain([small]).map(|agent| (agent, 1)).collect());
}

#[test]
fn enemies_and_holders_are_walls_to_all_but_flyers() {
    for guard in [Agent::at((2, 0)).team(THEIRS), Agent::at((2, 0)).order(Order::Hold)] {
        let mut stage = Stage::new(&floor(4, 1), Moves::Eight);
        let flyer = stage.spawn_as(&Profile { flies: true, ..sized(1) }, Agent::at((0, 0)));
        let [agent, _] = [Agent::at((1, 0)), guard].map(|agent| stage.spawn(agent));
        let (site, hash) = ([(0, 0), (1, 0)].map(Tile::from), stage.sim.state_hash());
        assert_eq!(stage.try_edit(&site, BLOCK, Occupied::Evict), Err(Error::NoRoom(site[1])));
        assert_eq!(stage.sim.state_hash(), hash);
        stage.apply(Command::Despawn(vec![agent])).unwrap();
        assert_eq!(build(&mut stage, Rect::new(site[0], site[1])), [(flyer, 2)].into());
    }
}

#[test]
fn version_1_still_evicts_past_enemies() {
    let mut sim = builder(&floor(3, 1)).rules(Rules::V1).build().unwrap();
    let agents = sim.spawn_all([Agent::at((0, 0)), Agent::at((1, 0)).team(THEIRS)]).unwrap();
    sim.block((0, 0)).unwrap();
    assert_eq!(sim.position(agents[0]), Ok((2, 0).into()));
}

#[test]
fn enemies_that_are_built_over_together_do_not_shut_each_other_in() {
    let (mut stage, site) = (Stage::new(&floor(12, 1), Moves::Four), Rect::new((0, 0), (5, 0)));
    site.tiles().for_each(|tile| _ = stage.spawn(Agent::at(tile).team(Team::new(tile.x as u8 % 2))));
    assert_eq!(build(&mut stage, site).len(), 6);
}

#[test]
fn losing_the_key_of_a_door_shoves_too() {
    let mut stage = Stage::new(&floor(8, 1), Moves::Four);
    stage.edit((0, 0), Work::Door(Some(1)));
    let file = Rect::new((0, 0), (6, 0)).tiles();
    let file: Vec<_> = file.map(|at| stage.spawn_as(&Profile { keys: vec![1], ..sized(1) }, Agent::at(at))).collect();
    stage.apply(Command::SetKeys(file[0], Vec::new())).unwrap();
    assert_eq!(stage.tiles(&file), Vec::from_iter(Rect::new((1, 0), (7, 0)).tiles()));
    assert_eq!(stage.sim.counters().moves, 7);
}

#[test]
fn a_shove_is_a_step_at_the_agents_own_speed() {
    let (mut stage, slow) = (Stage::new(&floor(20, 1), Moves::Four), Profile { speed: 0.25, ..sized(1) });
    let file: Vec<_> = Rect::new((0, 0), (5, 0)).tiles().map(|at| stage.spawn_as(&slow, Agent::at(at))).collect();
    stage.sim.set_deltas(true);
    stage.step();
    build(&mut stage, on((0, 0)));
    let drawn = |stage: &Stage| stage.sim.pose(file[5], 0.0).unwrap().position.x;
    let start = drawn(&stage);
    stage.step();
    assert_eq!(stage.sim.delta().unwrap().teleported().len(), 6);
    assert_eq!(drawn(&stage), start);
    stage.step();
    assert_eq!(drawn(&stage), start + 0.25);
    // The others are still in that step, so the next eviction passes over them.
    assert_eq!(build(&mut stage, on((1, 0))), [(file[0], 6)].into());
}

#[test]
fn an_eviction_does_not_shorten_the_step_before_it() {
    let mut stage = Stage::new(&floor(9, 1), Moves::Four);
    let agent = stage.spawn_as(&Profile { speed: 0.1, ..sized(1) }, Agent::at((0, 0)).order(Goal::tile((8, 0))));
    stage.until(1, |stage| stage.at(agent).x == 1);
    build(&mut stage, Rect::new((0, 0), (1, 0)));
    assert_eq!(stage.until(20, |stage| stage.at(agent).x == 3), 10);
}

#[test]
fn whoever_had_arrived_and_is_shoved_stays_arrived() {
    let strip = Rect::new((0, 0), (11, 0));
    // On a goal of its own each returns as soon as it can. On the strip they keep their new tiles.
    for shares_strip in [false, true] {
        let mut stage = Stage::new(&floor(12, 1), Moves::Four);
        let idler = stage.spawn(Agent::at((0, 0)));
        let goal = |at| if shares_strip { Goal::rect(strip) } else { Goal::tile(at) };
        let file = Rect::new((1, 0), (6, 0)).tiles();
        let file: Vec<_> = file.map(|at| stage.spawn(Agent::at(at).order(goal(at)))).collect();
        let have_arrived = |stage: &Stage| file.iter().all(|&agent| stage.status(agent) == Status::Arrived);
        stage.until(5, have_arrived);
        assert_eq!(build(&mut stage, on((0, 0))).len(), 7);
        stage.apply(Command::Despawn(vec![idler])).unwrap();
        for _ in 0..20 {
            assert!(have_arrived(&stage), "at tick {}", stage.tick());
            stage.step();
        }
        let first = 1 + i32::from(shares_strip);
        assert_eq!(stage.tiles(&file), Vec::from_iter(Rect::new((first, 0), (first + 5, 0)).tiles()));
        assert!(file.iter().all(|&agent| stage.count(agent, EventKinds::ARRIVED) == 1));
    }
}

#[test]
fn a_settled_crowd_stays_arrived_when_its_middle_is_built_over() {
    let mut stage = Stage::new(&floor(40, 40), Moves::Eight);
    let crowd = stage.fill(Rect::new((0, 0), (11, 11)), |agent| agent.order(Goal::tile((25, 25))));
    stage.settle(600);
    pack(&mut stage, Rect::new((20, 20), (30, 30)));
    let site = Tile::from((26, 25));
    let evicted = stage.sim.agent_at(site).unwrap();
    assert!(build(&mut stage, on(site)).keys().filter(|agent| crowd.contains(agent)).count() > 1);
    for _ in 0..20 {
        assert!(crowd.iter().all(|&agent| Some(agent) == evicted || stage.status(agent) == Status::Arrived));
        stage.step();
    }
}

/// A nearly full world of three teams, of which the first may push the second, with holders, doors and flyers.
fn crowded_world(dice: &mut Dice, sizes: &[i32]) -> Stage {
    let (size, walls) = ((dice.within(5..24), dice.within(3..18), 1), dice.pick(&[0, 10, 30]));
    let mut stage = Stage::new(&dice.map(size, walls, 6), dice.moves());
    let (bounds, full_percent, odd_percent) = (stage.sim.bounds(), dice.pick(&[85, 97, 99]), dice.pick(&[0, 8, 30]));
    stage.apply(Command::SetPushing(Team::new(0), THEIRS, true)).unwrap();
    (0..dice.within(0..20)).for_each(|_| stage.edit(dice.tile(bounds), Work::Door(Some(1))));
    for tile in bounds.tiles() {
        let mut profile = Profile { keys: vec![dice.within(0..2) as u32], ..sized(dice.pick(sizes)) };
        let mut agent = Agent::at(tile);
        if dice.percent(odd_percent) {
            agent =
                dice.pick(&[agent.clone().team(THEIRS), agent.clone().team(Team::new(2)), agent.order(Order::Hold)]);
            profile.flies = dice.percent(10);
        }
        if dice.percent(full_percent) {
            let _ = stage.try_spawn(&profile, Default::default(), agent);
        }
    }
    stage
}

fn may_push(stage: &Stage, pusher: AgentId, pushed: AgentId) -> bool {
    let teams = [pusher, pushed].map(|agent| stage.sim.team(agent).unwrap().get());
    stage.status(pushed) != Status::Holding && (teams[0] == teams[1] || teams == [0, 1])
}

/// Where one small agent goes among others, by searches that remember nothing and go in no clever order.
struct Oracle<'a> {
    stage: &'a Stage,
    agent: AgentId,
    origin: Tile,
}

impl Oracle<'_> {
    fn beside(&self, tile: Tile) -> impl Iterator<Item = Tile> {
        let beside = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy));
        beside.into_iter().filter(|&tile| tile != self.origin && self.stage.sim.terrain(tile) == Ok(Terrain::FLOOR))
    }

    fn occupant(&self, tile: Tile) -> Option<AgentId> {
        self.stage.sim.agent_at(tile).unwrap()
    }

    /// Whether the door lets `walker` in, and the evicted agent may push whoever is there.
    fn is_open(&self, tile: Tile, walker: AgentId) -> bool {
        self.stage.sim.door(tile).unwrap().is_none_or(|key| self.stage.sim.keys(walker).unwrap().contains(&key))
            && self.occupant(tile).is_none_or(|other| may_push(self.stage, self.agent, other))
    }

    /// Whether a tile is free, or a file of agents leads from it to one that is.
    fn can_be_cleared(&self, tile: Tile) -> bool {
        let (mut seen, mut stack) = (BTreeSet::from([tile]), vec![tile]);
        while let Some(tile) = stack.pop() {
            let Some(occupant) = self.occupant(tile) else { return true };
            stack.extend(self.beside(tile).filter(|&next| self.is_open(next, occupant) && seen.insert(next)));
        }
        false
    }

    fn nearest(&self, is_wanted: impl Fn(Tile) -> bool) -> Option<(i32, Tile)> {
        let (mut front, mut seen, mut best) = (BTreeSet::from([(0, self.origin)]), BTreeSet::new(), None);
        while let Some(nearest @ (distance, tile)) = front.pop_first() {
            if best.is_some_and(|(least, _)| distance > if least <= 2 { least } else { least + 16 }) {
                break;
            } else if distance > 0 && best.is_none_or(|best| nearest < best) && is_wanted(tile) {
                best = Some(nearest);
            }
            let onward = self.beside(tile).filter(|&next| self.is_open(next, self.agent) && seen.insert(next));
            front.extend(onward.map(|next| (manhattan(next, self.origin), next)));
        }
        best
    }

    fn landing(&self) -> Option<Tile> {
        let (least, cleared) = self.nearest(|tile| self.can_be_cleared(tile))?;
        let free = self.nearest(|tile| self.occupant(tile).is_none()).filter(|&(distance, _)| distance <= least + 2);
        Some(free.map_or(cleared, |(_, tile)| tile))
    }
}

#[test]
fn one_agent_lands_where_a_plain_search_says_and_moves_only_a_file() {
    let (mut refusals, mut hops, mut shoves) = (0, 0, 0);
    for_seeds(60, |dice| {
        let mut stage = crowded_world(dice, &[1]);
        for _ in 0..12 {
            let (origin, before) = (dice.tile(stage.sim.bounds()), stage.referee.frame().clone());
            let is_alone = before.values().filter(|&&at| at == origin).count() == 1;
            let Some(agent) = stage.sim.agent_at(origin).unwrap().filter(|_| is_alone) else { continue };
            let expected = Oracle { stage: &stage, agent, origin }.landing();
            let outcome = stage.try_edit(&[origin], BLOCK, Occupied::Evict).map(|()| stage.at(agent));
            assert_eq!(outcome, expected.ok_or(Error::NoRoom(origin)), "from {origin}\n{}", stage.picture());

            let steps: BTreeMap<_, _> = moves_since(&before, &stage).into_values().collect();
            let file = std::iter::successors(steps.get(&origin), |&tile| steps.get(tile));
            assert_eq!(file.count(), steps.len(), "somebody has moved for nothing");
            *[&mut refusals, &mut hops, &mut shoves][steps.len().min(2)] += 1;
            stage.run(2);
        }
    });
    assert!(refusals > 0 && hops > 0 && shoves > 0, "the worlds are too tame");
}

#[test]
fn whoever_is_shoved_by_a_building_takes_one_step_and_may_be_pushed() {
    let mut shoved_sizes = BTreeSet::new();
    for_seeds(60, |dice| {
        let sizes = dice.pick(&[&[1, 1, 1, 1, 1, 1, 2, 3][..], &[1, 2, 2, 2, 4]]);
        let mut stage = crowded_world(dice, sizes);
        let (bounds, walkers) = (stage.sim.bounds(), stage.sim.agent_ids());
        for agent in walkers.into_iter().step_by(7) {
            stage.sim.order(agent, Goal::tile(dice.tile(bounds))).unwrap();
        }
        for _ in 0..12 {
            let (corner, before, hash) = (dice.tile(bounds), stage.referee.frame().clone(), stage.sim.state_hash());
            let site = Rect::new(corner, corner.offset(dice.within(-1..2), dice.within(0..3)));
            let site: Vec<_> = site.tiles().filter(|&tile| bounds.contains(tile)).collect();
            let work = dice.pick(&[BLOCK, BLOCK, Work::Mark(true), Work::Door(Some(1))]);
            if stage.try_edit(&site, work, Occupied::Evict).is_err() {
                assert_eq!(stage.sim.state_hash(), hash);
            }
            let mut shoved = moves_since(&before, &stage);
            stage.step();
            let evicted = stage.sim.events().iter().filter(|event| event.kind() == EventKinds::EVICTED);
            let evicted: Vec<_> = evicted.map(Event::agent).collect();
            assert!(evicted.iter().all(|agent| shoved.remove(agent).is_some()));
            for (agent, (from, to)) in shoved {
                assert!(manhattan(from, to) == 1 && stage.at(agent) == to, "{agent} has not taken one step");
                assert!(evicted.iter().any(|&pusher| may_push(&stage, pusher, agent)));
                assert!(stage.sim.events().iter().any(|it| (it.agent(), it.kind()) == (agent, EventKinds::MOVED)));
                shoved_sizes.insert(stage.referee.profile(agent).size);
            }
        }
    });
    assert!(shoved_sizes.len() > 1, "the worlds are too tame");
}

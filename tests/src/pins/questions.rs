//! Queries that a lockstep game acts on. Where several answers are equally good, the pins fix which one is given.

use throng::rooms::{Exit, Router, Scope};
use throng::spatial::{Aabb, Filter, Frustum, Member, Plane, Query, Space};
use throng::tactics::{Assigner, Candidate, CandidateId, Decision, MoveOption, MoveRequest, MoveResolver, Requester};
use throng::{AgentId, Edit, Rect, Simulation, Team, Tile};

use super::Digest;
use super::digest::Digestible;
use super::town::{KEY, LARGE, SAPPER, floor, floor_near};
use crate::dice::Dice;

/// Some agent on the board, and where it is.
fn somebody(sim: &Simulation, dice: &mut Dice) -> (AgentId, Tile) {
    let mut agents = (0..100).map(|_| AgentId::new(dice.within(0..sim.agent_count() as i32) as u32));
    agents.find_map(|agent| Some((agent, sim.position(agent).ok()?))).expect("most agents are on the board")
}

pub(super) fn paths(sim: &Simulation, dice: &mut Dice) -> Digest {
    let mut digest = Digest::default();
    let walkers = [Ok(sim.paths()), Ok(sim.paths()), sim.paths_for(LARGE, []), sim.paths_for(SAPPER, [KEY])];
    for paths in walkers.into_iter().flatten() {
        let (agent, from) = somebody(sim, dice);
        let (far, near) = (floor(sim, dice), floor_near(sim, dice, from, 120));
        digest.add(&(paths.reachable(from, far), paths.fast(from, far)));
        digest.add(&(paths.optimal(from, near), paths.distance(near, from), paths.next_step(from, near)));
        for _ in 0..30 {
            let to = floor_near(sim, dice, from, 60);
            digest.add(&(paths.fast(from, to), sim.line_of_sight(from, to)));
            digest.add(&sim.route_steps(agent, to).map(Vec::from_iter));
        }
        for count in 6..12 {
            let goals: Vec<Tile> = (0..count).map(|_| floor_near(sim, dice, near, 40)).collect();
            digest.add(&paths.nearest(from, goals.clone()).map(|it| it.map(|it| (it.index, it.path))));
            digest.add(&paths.distances(near, goals.into_iter().take(3)));
        }
        digest.add(&paths.priced().optimal(from, floor_near(sim, dice, from, 50)));
    }
    digest.add(&rooms(dice));
    digest
}

/// The path queries that came with version 2.
pub(super) fn ranges(sim: &Simulation, dice: &mut Dice, digest: &mut Digest) {
    for paths in [Ok(sim.paths()), sim.paths_for(LARGE, [])].into_iter().flatten() {
        let (_, from) = somebody(sim, dice);
        let to = floor_near(sim, dice, from, 120);
        digest.add(&paths.within(from, 20.0));
        digest.add(&paths.distance_map([from, to], 15.0).map(|map| map.iter().collect::<Vec<_>>()));
        if let Ok(Some(path)) = paths.optimal(from, to) {
            let waypoints = paths.waypoints(&path).expect("the path is new");
            waypoints.iter().for_each(|waypoint| digest.add(&(waypoint.tile, waypoint.is_by_link)));
        }
    }
}

/// Ways through a building whose exits mostly cost the same.
fn rooms(dice: &mut Dice) -> Vec<Option<Vec<u32>>> {
    let mut router = Router::new();
    let zone = router.add_zone();
    let rooms: Vec<_> = (0..40).map(|_| router.add_room(zone).expect("the zone exists")).collect();
    for _ in 0..140 {
        let exit = Exit::new(dice.pick(&rooms), dice.pick(&rooms)).with_cost(dice.pick(&[1, 1, 1, 2]));
        let _ = router.add_exit(exit);
    }
    router.mark_navigable(Scope::Zone(zone)).expect("the zone exists");
    let way = |_| router.routes().path(dice.pick(&rooms), dice.pick(&rooms)).ok();
    (0..20).map(way).map(|hops| Some(hops?.iter().map(|hop| hop.exit.get()).collect())).collect()
}

pub(super) fn space(sim: &Simulation, dice: &mut Dice) -> Digest {
    let mut digest = Digest::default();
    let (agents, entities) = (sim.agents(), sim.entities());
    for _ in 0..8 {
        let (_, at) = somebody(sim, dice);
        look_around(agents, at, dice, &mut digest);
        look_around(agents.filter(Filter::team(Team::new(1))), at, dice, &mut digest);
        look_around(entities, at, dice, &mut digest);
    }
    agents.neighbours(2).collect().iter().for_each(|answer| digest.add(&answer));
    agents.neighbours(6).enemies().collect().iter().for_each(|answer| digest.add(&answer));
    entities.neighbours(3).among(agents).collect().iter().for_each(|answer| digest.add(&answer));
    digest
}

fn look_around<Id: Member + Digestible>(space: Space<'_, Id>, at: Tile, dice: &mut Dice, digest: &mut Digest) {
    let (to, radius) = (at.offset(dice.within(-80..80), dice.within(-80..80)), dice.within(1..40));
    let wedge = [Plane::new(at, [1, 2, 0]), Plane::new(at, [1, -2, 0]), Plane::new(at.offset(70, 0), [-1, 0, 0])];
    digest.add(&(space.within(at, radius), space.inside(Aabb::new(at, to)), space.in_view(&Frustum::new(wedge))));
    digest.add(&(space.nearest(at, radius as usize), space.along(at, to), space.cast(to, at)));
    let queries = [Query::within(at, 30).limit(5), Query::nearest_within(to, 9, 50), Query::along(to, at).limit(2)];
    space.find_all(&queries).iter().for_each(|answer| digest.add(&answer));
}

pub(super) fn tactics(sim: &Simulation, dice: &mut Dice) -> Digest {
    let mut digest = Digest::default();
    let (_, centre) = somebody(sim, dice);
    let position = |agent: AgentId| (agent, sim.position(agent).expect("it is on the board"));
    let squad: Vec<_> = sim.agents().nearest(centre, dice.within(20..120) as usize).into_iter().map(position).collect();

    let requester = |&(agent, at)| Requester::new(agent, at).with_priority(dice.pick(&[0, 0, 1, 2]));
    let requesters: Vec<_> = squad.iter().map(requester).collect();
    let cover = |id| {
        Candidate::new(CandidateId::new(id), floor_near(sim, dice, centre, 20)).with_capacity(dice.pick(&[1, 1, 3]))
    };
    let (candidates, mut assigner): (Vec<_>, _) = ((0..40).map(cover).collect(), Assigner::new());
    // The exact method counts in more bits as scores grow.
    for unit in [1, 1 << 24, 1 << 54] {
        let score = |who: &Requester, to: &Candidate| {
            let steps = who.tile().x.abs_diff(to.tile().x) + who.tile().y.abs_diff(to.tile().y);
            (steps < 300 && steps % 7 != 3).then(|| i64::from(steps / 2) * unit)
        };
        for is_exact in [false, true] {
            let assignment = match is_exact {
                true => assigner.exact(&requesters, &candidates, score),
                false => assigner.greedy(&requesters, &candidates, score),
            };
            let rows = assignment.expect("the ids are distinct").rows().iter();
            rows.for_each(|row| digest.add(&row.pairing.map(|it| (it.candidate.get(), it.score))));
        }
    }

    let (mut requests, mut options) = (Vec::new(), Vec::new());
    for &(agent, at) in &squad {
        let range = options.len()..options.len() + 4;
        options.extend((0..4).map(|_| MoveOption::new(floor_near(sim, dice, centre, 4), dice.within(0..2) as u32)));
        requests.push(MoveRequest::new(agent, at, range).with_priority(dice.pick(&[0, 0, 1])));
    }
    let mut resolver = MoveResolver::new();
    let resolution = resolver.resolve(&requests, &options, |_, option| sim.agent_at(option.tile()) == Ok(None));
    let resolution = resolution.expect("the requests are valid");
    for row in resolution.rows() {
        digest.add(&if let Decision::Reserved(option) = row.decision { Some(option.tile()) } else { None });
    }
    digest.add(&resolution.congestion().collect::<Vec<_>>());
    digest
}

pub(super) fn areas(sim: &Simulation, dice: &mut Dice) -> Digest {
    let mut digest = Digest::default();
    for region in sim.regions().all() {
        digest.add(&((region.first_tile(), region.bounds()), region.tile_count(), region.room()));
    }
    let (_, at) = somebody(sim, dice);
    let is_rim = |tile: &Tile| tile.x.abs_diff(at.x).max(tile.y.abs_diff(at.y)) == 20;
    let ring = Rect::new(at.offset(-20, -20), at.offset(20, 20)).tiles().filter(is_rim);
    let parts = sim.would_cut_off(ring.filter(|&tile| sim.bounds().contains(tile)).map(Edit::block));
    for part in parts.expect("the edits are on the map") {
        digest.add(&((part.first_tile, part.bounds), part.tile_count, (part.loses_way_in, part.loses_way_out)));
    }
    digest
}

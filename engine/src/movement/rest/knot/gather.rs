//! Makes a puzzle of an agent that is held up and its surroundings.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::area::{Area, Horizon, MOST_IN_FILE, Way, WayEnd, is_in_passage};
use super::mask::{MAX_TILES, Mask, Node};
use super::puzzle::{Failure, Piece, PieceGoal, Puzzle, Shape};
use super::stages;
use crate::AgentId;
use crate::agents::knots::{Plan, PlannedStep};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, TileSet};
use crate::base::hash;
use crate::routing::{FlowCell, RouteEnd};
use crate::world::nav::NavId;

/// They are followed no further than this.
const LONGEST_CORRIDOR_TILES: usize = 4096;

/// The work units of a tile, once to find it and once for each shape.
const TILE_UNITS: u32 = 3;

pub(in crate::movement::rest) struct Knot {
    /// By node.
    tiles: Vec<TileIndex>,
    /// By piece.
    agents: Vec<AgentId>,
    puzzle: Puzzle,
    /// Whether another plan needs some of the tiles.
    is_contended: bool,
}

impl Knot {
    /// None if the hero's route has no step for it. `claimed` are the tiles that other plans have yet to enter.
    pub fn around(
        life: &Lifecycle<'_>,
        hero: &AgentRecord,
        claimed: &TileSet,
        most_tiles: usize,
        horizon: Horizon,
    ) -> Option<Knot> {
        let mut area = Area::new(life, hero);
        let way = area.follow_route(most_tiles.min(MAX_TILES) * 2 / 3, horizon)?;
        area.spread(most_tiles.min(MAX_TILES), way.anchors.last().copied().filter(|_| way.end == WayEnd::InCorridor));

        let mut builder = PuzzleBuilder { area: &area, shapes: Vec::new(), shape_of: SmallVec::new() };
        let (mut members, mut walls, mut is_contended) = (vec![*hero], Mask::NONE, false);
        for (node, &tile) in (0..=Node::MAX).zip(&area.tiles) {
            let occupant = life.crowd.arena.record_at(tile).filter(|other| other.id != hero.id);
            is_contended |= claimed.contains(tile) || occupant.is_some_and(|other| other.is_planned);
            match occupant {
                Some(other) if area.is_movable(&other) && area.body(other.tile_index, other.size).is_some() => {
                    members.extend((other.tile_index == tile).then_some(other));
                }
                None if !claimed.contains(tile) => {}
                _ => walls |= Mask::only(node),
            }
        }
        let puzzle = builder.puzzle(&members, walls, &way);
        Some(Knot { agents: members.iter().map(|it| it.id).collect(), tiles: area.tiles, puzzle, is_contended })
    }

    /// The work units that gathering it took.
    pub fn units(&self) -> u32 {
        self.tiles.len() as u32 * (1 + self.puzzle.shapes.len() as u32) * TILE_UNITS
    }

    /// A hash of all that a search depends on.
    pub fn fingerprint(&self) -> u64 {
        let Puzzle { shapes, pieces, walls, .. } = &self.puzzle;
        let steps = shapes.iter().flat_map(|shape| &shape.steps).flat_map(|steps| steps.0);
        let pieces = pieces.iter().flat_map(|piece| {
            let goal = piece.goal.map_or(Mask::NONE, |goal| goal.anchors);
            [(piece.shape as u64) << 8 | u64::from(piece.anchor)].into_iter().chain(goal.0)
        });
        hash::words(steps.chain(pieces).chain(walls.0).chain([self.is_contended.into()]))
    }

    /// It takes what it uses from `units`.
    pub fn solve(&self, units: &mut u32) -> Result<Plan, Failure> {
        let moves =
            stages::solve(&self.puzzle, units).map_err(|it| if self.is_contended { Failure::Premature } else { it })?;
        let tile = |node: Node| self.tiles[usize::from(node)];
        let plan =
            moves.iter().map(|it| PlannedStep { agent: self.agents[it.piece], from: tile(it.from), to: tile(it.to) });
        Some(plan.collect::<Plan>()).filter(|plan| !plan.is_empty()).ok_or(Failure::Premature)
    }
}

struct PuzzleBuilder<'a> {
    area: &'a Area<'a>,
    shapes: Vec<Shape>,
    shape_of: SmallVec<[(NavId, usize); 4]>,
}

impl PuzzleBuilder<'_> {
    /// The hero is the first of `members`.
    fn puzzle(&mut self, members: &[AgentRecord], walls: Mask, way: &Way) -> Puzzle {
        let (area, hero) = (self.area, &members[0]);
        let shapes: Vec<usize> = members.iter().map(|member| self.shape(member.nav)).collect();
        let fluid = members.iter().zip(&shapes).find(|(member, _)| member.size == 1).map(|(_, &shape)| shape);
        let piece = |(member, &shape): (&AgentRecord, &usize)| {
            let goal = self
                .own_goal(member, shape)
                .filter(|_| member.id == hero.id || member.size > 1 || area.life.group_of(member).is_none());
            Piece {
                shape,
                anchor: area.nodes[&member.tile_index],
                is_fluid: Some(shape) == fluid,
                goal,
                beyond_hero: self.beyond_hero(member, shape),
            }
        };
        let mut pieces: Vec<Piece> = members.iter().zip(&shapes).map(piece).collect();

        if way.end == WayEnd::InCorridor {
            self.line_up(members, way, &mut pieces);
        }
        let has_own_goal = matches!(way.end, WayEnd::Goal | WayEnd::InCorridor) && pieces[0].goal.is_some();
        if !has_own_goal {
            let past = way.anchors[way.past..].iter().map(|anchor| area.nodes[anchor]).collect::<Mask>();
            let vacancies = if way.end == WayEnd::Goal { self.vacancies(hero) } else { Mask::NONE };
            pieces[0].goal = Some(PieceGoal { anchors: (past | vacancies) - Mask::only(pieces[0].anchor), depth: 0 });
        }
        // Only the hero takes a link or a step that has no way back.
        let mut shape = self.shapes[pieces[0].shape].clone();
        for pair in way.anchors.windows(2) {
            shape.steps[usize::from(area.nodes[&pair[0]])] |= Mask::only(area.nodes[&pair[1]]);
        }
        pieces[0].shape = self.intern(shape);
        let small_nav = &area.life.navs[members.iter().find(|member| member.size == 1).unwrap_or(hero).nav];
        let is_open = |&(_, &tile): &(Node, &TileIndex)| !is_in_passage(small_nav, tile);
        let open_ground = (0..=Node::MAX).zip(&area.tiles).filter(is_open).map(|(node, _)| node).collect();
        let hero_stays = has_own_goal || way.end == WayEnd::OneStep;
        Puzzle { shapes: std::mem::take(&mut self.shapes), fluid, pieces, walls, open_ground, hero_stays }
    }

    /// Gives those who go on down a long corridor the last tiles of the way, in the order of how far they have to go. They
    /// then need not pass each other in there.
    fn line_up(&self, members: &[AgentRecord], way: &Way, pieces: &mut [Piece]) {
        let (life, last) = (self.area.life, way.anchors[way.anchors.len() - 1]);
        let steps_beyond = |member: &AgentRecord| {
            let route = member.followed_route().filter(|_| member.size == 1 && member.flags().walks())?;
            let walk = life.routing.walk(route, &life.navs[member.nav], member.tile_index, RouteEnd::Vacancy);
            let mut walk = [member.tile_index].into_iter().chain(walk);
            walk.by_ref().take(MAX_TILES).find(|&anchor| anchor == last)?;
            Some(walk.take(LONGEST_CORRIDOR_TILES).count())
        };
        let nearest = members.iter().enumerate().take(4 * MOST_IN_FILE);
        let mut file: Vec<_> =
            nearest.filter_map(|(piece, it)| Some((Reverse(steps_beyond(it)?), piece))).take(MOST_IN_FILE).collect();
        file.sort_unstable();
        for ((_, piece), (index, anchor)) in file.into_iter().zip(way.anchors.iter().enumerate().rev()) {
            pieces[piece].goal = Some(PieceGoal { anchors: Mask::only(self.area.nodes[anchor]), depth: index as u8 });
        }
    }

    /// Those whose views are alike here share a shape.
    fn shape(&mut self, id: NavId) -> usize {
        if let Some(&(_, shape)) = self.shape_of.iter().find(|&&(nav, _)| nav == id) {
            return shape;
        }
        let (area, nav) = (self.area, &self.area.life.navs[id]);
        let size = nav.abilities.size;
        let body = |(node, &tile): (Node, &TileIndex)| match size {
            _ if !nav.stands(tile) => Mask::NONE,
            1 => Mask::only(node),
            _ => area.body(tile, size).unwrap_or_default(),
        };
        let bodies: Vec<Mask> = (0..=Node::MAX).zip(&area.tiles).map(body).collect();
        let steps = |(&tile, body): (&TileIndex, &Mask)| {
            // A large body's diagonal gets it nowhere that two straight steps would not, unless others are in the way.
            let dirs = nav.steps(tile) & if size == 1 { !Dirs::NONE } else { Dirs::STRAIGHT };
            let has_links = tile.is_in(&nav.chunk(tile.chunk()).link_ends);
            let landings = has_links.then(|| nav.two_way_landings(tile)).into_iter().flatten();
            let ends =
                dirs.iter().map(|dir| nav.grid.step(tile, dir)).chain(landings).filter_map(|to| area.nodes.get(&to));
            ends.filter(|&&to| !body.is_empty() && !bodies[usize::from(to)].is_empty()).copied().collect()
        };
        let steps = area.tiles.iter().zip(&bodies).map(steps).collect();
        let shape = self.intern(Shape { bodies, steps });
        self.shape_of.push((id, shape));
        shape
    }

    fn intern(&mut self, shape: Shape) -> usize {
        self.shapes.iter().position(|other| *other == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        })
    }

    /// An agent's goal, if it has that to itself and it lies in the area. A crowd's goal has no fixed place for anybody.
    fn own_goal(&self, member: &AgentRecord, shape: usize) -> Option<PieceGoal> {
        let (area, shape) = (self.area, &self.shapes[shape]);
        let (goals, nav) = (&area.life.routing.goals, &area.life.navs[member.nav]);
        let target = &goals[member.followed_route().filter(|&route| !goals.is_shared(route))?].target;
        let candidates: Mask = if target.most_tiles() == 1 {
            nav.grid.index_of(target.bounds.low()).and_then(|tile| area.nodes.get(&tile)).into_iter().copied().collect()
        } else {
            (0..=Node::MAX).zip(&area.tiles).map(|(node, _)| node).collect()
        };
        let is_goal = |&node: &Node| {
            !shape.body(node).is_empty() && target.contains(nav.grid.tile(area.tiles[usize::from(node)]))
        };
        let anchors = Some(candidates.iter().filter(is_goal).collect::<Mask>()).filter(|it| !it.is_empty())?;
        let (mut ring, mut seen, mut depth) = (anchors, anchors, 0_u8);
        while !ring.is_empty() && ring.iter().all(|node| is_in_passage(nav, area.tiles[usize::from(node)])) {
            (ring, depth) = (shape.around(ring) - seen, depth.saturating_add(1));
            seen |= ring;
        }
        Some(PieceGoal { anchors, depth })
    }

    fn beyond_hero(&self, member: &AgentRecord, shape: usize) -> Mask {
        let (area, life, shape) = (self.area, self.area.life, &self.shapes[shape]);
        let is_oncoming = member.size > 1 && member.flags().walks() && member.id != area.hero.id;
        let Some(route) = member.followed_route().filter(|_| is_oncoming) else { return Mask::NONE };
        let hero = area.body(area.hero.tile_index, area.hero.size).unwrap_or_default();
        let way =
            life.routing.walk(route, &life.navs[member.nav], member.tile_index, RouteEnd::Vacancy).take(MAX_TILES);
        let way = way.map_while(|anchor| area.nodes.get(&anchor).copied().filter(|&node| !shape.body(node).is_empty()));
        let is_clear = |node: &Node| !shape.body(*node).overlaps(hero);
        way.skip_while(is_clear).filter(is_clear).collect()
    }

    /// The anchors on which the hero could settle at a goal that it shares.
    fn vacancies(&self, hero: &AgentRecord) -> Mask {
        let (area, grid) = (self.area, &self.area.life.world.grid);
        let route = &area.life.routing.goals[hero.followed_route().expect("it walks")];
        let is_vacancy = |tile: TileIndex| route.toward_vacancy(tile, grid.tile(tile)) == FlowCell::END;
        (0..=Node::MAX).zip(&area.tiles).filter(|&(_, &tile)| is_vacancy(tile)).map(|(node, _)| node).collect()
    }
}

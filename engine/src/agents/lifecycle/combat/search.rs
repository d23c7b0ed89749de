//! Finds each seeker's opponent, or its step towards one. It changes nothing, so any thread may ask.

use smallvec::SmallVec;

use super::bodies::{TeamBodies, TeamRows};
use super::window::{BitWindow, MOST_MARGIN, WideRows, covering, within};
use crate::agents::description::Time;
use crate::agents::lifecycle::Lifecycle;
use crate::agents::store::{AgentColumns, Steer, Steerer};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{BitRows, body_bounds};
use crate::base::slot::Slot;
use crate::rules::CombatRules;
use crate::world::nav::{Nav, NavChunk, NavId};
use crate::{AgentId, Attack, Rect, Status, Team, Tile};

/// Whether one tile is in sight of another.
pub(crate) type Sight<'a> = &'a (dyn Fn(Tile, Tile) -> bool + Sync);

#[derive(Clone, Copy)]
pub(super) struct Seeker {
    /// Its chunk, its navigation view and its attack. Those of one kind share a search.
    pub kind: (u32, NavId, Attack),
    pub slot: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Engage(AgentId),
    Step(Steer),
    /// Other fighters stand on all steps towards an enemy.
    Wait,
    /// Its route's steps are taken, and the best by one who is `Engaged`.
    Queue(Steer),
    GoOn,
}

pub(super) struct Battlefield<'a> {
    pub life: &'a Lifecycle<'a>,
    pub bodies: &'a TeamBodies,
    pub rules: &'a CombatRules,
    pub sees: Sight<'a>,
}

/// What the seekers of one kind find around them.
struct Surroundings<'a> {
    nav: &'a Nav,
    window: BitWindow,
    enemies: WideRows,
    /// The anchors on which a seeker would touch an enemy's tile, and those on which it has one in range.
    touching: WideRows,
    in_range: WideRows,
}

/// For how long a fighter waits before it is `Engaged` without an opponent. It must fit a count of stalled ticks.
pub(super) fn wait_ticks(agents: &AgentColumns, lane: usize, rules: &CombatRules) -> u32 {
    (rules.wait_steps * Time(agents.pace[lane].0.into()).tick() as u32).min(u16::MAX.into())
}

impl Battlefield<'_> {
    fn agent(&self, slot: Slot) -> (&AgentColumns, usize) {
        (&self.life.crowd.arena.clusters[slot.cluster()], slot.lane())
    }

    fn body(&self, slot: Slot) -> Rect {
        let (agents, lane) = self.agent(slot);
        body_bounds(agents.tile[lane], agents.size[lane])
    }

    /// None if the agent still has its opponent in range.
    pub fn seeker(&self, slot: Slot) -> Option<Seeker> {
        let (agents, lane) = self.agent(slot);
        let is_right =
            |opponent| self.quarry(slot).is_none_or(|quarry| quarry == opponent) && self.may_hit(slot, opponent);
        let fights_on = !agents.flags(lane).walks()
            && agents.statuses()[lane] != Status::Moving
            && agents.opponent(lane).is_some_and(is_right);
        let kind = (agents.tile_index[lane].chunk() as u32, self.life.navs.view(agents.nav[lane]), agents.attack[lane]);
        (!fights_on).then_some(Seeker { kind, slot })
    }

    /// False only if no enemy is in the window of any seeker of this kind.
    pub fn may_have_enemies(&self, (chunk, view, attack): (u32, NavId, Attack)) -> bool {
        let nav = &self.life.navs[view];
        let window = BitWindow::around(nav.grid.chunk_bounds(chunk as usize), self.margin(attack, nav));
        window.chunks(&nav.grid).flat_map(|chunk| self.bodies.in_chunk(chunk)).any(|it| self.is_hostile(nav, it.team))
    }

    /// What a seeker does that has no enemy to go after. Ranks that only press on a front would cost as much as any jam.
    pub fn without_enemy(&self, slot: Slot) -> Verdict {
        let ((agents, lane), arena) = (self.agent(slot), &self.life.crowd.arena);
        let (anchor, is_engaged) = (agents.tile_index[lane], agents.statuses()[lane] == Status::Engaged);
        let wait_ticks = wait_ticks(agents, lane, self.rules);
        let (best, nearer) = if is_engaged {
            let was_pushed = agents.moved_at[lane] == (self.life.tick - 1) as u32;
            let Some(steps) = agents.steer[lane].steps().filter(|_| !was_pushed) else { return Verdict::GoOn };
            steps
        } else if let Some(route) = agents.route(lane)
            && agents.flags(lane).walks()
            && u32::from(agents.stalled[lane]) >= wait_ticks
            && (self.life.tick as u32).wrapping_add(agents.id[lane].0).is_multiple_of(wait_ticks)
        {
            let nearer = self.life.flow_cell(&agents.get(lane), route).nearer();
            (Dir::EAST, nearer)
        } else {
            return Verdict::GoOn;
        };
        let nearer = nearer & self.life.navs[agents.nav[lane]].steps(anchor);
        let ahead =
            |dir| arena.grid.leading_edge(anchor, agents.size[lane], dir).filter_map(|tile| arena.occupancy.get(tile));
        let is_behind_front =
            |&dir: &Dir| ahead(dir).any(|other| self.agent(other).0.statuses()[other.lane()] == Status::Engaged);
        // It goes on waiting only for the same one, so no two can wait for each other.
        let reason = if is_engaged { nearer & Dirs::only(best) } else { nearer }.iter().find(is_behind_front);
        match reason.filter(|_| nearer.iter().all(|dir| ahead(dir).next().is_some())) {
            Some(best) => Verdict::Queue(Steer::new(Steerer::Queue, best, nearer)),
            None => Verdict::GoOn,
        }
    }

    /// The slot of an agent on the board to which the one in `slot` is hostile.
    fn enemy(&self, slot: Slot, id: AgentId) -> Option<Slot> {
        let team = |(agents, lane): (&AgentColumns, usize)| agents.team[lane];
        let is_hostile =
            |&other: &Slot| self.life.crowd.hostility.is_hostile(team(self.agent(slot)), team(self.agent(other)));
        self.life.crowd.arena.slot(id).filter(is_hostile)
    }

    /// The enemy that is an agent's goal.
    fn quarry(&self, slot: Slot) -> Option<AgentId> {
        let ((agents, lane), goals) = (self.agent(slot), &self.life.routing.goals);
        let leader = goals.goal(agents.goal(lane).filter(|_| goals.has_leaders())?).leader()?;
        self.enemy(slot, leader).map(|_| leader)
    }

    fn may_hit(&self, slot: Slot, id: AgentId) -> bool {
        let (agents, lane) = self.agent(slot);
        let reaches = |tile| self.reaches(self.body(slot), agents.attack[lane], tile);
        self.enemy(slot, id).is_some_and(|other| self.body(other).tiles().any(reaches))
    }

    fn reaches(&self, body: Rect, attack: Attack, tile: Tile) -> bool {
        let (from, range) = (body.nearest_to(tile), u64::from(attack.range));
        from.z == tile.z
            && from.distance_squared(tile) <= range * range + range
            && (!attack.needs_sight || (self.sees)(from, tile))
    }

    /// The verdicts for seekers of one kind, in their order.
    pub fn decide(&self, seekers: &[Seeker]) -> Vec<Verdict> {
        let (_, view, attack) = seekers[0].kind;
        let mut verdicts: Vec<_> = seekers.iter().map(|seeker| self.without_enemy(seeker.slot)).collect();
        let Some(around) = self.surroundings(seekers, &self.life.navs[view], attack) else { return verdicts };
        let mut in_radius = None;
        let mut chasers: SmallVec<[(usize, Tile); 32]> = SmallVec::new();
        for (index, &Seeker { slot, .. }) in seekers.iter().enumerate() {
            let ((agents, lane), quarry) = (self.agent(slot), self.quarry(slot));
            let (tile, status) = (agents.tile[lane], agents.statuses()[lane]);
            let opponent = || match quarry {
                Some(quarry) => self.may_hit(slot, quarry).then_some(quarry),
                None => self.nearest_in_range(slot, &around),
            };
            if let Some(opponent) = around.window.has(&around.in_range, tile).then(opponent).flatten() {
                verdicts[index] = Verdict::Engage(opponent);
                continue;
            }
            let may_walk =
                agents.flags(lane).walks() || matches!(status, Status::Moving | Status::Arrived | Status::Engaged);
            let is_chasing =
                agents.steer[lane].is_by(Steerer::Chase) || (status == Status::Engaged && !agents.steer[lane].is_on());
            let in_radius = in_radius.get_or_insert_with(|| within(&around.touching, attack.radius));
            if may_walk && quarry.is_none() && attack.radius > 0 && (is_chasing || around.window.has(in_radius, tile)) {
                chasers.push((index, tile));
            }
        }
        // The way round those who stand firm comes first, so that a front spreads. Without one, a chaser queues behind them.
        for goes_round in [true, false].into_iter().filter(|&goes_round| around.nav.abilities.collides || !goes_round) {
            if chasers.is_empty() {
                break;
            }
            let ends: SmallVec<[Tile; 32]> = chasers.iter().map(|&(_, tile)| tile).collect();
            let (sources, exits) = self.search_space(&around, attack, goes_round);
            let waves = around.window.waves(&sources, &exits, &ends, self.most_steps(attack, around.nav));
            chasers.retain(|&mut (index, tile)| {
                let (agents, lane) = self.agent(seekers[index].slot);
                let nearer = waves.nearer(tile, around.nav.steps(agents.tile_index[lane]));
                nearer.inspect(|&nearer| verdicts[index] = self.step(seekers[index].slot, nearer)).is_none()
            });
        }
        verdicts
    }

    /// The longest walk of a chase. The window must hold it, and the range beyond its end.
    fn most_steps(&self, attack: Attack, nav: &Nav) -> usize {
        let room = MOST_MARGIN - i32::from(attack.range + nav.abilities.size);
        (usize::from(attack.radius) * self.rules.walk_percent).div_ceil(100).min(room as usize)
    }

    fn margin(&self, attack: Attack, nav: &Nav) -> i32 {
        let reach = (self.most_steps(attack, nav) + usize::from(attack.range)).max(attack.radius.into());
        reach as i32 + i32::from(nav.abilities.size)
    }

    fn rows(&self, chunk: usize, rows_of: impl Fn(&TeamRows) -> Option<&BitRows>) -> BitRows {
        let pages = self.bodies.in_chunk(chunk).filter_map(rows_of);
        pages.fold(BitRows::default(), |all, rows| std::array::from_fn(|y| all[y] | rows[y]))
    }

    fn is_hostile(&self, nav: &Nav, other: Team) -> bool {
        nav.team.is_some_and(|team| self.life.crowd.hostility.is_hostile(team, other))
    }

    /// None if no enemy is near.
    fn surroundings<'a>(&self, seekers: &[Seeker], nav: &'a Nav, attack: Attack) -> Option<Surroundings<'a>> {
        let mut tiles = seekers.iter().map(|seeker| self.agent(seeker.slot)).map(|(agents, lane)| agents.tile[lane]);
        let (first, size) = (tiles.next()?, nav.abilities.size);
        let window = BitWindow::around(tiles.fold(Rect::new(first, first), Rect::including), self.margin(attack, nav));
        let enemies =
            window.gather(&nav.grid, |chunk| self.rows(chunk, |it| self.is_hostile(nav, it.team).then_some(&it.all)));
        enemies.iter().find(|&&row| row != 0)?;
        let touching = covering(enemies.clone(), size);
        Some(Surroundings { nav, window, enemies, in_range: within(&touching, attack.range), touching })
    }

    /// Where a chase may end, and for each straight direction the anchors from which a step leads that way.
    fn search_space(&self, around: &Surroundings<'_>, attack: Attack, goes_round: bool) -> (WideRows, [WideRows; 4]) {
        let Surroundings { nav, window, .. } = *around;
        let mut free = window.gather(&nav.grid, |chunk| nav.chunk(chunk).stands);
        // Sight is not known for a whole window. Those who need it head for the enemy itself, and stop when they have it.
        let mut sources = if attack.needs_sight { around.touching.clone() } else { around.in_range.clone() };
        if goes_round {
            let firm = window.gather(&nav.grid, |chunk| self.rows(chunk, |it| Some(&it.firm)));
            let taken = covering(firm, nav.abilities.size);
            free.iter_mut().zip(taken.iter().zip(&around.touching)).for_each(|(free, (a, b))| *free &= !(a | b));
        }
        if !attack.needs_sight {
            sources.iter_mut().zip(&free).for_each(|(source, free)| *source &= free);
        }
        let exits = |dir: Dir| {
            let mut exits = free.clone();
            // Nobody chases through a fence, or down a cliff.
            if window.chunks(&nav.grid).any(|chunk| nav.chunk(chunk).has_fences()) {
                let rows =
                    |chunk: &NavChunk| if chunk.has_fences() { chunk.rows_with_step(dir) } else { [u32::MAX; _] };
                let unfenced = window.gather(&nav.grid, |chunk| rows(nav.chunk(chunk)));
                exits.iter_mut().zip(unfenced).for_each(|(exits, unfenced)| *exits &= unfenced);
            }
            exits
        };
        (sources, [Dir::EAST, Dir::SOUTH, Dir::WEST, Dir::NORTH].map(exits))
    }

    /// Of equally near enemies, that on the first tile.
    fn nearest_in_range(&self, slot: Slot, around: &Surroundings<'_>) -> Option<AgentId> {
        let ((agents, lane), body, arena) = (self.agent(slot), self.body(slot), &self.life.crowd.arena);
        let attack = agents.attack[lane];
        let (mut nearest, mut least) = (None, u64::MAX);
        for tile in around.window.tiles_in(&around.enemies, body.widened(attack.range.into())) {
            let distance = body.nearest_to(tile).distance_squared(tile);
            if distance < least && self.reaches(body, attack, tile) {
                (nearest, least) = (Some(tile), distance);
            }
        }
        let tile_index = arena.grid.index_of(nearest?)?;
        arena
            .occupant(tile_index)
            .into_iter()
            .chain(self.bodies.flyers_on(tile_index))
            .find(|&id| self.enemy(slot, id).is_some())
    }

    /// Takes those of the `nearer` steps that displace no fighter, and nobody who would not make way.
    fn step(&self, slot: Slot, nearer: Dirs) -> Verdict {
        let ((agents, lane), crowd) = (self.agent(slot), &*self.life.crowd);
        let is_in_the_way = |other: Slot| {
            let (others, its_lane) = self.agent(other);
            others.stands_firm(its_lane)
                || others.steer[its_lane].is_by(Steerer::Chase)
                || others.statuses()[its_lane] == Status::Engaged
                || !crowd.teams.may_push(agents.team[lane], others.team[its_lane])
        };
        let is_free = |&dir: &Dir| {
            let edge = crowd.arena.grid.leading_edge(agents.tile_index[lane], agents.size[lane], dir);
            agents.flags(lane).flies() || !edge.filter_map(|tile| crowd.arena.occupancy.get(tile)).any(is_in_the_way)
        };
        let free: Dirs = nearer.iter().filter(is_free).collect();
        let Some(first) = (free & !Dirs::STRAIGHT).or(free).first() else { return Verdict::Wait };
        // With a choice of straight steps it alternates, and so keeps to a line.
        let turned =
            agents.heading[lane].dir().and_then(|last| free.without(last).first()).filter(|_| !first.is_diagonal());
        Verdict::Step(Steer::new(Steerer::Chase, turned.unwrap_or(first), free))
    }
}

//! The distance kernel and its CPU fallback, against a plain version.

use std::sync::Arc;

use proptest::prelude::*;
use throng_jobs::{Executor, Work};
use throng_primitives::Dir;

use super::{CPU, World, check_cpu, noise, on_gpu, open_gpu, seeded, sliced};
use crate::congestion::PricePage;
use crate::distance::{
    FAR, FloodInput, FloodLink, FloodNode, FloodOutput, PageFlood, RectDomain, UNREACHED, WasteLimits, flow_cell,
    reference,
};
use crate::{Compute, Dispatches};

type Tile = (usize, usize);

const LIMITS: WasteLimits = WasteLimits { tie: 8, fair: 96 };

const OFFSETS: [(isize, isize); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A world as the oracle sees it: whole, and not in pages.
#[derive(Clone)]
pub(super) struct Case {
    world: World,
    has_diagonals: bool,
    weights: Vec<Option<u16>>,
    pub prices: Arc<Vec<PricePage>>,
    links: Vec<(Tile, Tile, u16)>,
    /// What share of all steps cannot be taken, each whatever becomes of the step back.
    fence_percent: u32,
    pub ends: Vec<Tile>,
    limits: WasteLimits,
}

impl Case {
    pub fn new(world: World, has_diagonals: bool, weight: impl Fn(usize, usize) -> Option<u16>) -> Self {
        let weights = (0..world.width * world.height).map(|tile| weight(tile % world.width, tile / world.width));
        Self {
            world,
            has_diagonals,
            weights: weights.collect(),
            prices: Arc::default(),
            links: vec![],
            fence_percent: 0,
            ends: vec![(0, 0)],
            limits: LIMITS,
        }
    }

    /// Two thirds of its pages have prices.
    pub fn random(world: World, seed: u64, has_diagonals: bool, wall_percent: u32, link_count: usize) -> Self {
        // The first two fit 16 bits, though not always a whole chunk of them.
        let heaviest = [240, 3200, 3202, 6120][(seed >> 8) as usize % 4];
        let weight = |x, y| {
            let roll = noise(seed, y * world.width + x);
            (roll % 100 >= wall_percent)
                .then_some([24, 24, 24, 24, 24, 12, 30, 48, 120, heaviest][roll as usize / 100 % 10])
        };
        let mask = [0, 0x0303_0303, 0x1f1f_1f1f, u32::MAX][seed as usize % 4];
        let mut prices = world.chunks(|x, y| (noise(!seed, y << 16 | x) & mask).to_le_bytes());
        prices.truncate(prices.len() * 2 / 3);
        let mut tiles =
            (0..).map(|n| noise(seed ^ 77, n) as usize).map(|n| (n % world.width, (n >> 12) % world.height));
        let mut tile = || tiles.next().unwrap();
        let links = (0..link_count).map(|n| (tile(), tile(), 24 * (n % 40) as u16)).collect();
        let ends = (0..1 + seed % 5).map(|_| tile()).collect();
        Self { prices: Arc::new(prices), links, ends, ..Self::new(world, has_diagonals, weight) }
    }

    /// One corridor that runs the length of the world in every other row.
    fn serpentine(world: World, weight: u16) -> Self {
        let is_open = |x, y| y % 2 == 0 || x == [world.width - 1, 0][y / 2 % 2];
        Self::new(world, false, |x, y| is_open(x, y).then_some(weight))
    }

    pub fn domain(&self) -> RectDomain {
        let domain =
            RectDomain::new(self.world.width, self.world.height, self.has_diagonals, |x, y| self.weight((x, y)));
        let links = self.links.iter().map(|&link| self.link(link)).collect();
        let is_fenced = |x, y, dir: Dir| self.is_fenced((x, y), dir.index());
        let domain = if self.fence_percent > 0 { domain.with_fences(is_fenced) } else { domain };
        domain.with_prices(self.prices.clone()).with_links(links)
    }

    pub fn input(&self, domain: &RectDomain) -> FloodInput<RectDomain> {
        FloodInput::new(domain.clone(), self.ends.iter().map(|&end| self.node(end)).collect(), self.limits)
            .with_distances()
    }

    fn node(&self, (x, y): Tile) -> FloodNode {
        FloodNode::new(y / 32 * self.world.width.div_ceil(32) + x / 32, y % 32 * 32 + x % 32)
    }

    fn link(&self, (start, end, cost): (Tile, Tile, u16)) -> FloodLink {
        FloodLink { start: self.node(start), end: self.node(end), cost }
    }

    fn weight(&self, (x, y): Tile) -> Option<u16> {
        self.weights[self.world.index(x, y)?]
    }

    /// Some pages have no fence, so that floods mix both kinds of chunk.
    fn is_fenced(&self, (x, y): Tile, dir: usize) -> bool {
        x / 48 % 2 == 0 && noise(dir as u64, y << 16 | x) % 100 < self.fence_percent
    }

    /// Where a step leads, and what it costs.
    fn step(&self, (x, y): Tile, dir: usize) -> Option<(Tile, i64)> {
        let (dx, dy) = OFFSETS[..if self.has_diagonals { 8 } else { 4 }].get(dir).copied()?;
        (!self.is_fenced((x, y), dir)).then_some(())?;
        let onto = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        let weight =
            self.weight((x, y)).and(self.weight((onto.0, y))).and(self.weight((x, onto.1))).and(self.weight(onto))?;
        let node = self.node(onto);
        let prices = self.prices.get(node.page()).map_or([0; 4], |page| page[node.local()]).map(i64::from);
        let (along_x, along_y) = (prices[if dx > 0 { 0 } else { 2 }], prices[if dy > 0 { 1 } else { 3 }]);
        let cost = match (dx, dy) {
            (_, 0) => i64::from(weight) + 2 * along_x,
            (0, _) => i64::from(weight) + 2 * along_y,
            _ => (i64::from(weight) + along_x + along_y) * 17 / 24 * 2,
        };
        Some((onto, cost))
    }

    /// Each tile's distance, by its index in the world.
    fn distances(&self) -> Vec<u64> {
        let index = |(x, y): Tile| self.world.index(x, y).unwrap();
        let steps_onto = |onto: usize| {
            let tile = (onto % self.world.width, onto / self.world.width);
            let steps = (0..8).filter_map(move |dir| {
                let before = (tile.0.wrapping_add_signed(OFFSETS[dir].0), tile.1.wrapping_add_signed(OFFSETS[dir].1));
                self.weight(before)?;
                Some((index(before), self.step(before, dir ^ 2)?.1 as u32))
            });
            let links = self.links.iter().filter(move |link| link.1 == tile);
            steps.chain(links.map(move |&(start, _, cost)| (index(start), cost.into())))
        };
        let ends: Vec<_> = self.ends.iter().copied().map(index).collect();
        reference::distances(self.weights.len(), &ends, UNREACHED, steps_onto)
    }

    /// The plain version's distances, and the ranks as `flow_cell` describes them.
    pub fn expected(&self, domain: &RectDomain) -> FloodOutput<RectDomain> {
        let distances = self.distances();
        let distance = |(x, y): Tile| i64::try_from(distances[self.world.index(x, y)?]).ok();
        let is_taken = |&(start, end, cost): &(Tile, Tile, u16)| {
            distance(end).is_some_and(|onward| distance(start) == Some(onward + i64::from(cost)))
        };
        let taken: Vec<_> = self.links.iter().copied().filter(is_taken).collect();
        let rank = |tile: Tile| {
            let here = distance(tile)?;
            let steps = (0..8)
                .filter_map(|dir| self.step(tile, dir).and_then(|(onto, cost)| Some((dir, distance(onto)?, cost))));
            let (nearer, others): (Vec<_>, Vec<_>) = steps
                .map(|(dir, there, cost)| (dir, there < here, there + cost - here))
                .partition(|&(_, gains, waste)| gains && waste <= self.limits.fair.into());
            let within =
                |steps: &[(usize, bool, i64)], most| steps.iter().filter(|it| it.2 <= most).map(|it| 1 << it.0).sum();
            let best: u16 = Some(within(&nearer, self.limits.tie.into())).filter(|&best| best != 0)?;
            let cheapest = best + within(&others, others.iter().map(|it| it.2).min().unwrap_or(0));
            let nearer = within(&nearer, self.limits.fair.into());
            Some(cheapest % 16 + nearer % 16 * 16 + cheapest / 16 * 256 + nearer / 16 * 4096)
        };
        let cell = |x, y| match (x, y) {
            tile if self.ends.contains(&tile) => flow_cell::END,
            tile if taken.iter().any(|link| link.0 == tile) => flow_cell::LINK,
            tile => rank(tile).unwrap_or(flow_cell::NONE),
        };
        let mut flow_cells = flow_cell::PackedCells::with_capacity(self.has_diagonals, 0);
        self.world.chunks(cell).iter().for_each(|page| flow_cells.push(page));
        let mut links: Vec<_> = taken.iter().map(|&link| self.link(link)).collect();
        links.sort_by_key(|link| link.end.page());
        let distances = self.world.chunks(|x, y| distance((x, y)).map_or(UNREACHED, |it| it as u64));
        FloodOutput { domain: domain.clone(), flow_cells, links, distances }
    }

    /// The input, and the field that it must give.
    pub fn solved(&self) -> (FloodInput<RectDomain>, FloodOutput<RectDomain>) {
        let domain = self.domain();
        (self.input(&domain), self.expected(&domain))
    }
}

fn check(case: &Case) {
    let (input, expected) = case.solved();
    check_cpu(|cpu| cpu.distance(input.clone()), &expected);
    on_gpu(
        true,
        |dispatches| dispatches.distance,
        |gpu| assert!(sliced(gpu.distance(input), &Executor::serial(), 3, 2) == expected, "the GPU is wrong"),
    );
}

/// Floods on a GPU of its own, and returns how many fields it answered in how many submissions.
fn count_on_gpu(
    case: &Case,
    flood: impl FnOnce(&Compute, FloodInput<RectDomain>) -> FloodOutput<RectDomain>,
) -> Option<(u64, u64)> {
    let (input, expected) = case.solved();
    check_cpu(|cpu| cpu.distance(input.clone()), &expected);
    let gpu = open_gpu()?;
    assert!(flood(&gpu, input) == expected, "the GPU is wrong");
    assert_eq!(gpu.take_fault(), None);
    Some((gpu.dispatches().distance, gpu.transfers().submissions))
}

fn at_once(gpu: &Compute, input: FloodInput<RectDomain>) -> FloodOutput<RectDomain> {
    gpu.distance(input).finish(&Executor::serial())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_worlds(seed: u64, has_diagonals: bool, wall_percent in 0..42_u32, link_count in 0..3_usize) {
        for world in [World::new(1, 1), World::new(1, 200), World::new(64, 64), World::new(133, 70)] {
            check(&Case::random(world, seed, has_diagonals, wall_percent, link_count * 9));
        }
    }

    #[test]
    fn random_worlds_with_one_way_steps(seed: u64, has_diagonals: bool, fence_percent in 1..45_u32) {
        check(&Case { fence_percent, ..Case::random(World::new(133, 70), seed, has_diagonals, 8, 4) });
    }
}

#[test]
fn floods_that_are_submitted_together_each_rank_by_their_own_limits() {
    let (case, executor) = (Case::random(World::new(70, 40), 2, true, 10, 3), Executor::serial());
    let limits = [LIMITS, WasteLimits { tie: 0, fair: 96 }, WasteLimits { tie: 8, fair: 20 }];
    let floods = limits.map(|limits| Case { limits, ..case.clone() }.solved());
    assert!(floods[1..].iter().all(|(_, expected)| *expected != floods[0].1), "a limit makes no difference");
    let check = |compute: &Compute| {
        let tasks = floods.each_ref().map(|(input, expected)| (compute.distance(input.clone()), expected));
        tasks.into_iter().for_each(|(task, expected)| assert!(task.finish(&executor) == *expected));
    };
    check(&CPU);
    on_gpu(true, |dispatches| dispatches.distance, check);
}

#[test]
fn more_links_and_ends_than_a_workgroup_has_lanes() {
    let mut case = Case::random(World::new(60, 30), 2, true, 45, 900);
    case.ends = (0..300).map(|n| (n % 20, n / 20)).collect();
    check(&case);
}

#[test]
fn a_page_that_winds_more_than_a_round_has_passes() {
    let staircases = |x: usize, y: usize| (x + y) % 4 < 2 || [x, y].contains(&[0, 31][(x + y) / 4 % 2]);
    check(&Case::new(World::new(32, 32), false, |x, y| staircases(x, y).then_some(24)));
    check(&Case::serpentine(World::new(32, 32), 24));
}

#[test]
fn a_world_of_many_pages() {
    for has_diagonals in [false, true] {
        check(&Case::random(World::new(400, 333), 6, has_diagonals, 15, 4));
    }
}

#[test]
fn no_ends_and_no_pages_reach_nothing() {
    for world in [World::new(0, 0), World::new(40, 9)] {
        let case = Case { ends: Vec::new(), ..Case::new(world, true, |_, _| Some(24)) };
        assert!(count_on_gpu(&case, at_once).is_none_or(|counts| counts == (0, 0)));
    }
}

#[test]
fn an_unsettled_field_goes_on_in_later_ticks_or_when_it_is_due() {
    let maze = Case::serpentine(World::new(128, 32), 24);
    let in_ticks = |gpu: &Compute, input| {
        let mut task = gpu.distance(input);
        for _ in 0..100_000 {
            gpu.submit();
            task.advance(&Executor::serial(), 1000);
            if gpu.dispatches() != Dispatches::default() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert_eq!((gpu.dispatches().distance, gpu.transfers().stalls), (1, 0));
        task.finish(&Executor::serial())
    };
    for counts in [count_on_gpu(&maze, at_once), count_on_gpu(&maze, in_ticks)] {
        assert!(counts.is_none_or(|(fields, submissions)| fields == 1 && submissions > 1), "{counts:?}");
    }
}

#[test]
fn an_endless_maze_is_left_to_the_cpu() {
    let counts = count_on_gpu(&Case::serpentine(World::new(256, 96), 24), at_once);
    assert!(counts.is_none_or(|counts| counts == (0, 4)), "{counts:?}");
}

#[test]
fn distances_near_or_beyond_32_bits_are_left_to_the_cpu() {
    // The first two settle on the GPU, on either side of its limit.
    for (height, least, fields) in [(900, 1 << 29, 1), (1100, 1 << 30, 0), (4200, 1 << 32, 0)] {
        let maze = Case::serpentine(World::new(32, height), 65_534);
        let flood = |gpu: &Compute, input| {
            let field = at_once(gpu, input);
            assert!(field.distances.as_flattened().iter().any(|distance| (least..UNREACHED).contains(distance)));
            field
        };
        assert!(count_on_gpu(&maze, flood).is_none_or(|counts| counts.0 == fields), "{height}");
    }
}

#[test]
fn distances_are_kept_only_if_asked_for() {
    let case = Case::random(World::new(70, 40), 3, true, 10, 5);
    let (domain, executor) = (case.domain(), Executor::serial());
    let expected = FloodOutput { distances: Vec::new(), ..case.expected(&domain) };
    let input = FloodInput::new(domain, case.ends.iter().map(|&end| case.node(end)).collect(), case.limits);
    assert!(input.clone().on_cpu().finish(&executor) == expected && at_once(&CPU, input.clone()) == expected);
    on_gpu(true, |dispatches| dispatches.distance, |gpu| assert!(at_once(gpu, input) == expected));
}

#[test]
fn a_page_flood_forgets_the_run_before() {
    let mut flood = PageFlood::default();
    for seed in 0..8 {
        let case = Case::random(World::new(32, 32), seed, seed % 2 == 0, 30, 0);
        let (domain, ends) = (case.domain(), Vec::from_iter(case.ends.iter().map(|&end| case.node(end))));
        let (flow_cells, expected) = (flood.run(&domain, &ends, case.limits), case.expected(&domain));
        for node in (0..1024).map(|local| FloodNode::new(0, local)) {
            assert_eq!(u64::from(flood.distance(node.local())), expected.distances[0][node.local()].min(FAR.into()));
            assert!(ends.contains(&node) || flow_cells[node.local()] == expected.flow_cells.get(node));
        }
    }
}

#[test]
#[should_panic(expected = "an end lies outside")]
fn an_end_outside_the_domain_panics_at_once() {
    drop(FloodInput::new(RectDomain::new(32, 32, true, |_, _| Some(24)), vec![FloodNode::new(1, 0)], LIMITS));
}

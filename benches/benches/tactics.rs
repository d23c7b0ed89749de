//! Warm calls to the two assignment solvers and the move resolver.

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use throng::tactics::{Assigner, Candidate, CandidateId, MoveOption, MoveRequest, MoveResolver, Requester};
use throng::{AgentId, Tile};

/// Stateless noise.
fn noise(stream: u32, index: u32) -> u64 {
    throng_primitives::random::mix(u64::from(stream) << 32 | u64::from(index))
}

fn scattered(stream: u32, index: u32, side: u32) -> Tile {
    let bits = noise(stream, index);
    Tile::new((bits as u32 % side) as i32, ((bits >> 32) as u32 % side) as i32, 0)
}

fn priority(id: u32, levels: u32) -> u32 {
    noise(0, id) as u32 % levels
}

fn requesters(count: u32, priority_levels: u32) -> Vec<Requester> {
    let requester = |id| Requester::new(AgentId::new(id), scattered(1, id, 512));
    (0..count).map(|id| requester(id).with_priority(priority(id, priority_levels))).collect()
}

fn candidates(count: u32, capacity: impl Fn(u32) -> u32) -> Vec<Candidate> {
    let candidate = |id| Candidate::new(CandidateId::new(id), scattered(2, id, 512));
    (0..count).map(|id| candidate(id).with_capacity(capacity(id))).collect()
}

fn steps(from: Tile, to: Tile) -> i64 {
    i64::from(from.x.abs_diff(to.x) + from.y.abs_diff(to.y))
}

fn squared_distance(from: Tile, to: Tile) -> i64 {
    i64::from(from.x - to.x).pow(2) + i64::from(from.y - to.y).pow(2)
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    group
}

fn exact_row(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    (requesters, candidates): (&[Requester], &[Candidate]),
    scorer: impl Fn(&Requester, &Candidate) -> Option<i64>,
) {
    let mut assigner = Assigner::new();
    group.bench_function(name, |bencher| {
        bencher.iter(|| assigner.exact(black_box(requesters), candidates, &scorer).unwrap().total_score());
    });
}

fn exact(criterion: &mut Criterion) {
    let group = &mut group(criterion, "exact 1000x1000");
    let plain = (&*requesters(1000, 1), &*candidates(1000, |_| 1));
    let mixed = (&*requesters(1000, 8), &*candidates(1000, |id| id % 3));
    exact_row(group, "steps", plain, |who, to| Some(steps(who.tile(), to.tile())));
    exact_row(group, "priorities, capacities, short reach", mixed, |who, to| {
        Some(steps(who.tile(), to.tile())).filter(|&steps| steps <= 32)
    });
    exact_row(group, "priorities, capacities, a quarter infeasible", mixed, |who, to| {
        (noise(who.agent().get(), to.id().get()) >> 62 != 0).then(|| steps(who.tile(), to.tile()))
    });
    // Everyone wants the same candidates, which is the hard case for augmenting paths.
    exact_row(group, "distant squad, squared distance", plain, |who, to| {
        Some(squared_distance(who.tile(), to.tile().offset(2000, 1000)))
    });
    exact_row(group, "random 64-bit scores", plain, |who, to| {
        Some(noise(who.agent().get(), to.id().get()).cast_signed())
    });
}

fn greedy(criterion: &mut Criterion) {
    let mut group = group(criterion, "greedy 100000");
    let requesters = requesters(100_000, 8);
    let mut assigner = Assigner::new();
    for count in [100, 1000] {
        let candidates = candidates(count, |_| 100_000 / count);
        let scorer = |who: &Requester, to: &Candidate| Some(steps(who.tile(), to.tile()));
        group.bench_function(format!("{count} candidates"), |bencher| {
            bencher.iter(|| assigner.greedy(black_box(&requesters), &candidates, scorer).unwrap().total_score());
        });
    }
}

fn resolver(criterion: &mut Criterion) {
    let mut group = group(criterion, "resolver 100000");
    let mut resolver = MoveResolver::new();
    for side in [64, 1024] {
        let (mut requests, mut options) = (Vec::new(), Vec::new());
        for id in 0..100_000 {
            let (tile, start) = (scattered(3, id, side), options.len());
            let neighbours = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy));
            options.extend(neighbours.iter().zip(id..).map(|(tile, turn)| MoveOption::new(tile, turn % 3)));
            let request = MoveRequest::new(AgentId::new(id), tile, start..options.len());
            requests.push(request.with_priority(priority(id, 8)));
        }
        let is_floor = |_: &MoveRequest, option: &MoveOption| (option.tile().x | option.tile().y) & 3 != 0;
        group.bench_function(format!("four options, {side}x{side} tiles"), |bencher| {
            bencher.iter(|| resolver.resolve(black_box(&requests), &options, is_floor).unwrap().tiles().len());
        });
    }
}

criterion_group!(benches, exact, greedy, resolver);
criterion_main!(benches);

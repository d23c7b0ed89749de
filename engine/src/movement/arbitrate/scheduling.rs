//! How the blocks of a tick get to the threads. This only affects speed.

use throng_jobs::Executor;
use throng_jobs::balance::{
    Bounds, Container, ContainerId, Cost, CostBalanced, Owners, Policy, Situation, Worker, WorkerId,
};

use crate::Rect;

/// How a large crowd's contests are shared among the threads. Results are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheduling {
    /// Work stealing: a free thread takes the most pressing block whose neighbours are done.
    #[default]
    Stealing,
    /// Static partitioning: the blocks of each colour are shared out by cost, as a server shares out space, and each
    /// thread runs one share.
    Dealt,
}

/// Calls `run` with each of `blocks`, none of which touch. `describe` gives a block's tiles and how many movers it has.
pub(super) fn deal(
    blocks: &[usize],
    executor: &Executor,
    describe: impl Fn(usize) -> (Rect, u32),
    run: impl Fn(usize) + Sync,
) {
    let container = |&block: &usize| {
        let (area, movers) = describe(block);
        let bounds = Bounds::flat([area.low().x, area.low().y], [area.high().x + 1, area.high().y + 1]);
        Container::new(ContainerId::new(block as u32), bounds).with_reported_cost(Cost::new(movers))
    };
    let containers: Vec<_> = blocks.iter().map(container).collect();
    let processors: Vec<_> = (0..executor.thread_count() as u32).map(|id| Worker::new(WorkerId::new(id))).collect();
    // No block has an owner, so the plan moves each one.
    let plan = CostBalanced::new().plan(
        &Situation::new(0, &containers, &processors, &Owners::new()).expect("blocks are distinct, and not empty"),
    );
    executor.for_each_index(processors.len(), |worker| {
        let share = plan.moves.iter().filter(|dealt| dealt.to == WorkerId::new(worker as u32));
        share.for_each(|dealt| run(dealt.container.get() as usize));
    });
}

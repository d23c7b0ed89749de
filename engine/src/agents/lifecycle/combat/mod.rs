//! Who fights whom, and the steps that lead there. All of this decides results.
//!
//! An agent with an [`Attack`](crate::Attack) and no opponent in range is a *seeker*. Before each of its steps it gets the first of these:
//!
//! | If an enemy is | The seeker |
//! |---|---|
//! | in range | is `Engaged` with the nearest, and makes way for nobody |
//! | within its radius, or it is chasing already, and a short walk leads there | is [steered](Steer) a step along that walk |
//! | neither | follows its route, or is `Engaged` too if it only queues behind those who are |
//!
//! A chase needs no goal, route or flow field, since those would be outdated in every tick. The seekers of one chunk that are
//! alike share a breadth-first search in rows of bits, over a [`window`] around it. Nothing of it is kept.
//!
//! A fight comes to rest. While its enemies stand still a chaser's walk gets shorter with each step, and it steps onto no
//! other fighter, so none is pushed back. One that has no such step waits, and is soon `Engaged` without an opponent.

mod bodies;
mod enemies;
mod search;
mod window;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;

pub(crate) use bodies::TeamBodies;
pub(crate) use enemies::find_enemies;
use search::{Battlefield, Seeker, Sight, Verdict, wait_ticks};

use super::Lifecycle;
use crate::agents::description::Time;
use crate::agents::state::Transition;
use crate::agents::store::{AgentColumns, Steer, Steerer};
use crate::base::direction::{Dirs, set_bits};
use crate::base::simd::lanes_where;
use crate::base::slot::Slot;
use crate::rules::CombatRules;
use crate::{AgentId, Status};

/// A thread looks through this many clusters at a time. It only affects speed.
const BATCH_CLUSTERS: usize = 16;

/// Engages, steers and releases the agents that have an attack. Says whether any may yet act on this tick's changes.
/// `bodies` is working memory.
pub(crate) fn fight(
    life: &mut Lifecycle<'_>,
    rules: &CombatRules,
    bodies: &mut TeamBodies,
    sees: Sight<'_>,
    executor: &Executor,
) -> bool {
    if !life.crowd.has_fighters {
        return false;
    }
    let clusters = &life.crowd.arena.clusters;
    life.crowd.has_fighters = clusters.iter().any(|agents| fighters(agents) != 0);
    let is_any_busy = clusters.iter().any(|agents| fighters(agents) != ready(agents, life.tick));
    bodies.fill(life.crowd);
    let field = Battlefield { life, bodies, rules, sees };

    let batches = executor.map(clusters.len().div_ceil(BATCH_CLUSTERS), |batch| {
        let batch = (batch * BATCH_CLUSTERS..clusters.len()).take(BATCH_CLUSTERS);
        let slots = batch
            .flat_map(|index| set_bits(ready(&clusters[index], life.tick)).map(move |lane| Slot::new(index, lane)));
        let (mut near, mut far, mut has_enemies) = (Vec::new(), Vec::new(), FxHashMap::default());
        for seeker @ Seeker { kind, slot } in slots.filter_map(|slot| field.seeker(slot)) {
            // Neighbours in storage are neighbours in the world, and whoever has no enemy near needs no search.
            let is_near = *has_enemies.entry(kind).or_insert_with(|| field.may_have_enemies(kind));
            if is_near {
                near.push(seeker);
            } else {
                far.extend(Some((slot, field.without_enemy(slot))).filter(|&it| !changes_nothing(clusters, it)));
            }
        }
        (near, far)
    });
    let (near, far): (Vec<_>, Vec<_>) = batches.into_iter().unzip();
    let mut seekers = near.concat();
    seekers.sort_unstable_by_key(|seeker| seeker.kind);
    let groups: Vec<&[Seeker]> = seekers.chunk_by(|a, b| a.kind == b.kind).collect();
    let verdicts = executor.map(groups.len(), |index| field.decide(groups[index]));

    let mut changes = Vec::new();
    let near = seekers.iter().map(|seeker| seeker.slot).zip(verdicts.into_iter().flatten());
    for (slot, verdict) in near.chain(far.into_iter().flatten()) {
        if changes_nothing(&life.crowd.arena.clusters, (slot, verdict)) {
            continue;
        }
        let (agents, lane) = (&mut life.crowd.arena.clusters[slot.cluster()], slot.lane());
        if !steer_in_place(agents, lane, verdict, rules) {
            changes.push((agents.id[lane], verdict));
        }
    }
    changes.sort_unstable_by_key(|&(id, _)| id);
    changes.iter().for_each(|&(id, verdict)| change_state(life, id, verdict));
    is_any_busy || !changes.is_empty()
}

fn fighters(agents: &AgentColumns) -> u64 {
    lanes_where(|lane| (lane < agents.len) & agents.attack[lane].is_some())
}

/// The fighters that are neither in mid-step nor bound to a joint plan.
fn ready(agents: &AgentColumns, tick: u64) -> u64 {
    let next_tick = Time::of_tick(tick + 1);
    fighters(agents) & lanes_where(|lane| (agents.due[lane] < next_tick) & !agents.is_planned[lane])
}

fn changes_nothing(clusters: &[AgentColumns], (slot, verdict): (Slot, Verdict)) -> bool {
    let (agents, lane) = (&clusters[slot.cluster()], slot.lane());
    let (is_engaged, steer) = (agents.statuses()[lane] == Status::Engaged, agents.steer[lane]);
    agents.opponent(lane).is_none()
        && match verdict {
            Verdict::GoOn => !is_engaged && !steer.is_by(Steerer::Chase),
            Verdict::Wait => is_engaged && !steer.is_on(),
            Verdict::Queue(steps) => is_engaged && steer == steps,
            Verdict::Engage(_) | Verdict::Step(_) => false,
        }
}

/// Carries out a verdict that only steers a walker, and says whether it was one.
fn steer_in_place(agents: &mut AgentColumns, lane: usize, verdict: Verdict, rules: &CombatRules) -> bool {
    let steer = match verdict {
        _ if agents.opponent(lane).is_some() || !agents.flags(lane).walks() => return false,
        Verdict::GoOn => Steer::BY_ROUTE,
        Verdict::Wait if u32::from(agents.stalled[lane]) < wait_ticks(agents, lane, rules) => {
            Steer::waiting(Steerer::Chase)
        }
        Verdict::Step(steer) => steer,
        _ => return false,
    };
    (agents.steer[lane], agents.awaited[lane]) = (steer, Dirs::NONE);
    true
}

fn change_state(life: &mut Lifecycle<'_>, id: AgentId, verdict: Verdict) {
    life.change(id, |record| {
        record.set_opponent(if let Verdict::Engage(opponent) = verdict { Some(opponent) } else { None });
        match verdict {
            Verdict::Engage(_) | Verdict::Wait => record.apply(Transition::Engage),
            Verdict::Queue(steps) => {
                record.apply(Transition::Engage);
                record.steer = steps;
            }
            Verdict::GoOn if record.status() != Status::Engaged => record.steer = Steer::BY_ROUTE,
            Verdict::GoOn | Verdict::Step(_) => {
                // One that had arrived is no longer settled, and comes back afterwards.
                for transition in [Transition::Disengage, Transition::Reroute, Transition::Return] {
                    record.apply(transition);
                }
                record.steer = if let Verdict::Step(steer) = verdict { steer } else { Steer::BY_ROUTE };
            }
        }
    });
}

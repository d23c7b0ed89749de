//! The knots and the marches in a snapshot, and the hash of the knots. Version 1 has none, and its snapshots lack this section.

use super::record::watch_word;
use crate::AgentId;
use crate::agents::crowd::Crowd;
use crate::agents::knots::{Knots, PlannedStep, Struggle};
use crate::agents::marches::March;
use crate::agents::state::{AgentState, GoalHistory, WalkState};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::direction::Dirs;
use crate::base::hash;

pub(crate) fn write_knots(crowd: &Crowd, out: &mut Writer) {
    let knots = &crowd.knots;
    let mut words: Vec<_> = crowd.records().map(|it| (it.id, watch_word(&it))).filter(|&(_, word)| word != 0).collect();
    words.sort_unstable();
    out.put(&(knots.debt, knots.commands, knots.stirred_at, knots.owes_roll_call, words));
    out.list(knots.struggles.sorted(), |(&id, it), out| {
        out.put(&(id, it.best_distance, it.looked_at, it.news, it.hopeless))
    });
    out.put(&knots.homes.sorted());
    out.list(&crowd.marches.0, |it, out| out.put(&(it.rally, it.goal, it.centre, it.bounds)));
    out.list(knots.plans.iter(), |plan, out| out.list(plan, |step, out| out.put(&(step.agent, step.from, step.to))));
    out.put(&(&knots.departures.tiles, &knots.departures.goals));
}

/// A plan that does not fit the world is no damage: commands can outdate one too, and the next tick drops it.
pub(crate) fn read_knots(input: &mut Reader<'_>, crowd: &mut Crowd) -> Decoded<()> {
    let (grid, mut knots) = (crowd.arena.grid.clone(), Knots::default());
    (knots.debt, knots.commands, knots.stirred_at) = (input.take()?, input.counter()?, input.counter()?);
    knots.owes_roll_call = input.take()?;
    input.each(|input| {
        let (id, word): (AgentId, u32) = input.take()?;
        let mut record = crowd.get(id).map_err(|_| Damage("a waiting agent"))?;
        let [awaited, setback, strikes, rest] = word.to_le_bytes();
        (record.awaited, record.setback, record.strikes, record.is_planned, record.head_start) =
            (Dirs(awaited), setback, strikes, rest & 1 != 0, rest >> 1);
        let is_inside = |(dx, dy)| grid.index_of(record.tile.offset(dx, dy)).is_some();
        require(record.awaited.iter().all(|dir| is_inside(dir.offset())), "a waiting agent")?;
        crowd.overwrite(&record);
        Ok(())
    })?;
    let has_strikes = |id| require(crowd.on_board(id).is_ok_and(|it| it.strikes > 0), "an agent that was held up");
    input.each(|input| {
        let (id, best_distance, looked_at) = (input.take()?, input.take()?, input.counter()?);
        knots.struggles.insert(id, Struggle { best_distance, looked_at, news: input.take()?, hopeless: input.take()? });
        has_strikes(id)
    })?;
    input.each(|input| {
        let id = input.take()?;
        knots.homes.insert(id, input.tile_index(&grid)?);
        has_strikes(id)
    })?;
    crowd.marches.0 = input.list(|input| {
        let (rally, goal, centre, bounds) = input.take()?;
        require(grid.holds(bounds) && grid.bounds.contains(centre), "a march").map(|()| March {
            rally,
            goal,
            centre,
            bounds,
        })
    })?;
    require(crowd.marches.0.is_sorted_by_key(|march| march.rally), "a march")?;
    let step = |input: &mut Reader<'_>| {
        Ok(PlannedStep { agent: input.take()?, from: input.tile_index(&grid)?, to: input.tile_index(&grid)? })
    };
    *knots.plans = input.list(|input| input.list(step))?;
    knots.departures.tiles = input.list(|input| input.tile_index(&grid))?;
    knots.departures.goals = input.take()?;
    crowd.knots = knots;
    Ok(())
}

/// Refuses the states that no agent has under rules without knots.
pub(crate) fn refuse_later_states(crowd: &Crowd) -> Decoded<()> {
    let is_later = |state: AgentState| {
        state.history() == GoalHistory::Returning
            || matches!(state, AgentState::Walking(.., WalkState::Advancing) | AgentState::Engaged(_))
    };
    require(!crowd.records().any(|record| is_later(record.state())), "an agent's state")
}

/// What the knots hold of each agent, hashed. The counters are left out: they show only in when agents search again.
pub(super) fn knot_hashes(knots: &Knots) -> impl Iterator<Item = (AgentId, u64)> {
    let steps = knots.plans.iter().flat_map(|plan| plan.iter().enumerate());
    let steps = steps.map(|(index, it)| (it.agent, hash::encoded(&(index, it.agent, it.from, it.to))));
    let struggles =
        knots.struggles.unordered().map(|(&id, it)| (id, hash::encoded(&(id, it.best_distance, it.looked_at))));
    steps.chain(struggles).chain(knots.homes.unordered().map(|(&id, home)| (id, hash::encoded(&(id, home)))))
}

//! Plays a layout under the referee, and holds it to what is promised of rest and arrival.

use throng::{AgentId, Simulation, Status, Tile};
use throng_tests::case::{Outcome, manhattan, tile};
use throng_tests::require;

use crate::layout::{Layout, Orders, body};

/// A run ends when it has been at rest for so many steps' time. With a blocked agent, which may try again much later,
/// it goes on to its end.
const QUIET_STEPS: u64 = 32;

/// Checks that `is_at_rest` tells the truth.
struct RestWatch<'a> {
    layout: &'a Layout,
    /// The first tick since the last event in which it was true, and the moves until then.
    rest: Option<(u64, u64)>,
    complaint: Option<String>,
}

impl RestWatch<'_> {
    fn is_over(&mut self, sim: &Simulation) -> bool {
        let (tick, moves, events) = (sim.tick(), sim.counters().moves, &self.layout.case.event);
        self.rest.take_if(|_| events.iter().any(|event| event.tick == tick));
        self.rest = self.rest.or(sim.is_at_rest().then_some((tick, moves)));
        let Some((since, moves_by_then)) = self.rest else { return false };
        let has = |status| sim.clusters().any(|cluster| cluster.statuses().contains(&status));
        if moves != moves_by_then || has(Status::Moving) {
            self.complaint = Some(format!("it was at rest in tick {since}, and somebody is moving in tick {tick}"));
            return true;
        }
        let is_quiet = tick >= since + QUIET_STEPS * self.layout.step_ticks();
        is_quiet && !has(Status::Blocked) && events.iter().all(|event| event.tick <= tick)
    }
}

pub fn judge(layout: &Layout) -> Result<(), String> {
    let mut watch = RestWatch { layout, rest: None, complaint: None };
    let outcome = layout.case.play_until(|sim| {
        if let (0, Some(orders)) = (sim.tick(), &layout.orders) {
            orders.give(sim);
        }
        watch.is_over(sim)
    });
    let outcome = outcome.map_err(|foul| format!("{foul:?}"))?;
    watch.complaint.map_or(Ok(()), Err)?;
    let last_move = outcome.last_move();
    require!(last_move * 5 <= layout.case.ticks * 4, "it never rests: somebody moves in tick {last_move}");
    require!(watch.rest.is_some(), "nobody moves after tick {last_move}, but it is never at rest");
    outcome.ends.keys().try_for_each(|&agent| judge_end(layout, &outcome, agent))?;
    outcome.ends.keys().try_for_each(|&agent| judge_history(layout, &outcome, agent))
}

fn judge_end(layout: &Layout, outcome: &Outcome, agent: AgentId) -> Result<(), String> {
    let (end, &(_, status)) = (outcome.ends[&agent], outcome.statuses[&agent].last().unwrap());
    let Some((goal, slack)) = goal_of(layout, outcome, agent) else {
        require!(status == "idle", "{agent} has no goal, and ends {status}");
        return Ok(());
    };
    let has_failed = matches!(status, "blocked" | "unreachable") && !layout.is_solvable;
    require!(has_failed || matches!(status, "arrived" | "gone"), "{agent} ends {status} at {end}");
    let away = manhattan(end, goal);
    require!(!layout.is_solvable || status == "gone" || away <= slack, "{agent} ends {away} tiles from its goal");
    Ok(())
}

/// Where an agent should end, and how far off it may: not at all, unless others want those tiles too.
fn goal_of(layout: &Layout, outcome: &Outcome, agent: AgentId) -> Option<(Tile, i32)> {
    let agents = &layout.case.agent;
    let area: i32 = agents.iter().map(|it| it.side().pow(2)).sum();
    let slack = area.min((2.0 * f64::from(area).sqrt()) as i32 + 6);
    if let Some(Orders::MoveGroup(to, _)) = &layout.orders {
        return Some((tile(to), slack));
    }
    if let Some(leader) = leader_of(layout, agent) {
        return Some((outcome.ends[&leader], slack));
    }
    let listed = &agents[agent.get() as usize];
    let goal = tile(listed.goal.as_ref()?);
    // Mirroring gives bodies of different sizes different anchors for one goal.
    let wanted = agents.iter().filter_map(|other| Some(body(tile(other.goal.as_ref()?), other.side())));
    let rivals = wanted.filter(|theirs| body(goal, listed.side()).any(|own| theirs.clone().any(|tile| tile == own)));
    Some((goal, if rivals.count() > 1 { slack } else { 0 }))
}

fn leader_of(layout: &Layout, agent: AgentId) -> Option<AgentId> {
    let Some(Orders::Follow(pairs)) = &layout.orders else { return None };
    pairs.iter().find(|&&(follower, _)| follower == agent).map(|&(_, leader)| leader)
}

/// Who has arrived stays so, until an edit comes or its leader moves.
fn judge_history(layout: &Layout, outcome: &Outcome, agent: AgentId) -> Result<(), String> {
    let leader_rests = leader_of(layout, agent).and_then(|leader| outcome.last_moves.get(&leader));
    let mut arrival = None;
    for &(tick, status) in &outcome.statuses[&agent] {
        arrival = if status == "arrived" { Some(tick) } else { arrival };
        if let (Some(since), "moving") = (arrival, status) {
            let has_cause = leader_rests.is_some_and(|&last_move| last_move >= since)
                || layout.case.event.iter().any(|event| (since + 1..=tick).contains(&event.tick));
            require!(has_cause, "{agent} arrived in tick {since}, and is moving again in tick {tick}");
        }
    }
    Ok(())
}

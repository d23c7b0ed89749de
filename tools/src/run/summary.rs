//! What a run came to, for a person or as JSON.

use std::fmt;

use indicatif::HumanCount;
use serde::{Serialize, Serializer};
use throng::scenario::{Ending, Runner};

use super::status::{self, ReportedStatus};
use super::tick_times::{TickMs, TickTimes};
use crate::signals;

/// The fields are the keys of the JSON summary.
#[derive(Debug, Serialize)]
pub struct Summary {
    agents: u64,
    ticks: u64,
    moves: u64,
    arrivals: u64,
    state_hash: String,
    rules: u32,
    backend: &'static str,
    adapter: Option<String>,
    gpu_dispatches: Named<u64>,
    gpu_transfers: Named<u64>,
    setup_ms: f64,
    tick_ms: TickMs,
    #[serde(skip_serializing_if = "Option::is_none")]
    job_ms: Option<Named<f64>>,
    size: [u32; 3],
    origin: [i32; 2],
    shared_goals: u64,
    ending: &'static str,
    statuses: Named<u64>,
}

/// An object whose keys keep their order.
#[derive(Debug)]
struct Named<T>(Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Summary {
    pub fn new(runner: &Runner, times: &TickTimes, with_jobs: bool) -> Summary {
        let (sim, agents) = (runner.simulation(), runner.starting_agents());
        let mut counts = [0; ReportedStatus::ALL.len()];
        status::present(runner).for_each(|(_, _, state)| counts[state as usize] += 1);
        counts[ReportedStatus::Gone as usize] = (agents - sim.agent_count()) as u64;
        let (dispatches, transfers) = (sim.gpu_dispatches(), sim.gpu_transfers());
        Summary {
            agents: agents as u64,
            ticks: sim.tick(),
            moves: sim.counters().moves,
            arrivals: runner.arrival_count(),
            state_hash: format!("{:016x}", sim.state_hash()),
            rules: sim.rules().number(),
            backend: if sim.gpu_adapter().is_some() { "gpu" } else { "cpu" },
            adapter: sim.gpu_adapter().map(|adapter| adapter.name.clone()),
            gpu_dispatches: Named(vec![
                ("congestion", dispatches.congestion),
                ("labels", dispatches.labels),
                ("sort", dispatches.sort),
                ("distance", dispatches.distance),
            ]),
            gpu_transfers: Named(vec![
                ("submissions", transfers.submissions),
                ("uploaded_bytes", transfers.uploaded_bytes),
                ("read_bytes", transfers.read_bytes),
                ("same_tick_waits", transfers.same_tick_waits),
            ]),
            setup_ms: times.setup_ms(),
            tick_ms: times.tick_ms(),
            job_ms: with_jobs.then(|| Named(times.job_ms())),
            size: [sim.width(), sim.height(), sim.layers()],
            origin: [runner.origin().x, runner.origin().y],
            shared_goals: runner.shared_goals().count() as u64,
            ending: match runner.ending() {
                Some(Ending::AtRest) => "rest",
                Some(Ending::Stalled) => "stalled",
                Some(_) => "ticks",
                None if signals::is_caught() => "interrupted",
                None => "closed",
            },
            statuses: Named(ReportedStatus::ALL.into_iter().map(ReportedStatus::name).zip(counts).collect()),
        }
    }

    fn headline(&self) -> String {
        let [width, height, layers] = self.size;
        let layers = if layers > 1 { format!(" in {layers} layers") } else { String::new() };
        let origin = if let [0, 0] = self.origin { String::new() } else { format!(" from {:?}", self.origin) };
        let goals = match self.shared_goals {
            0 => String::new(),
            goals => format!(" with {}", counted(goals, "shared goal")),
        };
        let ending = match self.ending {
            "rest" => "at rest after",
            "stalled" => "stalled after",
            _ => "for",
        };
        let (agents, ticks) = (counted(self.agents, "agent"), counted(self.ticks, "tick"));
        format!("{agents} on {width} x {height} tiles{origin}{layers}{goals}, {ending} {ticks}")
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let TickMs { mean, p50, p99, max } = self.tick_ms;
        let mut rows = vec![
            ("moves", HumanCount(self.moves).to_string()),
            ("arrivals", HumanCount(self.arrivals).to_string()),
            ("at the end", nonzero(&self.statuses)),
            ("set-up", format!("{} ms", rounded(self.setup_ms))),
        ];
        if self.ticks > 0 {
            let [mean, p50, p99, max] = [mean, p50, p99, max].map(rounded);
            rows.push(("a tick", format!("{mean} ms on average (median {p50}, p99 {p99}, longest {max})")));
        }
        rows.push(match &self.adapter {
            Some(adapter) => ("backend", format!("GPU, {adapter}; dispatches: {}", nonzero(&self.gpu_dispatches))),
            None => ("backend", "CPU".to_owned()),
        });
        rows.push(("state hash", self.state_hash.clone()));
        rows
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for (label, value) in self.rows() {
            write!(f, "\n  {label:<12}{value}")?;
        }
        if let Some(Named(jobs)) = &self.job_ms {
            writeln!(f, "\n\nMean time of each job in a tick (jobs may overlap)")?;
            let width = jobs.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
            for (name, ms) in jobs {
                write!(f, "\n  {name:<width$}  {ms:8.3} ms")?;
            }
        }
        Ok(())
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

fn nonzero(Named(counts): &Named<u64>) -> String {
    let parts = counts.iter().filter(|&&(_, count)| count > 0);
    let parts: Vec<_> = parts.map(|&(name, count)| format!("{} {name}", HumanCount(count))).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

/// About three significant digits.
pub fn rounded(ms: f64) -> String {
    match ms {
        100.0.. => HumanCount(ms.round() as u64).to_string(),
        10.0.. => format!("{ms:.1}"),
        1.0.. => format!("{ms:.2}"),
        _ => format!("{ms:.3}"),
    }
}

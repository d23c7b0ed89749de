//! The rows and the outcome of the checks, for a person or as JSON.

use std::fmt;
use std::process::ExitCode;

use serde::Serialize;

use super::hardware::Hardware;
use crate::run::{TickMs, counted, rounded};

/// Where something ran, with the number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowPlace {
    /// On the most threads that are tried.
    Cpu(usize),
    FewerThreads(usize),
    Gpu(usize),
    SoftwareGpu(usize),
}

impl RowPlace {
    /// The name of a subject's row.
    pub fn name(self, subject: &str) -> String {
        match self {
            RowPlace::Cpu(_) => subject.to_owned(),
            RowPlace::FewerThreads(count) => format!("{subject}/threads={count}"),
            RowPlace::Gpu(_) => format!("{subject}/gpu"),
            RowPlace::SoftwareGpu(_) => format!("{subject}/software-gpu"),
        }
    }
}

/// What a row is compared with.
#[derive(Clone, Debug)]
pub struct Baseline {
    pub method: String,
    pub ms: f64,
}

/// The fields are keys of the JSON.
#[derive(Debug, Serialize)]
pub struct BenchRow {
    name: String,
    ms: f64,
    baseline: String,
    baseline_ms: f64,
    input: String,
    threads: usize,
    backend: &'static str,
    is_software_gpu: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
    #[serde(flatten)]
    pub detail: Option<RowDetail>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum RowDetail {
    Cpu { bytes_moved: usize, floor_ms: f64 },
    Gpu { device_ms: f64 },
    Ticks { agents: usize, ticks: u64, arrivals: u64, tick_ms: TickMs },
}

impl BenchRow {
    pub fn new(subject: &str, place: RowPlace, input: &str, ms: f64, baseline: &Baseline) -> BenchRow {
        let (backend, threads) = match place {
            RowPlace::Cpu(threads) | RowPlace::FewerThreads(threads) => ("cpu", threads),
            RowPlace::Gpu(threads) | RowPlace::SoftwareGpu(threads) => ("gpu", threads),
        };
        BenchRow {
            name: place.name(subject),
            ms,
            baseline: baseline.method.clone(),
            baseline_ms: baseline.ms,
            input: input.to_owned(),
            threads,
            backend,
            is_software_gpu: matches!(place, RowPlace::SoftwareGpu(_)),
            hash: None,
            detail: None,
        }
    }

    fn cells(&self) -> [String; HEADINGS.len()] {
        let ratio = if self.is_software_gpu { "-".to_owned() } else { format!("{:.1}", self.baseline_ms / self.ms) };
        let remark = match self.detail {
            Some(RowDetail::Cpu { floor_ms, .. }) => format!("floor {}", rounded(floor_ms)),
            Some(RowDetail::Gpu { device_ms }) => format!("on the device {}", rounded(device_ms)),
            Some(RowDetail::Ticks { tick_ms: TickMs { p50, p99, .. }, .. }) => {
                format!("median {}, p99 {}", rounded(p50), rounded(p99))
            }
            None => String::new(),
        };
        [self.name.clone(), self.threads.to_string(), rounded(self.ms), rounded(self.baseline_ms), ratio, remark]
    }
}

const HEADINGS: [&str; 6] = ["", "threads", "ms", "baseline ms", "ratio", ""];

#[derive(Debug)]
pub struct BenchReport {
    hardware: Hardware,
    rows: Vec<BenchRow>,
    check_count: usize,
    failures: Vec<String>,
}

impl BenchReport {
    pub fn new(hardware: Hardware) -> BenchReport {
        BenchReport { hardware, rows: Vec::new(), check_count: 0, failures: Vec::new() }
    }

    pub fn add(&mut self, row: BenchRow) {
        self.rows.push(row);
    }

    /// Adds a row whose result must have the hash that the CPU's has.
    pub fn add_hashed(&mut self, row: BenchRow, hash: u64, cpu_hash: u64) {
        let mismatch = format!("MISMATCH in `{}`: its hash is {hash:016x}, but the CPU's is {cpu_hash:016x}", row.name);
        self.check(hash == cpu_hash, mismatch);
        self.add(BenchRow { hash: Some(format!("{hash:016x}")), ..row });
    }

    pub fn check(&mut self, holds: bool, failure: String) {
        self.check_count += 1;
        self.failures.extend((!holds).then_some(failure));
    }

    pub fn fail(&mut self, failure: String) {
        self.check(false, failure);
    }

    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(!self.failures.is_empty()))
    }

    /// For each crowd on the most threads: its mean and worst tick, and what the GPU saved.
    fn verdict(&self) -> Vec<String> {
        let ticks = |row: &BenchRow| match row.detail {
            Some(RowDetail::Ticks { tick_ms: TickMs { mean, max, .. }, .. }) => {
                Some(format!("{} ms a tick and {} at worst", rounded(mean), rounded(max)))
            }
            _ => None,
        };
        let of_crowd = |cpu: &BenchRow| {
            let gpu = self.rows.iter().find(|row| row.name == RowPlace::Gpu(cpu.threads).name(&cpu.name));
            let with_gpu = gpu.and_then(|gpu| {
                let (verb, percent) = (if gpu.ms < cpu.ms { "saved" } else { "cost" }, 100.0 * (1.0 - gpu.ms / cpu.ms));
                Some(format!(" The GPU {verb} {:.0}%: {}.", percent.abs(), ticks(gpu)?))
            });
            Some(format!("  {}: {} on the CPU.{}", cpu.input, ticks(cpu)?, with_gpu.unwrap_or_default()))
        };
        let threads = self.rows.iter().map(|row| row.threads).max().unwrap_or_default();
        let widest = self.rows.iter().filter(|row| row.backend == "cpu" && row.threads == threads);
        let mut lines: Vec<String> = widest.filter_map(of_crowd).collect();
        if !lines.is_empty() {
            let (version, threads) = (env!("CARGO_PKG_VERSION"), counted(threads as u64, "thread"));
            lines.insert(0, format!("Verdict for throng {version} on {threads} of {}", self.hardware.brief()));
        }
        lines
    }

    /// Every row names the hardware, so that the lists of several machines can be joined.
    pub fn to_json(&self) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct JsonRow<'a> {
            #[serde(flatten)]
            row: &'a BenchRow,
            hardware: &'a Hardware,
        }
        let entries = self.rows.iter().map(|row| JsonRow { row, hardware: &self.hardware });
        serde_json::to_string_pretty(&entries.collect::<Vec<_>>())
    }
}

impl fmt::Display for BenchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|row| row.name.len()).max().unwrap_or_default();
        let line = |[name, threads, ms, baseline_ms, ratio, remark]: [String; HEADINGS.len()]| {
            format!("  {name:width$} {threads:>8} {ms:>8} {baseline_ms:>12} {ratio:>6}  {remark}").trim_end().to_owned()
        };
        writeln!(f, "{}\n\n{}", self.hardware, line(HEADINGS.map(str::to_owned)))?;
        for rows in self.rows.chunk_by(|one, next| (&one.input, &one.baseline) == (&next.input, &next.baseline)) {
            writeln!(f, "{}, against {}", rows[0].input, rows[0].baseline)?;
            rows.iter().try_for_each(|row| writeln!(f, "{}", line(row.cells())))?;
        }
        writeln!(f)?;
        self.verdict().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        let count = self.check_count;
        match (self.failures.len(), self.rows.iter().any(|row| row.backend == "gpu")) {
            (0, true) => write!(f, "Checks passed: {count} of {count}. The GPU's hashes equal the CPU's."),
            (0, false) => write!(f, "Checks passed: {count} of {count}. No GPU was checked."),
            (failed, _) => write!(f, "{failed} of {count} checks FAILED."),
        }
    }
}

#[cfg(test)]
mod tests {
    use throng::Executor;

    use super::*;
    use crate::bench::scale::InputScale;

    #[test]
    fn the_verdict_has_the_worst_ticks_and_what_a_hardware_gpu_saved() {
        let mut report = BenchReport::new(Hardware::probe(None, None, &[Executor::serial()], InputScale::Small));
        for (subject, place, mean, max) in [
            ("tick", RowPlace::FewerThreads(1), 16.0, 30.0),
            ("tick", RowPlace::Cpu(2), 8.0, 20.0),
            ("tick", RowPlace::Gpu(2), 6.0, 10.0),
            ("few", RowPlace::Cpu(2), 2.0, 3.0),
            ("few", RowPlace::Gpu(2), 3.0, 4.0),
            ("soft", RowPlace::Cpu(2), 2.0, 3.0),
            ("soft", RowPlace::SoftwareGpu(2), 1.0, 1.0),
        ] {
            let mut row = BenchRow::new(subject, place, subject, mean, &Baseline { method: String::new(), ms: 1.0 });
            let tick_ms = TickMs { mean, p50: mean, p99: max, max };
            row.detail = Some(RowDetail::Ticks { agents: 1, ticks: 1, arrivals: 0, tick_ms });
            report.add(row);
        }
        assert_eq!(
            report.verdict()[1..],
            [
                "  tick: 8.00 ms a tick and 20.0 at worst on the CPU. The GPU saved 25%: 6.00 ms a tick and 10.0 at worst.",
                "  few: 2.00 ms a tick and 3.00 at worst on the CPU. The GPU cost 50%: 3.00 ms a tick and 4.00 at worst.",
                "  soft: 2.00 ms a tick and 3.00 at worst on the CPU.",
            ]
        );
    }
}

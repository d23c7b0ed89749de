//! The rows and the outcome of the checks, for a person or as JSON.

use std::fmt;
use std::process::ExitCode;

use serde::Serialize;

use super::hardware::Hardware;
use crate::run::{TickMs, rounded};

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
        let count = self.check_count;
        match (self.failures.len(), self.rows.iter().any(|row| row.backend == "gpu")) {
            (0, true) => write!(f, "\nChecks passed: {count} of {count}. The GPU's hashes equal the CPU's."),
            (0, false) => write!(f, "\nChecks passed: {count} of {count}. No GPU was checked."),
            (failed, _) => write!(f, "\n{failed} of {count} checks FAILED."),
        }
    }
}

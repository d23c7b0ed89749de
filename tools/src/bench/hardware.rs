//! What the figures were measured on.

use std::fmt;
use std::hint::black_box;

use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use throng::Executor;
use throng::gpu::{AdapterInfo, BackendError};
use throng_jobs::timed;

use super::scale::{InputScale, median_ms};
use crate::run::counted;

/// What one thread copies at a time.
const PIECE_BYTES: usize = 1 << 16;

/// The fields are keys of the JSON.
#[derive(Debug, Serialize)]
pub struct Hardware {
    cpu: String,
    cores: usize,
    vector_instructions: &'static str,
    copy_bandwidth: Vec<Bandwidth>,
    adapter: Option<String>,
    adapter_is_software: Option<bool>,
    #[serde(skip)]
    why_no_adapter: String,
}

/// The bytes read plus the bytes written, in a copy that no cache holds.
#[derive(Debug, Serialize)]
struct Bandwidth {
    threads: usize,
    gb_per_s: f64,
}

impl Hardware {
    pub(super) fn probe(
        adapter: Option<&AdapterInfo>,
        refusal: Option<&BackendError>,
        executors: &[Executor],
        scale: InputScale,
    ) -> Hardware {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing())).ok();
        let model = system.as_ref().and_then(|it| it.cpus().first()).map(|cpu| cpu.brand().trim());
        let bytes = if scale == InputScale::Full { 512 << 20 } else { 8 << 20 };
        let bandwidth = |executor: &Executor| Bandwidth {
            threads: executor.thread_count(),
            gb_per_s: bytes as f64 / 1e6 / copy_ms(bytes, executor, scale),
        };
        Hardware {
            cpu: model.filter(|model| !model.is_empty()).unwrap_or(std::env::consts::ARCH).to_owned(),
            cores: core_count(),
            vector_instructions: vector_instructions(),
            copy_bandwidth: executors.iter().map(bandwidth).collect(),
            adapter: adapter.map(|adapter| adapter.name.clone()),
            adapter_is_software: adapter.map(|adapter| adapter.is_software),
            why_no_adapter: refusal.map_or_else(|| "the backend is cpu".to_owned(), BackendError::to_string),
        }
    }

    /// The processor and the GPU in one line.
    pub(super) fn brief(&self) -> String {
        match (&self.adapter, self.adapter_is_software) {
            (Some(name), Some(false)) => format!("{}, with {name}", self.cpu),
            _ => format!("{}, without a hardware GPU", self.cpu),
        }
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cores = counted(self.cores as u64, "core");
        writeln!(f, "CPU     {}, {cores}, vector instructions: {}", self.cpu, self.vector_instructions)?;
        let speed = |it: &Bandwidth| format!("{:.1} GB/s on {}", it.gb_per_s, counted(it.threads as u64, "thread"));
        writeln!(f, "Memory  a copy moves {}", self.copy_bandwidth.iter().map(speed).collect::<Vec<_>>().join(", "))?;
        match (&self.adapter, self.adapter_is_software) {
            (Some(name), Some(true)) => {
                writeln!(f, "GPU     {name}, a SOFTWARE adapter")?;
                write!(f, "        It is checked on small inputs only. Its times say nothing about a real GPU.")
            }
            (Some(name), _) => write!(f, "GPU     {name}"),
            (None, _) => write!(f, "GPU     none: {}", self.why_no_adapter),
        }
    }
}

/// The cores that this process may use.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The time of a copy that reads half of `bytes` and writes the other half.
pub(super) fn copy_ms(bytes: usize, executor: &Executor, scale: InputScale) -> f64 {
    let (source, mut target) = (vec![1_u8; bytes / 2], vec![2_u8; bytes / 2]);
    let copy = |index: usize, piece: &mut [u8]| piece.copy_from_slice(&source[index * PIECE_BYTES..][..piece.len()]);
    median_ms(scale, || timed(|| executor.for_each_chunk(black_box(&mut target), PIECE_BYTES, copy)).1)
}

/// The widest that the kernels and the tick choose on this processor.
fn vector_instructions() -> &'static str {
    cfg_select! {
        target_arch = "x86_64" => {
            let has_avx512 = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl");
            if has_avx512 { "AVX-512" } else if is_x86_feature_detected!("avx2") { "AVX2" } else { "SSE2" }
        }
        target_arch = "aarch64" => "NEON",
        _ => "the target's own",
    }
}

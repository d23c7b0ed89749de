//! The simulation through its public API. Nearly every tick here is judged by the referee.
//!
//! `THRONG_SEEDS=1000..2000` runs the seeded tests on those seeds instead of their own few.

mod bodies;
mod chaos;
mod classes;
mod combat;
mod commands;
mod deltas;
mod demand;
mod determinism;
mod edits;
mod even_ticks;
mod eviction;
mod fences;
mod formations;
mod goals;
mod golden;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod gpu_residency;
mod groups;
mod growth;
mod hierarchy;
mod lanes;
mod limits;
mod links;
mod moving_up;
mod orders;
mod placement;
mod presence;
mod pricing;
mod random_worlds;
mod replays;
mod rest;
mod scenarios;
mod seam;
mod settling;
mod snapshots;
mod speed;
mod stage;
mod standoffs;
mod teams;
mod upgrades;
mod upheaval;
mod ways;

use throng_tests::dice;

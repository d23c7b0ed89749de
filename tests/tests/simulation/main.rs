//! The simulation through its public API. Nearly every tick here is judged by the referee.
//!
//! `THRONG_SEEDS=1000..2000` runs the seeded tests on those seeds instead of their own few.

mod bodies;
mod chaos;
mod classes;
mod commands;
mod determinism;
mod dice;
mod edits;
mod goals;
mod groups;
mod limits;
mod links;
mod orders;
mod presence;
mod pricing;
mod random_worlds;
mod settling;
mod speed;
mod stage;
mod standoffs;
mod teams;

//! Spatial queries against brute force, the rules of upkeep, and games' columns and jobs.

mod agents;
mod columns;
mod entities;
mod grid;
mod jobs;
mod oracle;
mod upkeep;

//! Cost-balanced assignment: a test for each rule, and properties of random worlds.

mod costs;
mod dealing;
mod groups;
mod input;
mod pinning;
mod properties;
mod reports;
mod scene;

//! Paths, sight, regions, areas and previews, against a model of the world.

mod areas;
mod cut_off;
mod distance_maps;
mod model;
mod paths;
mod purity;
mod sight;
mod strategies;
mod waypoints;

//! Plain values and containers. Nothing here knows of a simulation.

pub(crate) mod clone;
pub(crate) mod codec;
pub(crate) mod cow;
pub(crate) mod direction;
pub(crate) mod error;
pub(crate) mod geometry;
pub(crate) mod grid;
pub(crate) mod hash;
pub(crate) mod id_map;
pub(crate) mod ids;
pub(crate) mod lru_cache;
pub(crate) mod map;
pub(crate) mod processors;
pub(crate) mod search;
pub(crate) mod simd;
pub(crate) mod slot;
pub(crate) mod strong_components;
pub(crate) mod union_find;

pub(crate) use throng_primitives::{STEP_COST, morton, prefetch, step_cost};

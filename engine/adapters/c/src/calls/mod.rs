//! The exported functions, by topic, each file with the types that only it needs.
//!
//! The header shows `In<T>` as `const T *`, `Out<T>` as `T *` and `Choice<T>` as `T`. A call checks its outputs before
//! it changes anything.

mod agents;
mod areas;
mod assignment;
mod building;
mod combat;
mod entities;
mod formations;
mod general;
mod machine;
mod orders;
mod packets;
mod paths;
mod replays;
pub mod seam;
mod smoothing;
mod snapshots;
mod space;
mod tick;
mod world;

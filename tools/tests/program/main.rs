//! The `throng` program, run as a user runs it.

mod bad_input;
mod bench;
mod compatibility;
mod crowds;
mod damage;
mod formats;
mod outputs;
mod saves;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(all(feature = "view", target_os = "linux"))]
mod view;
mod workspace;

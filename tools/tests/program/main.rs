//! The `throng` program, run as a user runs it.

mod bad_input;
mod bench;
mod compatibility;
mod crowds;
mod damage;
mod formats;
mod groups;
#[cfg(target_os = "linux")]
mod losses;
mod outputs;
#[cfg(target_os = "linux")]
mod process;
mod saves;
#[cfg(feature = "tiled")]
mod tiled;
#[cfg(all(feature = "view", target_os = "linux"))]
mod view;
mod workspace;

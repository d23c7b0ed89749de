//! The room router, through its public API.

mod edits;
mod locks;
mod memory;
mod model;
mod oracle;
mod rebuilds;
mod saves;
mod scenes;
mod walkers;

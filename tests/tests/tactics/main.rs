//! Tactical assignment and the local move resolver, against naive versions of their rules.

mod assignment;
mod cases;
mod exact;
mod moves;
mod warm;

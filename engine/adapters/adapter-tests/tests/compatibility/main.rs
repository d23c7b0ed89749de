//! A small program for each adapter.
//!
//! **What a release has shipped here is never edited, only added to.** A change that breaks one of these breaks games.

mod bevy;
mod flecs;
mod hecs;

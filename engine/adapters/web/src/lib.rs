//! throng for JavaScript, on one thread and the CPU. `build.sh` packs it for npm, and its comments become those of the types.

#![allow(missing_debug_implementations, reason = "no Rust program sees these types")]

mod arguments;
mod commands;
mod input;
mod map;
mod output;
mod poses;
mod queries;
mod saves;
mod simulation;

use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen(start, private)]
fn start() {
    // A panic would otherwise be the error "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("a bug in throng: {panic}"))));
}

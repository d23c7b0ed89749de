//! throng beside other crates, on the same inputs in one run. It ends with a table of ratios.
//!
//! Before anything is timed, the answers are compared wherever the work is the same.

mod avoidance;
mod fields;
mod labels;
mod race;
mod searches;
mod sort;

use race::Races;
use throng_benches::scenes::MapScene;

fn main() {
    let mut races = Races::new();
    for scene in MapScene::all() {
        searches::run(&mut races, &scene);
        fields::run(&mut races, &scene);
        labels::run(&mut races, &scene);
    }
    sort::run(&mut races);
    avoidance::run(&mut races);
    races.finish();
}

//! 10,000 agents on endless errands, each to a goal of its own, with four moves and on one thread.

use std::path::Path;
use std::time::Instant;

use throng::scenario::Scenario;

use crate::{arrivals_a_tick, geometric_mean, maps};

const LARGE_BUDGET: &str = "route_budget = 2048\nroute_memory = 2048";

/// Arrivals a tick, and milliseconds a tick.
fn run(map: &str, ticks: u32, settings: &str) -> (f64, f64) {
    let seed = std::env::var("THRONG_SEED").unwrap_or("0".to_owned());
    let crowd = "agents = 10000\nmoves = 4\ngoals = 'each'\nbackend = 'cpu'\nthreads = 1";
    let text = format!("{crowd}\nseed = {seed}\nticks = {ticks}\n{settings}\n{map}");
    let (runner, began) = (Scenario::parse(&text).unwrap().start().unwrap(), Instant::now());
    (arrivals_a_tick(runner), began.elapsed().as_secs_f64() * 1e3 / f64::from(ticks))
}

/// The published figures are from Table IV of Jiang et al., "Deploying Ten Thousand Robots", ICRA 2025. A map with a star
/// stands in for one of its kind and size.
pub fn against_published(data: &Path) {
    let file = |name: &str| format!("map_file = '{}.map'", data.join(name).display());
    let rows = [
        ("warehouse_large", file("lifelong/warehouse_large"), 3200, [19.39, 27.78, 42.24]),
        ("Berlin_1_256", file("lifelong/Berlin_1_256"), 2500, [15.09, 27.03, 30.52]),
        ("random_256_20", file("lifelong/random_256_20"), 2500, [29.08, 33.64, 44.37]),
        ("Sorting centre *", maps::shelves([500, 140], [1, 1], 1), 3200, [32.44, 36.89, 43.98]),
        ("Paris_1_256 *", file("crowds/Paris_1_256"), 2500, [15.43, 27.51, 31.00]),
        ("Random, 10% walls *", maps::scattered(256, 10, 1), 2500, [46.51, 45.62, 53.74]),
    ];
    println!("Lifelong: arrivals a tick, their share of the best published, and ms a tick");
    println!("  {:<24}{:>7}{:>7}{:>7}{:>21}{:>21}", "", "PIBT", "Guided", "Best", "Defaults", "Budget of 2,048");
    let shares = rows.map(|(name, map, ticks, [pibt, guided, best])| {
        print!("  {name:<24}{pibt:7.2}{guided:7.2}{best:7.2}");
        let shares = ["", LARGE_BUDGET].map(|settings| {
            let (rate, tick_ms) = run(&map, ticks, settings);
            print!("{rate:9.2}{:6.2}{tick_ms:6.1}", rate / best);
            rate / best
        });
        println!();
        shares
    });
    let [default, large] = [0, 1].map(|column| geometric_mean(&shares.map(|row| row[column])));
    println!("  {:<45}{default:15.2}{large:21.2}", "Geometric mean");
}

/// Other aisles and sizes than the published maps have.
pub fn on_generated_maps() {
    println!("Generated maps: arrivals a tick, and ms a tick");
    println!("  {:<32}{:>15}{:>15}{:>15}", "", "Defaults", "Unpriced", "Rules 1");
    for (name, map) in [
        ("Shelves 10x2, aisles 1, 300x220", maps::shelves([300, 220], [10, 2], 1)),
        ("Shelves 10x2, aisles 2, 340x164", maps::shelves([340, 164], [10, 2], 2)),
        ("Shelves 3x24, aisles 1, 330x330", maps::shelves([330, 330], [3, 24], 1)),
        ("Chutes 2x2, aisles 1, 260x260", maps::shelves([260, 260], [2, 2], 1)),
        ("Random, 25% walls, 320x320", maps::scattered(320, 25, 2)),
        ("The built-in city, 320x320", "city = 320".to_owned()),
    ] {
        print!("  {name:<32}");
        for settings in ["", "congestion = 'off'", "rules = 1"] {
            let (rate, tick_ms) = run(&map, 2000, settings);
            print!("{rate:9.2}{tick_ms:6.1}");
        }
        println!();
    }
}

//! Single calls that must find free tiles for a whole crowd, on open ground and in the built-in city.

use std::time::Instant;

use throng::{Agent, Backend, Edit, Map, Occupied, Rect, Simulation, Team, Tile};

const MIDDLE: Tile = Tile::new(512, 512, 0);

/// The square around the middle that has about so many tiles.
fn square(tile_count: usize) -> Rect {
    let reach = tile_count.isqrt() as i32 / 2;
    Rect::new(MIDDLE.offset(-reach, -reach), MIDDLE.offset(reach, reach))
}

fn main() {
    let maps = [("open", Map::new(1024, 1024, 1).unwrap()), ("city", throng::scenario::city())];
    for ((name, map), count) in maps.iter().flat_map(|map| [(map, 10_000), (map, 100_000)]) {
        let time = |what: &str, standing: &[Agent], call: &dyn Fn(&mut Simulation)| {
            let mut sim = Simulation::builder_for(map).backend(Backend::Cpu).build().unwrap();
            sim.spawn_all(standing.to_vec()).unwrap();
            let began = Instant::now();
            call(&mut sim);
            println!("{name}, {count:>6}, {what:<28} {:8.1?}", began.elapsed());
        };
        time("one by one near a gate", &[], &|sim| {
            (0..count).for_each(|_| _ = sim.spawn(Agent::near(MIDDLE)).unwrap())
        });
        let quarter: Vec<_> = square(count / 4).tiles().collect();
        // The multiplier is prime, so this visits the square's tiles in a scattered order.
        let scattered = (0..count).map(|index| Agent::near(quarter[index * 7919 % quarter.len()]));
        time("scattered over a small square", &[], &|sim| _ = sim.spawn_all(scattered.clone()).unwrap());
        let is_floor = |&tile: &Tile| !map.terrain(tile).unwrap().is_wall();
        let floor: Vec<_> = square(count).tiles().filter(is_floor).map(Agent::at).collect();
        let build_over =
            |sim: &mut Simulation| sim.edit(square(count).tiles().map(Edit::block), Occupied::Evict).unwrap();
        time("built over", &floor, &build_over);
        let line = Rect::new((square(count).low().x - 1, 0), (square(count).low().x - 1, 1023));
        let enemies = line.tiles().filter(is_floor).map(|tile| Agent::at(tile).team(Team::new(1)));
        time("built over, beside enemies", &floor.iter().cloned().chain(enemies).collect::<Vec<_>>(), &build_over);
        for (what, site) in
            [("one tile of it built over", square(1)), ("a quarter of it built over", square(count / 4))]
        {
            time(what, &floor, &|sim| sim.edit(site.tiles().map(Edit::block), Occupied::Evict).unwrap());
        }
    }
}

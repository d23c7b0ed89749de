//! Compares a snapshot's fields with what the public API says. Lengths alone would let two fields trade names.

use std::fmt::Debug;

use throng::spatial::{Entity, Fixed, Point};
use throng::{AgentId, ClassId, EntityId, Fence, Key, Simulation, Status, Team, Tile};

use crate::reader::chunk_position;
use crate::value::Value;

pub fn compare(body: &Value, sim: &Simulation) {
    assert_eq!(body["settings.tick"].number::<u64>(), sim.tick());
    assert_eq!(body["routing.budget"].number::<u32>(), sim.route_budget());
    assert_names(&body["congestion.pricing"], sim.pricing());
    compare_world(body, sim);
    compare_agents(body, sim);
    compare_entities(body, sim);
}

/// Requires the page and Rust to have the same name for a variant, apart from its case.
#[track_caller]
pub fn assert_names(ours: &Value, theirs: impl Debug) {
    let theirs: String = format!("{theirs:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    assert_eq!(ours.variant().replace('_', "").to_lowercase(), theirs.to_lowercase());
}

pub fn tile(value: &Value) -> Tile {
    Tile::new(value["x"].number(), value["y"].number(), value["z"].number())
}

fn indexed_tile(body: &Value, index: u32) -> Tile {
    let [column, row, layer] = chunk_position(&body["grid"], index / 1024);
    Tile::new((column * 32 + index % 32) as i32, (row * 32 + index / 32 % 32) as i32, layer as i32)
}

/// A few tiles of a chunk that lie in the world, each with its place in an array of 1,024.
fn some_tiles(body: &Value, sim: &Simulation, chunk: u32) -> impl Iterator<Item = (usize, Tile)> {
    let tiles = (0..1024).step_by(7).map(move |local| (local as usize, indexed_tile(body, chunk * 1024 + local)));
    tiles.filter(|&(_, tile)| sim.bounds().contains(tile))
}

fn compare_world(body: &Value, sim: &Simulation) {
    let (grid, world) = (&body["grid"], &body["world"]);
    let size = ["width", "height", "layers"].map(|side| grid[side].number::<u32>());
    assert_eq!((size, world["revision"].number()), ([sim.width(), sim.height(), sim.layers()], sim.revision()));
    assert_names(&grid["moves"], sim.moves());
    for (chunk, ground) in (0..).zip(world["ground"].items()) {
        for (local, at) in some_tiles(body, sim, chunk) {
            let ground = ground.get("all").unwrap_or_else(|| &ground["tiles"].items()[local]);
            let flags = [sim.is_opaque(at), sim.door(at).map(|key| key.is_some()), sim.is_marked(at)];
            let flags = flags.into_iter().rfold(0, |bits, flag| bits << 1 | u8::from(flag.unwrap()));
            assert_eq!(
                ["terrain", "cost", "paint", "flags"].map(|name| ground[name].number::<u8>()),
                [sim.terrain(at).unwrap().get(), sim.cost(at).unwrap(), sim.paint(at).unwrap(), flags]
            );
        }
    }
    for door in world["doors"].items() {
        assert_eq!(sim.door(indexed_tile(body, door["at"].number())), Ok(Some(Key::new(door["key"].number()))));
    }
    for link in world["links"].items() {
        let [from, to] = ["from", "to"].map(|end| indexed_tile(body, link[end].number()));
        assert!(sim.links(from).unwrap().any(|it| it == (to, link["cost"].number())));
    }
    if let Some(pages) = world.get("fences") {
        compare_fences(body, pages.items(), sim);
    }
    let prices = &body["congestion.prices"];
    for (chunk, page) in prices["priced"].items().iter().zip(prices["pages"].items()) {
        for (local, at) in some_tiles(body, sim, chunk.number()) {
            let theirs = sim.prices(at).unwrap();
            assert_eq!(page.items()[local].bytes(), [theirs.east, theirs.south, theirs.west, theirs.north]);
        }
    }
}

fn compare_fences(body: &Value, pages: &[Value], sim: &Simulation) {
    let mut barred = Vec::new();
    for page in pages {
        for (index, &edges) in (page["chunk"].number::<u32>() * 1024..).zip(page["edges"].bytes()) {
            let at = indexed_tile(body, index);
            for (bits, next) in [(edges % 16, at.offset(1, 0)), (edges / 16, at.offset(0, 1))] {
                let kind = match bits {
                    3 => Fence::ThinWall,
                    7 => Fence::Window,
                    _ => Fence::OneWay,
                };
                barred.extend((bits & 1 != 0).then_some((at, next, kind)));
                barred.extend((bits & 2 != 0).then_some((next, at, kind)));
            }
        }
    }
    let theirs: Vec<_> = sim.fences(sim.bounds()).collect();
    assert!(barred.len() == theirs.len() && barred.iter().all(|fence| theirs.contains(fence)), "{barred:?}");
}

fn compare_agents(body: &Value, sim: &Simulation) {
    for (id, entry) in (0..).map(AgentId::new).zip(body["crowd.agents"].items()) {
        assert_eq!(entry.variant() != "gone", sim.contains(id));
        let Some(agent) = entry.get("agent") else { continue };
        if entry.variant() == "parked" {
            assert_eq!(sim.status(id), Ok(Status::Parked));
        } else {
            assert_eq!(sim.position(id), Ok(indexed_tile(body, agent["at"].number())));
            assert_names(&agent["status"], sim.status(id).unwrap());
        }
        assert_eq!(sim.priority(id), Ok(agent["priority"].number()));
        assert_eq!(sim.speed(id).unwrap().tiles_per_tick(), 65_536.0 / f64::from(agent["speed"].number::<u32>()));

        let profile = &body["profiles"].items()[agent["profile"].number::<usize>()];
        let keys: Vec<_> = profile["keys"].items().iter().map(|key| Key::new(key.number())).collect();
        assert_eq!(sim.class(id), Ok(ClassId::new(profile["class"].number())));
        assert_eq!((sim.team(id), sim.keys(id)), (Ok(Team::new(profile["team"].number())), Ok(&keys[..])));

        if let (Some(key), Ok(Some(theirs))) = (agent["goal"].present(), sim.goal(id)) {
            let slot = &body["routing.goals.slots"].items()[key["index"].number::<usize>()];
            assert_eq!(slot["generation"], key["generation"]);
            assert_names(&slot["entry.goal.place"], theirs.place());
            assert_eq!(slot["entry.goal.range"].number::<u8>(), theirs.range());
            assert_eq!(slot["entry.goal.flees"], Value::Bool(theirs.flees()));
        }
    }
    for steered in body.get("orders").map_or(&[][..], |orders| orders["steered"].items()) {
        // The API hides one that has left the board since the last tick.
        let opponent = steered["opponent"].present().map(|id| AgentId::new(id.number()));
        let opponent = opponent.filter(|&id| sim.status(id).is_ok_and(|status| status != Status::Parked));
        assert_eq!(sim.combat().opponent(AgentId::new(steered["agent"].number())), Ok(opponent));
    }
}

fn compare_entities(body: &Value, sim: &Simulation) {
    let point = |value: &Value| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| Fixed::from_bits(value[axis].number()));
        Point { x, y, z }
    };
    assert_eq!(body["entities.by_id"].items().len(), sim.entities().len());
    for entry in body["entities.by_id"].items() {
        let ours = Entity::at(point(&entry["entity.position"]))
            .half_extents(point(&entry["entity.half_extents"]))
            .team(Team::new(entry["entity.team"].number()))
            .categories(entry["entity.categories"].number());
        assert_eq!(sim.entities().get(EntityId::new(entry["id"].number())), Some(ours));
    }
}

//! A whole game: creeps walk a maze of towers, which may never close their way.

use throng::spatial::Filter;
use throng::{Agent, AgentId, Edit, Event, Goal, Occupied, Rect, Simulation, Speed, Team, Tile};

use crate::Result;

const FIELD: &str = "
    ....................
    ....#...............
    ....#.......#.......
    ............#.......
    ....................";

const CREEPS: Team = Team::new(1);
const WAVE: usize = 30;

#[test]
fn every_creep_is_shot_or_gets_through() -> Result {
    let mut sim = Simulation::from_ascii(FIELD)?;
    let base = sim.add_goal(Goal::rect(Rect::new((19, 0), (19, 4))))?;
    let health = sim.add_column::<AgentId, u8>("health", 16)?;
    let creep = Agent::near((0, 2)).team(CREEPS).speed(Speed::ratio(1, 2)?).order(base);

    let mut towers: Vec<Tile> = Vec::new();
    for site in Rect::new((8, 0), (8, 4)).tiles() {
        if sim.would_cut_off([Edit::block(site)])?.is_empty() {
            sim.edit([Edit::block(site)], Occupied::Refuse)?;
            towers.push(site);
        }
    }
    assert_eq!(towers.len(), 4, "the fifth would close the way");

    let (mut spawned, mut shot, mut through) = (0, 0, 0);
    while sim.tick() < 1000 && shot + through < WAVE {
        if spawned < WAVE && sim.tick() % 3 == 0 {
            sim.spawn(creep.clone())?;
            spawned += 1;
        }
        sim.step();

        let arrivals = sim.events().iter().filter(|event| matches!(event, Event::Arrived { .. }));
        let arrivals: Vec<_> = arrivals.map(Event::agent).collect();
        through += arrivals.len();
        sim.despawn_all(arrivals)?;

        for tower in &towers {
            let Some(&target) = sim.agents().filter(Filter::team(CREEPS)).within(tower, 3).first() else { continue };
            match sim.read(health, target)? - 1 {
                0 => sim.despawn(target).map(|()| shot += 1)?,
                left => sim.write(health, target, left)?,
            }
        }
    }
    assert!(shot > 0 && through > 0, "{shot} were shot, and {through} got through");
    assert_eq!((shot + through, sim.agent_count()), (WAVE, 0));
    Ok(())
}

//! A whole game: a house of two floors, with stairs and a locked bedroom.

use throng::{Agent, Edit, Event, Goal, Key, Map, Occupied, Simulation, Status};

use crate::{Result, settle};

const DOWNSTAIRS: &str = "
    ##########
    #....#...#
    #........#
    #....#...#
    ##########";

const UPSTAIRS: &str = "
    ##########
    #..#.....#
    #........#
    #..#.....#
    ##########";

const HOUSE_KEY: Key = Key::new(0);
const BEDROOM_KEY: Key = Key::new(1);

#[test]
fn a_guest_gets_upstairs_once_given_the_key() -> Result {
    let mut sim = Simulation::builder_for(&Map::from_layers([DOWNSTAIRS, UPSTAIRS])?).build()?;
    let fittings =
        [Edit::stairs((8, 1, 0), (8, 1, 1), 3), Edit::door((5, 2), HOUSE_KEY), Edit::door((3, 2, 1), BEDROOM_KEY)];
    sim.edit(fittings, Occupied::Refuse)?;

    let owner = sim.spawn(Agent::at((1, 1)).keys([HOUSE_KEY, BEDROOM_KEY]))?;
    let guest = sim.spawn(Agent::at((1, 3)).keys([HOUSE_KEY]))?;
    sim.order_all([(owner, Goal::tile((1, 1, 1))), (guest, Goal::tile((1, 3, 1)))])?;
    settle(&mut sim);
    assert_eq!([sim.status(owner)?, sim.status(guest)?], [Status::Arrived, Status::Unreachable]);

    sim.set_keys(guest, [HOUSE_KEY, BEDROOM_KEY])?;
    let events = settle(&mut sim);
    assert!(events.iter().any(|event| matches!(event, Event::Resumed { agent, .. } if *agent == guest)));
    assert_eq!(events.last().map(Event::to_string).as_deref(), Some("agent 1 arrived at (1, 3, 1)"));
    assert_eq!(sim.status(guest)?.to_string(), "arrived");
    Ok(())
}

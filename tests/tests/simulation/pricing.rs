//! Congestion prices, and the layers that a game adds.

use throng::{Agent, Command, Edit, Goal, Map, Moves, Occupied, Pricing, Rect, Status, Swaps, Team, Tile, TilePrices};
use throng_tests::referee::Profile;

use crate::stage::{BLOCK, BOTH_MOVES, Stage, ascii, builder, floor};

fn priced(map: &Map, moves: Moves, pricing: Pricing) -> Stage {
    Stage::with(map, Swaps::Never, builder(map).moves(moves).pricing(pricing))
}

fn jam(stage: &mut Stage, area: Rect, ticks: u64) {
    for _ in 0..ticks {
        stage.sim.add_congestion(area.tiles().map(|tile| (tile, 60))).unwrap();
        stage.step();
    }
}

#[test]
fn the_classic_price_counts_the_agents_beside_a_tile_up_to_three() {
    let mut stage = priced(&floor(40, 40), Moves::Four, Pricing::Classic);
    let crowd = stage.fill(Rect::new((30, 30), (33, 32)), |agent| agent);
    // Prices stand still while nobody wants to move.
    let flyer = Profile { flies: true, ..Default::default() };
    stage.spawn_as(&flyer, Agent::at((0, 0)).order(Goal::tile((39, 0))));
    stage.run(8);
    for tile in stage.sim.bounds().tiles() {
        let near = stage.tiles(&crowd).iter().filter(|at| (at.x - tile.x).abs() + (at.y - tile.y).abs() <= 1).count();
        let TilePrices { east, south, west, north, .. } = stage.sim.prices(tile).unwrap();
        assert_eq!([east, south, west, north], [12 * near.min(3) as u8; 4], "on {tile}");
        assert_eq!(stage.sim.cost(tile), Ok(1));
    }
}

#[test]
fn a_stream_makes_the_opposite_heading_dear() {
    let mut stage = priced(&floor(120, 1), Moves::Four, Pricing::Averaged);
    stage.fill(Rect::new((0, 0), (39, 0)), |agent| agent.order(Goal::rect(Rect::new((80, 0), (119, 0)))));
    stage.run(35);
    let prices = stage.sim.prices((42, 0)).unwrap();
    assert!(prices.west > prices.north && prices.north >= prices.east, "{prices:?}");
    assert_eq!(stage.sim.prices((110, 0)), Ok(TilePrices::default()));
}

#[test]
fn no_price_closes_the_only_way_or_slows_a_step() {
    let mut stage = priced(&floor(30, 1), Moves::Four, Pricing::Averaged);
    let all = stage.sim.bounds();
    jam(&mut stage, all, 40);
    assert!(stage.sim.prices((9, 0)).unwrap().east > 100);
    let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((29, 0))));
    jam(&mut stage, all, 29);
    assert_eq!((stage.status(agent), stage.sim.cost((9, 0))), (Status::Arrived, Ok(1)));
}

#[test]
fn turning_pricing_off_restores_the_unpriced_route() {
    let mut stage = priced(&floor(90, 3), Moves::Four, Pricing::Averaged);
    (0..90).filter(|x| ![9, 19].contains(x)).for_each(|x| stage.edit((x, 1), BLOCK));
    // One who has arrived keeps the goal's field alive, so that it must be refreshed and not just made anew.
    let (goal, short_way) = (Goal::tile((89, 0)), Rect::new((10, 0), (18, 0)));
    stage.spawn(Agent::at((89, 0)).order(goal.clone()));
    for (pricing, row) in [(Pricing::Off, 0), (Pricing::Averaged, 2), (Pricing::Off, 0)] {
        stage.sim.set_pricing(pricing);
        let agent = stage.spawn(Agent::at((0, 0)).order(goal.clone()));
        jam(&mut stage, short_way, 14);
        assert_eq!(stage.at(agent).y, row);
        assert_eq!(stage.sim.prices((12, 0)) == Ok(TilePrices::default()), pricing == Pricing::Off);
        jam(&mut stage, short_way, 14);
    }
}

#[test]
fn a_crowd_spreads_over_parallel_gates() {
    for (moves, has_own_goals) in BOTH_MOVES.into_iter().zip([false, true]) {
        let outcome = |pricing| {
            let mut stage = priced(&floor(64, 64), moves, pricing);
            (0..64).filter(|y| ![18, 32, 46].contains(y)).for_each(|y| stage.edit((30, y), BLOCK));
            let goal = |at: Tile| match has_own_goals {
                true => Goal::tile((62 - at.x, at.y)),
                false => Goal::rect(Rect::new((40, 28), (63, 36))),
            };
            let starts = Rect::new((0, 28), (19, 36)).tiles();
            let mut crowd: Vec<_> = starts.map(|at| stage.spawn(Agent::at(at).order(goal(at)))).collect();
            let mut aside = 0;
            while !crowd.is_empty() && stage.tick() < 600 {
                stage.step();
                let through: Vec<_> = crowd.extract_if(.., |agent| stage.at(*agent).x > 30).collect();
                aside += stage.tiles(&through).iter().filter(|at| (at.y - 32).abs() > 1).count();
                stage.apply(Command::Despawn(through)).unwrap();
            }
            (stage.tick(), aside)
        };
        let [off, on] = [Pricing::Off, Pricing::Averaged].map(outcome);
        assert!(on.0 < off.0 && on.1 > off.1, "ticks, and agents by side gates: {on:?}, and unpriced {off:?}");
    }
}

#[test]
fn danger_and_preference_steer_only_their_own_team() {
    let (timid, bold) = (Team::new(1), Team::new(2));
    for (row, quarter_steps) in [(0, 8), (2, -2)] {
        let mut stage = Stage::new(&ascii("............ .##########. ............"), Moves::Four);
        let edits = Rect::new((1, row), (10, row)).tiles().map(|tile| Edit::danger(tile, timid, quarter_steps));
        stage.sim.edit(edits, Occupied::Refuse).unwrap();
        for (team, ticks) in [(timid, 15), (bold, 11)] {
            let agent = stage.spawn(Agent::at((0, 0)).team(team).order(Goal::tile((11, 0))));
            assert_eq!(stage.until(20, |stage| stage.status(agent) == Status::Arrived), ticks);
            stage.apply(Command::Despawn(vec![agent])).unwrap();
        }
    }
}

#[test]
fn a_flyer_goes_straight_over_a_crowd() {
    let mut stage = Stage::new(&floor(60, 40), Moves::Eight);
    stage.fill(Rect::new((20, 14), (40, 26)), |agent| agent.order(Goal::tile((30, 20)).within(30)));
    stage.spawn(Agent::at((0, 0)).order(Goal::tile((59, 0))));
    stage.run(40);
    assert!(stage.sim.prices((30, 20)).unwrap().east > 0);
    let profile = Profile { flies: true, ..Default::default() };
    let flyer = stage.spawn_as(&profile, Agent::at((0, 20)).order(Goal::tile((59, 20))));
    assert!(stage.walk(flyer, 59).iter().all(|tile| tile.y == 20));
}

#[test]
fn a_slow_stream_gets_the_same_prices_as_many_times_more_slowly() {
    let stream = |ticks_per_step: u32| {
        let mut stage = priced(&floor(250, 1), Moves::Four, Pricing::Averaged);
        let walker = Profile { speed: 1.0 / f64::from(ticks_per_step), ..Default::default() };
        for x in 0..100 {
            stage.spawn_as(&walker, Agent::at((x, 0)).order(Goal::rect(Rect::new((150, 0), (249, 0)))));
        }
        let mut prices = Vec::new();
        for _ in 0..48 * ticks_per_step {
            stage.step();
            prices.push(stage.sim.prices((100, 0)).unwrap().west);
        }
        prices.dedup();
        (prices.len(), prices[prices.len() - 1])
    };
    let ((changes, price), (slow_changes, slow_price)) = (stream(1), stream(8));
    assert!(price > 12 && price.abs_diff(slow_price) <= price / 8, "{price} and {slow_price}");
    assert!(changes.abs_diff(slow_changes) <= 3, "{changes} and {slow_changes}");
}

#[test]
fn a_slow_crowd_hears_of_a_new_wall_as_soon_as_a_quick_one() {
    let ticks_to_turn = |speed: f64, wall_tick: u64| {
        let mut stage = priced(&floor(512, 512), Moves::Four, Pricing::Averaged);
        let (walker, goal) = (Profile { speed, ..Default::default() }, Goal::tile((500, 256)));
        // They are scattered, and too many to go straight, so they share a field of the world.
        let mut spawn =
            |at: i32| stage.spawn_as(&walker, Agent::at((at % 3 * 40, (250 + 25 * at) % 500)).order(goal.clone()));
        let agents: Vec<_> = (0..20).map(&mut spawn).collect();
        stage.run(wall_tick);
        let wall = Rect::new((400, 1), (400, 511)).tiles().map(Edit::block);
        stage.sim.edit(wall, Occupied::Refuse).unwrap();
        let mut has_turned = |_: &u32| {
            stage.sim.step();
            stage.sim.route_steps(agents[0], (390, 256)).unwrap().any(|step| step == Tile::new(390, 255, 0))
        };
        (1..200).find(&mut has_turned)
    };
    for wall_tick in [150, 170] {
        for speed in [1.0, 0.05] {
            let ticks = ticks_to_turn(speed, wall_tick);
            assert!(ticks.is_some_and(|ticks| ticks <= 12), "{ticks:?} ticks at speed {speed}, from tick {wall_tick}");
        }
    }
}

#[test]
fn a_large_body_at_rest_is_dear_on_all_its_tiles() {
    let mut stage = priced(&floor(32, 32), Moves::Four, Pricing::Averaged);
    stage.spawn_as(&Profile { size: 4, ..Default::default() }, Agent::at((10, 10)));
    stage.spawn(Agent::at((0, 0)).order(Goal::tile((31, 0))));
    stage.run(20);
    let price = |tile: Tile| stage.sim.prices(tile).unwrap().east;
    assert!(Rect::new((10, 10), (13, 13)).tiles().all(|tile| price(tile) > 12) && price(Tile::new(14, 10, 0)) == 0);
}

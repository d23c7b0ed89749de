//! Short games under version 2 of the rules, which between them fill the sections of a snapshot.

use throng::spatial::{Aabb, Entity, Tier};
use throng::{
    Agent, AgentId, Attack, Backend, Builder, Class, Command, Edit, EntityId, Executor, Formation, Goal, GroupOrder,
    GroupSpeed, Key, Map, Moves, Occupied, Order, Pricing, Rect, Rules, Simulation, Speed, Swaps, Team, Terrain, Tile,
    WhenBlocked,
};

/// Is shown the game at each moment that is worth a snapshot.
type Look<'a> = &'a mut dyn FnMut(&Simulation);

pub const ALL: [fn(Look<'_>); 6] = [village, corridor, battle, detour, scouts, migration];

const BLUE: Team = Team::new(200);

fn builder(map: &Map) -> Builder<'_> {
    Simulation::builder_for(map).rules(Rules::V2).backend(Backend::Cpu).executor(Executor::serial())
}

/// Pillars stand so close that no line is clear, and every route needs a field or a table.
fn pillars(width: i32, height: i32) -> Map {
    let mut map = Map::new(width as u32, height as u32, 1).unwrap();
    for tile in Rect::new((0, 0), (width - 1, height - 1)).tiles().filter(|tile| tile.x % 4 == 3 && tile.y % 4 == 3) {
        map.set_terrain(tile, Terrain::WALL).unwrap();
    }
    map
}

/// Looks first before the ticks, while the latest commands are still to be acted on.
fn play(sim: &mut Simulation, looks: u32, ticks_apart: u32, look: Look<'_>) {
    look(sim);
    for _ in 0..looks {
        (0..ticks_apart).for_each(|_| sim.step());
        look(sim);
    }
}

fn edit(sim: &mut Simulation, edits: impl IntoIterator<Item = Edit>) {
    sim.edit(edits, Occupied::Evict).unwrap();
}

/// One of everything that a world, an agent or an entity can have.
fn village(look: Look<'_>) {
    let map = Map::new(70, 40, 2).unwrap();
    let mut sim = builder(&map).when_blocked(WhenBlocked::GiveUp { after_ticks: 300 }).build().unwrap();
    let pen = Rect::new((60, 30), (62, 32)).tiles().filter(|&tile| tile != Tile::new(61, 31, 0));
    edit(&mut sim, pen.map(Edit::block));
    edit(&mut sim, [Edit::stairs((9, 9, 0), (9, 9, 1), 200), Edit::door((7, 0), Key::new(300))]);
    edit(&mut sim, [Edit::danger((3, 3), BLUE, -100), Edit::paint((14, 0), 9), Edit::opaque((21, 0), true)]);
    edit(&mut sim, [Edit::thin_wall((31, 5), (32, 5)), Edit::window((4, 31), (4, 32)), Edit::fence((6, 6), (5, 6))]);

    let twin = sim.add_class(Class::new()).unwrap();
    let beat = vec![Goal::tile((1, 20)).into(), Goal::tile((40, 20)).into()];
    let agents = [
        Agent::at((0, 0)).order(Goal::tile((20, 20, 1))).keys([Key::new(300)]).priority(200),
        Agent::at((0, 2)).order(Order::Patrol(beat)).speed(Speed::ratio(1, 2).unwrap()),
        Agent::at((0, 4)).order(Goal::tile((61, 31))).class(twin),
        Agent::at((50, 30)).order(Goal::tile((61, 31)).approach()).team(BLUE),
        Agent::at((0, 10)).order(Order::Hold),
        Agent::parked(),
    ];
    let agents = sim.spawn_all(agents).unwrap();
    sim.spawn_all([0, 1].map(|leader| Agent::near((0, 6)).order(Goal::agent(agents[leader])))).unwrap();
    sim.set_pushing(BLUE, Team::new(0), true);
    let arrow = sim.spawn_entity(Entity::at((5, 6)).half_extents((1, 2)).team(BLUE).categories(0x8001)).unwrap();
    let column = sim.add_column::<EntityId, u32>("damage", 1).unwrap();
    sim.write(column, arrow, 7).unwrap();
    sim.set_tier(Aabb::new((0, 0), (9, 9)), Tier::Dormant).unwrap();
    play(&mut sim, 10, 3, look);

    // One who is evicted from the midst of a crowd shoves others aside.
    sim.spawn_all(vec![Agent::near((50, 10)); 81]).unwrap();
    edit(&mut sim, [Edit::block((50, 10))]);
    sim.despawn(agents[1]).unwrap();
    sim.order(agents[0], Order::Pause).unwrap();
    edit(&mut sim, [Edit::block((0, 10)), Edit::remove_fence((6, 6), (5, 6)), Edit::open((60, 31))]);
    play(&mut sim, 3, 1, look);
}

/// Two files meet where only a joint plan gets them past each other.
fn corridor(look: Look<'_>) {
    let map = Map::from_ascii("####.####\n.........\n#########").unwrap();
    let mut sim = builder(&map).moves(Moves::Four).swaps(Swaps::Never).build().unwrap();
    let walker = |from, to| Agent::at((from, 1)).order(Goal::tile((to, 1)));
    sim.spawn_all([walker(0, 8), walker(8, 0), Agent::at((6, 1))]).unwrap();
    play(&mut sim, 60, 1, look);
}

/// A wedge and a pack march on an army that hunts them.
fn battle(look: Look<'_>) {
    let mut sim = builder(&Map::new(96, 48, 1).unwrap()).build().unwrap();
    let attack = Attack::within(8).range(2).in_sight();
    let mut army = |at, team| sim.spawn_all(vec![Agent::near(at).team(team); 20]).unwrap();
    let (wedge, pack, hunters) = (army((8, 12), Team::new(0)), army((8, 36), Team::new(0)), army((60, 20), BLUE));
    sim.set_hostility(BLUE, Team::new(3), false).unwrap();
    let order = GroupOrder::new(wedge.clone(), (80, 20)).formation(Formation::Wedge).speed(GroupSpeed::Matched);
    sim.order_group(order.attack(attack)).unwrap();
    sim.order_group(GroupOrder::new(wedge.clone(), (8, 12)).queued()).unwrap();
    sim.move_group(pack, (80, 40), GroupSpeed::Own).unwrap();
    let hunt = Order::AttackMove(Goal::nearest_enemy(BLUE).into(), attack);
    sim.order_all(hunters.iter().map(|&agent| (agent, hunt.clone()))).unwrap();
    play(&mut sim, 12, 3, look);
    sim.despawn_all(wedge).unwrap();
    sim.order_all(hunters.into_iter().map(|agent| (agent, Order::Stop))).unwrap();
    play(&mut sim, 1, 1, look);
}

/// A walker has a straight line. A chaser's field lacks the way round a wall, and edits keep it in doubt about that.
fn detour(look: Look<'_>) {
    let mut sim = builder(&Map::new(256, 256, 1).unwrap()).pricing(Pricing::Off).build().unwrap();
    edit(&mut sim, Rect::new((112, 20), (112, 230)).tiles().map(Edit::block));
    sim.spawn(Agent::at((2, 10)).order(Goal::tile((250, 10)))).unwrap();
    let quarry = sim.spawn(Agent::at((116, 112))).unwrap();
    sim.spawn(Agent::at((108, 112)).order(Goal::agent(quarry))).unwrap();
    for tick in 0..6 {
        edit(&mut sim, [Edit::block((100, 100 + tick))]);
        play(&mut sim, 1, 1, look);
    }
}

/// Some go far, along swaths, and a crowd settles where four chunks meet. The budget is so small that work queues up.
fn scouts(look: Look<'_>) {
    let mut sim = builder(&pillars(384, 256)).moves(Moves::Four).pricing(Pricing::Off).route_budget(1).build().unwrap();
    for corner in [(32, 64), (64, 64), (96, 64)] {
        sim.spawn_all(vec![Agent::near(corner).order(Goal::tile(corner)); 12]).unwrap();
    }
    play(&mut sim, 4, 1, look);
    let scout = |index| Agent::at((4 * index, 0)).order(Goal::tile((380 - 20 * index, 252)));
    sim.spawn_all((0..12).map(scout)).unwrap();
    for tick in 0..8 {
        edit(&mut sim, [Edit::block((20 + tick, 20)), Edit::fence((40, 40 + tick), (41, 40 + tick))]);
        play(&mut sim, 1, 1, look);
    }
}

/// Many go to tiles of their own, so they share tables, which give way to district fields as prices rise.
fn migration(look: Look<'_>) {
    let mut sim = builder(&pillars(384, 128)).moves(Moves::Four).route_budget(512).build().unwrap();
    let tiles = Rect::new((0, 0), (39, 59)).tiles().filter(|tile| tile.x % 4 != 3);
    sim.spawn_all(tiles.map(|tile| Agent::at(tile).order(Goal::tile(tile.offset(340, 64))))).unwrap();
    play(&mut sim, 6, 7, look);
    // On the least budget, the repairs stay pending.
    sim.set_route_budget(1).unwrap();
    for round in 0..4 {
        edit(&mut sim, [Edit::block((200, 4 * round)), Edit::block((20, 20 + round))]);
        play(&mut sim, 1, 3, look);
    }
}

/// What the golden replays may lack. They are only encoded, so they need suit no game.
pub fn rare_commands() -> Vec<Command> {
    let (agent, attack, (a, b)) = (AgentId::new(300), Attack::within(200), ((1, 1), (1, 2)));
    let fences = [Edit::fence, Edit::remove_fence, Edit::thin_wall, Edit::window, Edit::remove_thin_wall];
    let orders = [Order::AttackMove(Goal::nearest_enemy(BLUE).into(), attack), Order::Engage(attack)];
    let slots = Formation::Slots(vec![(-300, 300)]);
    let formations = [Formation::Pack, Formation::Keep, Formation::Line, Formation::Box, Formation::Wedge, slots];
    let group = GroupOrder::new([agent], a).spacing(200).facing((-300, 1)).attack(attack);
    let mut commands = vec![
        Command::Edit(fences.map(|edit| edit(a, b)).into(), Occupied::Refuse),
        Command::Order(orders.map(|order| (agent, order)).into()),
        Command::SetRouteBudget(300),
        Command::SetHostility(BLUE, BLUE, true),
    ];
    commands.extend(formations.map(|formation| Command::OrderGroup(group.clone().formation(formation))));
    commands
}

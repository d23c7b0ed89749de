//! Two players fight in lockstep. They select units, march them in formation, and attack with swords and bows. Every
//! packet is checked before it is applied, and the one in which a player cheats is dropped.
//!
//! `cargo run --release -p throng --example rts`

use std::collections::BTreeMap;
use std::error::Error;

use throng::spatial::Filter;
use throng::{
    Agent, AgentId, Attack, Command, CommandKinds, Edit, Event, EventKinds, Formation, Goal, GroupOrder, Occupied,
    Order, Rect, Simulation, Smoother, Speed, Team,
};

const WIDTH: i32 = 96;
const HEIGHT: i32 = 48;
const BLUE: Team = Team::new(0);
const RED: Team = Team::new(1);
const TRADERS: Team = Team::new(2);
/// A command takes effect so many ticks after it was given, which is the time that it has to reach the peer.
const INPUT_DELAY: u64 = 3;
const RELOAD_TICKS: u64 = 4;
const LAST_TICK: u64 = 2_000;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// One player's encoded commands for one tick.
type Packet = Vec<u8>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Weapon {
    attack: Attack,
    damage: i32,
}

const SWORD: Weapon = Weapon { attack: Attack::within(10), damage: 10 };
const BOW: Weapon = Weapon { attack: Attack::within(12).range(7).in_sight(), damage: 4 };

/// What the game knows of a soldier, and the simulation does not.
struct Unit {
    weapon: Weapon,
    health: i32,
}

/// One peer's copy of the match.
struct Game {
    sim: Simulation,
    smoother: Smoother,
    units: BTreeMap<AgentId, Unit>,
    fights_begun: usize,
    packets_dropped: usize,
}

impl Game {
    fn new() -> Result<Game> {
        let mut sim = Simulation::builder(WIDTH as u32, HEIGHT as u32).events(EventKinds::ENGAGED).build()?;
        let ridge = (0..HEIGHT).filter(|y| !(21..27).contains(y)).map(|y| Edit::block((34, y)));
        sim.edit(ridge, Occupied::Refuse)?;
        // A palisade before the red bows, which they can shoot through.
        sim.edit((19..30).map(|y| Edit::window((70, y), (71, y))), Occupied::Refuse)?;

        // The armies march past the traders, and leave them alone.
        sim.spawn_all(vec![Agent::near((44, 16)).team(TRADERS); 4])?;
        sim.set_hostility(BLUE, TRADERS, false)?;
        sim.set_hostility(RED, TRADERS, false)?;

        let mut units = BTreeMap::new();
        for (team, x, weapon, count) in
            [(BLUE, 14, SWORD, 21), (BLUE, 6, BOW, 12), (RED, 80, SWORD, 16), (RED, 88, BOW, 8)]
        {
            let soldier = Agent::near((x, HEIGHT / 2)).team(team).speed(Speed::ratio(1, 2)?);
            units.extend(sim.spawn_all(vec![soldier; count])?.into_iter().map(|id| (id, Unit { weapon, health: 100 })));
        }
        Ok(Game { sim, smoother: Smoother::new(), units, fights_begun: 0, packets_dropped: 0 })
    }

    /// A player's units in a box that was dragged over the whole map.
    fn select(&self, player: Team) -> Vec<AgentId> {
        self.sim.agents().filter(Filter::team(player)).inside(Rect::new((0, 0), (WIDTH - 1, HEIGHT - 1)))
    }

    /// The commands of a packet, if it is whole and only gives orders to the player's own units.
    fn check(&self, player: Team, mut packet: &[u8]) -> Option<Vec<Command>> {
        let mut commands = Vec::new();
        while !packet.is_empty() {
            let mut command = Command::decode(&mut packet).ok()?;
            // Some may have died while the packet was on its way, which is not the player's fault.
            command.retain_agents(|agent| self.sim.team(agent).is_ok());
            if command.kind() != CommandKinds::ORDERS
                || command.agents().any(|agent| self.sim.team(agent) != Ok(player))
            {
                return None;
            }
            commands.push(command);
        }
        Some(commands)
    }

    fn receive(&mut self, player: Team, packet: &[u8]) {
        match self.check(player, packet) {
            // A command that is refused here is refused on both peers.
            Some(commands) => commands.into_iter().for_each(|command| drop(self.sim.apply(command))),
            None => self.packets_dropped += 1,
        }
    }

    fn step(&mut self) -> Result {
        self.sim.step();
        // A game would begin an animation at each of these.
        self.fights_begun += self.sim.events().iter().filter(|event| matches!(event, Event::Engaged { .. })).count();
        if self.sim.tick().is_multiple_of(RELOAD_TICKS) {
            self.strike()?;
        }
        Ok(())
    }

    /// Stands in for a frame, half-way to the next tick. It tells where a player's first unit is drawn.
    fn draw(&mut self, player: Team) -> Option<String> {
        self.smoother.update(&self.sim, 0.5);
        let pose = self.smoother.pose(*self.select(player).first()?)?;
        Some(format!("drawn at {:.1}, facing {:.0}°", pose.centre.truncate(), pose.facing.to_degrees()))
    }

    /// All blows fall at once, so that a low id is no advantage.
    fn strike(&mut self) -> Result {
        for (attacker, opponent) in self.sim.combat().engagements() {
            let damage = self.units[&attacker].weapon.damage;
            self.units.get_mut(&opponent).ok_or("a trader was attacked")?.health -= damage;
        }
        let dead: Vec<AgentId> = self.units.extract_if(.., |_, unit| unit.health <= 0).map(|(id, _)| id).collect();
        if !dead.is_empty() {
            // Those who fought them find another enemy, or walk on.
            self.sim.despawn_all(dead)?;
        }
        Ok(())
    }
}

/// Stands in for a player at the mouse.
fn play(game: &Game, player: Team) -> Packet {
    let army = game.select(player);
    let (swords, bows): (Vec<_>, Vec<_>) = army.iter().partition(|&id| game.units[id].weapon == SWORD);
    let line = |members, to| GroupOrder::new(members, to).formation(Formation::Line);
    let commands = match (player, game.sim.tick()) {
        // Through the gap in the ridge, and then, as with a shift-click, at the enemy.
        (BLUE, 0) => [
            GroupOrder::new(swords.clone(), (48, 24)).formation(Formation::Wedge),
            GroupOrder::new(bows.clone(), (41, 24)).formation(Formation::Box),
            line(swords, (80, 24)).attack(SWORD.attack).queued(),
            line(bows, (74, 24)).spacing(2).attack(BOW.attack).queued(),
        ]
        .map(Command::OrderGroup)
        .into(),
        // Two ranks that face west, and fight whoever comes near.
        (RED, 0) => [line(swords, (68, 24)).attack(SWORD.attack), line(bows, (72, 24)).spacing(2).attack(BOW.attack)]
            .map(|order| Command::OrderGroup(order.facing((-1, 0))))
            .into(),
        // A cheat: it tells the other army to stand still.
        (RED, 60) => vec![Command::Order(game.select(BLUE).into_iter().map(|id| (id, Order::Hold)).collect())],
        // In the thick of it, everybody is to hunt down whoever is left.
        (_, 160) => {
            let hunt = |id| Order::AttackMove(Goal::nearest_enemy(player).into(), game.units[&id].weapon.attack);
            vec![Command::Order(army.into_iter().map(|id| (id, hunt(id))).collect())]
        }
        _ => Vec::new(),
    };
    let mut packet = Packet::new();
    commands.iter().for_each(|command| command.encode(&mut packet));
    packet
}

fn main() -> Result {
    let mut peers = [(BLUE, Game::new()?), (RED, Game::new()?)];
    let paths = peers[0].1.sim.paths();
    let way = paths.optimal((14, 40), (80, 24))?.ok_or("the ridge has no gap")?;
    println!("The preview of an order from the south has the waypoints {:?}", paths.waypoints(&way)?);

    // The packets under way, by the tick at which they take effect.
    let mut due: BTreeMap<u64, [(Team, Packet); 2]> = BTreeMap::new();
    for tick in 0..LAST_TICK {
        due.insert(tick + INPUT_DELAY, peers.each_ref().map(|(player, game)| (*player, play(game, *player))));
        let packets = due.remove(&tick);
        for (_, game) in &mut peers {
            packets.iter().flatten().for_each(|(player, packet)| game.receive(*player, packet));
            game.step()?;
        }
        let leader = peers[0].1.draw(BLUE).unwrap_or_else(|| "dead".into());
        let [(_, game), (_, other)] = &peers;
        assert_eq!(game.sim.state_hash(), other.sim.state_hash(), "the peers are out of step");

        let [blue, red] = [BLUE, RED].map(|player| game.select(player).len());
        let is_over = blue == 0 || red == 0;
        if tick % 50 == 0 || is_over {
            let fighting = game.sim.combat().engagements().len();
            println!("Tick {tick}: {blue} blue against {red} red, {fighting} fighting. Blue's leader is {leader}.");
        }
        if is_over {
            println!("{} fights were begun, and {} packet was dropped", game.fights_begun, game.packets_dropped);
            assert_eq!((game.packets_dropped, game.select(TRADERS).len()), (1, 4));
            return Ok(());
        }
    }
    Err("the battle did not end".into())
}

#[test]
fn the_battle_is_decided_and_the_cheat_is_dropped() {
    main().unwrap();
}

//! Two peers play one match over a slow line. Each runs ahead on a guess, and rolls back when the other's input arrives.
//! One computes on the GPU and one on the CPU, and their hashes agree on every tick that both have confirmed.
//!
//! `cargo run --release -p throng --example lockstep`

use std::collections::VecDeque;
use std::error::Error;

use throng::{Agent, AgentId, Backend, Command, Edit, GroupSpeed, Occupied, Rect, Simulation, Snapshot, Team, Tile};

const SIDE: i32 = 64;
const ARMY: u32 = 40;
const MATCH_TICKS: usize = 200;
/// No packet takes longer.
const WINDOW_TICKS: usize = 8;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// One player's encoded commands for one tick.
type Packet = Vec<u8>;

struct Peer {
    sim: Simulation,
    /// By player and tick, as far as they are known.
    inputs: [Vec<Packet>; 2],
    /// The state before each of the last ticks.
    ring: Vec<Snapshot>,
    /// The first tick that was run on a wrong guess.
    wrong_from: Option<usize>,
    /// After each tick.
    hashes: Vec<u64>,
    ticks_rerun: usize,
}

impl Peer {
    fn join(backend: Backend) -> Result<Peer> {
        let mut sim =
            Simulation::builder(SIDE as u32, SIDE as u32).seed(7).route_budget(4).backend(Backend::Cpu).build()?;
        if let Err(error) = sim.set_backend(backend) {
            println!("This peer stays on the CPU: {error}");
        }
        for (team, camp) in [(0, (16, 16)), (1, (SIDE - 16, SIDE - 16))] {
            sim.spawn_all(vec![Agent::near(camp).team(Team::new(team)); ARMY as usize])?;
        }
        let ring = vec![sim.snapshot(); WINDOW_TICKS + 1];
        Ok(Peer { sim, inputs: Default::default(), ring, wrong_from: None, hashes: Vec::new(), ticks_rerun: 0 })
    }

    /// Packets come in order. The guess for a missing one is that it is empty.
    fn hear(&mut self, player: usize, packet: Packet) {
        let tick = self.inputs[player].len();
        if tick < self.hashes.len() && !packet.is_empty() {
            self.wrong_from.get_or_insert(tick);
        }
        self.inputs[player].push(packet);
    }

    fn advance_to(&mut self, end: usize) -> Result {
        if let Some(tick) = self.wrong_from.take() {
            self.sim.restore(&self.ring[tick % self.ring.len()]);
            self.ticks_rerun += self.hashes.drain(tick..).len();
        }
        for tick in self.hashes.len()..end {
            self.sim.snapshot_into(&mut self.ring[tick % (WINDOW_TICKS + 1)]);
            for mut packet in self.inputs.iter().filter_map(|inputs| inputs.get(tick)).map(Vec::as_slice) {
                while !packet.is_empty() {
                    // A command that is refused here is refused on both peers.
                    drop(self.sim.apply(Command::decode(&mut packet)?));
                }
            }
            self.sim.step();
            self.hashes.push(self.sim.state_hash());
        }
        Ok(())
    }
}

/// Stands in for a player, who now and then sends a squad somewhere or builds a wall.
fn play(player: usize, tick: usize) -> Packet {
    let roll = |sides: usize, salt: usize| (tick * 7919 + player * 104_729 + salt) * 31 % 10_007 % sides;
    let place = Tile::new(roll(SIDE as usize - 8, 1) as i32, roll(SIDE as usize, 2_000) as i32, 0);
    let mut packet = Packet::new();
    match roll(12, 3) {
        0 => {
            let first = player as u32 * ARMY + roll(4, 500) as u32 * ARMY / 4;
            let squad = (first..first + ARMY / 4).map(AgentId::new).collect();
            Command::MoveGroup(squad, place, GroupSpeed::Own).encode(&mut packet);
        }
        1 => {
            let wall = Rect::new(place, place.offset(7, 0)).tiles().map(Edit::block).collect();
            Command::Edit(wall, Occupied::Evict).encode(&mut packet);
        }
        _ => {}
    }
    packet
}

fn main() -> Result {
    let mut peers = [Peer::join(Backend::Gpu)?, Peer::join(Backend::Cpu)?];
    // From each player: the packets under way, and when each arrives.
    let mut lines: [VecDeque<(usize, Packet)>; 2] = Default::default();
    let mut bytes_sent = 0;
    for now in 0..MATCH_TICKS + WINDOW_TICKS {
        for (player, peer) in peers.iter_mut().enumerate() {
            if now < MATCH_TICKS {
                let packet = play(player, now);
                bytes_sent += packet.len();
                lines[player].push_back((now + 2 + now * 5 % (WINDOW_TICKS - 2), packet.clone()));
                peer.hear(player, packet);
            }
            while let Some((_, packet)) = lines[1 - player].pop_front_if(|(arrival, _)| *arrival <= now) {
                peer.hear(1 - player, packet);
            }
            peer.advance_to(MATCH_TICKS.min(now + 1))?;
        }
        let confirmed = peers.iter().flat_map(|peer| &peer.inputs).map(Vec::len).min().unwrap_or(0);
        assert_eq!(peers[0].hashes[..confirmed], peers[1].hashes[..confirmed], "the peers are out of step");
    }
    println!("{MATCH_TICKS} ticks, {bytes_sent} bytes of commands, {} moves", peers[0].sim.counters().moves);
    for peer in &peers {
        let (backend, hash) = (peer.sim.backend(), peer.sim.state_hash());
        println!("On the {backend}: {} ticks were run again, and the hash is {hash:016x}", peer.ticks_rerun);
        assert!(peer.ticks_rerun > 0 && peer.inputs.iter().all(|inputs| inputs.len() == MATCH_TICKS));
    }
    Ok(())
}

#[test]
fn the_peers_stay_in_step() {
    main().unwrap();
}

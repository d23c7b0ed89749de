//! One number that tells whether two simulations are in step.

use super::{Settings, Simulation};
use crate::spatial::Record;
use crate::{WhenBlocked, hash};

impl Simulation {
    /// A hash of the settings, the tick, the world, the agents, their goals and the published prices.
    ///
    /// It is the same on every machine, backend and thread count. It takes time in proportion to the agents.
    pub fn state_hash(&self) -> u64 {
        let (crowd, goals) = (&self.state.crowd, self.state.routing.goals.hashes());
        let profiles = self.state.navs.profile_hashes();
        let agent = |record: Record| {
            let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
            let heading = record.heading.0;
            let [stalled_low, stalled_high] = record.stalled.to_le_bytes();
            let small = [
                record.status as u8,
                record.traits.bits(),
                record.way as u8,
                record.priority,
                heading,
                stalled_low,
                stalled_high,
                0,
            ];
            hash::words([
                pair(record.id.0, record.spot.0),
                u64::from_le_bytes(small),
                pair(record.speed.0.0, record.pace.0),
                record.due.0,
                pair(record.since, record.moved_at),
                pair(record.previous.0, record.leg.bits()),
                profiles[record.nav.index()],
                record.goal.map_or(0, |goal| goals[goal]),
            ])
        };
        let clusters = &crowd.arena.clusters;
        let on_board = self.executor.map(clusters.len(), |index| {
            hash::unordered((0..clusters[index].len).map(|lane| agent(clusters[index].get(lane))))
        });
        let itineraries = crowd.itineraries.iter().map(|(id, itinerary)| {
            hash::words(
                [id.0.into(), itinerary.is_loop.into()]
                    .into_iter()
                    .chain(itinerary.stops.iter().map(|&stop| goals[stop])),
            )
        });
        let (Settings { seed, swaps, when_blocked }, (width, height, layers)) = (self.state.settings, self.size());
        let patience =
            if let WhenBlocked::GiveUp { after_ticks } = when_blocked { after_ticks.into() } else { u64::MAX };
        hash::words([
            hash::words([seed, swaps as u64, patience, self.moves() as u64, self.pricing() as u64]),
            hash::words([self.state.tick, width.into(), height.into(), layers.into(), crowd.next_id.into()]),
            self.state.world.hash(),
            self.state.navs.hash(),
            crowd.teams.hash(),
            hash::unordered(on_board),
            hash::unordered(crowd.parked.values().copied().map(agent)),
            hash::unordered(itineraries),
            self.state.routing.goals.hash_of_handles(),
            self.state.congestion.prices().hash(),
        ])
    }
}

//! All that results depend on.
//!
//! A snapshot copies the agents, the occupancy grid, the entities and the columns, which change in every tick, and shares the
//! rest until that changes.

mod hashes;
mod validate;

use throng_jobs::Executor;

pub(crate) use hashes::StateHashes;
pub use hashes::StatePart;

use crate::agents::crowd::Crowd;
use crate::agents::lifecycle::Lifecycle;
use crate::agents::stored::{
    read_crowd, read_knots, read_orders, refuse_later_states, restore_references, write_crowd, write_knots,
    write_orders,
};
use crate::base::codec::{Decoded, Reader, Writer};
use crate::base::cow::Shared;
use crate::congestion::Congestion;
use crate::queries::spatial::Additions;
use crate::routing::{Routing, RoutingJobs};
use crate::sync::events::Journal;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{EventKinds, Rules, Swaps, WhenBlocked};

pub(crate) struct State {
    pub settings: FixedSettings,
    pub tick: u64,
    pub world: Shared<World>,
    pub navs: Shared<Navs>,
    pub routing: Shared<Routing>,
    pub routing_jobs: Shared<RoutingJobs>,
    pub crowd: Crowd,
    pub congestion: Congestion,
    pub journal: Journal,
    pub additions: Additions,
    /// Whether the last tick's movement reported activity, or a command has come since.
    pub had_activity: bool,
    pub move_count: u64,
}

/// What a builder fixes for good.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FixedSettings {
    pub rules: Rules,
    pub seed: u64,
    pub swaps: Swaps,
    pub when_blocked: WhenBlocked,
}

impl State {
    pub fn duplicate(&self, executor: &Executor) -> State {
        let (crowd, journal) = (Crowd::new(&self.world.grid), Journal::new(EventKinds::all()));
        let (world, navs, congestion) = (self.world.clone(), self.navs.clone(), self.congestion.clone());
        let (routing, routing_jobs) = (self.routing.clone(), self.routing_jobs.clone());
        let additions = Additions::new(*self.additions.entities.grid());
        let mut copy = State { world, navs, routing, routing_jobs, crowd, congestion, journal, additions, ..*self };
        copy.copy_unshared(self, executor);
        copy
    }

    /// Allocates only where this state has less room than the other uses.
    pub fn copy_from(&mut self, other: &State, executor: &Executor) {
        let State {
            settings,
            tick,
            world,
            navs,
            routing,
            routing_jobs,
            crowd: _,
            congestion,
            journal: _,
            additions: _,
            had_activity,
            move_count,
        } = other;
        (self.settings, self.tick, self.had_activity, self.move_count) = (*settings, *tick, *had_activity, *move_count);
        (self.world, self.navs, self.congestion) = (world.clone(), navs.clone(), congestion.clone());
        (self.routing, self.routing_jobs) = (routing.clone(), routing_jobs.clone());
        self.copy_unshared(other, executor);
    }

    fn copy_unshared(&mut self, other: &State, executor: &Executor) {
        self.crowd.copy_from(&other.crowd, executor);
        self.journal.copy_from(&other.journal);
        self.additions.clone_from(&other.additions);
    }

    /// Changes to the latest rules. Convert here what a stage keeps in another form under them, and clamp or drop what
    /// their `stored` readers would refuse.
    pub fn upgrade(&mut self) {
        let had_knots = self.has_knots();
        if self.settings.rules.rule_set().routing.demand.is_none() {
            self.routing.adopt_fields(&mut self.routing_jobs);
        }
        self.settings.rules = Rules::LATEST;
        self.navs.allow_aliases();
        if !had_knots {
            self.stir_knots();
        }
    }

    /// Writes all but the rules, which stand in a snapshot's header.
    pub fn write(&self, out: &mut Writer) {
        let FixedSettings { rules: _, seed, swaps, when_blocked } = self.settings;
        out.put(&(seed, swaps, when_blocked, self.tick, self.had_activity, self.move_count));
        self.world.write(&self.settings.rules.rule_set().world, out);
        self.navs.write_profiles(out);
        write_crowd(&self.crowd, &self.settings.rules.rule_set().pricing, out);
        if self.has_knots() {
            write_knots(&self.crowd, out);
            write_orders(&self.crowd, out);
        }
        self.navs.write_progress(out);
        self.routing.write(&self.routing_jobs, &self.navs, &self.settings.rules.rule_set().routing, out);
        self.congestion.write(out);
        self.journal.write(out);
        self.additions.write(out);
    }

    pub fn read(input: &mut Reader<'_>, rules: Rules) -> Decoded<State> {
        let settings = FixedSettings { rules, seed: input.take()?, swaps: input.take()?, when_blocked: input.take()? };
        let (tick, had_activity, move_count) = (input.counter()?, input.take()?, input.counter()?);
        let world = World::read(input, &rules.rule_set().world)?;
        let mut navs = Navs::read_profiles(input, &world, rules.rule_set().routing.shares_views)?;
        let mut crowd = read_crowd(input, &world, &navs, &rules.rule_set().pricing, tick)?;
        match rules.rule_set().rest {
            Some(_) => read_knots(input, &mut crowd).and_then(|()| read_orders(input, &mut crowd, tick))?,
            None => refuse_later_states(&crowd)?,
        }
        navs.read_progress(input, &world, |chunk, team| crowd.barring(chunk, team))?;
        let (routing, routing_jobs) = Routing::read(input, &world.grid, &mut navs, &rules.rule_set().routing)?;
        let (congestion, journal) =
            (Congestion::read(input, &world.grid, tick, &rules.rule_set().pricing)?, Journal::read(input)?);
        let additions = Additions::read(input, |agent| crowd.contains(agent))?;
        let (world, navs) = (Shared::new(world), Shared::new(navs));
        let (routing, routing_jobs) = (Shared::new(routing), Shared::new(routing_jobs));
        let mut state = State {
            settings,
            tick,
            world,
            navs,
            routing,
            routing_jobs,
            crowd,
            congestion,
            journal,
            additions,
            had_activity,
            move_count,
        };
        restore_references(&mut state.lifecycle())?;
        Ok(state)
    }

    pub fn lifecycle(&mut self) -> Lifecycle<'_> {
        let State { settings, world, navs, routing, crowd, journal, tick, .. } = self;
        Lifecycle { world, navs, routing, crowd, journal, rest: settings.rules.rule_set().rest.as_ref(), tick: *tick }
    }

    /// Notes a command, after which anybody may have somewhere to go.
    pub fn note_news(&mut self) {
        self.crowd.knots.commands += u64::from(self.has_knots());
        self.stir_knots();
    }

    /// Has those who are blocked try again, since something other than a step may have opened a way.
    pub fn stir_knots(&mut self) {
        if self.has_knots() {
            self.crowd.knots.stir(self.tick);
        }
    }

    fn has_knots(&self) -> bool {
        self.settings.rules.rule_set().rest.is_some()
    }
}

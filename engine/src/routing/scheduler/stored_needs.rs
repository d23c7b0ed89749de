//! The bytes of [`Needs`](super::needs::Needs), and of the rest that only routing on demand keeps. The order of the
//! fields and variants here is the format.

use serde::{Deserialize, Serialize};

use super::needs::{Reason, RouteNeeds};
use super::state::RouteScheduler;
use crate::base::codec::{Decoded, Reader, Writer, require, stored_as};
use crate::base::cow::Shared;
use crate::base::grid::Grid;
use crate::routing::registry::GoalRegistry;
use crate::routing::route::Lead;
use crate::routing::stored::fields::{read_cover, write_cover};

stored_as!(Lead, StoredLead);
stored_as!(Reason, StoredReason);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Lead")]
enum StoredLead {
    Fields,
    Trailing,
    Adrift,
    Straight,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reason")]
enum StoredReason {
    Prices,
    Edit,
}

impl RouteScheduler {
    pub fn write_needs(&self, goals: &GoalRegistry, out: &mut Writer) {
        for (key, route) in goals.routes.iter() {
            let RouteNeeds { cover, missed, reason } = self.needs.get(key);
            out.put(&(route.lead, missed, reason));
            out.option(cover.as_ref(), write_cover);
        }
        self.graphs.iter().for_each(|upkeep| out.put(&upkeep.repriced));
        out.put(&(&self.needs.edited, self.needs.price_levels.version, &*self.needs.price_levels.sums));
        out.put(&(self.needs.price_levels.changed_version, self.throttles.edit_debts));
    }

    pub fn read_needs(&mut self, input: &mut Reader<'_>, goals: &mut GoalRegistry, grid: &Grid) -> Decoded<()> {
        for key in goals.routes.iter().map(|(key, _)| key).collect::<Vec<_>>() {
            let (lead, missed, reason) = input.take()?;
            let cover = input.option(|input| read_cover(input, grid))?;
            goals.routes[key].lead = lead;
            self.needs.change(key, |needs| *needs = RouteNeeds { cover, missed, reason });
        }
        for upkeep in &mut self.graphs {
            upkeep.repriced = input.chunks(grid)?.into_iter().collect();
        }
        let (edited, version, sums): (_, _, Vec<u32>) = input.take()?;
        require(sums.len() <= grid.chunk_count(), "the levels of prices")?;
        (self.needs.edited, self.needs.price_levels.version) = (edited, version);
        self.needs.price_levels.sums = Shared::new(sums);
        (self.needs.price_levels.changed_version, self.throttles.edit_debts) = input.take()?;
        Ok(())
    }
}

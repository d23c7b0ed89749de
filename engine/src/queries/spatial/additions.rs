//! The part of the state that a game adds, and that movement never reads.

use super::{CellGrid, ColumnTable, EntityTable, Kind, Tiers};
use crate::base::clone::clone_by_field;
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::{AgentId, EntityId, Error};

#[derive(Debug)]
pub(crate) struct Additions {
    pub entities: EntityTable,
    /// Of the entities' grid.
    pub tiers: Tiers,
    pub table: ColumnTable,
}

clone_by_field!(Additions { entities, tiers, table });

impl Additions {
    pub fn new(grid: CellGrid) -> Additions {
        Additions { entities: EntityTable::new(grid), tiers: Tiers::default(), table: ColumnTable::default() }
    }

    /// Refuses an id that does not exist.
    pub fn check(&self, kind: Kind, id: u32, has_agent: impl Fn(AgentId) -> bool) -> Result<(), Error> {
        match kind {
            Kind::Agents if !has_agent(AgentId(id)) => Err(Error::UnknownAgent(AgentId(id))),
            Kind::Entities if !self.entities.contains(EntityId(id)) => Err(Error::UnknownEntity(EntityId(id))),
            _ => Ok(()),
        }
    }

    pub fn write(&self, out: &mut Writer) {
        out.put(&(&self.entities, &self.tiers, &self.table));
    }

    pub fn read(input: &mut Reader<'_>, has_agent: impl Fn(AgentId) -> bool) -> Decoded<Additions> {
        let entities: EntityTable = input.take()?;
        let tiers = input.take_if("a cell's tier", |tiers: &Tiers| tiers.fit(entities.grid()))?;
        let all = Additions { entities, tiers, table: input.take()? };
        require(all.table.owners().all(|(kind, id)| all.check(kind, id, &has_agent).is_ok()), "a column's ids")?;
        Ok(all)
    }
}

//! Entities, tiers and columns as a snapshot holds them. **The order of the fields here is the format.**
//!
//! All lists are sorted, so that the bytes do not depend on who is stored with whom.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::columns::ColumnValues;
use super::{CellGrid, ColumnTable, Entity, EntityTable, Kind, Tier, Tiers};
use crate::Error;

#[derive(Serialize, Deserialize)]
struct StoredEntities {
    grid: CellGrid,
    next_id: u32,
    by_id: Vec<(u32, Entity)>,
}

#[derive(Serialize, Deserialize)]
struct StoredTiers {
    usual: Tier,
    by_cell: BTreeMap<u32, Tier>,
}

/// It leaves out those who have the initial value.
#[derive(Serialize, Deserialize)]
struct StoredColumn {
    kind: Kind,
    name: String,
    initial: Vec<u8>,
    owners: Vec<u32>,
    bytes: Vec<u8>,
}

impl Serialize for EntityTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut by_id: Vec<_> = self.iter().collect();
        by_id.sort_unstable_by_key(|&(id, _)| id);
        StoredEntities { grid: *self.grid(), next_id: self.next_id(), by_id }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EntityTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<EntityTable, D::Error> {
        let StoredEntities { grid, next_id, by_id } = StoredEntities::deserialize(deserializer)?;
        EntityTable::load(grid, next_id, &by_id).map_err(D::Error::custom)
    }
}

impl Serialize for Tiers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let by_cell = self.others.iter().map(|(&cell, &tier)| (cell, tier)).collect();
        StoredTiers { usual: self.usual, by_cell }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tiers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Tiers, D::Error> {
        let StoredTiers { usual, by_cell } = StoredTiers::deserialize(deserializer)?;
        Ok(Tiers { usual, others: by_cell.into_iter().collect() })
    }
}

impl Serialize for ColumnTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.columns.iter().map(StoredColumn::of))
    }
}

impl<'de> Deserialize<'de> for ColumnTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<ColumnTable, D::Error> {
        let (mut table, columns) = (ColumnTable::default(), Vec::<StoredColumn>::deserialize(deserializer)?);
        columns.into_iter().try_for_each(|column| column.add_to(&mut table)).map_err(D::Error::custom)?;
        Ok(table)
    }
}

impl StoredColumn {
    fn of(column: &ColumnValues) -> StoredColumn {
        let mut owners: Vec<_> = column.written().map(|(owner, _)| owner).collect();
        owners.sort_unstable();
        let bytes = owners.iter().flat_map(|&owner| column.get(owner)).copied().collect();
        StoredColumn { kind: column.kind, name: column.name.clone(), initial: column.initial.clone(), owners, bytes }
    }

    fn add_to(self, table: &mut ColumnTable) -> Result<(), Error> {
        let StoredColumn { kind, name, initial, owners, bytes } = self;
        let is_whole = owners.len().checked_mul(initial.len()) == Some(bytes.len());
        Error::unless(is_whole && owners.is_sorted_by(|a, b| a < b), "a column's values", "one for each id, in order")?;
        let id = table.add(kind, name, initial)?;
        table.get_mut(id).map(|column| column.write(&owners, &bytes))
    }
}

//! A game's own data about agents and entities.
//!
//! Values are found by id and not by slot. So a re-sort, a migration and parking move none of them, and the tick costs
//! the same however many columns there are.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Kind, Member};
use crate::base::clone::clone_by_field;
use crate::base::hash;
use crate::base::id_map::IdMap;
use crate::{ColumnId, Error};

/// The handle of a column that holds a `T` for each agent or each entity, as `Id` says.
///
/// It stands for the column's name, kind and size. So it stays good across a rollback, and in a simulation that is
/// loaded.
pub struct Column<Id, T> {
    id: ColumnId,
    types: PhantomData<fn(Id) -> T>,
}

impl<Id: Member, T: Pod> Column<Id, T> {
    /// The handle of the column with this name, whether or not it has been added.
    pub fn named(name: &str) -> Self {
        Column { id: ColumnId::of(Id::KIND, name, size_of::<T>()), types: PhantomData }
    }

    /// What [commands](crate::Command) call it.
    pub fn id(self) -> ColumnId {
        self.id
    }
}

impl ColumnId {
    /// The id of the column of this kind and name, whose values have this size.
    pub fn of(kind: Kind, name: &str, value_bytes: usize) -> ColumnId {
        ColumnId(hash::words([kind as u64, value_bytes as u64, name.len() as u64, hash::bytes(name.as_bytes())]))
    }
}

impl<Id, T> Clone for Column<Id, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Id, T> Copy for Column<Id, T> {}

impl<Id, T> PartialEq for Column<Id, T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<Id, T> Eq for Column<Id, T> {}

impl<Id, T> std::hash::Hash for Column<Id, T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<Id, T> fmt::Debug for Column<Id, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Column").field(&self.id.0).finish()
    }
}

/// One column. Whoever has no row has the initial value.
#[derive(Debug)]
pub(crate) struct Values {
    id: ColumnId,
    pub kind: Kind,
    name: String,
    initial: Vec<u8>,
    rows: IdMap,
    owners: Vec<u32>,
    bytes: Vec<u8>,
}

clone_by_field!(Values { id, kind, name, initial, rows, owners, bytes });

impl Values {
    pub fn value_bytes(&self) -> usize {
        self.initial.len()
    }

    #[inline]
    pub fn get(&self, owner: u32) -> &[u8] {
        self.rows.get(owner).map_or(&self.initial, |row| &self.bytes[self.span(row as usize)])
    }

    /// `values` has one for each owner.
    pub fn write(&mut self, owners: &[u32], values: &[u8]) {
        for (&owner, value) in owners.iter().zip(values.chunks_exact(self.value_bytes())) {
            if let Some(span) = self.rows.get(owner).map(|row| self.span(row as usize)) {
                self.bytes[span].copy_from_slice(value);
            } else {
                self.rows.insert(owner, self.owners.len() as u32);
                self.owners.push(owner);
                self.bytes.extend_from_slice(value);
            }
        }
    }

    fn forget(&mut self, owner: u32) {
        let Some(row) = self.rows.remove(owner) else { return };
        let (hole, last) = (self.span(row as usize), self.span(self.owners.len() - 1));
        self.bytes.copy_within(last.clone(), hole.start);
        self.bytes.truncate(last.start);
        self.owners.swap_remove(row as usize);
        if let Some(&heir) = self.owners.get(row as usize) {
            self.rows.insert(heir, row);
        }
    }

    #[inline]
    fn span(&self, row: usize) -> std::ops::Range<usize> {
        row * self.value_bytes()..(row + 1) * self.value_bytes()
    }

    /// The values that are not the initial one, in no particular order.
    fn written(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let rows = self.owners.iter().copied().zip(self.bytes.chunks_exact(self.value_bytes()));
        rows.filter(|&(_, value)| value != self.initial)
    }
}

/// Every column, in the order added.
#[derive(Debug, Default)]
pub(crate) struct Table {
    columns: Vec<Values>,
}

clone_by_field!(Table { columns });

impl Table {
    pub fn add(&mut self, kind: Kind, name: String, initial: Vec<u8>) -> Result<ColumnId, Error> {
        Error::unless((1..=256).contains(&initial.len()), "a column's values", "1 to 256 bytes long")?;
        Error::unless((1..=256).contains(&name.len()), "a column's name", "1 to 256 bytes long")?;
        Error::unless_within(self.columns.len() + 1, 256, "columns")?;
        let id = ColumnId::of(kind, &name, initial.len());
        let is_new = self.columns.iter().all(|other| other.id != id && (other.kind, &other.name) != (kind, &name));
        Error::unless(is_new, "a column's name", "new among those of its kind")?;
        let (rows, owners, bytes) = Default::default();
        self.columns.push(Values { id, kind, name, initial, rows, owners, bytes });
        Ok(id)
    }

    #[inline]
    pub fn get(&self, id: ColumnId) -> Result<&Values, Error> {
        self.columns.iter().find(|column| column.id == id).ok_or(Error::UnknownColumn(id))
    }

    pub fn get_mut(&mut self, id: ColumnId) -> Result<&mut Values, Error> {
        self.columns.iter_mut().find(|column| column.id == id).ok_or(Error::UnknownColumn(id))
    }

    /// Drops the values of those who are despawned.
    pub fn forget<Id: Member>(&mut self, owners: &[Id]) {
        for column in self.columns.iter_mut().filter(|column| column.kind == Id::KIND) {
            owners.iter().for_each(|&owner| column.forget(bytemuck::cast(owner)));
        }
    }

    /// Everybody who has a value.
    pub fn owners(&self) -> impl Iterator<Item = (Kind, u32)> {
        self.columns.iter().flat_map(|column| column.owners.iter().map(|&owner| (column.kind, owner)))
    }

    pub fn hash(&self) -> u64 {
        hash::words(self.columns.iter().flat_map(|column| {
            let values = column.written().map(|(owner, value)| hash::words([owner.into(), hash::bytes(value)]));
            [column.id.0, hash::bytes(&column.initial), hash::unordered(values)]
        }))
    }
}

/// A column by id, without its initial values, so that the bytes do not depend on the order of the rows.
#[derive(Serialize, Deserialize)]
struct Saved {
    kind: Kind,
    name: String,
    initial: Vec<u8>,
    owners: Vec<u32>,
    bytes: Vec<u8>,
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.columns.iter().map(|column| {
            let mut owners: Vec<_> = column.written().map(|(owner, _)| owner).collect();
            owners.sort_unstable();
            let bytes = owners.iter().flat_map(|&owner| column.get(owner)).copied().collect();
            Saved { kind: column.kind, name: column.name.clone(), initial: column.initial.clone(), owners, bytes }
        }))
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Table, D::Error> {
        let mut table = Table::default();
        let load = |Saved { kind, name, initial, owners, bytes }| {
            let is_whole = owners.len().checked_mul(initial.len()) == Some(bytes.len());
            Error::unless(
                is_whole && owners.is_sorted_by(|a, b| a < b),
                "a column's values",
                "one for each id, in order",
            )?;
            let id = table.add(kind, name, initial)?;
            table.get_mut(id).map(|column| column.write(&owners, &bytes))
        };
        Vec::deserialize(deserializer)?.into_iter().try_for_each(load).map_err(serde::de::Error::custom)?;
        Ok(table)
    }
}

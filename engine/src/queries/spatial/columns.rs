//! A game's own data about agents and entities. The values are state, and the order of their rows is not.
//!
//! Values are found by id and not by slot. So a re-sort, a migration and parking move none of them, and the tick costs
//! the same however many columns there are.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use throng_jobs::Executor;

use super::{Kind, Member};
use crate::base::clone::clone_by_field;
use crate::base::hash;
use crate::base::id_map::IdMap;
use crate::{ColumnId, Error};

/// So many rows are hashed by one thread at a time.
const PART_ROWS: usize = 8192;

/// The handle of a component column, which holds a `T` for each agent or each entity, as `Id` says.
///
/// It stands for the column's name, kind and size. So it stays good across a rollback, and in a simulation that is
/// loaded.
#[doc(alias = "component")]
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
pub(crate) struct ColumnValues {
    id: ColumnId,
    pub kind: Kind,
    pub(super) name: String,
    pub(super) initial: Vec<u8>,
    /// By id, its row. Rows lie packed in no particular order.
    rows: IdMap,
    /// By row, its id.
    owners: Vec<u32>,
    /// By row, its value.
    bytes: Vec<u8>,
}

clone_by_field!(ColumnValues { id, kind, name, initial, rows, owners, bytes });

impl ColumnValues {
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
        if let Some(&moved) = self.owners.get(row as usize) {
            self.rows.insert(moved, row);
        }
    }

    #[inline]
    fn span(&self, row: usize) -> std::ops::Range<usize> {
        row * self.value_bytes()..(row + 1) * self.value_bytes()
    }

    /// The values that are not the initial one, in no particular order.
    pub(super) fn written(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let rows = self.owners.iter().copied().zip(self.bytes.chunks_exact(self.value_bytes()));
        rows.filter(|&(_, value)| value != self.initial)
    }

    /// The sum of the hashes of the [written](Self::written) values in one part of the rows.
    fn hash_part(&self, part: usize) -> u64 {
        #[inline(always)]
        fn sum(column: &ColumnValues, first: usize, size: usize) -> u64 {
            let (values, initial) = (column.bytes[first * size..].chunks_exact(size), &column.initial[..size]);
            let rows = column.owners[first..].iter().zip(values).take(PART_ROWS);
            hash::unordered(
                rows.map(|(&owner, value)| {
                    hash::words([owner.into(), hash::bytes(value)]) * u64::from(value != initial)
                }),
            )
        }
        // With a constant size, a value is compared and hashed without a call or a loop.
        match self.value_bytes() {
            1 => sum(self, part * PART_ROWS, 1),
            2 => sum(self, part * PART_ROWS, 2),
            4 => sum(self, part * PART_ROWS, 4),
            8 => sum(self, part * PART_ROWS, 8),
            size => sum(self, part * PART_ROWS, size),
        }
    }
}

/// Every column, in the order added.
#[derive(Debug, Default)]
pub(crate) struct ColumnTable {
    pub(super) columns: Vec<ColumnValues>,
}

clone_by_field!(ColumnTable { columns });

impl ColumnTable {
    pub fn add(&mut self, kind: Kind, name: String, initial: Vec<u8>) -> Result<ColumnId, Error> {
        Error::unless((1..=256).contains(&initial.len()), "a column's values", "1 to 256 bytes long")?;
        Error::unless((1..=256).contains(&name.len()), "a column's name", "1 to 256 bytes long")?;
        Error::unless_within(self.columns.len() + 1, 256, "columns")?;
        let id = ColumnId::of(kind, &name, initial.len());
        let is_new = self.columns.iter().all(|other| other.id != id && (other.kind, &other.name) != (kind, &name));
        Error::unless(is_new, "a column's name", "new among those of its kind")?;
        self.columns.push(ColumnValues {
            id,
            kind,
            name,
            initial,
            rows: IdMap::default(),
            owners: Vec::new(),
            bytes: Vec::new(),
        });
        Ok(id)
    }

    #[inline]
    pub fn get(&self, id: ColumnId) -> Result<&ColumnValues, Error> {
        self.columns.iter().find(|column| column.id == id).ok_or(Error::UnknownColumn(id))
    }

    pub fn get_mut(&mut self, id: ColumnId) -> Result<&mut ColumnValues, Error> {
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

    pub fn hash(&self, executor: &Executor) -> u64 {
        hash::words(self.columns.iter().flat_map(|column| {
            let parts = executor.map(column.owners.len().div_ceil(PART_ROWS), |part| column.hash_part(part));
            [column.id.0, hash::bytes(&column.initial), hash::unordered(parts)]
        }))
    }
}

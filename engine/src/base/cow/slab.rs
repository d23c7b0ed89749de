//! Values with small keys, in pages that are each shared on their own.
//!
//! Keys order some of routing's queues, so which key comes next is state, and a save keeps it.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Shared;
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::prefetch::prefetch_all;

const PAGE_SLOTS: usize = 16;

/// Names a value in a [`Slab`]. Once that value is removed, the key finds nothing, since the slot's generation has
/// changed. `Tag` keeps the keys of slabs apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlabKey<Tag> {
    index: u32,
    generation: NonZeroU32,
    tag: PhantomData<Tag>,
}

impl<Tag> SlabKey<Tag> {
    pub const LOWEST: SlabKey<Tag> = SlabKey { index: 0, generation: NonZeroU32::MIN, tag: PhantomData };

    /// For hashes: a number that no other key in use has, or 0 for no key.
    #[inline(always)]
    pub fn number(key: Option<SlabKey<Tag>>) -> u32 {
        key.map_or(0, |key| key.index + 1)
    }
}

impl<Tag> Serialize for SlabKey<Tag> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.index, self.generation).serialize(serializer)
    }
}

impl<'de, Tag> Deserialize<'de> for SlabKey<Tag> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(|(index, generation)| SlabKey {
            index,
            generation,
            tag: PhantomData,
        })
    }
}

#[derive(Clone, Debug)]
struct SlabSlot<V> {
    generation: NonZeroU32,
    value: Option<V>,
}

#[derive(Clone, Debug)]
pub(crate) struct Slab<Tag, V> {
    pages: Vec<Shared<[SlabSlot<V>; PAGE_SLOTS]>>,
    /// How many slots were ever used, and the vacant ones among them, of which the last is used first.
    slot_count: u32,
    vacant: Shared<Vec<u32>>,
    tag: PhantomData<Tag>,
}

impl<Tag: Copy, V: Clone> Slab<Tag, V> {
    pub fn len(&self) -> usize {
        self.slot_count as usize - self.vacant.len()
    }

    pub fn insert(&mut self, value: V) -> SlabKey<Tag> {
        let index = self.vacant.pop().unwrap_or_else(|| self.grow());
        let slot = self.slot_mut(index);
        slot.value = Some(value);
        SlabKey { index, generation: slot.generation, tag: PhantomData }
    }

    pub fn remove(&mut self, key: SlabKey<Tag>) -> Option<V> {
        self.get(key)?;
        self.vacant.push(key.index);
        let slot = self.slot_mut(key.index);
        slot.generation = slot.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        slot.value.take()
    }

    #[inline(always)]
    pub fn get(&self, key: SlabKey<Tag>) -> Option<&V> {
        let slot = &self.pages.get(key.index as usize / PAGE_SLOTS)?[key.index as usize % PAGE_SLOTS];
        slot.value.as_ref().filter(|_| slot.generation == key.generation)
    }

    /// The value whose key has this [number](SlabKey::number) now.
    #[inline(always)]
    pub fn by_number(&self, number: u32) -> Option<&V> {
        let index = number.checked_sub(1)? as usize;
        self.pages.get(index / PAGE_SLOTS)?[index % PAGE_SLOTS].value.as_ref()
    }

    #[inline(always)]
    pub fn prefetch(&self, key: SlabKey<Tag>) {
        prefetch_all(&self.pages[key.index as usize / PAGE_SLOTS][key.index as usize % PAGE_SLOTS]);
    }

    #[inline]
    pub fn get_mut(&mut self, key: SlabKey<Tag>) -> Option<&mut V> {
        self.get(key)?;
        self.slot_mut(key.index).value.as_mut()
    }

    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (SlabKey<Tag>, &V)> {
        (0..).zip(self.slots()).filter_map(|(index, slot)| {
            Some((SlabKey { index, generation: slot.generation, tag: PhantomData }, slot.value.as_ref()?))
        })
    }

    pub fn write(&self, out: &mut Writer, mut write: impl FnMut(&V, &mut Writer)) {
        out.list(self.slots().take(self.slot_count as usize).collect::<Vec<_>>(), |slot, out| {
            out.put(&slot.generation);
            out.option(slot.value.as_ref(), &mut write);
        });
        out.put(&*self.vacant);
    }

    pub fn write_with_keys(&self, out: &mut Writer, mut write: impl FnMut(SlabKey<Tag>, &V, &mut Writer)) {
        let mut keys = self.iter().map(|(key, _)| key);
        self.write(out, |value, out| write(keys.next().expect("each value has a key"), value, out));
    }

    pub fn read<'a>(input: &mut Reader<'a>, mut read: impl FnMut(&mut Reader<'a>) -> Decoded<V>) -> Decoded<Self> {
        let (mut slab, mut empty) = (Slab::default(), Vec::new());
        input.each(|input| {
            let (index, slot) = (slab.grow(), SlabSlot { generation: input.take()?, value: input.option(&mut read)? });
            empty.extend(slot.value.is_none().then_some(index));
            *slab.slot_mut(index) = slot;
            Ok(())
        })?;
        *slab.vacant = input.take()?;
        let mut listed = slab.vacant.to_vec();
        listed.sort_unstable();
        require(listed == empty, "a list of vacant slots")?;
        Ok(slab)
    }

    fn slots(&self) -> impl Iterator<Item = &SlabSlot<V>> {
        self.pages.iter().flat_map(|page| page.iter())
    }

    fn grow(&mut self) -> u32 {
        if self.slot_count as usize == self.pages.len() * PAGE_SLOTS {
            self.pages.push(Shared::new([const { SlabSlot { generation: NonZeroU32::MIN, value: None } }; PAGE_SLOTS]));
        }
        self.slot_count += 1;
        self.slot_count - 1
    }

    #[inline]
    fn slot_mut(&mut self, index: u32) -> &mut SlabSlot<V> {
        &mut self.pages[index as usize / PAGE_SLOTS][index as usize % PAGE_SLOTS]
    }
}

impl<Tag, V> Default for Slab<Tag, V> {
    fn default() -> Slab<Tag, V> {
        Slab { pages: Vec::new(), slot_count: 0, vacant: Shared::default(), tag: PhantomData }
    }
}

impl<Tag: Copy, V: Clone> Index<SlabKey<Tag>> for Slab<Tag, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, key: SlabKey<Tag>) -> &V {
        self.get(key).expect("a value outlives its holders")
    }
}

impl<Tag: Copy, V: Clone> IndexMut<SlabKey<Tag>> for Slab<Tag, V> {
    #[inline]
    fn index_mut(&mut self, key: SlabKey<Tag>) -> &mut V {
        self.get_mut(key).expect("a value outlives its holders")
    }
}

/// Declares the key of a [`Slab`], and its tag.
macro_rules! key {
    ($vis:vis $key:ident, $tag:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum $tag {}

        $vis type $key = $crate::base::cow::SlabKey<$tag>;
    };
}
pub(crate) use key;

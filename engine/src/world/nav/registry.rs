//! The navs that agents walk by: one for each class, set of keys and team in use.

use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Nav, NavUpdate};
use crate::base::cow::Shared;
use crate::base::hash;
use crate::world::terrain::{Abilities, ChangedAreas, World};
use crate::{Class, ClassId, Error, Key, Team};

/// Names a nav. The number of one that was dropped is used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct NavId(u16);

impl NavId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Everything about an agent that decides where it can go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Profile {
    pub class: ClassId,
    pub(super) keys: Vec<Key>,
    /// None for the terrain alone. See [`Nav::team`].
    pub team: Option<Team>,
}

impl Profile {
    pub fn new(class: ClassId, mut keys: Vec<Key>, team: Option<Team>) -> Profile {
        keys.sort_unstable();
        keys.dedup();
        Profile { class, keys, team }
    }

    pub fn keys(&self) -> &[Key] {
        &self.keys
    }
}

#[derive(Clone, Debug)]
pub(super) struct NavEntry {
    pub nav: Shared<Nav>,
    pub profile: Profile,
    /// How many agents and routes use it.
    reference_count: u32,
}

/// The classes, and a view for each profile in use.
#[derive(Clone, Debug)]
pub(crate) struct Navs {
    pub(super) classes: Shared<Vec<Class>>,
    pub(super) entries: Vec<Option<NavEntry>>,
    ids: Shared<FxHashMap<Profile, NavId>>,
}

impl Navs {
    pub fn new() -> Navs {
        Navs { classes: Shared::new(vec![Class::new()]), entries: Vec::new(), ids: Shared::default() }
    }

    pub fn add_class(&mut self, class: Class) -> Result<ClassId, Error> {
        class.check()?;
        Error::unless_within(self.classes.len() + 1, u16::MAX.into(), "classes")?;
        self.classes.push(class);
        Ok(ClassId(self.classes.len() as u16 - 1))
    }

    pub fn abilities(&self, class: ClassId, keys: &[Key]) -> Result<Abilities, Error> {
        Ok(Abilities::new(self.classes.get(usize::from(class.0)).ok_or(Error::UnknownClass(class))?, keys))
    }

    /// Refuses these profiles, unless each has room for its nav and for one of the terrain alone.
    pub fn check_room<'a>(&self, profiles: impl IntoIterator<Item = &'a Profile>) -> Result<(), Error> {
        let new = profiles.into_iter().filter(|&profile| !self.has(profile)).count();
        let in_use = if new == 0 { 0 } else { self.ids.keys().filter(|profile| profile.team.is_some()).count() };
        Error::unless_within(in_use + new, u64::from(u16::MAX / 4), "combinations of class, keys and team")
    }

    /// Finds or adds the nav of a profile whose class exists, and counts one more user.
    pub fn acquire(&mut self, world: &World, profile: &Profile) -> NavId {
        let id = self.ids.get(profile).copied().unwrap_or_else(|| {
            let abilities = self.abilities(profile.class, &profile.keys).expect("the class was checked");
            let index = self.entries.iter().position(Option::is_none).unwrap_or(self.entries.len());
            self.enter(index, profile.clone(), Nav::new(&world.grid, abilities, profile.team))
        });
        self.retain(id);
        id
    }

    /// Adds a nav without users in a vacant place.
    pub(super) fn enter(&mut self, index: usize, profile: Profile, nav: Nav) -> NavId {
        self.ids.insert(profile.clone(), NavId(index as u16));
        self.entries.resize(self.entries.len().max(index + 1), None);
        self.entries[index] = Some(NavEntry { nav: Shared::new(nav), profile, reference_count: 0 });
        NavId(index as u16)
    }

    pub(super) fn has(&self, profile: &Profile) -> bool {
        self.ids.contains_key(profile)
    }

    /// The nav with an id that was read from a file.
    pub fn get(&self, id: NavId) -> Option<&Nav> {
        Some(&self.entries.get(id.index())?.as_ref()?.nav)
    }

    pub fn retain(&mut self, id: NavId) {
        self.entry_mut(id).reference_count += 1;
    }

    pub fn release(&mut self, id: NavId) {
        self.entry_mut(id).reference_count -= 1;
    }

    /// Drops the navs that nobody uses, and names them to `dropped`.
    pub fn drop_unused(&mut self, mut dropped: impl FnMut(NavId)) {
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if let Some(entry) = entry.take_if(|entry| entry.reference_count == 0) {
                self.ids.remove(&entry.profile);
                dropped(NavId(index as u16));
            }
        }
    }

    /// How many agents and routes use a nav.
    pub fn reference_count(&self, id: NavId) -> u32 {
        self.entry(id).reference_count
    }

    pub fn profile(&self, id: NavId) -> &Profile {
        &self.entry(id).profile
    }

    pub fn iter(&self) -> impl Iterator<Item = (NavId, &Nav)> {
        (0..).zip(&self.entries).filter_map(|(index, entry)| Some((NavId(index), &*entry.as_ref()?.nav)))
    }

    /// Notes changes in each nav that they `concern`.
    pub fn touch(&mut self, changes: &ChangedAreas, concern: impl Fn(&Nav) -> bool) {
        self.entries
            .iter_mut()
            .flatten()
            .filter(|entry| concern(&entry.nav))
            .for_each(|entry| entry.nav.touch(changes));
    }

    /// Calls `update` on each nav that is behind the world, and returns what changed.
    pub fn update(&mut self, mut update: impl FnMut(&mut Nav) -> NavUpdate) -> Vec<(NavId, NavUpdate)> {
        let behind = (0..).zip(&mut self.entries).filter_map(|(index, entry)| {
            Some((NavId(index), &mut entry.as_mut().filter(|entry| !entry.nav.is_current())?.nav))
        });
        behind.map(|(id, nav)| (id, update(nav))).filter(|(_, update)| !update.chunks.is_empty()).collect()
    }

    pub fn hash(&self) -> u64 {
        let entry = |entry: &Option<NavEntry>| {
            entry.as_ref().map_or(0, |NavEntry { profile: Profile { class, keys, team }, .. }| {
                let team = team.map_or(u64::MAX, |team| team.0.into());
                hash::words([class.0.into(), team].into_iter().chain(keys.iter().map(|key| key.0.into())))
            })
        };
        hash::words(self.classes.iter().map(hash::encoded).chain(self.entries.iter().map(entry)))
    }

    #[inline]
    fn entry(&self, id: NavId) -> &NavEntry {
        self.entries[id.index()].as_ref().expect("a nav outlives its users")
    }

    fn entry_mut(&mut self, id: NavId) -> &mut NavEntry {
        self.entries[id.index()].as_mut().expect("a nav outlives its users")
    }
}

impl Index<NavId> for Navs {
    type Output = Nav;

    #[inline]
    fn index(&self, id: NavId) -> &Nav {
        &self.entry(id).nav
    }
}

//! The navs that agents walk by.
//!
//! Each class, set of keys and team in use has an entry. Where the rules allow, one whose class equals an earlier class,
//! or that has keys to no door, is an *alias*. Its own nav is never built: it stands for the *view* of the plainest
//! profile that can go to the same places, and so shares that one's routes and portal graph.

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
    /// The entry whose nav it walks by, which is itself unless it is an alias.
    pub view: NavId,
    /// How many agents, routes and aliases use it.
    reference_count: u32,
}

/// The classes, and a view for each profile in use.
#[derive(Clone, Debug)]
pub(crate) struct Navs {
    pub(super) classes: Shared<Vec<Class>>,
    pub(super) entries: Vec<Option<NavEntry>>,
    ids: Shared<FxHashMap<Profile, NavId>>,
    /// Whether new entries may be aliases.
    pub(super) has_aliases: bool,
}

impl Navs {
    pub fn new(has_aliases: bool) -> Navs {
        Navs { classes: Shared::new(vec![Class::new()]), entries: Vec::new(), ids: Shared::default(), has_aliases }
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
            let id = self.enter(index, profile.clone(), Nav::new(&world.grid, abilities, profile.team));
            self.choose_view(world, id);
            id
        });
        self.retain(id);
        id
    }

    /// Makes an entry that is no alias and has no built nav an alias, if there is a plainer profile like it.
    fn choose_view(&mut self, world: &World, id: NavId) {
        let Profile { class, keys, team } = self.profile(id);
        if !self.has_aliases || team.is_none() {
            return;
        }
        let first_equal = self.classes.iter().position(|other| *other == self.classes[usize::from(class.0)]);
        let keys = keys.iter().copied().filter(|&key| world.has_door_for(key)).collect();
        let plain = Profile { class: first_equal.map_or(*class, |index| ClassId(index as u16)), keys, team: *team };
        if plain != *self.profile(id) {
            self.entry_mut(id).view = self.acquire(world, &plain);
        }
    }

    /// Finds other views for the aliases to which the doors with these keys are news, and returns those aliases, sorted.
    pub fn note_doors(&mut self, world: &World, keys: &[Key]) -> Vec<NavId> {
        let is_news = |&(id, view): &(NavId, NavId)| {
            keys.iter().any(|&key| self.abilities_of(id).has_key(key) && !self.abilities_of(view).has_key(key))
        };
        let outdated: Vec<_> = self.aliases().filter(is_news).collect();
        // All are set free first, since one may become the view of another.
        for &(id, view) in &outdated {
            self.release(view);
            self.entry_mut(id).view = id;
        }
        outdated.iter().for_each(|&(id, _)| self.choose_view(world, id));
        outdated.into_iter().map(|(id, _)| id).collect()
    }

    /// Each alias, with its view.
    pub fn aliases(&self) -> impl Iterator<Item = (NavId, NavId)> {
        self.iter().map(|(id, _)| (id, self.view(id))).filter(|(id, view)| id != view)
    }

    /// The nav that an agent with this one walks by, and that its routes name.
    #[inline]
    pub fn view(&self, id: NavId) -> NavId {
        self.entry(id).view
    }

    /// With all its keys, which its view's may lack. They tell what it could do after an edit.
    pub fn abilities_of(&self, id: NavId) -> &Abilities {
        &self.entry(id).nav.abilities
    }

    /// Adds a nav without users in a vacant place.
    pub(super) fn enter(&mut self, index: usize, profile: Profile, nav: Nav) -> NavId {
        let id = NavId(index as u16);
        self.ids.insert(profile.clone(), id);
        self.entries.resize(self.entries.len().max(index + 1), None);
        self.entries[index] = Some(NavEntry { nav: Shared::new(nav), profile, view: id, reference_count: 0 });
        id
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
        for index in 0..self.entries.len() {
            if let Some(entry) = self.entries[index].take_if(|entry| entry.reference_count == 0) {
                self.ids.remove(&entry.profile);
                if entry.view.index() != index {
                    self.release(entry.view);
                }
                dropped(NavId(index as u16));
            }
        }
    }

    /// How many agents, routes and aliases use a nav.
    pub fn reference_count(&self, id: NavId) -> u32 {
        self.entry(id).reference_count
    }

    pub fn profile(&self, id: NavId) -> &Profile {
        &self.entry(id).profile
    }

    /// The entries' own navs, of which those of aliases are not built.
    pub fn iter(&self) -> impl Iterator<Item = (NavId, &Nav)> {
        (0..).zip(&self.entries).filter_map(|(index, entry)| Some((NavId(index), &*entry.as_ref()?.nav)))
    }

    /// Notes changes in each nav that they `concern`.
    pub fn touch(&mut self, changes: &ChangedAreas, concern: impl Fn(&Nav) -> bool) {
        self.entries
            .iter_mut()
            .flatten()
            .filter(|entry| entry.nav.is_built() && concern(&entry.nav))
            .for_each(|entry| entry.nav.touch(changes));
    }

    /// Calls `update` on each view that is behind the world, with a sibling that is not, and returns what changed.
    pub fn update(&mut self, mut update: impl FnMut(&mut Nav, Option<&Nav>) -> NavUpdate) -> Vec<(NavId, NavUpdate)> {
        let behind = self.iter().filter(|&(id, nav)| !nav.is_current() && self.view(id) == id);
        let behind: Vec<NavId> = behind.map(|(id, _)| id).collect();
        let catch_up = |id: NavId| {
            let sibling = self.sibling(&self[id].abilities).cloned();
            (id, update(&mut self.entry_mut(id).nav, sibling.as_deref()))
        };
        behind.into_iter().map(catch_up).filter(|(_, update)| !update.chunks.is_empty()).collect()
    }

    /// A nav from which one with these abilities can take chunks, and if possible one that is up to date.
    pub fn sibling(&self, abilities: &Abilities) -> Option<&Shared<Nav>> {
        let navs = self.entries.iter().flatten().map(|entry| &entry.nav);
        let mut akin = navs.filter(|nav| nav.is_built() && nav.is_akin_to(abilities));
        akin.clone().find(|nav| nav.is_current()).or_else(|| akin.next())
    }

    /// Converts the navs of version 1.
    pub fn allow_aliases(&mut self) {
        if !std::mem::replace(&mut self.has_aliases, true) {
            self.entries.iter_mut().flatten().for_each(|entry| entry.nav.forget_changes());
        }
    }

    pub fn class_hashes(&self) -> impl Iterator<Item = u64> {
        self.classes.iter().map(hash::encoded)
    }

    /// By nav, and zero for a number that is not in use.
    pub fn profile_hashes(&self) -> impl Iterator<Item = u64> {
        self.entries.iter().map(|entry| {
            entry.as_ref().map_or(0, |NavEntry { profile: Profile { class, keys, team }, .. }| {
                let team = team.map_or(u64::MAX, |team| team.0.into());
                hash::words([class.0.into(), team].into_iter().chain(keys.iter().map(|key| key.0.into())))
            })
        })
    }

    #[inline]
    fn entry(&self, id: NavId) -> &NavEntry {
        self.entries[id.index()].as_ref().expect("a nav outlives its users")
    }

    pub(super) fn entry_mut(&mut self, id: NavId) -> &mut NavEntry {
        self.entries[id.index()].as_mut().expect("a nav outlives its users")
    }
}

impl Index<NavId> for Navs {
    type Output = Nav;

    /// The nav of its [view](Navs::view).
    #[inline]
    fn index(&self, id: NavId) -> &Nav {
        &self.entry(self.view(id)).nav
    }
}

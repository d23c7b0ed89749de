//! The navs in a snapshot.
//!
//! A nav follows from the world and the agents, and is built again. Only the chunks that have yet to catch up with an
//! edit are stored, because the next tick acts on whether they change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cache::update_barred;
use super::chunk::NO_REGION;
use super::{Nav, NavChunk, NavId, Navs, Profile};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require, stored_as};
use crate::base::cow::Shared;
use crate::base::grid::{BitRows, CHUNK_TILES, TileIndex};
use crate::world::terrain::World;
use crate::{Class, ClassId, Key, Team};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Profile")]
struct StoredProfile {
    class: ClassId,
    keys: Vec<Key>,
    team: Option<Team>,
}
stored_as!(Profile, StoredProfile);

impl Navs {
    pub fn write_profiles(&self, out: &mut Writer) {
        out.put(&*self.classes);
        out.list(&self.entries, |entry, out| out.put(&entry.as_ref().map(|entry| &entry.profile)));
        if self.has_aliases {
            out.put(&self.aliases().collect::<Vec<_>>());
        }
    }

    /// Returns navs that have no users but their aliases, and are not built.
    pub fn read_profiles(input: &mut Reader<'_>, world: &World, has_aliases: bool) -> Decoded<Navs> {
        let mut navs = Navs::new(has_aliases);
        navs.classes = Shared::new(input.take_if("a class", |classes: &Vec<Class>| {
            (1..=u16::MAX.into()).contains(&classes.len()) && classes.iter().all(|class| class.check().is_ok())
        })?);
        input.each(|input| {
            let index = navs.entries.len();
            require(index < u16::MAX.into(), "the number of profiles")?;
            navs.entries.push(None);
            if let Some(profile) = input.take::<Option<Profile>>()? {
                require(profile.keys().is_sorted_by(|a, b| a < b) && !navs.has(&profile), "a profile")?;
                let abilities = navs.abilities(profile.class, profile.keys()).map_err(|_| Damage("a profile"))?;
                let nav = Nav::new(&world.grid, abilities, profile.team);
                navs.enter(index, profile, nav);
            }
            Ok(())
        })?;
        if has_aliases {
            navs.read_aliases(input)?;
        }
        Ok(navs)
    }

    fn read_aliases(&mut self, input: &mut Reader<'_>) -> Decoded<()> {
        let aliases: Vec<(NavId, NavId)> = input.take()?;
        require(aliases.is_sorted_by(|a, b| a.0 < b.0), "an alias")?;
        for &(id, view) in &aliases {
            let is_alike = self.get(id).zip(self.get(view)).is_some_and(|(a, b)| a.is_akin_to(b) && a.team == b.team);
            require(is_alike && aliases.binary_search_by_key(&view, |it| it.0).is_err(), "an alias")?;
            self.entry_mut(id).view = view;
            self.retain(view);
        }
        Ok(())
    }

    pub fn write_progress(&self, out: &mut Writer) {
        for (_, nav) in self.iter() {
            out.option(nav.is_built().then_some(nav), |nav, out| {
                out.put(&(nav.version, nav.links_changed));
                for (index, chunk) in nav.chunks.iter().enumerate() {
                    out.option(nav.dirty.contains(&index).then_some(&**chunk), NavChunk::write);
                }
            });
        }
    }

    /// Builds the navs that were built. `barred` gives the tiles of a chunk on which agents bar a team.
    pub fn read_progress(
        &mut self,
        input: &mut Reader<'_>,
        world: &World,
        barred: impl Fn(usize, Team) -> Option<BitRows> + Sync,
    ) -> Decoded<()> {
        for nav in self.entries.iter_mut().flatten().map(|entry| &mut *entry.nav) {
            if !input.take::<bool>()? {
                continue;
            }
            let (version, links_changed, team) = (input.counter()?, input.take()?, nav.team);
            let all: Vec<_> = (0..world.grid.chunk_count()).collect();
            let behind = all.iter().map(|_| input.option(NavChunk::read)).collect::<Decoded<Vec<_>>>()?;
            update_barred(nav, world, &|chunk| barred(chunk, team?));
            for (index, chunk) in behind.into_iter().enumerate().filter_map(|(index, chunk)| Some((index, chunk?))) {
                nav.chunks[index] = chunk;
                nav.dirty.insert(index);
            }
            nav.regions.rejoin(&world.grid, &nav.chunks, &all);
            nav.regions.regroup(&nav.chunks, &nav.links);
            (nav.version, nav.links_changed) = (version, links_changed);
        }
        require(self.aliases().all(|(id, _)| self.get(id).is_some_and(|nav| !nav.is_built())), "an alias")
    }
}

impl NavChunk {
    fn write(&self, out: &mut Writer) {
        out.raw(&[self.open, self.stands, self.link_ends]);
        out.raw(&self.ways);
        out.raw(&self.tile_flags);
        out.raw(&self.weights);
        out.raw(&self.slowness);
        out.put(&self.is_slow);
        out.raw(&self.regions);
        out.put(&(self.region_count, self.has_cuts));
    }

    fn read(input: &mut Reader<'_>) -> Decoded<Arc<NavChunk>> {
        let chunk = NavChunk {
            open: input.raw()?,
            stands: input.raw()?,
            link_ends: input.raw()?,
            ways: input.raw()?,
            tile_flags: input.raw()?,
            weights: input.raw()?,
            slowness: input.raw()?,
            is_slow: input.take()?,
            regions: input.raw()?,
            region_count: input.take_if("a count of regions", |&count| usize::from(count) <= CHUNK_TILES)?,
            has_cuts: input.take()?,
        };
        let is_sound = |(local, &region): (usize, &u16)| match TileIndex::new(0, local).is_in(&chunk.open) {
            true => region < chunk.region_count,
            false => region == NO_REGION,
        };
        require(chunk.regions.iter().enumerate().all(is_sound), "a region")?;
        Ok(Arc::new(chunk))
    }
}

//! The navs in a snapshot.
//!
//! A nav follows from the world and the agents, and is built again. Only the chunks that have yet to catch up with an
//! edit are stored, because the next tick acts on whether they change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cache::update_barred;
use super::chunk::{NO_REGION, TileCosts};
use super::fences::ChunkFences;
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
            let is_alike =
                self.get(id).zip(self.get(view)).is_some_and(|(a, b)| a.is_akin_to(&b.abilities) && a.team == b.team);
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
                if self.has_aliases {
                    out.put(&nav.changed_at);
                }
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
        for id in self.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if !input.take::<bool>()? {
                continue;
            }
            let sibling = self.sibling(&self[id].abilities).cloned();
            let nav = &mut *self.entries[id.index()].as_mut().expect("it was listed").nav;
            let (version, links_changed, team) = (input.counter()?, input.take()?, nav.team);
            let is_sound = |all: &Vec<u64>| all.len() == world.grid.chunk_count();
            let changed_at = self.has_aliases.then(|| input.take_if("the chunks' versions", is_sound)).transpose()?;
            let all: Vec<_> = (0..world.grid.chunk_count()).collect();
            let behind = all.iter().map(|_| input.option(NavChunk::read)).collect::<Decoded<Vec<_>>>()?;
            let theirs = |chunk| barred(chunk, sibling.as_ref()?.team?);
            update_barred(nav, world, &|chunk| barred(chunk, team?), sibling.as_deref().map(|it| (it, &theirs as _)));
            for (index, chunk) in behind.into_iter().enumerate().filter_map(|(index, chunk)| Some((index, chunk?))) {
                nav.chunks[index] = chunk;
                nav.dirty.insert(index);
            }
            nav.regions.rejoin(&world.grid, &nav.chunks, &all, None);
            nav.regions.regroup(&nav.chunks, &nav.links, &all);
            (nav.version, nav.links_changed) = (version, links_changed);
            nav.changed_at = changed_at.unwrap_or_else(|| vec![version; all.len()]);
        }
        require(self.aliases().all(|(id, _)| self.get(id).is_some_and(|nav| !nav.is_built())), "an alias")
    }
}

/// The flags of a chunk.
const HAS_CUTS: u8 = 1;
const HAS_FENCES: u8 = 2;

impl NavChunk {
    pub fn write(&self, out: &mut Writer) {
        out.raw(&[self.open, self.stands, self.link_ends]);
        out.raw(&self.ways);
        out.raw(&self.tile_flags);
        let TileCosts { weights, slowness } = self.given_costs();
        out.raw(&weights);
        out.raw(&slowness);
        out.put(&self.is_slow);
        out.raw(&self.all_regions());
        out.put(&(self.region_count, u8::from(self.has_cuts) * HAS_CUTS + u8::from(self.has_fences()) * HAS_FENCES));
        if let Some(ChunkFences { ways_in, one_way_steps, fenced, border_cuts }) = self.fences.as_deref() {
            out.raw(&[*ways_in, *one_way_steps, *fenced]);
            out.raw(border_cuts);
        }
    }

    pub fn read(input: &mut Reader<'_>) -> Decoded<Arc<NavChunk>> {
        let mut chunk = NavChunk {
            open: input.raw()?,
            stands: input.raw()?,
            link_ends: input.raw()?,
            ways: input.raw()?,
            tile_flags: input.raw()?,
            ..NavChunk::new_closed()
        };
        chunk.set_costs(TileCosts { weights: input.raw()?, slowness: input.raw()? });
        chunk.is_slow = input.take()?;
        let regions: [u16; CHUNK_TILES] = input.raw()?;
        chunk.region_count = input.take_if("a count of regions", |&count| usize::from(count) <= CHUNK_TILES)?;
        let flags: u8 = input.take_if("a chunk's flags", |&flags| flags <= HAS_CUTS | HAS_FENCES)?;
        chunk.has_cuts = flags & HAS_CUTS != 0;
        if flags & HAS_FENCES != 0 {
            let ([ways_in, one_way_steps, fenced], border_cuts) = (input.raw()?, input.raw()?);
            chunk.fences = Some(Box::new(ChunkFences { ways_in, one_way_steps, fenced, border_cuts }));
        }
        let is_sound = |(local, &region): (usize, &u16)| match TileIndex::new(0, local).is_in(&chunk.open) {
            true => region < chunk.region_count,
            false => region == NO_REGION,
        };
        require(regions.iter().enumerate().all(is_sound), "a region")?;
        chunk.regions = (chunk.region_count > 1).then(|| Box::new(regions));
        Ok(Arc::new(chunk))
    }
}

//! Which link an agent in a chain can take. This decides results.
//!
//! A link can come out anywhere, so only the serial pass uses one.

use super::chain::ChainMember;
use crate::base::grid::TileIndex;
use crate::movement::intent::IntentFlags;
use crate::movement::propose::wanted_link;
use crate::movement::scene::MovementScene;
use crate::world::nav::Nav;

/// Where the link that an agent wants comes out. One that wants none can be pushed only through a link that leads back.
pub(super) fn landing(scene: &MovementScene<'_>, member: &ChainMember) -> Option<TileIndex> {
    if member.intent.is(IntentFlags::WANTS_LINK) {
        return wanted_link(scene, member.slot);
    }
    let nav = scene.nav(member.slot);
    two_way_landings(nav, member.tile_index).find(|to| to.is_in(&nav.chunk(to.chunk()).stands))
}

/// The far ends of the links from `tile_index` by which an agent could come back.
pub(super) fn two_way_landings(nav: &Nav, tile_index: TileIndex) -> impl Iterator<Item = TileIndex> {
    nav.links.leaving(tile_index).map(|link| link.to).filter(move |&to| nav.links.cost(to, tile_index).is_some())
}

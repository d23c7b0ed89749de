//! Which link an agent in a chain can take. This decides results.
//!
//! A link can come out anywhere, so only the serial pass uses one.

use super::chain::ChainMember;
use crate::base::grid::TileIndex;
use crate::movement::intent::IntentFlags;
use crate::movement::propose::wanted_link;
use crate::movement::scene::MovementScene;

/// Where the link that an agent wants comes out. One that wants none can be pushed only through a link that leads back.
pub(crate) fn landing(scene: &MovementScene<'_>, member: &ChainMember) -> Option<TileIndex> {
    if member.intent.is(IntentFlags::WANTS_LINK) {
        return wanted_link(scene, member.slot);
    }
    let nav = scene.nav(member.slot);
    nav.two_way_landings(member.tile_index).find(|to| to.is_in(&nav.chunk(to.chunk()).stands))
}

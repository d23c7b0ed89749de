//! Keeps at home what is held, and what would move a border near a player.

use super::allocation::{Allocation, Pin};
use crate::balance::Note;

/// Sends home and pins each bundle that is away and may not be. Returns whether there was one: if so,
/// there are new borders, and the check must be repeated.
pub(super) fn pin_immovable(allocation: &mut Allocation<'_>) -> bool {
    let items = &allocation.indexed.items;
    let held = (0..items.len()).filter(|&item| items[item].is_held).map(|item| (item, Pin::Held(item)));
    let moving_borders =
        allocation.indexed.borders_near_players.iter().filter(|&&border| !move_together(allocation, border));
    let spared = moving_borders.flatten().map(|&item| (item, Pin::Spared(item)));

    let mut has_pinned = false;
    for (item, pin) in Vec::from_iter(held.chain(spared)) {
        let bundle = items[item].bundle;
        // A member that is away from its group's home has to move in any case.
        let home = allocation.indexed.bundles[bundle].home.filter(|&home| items[item].owner == Some(home));
        if let Some(home) = home.filter(|&home| home != allocation.worker_of[bundle]) {
            (allocation.worker_of[bundle], allocation.pins[bundle], has_pinned) = (home, Some(pin), true);
        }
    }
    has_pinned
}

/// A note for each container that was kept back.
pub(super) fn pin_notes(allocation: &Allocation<'_>) -> impl Iterator<Item = Note> {
    allocation.indexed.items.iter().enumerate().filter_map(|(index, item)| match allocation.pins[item.bundle] {
        _ if item.owner != Some(allocation.worker_of[item.bundle]) => None,
        Some(Pin::Held(held)) if held == index => Some(Note::Held(item.container.id())),
        Some(Pin::Spared(spared)) if spared == index => Some(Note::Spared(item.container.id())),
        _ => item.is_stray.then_some(Note::Held(item.container.id())),
    })
}

/// A border between containers that make the same move separates no workers, before or after.
fn move_together(allocation: &Allocation<'_>, border: [usize; 2]) -> bool {
    let [near, far] = border.map(|item| &allocation.indexed.items[item]);
    allocation.worker_of[near.bundle] == allocation.worker_of[far.bundle]
        && near.owner.zip(far.owner).is_none_or(|(near, far)| near == far)
}

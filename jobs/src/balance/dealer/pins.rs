//! Keeps at home what is held, and what would move a border near a player.

use super::layout::Layout;
use crate::balance::Note;

/// Why a deal may not move a bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pin {
    Dedicated,
    /// This item is held.
    Held(usize),
    /// A player is near a border of this item.
    Spared(usize),
}

impl Pin {
    pub fn spared_item(self) -> Option<usize> {
        if let Self::Spared(item) = self { Some(item) } else { None }
    }
}

impl Layout<'_> {
    /// Sends home and pins each bundle that is away and may not be. Returns whether there was one: if so,
    /// there are new borders, and the check must be repeated.
    pub fn pin_immovable(&mut self) -> bool {
        let items = &self.world.items;
        let held = (0..items.len()).filter(|&item| items[item].is_held).map(|item| (item, Pin::Held(item)));
        let moving_borders = self.world.borders_near_players.iter().filter(|&&border| !self.move_together(border));
        let spared = moving_borders.flatten().map(|&item| (item, Pin::Spared(item)));

        let mut has_pinned = false;
        for (item, pin) in Vec::from_iter(held.chain(spared)) {
            let bundle = items[item].bundle;
            // A member that is away from its group's home has to move in any case.
            let home = self.world.bundles[bundle].home.filter(|&home| items[item].owner == Some(home));
            if let Some(home) = home.filter(|&home| home != self.worker_of[bundle]) {
                (self.worker_of[bundle], self.pins[bundle], has_pinned) = (home, Some(pin), true);
            }
        }
        has_pinned
    }

    /// A note for each container that was kept back.
    pub fn pin_notes(&self) -> impl Iterator<Item = Note> {
        self.world.items.iter().enumerate().filter_map(|(index, item)| match self.pins[item.bundle] {
            _ if item.owner != Some(self.worker_of[item.bundle]) => None,
            Some(Pin::Held(held)) if held == index => Some(Note::Held(item.container.id())),
            Some(Pin::Spared(spared)) if spared == index => Some(Note::Spared(item.container.id())),
            _ => item.is_stray.then_some(Note::Held(item.container.id())),
        })
    }

    /// A border between containers that make the same move separates no workers, before or after.
    fn move_together(&self, border: [usize; 2]) -> bool {
        let [near, far] = border.map(|item| &self.world.items[item]);
        self.worker_of[near.bundle] == self.worker_of[far.bundle]
            && near.owner.zip(far.owner).is_none_or(|(near, far)| near == far)
    }
}

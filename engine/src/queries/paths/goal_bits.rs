//! The goals of an exact search, as bits that stop a jump.

use super::jump_table::LineBits;
use crate::base::direction::Dirs;
use crate::base::grid::TileIndex;

#[derive(Debug, Default)]
pub(super) struct GoalBits {
    /// By chunk, an index into `pages`, or 0 if it has no goal.
    page_of: Vec<u32>,
    pages: Vec<(usize, LineBits)>,
}

impl GoalBits {
    pub fn set(&mut self, chunk_count: usize, goals: &[TileIndex]) {
        self.pages.drain(..).for_each(|(chunk, _)| self.page_of[chunk] = 0);
        self.page_of.resize(chunk_count, 0);
        self.pages.push(Default::default());
        for &goal in goals {
            let page = &mut self.page_of[goal.chunk()];
            if *page == 0 {
                *page = self.pages.len() as u32;
                self.pages.push((goal.chunk(), LineBits::default()));
            }
            Dirs::STRAIGHT.iter().for_each(|dir| self.pages[*page as usize].1.insert(goal, dir));
        }
    }

    /// `None` if the chunk has no goal.
    #[inline]
    pub fn page(&self, chunk: usize) -> Option<&LineBits> {
        let page = self.page_of[chunk];
        (page != 0).then(|| &self.pages[page as usize].1)
    }

    #[inline]
    pub fn has(&self, tile_index: TileIndex) -> bool {
        self.page(tile_index.chunk()).is_some_and(|page| page.has(tile_index))
    }
}

//! Finds an agent's entity by index. Ids are never reused, so a page whose agents are all gone is freed.

use crate::AgentId;

const PAGE_IDS: usize = 1024;

#[derive(Debug)]
pub(super) struct Directory<E> {
    pages: Vec<Option<Box<Page<E>>>>,
}

#[derive(Debug)]
struct Page<E> {
    entities: [Option<E>; PAGE_IDS],
    len: usize,
}

impl<E: Copy> Directory<E> {
    pub fn new() -> Directory<E> {
        Directory { pages: Vec::new() }
    }

    #[inline]
    pub fn get(&self, agent: AgentId) -> Option<E> {
        self.pages.get(agent.0 as usize / PAGE_IDS)?.as_ref()?.entities[agent.0 as usize % PAGE_IDS]
    }

    pub fn set(&mut self, agent: AgentId, entity: Option<E>) {
        let index = agent.0 as usize / PAGE_IDS;
        self.pages.resize_with(self.pages.len().max(index + 1), || None);
        let page = self.pages[index].get_or_insert_with(|| Box::new(Page { entities: [None; PAGE_IDS], len: 0 }));
        let before = std::mem::replace(&mut page.entities[agent.0 as usize % PAGE_IDS], entity);
        page.len = page.len + usize::from(entity.is_some()) - usize::from(before.is_some());
        self.pages[index].take_if(|page| page.len == 0);
    }
}

//! What path queries keep between calls. It only speeds things up.

use std::sync::Arc;

use throng_jobs::Scratch;

use super::exact::QueryBuffers;
use super::tables::PathTables;
use crate::base::lru_cache::LruCache;
use crate::world::nav::Nav;

/// Nobody has to tell it of edits: it compares the chunks of the navigation view with those that it knows.
#[derive(Debug, Default)]
pub(crate) struct PathCache {
    by_walker: LruCache<PathTables>,
    pub(super) buffers: Scratch<QueryBuffers>,
}

impl PathCache {
    pub(super) fn tables(&self, nav: &Arc<Nav>) -> Arc<PathTables> {
        let refresh = |last: Option<Arc<PathTables>>| {
            let mut tables = last.unwrap_or_else(|| Arc::new(PathTables::new(nav)));
            if !tables.is_current(nav) {
                Arc::make_mut(&mut tables).catch_up(nav);
            }
            tables
        };
        self.by_walker.get(|tables| tables.serves(nav), refresh)
    }
}

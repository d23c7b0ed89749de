//! One radius query around each of many.

use std::fmt;

use throng_jobs::Scratch;

use super::answers::HitBuffer;
use super::join::Join;
use super::probes::ProbeParameters;
use super::{Answers, Filter, Query, Space};
use crate::Team;
use crate::base::direction::set_bits;
use crate::base::geometry::axes;
use crate::queries::spatial::{Fixed, Member, Point};

/// The centres of so many clusters of one cell share a join.
const GROUP_CLUSTERS: usize = 8;

/// Groups that one thread takes at a time.
const PIECE_GROUPS: usize = 8;

/// A radius query around the centre of each agent or entity, from [`Space::neighbours`].
///
/// Each gets the answer that [`Space::within`] would give, so it finds itself unless a filter says otherwise.
///
/// ```
/// # use throng::{Agent, Simulation, Team};
/// # let mut sim = Simulation::builder(64, 64).build()?;
/// let ids = sim.spawn_all([Agent::at((5, 5)), Agent::at((6, 5)), Agent::at((9, 5)).team(Team::new(1))])?;
/// let threats = sim.agents().neighbours(3).enemies().collect();
/// assert!(threats.get(ids[0]).is_empty());
/// assert_eq!(threats.get(ids[1]), [ids[2]]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
#[doc(alias("spatial join", "neighbors"))]
pub struct Neighbours<'a, Centre, Id> {
    centres: Space<'a, Centre>,
    targets: Space<'a, Id>,
    radius: Fixed,
    /// By the centre's team, if any.
    filters: Vec<Filter>,
}

impl<'a, Id: Member> Space<'a, Id> {
    /// Prepares a radius query around each of those whom the filter admits. It is by far the quickest way to make many.
    pub fn neighbours(self, radius: impl Into<Fixed>) -> Neighbours<'a, Id, Id> {
        Neighbours { centres: self, targets: self, radius: radius.into(), filters: Vec::new() }
    }
}

impl<'a, Centre: Member, Id: Member> Neighbours<'a, Centre, Id> {
    /// Looks for these instead of the centres' own kind. Their filter and their order hold for the hits.
    pub fn among<Other: Member>(self, targets: Space<'a, Other>) -> Neighbours<'a, Centre, Other> {
        Neighbours { centres: self.centres, targets, radius: self.radius, filters: self.filters }
    }

    /// Gives each centre the filter for its team, in place of the targets' own. One that names no categories keeps theirs.
    pub fn by_team(self, filter: impl FnMut(Team) -> Filter) -> Self {
        Neighbours { filters: (0..=u8::MAX).map(Team).map(filter).collect(), ..self }
    }

    /// Makes each centre find all teams but its own: [`by_team`](Self::by_team) with [`Filter::except_team`].
    pub fn enemies(self) -> Self {
        self.by_team(Filter::except_team)
    }

    /// Answers them all, in parallel.
    pub fn collect(&self) -> Answers<Centre, Id> {
        let mut answers = Answers::new();
        self.collect_into(&mut answers);
        answers
    }

    /// As [`collect`](Self::collect), but uses the memory of earlier answers.
    pub fn collect_into(&self, answers: &mut Answers<Centre, Id>) {
        let (groups, filters, joins) = (self.groups(), self.filters(), Scratch::<Join>::new());
        let pieces: Vec<_> = groups.chunks(PIECE_GROUPS).collect();
        answers.reset(pieces.len());
        self.targets.executor.for_each(&mut answers.buffers, |piece, buffer| {
            joins.with(|join| pieces[piece].iter().for_each(|&first| self.answer(first, &filters, join, buffer)));
        });
        answers.index();
    }

    /// Calls `visit` with each centre and its hits, and keeps nothing. The calls are parallel, in no set order.
    pub fn for_each(&self, visit: impl Fn(Centre, &[Id]) + Sync) {
        let (mut groups, filters, processors) = (self.groups(), self.filters(), Scratch::<(Join, HitBuffer)>::new());
        self.targets.executor.for_each_chunk(&mut groups, PIECE_GROUPS, |_, piece| {
            processors.with(|(join, buffer)| {
                for &mut first in piece {
                    buffer.clear();
                    self.answer(first, &filters, join, buffer);
                    buffer.iter().for_each(|(key, hits)| visit(bytemuck::cast(key), bytemuck::cast_slice(hits)));
                }
            });
        });
    }

    /// The first cluster of each group, which is up to `GROUP_CLUSTERS` of one cell.
    fn groups(&self) -> Vec<u32> {
        let layout = self.centres.source.for_batch();
        let chains = layout.firsts().flat_map(|first| layout.chain(first).step_by(GROUP_CLUSTERS));
        chains.map(|(index, _)| index as u32).collect()
    }

    /// One filter for each team, or a single one for all.
    fn filters(&self) -> Vec<Filter> {
        let own = self.targets.filter;
        if self.filters.is_empty() {
            vec![own]
        } else {
            self.filters.iter().map(|it| it.or_categories_of(own)).collect()
        }
    }

    fn answer(&self, first: u32, filters: &[Filter], join: &mut Join, buffer: &mut HitBuffer) {
        let (centres, targets) = (self.centres.source.for_batch(), self.targets.source.for_batch());
        let is_by_team = !self.filters.is_empty();
        self.targets.searcher(targets).run(|search| {
            for (_, cluster) in centres.chain(first).take(GROUP_CLUSTERS) {
                let filter = |lane: usize| if is_by_team { cluster.tags[lane].team().0.into() } else { 0 };
                let lanes = self.centres.filter.admitted(cluster, cluster.live());
                if let Some(radius) = ProbeParameters::radius(self.radius.0) {
                    let query = |lane: usize| {
                        let parameters = ProbeParameters { key: cluster.ids[lane], radius, filter: filter(lane) };
                        (axes(|axis| cluster.at[axis][lane]), parameters)
                    };
                    match lanes == cluster.live() {
                        true => join.extend((0..cluster.len()).map(query)),
                        false => join.extend(set_bits(lanes).map(query)),
                    }
                } else {
                    for lane in set_bits(lanes) {
                        let query = Query::within(Point::from_bits(cluster.position(lane)), self.radius);
                        join.alone(search, cluster.ids[lane], &query.filter(filters[filter(lane) as usize]), buffer);
                    }
                }
            }
            join.run(search, centres.clusters[first as usize].origin, filters, buffer);
        });
    }
}

impl<Centre, Id> fmt::Debug for Neighbours<'_, Centre, Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Neighbours").field("radius", &self.radius).finish_non_exhaustive()
    }
}

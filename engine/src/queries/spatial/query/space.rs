//! The public face of all queries.

use std::fmt;
use std::marker::PhantomData;

use super::search::Searcher;
use super::{Answers, Filter, Query, QueryCounters, batch};
use crate::agents::store::Arena;
use crate::base::geometry::{Aabb, Fixed, Frustum, Point, Segment, axes};
use crate::queries::spatial::agent_index::describe;
use crate::queries::spatial::layout::{LooseGrid, SpatialCluster};
use crate::queries::spatial::{AgentIndex, Entity, Member};
use crate::{AgentId, Executor};

/// Where a space finds its layout.
#[derive(Clone, Copy)]
pub(in crate::queries::spatial) enum LayoutSource<'a> {
    /// Their layout, and how many they are.
    Entities(&'a LooseGrid, usize),
    Agents(&'a AgentIndex, &'a Arena),
}

/// A spatial index of the agents on the board, or of the entities. It is cheap to make and to copy.
///
/// ```
/// # use throng::{Agent, Simulation, Team, spatial::Filter};
/// # let mut sim = Simulation::builder(64, 64).build()?;
/// let (red, blue) = (Team::new(0), Team::new(1));
/// let ids = sim.spawn_all([Agent::at((5, 5)).team(red), Agent::at((8, 9)).team(blue)])?;
/// assert_eq!(sim.agents().within((5, 5), 5), ids);
/// assert_eq!(sim.agents().filter(Filter::except_team(red)).nearest((5, 5), 1), [ids[1]]);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// Answers are exact, and in the order that [`Query`] gives, on every machine. Any number of threads may ask at once.
///
/// Distances to an agent are measured to the middles of its tiles, so two side by side are 1 apart, as are two layers.
/// To a box, a ray or a frustum it is as large as its tiles.
#[derive(Clone, Copy)]
#[must_use]
#[doc(alias("spatial index", "broad phase"))]
pub struct Space<'a, Id> {
    pub(in crate::queries::spatial) source: LayoutSource<'a>,
    query_counters: &'a QueryCounters,
    pub(in crate::queries::spatial) executor: &'a Executor,
    pub(super) filter: Filter,
    is_ordered: bool,
    id: PhantomData<Id>,
}

impl<'a, Id: Member> Space<'a, Id> {
    pub(in crate::queries::spatial) fn new(
        source: LayoutSource<'a>,
        query_counters: &'a QueryCounters,
        executor: &'a Executor,
    ) -> Self {
        Space { source, query_counters, executor, filter: Filter::ALL, is_ordered: true, id: PhantomData }
    }

    /// Makes queries find only those whom `filter` admits.
    pub fn filter(self, filter: Filter) -> Self {
        Space { filter, ..self }
    }

    /// Leaves out the sort by id, which is quicker. The hits are the same, but **their order may differ between runs**.
    pub fn unordered(self) -> Self {
        Space { is_ordered: false, ..self }
    }

    /// Those no further than `radius` from `centre`, by id.
    pub fn within(&self, centre: impl Into<Point>, radius: impl Into<Fixed>) -> Vec<Id> {
        self.find(&Query::within(centre, radius))
    }

    /// Those who touch a box or a [`Rect`](crate::Rect), by id.
    pub fn inside(&self, area: impl Into<Aabb>) -> Vec<Id> {
        self.find(&Query::inside(area))
    }

    /// Those in a frustum, by id.
    pub fn in_view(&self, frustum: &Frustum) -> Vec<Id> {
        self.find(&Query::in_view(frustum))
    }

    /// The `count` nearest to a point, by distance and then by id.
    pub fn nearest(&self, to: impl Into<Point>, count: usize) -> Vec<Id> {
        self.find(&Query::nearest(to, count))
    }

    /// Those on the way from one point to another, as they are met and then by id. Walls stop nothing.
    pub fn along(&self, from: impl Into<Point>, to: impl Into<Point>) -> Vec<Id> {
        self.find(&Query::along(from, to))
    }

    /// The first [`along`](Self::along) a ray, and where the ray meets it, rounded towards `from`.
    #[doc(alias = "raycast")]
    pub fn cast(&self, from: impl Into<Point>, to: impl Into<Point>) -> Option<(Id, Point)> {
        let (from, to) = (from.into(), to.into());
        let id = self.find(&Query::along(from, to).limit(1)).pop()?;
        let Entity { position, half_extents, .. } = self.get(id)?;
        let [low, high] = [-1, 1].map(|sign| axes(|axis| position.bits()[axis] + sign * half_extents.bits()[axis]));
        let ray = Segment { from: from.bits(), to: to.bits() };
        let (entry, _) = ray.clip(&Aabb { low, high }.widened(self.source.for_one_query().skin))?;
        Some((id, Point::from_bits(ray.at(entry))))
    }

    /// The hits of any query.
    pub fn find(&self, query: &Query) -> Vec<Id> {
        let mut hits = Vec::new();
        self.find_into(query, &mut hits);
        hits
    }

    /// As [`find`](Self::find), but replaces the contents of `hits`.
    pub fn find_into(&self, query: &Query, hits: &mut Vec<Id>) {
        hits.clear();
        self.searcher(self.source.for_one_query()).run(|search| search.find(query, hits));
    }

    /// How many hits a query has.
    pub fn count(&self, query: &Query) -> usize {
        self.searcher(self.source.for_one_query()).run(|search| search.count(query))
    }

    /// Answers queries in parallel. Each one's key is its index.
    ///
    /// # Panics
    /// If there are more than 2³¹.
    pub fn find_all(&self, queries: &[Query]) -> Answers<u32, Id> {
        let mut answers = Answers::new();
        self.find_all_into(queries, &mut answers);
        answers
    }

    /// As [`find_all`](Self::find_all), but uses the memory of earlier answers.
    pub fn find_all_into(&self, queries: &[Query], answers: &mut Answers<u32, Id>) {
        batch::find_all(self.searcher(self.source.for_batch()), self.executor, queries, answers);
    }

    /// Where one is, and how large, whatever the filter. None if it does not exist, or is parked.
    pub fn get(&self, id: Id) -> Option<Entity> {
        let id = bytemuck::cast(id);
        match self.source {
            LayoutSource::Entities(layout, _) => {
                layout.slot(id).map(|at| layout.clusters[at.cluster()].entity(at.lane()))
            }
            LayoutSource::Agents(_, arena) => {
                arena.slot(AgentId(id)).map(|at| describe(&arena.clusters[at.cluster()], at.lane()))
            }
        }
    }

    /// How many there are, whatever the filter.
    pub fn len(&self) -> usize {
        match self.source {
            LayoutSource::Entities(_, len) => len,
            LayoutSource::Agents(_, arena) => arena.len(),
        }
    }

    /// Whether there are none, whatever the filter.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of them as they are stored, whatever the filter, in no particular order.
    pub fn clusters(&self) -> impl Iterator<Item = ClusterView<'a, Id>> + use<'a, Id> {
        let clusters = self.source.as_stored().clusters.iter().filter(|cluster| cluster.len() > 0);
        clusters.map(|cluster| ClusterView { cluster, id: PhantomData })
    }

    pub(super) fn searcher<'s>(&'s self, layout: &'s LooseGrid) -> Searcher<'s> {
        Searcher { layout, filter: &self.filter, is_ordered: self.is_ordered, query_counters: self.query_counters }
    }
}

impl<'a> Space<'a, AgentId> {
    pub(crate) fn of_agents(index: &'a AgentIndex, arena: &'a Arena, executor: &'a Executor) -> Self {
        Space::new(LayoutSource::Agents(index, arena), &index.query_counters, executor)
    }
}

impl<'a> LayoutSource<'a> {
    fn for_one_query(self) -> &'a LooseGrid {
        self.layout(AgentIndex::for_one_query)
    }

    pub(super) fn for_batch(self) -> &'a LooseGrid {
        self.layout(AgentIndex::sorted)
    }

    pub fn as_stored(self) -> &'a LooseGrid {
        self.layout(AgentIndex::refitted)
    }

    fn layout(self, of_agents: fn(&'a AgentIndex, &Arena) -> &'a LooseGrid) -> &'a LooseGrid {
        match self {
            LayoutSource::Entities(layout, _) => layout,
            LayoutSource::Agents(index, arena) => of_agents(index, arena),
        }
    }
}

/// Up to 64 agents or entities that are stored together. Who those are is not part of the state.
#[derive(Clone, Copy)]
pub struct ClusterView<'a, Id> {
    cluster: &'a SpatialCluster,
    id: PhantomData<Id>,
}

impl<'a, Id: Member> ClusterView<'a, Id> {
    /// Their ids.
    pub fn ids(self) -> &'a [Id] {
        bytemuck::cast_slice(&self.cluster.ids[..self.cluster.len()])
    }

    /// Their ids and all else about them.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Id, Entity)> + use<'a, Id> {
        self.ids().iter().enumerate().map(move |(lane, &id)| (id, self.cluster.entity(lane)))
    }

    /// A box that holds them all.
    pub fn bounds(self) -> Aabb {
        let Aabb { low, high } = self.cluster.bounds();
        let [low, high] = [low, high].map(|corner| corner.map(|bits| Fixed::from_bits(bits).0));
        Aabb { low, high }
    }
}

impl<Id: Member> fmt::Debug for Space<'_, Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Space").field("kind", &Id::KIND).field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<Id: Member + fmt::Debug> fmt::Debug for ClusterView<'_, Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClusterView").field("ids", &self.ids()).finish_non_exhaustive()
    }
}

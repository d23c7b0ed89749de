//! A query as a value.

use super::Filter;
use super::shape::QueryShape;
use crate::base::geometry::{Aabb, Fixed, Frustum, Point, Segment};

/// What to look for, for [`Space::find`](super::Space::find) and for batches.
///
/// | Query | Finds those whose box | In the order of |
/// |---|---|---|
/// | [`inside`](Self::inside) | touches a box | id |
/// | [`within`](Self::within) | comes within a distance of a point | id |
/// | [`in_view`](Self::in_view) | is in a frustum | id |
/// | [`nearest`](Self::nearest) | is nearest to a point | distance, then id |
/// | [`along`](Self::along) | a ray touches | where it first does, then id |
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    pub(super) shape: QueryShape,
    /// Whether a ball's hits go by distance.
    pub(super) is_ranked: bool,
    pub(super) limit: usize,
    pub(super) filter: Option<Filter>,
}

impl Query {
    /// Further than any two points are apart.
    const ANY_DISTANCE: i64 = 4 * Fixed::MAX.0;

    /// Those who touch a box.
    pub fn inside(area: impl Into<Aabb>) -> Query {
        Query::new(QueryShape::Box(area.into()))
    }

    /// Those no further than `radius` from `centre`. A negative radius finds nobody.
    #[inline]
    pub fn within(centre: impl Into<Point>, radius: impl Into<Fixed>) -> Query {
        Query::new(QueryShape::Ball { centre: centre.into().bits(), radius: radius.into().0 })
    }

    /// Those in a frustum.
    pub fn in_view(frustum: &Frustum) -> Query {
        Query::new(QueryShape::Frustum(frustum.clone()))
    }

    /// The `count` nearest to a point, however far.
    pub fn nearest(to: impl Into<Point>, count: usize) -> Query {
        Query::nearest_within(to, count, Fixed(Query::ANY_DISTANCE))
    }

    /// The `count` nearest of those [`within`](Self::within) a radius.
    pub fn nearest_within(to: impl Into<Point>, count: usize, radius: impl Into<Fixed>) -> Query {
        Query { is_ranked: true, ..Query::within(to, radius).limit(count) }
    }

    /// Those on the way from one point to another, both included.
    pub fn along(from: impl Into<Point>, to: impl Into<Point>) -> Query {
        Query::new(QueryShape::Ray(Segment { from: from.into().bits(), to: to.into().bits() }))
    }

    /// Keeps the first `count` in the query's order.
    pub fn limit(self, count: usize) -> Query {
        Query { limit: count, ..self }
    }

    /// Uses this filter instead of the space's.
    pub fn filter(self, filter: Filter) -> Query {
        Query { filter: Some(filter), ..self }
    }

    #[inline]
    pub(super) fn new(shape: QueryShape) -> Query {
        Query { shape, is_ranked: false, limit: usize::MAX, filter: None }
    }
}

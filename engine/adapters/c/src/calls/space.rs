//! Spatial queries.

use bytemuck::{AnyBitPattern, cast};
use throng::Team;
use throng::spatial::{Aabb, Answers, Filter, Fixed, Frustum, Member, Query, Space};

use super::entities::{ThrongAmong, ThrongPoint};
use crate::failure::{Result, ThrongResult, guard};
use crate::handles::query;
use crate::raw::{Choice, In, Out, ResultList};
use crate::values::{THRONG_NO_ID, ThrongSim, check_reserved, convert_all};

/// Whom a query may find. All zeros is every agent on the board.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongFilter {
    pub among: Choice<ThrongAmong>,
    /// Unless it is 0, only those whose categories have one of these bits.
    pub categories: u16,
    pub reserved: u16,
    /// Team t is left out if bit t % 32 of word t / 32 is set.
    pub excluded_teams: [u32; 8],
}

/// What a query finds, and in which order. Ties go by id.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongQueryKind {
    /// Those within `radius` of `from`, by id.
    Within = 0,
    /// Those who touch the box between `from` and `to`, by id.
    Inside = 1,
    /// All, by their distance from `from`.
    Nearest = 2,
    /// Those within `radius` of `from`, by their distance.
    NearestWithin = 3,
    /// Those on the way from `from` to `to`, as they are met. Walls stop nothing.
    Along = 4,
}

/// A spatial query, in fixed point.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongQuery {
    pub kind: Choice<ThrongQueryKind>,
    /// Unless it is 0, only so many of the first are kept.
    pub limit: u32,
    pub from: ThrongPoint,
    pub to: ThrongPoint,
    pub radius: i64,
}

/// Somebody who was found.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongHit {
    /// The index of the query, or the id of the centre.
    pub key: u32,
    pub id: u32,
}

/// Evaluates `$body` with the filtered space, whose type depends on whom it holds.
macro_rules! in_space {
    ($sim:expr, $filter:expr, |$space:ident| $body:expr) => {
        match $filter.among.get()? {
            ThrongAmong::Agents => {
                let $space = $sim.agents().filter($filter.filter()?);
                $body
            }
            ThrongAmong::Entities => {
                let $space = $sim.entities().filter($filter.filter()?);
                $body
            }
        }
    };
}

/// Answers queries in parallel, and lists the hits of one after another.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find(
    sim: ThrongSim,
    filter: In<ThrongFilter>,
    queries: In<ThrongQuery>,
    query_count: u32,
    hits: Out<ThrongHit>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (filter, hits) = (filter.get("filter")?, hits.list(capacity, count, "hits")?);
        let queries = convert_all(queries.items(query_count, "queries")?, ThrongQuery::query)?;
        query(sim, |sim| in_space!(sim, filter, |space| list_hits(&space.find_all(&queries), hits)))
    })
}

/// Lists those in a camera's view, by id. The matrix is 16 numbers, column by column: its projection times its view,
/// in tiles, with depths from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_in_view(
    sim: ThrongSim,
    filter: In<ThrongFilter>,
    matrix: In<f64>,
    ids: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (filter, ids) = (filter.get("filter")?, ids.list(capacity, count, "ids")?);
        let matrix: Vec<f64> = matrix.items(16, "matrix")?.collect();
        let frustum = Frustum::from_camera(&std::array::from_fn(|index| matrix[index]));
        query(sim, |sim| in_space!(sim, filter, |space| ids.fill(space.in_view(&frustum).into_iter().map(cast))))
    })
}

/// Finds the first on a ray, or `THRONG_NO_ID`, and where the ray meets it or ends.
#[unsafe(no_mangle)]
pub extern "C" fn throng_cast(
    sim: ThrongSim,
    filter: In<ThrongFilter>,
    from: ThrongPoint,
    to: ThrongPoint,
    id: Out<u32>,
    at: Out<ThrongPoint>,
) -> ThrongResult {
    guard(|| {
        let (filter, id, at) = (filter.get("filter")?, id.slot("id")?, at.slot("at")?);
        let hit = query(sim, |sim| {
            Ok(in_space!(sim, filter, |space| space.cast(from, to).map(|(id, at)| (cast(id), at.into()))))
        });
        let (found, point) = hit?.unwrap_or((THRONG_NO_ID, to));
        id.set(found);
        at.set(point);
        Ok(())
    })
}

/// Lists the targets within `radius` of each centre, by centre and then by id. It is by far the quickest way to make
/// many queries. With `are_enemies`, each centre finds all teams but its own, in place of the targets' filter.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_neighbours(
    sim: ThrongSim,
    centres: In<ThrongFilter>,
    targets: In<ThrongFilter>,
    radius: i64,
    are_enemies: u8,
    hits: Out<ThrongHit>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (centres, targets) = (centres.get("centres")?, targets.get("targets")?);
        let (radius, hits) = (Fixed::from_bits(radius), hits.list(capacity, count, "hits")?);
        query(sim, |sim| {
            in_space!(sim, centres, |centres| {
                in_space!(sim, targets, |targets| list_neighbours(centres, targets, radius, are_enemies != 0, hits))
            })
        })
    })
}

fn list_neighbours<Centre: Member, Id: Member>(
    centres: Space<'_, Centre>,
    targets: Space<'_, Id>,
    radius: Fixed,
    are_enemies: bool,
    hits: ResultList<ThrongHit>,
) -> Result<()> {
    let neighbours = centres.neighbours(radius).among(targets);
    list_hits(&if are_enemies { neighbours.enemies() } else { neighbours }.collect(), hits)
}

fn list_hits<Key: bytemuck::Pod, Id: Member>(answers: &Answers<Key, Id>, hits: ResultList<ThrongHit>) -> Result<()> {
    let room = hits.reserve(answers.iter().map(|(_, ids)| ids.len()).sum())?;
    room.fill(
        answers.iter().flat_map(|(key, ids)| ids.iter().map(move |&id| ThrongHit { key: cast(key), id: cast(id) })),
    );
    Ok(())
}

impl ThrongFilter {
    fn filter(self) -> Result<Filter> {
        check_reserved(self.reserved)?;
        let is_admitted = |&team: &u8| self.excluded_teams[usize::from(team / 32)] >> (team % 32) & 1 == 0;
        let filter = match self.excluded_teams {
            [0, 0, 0, 0, 0, 0, 0, 0] => Filter::ALL,
            _ => Filter::teams((0..=u8::MAX).filter(is_admitted).map(Team::new)),
        };
        Ok(if self.categories == 0 { filter } else { filter.categories(self.categories) })
    }
}

impl ThrongQuery {
    fn query(self) -> Result<Query> {
        let (radius, limit) =
            (Fixed::from_bits(self.radius), if self.limit == 0 { usize::MAX } else { self.limit as usize });
        let query = match self.kind.get()? {
            ThrongQueryKind::Within => Query::within(self.from, radius),
            ThrongQueryKind::Inside => Query::inside(Aabb::new(self.from, self.to)),
            ThrongQueryKind::Nearest => Query::nearest(self.from, limit),
            ThrongQueryKind::NearestWithin => Query::nearest_within(self.from, limit, radius),
            ThrongQueryKind::Along => Query::along(self.from, self.to),
        };
        Ok(query.limit(limit))
    }
}

//! Answers queries by testing everybody, and compares a space with that.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Mutex;

use throng::Team;
use throng::spatial::{Aabb, Entity, Filter, Fixed, Frustum, Member, Plane, Point, Query, Space};

use throng_tests::dice::Dice;

type Bits = [i128; 3];

pub fn bits(point: Point) -> Bits {
    [point.x, point.y, point.z].map(|it| it.to_bits().into())
}

pub fn point(bits: Bits) -> Point {
    let [x, y, z] = bits.map(|it| Fixed::from_bits(it as i64));
    Point::new(x, y, z)
}

/// Any number from 0 to `most`.
pub fn up_to(dice: &mut Dice, most: i128) -> i128 {
    (i128::from(dice.within(0..1 << 30)) << 30 | i128::from(dice.within(0..1 << 30))) % (most + 1)
}

#[derive(Clone, Debug)]
enum Shape {
    Box(Bits, Bits),
    Ball(Bits, i128),
    Nearest(Bits, usize, Option<i128>),
    Ray(Bits, Bits),
    Planes(Vec<(Bits, [i32; 3])>),
}

/// Teams, whether those are left out instead, and categories.
#[derive(Clone, Debug)]
struct Wanted(Vec<u8>, bool, Option<u16>);

pub struct Oracle<Id> {
    pub all: BTreeMap<Id, Entity>,
    /// What boxes, rays and frusta add to each side of everybody.
    pub skin: i128,
    /// A typical length, and what all lengths are multiples of.
    pub scale: i128,
    pub grain: i128,
}

impl Wanted {
    const ALL: Wanted = Wanted(Vec::new(), true, None);

    fn any(dice: &mut Dice) -> Wanted {
        let (team, categories) = (dice.pick(&[0, 1, 200]), dice.pick(&[None, None, Some(1), Some(0x8002), Some(0)]));
        match dice.within(0..6) {
            0 => Wanted(vec![team], true, categories),
            1 => Wanted(vec![team], false, categories),
            2 => Wanted(vec![team, 2, 255], false, None),
            _ => Wanted::ALL,
        }
    }

    fn admits(&self, entity: &Entity) -> bool {
        self.0.contains(&entity.team.get()) != self.1 && self.2.is_none_or(|mask| mask & entity.categories != 0)
    }

    fn filter(&self) -> Filter {
        let teams = match (&self.0[..], self.1) {
            ([], true) => Filter::ALL,
            (&[team], true) => Filter::except_team(Team::new(team)),
            (teams, _) => Filter::teams(teams.iter().map(|&team| Team::new(team))),
        };
        self.2.map_or(teams, |mask| teams.categories(mask))
    }
}

impl Shape {
    fn query(&self) -> Query {
        let length = |bits: i128| Fixed::from_bits(bits as i64);
        match *self {
            Shape::Box(a, b) => Query::inside(Aabb::new(point(a), point(b))),
            Shape::Ball(centre, radius) => Query::within(point(centre), length(radius)),
            Shape::Nearest(to, count, None) => Query::nearest(point(to), count),
            Shape::Nearest(to, count, Some(radius)) => Query::nearest_within(point(to), count, length(radius)),
            Shape::Ray(from, to) => Query::along(point(from), point(to)),
            Shape::Planes(ref planes) => Query::in_view(&Frustum::new(
                planes.iter().map(|&(through, normal)| Plane::new(point(through), normal)),
            )),
        }
    }

    /// Where an entity stands in the answer, as a fraction, if it is in it.
    fn rank(&self, entity: &Entity, skin: i128) -> Option<(i128, i128)> {
        let (centre, half) = (bits(entity.position), bits(entity.half_extents));
        let [low, high] = [-1, 1].map(|sign| [0, 1, 2].map(|axis| centre[axis] + sign * (half[axis] + skin)));
        let squared = |to: Bits| (0..3).map(|i| ((centre[i] - to[i]).abs() - half[i]).max(0).pow(2)).sum::<i128>();
        let is_within = |to, radius: i128| radius >= 0 && squared(to) <= radius * radius;
        match *self {
            Shape::Box(a, b) => (0..3).all(|i| low[i] <= a[i].max(b[i]) && high[i] >= a[i].min(b[i])).then_some((0, 1)),
            Shape::Ball(to, radius) => is_within(to, radius).then_some((0, 1)),
            Shape::Nearest(to, _, radius) => {
                radius.is_none_or(|radius| is_within(to, radius)).then(|| (squared(to), 1))
            }
            Shape::Ray(from, to) => {
                // It enters at its start or on the plane of a face.
                let crossings = (0..3).filter(|&i| from[i] != to[i]).flat_map(|i| {
                    [low[i], high[i]]
                        .map(|face| ((face - from[i]) * (to[i] - from[i]).signum(), (to[i] - from[i]).abs()))
                });
                let is_inside = |&(part, whole): &(i128, i128)| {
                    let holds = |i: usize| {
                        (low[i] * whole..=high[i] * whole).contains(&(from[i] * whole + (to[i] - from[i]) * part))
                    };
                    (0..=whole).contains(&part) && (0..3).all(holds)
                };
                crossings.chain([(0, 1)]).filter(is_inside).min_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)))
            }
            Shape::Planes(ref planes) => {
                let has_corner_inside = |(through, normal): &(Bits, [i32; 3])| {
                    let term = |corner: usize, i: usize| {
                        ([low, high][corner >> i & 1][i] - through[i]) * i128::from(normal[i])
                    };
                    (0..8).any(|corner| (0..3).map(|i| term(corner, i)).sum::<i128>() >= 0)
                };
                planes.iter().all(has_corner_inside).then_some((0, 1))
            }
        }
    }
}

impl<Id: Member + Debug> Oracle<Id> {
    fn answer(&self, shape: &Shape, wanted: &Wanted) -> Vec<Id> {
        let admitted = self.all.iter().filter(|(_, entity)| wanted.admits(entity));
        let mut hits: Vec<_> =
            admitted.filter_map(|(&id, entity)| Some((shape.rank(entity, self.skin)?, id))).collect();
        hits.sort_by(|(a, _), (b, _)| (a.0 * b.1).cmp(&(b.0 * a.1)));
        let count = if let Shape::Nearest(_, count, _) = shape { *count } else { usize::MAX };
        hits.into_iter().map(|(_, id)| id).take(count).collect()
    }

    fn length(&self, dice: &mut Dice) -> i128 {
        let most = self.scale * dice.pick(&[0, 1, 1, 1, 2, 2, 4, 40, 1 << 20]) / 2;
        up_to(dice, most) / self.grain * self.grain
    }

    fn somebody(&self, dice: &mut Dice) -> Bits {
        let entity = self.all.values().nth(dice.within(0..self.all.len() as i32) as usize);
        entity.map_or([0; 3], |entity| bits(entity.position))
    }

    fn near(&self, dice: &mut Dice, [x, y, z]: Bits) -> Bits {
        let (length, keeps_height) = (self.length(dice), dice.percent(70));
        let mut offset = || (up_to(dice, 2 * length) - length) / self.grain * self.grain;
        [x + offset(), y + offset(), if keeps_height { z } else { z + offset() }]
    }

    fn shape(&self, dice: &mut Dice) -> Shape {
        let somebody = self.somebody(dice);
        let (a, b, radius) = (self.near(dice, somebody), self.near(dice, somebody), self.length(dice));
        match dice.within(0..8) {
            0 => Shape::Box(a, b),
            1 => Shape::Nearest(a, dice.pick(&[0, 1, 5, 70, usize::MAX]), dice.pick(&[None, Some(radius)])),
            2 => Shape::Ray(a, b),
            3 => Shape::Ray(a, [0, 1, 2].map(|axis| 2 * somebody[axis] - a[axis])),
            4 => {
                let plane = |_| {
                    let normal = [0; 3].map(|_| dice.pick(&[0, 1, -1, 7, -12, i32::MAX, i32::MIN]));
                    (self.near(dice, somebody), normal)
                };
                Shape::Planes((0..4).map(plane).collect())
            }
            5 => Shape::Ball(a, self.radius_to(dice, a, somebody)),
            _ => Shape::Ball(a, radius - i128::from(dice.percent(5))),
        }
    }

    /// A radius that only just reaches, or only just does not.
    fn radius_to(&self, dice: &mut Dice, from: Bits, to: Bits) -> i128 {
        (0..3).map(|axis| (from[axis] - to[axis]).pow(2)).sum::<i128>().isqrt() + i128::from(dice.within(0..2))
    }

    /// Tries random queries in every form.
    pub fn check(&self, space: Space<'_, Id>, dice: &mut Dice, count: usize) {
        assert_eq!(space.len(), self.all.len());
        let stored: BTreeMap<_, _> = space.clusters().flat_map(|cluster| cluster.iter()).collect();
        assert_eq!(stored, self.all);
        assert!(self.all.iter().all(|(&id, &entity)| space.get(id) == Some(entity)));

        let (mut queries, mut answers) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let (shape, wanted) = (self.shape(dice), Wanted::any(dice));
            let (mut query, mut expected) = (shape.query(), self.answer(&shape, &wanted));
            if dice.percent(15) && !matches!(shape, Shape::Nearest(..)) {
                let limit = dice.within(0..4) as usize;
                query = query.limit(limit);
                expected.truncate(limit);
            }
            let filtered = space.filter(wanted.filter());
            assert_eq!(filtered.find(&query), expected, "{shape:?} {wanted:?}");
            assert_eq!(filtered.count(&query), expected.len(), "{shape:?} {wanted:?}");
            assert_eq!(sorted(&filtered.unordered().find(&query)), sorted(&expected), "{shape:?} {wanted:?}");
            queries.push(query.filter(wanted.filter()));
            answers.push(expected);
        }
        // Balls that are close together share their work.
        let somebody = self.somebody(dice);
        for _ in 0..count {
            let (centre, wanted) = (self.near(dice, somebody), Wanted::any(dice));
            let (other, length) = (self.somebody(dice), self.length(dice));
            let radius = if dice.percent(50) { self.radius_to(dice, centre, other) } else { length };
            queries.push(Shape::Ball(centre, radius).query().filter(wanted.filter()));
            answers.push(self.answer(&Shape::Ball(centre, radius), &wanted));
        }
        let (ordered, unordered) = (space.find_all(&queries), space.unordered().find_all(&queries));
        assert_eq!(ordered.len(), queries.len());
        for ((index, hits), expected) in ordered.iter().zip(&answers) {
            assert_eq!(hits, expected, "{:?}", queries[index as usize]);
            assert_eq!(sorted(unordered.get(index)), sorted(expected), "{:?}", queries[index as usize]);
        }
    }

    /// Tries a radius query around each of `centres`.
    pub fn check_neighbours<Centre: Member + Debug>(
        &self,
        space: Space<'_, Id>,
        (centres, all_centres): (Space<'_, Centre>, &Oracle<Centre>),
        dice: &mut Dice,
    ) {
        let (askers, wanted, is_hostile) = (Wanted::any(dice), Wanted::any(dice), dice.percent(30));
        let (a, b, length) = (all_centres.somebody(dice), self.somebody(dice), self.length(dice));
        let radius = if dice.percent(30) { self.radius_to(dice, a, b) } else { length };
        let neighbours = |space: Space<'_, Id>| {
            let around = centres.filter(askers.filter()).neighbours(Fixed::from_bits(radius as i64));
            let around = around.among(space.filter(wanted.filter()));
            let (around, visited) = (if is_hostile { around.enemies() } else { around }, Mutex::new(BTreeMap::new()));
            around.for_each(|id, hits| assert!(visited.lock().unwrap().insert(id, hits.to_vec()).is_none()));
            (around.collect(), visited.into_inner().unwrap())
        };
        let ((ordered, visited), (unordered, _)) = (neighbours(space), neighbours(space.unordered()));
        let asking = all_centres.all.iter().filter(|(_, entity)| askers.admits(entity));
        assert!(ordered.iter().map(|(id, _)| id).eq(asking.clone().map(|(&id, _)| id)));
        for (&id, entity) in asking {
            let wanted = if is_hostile { Wanted(vec![entity.team.get()], true, wanted.2) } else { wanted.clone() };
            let expected = self.answer(&Shape::Ball(bits(entity.position), radius), &wanted);
            assert_eq!(ordered.get(id), expected, "{id:?} within {radius}");
            assert_eq!(visited[&id], expected);
            assert_eq!(sorted(unordered.get(id)), expected);
        }
    }
}

fn sorted<Id: Member>(ids: &[Id]) -> Vec<Id> {
    let mut ids = ids.to_vec();
    ids.sort();
    ids
}

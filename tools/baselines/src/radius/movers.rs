//! Points that move on a plane, one to a unit of area.

use throng::spatial::{CellGrid, Entity, Fixed, Point, Store};
use throng::{Executor, bytemuck};
use throng_primitives::random::Lcg;

/// What a radius query finds on average, counting its own centre.
const HITS: f64 = 16.0;

/// In radii a tick.
const SPEED: f32 = 0.1;

/// A clump is normally distributed. Its middle is four times as dense as the world, and clumps overlap.
const CLUMP_MOVERS: usize = 1000;
const CLUMP_DEVIATION: f32 = 6.0;

/// In radii.
const CELL_SIZE: f32 = 5.0;

/// By then everybody has crossed a cell, and no order is left from the spawn.
const WARM_UP_TICKS: usize = 60;

/// How points lie and move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    /// Each goes straight in a direction of its own, and bounces off the edges.
    Uniform,
    /// Each circles its clump on an ellipse of its own.
    Clumped,
}

/// Points in a square.
#[derive(Debug)]
pub struct Movers {
    /// The side of the square.
    pub side: f32,
    /// The radius within which a point has 16 neighbours on average.
    pub radius: f32,
    /// Positions by id.
    pub floats: Vec<[f32; 2]>,
    /// The same in fixed point.
    bits: Vec<[i32; 2]>,
    velocities: Vec<[f32; 2]>,
    homes: Vec<[f32; 2]>,
}

impl Movers {
    /// So many points, which must be 1,000 or more if they are clumped.
    pub fn new(count: usize, spread: Distribution) -> Movers {
        let (mut random, side, margin) = (Lcg::new(1), (count as f32).sqrt(), 6.0 * CLUMP_DEVIATION);
        let clump = |_| [0; 2].map(|_| margin + random.unit() * (side - 2.0 * margin));
        let clumps: Vec<_> = (0..count / CLUMP_MOVERS).map(clump).collect();
        let mut movers = Movers {
            side,
            radius: 1.0,
            floats: Vec::new(),
            bits: Vec::new(),
            velocities: Vec::new(),
            homes: Vec::new(),
        };
        for id in 0..count {
            let (position, velocity) = match spread {
                Distribution::Uniform => ([0; 2].map(|_| random.unit() * (side - 0.01)), direction(&mut random)),
                Distribution::Clumped => {
                    let (home, offset) = (clumps[id % clumps.len()], normal(&mut random));
                    movers.homes.push(home);
                    let position = [0, 1].map(|axis| home[axis] + offset[axis] * CLUMP_DEVIATION);
                    (position, normal(&mut random).map(|it| it * std::f32::consts::FRAC_1_SQRT_2))
                }
            };
            movers.floats.push(position);
            movers.velocities.push(velocity);
        }
        movers.step();
        let store = movers.store(8.0);
        for _ in 0..3 {
            let answers = store.entities().unordered().neighbours(movers.fixed_radius()).collect();
            let others = answers.iter().map(|(_, hits)| hits.len() - 1).sum::<usize>() as f64 / count as f64;
            movers.radius *= ((HITS - 1.0) / others).sqrt() as f32;
        }
        movers
    }

    /// Moves each by a tenth of the radius.
    pub fn step(&mut self) {
        let speed = SPEED * self.radius;
        for (id, (position, velocity)) in self.floats.iter_mut().zip(&mut self.velocities).enumerate() {
            for axis in 0..2 {
                if let Some(home) = self.homes.get(id) {
                    velocity[axis] -= (position[axis] - home[axis]) * speed / (2.0 * CLUMP_DEVIATION.powi(2));
                }
                if !(0.0..self.side - 0.01).contains(&(position[axis] + velocity[axis] * speed)) {
                    velocity[axis] = -velocity[axis];
                }
                position[axis] += velocity[axis] * speed;
            }
        }
        self.bits.clear();
        self.bits.extend(self.floats.iter().map(|position| position.map(|it| (it * 65_536.0) as i32)));
    }

    /// A position in fixed point.
    #[inline]
    pub fn point(&self, id: usize) -> Point {
        let [x, y] = self.bits[id].map(|bits| Fixed::from_bits(bits.into()));
        (x, y).into()
    }

    /// A store with cells of five radii and the default upkeep, which has followed the points for 60 ticks.
    pub fn warm_store(&mut self) -> Store {
        let mut store = self.store(CELL_SIZE * self.radius);
        store.set_executor(Executor::serial());
        for _ in 0..WARM_UP_TICKS {
            self.step();
            self.tick(&mut store, |_, _| {});
        }
        store
    }

    /// The radius of the store's queries.
    pub fn fixed_radius(&self) -> Fixed {
        Fixed::from_f64(self.radius.into())
    }

    /// Has the store take in the positions.
    pub fn update(&self, store: &mut Store) {
        assert!(store.update_all(|id, _| self.point(id.get() as usize)).is_empty());
        store.maintain();
    }

    /// Updates the store, and hands each one's neighbours to `visit`.
    pub fn tick(&self, store: &mut Store, visit: impl Fn(u32, &[u32]) + Sync) {
        self.update(store);
        let neighbours = store.entities().unordered().neighbours(self.fixed_radius());
        neighbours.for_each(|id, hits| visit(id.get(), bytemuck::cast_slice(hits)));
    }

    fn store(&self, cell_size: f32) -> Store {
        let [side, cell_size] = [self.side, cell_size].map(|it| Fixed::from_f64(it.into()));
        let mut store = Store::new(CellGrid::flat((0, 0), (side, side), cell_size).unwrap());
        store.spawn_all((0..self.bits.len()).map(|id| Entity::at(self.point(id)))).unwrap();
        store
    }
}

fn direction(random: &mut Lcg) -> [f32; 2] {
    (random.unit() * std::f32::consts::TAU).sin_cos().into()
}

/// By Box and Muller's method, up to four deviations.
fn normal(random: &mut Lcg) -> [f32; 2] {
    let length = (-2.0 * (1.0 - random.unit()).ln()).sqrt().min(4.0);
    direction(random).map(|it| it * length)
}

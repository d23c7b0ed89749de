//! Points that move on a plane, one to a unit of area.

use throng::spatial::{CellGrid, Entity, Fixed, Point, Store};

/// What a radius query finds on average, counting its own centre.
const HITS: f64 = 16.0;

/// In radii a tick.
const SPEED: f32 = 0.1;

/// A clump is normally distributed. Its middle is four times as dense as the world, and clumps overlap.
const CLUMP_MOVERS: usize = 1000;
const CLUMP_DEVIATION: f32 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Each goes straight in a direction of its own, and bounces off the edges.
    Uniform,
    /// Each circles its clump on an ellipse of its own.
    Clumped,
}

pub struct Movers {
    pub side: f32,
    pub radius: f32,
    /// By id, in both number types.
    pub floats: Vec<[f32; 2]>,
    pub bits: Vec<[i32; 2]>,
    velocities: Vec<[f32; 2]>,
    homes: Vec<[f32; 2]>,
}

/// Knuth's 64-bit linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    fn direction(&mut self) -> [f32; 2] {
        (self.unit() * std::f32::consts::TAU).sin_cos().into()
    }

    /// By Box and Muller's method, up to four deviations.
    fn normal(&mut self) -> [f32; 2] {
        let length = (-2.0 * (1.0 - self.unit()).ln()).sqrt().min(4.0);
        self.direction().map(|it| it * length)
    }
}

impl Movers {
    pub fn new(count: usize, spread: Spread) -> Movers {
        let (mut random, side, margin) = (Random(1), (count as f32).sqrt(), 6.0 * CLUMP_DEVIATION);
        let clump = |_| [0; 2].map(|_| margin + random.unit() * (side - 2.0 * margin));
        let clumps: Vec<_> = (0..count / CLUMP_MOVERS).map(clump).collect();
        let (floats, bits, velocities, homes) = Default::default();
        let mut movers = Movers { side, radius: 1.0, floats, bits, velocities, homes };
        for id in 0..count {
            let (position, velocity) = match spread {
                Spread::Uniform => ([0; 2].map(|_| random.unit() * (side - 0.01)), random.direction()),
                Spread::Clumped => {
                    let (home, offset) = (clumps[id % clumps.len()], random.normal());
                    movers.homes.push(home);
                    let position = [0, 1].map(|axis| home[axis] + offset[axis] * CLUMP_DEVIATION);
                    (position, random.normal().map(|it| it * std::f32::consts::FRAC_1_SQRT_2))
                }
            };
            movers.floats.push(position);
            movers.velocities.push(velocity);
        }
        movers.step();
        let store = movers.store(8.0);
        for _ in 0..3 {
            let answers = store.entities().unordered().neighbours(Fixed::from_f64(movers.radius.into())).collect();
            let others = answers.iter().map(|(_, hits)| hits.len() - 1).sum::<usize>() as f64 / count as f64;
            movers.radius *= ((HITS - 1.0) / others).sqrt() as f32;
        }
        movers
    }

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

    #[inline]
    pub fn point(&self, id: usize) -> Point {
        let [x, y] = self.bits[id].map(|bits| Fixed::from_bits(bits.into()));
        (x, y).into()
    }

    pub fn store(&self, cell_size: f32) -> Store {
        let [side, cell_size] = [self.side, cell_size].map(|it| Fixed::from_f64(it.into()));
        let mut store = Store::new(CellGrid::flat((0, 0), (side, side), cell_size).unwrap());
        store.spawn_all((0..self.bits.len()).map(|id| Entity::at(self.point(id)))).unwrap();
        store
    }
}

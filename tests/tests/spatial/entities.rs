//! A store equals brute force under motion, spawns, despawns and any upkeep.

use std::collections::BTreeMap;
use std::time::Duration;

use throng::glam::{DMat4, DVec3};
use throng::spatial::{Aabb, CellGrid, Entity, Fixed, Frustum, Point, Store};
use throng::tuning::Upkeep;
use throng::{Backend, EntityId, Error, Executor, Team};

use crate::oracle::{Oracle, bits, point, up_to};
use throng_tests::dice::{Dice, for_seeds};

const UNIT: i128 = 1 << 16;

pub fn any_upkeep(dice: &mut Dice) -> Upkeep {
    Upkeep::new()
        .dead_zone(dice.pick(&[0.0, 0.05, 0.3, 1.0]))
        .stray_extent(dice.pick(&[0.0, 0.5, 1.2]))
        .slack(dice.pick(&[0.0, 0.3, 1.5]))
        .target_floor(dice.pick(&[0.0, 0.25, 1.0]))
        .drift_margin(dice.pick(&[0.0, 0.01, 0.05, f32::MAX]))
        .repair_extent(dice.pick(&[0.0, 0.1, 0.75]))
        .repair_clusters(dice.pick(&[0, 1, 2, 8, u32::MAX]))
        .budget(dice.pick(&[Duration::ZERO, Duration::from_micros(20), Duration::from_millis(1), Duration::MAX]))
        .ageing(dice.pick(&[0.0, 0.05, f32::MAX]))
        .queue_limit(dice.pick(&[0, 1, 4096]))
        .cooldown_ticks(dice.pick(&[0, 2, 50]))
        .critical_extent(dice.pick(&[0.0, 0.5, 1.0]))
        .smoothing_ticks(dice.pick(&[0, 20]))
        .tolerance(dice.pick(&[0.0, 0.1]))
        .rebase_ticks(dice.pick(&[0, 1, 200]))
        .bulk_spawn(dice.pick(&[0, 2, 128]))
        .least_growth(dice.percent(50))
        .stretch_limit(dice.pick(&[0.0, 0.5, 1.25]))
        .open_clusters(dice.pick(&[0, 4, 100]))
        .resort(dice.percent(50))
        .assumed_cost(dice.pick(&[Duration::from_nanos(50), Duration::from_nanos(900), Duration::MAX]))
}

struct Game {
    /// The same commands go to both, under different upkeep.
    stores: [Store; 2],
    oracle: Oracle<EntityId>,
    /// The corners of the part of the grid that is in use.
    low: [i128; 3],
    high: [i128; 3],
    box_percent: i32,
}

impl Game {
    fn new(dice: &mut Dice) -> Game {
        let side = dice.pick(&[7, UNIT, 10 * UNIT + 1, 32 * UNIT, 4096 * UNIT]);
        let origin = [0; 3].map(|_| dice.pick(&[0, -17 * UNIT - 3, 1_000_000_000 * UNIT, -1_000_000_000 * UNIT]));
        let cells = dice.pick(&[
            [1, 1, 1],
            [3, 2, 1],
            [3, 2, 1],
            [12, 9, 1],
            [3, 3, 3],
            [65_536, 65_536, 1],
            [2000, 2000, 1000],
        ]);
        let end = [0, 1, 2].map(|axis| origin[axis] + cells[axis] * side - dice.pick(&[0, side / 3]));
        let grid = CellGrid::new(point(origin), point(end), Fixed::from_bits(side as i64)).unwrap();
        let mut low = [0, 1, 2].map(|axis| origin[axis].max(end[axis] - dice.pick(&[2, 2, 12]) * side));
        let high = end.map(|end| end - 1);
        if dice.percent(50) {
            low[2] = high[2];
        }
        let stores = [Executor::serial(), Executor::shuffled(1)].map(|executor| {
            let mut store = Store::new(grid);
            store.set_executor(executor);
            store.set_upkeep(any_upkeep(dice)).unwrap();
            store
        });
        let oracle = Oracle { all: BTreeMap::new(), skin: 0, scale: side / dice.pick(&[1, 3]), grain: 1 };
        Game { stores, oracle, low, high, box_percent: dice.pick(&[0, 0, 2, 60]) }
    }

    fn place(&self, dice: &mut Dice) -> Point {
        let share = dice.pick(&[1, 1, 4, 1000]);
        point([0, 1, 2].map(|axis| self.high[axis] - up_to(dice, (self.high[axis] - self.low[axis]) / share)))
    }

    fn entity(&self, dice: &mut Dice) -> Entity {
        let most =
            if dice.percent(self.box_percent) { self.oracle.scale * dice.pick(&[1, 1, 1, 1, 2, 30]) / 8 } else { 0 };
        let half =
            [most, most, most * i128::from(self.low[2] != self.high[2])].map(|most| up_to(dice, most).min(4096 * UNIT));
        let (team, categories) = (Team::new(dice.pick(&[0, 0, 1, 2, 200])), dice.pick(&[0, 1, 1, 3, 0x8000]));
        Entity::at(self.place(dice)).half_extents(point(half)).team(team).categories(categories)
    }

    fn some(&self, dice: &mut Dice) -> Vec<EntityId> {
        let percent = dice.pick(&[1, 10, 60]);
        let mut ids: Vec<_> = self.oracle.all.keys().copied().filter(|_| dice.percent(percent)).collect();
        ids.sort_by_cached_key(|_| dice.within(0..3));
        ids
    }

    fn spawn(&mut self, dice: &mut Dice, count: i32) {
        let new: Vec<_> = (0..count).map(|_| self.entity(dice)).collect();
        let [ids, others] = self.stores.each_mut().map(|store| store.spawn_all(new.clone()).unwrap());
        assert_eq!(ids, others);
        self.oracle.all.extend(ids.into_iter().zip(new));
    }

    fn update_all(&mut self, dice: &mut Dice) {
        let (step, grid) = (self.oracle.scale / dice.pick(&[1, 8, 30]) + 1, *self.stores[0].grid());
        let mut offset = |axis| if self.low[axis] == self.high[axis] { 0 } else { up_to(dice, 2 * step) - step };
        let steps: BTreeMap<_, _> = self.oracle.all.keys().map(|&id| (id, point([0, 1, 2].map(&mut offset)))).collect();
        let mut refused = Vec::new();
        for (&id, entity) in &mut self.oracle.all {
            let to = entity.position + steps[&id];
            let is_inside =
                (0..3).all(|axis| (bits(grid.low())[axis]..bits(grid.high())[axis]).contains(&bits(to)[axis]));
            if is_inside { entity.position = to } else { refused.push(id) }
        }
        self.stores.iter_mut().for_each(|store| assert_eq!(store.update_all(|id, from| from + steps[&id]), refused));
    }

    fn change(&mut self, dice: &mut Dice) {
        let ids = self.some(dice);
        match dice.within(0..9) {
            0 => {
                let count = dice.pick(&[1, 30, 200]);
                self.spawn(dice, count);
            }
            1 => {
                self.stores.iter_mut().for_each(|store| store.despawn_all(ids.clone()).unwrap());
                self.oracle.all.retain(|id, _| !ids.contains(id));
            }
            2 => {
                let moves: Vec<_> = ids.iter().map(|&id| (id, self.place(dice))).collect();
                self.stores.iter_mut().for_each(|store| store.move_all(moves.clone()).unwrap());
                moves.iter().for_each(|(id, to)| self.oracle.all.get_mut(id).unwrap().position = *to);
            }
            3 => {
                for &id in ids.iter().take(20) {
                    let new = self.entity(dice);
                    self.stores.iter_mut().for_each(|store| store.replace(id, new).unwrap());
                    self.oracle.all.insert(id, new);
                }
            }
            4 if dice.percent(30) => self.stores[0].resort(),
            4 => self.stores[0].set_upkeep(any_upkeep(dice)).unwrap(),
            _ => self.update_all(dice),
        }
    }
}

#[test]
fn every_query_equals_brute_force() {
    for_seeds(60, |dice| {
        let mut game = Game::new(dice);
        let count = dice.pick(&[0, 40, 400, 400, 1300]);
        game.spawn(dice, count);
        for tick in 0..16 {
            game.change(dice);
            game.stores.iter_mut().filter(|_| dice.percent(80)).for_each(Store::maintain);
            assert_eq!(game.stores[0].state_hash(), game.stores[1].state_hash());
            let space = game.stores[tick % 2].entities();
            game.oracle.check(space, dice, 12);
            if tick % 5 == 0 && (count < 1000 || tick == 5) {
                game.oracle.check_neighbours(space, (space, &game.oracle), dice);
            }
        }
    });
}

#[test]
fn a_re_sort_on_the_gpu_gives_the_same_clusters() {
    let clusters = |backend| {
        let mut store = Store::new(CellGrid::flat((0, 0), (512, 512), 64).unwrap());
        store.set_backend(backend).ok()?;
        store.spawn_all((0..5000).map(|index| Entity::at((index * 37 % 512, index * 101 % 509)))).unwrap();
        assert_eq!(store.upkeep_counters().resorts, 1);
        Some(store.entities().clusters().map(|cluster| cluster.ids().to_vec()).collect::<Vec<_>>())
    };
    match clusters(Backend::Gpu) {
        None if cfg!(feature = "gpu") && std::env::var_os("THRONG_REQUIRE_GPU").is_some() => panic!("there is no GPU"),
        None => eprintln!("skipped: there is no GPU"),
        on_gpu => assert_eq!(on_gpu, clusters(Backend::Cpu)),
    }
}

fn small_store() -> Store {
    Store::new(CellGrid::flat((0, 0), (1000, 1000), 10).unwrap())
}

#[test]
fn an_entity_that_overhangs_its_cell_is_found() {
    let mut store = small_store();
    store.spawn_all((0..2000).map(|index| Entity::at((index % 50 * 20, 900 + index / 50)))).unwrap();
    for half in [6, 14, 400] {
        let id = store.spawn(Entity::at((505, 405)).half_extents((half, half))).unwrap();
        for _ in 0..2 {
            assert_eq!(store.entities().within((505 + half + 1, 405), 1), [id]);
            assert_eq!(store.entities().within((505 + half + 2, 405), 1), []);
            store.maintain();
        }
        store.despawn(id).unwrap();
    }
}

#[test]
fn a_cast_says_where_it_hits() {
    let mut store = small_store();
    let ids = store.spawn_all([80, 50].map(|x| Entity::at((x, 30)).half_extents((10, 20)))).unwrap();
    assert_eq!(store.entities().cast((0, 0), (100, 50)), Some((ids[1], (40, 20).into())));
    assert_eq!(store.entities().cast((100, 50), (0, 0)), Some((ids[0], (90, 45).into())));
    assert_eq!(store.entities().cast((0, 0), (39, 20)), None);
}

#[test]
fn a_camera_sees_what_projects_into_its_picture() {
    let mut store = small_store();
    let ids = store.spawn_all((0..2500).map(|index| Entity::at((index % 50 * 7, index / 50 * 7)))).unwrap();
    let view = DMat4::from_translation(DVec3::new(-150.3, -20.1, -90.7));
    // A perspective projection with depths from 0 at 1 to 1 at 200, tilted towards +y.
    let lens = DMat4::from_cols_array(&[
        1.3,
        0.,
        0.,
        0.,
        0.,
        1.7,
        0.,
        0.,
        0.,
        0.,
        -200. / 199.,
        -1.,
        0.,
        0.,
        -200. / 199.,
        0.,
    ]);
    let camera = lens * DMat4::from_rotation_x(-0.9) * view;
    let is_seen = |&id: &EntityId| {
        let clip = camera * DVec3::from(store.entities().get(id).unwrap().position).extend(1.0);
        clip.x.abs() <= clip.w && clip.y.abs() <= clip.w && (0.0..=clip.w).contains(&clip.z)
    };
    let seen: Vec<_> = ids.into_iter().filter(is_seen).collect();
    assert!((100..2000).contains(&seen.len()));
    assert_eq!(store.entities().in_view(&Frustum::from_camera(&camera.to_cols_array())), seen);
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut store = small_store();
    let ids = store.spawn_all([Entity::at((1, 1)), Entity::at((2, 2))]).unwrap();
    store.despawn(ids[1]).unwrap();
    let (hash, here, edge) = (store.state_hash(), Point::from((5, 5)), Point::from((1000, 5)));
    assert_eq!(store.spawn_all([Entity::at(here), Entity::at(edge)]), Err(Error::OutsideGrid(edge)));
    for half in [-1, 4097] {
        assert!(matches!(store.spawn(Entity::at(here).half_extents((half, 0))), Err(Error::Invalid { .. })));
    }
    assert_eq!(store.move_to(ids[0], edge), Err(Error::OutsideGrid(edge)));
    assert_eq!(store.replace(ids[0], Entity::at(edge)), Err(Error::OutsideGrid(edge)));
    assert_eq!(store.move_all([(ids[0], here), (ids[1], here)]), Err(Error::UnknownEntity(ids[1])));
    assert_eq!(store.move_all([(ids[0], here), (ids[0], here)]), Err(Error::RepeatedEntity(ids[0])));
    assert_eq!(store.despawn_all([ids[0], ids[0]]), Err(Error::RepeatedEntity(ids[0])));
    assert_eq!(store.despawn_all(ids.clone()), Err(Error::UnknownEntity(ids[1])));
    for upkeep in [Upkeep::new().dead_zone(1.5), Upkeep::new().slack(f32::NAN), Upkeep::new().ageing(-1.0)] {
        assert!(matches!(store.set_upkeep(upkeep), Err(Error::Invalid { .. })));
    }
    assert_eq!(store.state_hash(), hash);
    assert_eq!(store.spawn(Entity::at(here)), Ok(EntityId::new(2)));
    assert_eq!(store.entities().inside(Aabb::new((0, 0), (999, 999))), [ids[0], EntityId::new(2)]);
}

#[test]
fn memory_does_not_grow_with_the_entities_that_have_been() {
    let mut store = small_store();
    store.set_executor(Executor::serial());
    let mut volley = || {
        let ids = store.spawn_all((0..500).map(|index| Entity::at((index, 5)))).unwrap();
        store.despawn_all(ids).unwrap();
    };
    volley();
    let ((), usage) = throng_tests::allocations::measure(|| (0..400).for_each(|_| volley()));
    assert!(usage.retained_bytes < 20_000, "{usage:?}");
}

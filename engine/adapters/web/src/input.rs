//! The objects that a game passes in, and what they are to the engine.

use serde::Deserialize;
use throng::{ClassId, Destination, GoalId, Key, Rect, Speed, Team, Terrain, Tile};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::Result;

/// A column, a row and a layer, which is 0 if it is left out.
#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(untagged, expecting = "a tile is [x, y], [x, y, z] or { x, y, z }, in whole numbers")]
pub enum TileLike {
    Flat(i32, i32),
    Layered(i32, i32, i32),
    Named {
        x: i32,
        y: i32,
        #[serde(default)]
        z: i32,
    },
}

impl From<TileLike> for Tile {
    fn from(tile: TileLike) -> Tile {
        match tile {
            TileLike::Flat(x, y) => Tile::new(x, y, 0),
            TileLike::Layered(x, y, z) | TileLike::Named { x, y, z } => Tile::new(x, y, z),
        }
    }
}

/// Declares a choice among strings, and its conversion to the engine's enum of the same name.
macro_rules! choice {
    ($(#[$attribute:meta])* $name:ident { $first:ident $(, $rest:ident)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Default, Deserialize, Tsify)]
        #[serde(rename_all = "camelCase")]
        pub enum $name {
            #[default]
            $first,
            $($rest),*
        }

        impl From<$name> for throng::$name {
            fn from(choice: $name) -> throng::$name {
                match choice {
                    $name::$first => throng::$name::$first,
                    $($name::$rest => throng::$name::$rest),*
                }
            }
        }
    };
}

choice!(
    /// How routes react to crowds.
    Pricing { Averaged, Classic, Off }
);
choice!(
    /// When two agents may trade tiles.
    Swaps { Never, InDeadlock, Always }
);
choice!(
    /// Whether a tile that is not free is refused, as by default, or the nearest free one is taken.
    Placement { Exact, Nearest }
);
choice!(
    /// Whether an agent who can no longer stand on an edited tile is moved, as by default, or the edit is refused.
    Occupied { Evict, Refuse }
);
choice!(
    /// The shape that a group takes. Any but the first is held on the march.
    Formation { Pack, Keep, Line, Box, Wedge }
);

/// The settings of a new simulation.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    /// By default 8.
    #[tsify(type = "4 | 8")]
    moves: Option<u8>,
    /// Seeds the choices among equally good steps.
    seed: Option<u64>,
    /// The version of the rules, by default the latest.
    rules: Option<u32>,
    pricing: Option<Pricing>,
    swaps: Option<Swaps>,
    /// A blocked agent gives up after so many ticks. By default it waits for ever.
    give_up_ticks: Option<u16>,
    /// The work of a tick on keeping routes fresh, in floods of a chunk.
    route_budget: Option<u32>,
    /// The most bytes in routes.
    route_memory: Option<u64>,
}

impl Options {
    pub fn build(self, map: &throng::Map) -> Result<throng::Simulation> {
        let moves = match self.moves {
            Some(4) => throng::Moves::Four,
            Some(8) | None => throng::Moves::Eight,
            Some(moves) => return Err(JsError::new(&format!("`moves` must be 4 or 8, not {moves}"))),
        };
        let rules = self.rules.map_or(Some(throng::Rules::LATEST), throng::Rules::from_number);
        let mut builder = throng::Simulation::builder_for(map)
            .moves(moves)
            .rules(rules.ok_or_else(|| JsError::new("this release has no such version of the rules"))?)
            .seed(self.seed.unwrap_or_default())
            .pricing(self.pricing.unwrap_or_default().into())
            .swaps(self.swaps.unwrap_or_default().into());
        if let Some(after_ticks) = self.give_up_ticks {
            builder = builder.when_blocked(throng::WhenBlocked::GiveUp { after_ticks });
        }
        if let Some(budget) = self.route_budget {
            builder = builder.route_budget(budget);
        }
        if let Some(bytes) = self.route_memory {
            builder = builder.route_memory(bytes);
        }
        Ok(builder.build()?)
    }
}

/// A movement class. Terrains 0 to 127 are floors and cost 1, and 128 to 255 are walls.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct AgentClass {
    /// The side of the body, from 1 to 4.
    size: Option<u8>,
    /// It passes through agents and marks, and they through it.
    non_colliding: Option<bool>,
    /// Terrains that it walks on, each with how many times as long a step takes.
    costs: Option<Vec<(u8, u8)>>,
    /// Terrains that it keeps off.
    impassable: Option<Vec<u8>>,
    /// Terrains that it routes through, each with a cost. It reports contact until the game opens the tile.
    breaches: Option<Vec<(u8, u8)>>,
}

impl From<AgentClass> for throng::Class {
    fn from(given: AgentClass) -> throng::Class {
        let mut class = throng::Class::new().size(given.size.unwrap_or(1));
        class = given.costs.into_iter().flatten().fold(class, |class, (on, cost)| class.cost(Terrain::new(on), cost));
        class = given.impassable.into_iter().flatten().map(Terrain::new).fold(class, throng::Class::impassable);
        class =
            given.breaches.into_iter().flatten().fold(class, |class, (on, cost)| class.breach(Terrain::new(on), cost));
        if given.non_colliding == Some(true) { class.non_colliding() } else { class }
    }
}

/// An agent that is to be spawned. With neither `at` nor `near`, it is parked.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct NewAgent {
    /// Exactly this tile.
    at: Option<TileLike>,
    /// The free tile nearest to this one.
    near: Option<TileLike>,
    class: Option<u16>,
    team: Option<u8>,
    /// In tiles a tick. At most 1, which is the default.
    speed: Option<f64>,
    /// Who goes first in a contest, up to 255.
    priority: Option<u8>,
    keys: Option<Vec<u32>>,
    /// Where it goes first.
    goal: Option<Goal>,
}

impl NewAgent {
    pub fn agent(self) -> Result<throng::Agent> {
        let agent = match (self.at, self.near) {
            (Some(_), Some(_)) => return Err(JsError::new("an agent has `at` or `near`, not both")),
            (Some(tile), None) => throng::Agent::at(tile),
            (None, Some(tile)) => throng::Agent::near(tile),
            (None, None) => throng::Agent::parked(),
        };
        let agent = agent
            .class(ClassId::new(self.class.unwrap_or_default()))
            .team(Team::new(self.team.unwrap_or_default()))
            .speed(self.speed.map_or(Ok(Speed::FULL), Speed::from_tiles_per_tick)?)
            .priority(self.priority.unwrap_or_default())
            .keys(self.keys.into_iter().flatten().map(Key::new));
        Ok(if let Some(goal) = self.goal { agent.order(goal.destination()?) } else { agent })
    }
}

/// Where an agent wants to be. It has one of the first six keys.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Goal {
    tile: Option<TileLike>,
    /// Two corners, both included.
    rect: Option<(TileLike, TileLike)>,
    /// Any of these.
    tiles: Option<Vec<TileLike>>,
    /// This agent, wherever it goes. It needs a range.
    agent: Option<u32>,
    /// Whichever enemy of this team is nearest. It needs a range.
    enemy_of: Option<u8>,
    /// A goal from `addGoal`, which has its own range and manner.
    shared: Option<u32>,
    /// It is reached at so many tiles or less, in a straight line.
    within: Option<u8>,
    /// It is reached anywhere beyond so many tiles.
    flee: Option<u8>,
    /// While it is unreachable, the agent walks as near as it can.
    approach: Option<bool>,
}

impl Goal {
    pub fn destination(self) -> Result<Destination> {
        let Goal { tile, rect, tiles, agent, enemy_of, shared, within, flee, approach } = self;
        let places = [
            tile.map(throng::Goal::tile),
            rect.map(|(a, b)| throng::Goal::rect(Rect::new(a, b))),
            tiles.map(throng::Goal::set),
            agent.map(|id| throng::Goal::agent(throng::AgentId::new(id))),
            enemy_of.map(|team| throng::Goal::nearest_enemy(Team::new(team))),
        ];
        let mut places = places.into_iter().flatten();
        let goal = match (places.next(), places.next(), shared, within, flee) {
            (None, None, Some(id), None, None) if approach.is_none() => return Ok(GoalId::new(id).into()),
            (Some(goal), None, None, range, None) => goal.within(range.unwrap_or_default()),
            (Some(goal), None, None, None, Some(range)) => goal.flee(range),
            _ => {
                let rule = "a goal is only `shared`, or has one of `tile`, `rect`, `tiles`, `agent` and `enemyOf`";
                return Err(JsError::new(&format!("{rule}, and at most one of `within` and `flee`")));
            }
        };
        Ok(if approach == Some(true) { goal.approach() } else { goal }.into())
    }

    pub fn outright(self) -> Result<throng::Goal> {
        match self.destination()? {
            Destination::Goal(goal) => Ok(goal),
            _ => Err(JsError::new("a shared goal cannot be another shared goal")),
        }
    }
}

/// How an agent treats enemies. Distances are in tiles, and at most 32. Damage is the game's.
#[derive(Deserialize, Tsify)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Attack {
    /// It turns aside for an enemy that is this near.
    radius: u8,
    /// It stops when an enemy is this near. By default 1, which is beside it.
    #[tsify(optional)]
    range: Option<u8>,
    /// An enemy is in range only if it is also in sight.
    #[tsify(optional)]
    in_sight: Option<bool>,
}

impl From<Attack> for throng::Attack {
    fn from(given: Attack) -> throng::Attack {
        let attack = throng::Attack::within(given.radius).range(given.range.unwrap_or(1));
        if given.in_sight == Some(true) { attack.in_sight() } else { attack }
    }
}

/// How a group goes somewhere.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct GroupOrder {
    formation: Option<Formation>,
    /// In place of a formation, the game's own slots: so many spacings forward and to the right.
    slots: Option<Vec<(i16, i16)>>,
    /// The tiles from one slot to the next.
    spacing: Option<u8>,
    /// Which way is forward, as an offset in whole numbers. By default, the way to the destination.
    facing: Option<(i32, i32)>,
    /// Even a pack walks as fast as its slowest member.
    match_speed: Option<bool>,
    /// It is an attack-move.
    attack: Option<Attack>,
    /// Each member first goes to its present goal and waypoints.
    queued: Option<bool>,
}

impl GroupOrder {
    pub fn apply_to(self, mut order: throng::GroupOrder) -> Result<throng::GroupOrder> {
        order = order.spacing(self.spacing.unwrap_or(1)).formation(match (self.formation, self.slots) {
            (Some(_), Some(_)) => return Err(JsError::new("a group order has `formation` or `slots`, not both")),
            (None, Some(slots)) => throng::Formation::Slots(slots),
            (formation, None) => formation.unwrap_or_default().into(),
        });
        order = self.facing.into_iter().fold(order, throng::GroupOrder::facing);
        order = self.attack.into_iter().fold(order, |order, attack| order.attack(attack.into()));
        order = if self.match_speed == Some(true) { order.speed(throng::GroupSpeed::Matched) } else { order };
        Ok(if self.queued == Some(true) { order.queued() } else { order })
    }
}

/// One change to the terrain. A link leads one way and stairs both. A fence bars one step, and a thin wall both and the sight.
#[derive(Deserialize, Tsify)]
#[serde(tag = "kind", deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Edit {
    Block { tile: TileLike },
    Open { tile: TileLike },
    Terrain { tile: TileLike, terrain: u8 },
    Cost { tile: TileLike, cost: u8 },
    Door { tile: TileLike, key: u32 },
    RemoveDoor { tile: TileLike },
    Link { tile: TileLike, to: TileLike, cost: u8 },
    RemoveLink { tile: TileLike, to: TileLike },
    Stairs { tile: TileLike, to: TileLike, cost: u8 },
    RemoveStairs { tile: TileLike, to: TileLike },
    Fence { tile: TileLike, to: TileLike },
    RemoveFence { tile: TileLike, to: TileLike },
    ThinWall { tile: TileLike, to: TileLike },
    Window { tile: TileLike, to: TileLike },
    RemoveThinWall { tile: TileLike, to: TileLike },
    Opaque { tile: TileLike, value: bool },
    Mark { tile: TileLike, value: bool },
    Paint { tile: TileLike, paint: u8 },
    Danger { tile: TileLike, team: u8, quarters: i8 },
}

impl From<Edit> for throng::Edit {
    fn from(edit: Edit) -> throng::Edit {
        match edit {
            Edit::Block { tile } => Self::block(tile),
            Edit::Open { tile } => Self::open(tile),
            Edit::Terrain { tile, terrain } => Self::terrain(tile, Terrain::new(terrain)),
            Edit::Cost { tile, cost } => Self::cost(tile, cost),
            Edit::Door { tile, key } => Self::door(tile, Key::new(key)),
            Edit::RemoveDoor { tile } => Self::remove_door(tile),
            Edit::Link { tile, to, cost } => Self::slow_link(tile, to, cost),
            Edit::RemoveLink { tile, to } => Self::remove_link(tile, to),
            Edit::Stairs { tile, to, cost } => Self::stairs(tile, to, cost),
            Edit::RemoveStairs { tile, to } => Self::remove_stairs(tile, to),
            Edit::Fence { tile, to } => Self::fence(tile, to),
            Edit::RemoveFence { tile, to } => Self::remove_fence(tile, to),
            Edit::ThinWall { tile, to } => Self::thin_wall(tile, to),
            Edit::Window { tile, to } => Self::window(tile, to),
            Edit::RemoveThinWall { tile, to } => Self::remove_thin_wall(tile, to),
            Edit::Opaque { tile, value } => Self::opaque(tile, value),
            Edit::Mark { tile, value } => Self::mark(tile, value),
            Edit::Paint { tile, paint } => Self::paint(tile, paint),
            Edit::Danger { tile, team, quarters } => Self::danger(tile, Team::new(team), quarters),
        }
    }
}

/// For whom a way is sought, and how. Agents are never in the way.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct Walker {
    class: Option<u16>,
    keys: Option<Vec<u32>>,
    /// The congestion prices count too.
    priced: Option<bool>,
    /// A path may be a few percent longer, and is quicker to find.
    fast: Option<bool>,
}

impl Walker {
    pub fn class_and_keys(&self) -> (ClassId, impl Iterator<Item = Key>) {
        (ClassId::new(self.class.unwrap_or_default()), self.keys.iter().flatten().copied().map(Key::new))
    }

    pub fn paths<'a>(&self, sim: &'a throng::Simulation) -> Result<throng::Paths<'a>> {
        let (class, keys) = self.class_and_keys();
        let paths = sim.paths_for(class, keys)?;
        Ok(if self.priced == Some(true) { paths.priced() } else { paths })
    }

    pub fn find(&self, paths: &throng::Paths<'_>, from: Tile, to: Tile) -> Result<Option<throng::Path>> {
        Ok(if self.fast == Some(true) { paths.fast(from, to) } else { paths.optimal(from, to) }?)
    }
}

//! The calls that only read. None affects the simulation.

use throng::spatial::{Filter, Fixed, Space};
use throng::{AgentId, Place, Rect, Team};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::*;
use crate::output::{AgentState, CutOff, Ground, Path, ReachedTile, Status, Tile, list, numbers, to_js};
use crate::simulation::Simulation;

impl Simulation {
    fn layer(&self, layer: Option<CountArg>) -> Result<Rect> {
        let (z, last) = (or_default(layer, CountArg::get)?.try_into()?, self.sim().bounds().high());
        Ok(Rect::new((0, 0, z), (last.x, last.y, z)))
    }

    fn space(&self, team: Option<TeamArg>) -> Result<Space<'_, AgentId>> {
        let team = team.map(|team| team.get()).transpose()?;
        Ok(self.sim().agents().filter(team.map_or(Filter::ALL, |team| Filter::team(Team::new(team)))))
    }
}

#[wasm_bindgen]
impl Simulation {
    /// Whether an agent exists.
    pub fn has(&self, agent: &AgentArg) -> Result<bool> {
        Ok(self.sim().contains(agent.id()?))
    }

    /// Reads an agent.
    #[wasm_bindgen(unchecked_return_type = "AgentState")]
    pub fn agent(&self, agent: &AgentArg) -> Result<JsValue> {
        let (sim, agent) = (self.sim(), agent.id()?);
        let target = sim.goal(agent)?.and_then(|goal| match *goal.place() {
            Place::Rect(rect) => {
                let (low, high) = (rect.low(), rect.high());
                Some(throng::Tile::new(low.x.midpoint(high.x), low.y.midpoint(high.y), low.z))
            }
            Place::Agent(other) => sim.position(other).ok(),
            _ => None,
        });
        to_js(AgentState {
            tile: sim.position(agent).ok().map(Tile::from),
            status: Status::from(sim.status(agent)?) as u8,
            target: target.map(Tile::from),
            opponent: sim.combat().opponent(agent)?.map(|other| other.get()),
            class: sim.class(agent)?.get(),
            team: sim.team(agent)?.get(),
            speed: sim.speed(agent)?.tiles_per_tick(),
            priority: sim.priority(agent)?,
            keys: sim.keys(agent)?.iter().map(|key| key.get()).collect(),
        })
    }

    /// The ids of all agents, parked ones included, in order.
    #[wasm_bindgen(js_name = agentIds)]
    pub fn agent_ids(&self) -> Vec<u32> {
        numbers(self.sim().agent_ids())
    }

    /// Each agent that fights, followed by its opponent.
    pub fn engagements(&self) -> Vec<u32> {
        numbers(self.sim().combat().engagements().flat_map(<[_; 2]>::from))
    }

    /// The agents, of any team or of one, that touch the box with these corners.
    #[wasm_bindgen(js_name = agentsInside)]
    pub fn agents_inside(&self, corner: &TileArg, opposite: &TileArg, team: Option<TeamArg>) -> Result<Vec<u32>> {
        Ok(numbers(self.space(team)?.inside(Rect::new(corner.get()?, opposite.get()?))))
    }

    /// The agents within so many tiles, in a straight line.
    #[wasm_bindgen(js_name = agentsWithin)]
    pub fn agents_within(&self, centre: &TileArg, radius: f64, team: Option<TeamArg>) -> Result<Vec<u32>> {
        (radius >= 0.0).then_some(()).ok_or_else(|| JsError::new("a radius must be 0 or more"))?;
        Ok(numbers(self.space(team)?.within(centre.get()?, Fixed::from_f64(radius))))
    }

    /// So many agents, nearest first.
    #[wasm_bindgen(js_name = nearestAgents)]
    pub fn nearest_agents(&self, to: &TileArg, count: &CountArg, team: Option<TeamArg>) -> Result<Vec<u32>> {
        Ok(numbers(self.space(team)?.nearest(to.get()?, count.get()? as usize)))
    }

    /// Reads a tile.
    #[wasm_bindgen(unchecked_return_type = "Ground")]
    pub fn ground(&self, tile: &TileArg) -> Result<JsValue> {
        let (sim, tile) = (self.sim(), tile.get()?);
        to_js(Ground {
            terrain: sim.terrain(tile)?.get(),
            cost: sim.cost(tile)?,
            door: sim.door(tile)?.map(|key| key.get()),
            paint: sim.paint(tile)?,
            is_opaque: sim.is_opaque(tile)?,
            is_marked: sim.is_marked(tile)?,
            agent: sim.agent_at(tile)?.map(|agent| agent.get()),
        })
    }

    /// The terrain of each tile of a layer, row by row. From 128 on it is a wall.
    pub fn terrain(&self, layer: Option<CountArg>) -> Result<Vec<u8>> {
        self.layer(layer)?.tiles().map(|tile| Ok(self.sim().terrain(tile)?.get())).collect()
    }

    /// The congestion prices of each tile of a layer, row by row: heading east, south, west and north.
    pub fn prices(&self, layer: Option<CountArg>) -> Result<Vec<u8>> {
        let prices = |tile| self.sim().prices(tile).map(|it| [it.east, it.south, it.west, it.north]);
        Ok(self.layer(layer)?.tiles().map(prices).collect::<std::result::Result<Vec<_>, _>>()?.into_flattened())
    }

    /// Where an agent's route leads from a tile, best first.
    #[wasm_bindgen(js_name = routeSteps, unchecked_return_type = "Tile[]")]
    pub fn route_steps(&self, agent: &AgentArg, from: &TileArg) -> Result<JsValue> {
        list::<Tile>(self.sim().route_steps(agent.id()?, from.get()?)?)
    }

    /// Whether any way leads from one tile to the other. It makes no search.
    pub fn reachable(&self, from: &TileArg, to: &TileArg, walker: Option<WalkerArg>) -> Result<bool> {
        Ok(or_default(walker, WalkerArg::get)?.paths(self.sim())?.reachable(from.get()?, to.get()?)?)
    }

    /// A cheapest way, with both its ends.
    #[wasm_bindgen(unchecked_return_type = "Path | undefined")]
    pub fn path(&self, from: &TileArg, to: &TileArg, walker: Option<WalkerArg>) -> Result<JsValue> {
        let walker = or_default(walker, WalkerArg::get)?;
        let path = walker.find(&walker.paths(self.sim())?, from.get()?, to.get()?)?;
        let tiles = |path: &throng::Path| path.tiles().iter().copied().map(Tile::from).collect();
        to_js(path.map(|path| Path { tiles: tiles(&path), distance: path.distance().steps() }))
    }

    /// That way as the ends of straight legs at any angle. It has none if there is no way.
    #[wasm_bindgen(unchecked_return_type = "Tile[]")]
    pub fn waypoints(&self, from: &TileArg, to: &TileArg, walker: Option<WalkerArg>) -> Result<JsValue> {
        let walker = or_default(walker, WalkerArg::get)?;
        let paths = walker.paths(self.sim())?;
        let waypoints = walker.find(&paths, from.get()?, to.get()?)?.map(|path| paths.waypoints(&path)).transpose()?;
        list::<Tile>(waypoints.into_iter().flatten().map(|waypoint| waypoint.tile))
    }

    /// The cost of a cheapest way to each goal, or infinity, from one search.
    pub fn distances(&self, from: &TileArg, goals: &TilesArg, walker: Option<WalkerArg>) -> Result<Vec<f64>> {
        let found = or_default(walker, WalkerArg::get)?.paths(self.sim())?.distances(from.get()?, goals.tiles()?)?;
        Ok(found.into_iter().map(|it| it.map_or(f64::INFINITY, throng::Distance::steps)).collect())
    }

    /// Every tile to which a way costs at most so many steps, nearest first.
    #[wasm_bindgen(js_name = tilesWithin, unchecked_return_type = "ReachedTile[]")]
    pub fn tiles_within(&self, from: &TileArg, steps: f64, walker: Option<WalkerArg>) -> Result<JsValue> {
        let found = or_default(walker, WalkerArg::get)?.paths(self.sim())?.within(from.get()?, steps)?.into_iter();
        list::<ReachedTile>(found.map(|(tile, distance)| ReachedTile { tile: tile.into(), distance: distance.steps() }))
    }

    /// Whether no opaque tile and no thin wall lies between two tiles.
    #[wasm_bindgen(js_name = lineOfSight)]
    pub fn line_of_sight(&self, from: &TileArg, to: &TileArg) -> Result<bool> {
        Ok(self.sim().line_of_sight(from.get()?, to.get()?)?)
    }

    /// Tries edits on a copy, and lists the parts of the world that they would cut off, largest first.
    #[wasm_bindgen(js_name = wouldCutOff, unchecked_return_type = "CutOff[]")]
    pub fn would_cut_off(&self, edits: &EditsArg, walker: Option<WalkerArg>) -> Result<JsValue> {
        let walker = or_default(walker, WalkerArg::get)?;
        let (class, keys) = walker.class_and_keys();
        let parts = self.sim().would_cut_off_for(class, keys, edits.get()?.into_iter().map(Into::into))?.into_iter();
        list::<CutOff>(parts.map(|part| CutOff { first_tile: part.first_tile.into(), tile_count: part.tile_count }))
    }
}

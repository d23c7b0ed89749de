//! Every number that decides a result and that a version may choose, with its unit and its reason.
//!
//! A constant elsewhere either changes speed alone, or is part of how all versions represent things: the side of a chunk,
//! the cost of a step, the approximations of √2, the widths of bit fields, the encodings of tie-breaks, and the multipliers
//! of hashes. `tests/mutants.txt` lists those.

/// The numbers of one version. Each stage is handed its part in every call, so an upgrade changes them at once.
///
/// There are two exceptions. The builder copies the default budget and memory into the state, as the game's own choice, and
/// pending work keeps the numbers that it began with.
#[derive(Debug)]
pub(crate) struct RuleSet {
    /// Whether the state hash takes in slab keys and queue lengths. Without them, storage can change in a later release.
    pub hashes_storage: bool,
    pub world: WorldRules,
    pub routing: RoutingRules,
    pub pricing: PricingRules,
    pub movement: MovementRules,
    /// Without these, version 1's stages for arbitration and settling run, and nobody unties knots.
    pub rest: Option<RestRules>,
    /// Without these, orders to fight or to hold a formation are refused.
    pub orders: Option<OrderRules>,
    pub placement: PlacementRules,
    pub paths: PathRules,
}

/// What a world can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorldRules {
    /// Whether edits may build fences. Snapshots have a place for them only then.
    pub has_fences: bool,
}

/// How routes are made and refreshed. A *work unit* is the flood of one chunk, and a *budget* is the work units of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoutingRules {
    /// The game's budget, unless it chooses one. The budgets below are multiples of it.
    pub default_budget_units: u32,
    /// What routing may take, unless the game chooses.
    pub default_memory_bytes: u64,
    /// For agents that stand still for lack of a route.
    pub urgent_budgets: u32,
    /// The first tick sets a world up, and has this many times as much for them.
    pub first_tick_boost: u32,
    /// For arrival fields, and as many again for repairs.
    pub repair_budgets: u32,
    /// Refreshing tables gets one budget, less a budget over this.
    pub table_budget_divisor: u32,
    /// One job takes at most this part of the budget for standing agents in a tick, so that several threads have work.
    pub urgent_jobs_per_budget: u32,
    /// The same for the other budgets.
    pub jobs_per_budget: u32,
    /// Tables, portal graphs and navigation views that nobody uses are dropped this often.
    pub sweep_ticks: u64,
    /// One revision of a portal graph takes up new prices for this many ticks' budget.
    pub repricing_ticks: u32,
    /// The most fields or tables that a tick looks at in search of a stale one.
    pub refresh_looks: usize,
    /// A table with a coarser one above it is refreshed in one turn out of so many. The coarse ones choose the bottlenecks.
    pub fine_table_turns: u8,
    /// A flow field is made anew when its goal has moved this far. Until then the arrival field serves.
    pub drift_tiles: u32,
    /// The most chunks of flow field that one walker pays for, however much memory is free.
    pub chunks_per_walker: usize,
    /// A goal that spans at most this many chunks lies wholly within its field, however little memory is free.
    pub least_goal_chunks: usize,
    /// A field is remade smaller when it has more than this many times the chunks that its walkers pay for.
    pub oversize_factor: usize,
    /// A step that wastes no more than this, in 24ths of a step, is as good as the best. Without that slack the noise in
    /// prices would gather a crowd into single file.
    pub tie_waste: i32,
    /// A step that gets nearer and wastes more than this, such as one into a swamp, does not count as progress.
    pub fair_waste: i32,
    /// In an arrival field, walking through a settled agent counts as this many twelfths of a step more.
    pub settled_toll: u8,
    /// An arrival field leads to one vacancy for every so many who have settled. With fewer vacancies a crowd settles more
    /// slowly, and with more less tightly.
    pub settled_per_vacancy: usize,
    /// How far an arrival field reaches beyond the settled crowd.
    pub arrival_margin_tiles: i32,
    /// From this many walkers on, it reaches a whole chunk beyond.
    pub arrival_crowd: u32,
    /// Or only this far, if the goal stays where it is. Nobody then needs the field before the crowd is near.
    pub settled_margin_tiles: i32,
    /// For every so many who have settled, an arrival field is made anew a step later. A wide rim fills slowly.
    pub settled_per_arrival_step: u32,
    /// It is no more steps later than this.
    pub most_arrival_steps: u32,
    /// Whether a crowd that fills a room goes on to settle at the other end of its links.
    pub settles_beyond_links: bool,
    /// Whether the tiles next to a vacant tile of the goal count as no vacancies, so that whoever stands there steps onto it.
    pub fills_goals_first: bool,
    /// An opening is cut into portals no wider than this, so that a route knows roughly where it crosses. Narrower ones
    /// would bunch a crowd up.
    pub portal_width_tiles: usize,
    /// Agents fan out over the exits that are within a sector's *slack* of the best. That is the sum of its prices over this.
    pub price_per_slack: u32,
    /// The least slack, in 24ths of a step.
    pub least_slack: u32,
    /// The most slack, likewise.
    pub most_slack: u32,
    /// A district of the hierarchy is this many times as wide as one of the level below.
    pub district_growth: i32,
    /// The top level's tables cover the world, which is at most this many of its districts wide.
    pub top_districts: i32,
    /// Searching the portals of this many chunks takes about as long as flooding one.
    pub table_chunks_per_unit: usize,
    /// Whether equal classes, and sets of keys that open the same doors, have one navigation view.
    pub shares_views: bool,
    /// Without these, version 1's scheduler makes every field as wide as it may be, and refreshes all in turn.
    pub demand: Option<DemandRules>,
}

/// How routing makes only what somebody will walk, and refreshes only for a reason.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DemandRules {
    /// Up to this many walkers may go straight, and chase a moving target without an arrival field.
    pub few_walkers: u32,
    /// Those who follow an agent do so even when some have settled, if its range has so many tiles for each that they cover.
    pub tiles_per_escort: u64,
    /// The longest line that is checked is this many tiles over the number of all walkers.
    pub sight_tiles: usize,
    /// A line may have this much in prices, and a twelfth of a step more for each tile. That is one agent at rest.
    pub sight_toll: u32,
    /// Chasers ask for a new field when the target has moved this far for each chunk along the old one's side.
    pub chase_drift_tiles: u32,
    /// A field reaches this far beyond the box around its target and its walkers.
    pub margin_tiles: i32,
    /// It reaches further by the longest of their ways over this, since long ways take wide detours.
    pub margin_divisor: i32,
    /// The chunks of flow field that a walker pays for, however many walkers there are.
    pub least_chunks_per_walker: usize,
    /// Few walkers share this many chunks, and so get wide fields and exact ways.
    pub spare_chunks: usize,
    /// The field at the end of the hierarchy has this many chunks if they are paid for, so that a crowd can fan out.
    pub local_chunks: usize,
    /// If they are not, it reaches at least this far from a target that stays put. Up to 16, that is four chunks for a tile.
    pub local_margin_tiles: i32,
    /// A field of up to this many chunks is made for anyone, and repaired at once. A portal graph would cost more.
    pub near_chunks: usize,
    /// Such a field is refused once this part of the budget for repairs is waiting.
    pub busy_divisor: usize,
    /// A crowd that pays for a box of up to this many chunks gets that at once, and no swath.
    pub small_box_chunks: usize,
    /// Up to this many routes may have swaths, or one for every `chunks_per_searched_route` of the world if that is more.
    pub searched_routes: usize,
    pub chunks_per_searched_route: usize,
    /// Walkers in more chunks than this are too scattered for swaths.
    pub most_searches: usize,
    /// A search gives up after so many portals: the first for the way round near a target, and the second for any way.
    pub search_nodes: [usize; 2],
    /// A tick's searches take this many portals for each work unit of the budget for standing agents.
    pub nodes_per_unit: usize,
    /// A search weighs the straight line by 256ths more than it costs: one for every so many tiles, within the bounds.
    pub tiles_per_greed: i32,
    pub greed_bounds: [i32; 2],
    /// A swath reaches this far from its portals, divided by the number of all walkers, within the bounds.
    pub swath_margin_tiles: i32,
    pub swath_margin_bounds: [i32; 2],
    /// Sectors may take the memory over this, and tables that nobody waits for as much. Flow fields get the rest.
    pub memory_divisor: u64,
    /// A table that nobody waits for is made soon if it has at most so many work units, and else as a refresh. It
    /// is made only if a route or a finer table names it for every so many.
    pub small_table_units: u32,
    /// Those made soon take up to this many times what refreshing tables has earned in the tick.
    pub fine_table_budgets: u32,
    /// A field counts as fresh if its walkers earn its flood within so many ticks. A table gives way to a district field
    /// that would be, and a route's own field may be as large as would be.
    pub fresh_ticks: u64,
    /// A crowd earns this many chunks of district field for each work unit of tables, since it gains more by them.
    pub district_chunks_per_unit: u32,
    /// About so many agents who have set out get their routes in one tick.
    pub assigned_agents: usize,
    /// Or more, so that an order to the whole crowd takes about so many ticks.
    pub most_assignment_ticks: usize,
    /// A table takes as long for so many regions as for a chunk.
    pub regions_per_chunk: usize,
    /// A piece with fewer than its district's portals over this has a coarser table, which many such share.
    pub fragment_divisor: usize,
    /// It has none if the world has no more districts than this.
    pub fewest_districts: i32,
    /// Refreshing gets the part of its budget that the number of walkers is of the second, counting at least the first.
    pub earning_walkers: [usize; 2],
    /// A walker that has waited for this many of the crowd's steps is held up.
    pub held_up_steps: u16,
    /// So is one with this much setback, as from being pushed about in a jam.
    pub pushed_setback: u8,
    /// If all were held up they would count as this many more walkers, and a share of them by the square of that share.
    pub jam_earners: u64,
    /// Each counts as at most this many.
    pub walkers_per_held_up: u64,
    /// Refreshing for edits may be this many whole budgets in debt.
    pub edit_debt_budgets: u32,
    /// A chunk's prices have changed by much when their sum has changed by more than this.
    pub least_price_change: u32,
    /// The change must also be more than the sum over this.
    pub price_change_divisor: u32,
    /// An edit concerns an agent that approaches its goal if it is at most this much further from the goal than the agent
    /// can get. That leaves room for a large body that keeps clear of a gap.
    pub approach_margin_tiles: i32,
}

impl DemandRules {
    /// How far a box reaches beyond the ends of a way of so many tiles.
    pub fn margin(&self, way_tiles: i32) -> i32 {
        self.margin_tiles + way_tiles / self.margin_divisor
    }

    pub fn greed(&self, way_tiles: i32) -> u32 {
        (way_tiles / self.tiles_per_greed).clamp(self.greed_bounds[0], self.greed_bounds[1]) as u32
    }

    pub fn swath_margin_tiles(&self, walker_count: usize) -> i32 {
        let [least, most] = self.swath_margin_bounds;
        (self.swath_margin_tiles / walker_count.max(1) as i32).clamp(least, most)
    }
}

/// How traffic becomes prices. A price is in twelfths of a step, and a *side* is the world's longer one, in tiles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricingRules {
    /// Under `Pricing::Classic`, the price of each agent nearby.
    pub classic_price: u8,
    /// The time between its updates.
    pub classic_period_ticks: u64,
    /// Under `Pricing::Averaged`, updates are a step apart for every so many tiles of the side. An update takes time for each
    /// chunk, and a large world changes slowly.
    pub side_per_period_step: u32,
    /// Or for so many tiles of a square with that side, if that is longer. Routes over so many are refreshed no sooner.
    pub area_per_period_step: u32,
    /// The least and the most steps between updates.
    pub period_steps: [u32; 2],
    /// An update takes no more steps than this, since stale prices send a crowd into a jam that has formed meanwhile.
    pub prompt_steps: u32,
    /// For so many steps from the first traffic, while lanes form, updates are no further apart than that either.
    pub forming_steps: u32,
    /// A long average needs no more than samples, so an agent's steps are counted about 2 to this power times in a period.
    pub samples_per_period_log2: u32,
    /// Traffic is remembered for this fraction of the steps that cross the world. Were it much less, routes would flip to
    /// and fro.
    pub memory_per_side: [u32; 2],
    /// The least and the most steps that it is remembered for.
    pub memory_steps: [u32; 2],
    /// At first only that time over this is remembered, so that the first jams are priced sooner.
    pub first_memory_divisor: u32,
    /// The running average of a counter that counts in every step.
    pub full_average: u32,
    /// Under version 1, the price of a tile with such an average: for opposing, crossing and following traffic, and for waits. On a small
    /// world routes are refreshed every few ticks, and a steep price for opposing traffic keeps lanes apart.
    pub small_world_prices: [u32; 4],
    /// The same on a large world. There a lane would have moved by the time that routes knew of it.
    pub large_world_prices: [u32; 4],
    /// The sides between which one list gives way to the other.
    pub small_and_large_side: [u32; 2],
    /// Taken off every price, so that light traffic is free.
    pub price_allowance: u16,
    /// The highest price.
    pub price_cap: u8,
    /// Prices keep time in a crowd's steps, but in none longer than 2 to this power in ticks.
    pub slowest_step_log2: u32,
    /// Without these, every chunk that was ever entered has prices.
    pub watch: Option<WatchRules>,
    /// Without these, prices go by the world's side, and no passage has lanes.
    pub passages: Option<PassageRules>,
}

/// Which passages have lanes, and what traffic costs in them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PassageRules {
    /// A passage has walls on both sides of at least so many tiles along it. Fewer are a door, or chance.
    pub least_walled_tiles: u32,
    /// In a wider street, the price of opposing traffic is enough to keep streams apart.
    pub widest_street_tiles: usize,
    /// A tile is of medium width if it lies in a street or in an open square with the first side, and wide in one with the
    /// second. The rest are narrow.
    pub open_square_tiles: [usize; 2],
    /// The price of a narrow, a medium and a wide tile with a full average: for opposing, crossing and following traffic,
    /// for waits, and for crowding.
    ///
    /// A file moves through a narrow passage at any density, and only what meets it head-on stops it. A street carries
    /// most just before it is full. On open ground all traffic costs, so that a stream spreads before it jams.
    pub prices: [[u32; 5]; 3],
    /// The further price of entering a tile against its lane.
    pub contraflow_price: u16,
    /// An agent at rest counts as so many waits. Routes then avoid it soon after it has stopped, and need not push it aside.
    pub waits_per_rest: u32,
}

/// Where traffic is counted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WatchRules {
    /// In a chunk with so many occupied tiles.
    pub crowded_tiles: u8,
    /// In one where a walker has waited for this many of the crowd's steps.
    pub held_up_steps: u16,
    /// In one where a walker has this much setback, as from being pushed back in a corridor.
    pub held_up_setback: u8,
    /// From then on, until the sum of its prices is less than this. A walker that keeps to one chunk adds about 160.
    pub faded_price_sum: u32,
    /// The memory of chunks in which nobody stands is freed this often.
    pub tidy_ticks: u64,
}

/// How contests for tiles are settled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovementRules {
    /// Up to this many movers all go in the serial pass. That is quicker than waking threads, and bounds no chain.
    pub one_pass_movers: u32,
    /// How far outside its block an agent can be pushed from. At most 30, since it looks and steps one tile further, and
    /// blocks of one colour must not meet.
    pub block_margin_tiles: i32,
    /// The rounds of the free-move pass. Each moves at least the next in every file of followers.
    pub free_move_rounds: usize,
    /// After waiting this long, an agent takes steps that it would rather not.
    pub patience_ticks: u16,
    /// After waiting this long it is stuck, and so `Blocked`, unless it is only in a queue.
    pub stuck_after_ticks: u16,
    /// Turns go by time on the way, and a level of priority is worth this much of it. At most 256.
    pub ticks_per_priority: u32,
    /// Being on the way through a door is worth this much. The door then serves one direction for a while, and does not lose
    /// its time on pushing agents back out. At most 256.
    pub door_bonus_ticks: u16,
    /// Time on the way counts no further. At most 65,535.
    pub oldest_ticks: u32,
    /// A pusher looks this far down a corridor. A longer one, which may be a loop, counts as leading nowhere special.
    pub corridor_look_tiles: usize,
    /// A large body pushes at most this many others in a row.
    pub body_push_depth: u32,
    /// How long a large body that was pushed off its goal waits for the pusher to get past.
    pub body_courtesy_ticks: u16,
    /// How far ahead a large body looks for obstacles. One that has stepped aside by its whole width must still see them.
    pub detour_look_steps: usize,
    /// How far from such a body its detour can lead. At most 15.
    pub detour_reach_tiles: usize,
}

/// How queues stand, crowds settle and knots are untied. `movement/rest` has the argument that these numbers bound.
///
/// A time in *steps* is the agent's own. A *work unit* is about the effort of following a route for one tile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RestRules {
    /// Queues stand in a block that has at least this many contests for each pair of agents who face each other.
    pub movers_per_counterflow: usize,
    /// In a large crowd in which all can push each other, thousands mill in jams. They get a look at one in so many of their
    /// turns. A power of two.
    pub fluid_turns_per_look: u64,
    /// An agent with a goal of its own has a head start of a tick for each tile to it, up to this. At most 127.
    pub longest_head_start_ticks: u8,
    /// An agent that has waited this long in a queue dozes. Were it sooner, a queue that moves would stop and go. At
    /// most `patience_steps`.
    pub doze_ticks: u16,
    /// After this wait an agent is held up. It is looked at, and wakes if it dozes, once in so many steps. A power of two.
    pub patience_steps: u16,
    /// After this wait, that happens a quarter as often, and a knot of large bodies no longer waits for a jam to clear.
    pub long_wait_steps: u16,
    /// After this wait it is audited.
    pub audit_wait_steps: u16,
    /// It is also audited once in so many ticks on the way, which catches a route that leads in circles. A power of two.
    pub audit_age_ticks: u32,
    /// The setback of a step that gets no nearer, and again of one that turns back. Each other step takes one off.
    pub step_setback: u8,
    /// A walker with this setback is held up when it turns back, and with twice as much at any turn.
    pub held_up_setback: u8,
    /// From this setback on it is audited.
    pub audit_setback: u8,
    /// The most walkers that are audited in a tick while they move.
    pub audits_per_tick: usize,
    /// The strikes for a look that finds no new best distance. Being pushed off its goal costs an agent one.
    pub look_strikes: u8,
    /// With this many strikes an agent pushes nobody.
    pub gentle_strikes: u8,
    /// With this many it takes no step of its own until there is news.
    pub last_strikes: u8,
    /// A blocked agent searches again after half the time that it has waited, but no later than this.
    pub longest_retry_steps: u16,
    /// Among more walkers than this within four tiles, all of whom have moved lately, an agent is in a jam and no knot.
    pub jam_walkers: usize,
    /// Among more such walkers than this within twelve tiles, it is in traffic.
    pub traffic_walkers: usize,
    /// One that still moves then gets no plan until it has this many strikes. Fewer than `gentle_strikes`.
    pub traffic_strikes: u8,
    /// Further than this into a corridor, agents who move are left to the swap technique.
    pub long_corridor_tiles: usize,
    /// Among more large mates than this, a member of a group takes what place it can get. No search could sort them.
    pub sorted_bodies: usize,
    /// An agent may settle where its way to the goal has this many settled tiles for each vacant one.
    pub settled_per_gap: u32,
    /// The farthest that a large body, or an agent behind one, looks to either side for a way past.
    pub sidestep_tiles: usize,
    /// The work units that a tick earns for knots. A search may overdraw them.
    pub units_per_tick: u32,
    /// The tiles around a knot for each tile of its hero's side, and the work units, of the first and the second search.
    pub searches: [(usize, u32); 2],
    /// A large body that cannot get to its goal waits more than this far from a gap that it cannot use, if it can.
    pub gap_clearance_tiles: u32,
    /// An idle agent that was pushed this far walks back.
    pub stray_tiles: u32,
    /// The members of a group share one route until they are this near to the box around its places.
    pub forming_tiles: i32,
    /// A group that is sent on keeps that route if the new places are no further than this from the old.
    pub march_drift_tiles: i32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OrderRules {
    pub combat: CombatRules,
    pub formations: FormationRules,
}

/// How agents fight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CombatRules {
    /// A chase takes no more straight steps than so many hundredths of the radius. A diagonal needs 142.
    pub walk_percent: usize,
    /// A chaser that has had no free step for the time of so many is `Engaged`. Until then it keeps its route.
    pub wait_steps: u32,
    /// A goal that is the nearest enemy moves a tick less often for every so many tiles of enemies.
    pub enemies_per_late_tick: usize,
    /// It moves at least once in so many ticks.
    pub most_late_ticks: usize,
}

/// How a formation is held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FormationRules {
    /// A member heads straight for a slot that is this near, and in a clear line. Otherwise it follows its route.
    pub sight_tiles: u32,
    /// It looks further by as much as its slot is from the guide, up to this.
    pub wing_tiles: u32,
    /// While a member within that sight is behind or beside its slot, the steps of the formation take this many times as long.
    pub slowdown: u8,
    /// A member that follows its route waits when it is this far ahead of its slot, and more in a large group.
    pub lead_tiles: i64,
    /// The guide looks this far along the route, and heads for the furthest tile that it sees.
    pub look_ahead_steps: usize,
    /// The formation breaks up after so many steps, and `steps_per_tile` more for each tile to its destination.
    pub least_steps: u32,
    pub steps_per_tile: u32,
    /// A step for which the guide finds no way counts as this many.
    pub lost_steps: u32,
    /// A slot must be reached from the destination within this margin around the formation, or the member stands elsewhere.
    pub detour_tiles: i32,
    /// In a group of up to so many, any two members trade slots if their paths would cross.
    pub untangled_members: usize,
    /// A queued order that no member has before it any more is dropped within so many ticks.
    pub sweep_ticks: u64,
}

/// How the nearest free tile is chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacementRules {
    /// A nearer tile counts as behind a wall if the way to it leads this much further from the origin.
    pub detour_tiles: u32,
    /// A free tile this near is taken without looking for a nearer one behind a wall.
    pub adjacent_tiles: u32,
    /// Without them each origin has a flood of its own, so a crowd beside a wall takes quadratic time.
    pub windows: Option<WindowRules>,
    pub eviction: EvictionRules,
}

/// How coarsely searches for the nearest free tile are grouped to share a flood. Higher numbers take more floods, and
/// allow less of a detour beyond [`PlacementRules::detour_tiles`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct WindowRules {
    /// A search tries so many radii from one power of two to the next.
    pub radii_per_doubling: u32,
    /// Origins share a flood in squares of which at least so many span the radius.
    pub cells_per_radius: u32,
}

/// Where an evicted agent goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EvictionRules {
    /// To the nearest free tile, past any agents. The time of its last step is forgiven.
    Nearest,
    /// Never past an enemy or a holder, and it shoves others aside to stay near.
    Shoving {
        /// It takes a free tile that is at most this much further than one that it could clear. Passing over a friend
        /// or two disturbs a crowd less than a shove does.
        hop_tiles: u32,
    },
}

/// Which of several ways a path query gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PathRules {
    /// `fast` gives the optimal path up to this length. Going by the portals would be a large detour, and the search is quick.
    pub short_way_tiles: usize,
    /// `fast` raises its estimate by this much. That spares most of the search, and costs little length.
    pub greed_32nds: u64,
    /// It then straightens stretches of these lengths, in this order.
    pub straightened_steps: [usize; 3],
    /// A jump of the exact search goes back into the queue after this many steps, lest it sweep a plain that leads nowhere.
    pub longest_jump_steps: u32,
    /// The estimate measures more goals than this as one box.
    pub separate_goals: usize,
}

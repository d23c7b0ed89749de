//! The local move resolver.
//!
//! The allowed options are radix-sorted by tile once. That yields the demand report, and gives each wanted tile a
//! number that follows coordinate order. A claim is then the least (rank, tile number) among a request's unreserved
//! options. So the time is linear, nothing is hashed, and memory does not depend on the size of the world.

mod types;

pub use types::{Decision, MoveOption, MoveRequest, MoveRow, Resolution, TileDemand};

use super::TacticsError;
use super::buffer::{refill, reset};
use super::precedence::{DuplicateId, Precedence};
use super::radix::RadixList;
use crate::{AgentId, Tile};

/// The tile number of an option that was refused, or that no request owns.
const NOT_ALLOWED: usize = usize::MAX;

/// Gives each contested tile to one agent. Keep one between calls, to reuse its buffers.
///
/// ```
/// use throng::AgentId;
/// use throng::tactics::{Decision, MoveOption, MoveRequest, MoveResolver};
///
/// let door = MoveOption::new((1, 0), 0);
/// let aside = MoveOption::new((0, 1), 1);
/// let options = [door, aside, door];
/// let requests = [
///     MoveRequest::new(AgentId::new(0), (0, 0), 0..2),
///     MoveRequest::new(AgentId::new(1), (2, 0), 2..3).with_priority(5),
/// ];
///
/// let mut resolver = MoveResolver::new();
/// let resolution = resolver.resolve(&requests, &options, |_, _| true)?;
/// assert_eq!(resolution.rows()[0].decision, Decision::Reserved(aside));
/// assert_eq!(resolution.rows()[1].decision, Decision::Reserved(door));
/// assert!(resolution.congestion().eq([(door.tile(), 2), (aside.tile(), 1)]));
/// # Ok::<(), throng::tactics::TacticsError>(())
/// ```
#[derive(Debug, Default)]
#[doc(alias("reservation", "arbitration"))]
pub struct MoveResolver {
    claim_order: Precedence,
    /// For each option, whether some request's range covers it.
    owned: Vec<bool>,
    allowed_options: RadixList<AllowedOption>,
    /// For each option, its tile's place in the resolution's tiles.
    tile_numbers: Vec<usize>,
    resolution: Resolution,
}

/// An option that the predicate allowed.
#[derive(Clone, Copy, Debug, Default)]
struct AllowedOption {
    tile: Tile,
    agent: AgentId,
    option: usize,
}

impl MoveResolver {
    /// A resolver that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets requests claim tiles in turn: higher priority first, then lower id. Each reserves the allowed, unreserved
    /// option with the lowest rank, then the lowest [`Tile`], or waits if there is none.
    ///
    /// `allows` is asked exactly once for each option of each request, in input order. It alone knows about walls,
    /// adjacency and who stands where. If it allows a tile that an agent stands on, that tile can be reserved even
    /// though the agent ends up waiting.
    ///
    /// # Errors
    ///
    /// Two requests name the same agent or share an option, or a request's range is not within `options`.
    pub fn resolve(
        &mut self,
        requests: &[MoveRequest],
        options: &[MoveOption],
        mut allows: impl FnMut(&MoveRequest, &MoveOption) -> bool,
    ) -> Result<&Resolution, TacticsError> {
        self.claim_order
            .sort(requests, |request| request.agent().get(), MoveRequest::priority)
            .map_err(|DuplicateId(id)| TacticsError::RepeatedAgent(AgentId::new(id)))?;
        self.check_ranges(requests, options.len())?;
        self.allowed_options.reset(options.len());
        for request in requests {
            for option in request.options().filter(|&option| allows(request, &options[option])) {
                self.allowed_options.push(AllowedOption {
                    tile: options[option].tile(),
                    agent: request.agent(),
                    option,
                });
            }
        }
        self.count_demand(options.len());
        self.claim(requests, options);
        Ok(&self.resolution)
    }

    fn check_ranges(&mut self, requests: &[MoveRequest], option_count: usize) -> Result<(), TacticsError> {
        refill(&mut self.owned, option_count, false);
        for request in requests {
            let agent = request.agent();
            let owned = self.owned.get_mut(request.options()).ok_or(TacticsError::OptionsOutOfRange(agent))?;
            for (option, owned) in request.options().zip(owned) {
                if std::mem::replace(owned, true) {
                    let owner = requests.iter().find(|earlier| earlier.options().contains(&option));
                    let first = owner.expect("an owned option has an owner").agent();
                    return Err(TacticsError::OverlappingOptions { first, second: agent });
                }
            }
        }
        Ok(())
    }

    /// Lists the wanted tiles in order, and tells each allowed option its tile's number.
    fn count_demand(&mut self, option_count: usize) {
        let unsigned = |coordinate: i32| coordinate.abs_diff(i32::MIN);
        self.allowed_options.sort_by_key(|allowed| unsigned(allowed.tile.x));
        self.allowed_options.sort_by_key(|allowed| unsigned(allowed.tile.y));
        self.allowed_options.sort_by_key(|allowed| unsigned(allowed.tile.z));

        let tiles = &mut self.resolution.tiles;
        reset(tiles, option_count);
        refill(&mut self.tile_numbers, option_count, NOT_ALLOWED);
        for rivals in self.allowed_options.items().chunk_by(|a, b| a.tile == b.tile) {
            for allowed in rivals {
                self.tile_numbers[allowed.option] = tiles.len();
            }
            // The sort is stable, so a request that names a tile twice has those options side by side.
            let demand = rivals.chunk_by(|a, b| a.agent == b.agent).count() as u32;
            tiles.push(TileDemand { tile: rivals[0].tile, demand, reservations: 0 });
        }
    }

    fn claim(&mut self, requests: &[MoveRequest], options: &[MoveOption]) {
        let Resolution { rows, tiles } = &mut self.resolution;
        rows.clear();
        rows.extend(requests.iter().map(|request| MoveRow { agent: request.agent(), decision: Decision::Wait }));
        for entry in self.claim_order.entries() {
            let range = requests[entry.index].options();
            let numbered = options[range.clone()].iter().zip(&self.tile_numbers[range]);
            let open = numbered.filter(|&(_, &number)| number != NOT_ALLOWED && tiles[number].reservations == 0);
            if let Some((&option, &number)) = open.min_by_key(|&(option, &number)| (option.rank(), number)) {
                tiles[number].reservations = 1;
                rows[entry.index].decision = Decision::Reserved(option);
            }
        }
    }
}

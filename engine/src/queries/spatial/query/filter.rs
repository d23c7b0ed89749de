//! Whom a query looks for.

use crate::Team;
use crate::base::direction::set_bits;
use crate::queries::spatial::layout::{SpatialCluster, Tag};

/// A set of teams, and a mask of categories. Agents have the category mask 1.
///
/// ```
/// # use throng::{Team, spatial::Filter};
/// const PICKUPS: u16 = 0b100;
/// let loot = Filter::teams([Team::new(0), Team::new(3)]).categories(PICKUPS);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias = "layer mask")]
pub struct Filter {
    /// A bit for each of the 256 teams.
    teams: [u32; 8],
    categories: Option<u16>,
}

impl Filter {
    /// Everybody.
    pub const ALL: Filter = Filter { teams: [u32::MAX; _], categories: None };

    /// One team.
    pub fn team(team: Team) -> Filter {
        Filter::teams([team])
    }

    /// All teams but one.
    pub fn except_team(team: Team) -> Filter {
        Filter { teams: Filter::team(team).teams.map(|word| !word), ..Filter::ALL }
    }

    /// These teams.
    pub fn teams(teams: impl IntoIterator<Item = Team>) -> Filter {
        let mut words = [0; _];
        teams.into_iter().for_each(|team| words[usize::from(team.0 / 32)] |= 1 << (team.0 % 32));
        Filter { teams: words, ..Filter::ALL }
    }

    /// Of the same teams, those whose categories have a bit of `mask`.
    pub const fn categories(self, mask: u16) -> Filter {
        Filter { categories: Some(mask), ..self }
    }

    pub(super) fn or_categories_of(self, other: Filter) -> Filter {
        Filter { categories: self.categories.or(other.categories), ..self }
    }

    #[inline]
    pub(super) fn admits(&self, tag: Tag) -> bool {
        let team = tag.team().0;
        (self.teams[usize::from(team / 32)] >> (team % 32) & 1 != 0)
            & self.categories.is_none_or(|mask| tag.categories() & mask != 0)
    }

    /// False only if it admits no lane. A cluster in the midst of an army has one tag throughout, which is quick to see.
    #[inline]
    pub(super) fn may_admit(&self, cluster: &SpatialCluster) -> bool {
        self.admits(cluster.tags[0]) || cluster.unlike_first() != 0
    }

    /// Those of `lanes` that it admits.
    #[inline]
    pub(super) fn admitted(&self, cluster: &SpatialCluster, lanes: u64) -> u64 {
        if *self == Filter::ALL {
            return lanes;
        }
        let unlike = cluster.unlike_first();
        let alike = if self.admits(cluster.tags[0]) { lanes & !unlike } else { 0 };
        set_bits(lanes & unlike).fold(alike, |kept, lane| kept | u64::from(self.admits(cluster.tags[lane])) << lane)
    }
}

impl Default for Filter {
    fn default() -> Filter {
        Filter::ALL
    }
}

//! A knot as a puzzle of sliding pieces. It knows nothing of tiles, routes or teams.

use super::mask::{MAX_TILES, Mask, Node};

/// Why a search has found no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::movement::rest) enum Failure {
    /// There is none.
    Impossible,
    /// Its work units ran out.
    TooHard,
    /// The hero has no route yet, or another plan is in the way.
    Premature,
}

/// Where one kind of piece can be, and how it moves. Both lists are by anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    /// The tiles that it covers. There are none where it cannot stand.
    pub bodies: Vec<Mask>,
    /// The anchors that it can step to.
    pub steps: Vec<Mask>,
}

/// By anchor, the fewest steps to some goal.
pub(super) type Distances = [u8; MAX_TILES];

pub(super) const UNREACHED: u8 = u8::MAX;

impl Shape {
    #[inline]
    pub fn body(&self, anchor: Node) -> Mask {
        self.bodies[usize::from(anchor)]
    }

    /// The anchors that are one step from any of these.
    #[inline]
    pub fn around(&self, anchors: Mask) -> Mask {
        let mut around = Mask::NONE;
        anchors.iter().for_each(|anchor| around |= self.steps[usize::from(anchor)]);
        around
    }

    /// The anchors on which it covers none of `walls`.
    pub fn anchors_clear_of(&self, walls: Mask) -> Mask {
        let bodies = self.bodies.iter().enumerate();
        bodies.filter(|(_, body)| !body.is_empty() && !body.overlaps(walls)).map(|(anchor, _)| anchor as Node).collect()
    }

    /// The distances to `goal` over the anchors that are `open`.
    pub fn distances(&self, goal: Mask, open: Mask) -> Distances {
        // A one-way link cannot be followed backwards by its end, so the steps are turned round first.
        let mut sources = vec![Mask::NONE; self.steps.len()];
        for from in open.iter() {
            self.steps[usize::from(from)].iter().for_each(|to| sources[usize::from(to)] |= Mask::only(from));
        }
        let (mut distances, mut ring, mut seen) = ([UNREACHED; _], goal & open, goal);
        for distance in 0..UNREACHED {
            if ring.is_empty() {
                break;
            }
            ring.iter().for_each(|anchor| distances[usize::from(anchor)] = distance);
            ring = ring.iter().map(|anchor| sources[usize::from(anchor)]).collect::<Mask>() - seen;
            seen |= ring;
        }
        distances
    }
}

/// Where a piece is to end.
#[derive(Clone, Copy, Debug)]
pub(super) struct PieceGoal {
    pub anchors: Mask,
    /// How many steps those lie inside a passage, from the nearest open ground.
    pub depth: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// An index into the puzzle's shapes.
    pub shape: usize,
    pub anchor: Node,
    /// Whether it is one of the interchangeable small ones, as long as it is not brought to a goal.
    pub is_fluid: bool,
    /// Without one, it may end anywhere.
    pub goal: Option<PieceGoal>,
    /// If it is large and comes towards the hero, the anchors on its own way that lie behind the hero. Were it only driven
    /// back, the two would meet again.
    pub beyond_hero: Mask,
}

/// One step of one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub piece: usize,
    pub from: Node,
    pub to: Node,
}

#[derive(Clone, Debug)]
pub(super) struct Puzzle {
    pub shapes: Vec<Shape>,
    /// The shape of the fluid pieces. Its steps lead both ways.
    pub fluid: Option<usize>,
    /// The hero is the first, and has a goal.
    pub pieces: Vec<Piece>,
    /// The tiles of those who cannot be moved.
    pub walls: Mask,
    /// The tiles that lie in no passage.
    pub open_ground: Mask,
    /// Whether the hero stays on its goal. Otherwise that is only a place on its way, and it need not mind whom it
    /// leaves off theirs.
    pub hero_stays: bool,
}

//! The same case turned, mirrored, and moved across the borders of chunks and blocks.

use crate::case::Case;
use crate::dice::Dice;

/// A symmetry of the square, and then a shift that walls fill.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The width and height of the map before it is placed.
    sides: [i32; 2],
    flips: [bool; 2],
    transposes: bool,
    shift: [i32; 2],
}

impl Placement {
    /// Every symmetry: at the origin, with a 32-tile and a 64-tile border through its middle, and with both borders
    /// just inside its first row and column.
    pub fn all(case: &Case) -> impl Iterator<Item = Placement> + use<> {
        let sides = sides_of(case);
        (0..8).flat_map(move |bits| {
            let unshifted = Placement::symmetry(sides, bits);
            let centred_on = |border: i32| unshifted.turned_sides().map(|side| (border - side / 2).rem_euclid(64));
            [[0, 0], centred_on(32), centred_on(64), [31, 63]].map(|shift| Placement { shift, ..unshifted })
        })
    }

    /// Any symmetry: at the origin, or with a 32-tile or a 64-tile border four tiles inside it.
    pub fn random(case: &Case, dice: &mut Dice) -> Placement {
        Placement { shift: [dice.pick(&[0, 0, 28, 60]); 2], ..Placement::symmetry(sides_of(case), dice.within(0..8)) }
    }

    fn symmetry(sides: [i32; 2], bits: i32) -> Placement {
        Placement { sides, flips: [bits & 1 != 0, bits & 2 != 0], transposes: bits & 4 != 0, shift: [0, 0] }
    }

    fn turned_sides(self) -> [i32; 2] {
        if self.transposes { [self.sides[1], self.sides[0]] } else { self.sides }
    }

    /// Moves the low corner of a body of this size.
    pub fn place(self, at: &mut [i32], size: i32) {
        for axis in (0..2).filter(|&axis| self.flips[axis]) {
            at[axis] = self.sides[axis] - size - at[axis];
        }
        if self.transposes {
            at.swap(0, 1);
        }
        (0..2).for_each(|axis| at[axis] += self.shift[axis]);
    }

    /// The case with its map and all that is on it moved.
    pub fn apply(self, case: &Case) -> Case {
        let mut case = case.clone();
        case.map.iter_mut().chain(case.layers.iter_mut().flatten()).for_each(|layer| *layer = self.layer(layer));
        for agent in &mut case.agent {
            let size = agent.side();
            [&mut agent.at].into_iter().chain(&mut agent.goal).for_each(|at| self.place(at, size));
        }
        let doors = case.door.iter_mut().map(|door| &mut door.at);
        let links = case.link.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]);
        let edits = case.event.iter_mut().flat_map(|event| event.block.iter_mut().chain(&mut event.open));
        doors.chain(links).chain(edits).for_each(|at| self.place(at, 1));
        case
    }

    fn layer(self, rows: &str) -> String {
        let [width, height] = self.turned_sides();
        let mut placed = vec![vec!['#'; (width + self.shift[0]) as usize]; (height + self.shift[1]) as usize];
        for (y, row) in (0..).zip(rows.split_whitespace()) {
            for (x, letter) in (0..).zip(row.chars()) {
                let mut at = [x, y];
                self.place(&mut at, 1);
                placed[at[1] as usize][at[0] as usize] = letter;
            }
        }
        placed.iter().map(String::from_iter).collect::<Vec<_>>().join("\n")
    }
}

fn sides_of(case: &Case) -> [i32; 2] {
    let map = case.terrain();
    [map.width() as i32, map.height() as i32]
}

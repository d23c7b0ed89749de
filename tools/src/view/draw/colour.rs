//! The viewer's colours.

use bytemuck::{Pod, Zeroable};
use throng::{Status, Team};

/// Red, green, blue and opacity, as the screen shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Colour(pub [u8; 4]);

pub const BACKDROP: Colour = Colour::hex(0x07090f);
pub const FLOOR: Colour = Colour::hex(0x0e131f);
pub const ROUGH_FLOOR: Colour = Colour::hex(0x4a3a22);
pub const OTHER_FLOOR: Colour = Colour::hex(0x12261f);
pub const DOOR: Colour = Colour::hex(0x8a5a24);
pub const WALL: Colour = Colour::hex(0x252d40);
pub const OTHER_WALL: Colour = Colour::hex(0x11375a);
pub const ONE_WAY: Colour = Colour::hex(0xe8833a);
pub const GOAL: Colour = Colour::hex(0xffd166);
pub const PANEL: Colour = Colour::hex(0x0a0d16).with_opacity(0.9);
pub const EDGE: Colour = Colour::hex(0x2c3650);
pub const TEXT: Colour = Colour::hex(0xeef2fa);
pub const FAINT_TEXT: Colour = Colour::hex(0x98a3ba);
pub const ACCENT: Colour = Colour::hex(0x5fd4ff);

/// The statuses that an agent in the world can have, with their names.
pub const STATUSES: [(Status, &str, Colour); 8] = [
    (Status::Moving, "moving", Colour::hex(0xff8a3d)),
    (Status::Arrived, "arrived", Colour::hex(0x3ddc97)),
    (Status::Blocked, "blocked", Colour::hex(0x4d9fff)),
    (Status::Engaged, "engaged", Colour::hex(0xff3b5c)),
    (Status::Unreachable, "unreachable", Colour::hex(0xd678ff)),
    (Status::Idle, "idle", Colour::hex(0x9aa3b5)),
    (Status::Holding, "holding", Colour::hex(0xffffff)),
    (Status::Paused, "paused", Colour::hex(0xf2e56b)),
];

impl Colour {
    const fn hex(rgb: u32) -> Colour {
        Colour((rgb << 8 | 0xff).to_be_bytes())
    }

    pub const fn with_opacity(mut self, opacity: f32) -> Colour {
        self.0[3] = (opacity * 255.0) as u8;
        self
    }

    /// The share `amount` of the way to `other`.
    pub fn mix(self, other: Colour, amount: f32) -> Colour {
        let blend = |at: usize| f32::from(self.0[at]) * (1.0 - amount) + f32::from(other.0[at]) * amount;
        Colour(std::array::from_fn(|at| blend(at).round() as u8))
    }

    pub fn of_status(status: Status) -> Colour {
        STATUSES.iter().find(|known| known.0 == status).map_or(TEXT, |known| known.2)
    }

    /// Blue against red, then green and orange.
    pub fn of_team(team: Team) -> Colour {
        const FIRST: [u32; 4] = [0x4d9fff, 0xff5c5c, 0x3ddc97, 0xffb03b];
        FIRST.get(usize::from(team.get())).map_or(Colour::distinct(team.get().into()), |&rgb| Colour::hex(rgb))
    }

    /// A bright colour, so many turns round the wheel.
    pub fn wheel(turns: f32) -> Colour {
        const WHEEL: [u32; 9] =
            [0xffb03b, 0xff7a45, 0xff5c8a, 0xc77dff, 0x5b9dff, 0x38d5f5, 0x3ee6a8, 0xc3ea4f, 0xffb03b];
        Colour::ramp(&WHEEL, turns.rem_euclid(1.0))
    }

    /// A colour for each number, far from those of the numbers beside it.
    pub fn distinct(number: u32) -> Colour {
        Colour::wheel(number.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32)
    }

    /// From the floor's colour at 0 to white heat at 1.
    pub fn heat(amount: f32) -> Colour {
        Colour::ramp(&[0x0e131f, 0x4b1d6e, 0xb5305f, 0xf9772b, 0xffe9a0], amount)
    }

    fn ramp(stops: &[u32], amount: f32) -> Colour {
        let place = amount * (stops.len() - 1) as f32;
        let before = (place as usize).min(stops.len() - 2);
        Colour::hex(stops[before]).mix(Colour::hex(stops[before + 1]), place - before as f32)
    }
}

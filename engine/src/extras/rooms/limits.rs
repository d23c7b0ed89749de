//! How large a zone and a room may be.

/// Keeps ranks within 16 bits, and the largest possible table within 32-bit offsets.
pub(super) const MAX_ZONE_ROOMS: usize = 1 << 15;
/// Keeps a table's entries within 16 bits.
pub(super) const MAX_ROOM_EXITS: usize = 65_000;

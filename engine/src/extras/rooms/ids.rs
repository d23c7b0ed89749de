//! The handles of a room graph.

use std::fmt;

use crate::base::ids::id;

id! {
    /// Names a room. Ids count from 0 in the order of adding and are never reused.
    RoomId(u32), "room"
}

id! {
    /// Names an exit. Ids count from 0 in the order of adding and are never reused.
    ExitId(u32), "exit"
}

id! {
    /// Names a zone: rooms that share a table. Ids count from 0 in the order of adding.
    ZoneId(u32), "zone"
}

id! {
    /// Names someone whom locks can stop. The game chooses the numbers.
    ActorId(u64), "actor"
}

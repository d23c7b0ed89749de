//! The handles that a game holds.

use std::fmt;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($raw:ty), $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub(crate) $raw);

        impl $name {
            /// The id with this number.
            pub const fn new(number: $raw) -> Self {
                Self(number)
            }

            /// The id's number, for a game's own tables and messages.
            pub const fn get(self) -> $raw {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($noun, " {}"), self.0)
            }
        }
    };
}
pub(crate) use id;

id! {
    /// Names an agent. Ids count from 0 in spawn order and are never reused.
    AgentId(u32), "agent"
}

id! {
    /// Names an [entity](crate::spatial::Entity). Ids count from 0 in spawn order and are never reused.
    EntityId(u32), "entity"
}

id! {
    /// Names a game's [column](crate::spatial::Column), without its type.
    ColumnId(u64), "column"
}

id! {
    /// Names a shared goal. Ids count from 0 and are never reused.
    GoalId(u32), "goal"
}

id! {
    /// Names a movement class. The default, class 0, is one tile large and walks every floor at cost 1.
    ClassId(u16), "class"
}

id! {
    /// A side. Agents push their own team out of the way, and no other unless the game allows it.
    Team(u8), "team"
}

id! {
    /// Opens the doors that have the same number.
    Key(u32), "key"
}

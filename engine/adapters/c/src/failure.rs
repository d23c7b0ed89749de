//! Turns errors and panics into codes and messages.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use throng::{Error, MapError, PoolError, ReplayError, SaveError};

/// How a call went. `throng_last_error` tells more. A later release may add codes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongResult {
    /// It was done.
    Ok = 0,
    /// A pointer is null.
    Null = 1,
    /// A handle was never made, is destroyed, or is of another kind.
    Handle = 2,
    /// A value is outside what it may be.
    Invalid = 3,
    /// A buffer is too small. The count says what is needed.
    TooSmall = 4,
    /// There would be more of something than the engine can hold.
    TooMany = 5,
    /// The map or the size cannot make a world.
    Map = 6,
    /// A tile is outside the world, or a point outside the grid.
    OutOfBounds = 7,
    /// The agent cannot stand there.
    Impassable = 8,
    /// Another agent is in the way.
    Occupied = 9,
    /// No free tile can be reached.
    NoRoom = 10,
    /// An agent, an entity, a goal, a class or a column does not exist, or no longer does.
    UnknownId = 11,
    /// An id is named twice.
    RepeatedId = 12,
    /// The agent is off the board.
    Parked = 13,
    /// The agent is on the board.
    NotParked = 14,
    /// The GPU or the threads are not to be had.
    Unavailable = 15,
    /// A file cannot be read or written.
    Io = 16,
    /// Bytes are cut short, damaged, or something else than was asked for.
    Damaged = 17,
    /// A file or a setting is of a newer release.
    Newer = 18,
    /// A replay has left the recorded course.
    Desync = 19,
    /// A bug in throng. The handles that the call was changing can now only be destroyed.
    Panic = 20,
    /// An index of areas is of another simulation, or older than an edit. Rebuild it.
    Stale = 21,
}

#[derive(Debug)]
pub struct Failure {
    pub code: ThrongResult,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

thread_local! {
    static LAST_MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub fn guard(call: impl FnOnce() -> Result<()>) -> ThrongResult {
    // A panic poisons the locks of whatever it leaves half changed.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(Failure::of_panic(&*panic)));
    outcome.map_or_else(Failure::report, |()| ThrongResult::Ok)
}

pub fn last_message() -> *const c_char {
    LAST_MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

impl Failure {
    pub fn new(code: ThrongResult, message: impl Display) -> Failure {
        Failure { code, message: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Failure {
        Failure::new(ThrongResult::Invalid, message)
    }

    /// Names the file or the item that it concerns.
    pub fn about(subject: impl Display, failure: impl Into<Failure>) -> Failure {
        let Failure { code, message } = failure.into();
        Failure::new(code, format_args!("{subject}: {message}"))
    }

    fn of_panic(panic: &(dyn Any + Send)) -> Failure {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Failure::new(ThrongResult::Panic, format_args!("a bug in throng: {}", text.unwrap_or("it panicked")))
    }

    fn report(self) -> ThrongResult {
        // The destructor of a C++ global may call after the thread's storage is gone.
        LAST_MESSAGE.try_with(|last| last.replace(CString::new(self.message).unwrap_or_default())).ok();
        self.code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        use Error::*;
        let code = match error {
            Map(_) => ThrongResult::Map,
            Backend(_) => ThrongResult::Unavailable,
            OutOfBounds { .. } | OutsideGrid(_) => ThrongResult::OutOfBounds,
            Impassable(_) => ThrongResult::Impassable,
            Occupied { .. } => ThrongResult::Occupied,
            NoRoom(_) => ThrongResult::NoRoom,
            UnknownAgent(_) | UnknownGoal(_) | UnknownClass(_) | UnknownEntity(_) | UnknownColumn(_) => {
                ThrongResult::UnknownId
            }
            RepeatedAgent(_) | RepeatedEntity(_) => ThrongResult::RepeatedId,
            Parked(_) => ThrongResult::Parked,
            NotParked(_) => ThrongResult::NotParked,
            TooMany { .. } => ThrongResult::TooMany,
            StaleAreas => ThrongResult::Stale,
            _ => ThrongResult::Invalid,
        };
        Failure::new(code, error)
    }
}

impl From<MapError> for Failure {
    fn from(error: MapError) -> Failure {
        Error::Map(error).into()
    }
}

impl From<PoolError> for Failure {
    fn from(error: PoolError) -> Failure {
        let is_invalid = matches!(error, PoolError::ThreadCount(_));
        Failure::new(if is_invalid { ThrongResult::Invalid } else { ThrongResult::Unavailable }, error)
    }
}

impl From<&SaveError> for Failure {
    fn from(error: &SaveError) -> Failure {
        let code = match error {
            SaveError::Io(_) => ThrongResult::Io,
            SaveError::NewerFormat { .. } | SaveError::NewerRules(_) => ThrongResult::Newer,
            _ => ThrongResult::Damaged,
        };
        Failure::new(code, error)
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Failure {
        Failure::from(&error)
    }
}

impl From<ReplayError> for Failure {
    fn from(error: ReplayError) -> Failure {
        match error {
            ReplayError::Unreadable(error) => error.into(),
            ReplayError::NoSuchTick { .. } => Failure::invalid(error),
            _ => Failure::new(ThrongResult::Desync, error),
        }
    }
}

//! Errors that say where in which file the trouble is.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use crate::MapError;

/// Bad input, with its file and line. It displays as `file:line: cause`.
#[derive(Debug, thiserror::Error)]
#[error("{origin}{cause}")]
pub struct ScenarioError {
    origin: Origin,
    cause: Cause,
}

impl ScenarioError {
    /// The file at fault, unless the input came from none.
    pub fn file(&self) -> Option<&Path> {
        self.origin.file.as_deref()
    }

    /// The line at fault, counted from 1, unless the input as a whole is.
    pub fn line(&self) -> Option<usize> {
        self.origin.line
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Blames a file that cannot be read on the line that names it, if there is one.
    pub(super) fn named_at(self, origin: &Origin) -> ScenarioError {
        match (&self.cause, self.file(), origin.line) {
            (Cause::Unreadable(error), Some(file), Some(_)) => {
                origin.error(io::Error::new(error.kind(), format!("{}: {error}", file.display())))
            }
            _ => self,
        }
    }
}

/// What is wrong with some input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be read.
    #[error("cannot read the file: {0}")]
    Unreadable(#[from] io::Error),
    /// The input breaks its format, or asks for the impossible.
    #[error("{0}")]
    Invalid(String),
    /// The rows do not make a map.
    #[error(transparent)]
    Map(#[from] MapError),
    /// The snapshot cannot be loaded.
    #[error(transparent)]
    Snapshot(#[from] crate::SaveError),
    /// The simulation refused a command.
    #[error(transparent)]
    Refused(#[from] crate::Error),
}

impl From<String> for Cause {
    fn from(message: String) -> Cause {
        Cause::Invalid(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Cause {
        Cause::Invalid(message.to_owned())
    }
}

impl From<crate::Error> for ScenarioError {
    fn from(error: crate::Error) -> ScenarioError {
        Origin::default().error(error)
    }
}

/// Where a value was written. The default is nowhere: it came from code or from the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Origin {
    pub file: Option<Arc<Path>>,
    pub line: Option<usize>,
}

impl Origin {
    pub fn file(path: &Path) -> Origin {
        Origin { file: Some(path.into()), line: None }
    }

    pub fn at_line(&self, line: usize) -> Origin {
        Origin { file: self.file.clone(), line: Some(line) }
    }

    pub fn error(&self, cause: impl Into<Cause>) -> ScenarioError {
        ScenarioError { origin: self.clone(), cause: cause.into() }
    }
}

/// The start of a message: empty, or ending in a colon and a space.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display()),
            (Some(file), None) => write!(f, "{}: ", file.display()),
            (None, Some(line)) => write!(f, "line {line}: "),
            (None, None) => Ok(()),
        }
    }
}

pub(super) type Result<T, E = ScenarioError> = std::result::Result<T, E>;

/// `text` in backticks, cut short and with control characters escaped, since it may come from any file.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = text.chars().take(LONGEST).collect();
    let cut = if shown.len() < text.len() { "..." } else { "" };
    let escape = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    format!("`{}{cut}`", shown.chars().map(escape).collect::<String>())
}

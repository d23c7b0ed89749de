//! Printing that fails with a message instead of a panic.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// The exit status after bad input, or an output that cannot be written.
pub const FAILED: u8 = 2;

/// Prints a line on standard output, which may be a closed pipe.
pub fn print_line(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{text}").and_then(|()| stdout.flush()).context("cannot write to standard output")
}

/// Prints a remark on standard error. Losing it is no failure.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// Prints a warning on standard error. Losing it is no failure.
pub fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {text}");
}

/// Prints an error and its causes on standard error. Losing it is no further failure.
pub fn error(error: impl Display) {
    let _ = writeln!(io::stderr(), "error: {error:#}");
}

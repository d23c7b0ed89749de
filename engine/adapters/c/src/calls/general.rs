//! Versions, messages and the end of a handle.

use std::ffi::c_char;

use crate::failure::{ThrongResult, guard, last_message};
use crate::handles;

/// The version of the interface in this file. Each later one only adds to it.
pub const THRONG_ABI_VERSION: u32 = 2;

/// The version of the library's interface, which must be at least `THRONG_ABI_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_abi_version() -> u32 {
    THRONG_ABI_VERSION
}

/// The library's release, such as "1.0.0".
#[unsafe(no_mangle)]
pub extern "C" fn throng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The message of this thread's last failure, in UTF-8. It is never null, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn throng_last_error() -> *const c_char {
    last_message()
}

/// Destroys what a handle of any kind names. The handle is never given out again. Once all
/// are destroyed, no thread of the library runs, and it may be unloaded.
#[unsafe(no_mangle)]
pub extern "C" fn throng_destroy(handle: u64) -> ThrongResult {
    guard(|| handles::remove(handle).map(drop))
}

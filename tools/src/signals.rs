//! Requests to stop, such as Ctrl-C, which a run obeys between two ticks.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag, low_level};

const STOPPING: &[c_int] = &[
    consts::SIGINT,
    consts::SIGTERM,
    #[cfg(unix)]
    consts::SIGHUP,
];

/// The number of the last one that came, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on a request to stop is only noted. So is a second: `timeout` and a closing terminal both send two.
pub fn catch() -> io::Result<()> {
    for &signal in STOPPING.iter().filter(|&&signal| !is_ignored(signal)) {
        flag::register_usize(signal, CAUGHT.clone(), signal as usize)?;
    }
    // A file that outgrows `ulimit -f` then fails alone, and does not end the process.
    #[cfg(unix)]
    flag::register(consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Whether the program was started to ignore a signal, as `nohup` does with a hangup.
#[allow(unsafe_code, reason = "only libc can tell")]
fn is_ignored(signal: c_int) -> bool {
    cfg_select! {
        // SAFETY: a `sigaction` of zeros is valid, and without a new action the call only writes the present one there.
        unix => unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
        _ => {
            _ = signal;
            false
        }
    }
}

pub fn is_caught() -> bool {
    CAUGHT.load(Ordering::Relaxed) != 0
}

/// Ends the process by the signal that was caught, if any was. Only that makes a shell leave its loop or script too.
pub fn pass_on() {
    if is_caught() {
        drop(low_level::emulate_default_handler(CAUGHT.load(Ordering::Relaxed) as c_int));
    }
}

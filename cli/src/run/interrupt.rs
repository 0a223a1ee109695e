//! Ctrl-C and SIGTERM end a run between two cycles.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal;

static HAS_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn listen() {
    // Without a handler the signal ends the process at once, which is the next best thing.
    let handle = |signal| drop(signal_hook::flag::register(signal, HAS_COME.clone()));
    [signal::SIGINT, signal::SIGTERM].into_iter().for_each(handle);
    // Closing its terminal stops a run likewise. `nohup` takes the terminal away, and its run must go on.
    #[cfg(unix)]
    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        handle(signal::SIGHUP);
    }
}

/// Ends the run as a signal would.
pub fn raise() {
    HAS_COME.store(true, Relaxed);
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

//! Ctrl-C and SIGTERM end a run between two cycles.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static HAS_COME: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    // Without a handler the signal ends the process at once, which is the next best thing.
    let _ = ctrlc::set_handler(|| HAS_COME.store(true, Relaxed));
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

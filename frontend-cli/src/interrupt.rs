//! Ctrl-C stops a search, so that its best answer so far is not lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use exempla_infer::Cancel;
use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// `timeout` and other wrappers send one interrupt twice, so a repeat counts only after a pause.
const PAUSE: Duration = Duration::from_millis(200);

/// A flag that Ctrl-C sets. If the process has not ended a moment later, another Ctrl-C ends it.
pub fn catch() -> Cancel {
    let [interrupted, fatal] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    // Without a handler Ctrl-C still ends the process, so a failure here loses little.
    let _ = flag::register_conditional_default(SIGINT, Arc::clone(&fatal))
        .and_then(|_| flag::register(SIGINT, Arc::clone(&interrupted)));
    let cancel = Cancel::from(interrupted);
    let watched = cancel.clone();
    let _ = thread::Builder::new().spawn(move || {
        while !watched.is_set() {
            thread::sleep(PAUSE);
        }
        thread::sleep(PAUSE);
        fatal.store(true, Ordering::Relaxed);
    });
    cancel
}

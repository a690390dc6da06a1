//! The progress bar, and Ctrl-C.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::{consts::SIGINT, flag};
use stickbreak_commands::Monitor;

/// Draws on standard error when that is a terminal, and clears the bar when dropped.
pub struct Terminal {
    bar: ProgressBar,
    stop: OnceLock<Arc<AtomicBool>>,
}

impl Terminal {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}").expect("a fixed template");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, stop: OnceLock::new() }
    }
}

impl Monitor for Terminal {
    fn progress(&self, stage: &str, done: usize, total: usize) {
        if !self.bar.is_hidden() {
            self.bar.set_length(total as u64);
            self.bar.set_position(done as u64);
            self.bar.set_message(stage.to_owned());
        }
    }

    /// Ctrl-C is caught only from the first time that a command asks. Until then there is nothing to keep, so it
    /// ends the process as usual, even in the middle of a read.
    fn interrupted(&self) -> bool {
        let stop = self.stop.get_or_init(|| {
            let stop = Arc::new(AtomicBool::new(false));
            // Without the handler Ctrl-C still ends the process, and a run folder is still whole or absent.
            let _ = flag::register(SIGINT, stop.clone());
            stop
        });
        stop.load(Ordering::Relaxed)
    }
}

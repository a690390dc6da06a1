//! How a caller watches a run, and stops it.

/// How far a run has come, in sweeps of all chains. The total grows when the chains turn out to need more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// Sweeps done.
    pub done: u64,
    /// Sweeps planned so far.
    pub total: u64,
}

/// Watches a run. It is called from the threads that sample.
pub trait Monitor: Sync {
    /// Told of progress every few sweeps.
    fn progress(&self, _progress: Progress) {}

    /// Asked before every sweep.
    fn interrupted(&self) -> bool {
        false
    }
}

/// A monitor that shows nothing and never interrupts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Silent;

impl Monitor for Silent {}

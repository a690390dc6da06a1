//! What the caller lends to a command: a monitor, and tables that stand in for files.

use std::{collections::HashMap, path::PathBuf};

use crate::Sheet;

/// Watches a long command. It is called from worker threads.
pub trait Monitor: Sync {
    /// `done` of `total` steps of this stage are finished. The total can grow.
    fn progress(&self, _stage: &str, _done: usize, _total: usize) {}

    /// Whether the user has asked to stop.
    fn interrupted(&self) -> bool {
        false
    }
}

impl Monitor for () {}

/// The surroundings of a command.
///
/// Wherever a request names a file, the name is first looked up among the tables lent here.
pub struct Context<'a> {
    /// Hears of progress, and says when to stop.
    pub monitor: &'a dyn Monitor,
    /// Whether a fit with no `out` is saved in a folder named after its input. If not, it stays in memory.
    pub saves_by_default: bool,
    sheets: HashMap<PathBuf, Sheet>,
}

impl<'a> Context<'a> {
    /// A context that writes nothing unless the request names a place.
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, saves_by_default: false, sheets: HashMap::new() }
    }

    /// Lends a table under a name.
    pub fn with_sheet(mut self, name: impl Into<PathBuf>, sheet: Sheet) -> Self {
        self.sheets.insert(name.into(), sheet);
        self
    }
}

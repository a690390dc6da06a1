//! What the caller lends to a command: a monitor, and tables and runs that stand in for files and folders.

use std::{
    borrow::Cow,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use stickbreak::{flag, require};
use stickbreak_io::file::{self, FileOptions};

use crate::{Error, Result, Run, Sheet};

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
/// Wherever a request names a file or a run, the name is first looked up among those lent here.
pub struct Context<'a> {
    /// Hears of progress, and says when to stop.
    pub monitor: &'a dyn Monitor,
    /// Whether a fit with no `out` is saved in a folder named after its input. If not, it stays in memory.
    pub saves_by_default: bool,
    /// Whether the outcome of a fit holds its report, for a caller that draws the figures itself.
    pub keeps_page: bool,
    sheets: HashMap<PathBuf, Sheet>,
    runs: HashMap<PathBuf, Arc<Run>>,
}

impl<'a> Context<'a> {
    /// A context that writes nothing unless the request names a place.
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self { monitor, saves_by_default: false, keeps_page: false, sheets: HashMap::new(), runs: HashMap::new() }
    }

    /// Lends a table under a name.
    pub fn with_sheet(mut self, name: impl Into<PathBuf>, sheet: Sheet) -> Self {
        self.sheets.insert(name.into(), sheet);
        self
    }

    /// Lends a run under a name.
    pub fn with_run(mut self, name: impl Into<PathBuf>, run: Arc<Run>) -> Self {
        self.runs.insert(name.into(), run);
        self
    }

    pub(crate) fn sheet(&self, name: &Path, options: &FileOptions) -> Result<Cow<'_, Sheet>> {
        self.sheets
            .get(name)
            .map_or_else(|| file::read(name, options).map(Cow::Owned), |sheet| Ok(Cow::Borrowed(sheet)))
    }

    /// Whether the name is that of a table, and so not of a run.
    pub(crate) fn has_table(&self, name: &Path) -> bool {
        self.sheets.contains_key(name) || !self.lends_run(name) && name.exists() && !name.is_dir()
    }

    pub(crate) fn lends_run(&self, name: &Path) -> bool {
        self.runs.contains_key(name)
    }

    /// A run, finished or not.
    pub(crate) fn any_run(&self, name: &Path) -> Result<Arc<Run>> {
        self.runs.get(name).map_or_else(|| Run::open(name).map(Arc::new), |run| Ok(run.clone()))
    }

    /// A finished run.
    pub fn run(&self, name: &Path) -> Result<Arc<Run>> {
        let (run, name) = (self.any_run(name)?, name.to_string_lossy());
        require!(run.is_finished, "{name} was interrupted; finish it with: {}", flag::command::RESUME.on(&name));
        Ok(run)
    }

    /// Fails if the user has asked to stop.
    pub fn check(&self) -> Result<()> {
        if self.monitor.interrupted() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// The monitor, as the sampler takes it.
    pub fn sampling(&self) -> impl stickbreak::Monitor {
        Sampling(self.monitor)
    }
}

struct Sampling<'a>(&'a dyn Monitor);

impl stickbreak::Monitor for Sampling<'_> {
    fn progress(&self, progress: stickbreak::Progress) {
        self.0.progress("sampling", progress.done as usize, progress.total as usize);
    }

    fn interrupted(&self) -> bool {
        self.0.interrupted()
    }
}

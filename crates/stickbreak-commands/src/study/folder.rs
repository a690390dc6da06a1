//! A study's folder. Each finished fit is a file of its own, so shards can share the folder without locks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use stickbreak::simulate::study::Finished;
use stickbreak::{message, require};
use stickbreak_io::write;

use crate::{Error, Result, files};

const RESULT_FILES: [&str; 5] = ["results.csv", "summary.csv", "ratios.csv", "report.html", "plan.json"];

pub(super) struct Folder {
    path: PathBuf,
    tasks: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), tasks: path.join("tasks") }
    }

    /// The fits that are finished here. A file that a crash has damaged counts as missing, so its fit is run again.
    pub fn finished(&self) -> Result<HashMap<String, Finished>> {
        if !self.tasks.exists() {
            return Ok(HashMap::new());
        }
        let entries = self
            .tasks
            .read_dir()
            .map_err(|cause| Error::Invalid(message!("cannot read {}: {cause}", self.tasks.display())))?;
        let read = |path: PathBuf| serde_json::from_slice::<Finished>(&std::fs::read(path).ok()?).ok();
        Ok(entries.flatten().filter_map(|entry| read(entry.path())).map(|result| (result.id.clone(), result)).collect())
    }

    /// The finished fits, after making sure that a plan with these tasks would replace nothing but its own results.
    pub fn claim(&self, ids: &HashSet<String>, force: bool) -> Result<HashMap<String, Finished>> {
        let finished = self.finished()?;
        let foreign = finished.keys().filter(|id| !ids.contains(*id)).count();
        require!(
            force || foreign == 0,
            "{} holds {foreign} fits that are not in this plan; name another folder, or add {} to replace its results",
            self.path.display(),
            stickbreak::flag::FORCE.on()
        );
        // A quick shard may have written the results since the tasks were read.
        let is_a_study = !finished.is_empty() || self.path.join("plan.json").exists() && self.tasks.is_dir();
        files::check_free(&self.path, RESULT_FILES.map(String::from), force || is_a_study)?;
        Ok(finished)
    }

    pub fn keep(&self, result: &Finished) -> Result<()> {
        require!(
            result.id.len() == 16 && result.id.bytes().all(|digit| digit.is_ascii_hexdigit()),
            "{} is no task's identity",
            result.id
        );
        write::file(&self.tasks.join(&result.id).with_extension("json"), true, |out| {
            Ok(serde_json::to_writer(out, result)?)
        })
    }
}

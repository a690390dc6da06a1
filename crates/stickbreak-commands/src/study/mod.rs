//! `study`: a whole simulation study from one plan, and its steps for engines that share out the tasks.

mod folder;
mod report;

use std::collections::HashMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stickbreak::numerics::threads::in_pool;
use stickbreak::simulate::study::{Finished, Plan, Results, Task};
use stickbreak::{message, require};

use crate::{Context, Error, Monitor, Outcome, Result, Status, files};
use folder::Folder;

/// A plan.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PlanSource {
    /// Its TOML file.
    File(PathBuf),
    /// The tables that such a file would hold.
    Tables(Value),
}

impl From<std::ffi::OsString> for PlanSource {
    fn from(path: std::ffi::OsString) -> Self {
        Self::File(path.into())
    }
}

impl PlanSource {
    fn read(&self) -> Result<Value> {
        let path = match self {
            Self::Tables(tables) => return Ok(tables.clone()),
            Self::File(path) => path,
        };
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::Invalid(message!("cannot read the plan {}: {cause}", path.display()))
        };
        toml::from_str(&std::fs::read_to_string(path).map_err(|cause| unreadable(&cause))?)
            .map_err(|cause| unreadable(&cause))
    }
}

/// One of several equal parts of a study, numbered from 1.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| number.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers
            .map(|(number, count)| Self { number, count })
            .filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or_else(|| Error::Invalid(message!("a shard is I/N with I from 1 to N, not {text}")))
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.number, shard.count)
    }
}

/// A simulation study.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct StudyRequest {
    /// The plan, a TOML file
    pub plan: PlanSource,
    /// The folder for the results. Finished fits are kept there, and are not run again
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR", required = true))]
    pub out: Option<PathBuf>,
    /// Threads (default: one per core). The results do not depend on it
    #[cfg_attr(feature = "clap", arg(long))]
    pub threads: Option<usize>,
    /// Run only part I of N, with I from 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "I/N"))]
    pub shard: Option<Shard>,
    /// Take the finished fits from these folders of the same study
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR", num_args = 1..))]
    #[serde(default)]
    pub merge: Vec<PathBuf>,
    /// Replace results in the folder that are not of this plan
    #[cfg_attr(feature = "clap", arg(long))]
    #[serde(default)]
    pub force: bool,
    /// Fits that were finished elsewhere
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(default)]
    pub finished: Vec<Finished>,
}

/// One task, as `study-tasks` lists it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskRequest {
    /// The task.
    pub task: Task,
}

/// One result, as `study-task` gives it, to be kept in a study's folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeepRequest {
    /// The folder.
    pub out: PathBuf,
    /// The result.
    pub result: Finished,
}

/// A study with whatever is already finished.
struct Study {
    tables: Value,
    plan: Plan,
    folder: Option<Folder>,
    finished: HashMap<String, Finished>,
    /// The positions of this shard's tasks that remain.
    pending: Vec<usize>,
}

impl Study {
    fn open(request: &StudyRequest) -> Result<Self> {
        let tables = request.plan.read()?;
        let plan = Plan::new(&tables)?;
        let ids = (0..plan.fits()).map(|position| plan.task(position).id).collect();
        let folder = request.out.as_deref().map(Folder::new);
        let mut finished =
            folder.as_ref().map(|folder| folder.claim(&ids, request.force)).transpose()?.unwrap_or_default();
        let mut brought = request.finished.clone();
        for other in &request.merge {
            let found = Folder::new(other).finished()?;
            require!(found.keys().any(|id| ids.contains(id)), "{} holds no finished fit of this plan", other.display());
            brought.extend(found.into_values());
        }
        for result in brought.into_iter().filter(|result| ids.contains(&result.id)) {
            folder.iter().try_for_each(|folder| folder.keep(&result))?;
            finished.insert(result.id.clone(), result);
        }
        // Neighbouring data sets cost about the same, so dealing them out in turn balances the shards.
        let is_ours = |position: &usize| {
            request.shard.is_none_or(|shard| position / plan.priors.len() % shard.count == shard.number - 1)
        };
        let remains = |&position: &usize| !finished.contains_key(&plan.task(position).id);
        let pending = (0..plan.fits()).filter(is_ours).filter(remains).collect();
        Ok(Self { tables, plan, folder, finished, pending })
    }
}

/// Passes on an interruption, but not the progress of single fits.
struct Quiet<'a>(&'a dyn Monitor);

impl stickbreak::Monitor for Quiet<'_> {
    fn interrupted(&self) -> bool {
        self.0.interrupted()
    }
}

/// Gives each thread one task at a time. In a shared pool, a fit that waits for its chains would start another fit on
/// top of itself, and thousands could pile up unfinished. The first error stops all threads.
fn one_per_thread(
    tasks: &[usize],
    threads: Option<usize>,
    work: impl Fn(&usize) -> Result<Finished> + Sync,
) -> Result<Vec<Finished>> {
    let next = AtomicUsize::new(0);
    let take_tasks = || -> Result<Vec<Finished>> {
        let mine = std::iter::from_fn(|| tasks.get(next.fetch_add(1, Ordering::Relaxed)));
        in_pool(Some(1), || Ok(mine.map(&work).collect::<Result<Vec<_>>>()))?
            .inspect_err(|_| next.store(tasks.len(), Ordering::Relaxed))
    };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.unwrap_or_else(cores).max(1).min(tasks.len())).map(|_| scope.spawn(take_tasks)).collect();
        let mut finished = Vec::new();
        for worker in workers {
            finished.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(finished)
    })
}

/// Runs the tasks that remain. If none is then missing, it gives the tables `results`, `summary` and `ratios`.
pub fn run(request: StudyRequest, context: &Context) -> Result<Outcome> {
    let Study { tables, plan, folder, mut finished, pending } = Study::open(&request)?;
    let (monitor, done) = (context.monitor, AtomicUsize::new(0));
    let work = |&position: &usize| -> Result<Finished> {
        let result = plan.task(position).run(&Quiet(monitor))?;
        folder.iter().try_for_each(|folder| folder.keep(&result))?;
        monitor.progress("fitting", done.fetch_add(1, Ordering::Relaxed) + 1, pending.len());
        Ok(result)
    };
    let is_interrupted = match one_per_thread(&pending, request.threads, work) {
        Err(Error::Interrupted) if folder.is_some() => true,
        results => {
            finished.extend(results?.into_iter().map(|result| (result.id.clone(), result)));
            false
        }
    };
    // Other shards may have finished in the same folder meanwhile.
    finished.extend(folder.as_ref().map(Folder::finished).transpose()?.unwrap_or_default());
    let ran = done.into_inner();
    let Some(results) = Results::new(&plan, &finished) else {
        let kept = (0..plan.fits()).filter(|&position| finished.contains_key(&plan.task(position).id)).count();
        let next =
            if is_interrupted { "Run the same command to go on" } else { "The results are written once all are there" };
        let text = format!("{kept} of {} fits are finished, {ran} of them just now. {next}.\n", plan.fits());
        let json = json!({"complete": false, "fits": plan.fits(), "finished": kept, "ran": ran});
        return Ok(Outcome {
            status: if is_interrupted { Status::Interrupted } else { Status::Done },
            ..Outcome::new(text, json)
        });
    };
    let (mut outcome, page) = report::account(&results);
    outcome.json["ran"] = json!(ran);
    if let Some(path) = &request.out {
        files::save(
            path,
            &[("report.html", page.html()), ("plan.json", format!("{tables:#}"))],
            &outcome.tables,
            true,
        )?;
        outcome.text += &format!("\nThe results, their summary and report.html are in {}.\n", path.display());
    }
    Ok(Outcome { page: Some(page), ..outcome })
}

/// Lists the tasks that remain, as `tasks`, without running any.
pub fn tasks(request: StudyRequest, _: &Context) -> Result<Outcome> {
    let Study { plan, pending, .. } = Study::open(&request)?;
    let tasks: Value = pending.into_iter().map(|position| json!(plan.task(position))).collect();
    Ok(Outcome::new("", json!({"fits": plan.fits(), "tasks": tasks})))
}

/// Runs one task on one thread, and touches no file. The JSON is its result.
pub fn task(request: TaskRequest, context: &Context) -> Result<Outcome> {
    Ok(Outcome::new("", json!(request.task.run(&Quiet(context.monitor))?)))
}

/// Keeps one result in a study's folder.
pub fn keep(request: KeepRequest, _: &Context) -> Result<Outcome> {
    Folder::new(&request.out).keep(&request.result).map(|()| Outcome::default())
}

//! Where a run is saved. It is written under a hidden name, and takes its place only when it is whole.

mod replace;

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use stickbreak::{
    flag::{self, OUT},
    require,
    table::Table,
};
use tempfile::TempDir;

use super::{Checksums, MANIFEST, Run, Sink, Stamp};
use crate::{Error, Result, access, write};
pub(super) use replace::settle;

const HIDDEN: &str = ".stickbreak-";

/// Where a run is to be saved.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    force: bool,
    /// Whether a new folder is to be the owner's alone, because it stands in for one that may be.
    is_private: bool,
}

impl Destination {
    /// Refuses a place that is taken or cannot be written, which is better known before a fit than after it.
    ///
    /// An empty folder is free. With `force`, so is an earlier run.
    pub fn new(path: &Path, force: bool) -> Result<Self> {
        require!(!path.as_os_str().is_empty(), "{OUT} needs the name of a folder");
        let destination = Self { path: path.to_owned(), force, is_private: false };
        settle(path)?;
        replace::clear_abandoned(path);
        destination.earlier()?;
        destination.aside()?;
        Ok(destination)
    }

    /// The path, as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The run that is there now.
    fn earlier(&self) -> Result<Option<Stamp>> {
        let name = self.path.display().to_string();
        let is_ours = |entry: io::Result<fs::DirEntry>| {
            // A volume that was just formatted has a lost+found.
            entry.is_ok_and(|entry| {
                entry.file_name().to_str().is_some_and(|name| name.starts_with(HIDDEN) || name == "lost+found")
            })
        };
        if self.path.symlink_metadata().is_err() || self.path.read_dir().is_ok_and(|mut entries| entries.all(is_ours)) {
            return Ok(None);
        }
        let manifest = fs::read(self.path.join(MANIFEST)).unwrap_or_default();
        let is_run = serde_json::from_slice::<Stamp>(&manifest).is_ok();
        require!(is_run, "{name} exists and is not a run folder, so it is never replaced; name another with {OUT}");
        require!(
            self.force,
            "{name} holds an earlier run; add {} to replace it, or name another folder with {OUT}",
            flag::FORCE.on()
        );
        Stamp::read(&manifest, &name).map(Some)
    }

    /// The folder itself, through any link to it and even if it was named as `.`.
    fn target(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.components().collect())
    }

    /// A hidden folder to fill, and whether it is inside this one. If not, it is to become this one.
    fn aside(&self) -> Result<(TempDir, bool)> {
        let target = self.target();
        let is_inside = target.is_dir();
        let place = if is_inside { &target } else { write::parent(&target) };
        let made = fs::create_dir_all(place)
            .and_then(|()| access::temporary(HIDDEN, is_inside || self.is_private).tempdir_in(place));
        Ok((made.map_err(|cause| Error::writing(&self.path, cause))?, is_inside))
    }

    /// The first free place beside this one, with a word added to its name. What lies beside a mount point may vanish
    /// with its container, so there, and where the parent cannot be written, the place is inside.
    fn beside(&self, word: &str) -> Self {
        let target = self.target();
        let name = target.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let free = |parent: &Path| {
            let mut paths = (1..).map(|number| parent.join(format!("{name}-{word}-{number}")));
            let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
            Self { path, force: false, is_private: true }
        };
        let outside = free(write::parent(&target));
        if target.is_dir() && (access::is_mount_point(&target) || outside.aside().is_err()) {
            free(&target)
        } else {
            outside
        }
    }

    /// After `error` kept a run from being saved, saves its data and draws wherever that works, and adds where.
    pub fn rescue(&self, run: &Run, error: Error) -> Error {
        let save = |place: Self| place.stage(run)?.commit(run);
        let temporary = Self { path: std::env::temp_dir().join("stickbreak"), ..self.clone() };
        match save(self.beside("rescued")).or_else(|_| save(temporary.beside("rescued"))) {
            Ok(path) => Error::Failed(format!(
                "{error}\nThe draws are safe in {}. The summary command writes a run's results from them.",
                path.display()
            )),
            Err(_) => error,
        }
    }

    /// Starts the folder, with the data and the draws.
    ///
    /// Rather than lose a fit, or put an unfinished run in the place of a finished one, it is saved alongside.
    pub fn stage(&self, run: &Run) -> Result<Staging> {
        let (destination, earlier) = match self.earlier() {
            Ok(Some(earlier)) if earlier.finished && !run.is_finished => (self.beside("unfinished"), None),
            Ok(earlier) => (self.clone(), earlier),
            Err(_) => (self.beside("new"), None),
        };
        let ((aside, is_inside), results, checksums) = (destination.aside()?, Vec::new(), Checksums::new());
        let _claim = replace::lock(aside.path());
        let mut staging = Staging { aside, _claim, is_inside, destination, earlier, results, checksums };
        staging.checksums = run.write_state(&mut staging)?;
        Ok(staging)
    }
}

/// A folder that is being filled. It vanishes unless it is committed.
#[derive(Debug)]
pub struct Staging {
    aside: TempDir,
    _claim: Option<File>,
    /// Whether it is inside the destination, which exists already.
    is_inside: bool,
    destination: Destination,
    earlier: Option<Stamp>,
    results: Vec<String>,
    checksums: Checksums,
}

impl Sink for Staging {
    fn put(&mut self, name: &str, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = self.aside.path().join(if self.is_inside { replace::NEW } else { "" }).join(name);
        let mut write = || {
            fs::create_dir_all(write::parent(&path))?;
            let mut out = BufWriter::new(File::create(&path)?);
            fill(&mut out)?;
            let file = out.into_inner()?;
            // An earlier run is given up only for one that has reached the disk.
            if self.earlier.is_some() { file.sync_all() } else { Ok(()) }
        };
        write().map_err(|cause| Error::writing(&self.destination.path.join(name), cause))
    }
}

impl Staging {
    /// Adds a table as CSV. A million rows take a while, so it asks now and then whether to give up.
    pub fn table(&mut self, name: &str, table: &Table, interrupted: &dyn Fn() -> bool) -> Result<()> {
        self.results.push(name.to_owned());
        let written = self.put(name, &mut |out| write::csv(table, Interruptible(out, interrupted)));
        written.map_err(|error| if interrupted() { Error::Interrupted } else { error })
    }

    /// Adds a file of text.
    pub fn text(&mut self, name: &str, text: &str) -> Result<()> {
        self.results.push(name.to_owned());
        self.put(name, &mut |out| out.write_all(text.as_bytes()))
    }

    /// Adds the run's manifest, puts the folder in its place, and says where that is.
    pub fn commit(mut self, run: &Run) -> Result<PathBuf> {
        run.write_manifest(std::mem::take(&mut self.results), std::mem::take(&mut self.checksums), &mut self)?;
        let (aside, target) = (self.aside.path(), self.destination.target());
        let published = if self.is_inside {
            replace::publish(aside, &target, || self.destination.earlier().is_ok())
        } else {
            fs::rename(aside, &target)
        };
        let Err(cause) = published else { return Ok(self.destination.path) };
        let error = Error::writing(&self.destination.path, cause);
        let whole = self.aside.keep().join(if self.is_inside { replace::NEW } else { "" });
        // Once the replacement is decided, the run is no longer aside, and the next command finishes the moves.
        let place = if whole.exists() { whole } else { target.join(replace::READY) };
        Err(Error::Failed(format!("{error}\nThe run is kept in {}.", place.display())))
    }
}

struct Interruptible<'a>(&'a mut dyn Write, &'a dyn Fn() -> bool);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

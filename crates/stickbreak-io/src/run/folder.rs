//! A run folder appears whole or not at all: it is filled under a hidden name, and then renamed.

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
use crate::{Error, Result, write};

/// Where a run is to be saved.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    force: bool,
}

impl Destination {
    /// Refuses a place that is taken or cannot be written, which is better known before a fit than after it.
    ///
    /// An empty folder is free. With `force`, so is an earlier run.
    pub fn new(path: &Path, force: bool) -> Result<Self> {
        require!(!path.as_os_str().is_empty(), "{OUT} needs the name of a folder");
        let destination = Self { path: path.to_owned(), force };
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
        if self.path.symlink_metadata().is_err() || self.path.read_dir().is_ok_and(|mut files| files.next().is_none()) {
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

    fn aside(&self) -> Result<TempDir> {
        let target = self.target();
        let parent = write::parent(&target);
        let make = || {
            fs::create_dir_all(parent).and_then(|()| tempfile::Builder::new().prefix(".stickbreak-").tempdir_in(parent))
        };
        make().map_err(|cause| Error::writing(&self.path, cause))
    }

    /// The first free place beside this one, with a word added to its name.
    fn beside(&self, word: &str) -> Self {
        let target = self.target();
        let name = target.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut paths = (1..).map(|number| target.with_file_name(format!("{name}-{word}-{number}")));
        Self { path: paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default(), force: false }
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
        let (aside, results, checksums) = (destination.aside()?, Vec::new(), Checksums::new());
        let mut staging = Staging { aside, destination, earlier, results, checksums };
        staging.checksums = run.write_state(&mut staging)?;
        Ok(staging)
    }
}

/// A folder that is being filled. It vanishes unless it is committed.
#[derive(Debug)]
pub struct Staging {
    aside: TempDir,
    destination: Destination,
    earlier: Option<Stamp>,
    results: Vec<String>,
    checksums: Checksums,
}

impl Sink for Staging {
    fn put(&mut self, name: &str, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = self.aside.path().join(name);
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
        let publish = || {
            if let Some(earlier) = &self.earlier {
                // Whatever neither run wrote is the user's.
                for entry in target.read_dir()? {
                    let name = entry?.file_name();
                    if !aside.join(&name).exists() && !earlier.results.iter().any(|own| name == **own) {
                        carry(&target.join(&name), &aside.join(&name))?;
                    }
                }
                exchange(aside, &target)?;
                // The earlier run is now aside, and must not look whole while it is being removed.
                let _ = fs::remove_file(aside.join(MANIFEST));
                Ok(())
            } else {
                // Windows does not rename over an empty folder.
                let _ = fs::remove_dir(&target);
                fs::rename(aside, &target)
            }
        };
        publish().map_err(|cause| Error::writing(&self.destination.path, cause))?;
        Ok(self.destination.path)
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

/// Gives the user's own file or folder a second name in the new run.
fn carry(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata()?.is_dir() {
        fs::create_dir(to)?;
        from.read_dir()?.try_for_each(|entry| entry.and_then(|entry| carry(&entry.path(), &to.join(entry.file_name()))))
    } else {
        fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
    }
}

/// Swaps two folders: in one step where the file system can, and otherwise without ever removing the second.
fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let parked = new.with_extension("earlier");
    fs::rename(old, &parked)?;
    fs::rename(new, old).inspect_err(|_| drop(fs::rename(&parked, old)))?;
    fs::rename(&parked, new)
}

//! Puts a run into a folder that exists, and leaves the folder itself alone.
//!
//! The folder may be a mount point or a shell's working directory, and it carries its owner's permissions and files.
//! So the new run is written inside it, under a hidden name. Renaming that to [`READY`] decides the replacement. The
//! moves that follow can be repeated, so whoever next opens the folder finishes any that a kill cut short.

use std::{
    fs::{self, File, Metadata},
    io,
    path::Path,
};

use crate::{
    Error, Result, access,
    run::{MANIFEST, Stamp},
};

pub(super) const READY: &str = ".stickbreak-ready";
/// The part of the hidden folder that holds the new run.
pub(super) const NEW: &str = "new";
/// The part to which the earlier run is moved.
const OLD: &str = "old";

/// Moves the run that is in `aside` into `folder`, if `is_allowed` still holds once no one else is writing there.
pub(super) fn publish(aside: &Path, folder: &Path, is_allowed: impl FnOnce() -> bool) -> io::Result<()> {
    let _lock = lock(folder);
    move_in(folder)?;
    if !is_allowed() {
        return Err(io::Error::other("another run was saved there meanwhile"));
    }
    inherit_all(&aside.join(NEW), folder, folder.join(MANIFEST).metadata().ok().as_ref())?;
    fs::create_dir(aside.join(OLD))?;
    fs::rename(aside, folder.join(READY))?;
    move_in(folder)
}

/// Finishes a replacement that was cut short, if there is one.
pub(in crate::run) fn settle(folder: &Path) -> Result<()> {
    let ready = folder.join(READY);
    let _lock = ready.exists().then(|| lock(folder));
    move_in(folder).map_err(|cause| Error::Failed(format!("cannot move in the run from {}: {cause}", ready.display())))
}

/// Removes the parts of runs that killed processes left in a folder. A whole run is never removed.
pub(super) fn clear_abandoned(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (aside, name) = (entry.path(), entry.file_name());
        let is_hidden = name.to_str().is_some_and(|name| name.starts_with(super::HIDDEN) && name != READY);
        // A folder is claimed before anything is put in it.
        if is_hidden && entry.file_type().is_ok_and(|kind| kind.is_dir()) && aside.join(NEW).exists() {
            let unclaimed = File::open(&aside).ok().filter(|file| file.try_lock().is_ok());
            if unclaimed.is_some() && !aside.join(NEW).join(MANIFEST).metadata().is_ok_and(|found| found.len() > 0) {
                let _ = fs::remove_dir_all(aside);
            }
        }
    }
}

/// Not every system can lock a folder. A lock keeps two processes from moving files at the same instant, and shows
/// that a hidden folder is still being filled.
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.lock().is_ok())
}

/// Each file gets the access of the one that it replaces, or else that of the earlier manifest.
fn inherit_all(new: &Path, old: &Path, manifest: Option<&Metadata>) -> io::Result<()> {
    for entry in new.read_dir()? {
        let entry = entry?;
        let (new, old, is_folder) = (entry.path(), old.join(entry.file_name()), entry.file_type()?.is_dir());
        if is_folder {
            inherit_all(&new, &old, manifest)?;
        }
        let earlier = old.metadata().ok().filter(|earlier| earlier.is_dir() == is_folder);
        if let Some(model) = earlier.as_ref().or(manifest.filter(|_| !is_folder)) {
            access::inherit(&new, model)?;
        }
    }
    Ok(())
}

fn move_in(folder: &Path) -> io::Result<()> {
    let ready = folder.join(READY);
    let (new, old) = (ready.join(NEW), ready.join(OLD));
    // A link could lead out of the folder.
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
    if !is_folder(&ready) {
        return Ok(());
    }
    if is_folder(&new) && is_folder(&old) && fs::exists(new.join(MANIFEST))? {
        let retire = |name: &Path| match fs::rename(folder.join(name), old.join(name)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            moved => moved,
        };
        let names = |of: &Path| of.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>();
        // The manifest leaves first and comes last, so a mixture of two runs never looks like a run.
        retire(MANIFEST.as_ref())?;
        let (earlier, current) = (results(&old), results(&new));
        for name in names(folder)? {
            if earlier.iter().any(|own| name == **own && !current.contains(own)) {
                retire(name.as_ref())?;
            }
        }
        for name in names(&new)?.into_iter().filter(|name| name != MANIFEST) {
            retire(name.as_ref())?;
            fs::rename(new.join(&name), folder.join(&name))?;
        }
        fs::rename(new.join(MANIFEST), folder.join(MANIFEST))?;
    }
    fs::remove_dir_all(ready)
}

/// The results that a run lists. Whatever neither run wrote is the user's.
fn results(run: &Path) -> Vec<String> {
    let manifest = fs::read(run.join(MANIFEST)).unwrap_or_default();
    serde_json::from_slice(&manifest).map_or(Vec::new(), |stamp: Stamp| stamp.results)
}

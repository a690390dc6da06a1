//! Who may open what is written. A run holds people's answers, so replacing a file never opens it to anyone new.

use std::{fs, io, path::Path};

/// Makes temporary folders. One that is private is the owner's alone, and the rest has the usual permissions.
pub(crate) fn temporary(prefix: &str, is_private: bool) -> tempfile::Builder<'_, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix);
    #[cfg(unix)]
    if is_private {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    }
    #[cfg(not(unix))]
    let _ = is_private;
    builder
}

/// Creates a file. One that is private is the owner's alone.
pub(crate) fn create(path: &Path, is_private: bool) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = is_private;
    options.write(true).create_new(true).open(path)
}

/// Gives `new` the owner, group and mode of `old`, as far as this user may.
#[cfg(unix)]
pub(crate) fn inherit(new: &Path, old: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let has_group = chown(new, Some(old.uid()), Some(old.gid())).or_else(|_| chown(new, None, Some(old.gid()))).is_ok();
    let made = new.metadata()?;
    // What one group was allowed is not handed to another.
    let mode = old.mode() & if has_group || made.gid() == old.gid() { 0o7777 } else { 0o5707 };
    // Some file systems have one mode for everything, and refuse to set even that.
    if made.mode() & 0o7777 == mode { Ok(()) } else { fs::set_permissions(new, fs::Permissions::from_mode(mode)) }
}

/// Elsewhere a file takes its access from its folder.
#[cfg(not(unix))]
pub(crate) fn inherit(_: &Path, _: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

/// Whether a folder is on another device than its parent, as a container's volume is.
pub(crate) fn is_mount_point(folder: &Path) -> bool {
    #[cfg(unix)]
    let device = |path: &Path| path.metadata().ok().map(|found| std::os::unix::fs::MetadataExt::dev(&found));
    #[cfg(not(unix))]
    let device = |_: &Path| ();
    device(folder) != device(&folder.join(".."))
}

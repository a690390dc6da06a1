//! A fit as files: in a run folder, or packed into bytes for R and Python to keep.
//!
//! The files are JSON, CSV and plain little-endian arrays whose type is their extension. Nothing depends on how Rust
//! lays out a struct, so later releases can go on reading them.

mod arrays;
mod background;
mod bundle;
mod data;
mod draws;
mod folder;
mod format_1;

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};
use stickbreak::{
    Fit, Record,
    data::Kind,
    message,
    model::Model,
    options::{FitOptions, UnitOptions},
    record::Health,
    require,
};
use twox_hash::XxHash3_64;

use crate::{Account, Error, Result};
use data::Shape;
pub use folder::{Destination, Staging};

/// The version of the layout of a run folder. Any change that an earlier release would misread raises it.
pub const FORMAT_VERSION: u64 = 2;
const MANIFEST: &str = "run.json";
/// Where the chains stand. A run opens without it.
const CHECKPOINT: &str = "state/checkpoint.json";

/// Which units share a value in each unused column. It is there only if some do.
const GROUPINGS: &str = "state/groupings.json";

/// A fit, with where its data came from and what was asked about its units.
#[derive(Debug, Clone)]
pub struct Run {
    /// The fit.
    pub fit: Fit,
    /// The name of the input.
    pub input: String,
    /// How the input was read.
    pub account: Account,
    /// What a test's table said of its people.
    pub background: crate::background::Background,
    /// What to work out for each unit.
    pub unit_options: UnitOptions,
    /// Whether the user asked which units cluster together.
    pub co_clustering: bool,
    /// False if the user stopped it. It can then only be resumed.
    pub is_finished: bool,
}

/// The XXH3 hash of each file from which the fit is rebuilt, by its name.
type Checksums = BTreeMap<String, String>;

/// The contents of `run.json`.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u64,
    stickbreak_version: String,
    finished: bool,
    converged: bool,
    seed: u64,
    input: String,
    kind: Kind,
    units: usize,
    data_hash: String,
    draws_per_chain: Vec<usize>,
    #[serde(flatten)]
    health: Health,
    /// What was asked for.
    settings: FitOptions,
    /// What that came to.
    model: Model,
    unit_settings: UnitOptions,
    co_clustering: bool,
    reading: Account,
    #[serde(flatten)]
    shape: Shape,
    /// The files that were worked out from the fit, and are never read back.
    results: Vec<String>,
    checksums: Checksums,
}

/// Somewhere to put named files.
trait Sink {
    fn put(&mut self, name: &str, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()>;
}

/// Puts files in a sink and remembers their hashes.
struct Recorder<'a> {
    sink: &'a mut dyn Sink,
    checksums: Checksums,
}

struct Hashing<'a>(XxHash3_64, &'a mut dyn Write);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.1.write(bytes)?;
        std::hash::Hasher::write(&mut self.0, &bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

impl Recorder<'_> {
    fn put(&mut self, name: &str, mut fill: impl FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.sink.put(name, &mut |out| {
            let mut out = Hashing(XxHash3_64::new(), out);
            fill(&mut out)?;
            self.checksums.insert(name.to_owned(), hex(std::hash::Hasher::finish(&out.0)));
            Ok(())
        })
    }

    fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.put(name, |out| out.write_all(&serde_json::to_vec(value)?))
    }
}

/// Hands out the files of a saved run, once they are known to be as they were written.
struct Source<'a> {
    read: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
    checksums: &'a Checksums,
}

impl Source<'_> {
    fn get(&self, name: &str) -> Result<Vec<u8>> {
        let bytes = (self.read)(name).map_err(|cause| Error::Invalid(message!("{name}: {cause}")))?;
        require!(
            self.checksums.get(name) == Some(&hex(XxHash3_64::oneshot(&bytes))),
            "{name} has been changed or cut short since it was written"
        );
        Ok(bytes)
    }

    fn json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.get(name)?).map_err(|cause| Error::Invalid(message!("{name}: {cause}")))
    }
}

/// What every release can read of a manifest.
#[derive(Debug, Deserialize)]
struct Stamp {
    format_version: u64,
    stickbreak_version: String,
    #[serde(default)]
    finished: bool,
    #[serde(default)]
    results: Vec<String>,
}

impl Stamp {
    fn read(manifest: &[u8], name: &str) -> Result<Self> {
        let stamp: Self =
            serde_json::from_slice(manifest).map_err(|cause| damaged(name, format!("{MANIFEST}: {cause}")))?;
        require!(
            stamp.format_version <= FORMAT_VERSION,
            "{name} has format_version {}, from Stickbreak {}. This release reads up to {FORMAT_VERSION}; upgrade it",
            stamp.format_version,
            stamp.stickbreak_version
        );
        Ok(stamp)
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Invalid(message!("the run {name} is damaged: {cause}"))
}

impl Run {
    /// Opens a run folder.
    pub fn open(folder: &Path) -> Result<Self> {
        folder::settle(folder)?;
        let name = folder.display().to_string();
        require!(folder.exists(), "there is no run folder named {name}");
        require!(folder.join(MANIFEST).is_file(), "{name} is not a run folder: it has no {MANIFEST}");
        Self::read(&|file| std::fs::read(folder.join(file)), &name)
    }

    /// Packs all that [`Run::from_bytes`] needs.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bundle = bundle::Bundle::default();
        let checksums = self.write_state(&mut bundle)?;
        self.write_manifest(Vec::new(), checksums, &mut bundle)?;
        Ok(bundle.into_bytes())
    }

    /// Unpacks a run that this release or an earlier one packed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(&|file| bundle::find(bytes, file), "in memory")
    }

    /// A hash of the observations, in the order of the input.
    pub fn data_hash(&self) -> String {
        data::hash(&self.fit.data().observations)
    }

    /// Writes the files from which the fit is rebuilt.
    fn write_state(&self, sink: &mut dyn Sink) -> Result<Checksums> {
        let mut files = Recorder { sink, checksums: Checksums::new() };
        data::write(self.fit.data(), &mut files)?;
        background::write(&self.background, &mut files)?;
        draws::write(&self.fit, &mut files)?;
        if !self.account.groupings.is_empty() {
            files.json(GROUPINGS, &self.account.groupings)?;
        }
        self.fit.checkpoint().map_or(Ok(()), |checkpoint| files.json(CHECKPOINT, checkpoint))?;
        Ok(files.checksums)
    }

    /// This comes last, so that nothing looks like a run until it is whole.
    fn write_manifest(&self, results: Vec<String>, checksums: Checksums, sink: &mut dyn Sink) -> Result<()> {
        let fit = &self.fit;
        let manifest = Manifest {
            format_version: FORMAT_VERSION,
            stickbreak_version: env!("CARGO_PKG_VERSION").to_owned(),
            finished: self.is_finished,
            converged: self.is_finished && fit.converged(),
            seed: fit.seed(),
            input: self.input.clone(),
            kind: fit.data().kind(),
            units: fit.data().units(),
            data_hash: self.data_hash(),
            draws_per_chain: fit.lengths().collect(),
            health: fit.health(),
            model: fit.model().clone(),
            settings: fit.options().clone(),
            unit_settings: self.unit_options.clone(),
            co_clustering: self.co_clustering,
            reading: self.account.clone(),
            shape: Shape::of(fit.data()),
            results,
            checksums,
        };
        sink.put(MANIFEST, &mut |out| writeln!(out, "{}", serde_json::to_string_pretty(&manifest)?))
    }

    fn read(read: &dyn Fn(&str) -> io::Result<Vec<u8>>, name: &str) -> Result<Self> {
        let bytes = read(MANIFEST).map_err(|cause| damaged(name, format!("{MANIFEST}: {cause}")))?;
        let unsound = |cause| damaged(name, format!("{MANIFEST}: {cause}"));
        let opened = match Stamp::read(&bytes, name)?.format_version {
            1 => format_1::migrate(serde_json::from_slice(&bytes).map_err(unsound)?, read),
            _ => Ok(serde_json::from_slice(&bytes).map_err(unsound)?),
        };
        opened.and_then(|manifest| Self::rebuild(manifest, read)).map_err(|cause| damaged(name, cause))
    }

    fn rebuild(manifest: Manifest, read: &dyn Fn(&str) -> io::Result<Vec<u8>>) -> Result<Self> {
        let files = Source { read, checksums: &manifest.checksums };
        let data = data::read(manifest.kind, manifest.shape, &files)?;
        require!(data::hash(&data.observations) == manifest.data_hash, "the data do not match {MANIFEST}");
        require!(manifest.settings.seed == Some(manifest.seed), "{MANIFEST} has two different seeds");
        let record = Record::new(data, manifest.settings, manifest.model)?;
        let chains = draws::read(&record, &manifest.draws_per_chain, &files)?;
        let fit = Fit::from_parts(record.with_draws(chains, manifest.health)?, files.json(CHECKPOINT).ok());
        require!(fit.is_finished() || !manifest.finished, "its chains do not match {MANIFEST}");
        let groupings = if files.checksums.contains_key(GROUPINGS) { files.json(GROUPINGS)? } else { Vec::new() };
        Ok(Self {
            background: background::read(fit.data(), &files)?,
            fit,
            input: manifest.input,
            account: Account { groupings, ..manifest.reading },
            unit_options: manifest.unit_settings,
            co_clustering: manifest.co_clustering,
            is_finished: manifest.finished,
        })
    }
}

//! The chains of a run: their variables, and their draws of the populations.

use stickbreak::posterior;
use stickbreak::{
    Chain, Record, message,
    model::Model,
    population::{Atom, PopulationDraw},
    require,
};

use super::{Recorder, Source};
use crate::{Error, Result, write};

const VARIABLES: &str = "draws.csv";
const COUNTS: &str = "state/atom_counts.u32";
const ATOMS: &str = "state/atoms.f64";
const SIZES: &str = "state/cluster_sizes.u32";
const BASES: &str = "state/bases.f64";

pub(super) fn write(fit: &Record, files: &mut Recorder) -> Result<()> {
    let table = posterior::tables::draws(fit);
    files.put(VARIABLES, |out| write::csv(&table, out))?;
    let draws = || fit.chains().iter().flat_map(|chain| &chain.populations);
    let counts = draws().flat_map(|draw| [draw.atoms.len(), draw.sizes.len()]);
    files.array(COUNTS, counts.map(|count| (count as u32).to_le_bytes()))?;
    let atoms =
        draws().flat_map(|draw| &draw.atoms).flat_map(|&Atom { weight, mean, variance }| [weight, mean, variance]);
    files.array(ATOMS, atoms.map(f64::to_le_bytes))?;
    files.array(SIZES, draws().flat_map(|draw| &draw.sizes).map(|size| size.to_le_bytes()))?;
    files.array(
        BASES,
        draws().flat_map(|draw| draw.base.numbers().into_iter().chain([draw.base.blur])).map(f64::to_le_bytes),
    )
}

pub(super) fn read(record: &Record, lengths: &[usize], files: &Source) -> Result<Vec<Chain>> {
    let (values, populations) = (values(record.variables(), files)?, populations(record.model(), files)?);
    let (width, groups) = (record.variables().len(), record.weight_laws().len());
    let draws = lengths.iter().try_fold(0, |sum: usize, &length| sum.checked_add(length.checked_mul(groups)?));
    require!(draws == Some(populations.len()), "the chains do not match run.json");
    let (mut values, mut populations) = (values.into_iter(), populations.into_iter());
    let chain = |&length: &usize| Chain {
        values: values.by_ref().take(length * width).collect(),
        populations: populations.by_ref().take(length * groups).collect(),
    };
    Ok(lengths.iter().map(chain).collect())
}

/// These variables of `draws.csv`, row by row.
fn values(variables: &[String], files: &Source) -> Result<Vec<f64>> {
    let unsound = |cause: &dyn std::fmt::Display| Error::Invalid(message!("{VARIABLES}: {cause}"));
    let bytes = files.get(VARIABLES)?;
    let (mut reader, mut record, mut values) =
        (csv::Reader::from_reader(&bytes[..]), csv::StringRecord::new(), Vec::new());
    let header = reader.headers().map_err(|cause| unsound(&cause))?;
    let places: std::collections::HashMap<_, _> = header.iter().zip(0..).collect();
    let place = |name: &String| places.get(name.as_str()).copied().ok_or_else(|| unsound(&format!("it has no {name}")));
    let places = variables.iter().map(place).collect::<Result<Vec<usize>>>()?;
    while reader.read_record(&mut record).map_err(|cause| unsound(&cause))? {
        for &place in &places {
            values.push(record[place].parse().map_err(|cause| unsound(&cause))?);
        }
    }
    Ok(values)
}

fn populations(model: &Model, files: &Source) -> Result<Vec<PopulationDraw>> {
    let counts = files.array(COUNTS, |bytes| u32::from_le_bytes(bytes) as usize)?;
    let (atoms, sizes, bases) = (files.rows(ATOMS)?, files.array(SIZES, u32::from_le_bytes)?, files.rows(BASES)?);
    let (mut atoms, mut sizes) = (&atoms[..], &sizes[..]);
    let draw = |(&[atom_count, cluster_count], [mean, variance, shape, scale, blur]): (&[usize; 2], [f64; 5])| {
        let atoms =
            atoms.split_off(..atom_count)?.iter().map(|&[weight, mean, variance]| Atom { weight, mean, variance });
        let base = model.base_of_draw([mean, variance, shape, scale], blur);
        Some(PopulationDraw { atoms: atoms.collect(), sizes: sizes.split_off(..cluster_count)?.to_vec(), base })
    };
    let draws: Option<Vec<_>> = counts.as_chunks().0.iter().zip(bases).map(draw).collect();
    draws.ok_or_else(|| Error::Invalid(message!("{COUNTS} does not match {ATOMS} or {SIZES}")))
}

//! The chains of a run: their variables, their draws of the population, and where they stopped.

use stickbreak::{
    Fit, message,
    population::{Atom, Base, PopulationDraw},
    require,
    sampler::Chain,
};

use super::{Recorder, Source};
use crate::{Error, Result, write};

const VARIABLES: &str = "draws.csv";
const STATES: &str = "state/chains.json";
const COUNTS: &str = "state/atom_counts.u32";
const ATOMS: &str = "state/atoms.f64";
const SIZES: &str = "state/cluster_sizes.u32";
const BASES: &str = "state/bases.f64";

pub(super) fn write(fit: &Fit, files: &mut Recorder) -> Result<()> {
    let table = fit.draws_table();
    files.put(VARIABLES, |out| write::csv(&table, out))?;
    files.json(STATES, &fit.chains.iter().map(|chain| &chain.state).collect::<Vec<_>>())?;
    let draws = || fit.chains.iter().flat_map(|chain| &chain.populations);
    let counts = draws().flat_map(|draw| [draw.atoms.len(), draw.sizes.len()]);
    files.array(COUNTS, counts.map(|count| (count as u32).to_le_bytes()))?;
    let atoms =
        draws().flat_map(|draw| &draw.atoms).flat_map(|&Atom { weight, mean, variance }| [weight, mean, variance]);
    files.array(ATOMS, atoms.map(f64::to_le_bytes))?;
    files.array(SIZES, draws().flat_map(|draw| &draw.sizes).map(|size| size.to_le_bytes()))?;
    let numbers = |Base { mean, variance, shape, scale, blur }| [mean, variance, shape, scale, blur];
    files.array(BASES, draws().flat_map(|draw| numbers(draw.base)).map(f64::to_le_bytes))
}

pub(super) fn read(lengths: &[usize], files: &Source) -> Result<Vec<Chain>> {
    let states: Vec<_> = files.json(STATES)?;
    let (values, populations) = (values(files)?, populations(files)?);
    let draws = lengths.iter().try_fold(0, |sum: usize, &length| sum.checked_add(length));
    require!(states.len() == lengths.len() && draws == Some(populations.len()), "the chains do not match run.json");
    let width = values.len() / populations.len().max(1);
    let (mut values, mut populations) = (values.into_iter(), populations.into_iter());
    let chain = |(state, &length): (_, &usize)| Chain {
        state,
        values: values.by_ref().take(length * width).collect(),
        populations: populations.by_ref().take(length).collect(),
    };
    Ok(states.into_iter().zip(lengths).map(chain).collect())
}

/// The numbers of `draws.csv`, row by row, without the three columns that number the draws.
fn values(files: &Source) -> Result<Vec<f64>> {
    let unsound = |cause: &dyn std::fmt::Display| Error::Invalid(message!("{VARIABLES}: {cause}"));
    let bytes = files.get(VARIABLES)?;
    let (mut reader, mut record, mut values) =
        (csv::Reader::from_reader(&bytes[..]), csv::StringRecord::new(), Vec::new());
    while reader.read_record(&mut record).map_err(|cause| unsound(&cause))? {
        for field in record.iter().skip(3) {
            values.push(field.parse().map_err(|cause| unsound(&cause))?);
        }
    }
    Ok(values)
}

fn populations(files: &Source) -> Result<Vec<PopulationDraw>> {
    let counts = files.array(COUNTS, |bytes| u32::from_le_bytes(bytes) as usize)?;
    let (atoms, sizes, bases) = (files.rows(ATOMS)?, files.array(SIZES, u32::from_le_bytes)?, files.rows(BASES)?);
    let (mut atoms, mut sizes) = (&atoms[..], &sizes[..]);
    let draw = |(&[atom_count, cluster_count], [mean, variance, shape, scale, blur]): (&[usize; 2], [f64; 5])| {
        let atoms =
            atoms.split_off(..atom_count)?.iter().map(|&[weight, mean, variance]| Atom { weight, mean, variance });
        let base = Base { mean, variance, shape, scale, blur };
        Some(PopulationDraw { atoms: atoms.collect(), sizes: sizes.split_off(..cluster_count)?.to_vec(), base })
    };
    let draws: Option<Vec<_>> = counts.as_chunks().0.iter().zip(bases).map(draw).collect();
    draws.ok_or_else(|| Error::Invalid(message!("{COUNTS} does not match {ATOMS} or {SIZES}")))
}

//! The background columns and the sampling weights of a run.

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::Dataset,
    posterior::weighted::Sampling,
    require,
    table::{Column, Table},
};

use super::{Recorder, Source};
use crate::{Result, background::Background};

const OUTLINE: &str = "state/background.json";
const NUMBERS: &str = "state/background.f64";

/// All but the numbers, which are those of each numeric column and then the weights.
#[derive(Serialize, Deserialize)]
struct Outline {
    /// Each column's name, with its text unless it is numeric.
    columns: Vec<(String, Option<Vec<String>>)>,
    replicate_factor: Option<f64>,
    replicate_names: Vec<String>,
    markers: usize,
}

pub(super) fn write(background: &Background, files: &mut Recorder) -> Result<()> {
    let Background { columns, sampling, replicate_names, markers } = background;
    if columns.columns().is_empty() {
        return Ok(());
    }
    let names = || columns.columns().iter().map(|(name, _)| name);
    let outline = Outline {
        columns: names().map(|name| (name.clone(), columns.text(name).map(<[_]>::to_vec))).collect(),
        replicate_factor: sampling.as_ref().map(|sampling| sampling.factor),
        replicate_names: replicate_names.clone(),
        markers: *markers,
    };
    files.json(OUTLINE, &outline)?;
    let numbers =
        names().filter_map(|name| columns.numbers(name)).chain(sampling.iter().map(|sampling| &sampling.weights[..]));
    files.array(NUMBERS, numbers.flatten().map(|number| number.to_le_bytes()))
}

pub(super) fn read(data: &Dataset, files: &Source) -> Result<Background> {
    if !files.checksums.contains_key(OUTLINE) {
        return Ok(Background::default());
    }
    let (Outline { columns: named, replicate_factor, replicate_names, markers }, units) =
        (files.json(OUTLINE)?, data.units());
    let (mut numbers, mut columns) = (files.array(NUMBERS, f64::from_le_bytes)?, Table::default());
    for (name, text) in named {
        let column =
            text.map_or_else(|| Column::Number(numbers.drain(..units.min(numbers.len())).collect()), Column::Text);
        require!(column.len() == units, "{OUTLINE} does not match the data");
        columns = columns.with(name, column);
    }
    let replicates = replicate_names.len();
    let has_all = numbers.len() == replicate_factor.map_or(0, |_| units * (replicates + 1));
    require!(has_all && markers <= data.covariates_of(0).len(), "{NUMBERS} does not match the data");
    let sampling = replicate_factor.map(|factor| Sampling { weights: numbers, replicates, factor });
    Ok(Background { columns, sampling, replicate_names, markers })
}

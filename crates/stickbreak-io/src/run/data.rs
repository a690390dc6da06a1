//! The data of a run.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{Answer, Dataset, ItemLabel, Observations, Responses},
    require,
};
use twox_hash::XxHash3_64;

use super::{Hashing, Recorder, Source, arrays, hex};
use crate::Result;

const IDS: &str = "state/ids.json";
const ANSWERED: &str = "state/answered.u16";
const ITEMS: &str = "state/answer_items.u16";
const CATEGORIES: &str = "state/answer_categories.u8";
const NUMBERS: &str = "state/observations.f64";

/// What was observed of each unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Answers to a test.
    Responses,
    /// An estimate and its variance.
    Estimates,
    /// Events and trials.
    Binomial,
    /// Events and exposure.
    Poisson,
    /// A value.
    Values,
}

impl Kind {
    /// The kind of these observations.
    pub fn of(observations: &Observations) -> Self {
        match observations {
            Observations::Responses(_) => Self::Responses,
            Observations::Estimates(_) => Self::Estimates,
            Observations::Binomial(_) => Self::Binomial,
            Observations::Poisson(_) => Self::Poisson,
            Observations::Values(_) => Self::Values,
        }
    }
}

fn numbers(observations: &Observations) -> impl Iterator<Item = [u8; 8]> {
    let numbers = match observations {
        Observations::Responses(_) => &[],
        Observations::Estimates(pairs) | Observations::Binomial(pairs) | Observations::Poisson(pairs) => {
            pairs.as_flattened()
        }
        Observations::Values(values) => values,
    };
    numbers.iter().map(|number| number.to_le_bytes())
}

pub(super) fn hash(observations: &Observations) -> String {
    let mut nowhere = std::io::sink();
    let mut out = Hashing(XxHash3_64::new(), &mut nowhere);
    let written = match observations.responses() {
        Some(responses) => {
            responses
                .items()
                .iter()
                .for_each(|item| out.0.write(format!("{}\0{:?}", item.name, item.codes).as_bytes()));
            let cell = |answer: &Answer| [answer.item as u8, (answer.item >> 8) as u8, answer.category];
            arrays::write(
                responses.people().flat_map(|answers| answers.iter().map(cell).chain([[u8::MAX; 3]])),
                &mut out,
            )
        }
        None => arrays::write(numbers(observations), &mut out),
    };
    written.expect("a sink takes anything");
    hex(out.0.finish())
}

pub(super) fn write(data: &Dataset, files: &mut Recorder) -> Result<()> {
    files.json(IDS, &data.ids)?;
    let Some(responses) = data.observations.responses() else {
        return files.array(NUMBERS, numbers(&data.observations));
    };
    files.array(ANSWERED, responses.people().map(|answers| (answers.len() as u16).to_le_bytes()))?;
    files.array(ITEMS, responses.people().flatten().map(|answer| answer.item.to_le_bytes()))?;
    files.array(CATEGORIES, responses.people().flatten().map(|answer| [answer.category]))
}

pub(super) fn read(kind: Kind, items: Vec<ItemLabel>, files: &Source) -> Result<Dataset> {
    let observations = match kind {
        Kind::Responses => {
            let mut ends = files.array(ANSWERED, |bytes| usize::from(u16::from_le_bytes(bytes)))?;
            (1..ends.len()).for_each(|person| ends[person] += ends[person - 1]);
            let mut answers = files.array(ITEMS, |bytes| Answer { item: u16::from_le_bytes(bytes), category: 0 })?;
            let categories = files.get(CATEGORIES)?;
            require!(categories.len() == answers.len(), "{CATEGORIES} does not match {ITEMS}");
            answers.iter_mut().zip(categories).for_each(|(answer, category)| answer.category = category);
            Observations::Responses(Responses::new(items, ends, answers)?)
        }
        Kind::Estimates => Observations::Estimates(files.rows(NUMBERS)?),
        Kind::Binomial => Observations::Binomial(files.rows(NUMBERS)?),
        Kind::Poisson => Observations::Poisson(files.rows(NUMBERS)?),
        Kind::Values => Observations::Values(files.array(NUMBERS, f64::from_le_bytes)?),
    };
    Ok(Dataset { ids: files.json(IDS)?, observations })
}

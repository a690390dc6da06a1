//! The data of a run.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use stickbreak::{
    data::{
        Answer, Coding, Covariates, Dataset, Factor, ItemLabel, Kind, Mixed, Nesting, Observations, Responses,
        Structure,
    },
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
const ROW_UNITS: &str = "state/row_units.u32";
const GROUPS: &str = "state/groups.u32";
const COVARIATES: &str = "state/covariates.f64";
const OFFSETS: &str = "state/offsets.f64";
const SLOPES: &str = "state/slopes.f64";
const ARMS: &str = "state/arms.u32";

/// What the manifest says of the data, so that their arrays can be read.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Shape {
    pub items: Vec<ItemLabel>,
    is_nested: bool,
    /// The column of groups, and its levels.
    groups: Option<(String, Vec<String>)>,
    covariates: Option<Coding>,
    has_offsets: bool,
    mixed: Option<Mixed>,
}

impl Shape {
    pub fn of_items(items: Vec<ItemLabel>) -> Self {
        Self { items, ..Self::default() }
    }

    pub fn of(data: &Dataset) -> Self {
        let Structure { nesting, groups, covariates, offsets, mixed } = &data.structure;
        Self {
            items: data.observations.responses().map_or(Vec::new(), |responses| responses.items().to_vec()),
            is_nested: nesting.is_some(),
            groups: groups.as_ref().map(|groups| (groups.column.clone(), groups.levels.clone())),
            covariates: covariates.as_ref().map(|covariates| covariates.coding.clone()),
            has_offsets: offsets.is_some(),
            mixed: mixed.as_ref().map(Mixed::outline),
        }
    }
}

fn reals(numbers: &[f64]) -> impl Iterator<Item = [u8; 8]> {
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
        None => arrays::write(reals(observations.numbers()), &mut out),
    };
    written.expect("a sink takes anything");
    hex(out.0.finish())
}

pub(super) fn write(data: &Dataset, files: &mut Recorder) -> Result<()> {
    files.json(IDS, &data.ids)?;
    let Structure { nesting, groups, covariates, offsets, mixed: _ } = &data.structure;
    for (name, codes) in [
        (ROW_UNITS, nesting.as_ref().map(Nesting::unit_of_row)),
        (GROUPS, groups.as_ref().map(|groups| &groups.codes[..])),
        (ARMS, data.arms().map(|arms| &arms.codes[..])),
    ] {
        codes.map_or(Ok(()), |codes| files.array(name, codes.iter().map(|code| code.to_le_bytes())))?;
    }
    for (name, numbers) in [
        (COVARIATES, covariates.as_ref().map(|covariates| &covariates.values)),
        (OFFSETS, offsets.as_ref()),
        (SLOPES, data.slope().map(|slope| &slope.values)),
    ] {
        numbers.map_or(Ok(()), |numbers| files.array(name, reals(numbers)))?;
    }
    let Some(responses) = data.observations.responses() else {
        return files.array(NUMBERS, reals(data.observations.numbers()));
    };
    files.array(ANSWERED, responses.people().map(|answers| (answers.len() as u16).to_le_bytes()))?;
    files.array(ITEMS, responses.people().flatten().map(|answer| answer.item.to_le_bytes()))?;
    files.array(CATEGORIES, responses.people().flatten().map(|answer| [answer.category]))
}

pub(super) fn read(kind: Kind, shape: Shape, files: &Source) -> Result<Dataset> {
    let (reals, codes) = (|name| files.array(name, f64::from_le_bytes), |name| files.array(name, u32::from_le_bytes));
    let numbers = kind.law().map_or(Ok(Vec::new()), |_| reals(NUMBERS))?;
    let observations = match kind.observe(&numbers) {
        Some(rows) => rows,
        None => {
            let mut ends = files.array(ANSWERED, |bytes| usize::from(u16::from_le_bytes(bytes)))?;
            (1..ends.len()).for_each(|person| ends[person] += ends[person - 1]);
            let mut answers = files.array(ITEMS, |bytes| Answer { item: u16::from_le_bytes(bytes), category: 0 })?;
            let categories = files.get(CATEGORIES)?;
            require!(categories.len() == answers.len(), "{CATEGORIES} does not match {ITEMS}");
            answers.iter_mut().zip(categories).for_each(|(answer, category)| answer.category = category);
            Observations::Responses(Responses::new(shape.items, ends, answers)?)
        }
    };
    let mut mixed = shape.mixed;
    if let Some(slope) = mixed.as_mut().and_then(|mixed| mixed.slope.as_mut()) {
        slope.values = reals(SLOPES)?;
    }
    if let Some(arms) = mixed.as_mut().and_then(|mixed| mixed.arms.as_mut()) {
        arms.codes = codes(ARMS)?;
    }
    let structure = Structure {
        mixed,
        nesting: if shape.is_nested { Some(Nesting::new(codes(ROW_UNITS)?)?) } else { None },
        groups: shape
            .groups
            .map(|(column, levels)| codes(GROUPS).map(|codes| Factor { column, levels, codes }))
            .transpose()?,
        covariates: shape
            .covariates
            .map(|coding| reals(COVARIATES).map(|values| Covariates { coding, values }))
            .transpose()?,
        offsets: shape.has_offsets.then(|| reals(OFFSETS)).transpose()?,
    };
    Ok(Dataset { ids: files.json(IDS)?, observations, structure })
}

//! Every form of input gives the data of the clean file, or a message that names the cause.

mod advice;
mod arms;
mod categories;
mod cautions;
mod effects;
mod files;
mod identity;
mod layouts;
mod properties;
mod refusals;
mod rows;
mod structure;
mod text;
#[cfg(all(feature = "excel", feature = "parquet", feature = "spss", feature = "stata"))]
mod typed;

use stickbreak::data::{Dataset, Observations, Responses};
use stickbreak_io::{
    CommonColumns, Reading, Result, Sheet,
    file::{self, FileOptions},
    responses::{self, NewTest, ResponseColumns},
};

/// Four people and three items, with two cells unanswered.
const CLEAN: &str = "id,q1,q2,q10\n007,1,0,1\nZoë,0,,1\nc,,1,0\nd,1,1,0\n";

fn try_sheet(bytes: impl AsRef<[u8]>) -> Result<Sheet> {
    file::parse(bytes.as_ref().to_vec(), &FileOptions::default())
}

fn sheet(bytes: impl AsRef<[u8]>) -> Sheet {
    try_sheet(bytes).unwrap()
}

fn words(list: &str) -> Vec<String> {
    list.split(',').map(str::to_owned).collect()
}

#[derive(Default)]
struct Flags<'a> {
    common: CommonColumns,
    columns: ResponseColumns,
    test: NewTest<'a>,
}

impl Flags<'_> {
    fn read(&self, bytes: impl AsRef<[u8]>) -> Result<Reading> {
        responses::read(&try_sheet(bytes)?, &self.common, &self.columns, self.test)
    }

    fn data(&self, bytes: impl AsRef<[u8]>) -> Dataset {
        self.read(bytes).unwrap().data
    }
}

fn data(bytes: impl AsRef<[u8]>) -> Dataset {
    Flags::default().data(bytes)
}

fn sample(bytes: impl AsRef<[u8]>) -> Result<Reading> {
    stickbreak_io::values::read(&try_sheet(bytes)?, &CommonColumns::default(), None)
}

fn numbers(reading: Result<Reading>) -> Vec<f64> {
    match reading.unwrap().data.observations {
        Observations::Values(values) => values,
        other => panic!("not values: {other:?}"),
    }
}

fn answers(data: &Dataset) -> &Responses {
    match &data.observations {
        Observations::Responses(responses) => responses,
        other => panic!("not responses: {other:?}"),
    }
}

/// Each person's categories, with a dot for no answer.
fn patterns(data: &Dataset) -> Vec<String> {
    let responses = answers(data);
    let spell = |person: &[stickbreak::data::Answer]| {
        let category = |item| person.iter().find(|answer| usize::from(answer.item) == item).map(|found| found.category);
        (0..responses.items().len()).map(|item| category(item).map_or(".".into(), |at| at.to_string())).collect()
    };
    responses.people().map(spell).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.exit_code(), 2);
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
}

#[track_caller]
fn assert_says(sentences: &[impl std::ops::Deref<Target = str> + std::fmt::Debug], part: &str) {
    assert!(sentences.iter().any(|sentence| sentence.contains(part)), "{part:?} is not in: {sentences:?}");
}

#[test]
fn the_clean_file_is_read_as_written() {
    let Reading { data, account } = Flags::default().read(CLEAN).unwrap();
    assert_eq!(patterns(&data), ["101", "0.1", ".10", "110"]);
    assert_eq!(data.ids.unwrap(), ["007", "Zoë", "c", "d"]);
    assert_eq!(account.facts, ["Identifier: id.", "Items: q1, q2, q10."]);
    assert_eq!(account.cautions, [""; 0]);
}

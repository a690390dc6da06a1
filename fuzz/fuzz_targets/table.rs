//! Any bytes, under any options, give checked data or a message from every reader.
//!
//! An input is a file, and then, each after a form feed, the lists of `--missing`, `--wrong`, `--items`, `--exclude`,
//! `--categories`, `--reverse`, `--key`, `--id` and `--repeats`, and a formula: of covariates, or of a mixed model.

#![no_main]

use stickbreak::{
    data::{OutcomeFamily, formula::Formula},
    flag,
    options::ItemModel,
};
use stickbreak_io::{
    CommonColumns, Reading, Result, anchors, effects, file,
    mixed::{self, MixedColumns},
    responses::{self, Key, NewTest, Repeats, ResponseColumns},
    values,
};

fn check(result: &Result<Reading>) {
    match result {
        Ok(reading) => reading.data.check().expect("data that were read are sound"),
        Err(error) => assert_eq!(error.exit_code(), 2),
    }
}

/// The columns that a formula names, if it can be read.
fn columns_of(formula: &str) -> Vec<responses::Described> {
    let Ok(Formula { variables, terms }) = Formula::parse(formula) else { return Vec::new() };
    for (at, term) in terms.iter().enumerate() {
        assert!(term.is_sorted_by(|a, b| a < b) && term.last().is_some_and(|&last| last < variables.len()));
        assert!(!terms[..at].contains(term), "each term is there once");
    }
    variables.into_iter().map(|variable| (flag::COLUMN, variable.column)).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.split(|&byte| byte == b'\x0c');
    let formula = String::from_utf8_lossy(parts.clone().nth(10).unwrap_or_default());
    let described = columns_of(&formula);
    let Ok(sheet) = file::parse(parts.next().unwrap_or_default().to_vec(), &Default::default()) else { return };
    let [missing, wrong, items, exclude, categories, reverse, key, id, repeats] = std::array::from_fn(|_| {
        let list = String::from_utf8_lossy(parts.next().unwrap_or_default());
        list.split_terminator(',').map(str::to_owned).collect::<Vec<_>>()
    });
    let common = CommonColumns { id: (!id.is_empty()).then(|| id.join(",")), missing, ..Default::default() };
    check(&effects::read(&sheet, &common, &Default::default()));
    check(&values::read(&sheet, &common, None));
    for family in [OutcomeFamily::Gaussian, OutcomeFamily::Binomial, OutcomeFamily::Poisson] {
        let columns = MixedColumns { formula: formula.to_string(), family: Some(family), residual_by: None };
        let fitted = mixed::read(&sheet, &common, &columns);
        check(&fitted);
        if let Ok(Reading { data, .. }) = fitted {
            check(&mixed::read_for_scoring(&sheet, &common, &data));
            if let Err(error) = mixed::read_for_prediction(&sheet, &common, &data) {
                assert_eq!(error.exit_code(), 2);
            }
        }
    }

    let repeats = repeats.first().map(|word| if word == "first" { Repeats::First } else { Repeats::Last });
    let columns = ResponseColumns { items, exclude, wrong, repeats, ..Default::default() };
    let anchors::Bank { anchors, labels, .. } = anchors::read(&sheet, None).unwrap_or_default();
    let key =
        if key.len() == 1 { Key::from_sheet(&sheet).ok() } else { (!key.is_empty()).then_some(Key::InOrder(key)) };
    for model in [ItemModel::Rasch, ItemModel::Pcm] {
        let test = NewTest {
            plan: None,
            model,
            key: key.as_ref(),
            categories: &categories,
            reverse: &reverse,
            anchors: &anchors,
            labels: &labels,
        };
        if !described.is_empty()
            && let Ok((reading, people)) = responses::read_described(&sheet, &common, &columns, test, &described)
        {
            assert_eq!(people.rows(), reading.data.units(), "each person is described once");
        }
        let fitted = responses::read(&sheet, &common, &columns, test);
        check(&fitted);
        if let Ok(Reading { data, account }) = fitted {
            let items = data.observations.responses().expect("a test has responses").items();
            let again = responses::read_for_scoring(&sheet, &common, &columns, items, &account);
            assert_eq!(again.map(|reading| reading.data).as_ref(), Ok(&data), "scoring reads a file as its fit did");
        }
    }
});

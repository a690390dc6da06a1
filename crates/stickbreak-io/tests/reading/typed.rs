//! Files whose columns have types keep their meaning.

use stickbreak::options::ItemModel;
use stickbreak_io::{Cell, Cells, values};

use super::*;

fn saved(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/reading/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn column(file: &str, name: &str, common: CommonColumns) -> Result<Reading> {
    values::read(&sheet(saved(file)), &common, Some(name))
}

fn labels(file: &str, values: &str, id: &str) -> Vec<String> {
    column(file, values, CommonColumns { id: Some(id.into()), ..Default::default() }).unwrap().data.ids.unwrap()
}

#[test]
fn an_index_of_pandas_identifies_people() {
    assert_eq!(data(saved("range-index.parquet")).ids.unwrap(), ["1001", "1003", "1005", "1007"]);
    assert_eq!(data(saved("named-index.parquet")), data(CLEAN));
}

#[test]
fn numbers_in_parquet_are_as_they_were_typed() {
    let missing = CommonColumns { missing: words("-999.9"), ..Default::default() };
    assert_eq!(numbers(column("types.parquet", "single", missing)), [9.8, 0.1]);
    assert_eq!(numbers(column("types.parquet", "money", Default::default())), [1.25, -0.05, 0.0]);
    assert_eq!(labels("types.parquet", "money", "decimal"), ["1000", "1001", "20"]);
    assert_eq!(labels("types.parquet", "money", "key")[2], "00000000-0000-0000-0000-0000000000ff");
}

#[test]
fn a_date_is_no_number_and_a_duration_is_in_seconds() {
    assert_eq!(labels("types.parquet", "money", "day")[2], "2024-01-31");
    assert_refused(
        column("types.parquet", "moment", Default::default()),
        &["\"2024-01-01 01:30:00\", which is not a number"],
    );
    let spans = column("types.parquet", "span", Default::default());
    assert_says(&spans.as_ref().unwrap().account.facts, "Read as seconds: span");
    assert_eq!(numbers(spans), [1.5, 60.0, 0.0]);
    assert_eq!(labels("dates.xlsx", "mass", "day"), ["2024-01-31", "2024-02-01 09:05:00"]);
    assert_eq!(numbers(sample(saved("dates.xlsx"))), [1.5, 2.5]);
    for file in ["declared.sav", "declared.dta"] {
        assert_eq!(labels(file, "q10", "seen")[0], "2024-01-31");
    }
}

#[test]
fn ordered_categories_keep_their_order_and_their_unused_levels() {
    let mut flags = Flags::default();
    flags.test.model = ItemModel::Pcm;
    for file in ["ordered-pandas.parquet", "ordered-polars.parquet"] {
        assert_eq!(patterns(&flags.data(saved(file))), ["32", "03", "20"], "{file}");
    }
    let factor =
        |levels| ["1", "2", "3"].map(Cell::Text).into_iter().collect::<Cells>().with_levels(words(levels), true);
    let read = |a, b| {
        let sheet = Sheet::new(vec![("a".into(), factor(a)), ("b".into(), factor(b))]).unwrap();
        responses::read(&sheet, &flags.common, &flags.columns, flags.test)
    };
    assert_eq!(patterns(&read("3,2,1", "3,2,1").unwrap().data), ["22", "11", "00"]);
    assert_refused(read("3,2,1", "1,2,3"), &["ordered levels of b and a differ"]);
}

#[test]
fn a_formula_needs_its_value() {
    for file in ["formulas-empty.xlsx", "formulas-zero.xlsx"] {
        assert_refused(try_sheet(saved(file)), &["2 formulas were never worked out", "column 3 of line 2", "save"]);
    }
    assert_eq!(patterns(&data(saved("formulas-computed.xlsx"))), ["10", "01"], "the hidden row is read");
}

#[test]
fn a_merged_cell_holds_for_each_of_its_rows() {
    assert_eq!(data(saved("merged.xlsx")), data(CLEAN));
}

#[test]
fn spss_and_stata_declare_their_missing_values() {
    for (file, omitted) in [("declared.sav", "9"), ("declared.dta", ".a")] {
        let mut flags = Flags::default();
        flags.columns.items = words("q*");
        assert_eq!(flags.data(saved(file)), data(CLEAN), "{file}");
        flags.columns.wrong = words(omitted);
        assert_eq!(patterns(&flags.data(saved(file))), ["101", "0.1", "010", "110"], "{file}");
    }
    assert_eq!(data(saved("old.dta")), data(CLEAN));
    assert_eq!(data(saved("long-text.dta")), data(CLEAN));
}

#[test]
fn labelled_codes_make_a_factor_in_their_order() {
    let cells: Cells = [2.0, 1.0, f64::NAN].map(Cell::Number).into_iter().collect();
    let labelled = cells.clone().with_value_labels(vec![(2.0, "Graz".into()), (1.0, "Wels".into())]);
    assert_eq!(labelled.labelled().declared_levels(), ["Wels", "Graz"]);
    assert_eq!(labelled.labelled().levels().collect::<Vec<_>>(), [Cell::Text("Graz"), Cell::Text("Wels"), Cell::Empty]);
    assert_eq!(cells.with_value_labels(vec![(1.0, "lowest".into())]).labelled().get(1), Cell::Number(1.0));
}

#[test]
fn a_file_that_is_cut_short_never_gives_fewer_rows() {
    for file in ["declared.sav", "declared.dta", "old.dta", "merged.xlsx", "types.parquet"] {
        let bytes = saved(file);
        let rows = sheet(&bytes).rows();
        for length in (bytes.len() / 2..bytes.len()).rev().step_by(7) {
            let cut = try_sheet(&bytes[..length]);
            assert!(cut.map_or_else(|error| error.exit_code() == 2, |cut| cut.rows() == rows), "{file} at {length}");
        }
    }
}

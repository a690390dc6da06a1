//! Seeded random input: no panic, and no change from the way in which a table is saved.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use stickbreak::options::ItemModel;
use stickbreak_io::{anchors, effects, responses::Key, values};

use super::*;

const NAMES: &[&str] = &[
    "id",
    "item",
    "resp",
    "freq",
    "yi",
    "vi",
    "sei",
    "xi",
    "ni",
    "a",
    "b",
    "c",
    "",
    "*",
    "difficulty",
    "threshold_1",
    "key",
];
const CELLS: &[&str] = &[
    "0", "1", "0", "1", "2", "3", "9", "-99", "", "NA", "1.5", "1,5", "1e400", "TRUE", "A", "a", "é", "\"", " ",
    "1,234", "32", "-0",
];

fn some_of(words: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    prop_oneof![3 => Just(Vec::new()), 1 => vec(select(words).prop_map(str::to_owned), 1..4)]
}

fn messy_table() -> impl Strategy<Value = String> {
    (1..5_usize, select(&[",", ";", "\t"][..])).prop_flat_map(|(width, delimiter)| {
        (vec(select(NAMES), width), vec(vec(select(CELLS), width), 0..6)).prop_map(move |(header, rows)| {
            std::iter::once(header).chain(rows).map(|row| row.join(delimiter) + "\n").collect()
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_give_a_sheet_or_a_message(bytes in vec(any::<u8>(), 0..60)) {
        prop_assert!(Flags::default().read(bytes).map_or_else(|error| error.exit_code() == 2, |read| read.data.check().is_ok()));
    }

    #[test]
    fn any_table_and_options_give_checked_data_or_a_message(
        text in messy_table(),
        [items, exclude, reverse] in [some_of(NAMES), some_of(NAMES), some_of(NAMES)],
        [missing, wrong, categories, key] in [some_of(CELLS), some_of(CELLS), some_of(CELLS), some_of(CELLS)],
        model in select(&[ItemModel::Rasch, ItemModel::Grm][..]),
    ) {
        let Ok(sheet) = try_sheet(text) else { return Ok(()) };
        let common = CommonColumns { missing, ..CommonColumns::default() };
        let columns = ResponseColumns { items, exclude, wrong, ..ResponseColumns::default() };
        let key = (!key.is_empty()).then_some(Key::InOrder(key)).or(Key::from_sheet(&sheet).ok().filter(|_| reverse.len() == 3));
        let anchors::Bank { anchors, labels, .. } = anchors::read(&sheet, None).unwrap_or_default();
        let test = NewTest { model, plan: None, key: key.as_ref(), categories: &categories, reverse: &reverse, anchors: &anchors, labels: &labels };
        let fitted = responses::read(&sheet, &common, &columns, test);
        if let Ok(fitted) = &fitted {
            let again = responses::read_for_scoring(&sheet, &common, &columns, answers(&fitted.data).items(), &fitted.account);
            prop_assert_eq!(again.map(|reading| reading.data), Ok(fitted.data.clone()));
        }
        for result in [fitted, effects::read(&sheet, &common, &Default::default()), values::read(&sheet, &common, None)] {
            prop_assert!(result.map_or_else(|error| error.exit_code() == 2, |read| read.data.check().is_ok()));
        }
    }

    #[test]
    fn a_table_survives_any_dialect(
        rows in (2..7_usize).prop_flat_map(|items| vec(vec(select(&["0", "1", "1", ""][..]), items), 1..30)),
        ids in select(&["", "p", "Doe, J. ", "a;b ", "o'x \"y\" "][..]),
        delimiter in select(&b",;\t"[..]),
        end in select(&["\n", "\r\n", "\r"][..]),
        title in select(&["", "Results\n", "Results, spring; form A\n\n"][..]),
        quotes_all in any::<bool>(),
    ) {
        // Full rows at each end give every item an answer, and keep the empty rows between people.
        let full = || [vec!["1"; rows[0].len()]];
        let rows: Vec<Vec<&str>> = full().into_iter().chain(rows.iter().cloned()).chain(full()).collect();
        let style = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(Vec::new());
        let with_id = |id: String, cells: Vec<String>| (!ids.is_empty()).then_some(id).into_iter().chain(cells);
        writer.write_record(with_id("id".into(), (0..rows[0].len()).map(|at| format!("q{at}")).collect())).unwrap();
        for (at, row) in rows.iter().enumerate() {
            writer.write_record(with_id(format!("{ids}{at}"), row.iter().map(|cell| cell.to_string()).collect())).unwrap();
        }
        let text = (title.to_owned() + &String::from_utf8(writer.into_inner().unwrap()).unwrap()).replace('\n', end);
        let spelled = |row: &Vec<&str>| row.iter().map(|&cell| if cell.is_empty() { "." } else { cell }).collect();
        let expected: Vec<String> = rows.iter().map(spelled).collect();
        prop_assert_eq!(Flags::default().read(&text).map(|reading| patterns(&reading.data)), Ok(expected), "{:?}", text);
    }
}

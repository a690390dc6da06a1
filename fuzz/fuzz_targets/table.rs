//! Any bytes, under any options, give checked data or a message from every reader.
//!
//! An input is a file, and then, each after a form feed, the lists of `--missing`, `--wrong`, `--items`, `--exclude`,
//! `--categories`, `--reverse` and `--key`.

#![no_main]

use stickbreak::options::ItemModel;
use stickbreak_io::{
    CommonColumns, Reading, Result, anchors, effects, file,
    responses::{self, Key, NewTest, ResponseColumns},
    values,
};

fn check(result: &Result<Reading>) {
    match result {
        Ok(reading) => reading.data.check().expect("data that were read are sound"),
        Err(error) => assert_eq!(error.exit_code(), 2),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.split(|&byte| byte == b'\x0c');
    let Ok(sheet) = file::parse(parts.next().unwrap_or_default().to_vec(), &Default::default()) else { return };
    let [missing, wrong, items, exclude, categories, reverse, key] = std::array::from_fn(|_| {
        let list = String::from_utf8_lossy(parts.next().unwrap_or_default());
        list.split_terminator(',').map(str::to_owned).collect::<Vec<_>>()
    });
    let common = CommonColumns { missing, ..Default::default() };
    check(&effects::read(&sheet, &common, &Default::default()));
    check(&values::read(&sheet, &common, None));

    let columns = ResponseColumns { items, exclude, wrong, ..Default::default() };
    let anchors::Bank { anchors, labels } = anchors::read(&sheet, None).unwrap_or_default();
    let key =
        if key.len() == 1 { Key::from_sheet(&sheet).ok() } else { (!key.is_empty()).then_some(Key::InOrder(key)) };
    for model in [ItemModel::Rasch, ItemModel::Pcm] {
        let test = NewTest {
            model,
            key: key.as_ref(),
            categories: &categories,
            reverse: &reverse,
            anchors: &anchors,
            labels: &labels,
        };
        let fitted = responses::read(&sheet, &common, &columns, test);
        check(&fitted);
        if let Ok(Reading { data, account }) = fitted {
            let items = data.observations.responses().expect("a test has responses").items();
            let again = responses::read_for_scoring(&sheet, &common, &columns, items, &account);
            assert_eq!(again.map(|reading| reading.data).as_ref(), Ok(&data), "scoring reads a file as its fit did");
        }
    }
});

//! Whatever flags a refusal offers, following them gives the clean data.
//!
//! Where a file can be read in two ways, each reading has its own clean file.

use proptest::{
    collection::vec,
    prelude::*,
    sample::subsequence,
    test_runner::{Config, RngSeed},
};
use stickbreak::{message::Value, options::ItemModel};
use stickbreak_io::Error;

use super::*;

/// The options so far, as a request from R or Python has them.
type Options = serde_json::Map<String, serde_json::Value>;

fn read(text: &str, options: &Options) -> Result<Reading> {
    fn part<T: serde::de::DeserializeOwned + Default>(json: Option<serde_json::Value>) -> T {
        json.map_or_else(T::default, |json| serde_json::from_value(json).unwrap())
    }
    let all = || Some(options.clone().into());
    let categories: Vec<String> = part(options.get("categories").cloned());
    let model: ItemModel = part(options.get("model").cloned());
    let test = NewTest { model, categories: &categories, ..NewTest::default() };
    responses::read(&file::parse(text.into(), &part(all()))?, &part(all()), &part(all()), test)
}

/// The data at the end of every chain of advice.
fn follow(text: &str, options: &Options, steps: usize) -> Vec<(Options, Dataset)> {
    let message = match read(text, options) {
        Ok(reading) => return vec![(options.clone(), reading.data)],
        Err(Error::Invalid(message)) => message,
        Err(other) => panic!("{other}"),
    };
    assert!(steps > 0, "the advice goes in circles: {message}\n{options:?}\n{text}");
    let setting = |(name, value): &(String, Value)| match value {
        Value::Text(text) => Some((name.clone(), text.clone().into())),
        Value::Texts(texts) => Some((name.clone(), texts.clone().into())),
        _ => None,
    };
    let offers = message.usages().filter_map(|usage| usage.options.iter().map(setting).collect::<Option<Options>>());
    offers.flat_map(|offer| follow(text, &options.clone().into_iter().chain(offer).collect(), steps - 1)).collect()
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    OneAndTwo,
    Words,
    Code(&'static str),
    WideDigit,
    Spare,
    Repeat,
    OddIdentifier,
    Questions,
    Averages,
    Spaces,
}

const FAULTS: [Fault; 12] = {
    use Fault::*;
    [
        OneAndTwo,
        Words,
        Code("99"),
        Code("-9"),
        Code("omitted"),
        WideDigit,
        Spare,
        Repeat,
        OddIdentifier,
        Questions,
        Averages,
        Spaces,
    ]
};

fn spoil(answers: &[Vec<bool>], faults: &[Fault]) -> String {
    let has = |fault| faults.contains(&fault);
    let codes = if has(Fault::Words) {
        ["no", "yes"]
    } else if has(Fault::OneAndTwo) {
        ["1", "2"]
    } else {
        ["0", "1"]
    };
    let items = answers[0].len();
    let line = |label: String, cell: &dyn Fn(usize) -> String| {
        std::iter::once(label).chain((0..items).map(cell)).collect::<Vec<_>>()
    };
    let person = |at: usize| line(format!("p{at}"), &|item| codes[usize::from(answers[at][item])].into());
    let mut rows: Vec<Vec<String>> = (0..answers.len()).map(person).collect();
    for (at, fault) in faults.iter().enumerate() {
        if let Fault::Code(code) = fault {
            rows[2 + at][at + 1] = code.to_string();
        }
    }
    if has(Fault::WideDigit) {
        rows[1][1] = rows[1][1].replace('1', "１");
    }
    if has(Fault::Repeat) {
        rows.push(rows[0].clone());
    }
    if has(Fault::Averages) && !has(Fault::Words) {
        let mean = |item: usize| {
            let values: Vec<f64> =
                rows.iter().filter_map(|row| row[item + 1].replace('１', "1").parse().ok()).collect();
            format!("{:.3}", values.iter().sum::<f64>() / values.len() as f64)
        };
        rows.push(line("Schnitt".into(), &mean));
    }
    if has(Fault::Questions) {
        rows.insert(0, line("Who".into(), &|item| format!("\"Is claim {item} true?\"")));
    }
    rows.insert(0, line(if has(Fault::OddIdentifier) { "Kennung" } else { "id" }.into(), &|item| format!("q{item}")));
    if has(Fault::Spare) {
        let town = |row: &[String]| match &*row[0] {
            "id" | "Kennung" => "town",
            "Who" => "Where?",
            "Schnitt" => "NA",
            label => ["Graz", "Linz"][label.len() % 2],
        };
        for row in &mut rows {
            row.push(town(row).into());
        }
    }
    rows.iter().map(|row| row.join(if has(Fault::Spaces) { " " } else { "," }) + "\n").collect()
}

/// The clean file under the reading that the options chose.
fn clean(answers: &[Vec<bool>], faults: &[Fault], options: &Options) -> Vec<(String, String)> {
    let lists = |option: &str, code: &str| {
        options.get(option).is_some_and(|list| list.as_array().unwrap().contains(&code.into()))
    };
    let is_reversed = options.get("categories").is_some_and(|list| list[0] == "2");
    let cell = |person: usize, item: usize| match faults.get(item) {
        Some(Fault::Code(code)) if person == item + 2 => {
            if lists("wrong", code) {
                '0'
            } else {
                '.'
            }
        }
        _ => {
            if answers[person][item] != is_reversed {
                '1'
            } else {
                '0'
            }
        }
    };
    let mut people: Vec<_> = (0..answers.len())
        .map(|at| (format!("p{at}"), (0..answers[0].len()).map(|item| cell(at, item)).collect()))
        .collect();
    people.sort();
    people
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn following_the_advice_gives_the_clean_data(
        mut answers in (3..7_usize).prop_flat_map(|items| vec(vec(any::<bool>(), items), 12..40)),
        faults in subsequence(&FAULTS[..], 1..=3),
    ) {
        // Every item gets both answers twice.
        (7..11).for_each(|person| answers[person].fill(person % 2 == 0));
        let text = spoil(&answers, &faults);
        let ends = follow(&text, &Options::new(), 5);
        prop_assert!(!ends.is_empty(), "no advice leads on from {:?}\n{}", read(&text, &Options::new()).err(), text);
        for (options, data) in ends {
            let mut found: Vec<_> = data.ids.clone().unwrap_or_default().into_iter().zip(patterns(&data)).collect();
            found.sort();
            prop_assert_eq!(found, clean(&answers, &faults, &options), "{:?}\n{}", options, text);
        }
    }
}

#[test]
fn an_answer_that_is_spelt_oddly_is_never_offered_as_missing() {
    for odd in ["0.5", "1*", "'1", "1 (guessed)", "yes"] {
        let text = CLEAN.replace("d,1", &format!("d,{odd}"));
        assert_refused(read(&text, &Options::new()), &["Correct", odd]);
        assert_eq!(follow(&text, &Options::new(), 1), []);
    }
    assert!(!sample("x\n1.5\n<0.01\n2\n").unwrap_err().to_string().contains("--missing"));
}

#[test]
fn true_and_false_with_zero_for_a_skip_offers_both_directions() {
    let ends = follow("a,b\n1,2\n2,2\n0,1\n2,1\n1,1\n", &Options::new(), 2);
    let found: Vec<String> = ends.iter().map(|(_, data)| patterns(data).join(" ")).collect();
    assert_eq!(found[..2], ["01 11 .0 10 00", "10 00 .1 01 11"]);
}

#[test]
fn leaving_out_every_column_is_never_offered() {
    let message = read("who+a+b\nx+1+0\ny+0+1\n", &Options::new()).unwrap_err().to_string();
    assert!(message.contains("leaves no item") && !message.contains("--exclude"), "{message}");
}

#[test]
fn spare_columns_that_could_pass_for_items_are_left_out_too() {
    let export = "id,began,Finished,smoker,q1,q2,q3\nx,Monday,1,0,1,0,1\ny,Friday,0,1,0,0,1\n";
    let ends: Vec<Dataset> = follow(export, &Options::new(), 1).into_iter().map(|(_, data)| data).collect();
    assert_eq!(ends, [data("id,q1,q2,q3\nx,1,0,1\ny,0,0,1\n")]);
}

//! Summaries of two arms, and correlations, from which each row's effect is worked out.

use stickbreak::{
    data::{
        Kind,
        laws::{Binomial, Law, Poisson},
        measure::{self, Measure},
    },
    flag::{ARMS, CELLS, CORRELATION, MEASURE, SAMPLE_SIZE},
    require,
};

use super::EffectColumns;
use crate::{CommonColumns, Result, Sheet, measurements::Measured, number::Numbers, phrase, refuse, sheet::plain};

/// What marks the first arm and the second in a column's name, before or after the name of the statistic.
const MARKS: [[&str; 2]; 12] = [
    ["1i", "2i"],
    ["1", "2"],
    ["1", "0"],
    ["e", "c"],
    ["t", "c"],
    ["ti", "ci"],
    ["trt", "ctrl"],
    ["exp", "ctrl"],
    ["treat", "control"],
    ["treatment", "control"],
    ["experimental", "control"],
    ["intervention", "control"],
];
/// Beside one of these, the only other arm is the treated one, whatever it is called.
const CONTROLS: [&str; 7] = ["control", "controls", "controlarm", "ctrl", "con", "placebo", "p"];
const EVENTS: &[&str] = &["events", "event", "cases", "deaths", "x", "e", "r"];
const SIZES: &[&str] = &["n", "total"];
const TIMES: &[&str] = &["t", "time", "persontime", "exposure"];
const MEANS: &[&str] = &["m", "mean"];
const DEVIATIONS: &[&str] = &["sd", "s"];
pub(super) const CORRELATIONS: [&str; 4] = ["ri", "cor", "correlation", "r"];
const SAMPLE_SIZES: [&str; 3] = ["ni", "n", "samplesize"];

/// What the columns hold. For two arms, all of the first arm's come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// Events and time at risk.
    Times,
    /// Those with an event and those without.
    Cells,
    /// Events and size.
    Totals,
    /// Mean, standard deviation and size.
    Means,
    /// A correlation and its sample size.
    Correlations,
}

impl Form {
    /// The measures that it gives, with the default first.
    fn measures(self) -> &'static [Measure] {
        match self {
            Self::Times => &[Measure::Irr],
            Self::Cells | Self::Totals => &[Measure::Or, Measure::Rr, Measure::Rd],
            Self::Means => &[Measure::Smd, Measure::Md],
            Self::Correlations => &[Measure::Zcor],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Times => "events and time at risk",
            Self::Cells => "those with and without an event",
            Self::Totals => "events and size",
            Self::Means => "mean, standard deviation and size",
            Self::Correlations => "correlations",
        }
    }
}

/// Columns of one form.
#[derive(Debug, Clone)]
pub(super) struct Summaries {
    form: Form,
    pub columns: Vec<usize>,
}

/// The column of correlations. In the tables of BUGS, `r` is a count instead.
fn correlation_column(sheet: &Sheet) -> Result<Option<usize>> {
    let is_count = |column: usize| {
        plain(sheet.name(column)) == "r"
            && sheet.cells(column).levels().filter_map(crate::number::lenient).all(|value| value.fract() == 0.0)
    };
    Ok(sheet.recognise(&CORRELATIONS)?.filter(|&column| !is_count(column)))
}

/// Every form whose columns the sheet has, under the names of metafor, meta, RevMan and the like.
pub(super) fn recognised(sheet: &Sheet) -> Vec<Summaries> {
    let names: Vec<String> = sheet.columns().map(|column| plain(sheet.name(column))).collect();
    let only = |is_it: &dyn Fn(&str) -> bool| match Vec::from_iter(sheet.columns().filter(|&at| is_it(&names[at])))[..]
    {
        [column] => Some(column),
        _ => None,
    };
    let exactly = |wanted: [&str; 4]| wanted.into_iter().map(|wanted| only(&|name| name == wanted)).collect();
    let of_arm = |mark: &str, statistic: &[&str]| {
        statistic.iter().find_map(|&word| {
            only(&|name| name.strip_suffix(mark) == Some(word) || name.strip_prefix(mark) == Some(word))
        })
    };
    let marked = |statistics: &[&[&str]]| {
        let arm = |mark: &str| statistics.iter().map(|statistic| of_arm(mark, statistic)).collect::<Option<Vec<_>>>();
        let beside_control = || {
            let control = CONTROLS.into_iter().find_map(arm)?;
            let words = names.iter().flat_map(|name| statistics[0].iter().map(move |word| (name, *word)));
            let marks = words.flat_map(|(name, word)| [name.strip_prefix(word), name.strip_suffix(word)]).flatten();
            let others = marks.filter(|mark| !mark.is_empty()).filter_map(arm).filter(|other| *other != control);
            let mut others: Vec<_> = others.collect();
            others.dedup();
            (others.len() == 1).then(|| [&others[0][..], &control].concat())
        };
        MARKS.iter().find_map(|[first, second]| Some([arm(first)?, arm(second)?].concat())).or_else(beside_control)
    };
    let cells: Option<Vec<usize>> = exactly(["ai", "bi", "ci", "di"]);
    let counts = (cells.or_else(|| exactly(["tpos", "tneg", "cpos", "cneg"])).map(|columns| (Form::Cells, columns)))
        .or_else(|| Some((Form::Totals, exactly(["ai", "n1i", "ci", "n2i"]).or_else(|| marked(&[EVENTS, SIZES]))?)));
    let correlation = correlation_column(sheet).ok().flatten().zip(sheet.recognise(&SAMPLE_SIZES).ok().flatten());
    let found = [
        marked(&[EVENTS, TIMES]).map(|columns| (Form::Times, columns)),
        counts,
        marked(&[MEANS, DEVIATIONS, SIZES]).map(|columns| (Form::Means, columns)),
        correlation.map(|(correlation, size)| (Form::Correlations, vec![correlation, size])),
    ];
    found.into_iter().flatten().map(|(form, columns)| Summaries { form, columns }).collect()
}

/// The columns that the user named, if any.
pub(super) fn named(sheet: &Sheet, given: &EffectColumns, measure: Option<Measure>) -> Result<Option<Summaries>> {
    let all = |names: &[String], flag| names.iter().map(|name| sheet.named(name, flag)).collect::<Result<Vec<_>>>();
    let (form, columns) = match (given.arms.len(), given.cells.len()) {
        (0, 0) if given.correlation.is_none() && given.sample_size.is_none() => return Ok(None),
        (0, 0) => {
            let correlation = sheet.find(given.correlation.as_deref(), CORRELATION, &CORRELATIONS)?;
            match correlation.zip(sheet.find(given.sample_size.as_deref(), SAMPLE_SIZE, &SAMPLE_SIZES)?) {
                Some((correlation, size)) => (Form::Correlations, vec![correlation, size]),
                None => refuse!("correlations need both {CORRELATION} and {SAMPLE_SIZE}"),
            }
        }
        (0, 4) => (Form::Cells, all(&given.cells, CELLS)?),
        (0, _) => refuse!("{CELLS} takes four columns: the treated with an event and without, and then the controls"),
        (4, 0) if measure == Some(Measure::Irr) => (Form::Times, all(&given.arms, ARMS)?),
        (4, 0) => (Form::Totals, all(&given.arms, ARMS)?),
        (6, 0) => (Form::Means, all(&given.arms, ARMS)?),
        _ => refuse!(
            "{ARMS} takes the treated arm's columns and then the control's: events and size, events and time, or mean, \
             standard deviation and size"
        ),
    };
    choose(vec![Summaries { form, columns }], measure)?.map_or_else(
        || refuse!("{} give {}", form.description(), phrase::choice(form.measures().iter().map(|&it| usage(it)))),
        |found| Ok(Some(found)),
    )
}

fn usage(measure: Measure) -> stickbreak::message::Usage {
    MEASURE.text(format!("{measure:?}").to_lowercase())
}

/// The one that gives this measure, or else the only one.
pub(super) fn choose(mut found: Vec<Summaries>, measure: Option<Measure>) -> Result<Option<Summaries>> {
    found.retain(|summaries| measure.is_none_or(|measure| summaries.form.measures().contains(&measure)));
    require!(
        found.len() < 2,
        "the table has both {}, and {}; choose with {}",
        found[0].form.description(),
        found[1].form.description(),
        phrase::choice(found.iter().map(|summaries| usage(summaries.form.measures()[0])))
    );
    Ok(found.pop())
}

/// What one row comes to.
enum Outcome {
    /// The numbers of its law, and its known offset.
    Effect(Vec<f64>, f64),
    /// Why it says nothing of the effect.
    Silent(&'static str),
}

const EMPTY_ARM: &str = "an empty arm";
const NO_EVENTS: &str = "no events in either arm, which says nothing of a ratio";

/// The position of a number, and what is wrong with it.
type Fault = (usize, &'static str);

fn outcome(form: Form, measure: Measure, row: &[f64]) -> Result<Outcome, Fault> {
    let estimate = |pair: [f64; 2]| Ok(Outcome::Effect(pair.to_vec(), 0.0));
    let each_arm = |fault: &dyn Fn(&[f64]) -> Option<Fault>| {
        let half = row.len() / 2;
        let found =
            [0, half].into_iter().find_map(|start| fault(&row[start..][..half]).map(|(at, why)| (start + at, why)));
        found.map_or(Ok(()), Err)
    };
    match form {
        Form::Times => {
            each_arm(&|arm| Poisson.fault(arm).filter(|_| arm != [0.0, 0.0]))?;
            Ok(match row[0] + row[2] {
                _ if row[1] == 0.0 || row[3] == 0.0 => Outcome::Silent("no time at risk in an arm"),
                0.0 => Outcome::Silent(NO_EVENTS),
                events => Outcome::Effect(vec![row[0], events], (row[1] / row[3]).ln()),
            })
        }
        Form::Cells | Form::Totals => {
            let cells = if form == Form::Cells {
                each_arm(&|arm| (0..2).find_map(|at| Some((at, Poisson.fault(&[arm[at], 1.0])?.1))))?;
                [row[0], row[1], row[2], row[3]]
            } else {
                each_arm(&|arm| Binomial.fault(arm).filter(|_| arm != [0.0, 0.0]))?;
                [row[0], row[1] - row[0], row[2], row[3] - row[2]]
            };
            match (cells, measure) {
                ([0.0, 0.0, ..] | [.., 0.0, 0.0], _) => Ok(Outcome::Silent(EMPTY_ARM)),
                (_, Measure::Rd) => estimate(measure::risk_difference(cells)),
                ([0.0, _, 0.0, _], _) => Ok(Outcome::Silent(NO_EVENTS)),
                (_, Measure::Rr) => estimate(measure::log_risk_ratio(cells)),
                ([_, 0.0, _, 0.0], _) => {
                    Ok(Outcome::Silent("an event for everyone, which says nothing of an odds ratio"))
                }
                _ => Ok(Outcome::Effect(cells.to_vec(), 0.0)),
            }
        }
        Form::Means if row[2] == 0.0 || row[5] == 0.0 => Ok(Outcome::Silent(EMPTY_ARM)),
        Form::Means => {
            each_arm(&|arm| match *arm {
                [mean, ..] if !mean.is_finite() => Some((0, "must be a finite number")),
                [_, sd, _] if !(0.0..=1e100).contains(&sd) => {
                    Some((1, "is a standard deviation, so it cannot be negative"))
                }
                [.., size] if !(1.0..=1e15).contains(&size) => {
                    Some((2, "is the size of an arm, so it must be 1 or more"))
                }
                _ => None,
            })?;
            let arms = std::array::from_fn(|at| row[at]);
            match measure {
                _ if row[1] == 0.0 && row[4] == 0.0 => Err((1, "must be above zero in one arm at least")),
                Measure::Md => estimate(measure::mean_difference(arms)),
                _ if row[2] + row[5] < 4.0 => Err((2, "is too few: a standardised difference needs four in all")),
                _ => estimate(measure::hedges_g(arms)),
            }
        }
        Form::Correlations if row[0].abs() >= 1.0 => Err((0, "is a correlation, so it must lie between -1 and 1")),
        Form::Correlations if row[1] <= 3.0 => Err((1, "is too few: Fisher's z needs a sample of more than 3")),
        Form::Correlations => estimate(measure::fisher_z([row[0], row[1]])),
    }
}

/// The rows whose counts are the sums of those of the two or more rows that follow, or that come just before.
fn subtotals(form: Form, columns: &[Vec<f64>]) -> Vec<usize> {
    /// In a longer table the search would be slow, and sums would match by chance.
    const MOST_ROWS: usize = 2_000;
    let rows = columns[0].len();
    let is_sum = |row: usize, others: &mut dyn Iterator<Item = usize>| {
        let mut left: Vec<f64> = columns.iter().map(|column| column[row]).collect();
        let mut steps = others.map(|other| {
            left.iter_mut().zip(columns).for_each(|(left, column)| *left -= column[other]);
            (left.iter().all(|&left| left == 0.0), left.iter().all(|&left| left >= 0.0))
        });
        let stop = steps.by_ref().enumerate().find(|(_, (is_spent, is_open))| *is_spent || !is_open);
        stop.is_some_and(|(passed, (is_spent, _))| is_spent && passed > 0)
    };
    // Small or round numbers can add up by chance.
    let is_telling = |row: usize| columns.iter().all(|column| column[row] >= 5.0) && columns[1][row] != columns[3][row];
    let is_counts = matches!(form, Form::Cells | Form::Totals | Form::Times) && rows <= MOST_ROWS;
    let candidates = (0..rows).filter(|&row| is_counts && is_telling(row));
    candidates.filter(|&row| is_sum(row, &mut (row + 1..rows)) || is_sum(row, &mut (0..row).rev())).collect()
}

impl Summaries {
    pub(super) fn read(self, sheet: &Sheet, options: &CommonColumns, measure: Option<Measure>) -> Result<Measured> {
        let (Self { form, columns }, measure) = (&self, measure.unwrap_or(self.form.measures()[0]));
        let numbers = Numbers::new(sheet, columns, options);
        let values: Vec<Vec<f64>> = columns.iter().map(|&column| numbers.column(column)).collect::<Result<_>>()?;
        if let Some(&row) = subtotals(*form, &values).first() {
            refuse!("{}, {}, holds the totals of the rows beside it; remove it", sheet.place(row), sheet.opening(row));
        }
        let (kind, width) = match measure {
            Measure::Or => (Kind::Tables, 4),
            Measure::Irr => (Kind::Binomial, 2),
            _ => (Kind::Estimates, 2),
        };
        let mut measured = Measured::new(kind, columns.clone(), Vec::new(), self.fact(sheet, measure));
        let mut offsets = vec![0.0; sheet.rows()];
        for (row, offset) in offsets.iter_mut().enumerate() {
            let given: Vec<f64> = values.iter().map(|column| column[row]).collect();
            match given.iter().all(|value| !value.is_nan()).then(|| outcome(*form, measure, &given)) {
                Some(Err((at, reason))) => refuse!("{}, which {reason}", sheet.cite(columns[at], row)),
                Some(Ok(Outcome::Effect(numbers, known))) => {
                    measured.numbers.extend(numbers);
                    *offset = known;
                }
                Some(Ok(Outcome::Silent(reason))) => drop(measured.silent.insert(row, reason)),
                None => {}
            }
            measured.numbers.resize((row + 1) * width, f64::NAN);
        }
        (measured.measure, measured.offsets) = (Some(measure), (measure == Measure::Irr).then_some(offsets));
        Ok(measured)
    }

    fn fact(&self, sheet: &Sheet, measure: Measure) -> String {
        let names = |columns: &[usize]| phrase::list(columns.iter().map(|&column| sheet.name(column)), 3);
        let (first, second) = self.columns.split_at(self.columns.len() / 2);
        let (first, second) = (names(first), names(second));
        let method = match measure {
            Measure::Rr | Measure::Rd => " A table with an empty cell gains a half in every cell.",
            _ => "",
        };
        match self.form {
            Form::Correlations => format!("Correlations: {first}, pooled as Fisher's z. Sample sizes: {second}."),
            form => format!(
                "{} of {first} against {second} ({}).{method}",
                stickbreak::words::capitalised(measure.names()[0][1]),
                form.description()
            ),
        }
    }
}

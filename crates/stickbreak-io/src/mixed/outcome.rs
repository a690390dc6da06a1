//! The outcome of a mixed model.

use stickbreak::{
    data::{
        Dataset, Kind, Observations, OutcomeFamily,
        formula::{Outcome, Treatment, Variable},
    },
    flag::{FAMILY, FORMULA, MISSING},
    message, require,
    words::counted,
};

use crate::{
    Account, CommonColumns, Result, Sheet,
    measurements::suspected_code,
    number::Numbers,
    phrase, refuse,
    structure::{Labels, is_numeric},
};

/// A column's position and its numbers after any log, with NaN where it has none.
pub(super) fn numbers(sheet: &Sheet, options: &CommonColumns, variable: &Variable) -> Result<(usize, Vec<f64>)> {
    let column = sheet.named(&variable.column, FORMULA)?;
    let mut values = Numbers::new(sheet, &sheet.columns().collect::<Vec<_>>(), options).column(column)?;
    if variable.treatment == Treatment::Log {
        values.iter_mut().filter(|value| !value.is_nan()).for_each(|value| *value = value.max(0.0).ln());
    }
    Ok((column, values))
}

/// Those numbers in some rows, where each must be finite.
pub(super) fn finite(sheet: &Sheet, column: usize, values: &[f64], rows: &[usize]) -> Result<Vec<f64>> {
    if let Some(&row) = rows.iter().find(|&&row| values[row].abs() > 1e100) {
        refuse!("{}, which is not finite, or has no finite log", sheet.cite(column, row));
    }
    Ok(rows.iter().map(|&row| values[row]).collect())
}

enum Form<'a> {
    /// There is none: the rows are to be predicted.
    Absent,
    Numbers(Vec<f64>),
    /// The second level is the event. A fit has fixed the levels, if they are given.
    Levels(Labels<'a>, Option<&'a [String]>),
    /// Events, with trials or else with failures.
    Counts {
        numbers: [Vec<f64>; 2],
        has_trials: bool,
    },
}

/// The outcome in every row of a sheet.
pub(super) struct Outcomes<'a> {
    pub kind: Kind,
    pub columns: Vec<usize>,
    form: Form<'a>,
    /// Whether the family is only the default.
    is_assumed: bool,
}

impl<'a> Outcomes<'a> {
    pub fn none(kind: Kind) -> Self {
        Self { kind, columns: Vec::new(), form: Form::Absent, is_assumed: false }
    }

    pub fn read(
        sheet: &'a Sheet,
        options: &CommonColumns,
        outcome: &Outcome,
        family: Option<OutcomeFamily>,
    ) -> Result<Self> {
        let found = Self::of_kind(sheet, options, outcome, family.unwrap_or_default().kind(), None)?;
        Ok(Self { is_assumed: family.is_none(), ..found })
    }

    pub fn read_as(sheet: &'a Sheet, options: &CommonColumns, outcome: &Outcome, fitted: &'a Dataset) -> Result<Self> {
        let levels = fitted.structure.mixed.as_ref().and_then(|mixed| mixed.outcome_levels.as_deref());
        Self::of_kind(sheet, options, outcome, fitted.kind(), levels)
    }

    fn of_kind(
        sheet: &'a Sheet,
        options: &CommonColumns,
        outcome: &Outcome,
        kind: Kind,
        levels: Option<&'a [String]>,
    ) -> Result<Self> {
        let binomial = FAMILY.text("binomial");
        let (columns, form) = match outcome {
            Outcome::Column(variable) => {
                let column = sheet.named(&variable.column, FORMULA)?;
                require!(
                    variable.treatment != Treatment::Log || kind == Kind::Values,
                    "only a Gaussian outcome can be a log; counts have their link already"
                );
                let is_factor = variable.treatment == Treatment::Factor || !is_numeric(sheet, column, options);
                let is_binary = kind == Kind::Binomial;
                require!(
                    is_binary
                        || variable.treatment != Treatment::Factor
                            && (!is_factor || sheet.cells(column).levels().len() > 3),
                    "the outcome {} is a factor; if it has two levels, add {binomial}",
                    sheet.name(column)
                );
                match is_binary && (is_factor || levels.is_some()) {
                    true => (vec![column], Form::Levels(Labels::levels(sheet, column, options), levels)),
                    false => (vec![column], Form::Numbers(numbers(sheet, options, variable)?.1)),
                }
            }
            Outcome::EventsAndFailures(names) | Outcome::EventsAndTrials(names) => {
                require!(kind == Kind::Binomial, "an outcome in cbind() needs {binomial}");
                let variable = |name: &String| Variable { column: name.clone(), treatment: Treatment::AsItIs };
                let [events, rest] = names.each_ref().map(|name| numbers(sheet, options, &variable(name)));
                let (events, rest, has_trials) = (events?, rest?, matches!(outcome, Outcome::EventsAndTrials(_)));
                (vec![events.0, rest.0], Form::Counts { numbers: [events.1, rest.1], has_trials })
            }
        };
        Ok(Self { kind, columns, form, is_assumed: false })
    }

    /// The column in which a row has no value.
    pub fn lacking(&self, row: usize) -> Option<usize> {
        let place = match &self.form {
            Form::Absent => None,
            Form::Numbers(values) => values[row].is_nan().then_some(0),
            Form::Levels(labels, _) => labels.lacks(row).then_some(0),
            Form::Counts { numbers, .. } => numbers.iter().position(|values| values[row].is_nan()),
        };
        place.map(|place| self.columns[place])
    }

    /// The outcomes of these rows, the levels of a factor, and the rows again without any that have no trials.
    pub fn observe(
        &self,
        sheet: &Sheet,
        mut rows: Vec<usize>,
        account: &mut Account,
    ) -> Result<(Observations, Option<Vec<String>>, Vec<usize>)> {
        let (mut levels, name) = (None, self.columns.first().map_or("", |&column| sheet.name(column)));
        let single = |values: Vec<f64>| match self.kind {
            Kind::Values => values,
            _ => values.into_iter().flat_map(|value| [value, 1.0]).collect(),
        };
        let numbers = match &self.form {
            Form::Absent => single(vec![0.0; rows.len()]),
            Form::Numbers(values) => {
                let values = finite(sheet, self.columns[0], values, &rows)?;
                let other = values.iter().position(|&value| value != 0.0 && value != 1.0);
                if let (Some(place), Kind::Binomial) = (other, self.kind) {
                    refuse!(
                        "{}, but a binomial outcome is 0 or 1. For two other codes write factor({name}), for counts \
                         cbind(events, failures), and for a code that means no value add {MISSING}",
                        sheet.cite(self.columns[0], rows[place])
                    );
                }
                account.cautions.extend((other.is_none() && self.is_assumed).then(|| {
                    message!(
                        "{name} is always 0 or 1, and was taken as Gaussian. For log odds, add {}.",
                        FAMILY.text("binomial")
                    )
                }));
                account.cautions.extend(suspected_code(name, values.iter().copied()));
                single(values)
            }
            Form::Levels(labels, fitted) => {
                let factor = fitted.map_or_else(|| labels.factor(&rows), |levels| labels.factor_as(&rows, levels))?;
                let [none, event] = &factor.levels[..] else {
                    let all = phrase::list(&factor.levels, 10);
                    refuse!("a binary outcome needs two levels, but {name} has {}: {all}", factor.levels.len())
                };
                account.facts.push(format!("In {name}, the event is {event}, against {none}."));
                levels = Some(factor.levels);
                single(factor.codes.into_iter().map(f64::from).collect())
            }
            Form::Counts { numbers: [events, rest], has_trials } => {
                let empty: Vec<_> = rows.extract_if(.., |row| events[*row] == 0.0 && rest[*row] == 0.0).collect();
                require!(!rows.is_empty(), "no row has any trials");
                account.cautions.extend((!empty.is_empty()).then(|| {
                    let places = phrase::list(empty.iter().map(|&row| sheet.place(row)), 20);
                    message!("Left out {} with no trials: {places}.", counted(empty.len(), "row"))
                }));
                if let Some(&row) = rows.iter().find(|&&row| rest[row] < 0.0) {
                    refuse!("{}, which must be a whole number, zero or more", sheet.cite(self.columns[1], row));
                }
                rows.iter()
                    .flat_map(|&row| [events[row], rest[row] + if *has_trials { 0.0 } else { events[row] }])
                    .collect()
            }
        };
        let observations = self.kind.observe(&numbers).expect("an outcome is not a test");
        for (place, &row) in rows.iter().enumerate() {
            if let Some((position, reason)) = observations.fault(place) {
                refuse!("{}, which {reason}", sheet.cite(self.columns[position.min(self.columns.len() - 1)], row));
            }
        }
        Ok((observations, levels, rows))
    }
}

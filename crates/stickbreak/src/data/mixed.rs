//! What makes nested rows a mixed model.

use serde::{Deserialize, Serialize};

use super::laws::Words;
use super::{Coding, Covariates, Dataset, Kind, Predictor};
use crate::{Result, require};

/// The name of the coefficient that all units share where a slope varies and the intercept does not.
const INTERCEPT: &str = "intercept";

/// The law of a mixed model's outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum OutcomeFamily {
    /// Normal about the predictor
    #[default]
    Gaussian,
    /// Events out of trials, or a binary outcome; the predictor is the log odds
    Binomial,
    /// Counts; the predictor is the log rate
    Poisson,
}

impl OutcomeFamily {
    /// The kind of its rows.
    pub fn kind(self) -> Kind {
        match self {
            Self::Gaussian => Kind::Values,
            Self::Binomial => Kind::Binomial,
            Self::Poisson => Kind::Poisson,
        }
    }
}

/// A unit's latent value is then its own term alone, and counts have no residual spread.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mixed {
    /// The formula, as it was given.
    pub formula: String,
    /// The labels of no event and of an event, where the outcome was a factor.
    pub outcome_levels: Option<Vec<String>>,
    /// The slope that varies by unit. With none, the intercept does.
    pub slope: Option<Slope>,
    /// The arms, if each has its own residual spread.
    pub arms: Option<Arms>,
}

/// A covariate whose coefficient is the unit's latent value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slope {
    /// The coding of all fixed terms, this one among them.
    pub coding: Coding,
    /// Its position among those predictors.
    pub position: usize,
    /// Whether each unit has a fixed intercept of its own. If not, the first covariate is an intercept for all.
    pub has_unit_intercepts: bool,
    /// Its value in each row.
    #[serde(skip)]
    pub values: Vec<f64>,
}

/// The levels of a column, row by row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Arms {
    /// The column's name.
    pub column: String,
    /// The labels, in their order.
    pub levels: Vec<String>,
    /// Each row's position among them.
    #[serde(skip)]
    pub codes: Vec<u32>,
}

impl Slope {
    /// Parts a design into the slope at this position and the other covariates, if there are any.
    pub fn take(design: Covariates, position: usize, has_unit_intercepts: bool) -> (Self, Option<Covariates>) {
        let (mut others, rows) = (design.coding.clone(), || design.values.chunks_exact(design.width()));
        others.predictors.remove(position);
        if !has_unit_intercepts {
            others.predictors.insert(0, Predictor { name: INTERCEPT.into(), parts: Vec::new() });
        }
        let ones = &[1.0][usize::from(has_unit_intercepts)..];
        let rest = rows().flat_map(|row| ones.iter().chain(&row[..position]).chain(&row[position + 1..])).copied();
        let others = Some(Covariates { coding: others, values: rest.collect() }).filter(|others| others.width() > 0);
        let values = rows().map(|row| row[position]).collect();
        (Self { coding: design.coding, position, has_unit_intercepts, values }, others)
    }

    /// The predictor.
    pub fn predictor(&self) -> &Predictor {
        &self.coding.predictors[self.position]
    }
}

impl Mixed {
    pub(super) fn subset(&self, rows: &[usize]) -> Self {
        let slope = |slope: &Slope| Slope {
            coding: slope.coding.clone(),
            values: rows.iter().map(|&row| slope.values[row]).collect(),
            ..*slope
        };
        let arms = |Arms { column, levels, codes }: &Arms| Arms {
            column: column.clone(),
            levels: levels.clone(),
            codes: rows.iter().map(|&row| codes[row]).collect(),
        };
        Self {
            formula: self.formula.clone(),
            outcome_levels: self.outcome_levels.clone(),
            slope: self.slope.as_ref().map(slope),
            arms: self.arms.as_ref().map(arms),
        }
    }

    /// The same without its rows.
    pub fn outline(&self) -> Self {
        self.subset(&[])
    }

    pub(super) fn check(&self, data: &Dataset) -> Result<()> {
        let (rows, structure) = (data.observations.rows(), &data.structure);
        let has_family = matches!(data.kind(), Kind::Values | Kind::Binomial | Kind::Poisson);
        require!(
            has_family && structure.nesting.is_some() && structure.groups.is_none(),
            "a mixed model needs values or counts that are nested in units, with no groups"
        );
        if let Some(Arms { levels, codes, .. }) = &self.arms {
            require!(data.kind() == Kind::Values, "only a Gaussian outcome has a residual spread for each arm");
            let is_whole = codes.len() == rows && codes.iter().all(|&code| (code as usize) < levels.len());
            require!(is_whole, "each row must have one arm");
        }
        let Some(slope) = &self.slope else { return Ok(()) };
        let is_sound = slope.values.len() == rows && slope.values.iter().all(|value| value.abs() <= 1e100);
        require!(is_sound && slope.position < slope.coding.predictors.len(), "each row must have a finite slope");
        let has_two_arms = |unit: usize| {
            let mut values: Vec<_> = data.rows_of(unit).map(|row| slope.values[row]).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            values.len() <= 2
        };
        require!(
            !slope.has_unit_intercepts || data.kind() != Kind::Binomial || (0..data.units()).all(has_two_arms),
            "with a binomial outcome and an intercept for each unit, {} may have only two values in a unit, as a \
             treatment has. Leave the units' intercepts out, or let the intercept vary instead",
            slope.predictor().name
        );
        Ok(())
    }

    pub(super) fn words(&self, kind: Kind) -> Words {
        let [theta, thetas] = if self.slope.is_some() { ["slope", "slopes"] } else { ["intercept", "intercepts"] };
        let (title, likelihood) = match kind {
            Kind::Binomial => ("Logistic mixed model", "the events were binomial given the log odds"),
            Kind::Poisson => ("Poisson mixed model", "the counts were Poisson given the log rate"),
            _ => ("Linear mixed model", "the outcome was normal about its predictor"),
        };
        let scale = match (kind, &self.slope) {
            (Kind::Binomial, Some(_)) => "log odds ratio",
            (Kind::Poisson, Some(_)) => "log rate ratio",
            _ => kind.words().scale,
        };
        Words { title, row: "row", of_rows: "of a mixed model", theta, thetas, scale, likelihood }
    }
}

impl Dataset {
    /// The slope that varies by unit, if one does.
    pub fn slope(&self) -> Option<&Slope> {
        self.structure.mixed.as_ref()?.slope.as_ref()
    }

    /// What multiplies the unit's latent value in a row's predictor.
    pub fn loading_of(&self, row: usize) -> f64 {
        self.slope().map_or(1.0, |slope| slope.values[row])
    }

    /// Whether each unit has a fixed intercept, beside its latent value.
    pub fn has_unit_intercepts(&self) -> bool {
        self.slope().is_some_and(|slope| slope.has_unit_intercepts)
    }

    /// The arms, if each has its own residual spread.
    pub fn arms(&self) -> Option<&Arms> {
        self.structure.mixed.as_ref()?.arms.as_ref()
    }

    /// The position of a row's arm; 0 where there are no arms.
    pub fn arm_of(&self, row: usize) -> usize {
        self.arms().map_or(0, |arms| arms.codes[row] as usize)
    }
}

//! Simulated tests and trials with their truth, losses against that truth, and whole studies.

mod assessment;
mod loss;
mod people;
mod shape;
pub mod study;
mod test;
mod trial;

use serde::{Deserialize, Serialize};

pub use loss::{ESTIMATORS, LOSSES, losses};
pub use shape::Shape;
pub use test::{ReliabilityBy, Test};
pub use trial::Trial;

use crate::data::{Dataset, OutcomeFamily};
use crate::options::ItemModel;
use crate::table::Table;
use crate::{
    Result,
    flag::{CATEGORIES, FAMILY, INFORMATIVENESS, ITEMS, MEAN, MODEL, RELIABILITY, SITE_SIZE, SIZE_CV, SPREAD, UNITS},
    limits, require,
};

/// Keys of the random streams. Each part has its own, so that changing one leaves the others as they were.
const VALUES: u64 = 0;
const INSTRUMENT: u64 = 1;
const NOISE: u64 = 2;

/// What is simulated, named after the command that fits it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// People's answers to a test
    #[default]
    Irt,
    /// The estimated effects at the sites of a trial
    Effects,
    /// The people at the sites of a trial, a row each
    Mixed,
}

/// Everything that decides a simulated data set, apart from the seed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Design {
    /// What to simulate
    #[cfg_attr(feature = "clap", arg(value_enum, default_value_t))]
    pub kind: Kind,
    /// People or sites (default: 500 people, or 50 sites)
    #[cfg_attr(feature = "clap", arg(long, value_name = "J"))]
    pub units: Option<usize>,
    /// The population: normal, skewed, skewed-left, bimodal, trimodal, heavy-tailed, uniform, floor, ceiling, or
    /// mixture:WEIGHT,MEAN,VARIANCE/WEIGHT,MEAN,VARIANCE/...
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    pub shape: Shape,
    /// The item model (default: rasch)
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true, help_heading = "A test"))]
    pub model: Option<ItemModel>,
    /// The test's length (default: what the reliability needs, or 25)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test", value_name = "COUNT"))]
    pub items: Option<usize>,
    /// Categories of each item, in the ordinal models (default: 4)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test", value_name = "COUNT"))]
    pub categories: Option<usize>,
    /// The reliability to reach, by the length and a common factor on the slopes
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test"))]
    pub reliability: Option<f64>,
    /// Its definition (default: error)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test"))]
    pub reliability_by: Option<ReliabilityBy>,
    /// Make two groups: a standard normal one, and one of the given shape that lies this much higher
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test", allow_negative_numbers = true))]
    pub gap: Option<f64>,
    /// Add a standard normal covariate with this coefficient
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test", allow_negative_numbers = true))]
    pub coefficient: Option<f64>,
    /// Make every fifth item this many logits harder in the second group
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A test", allow_negative_numbers = true))]
    pub shift: Option<f64>,
    /// The mean effect (default: 0, or a given mixture's own)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial", allow_negative_numbers = true))]
    pub mean: Option<f64>,
    /// The standard deviation of the effects (default: 0.25, or a given mixture's own)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial"))]
    pub spread: Option<f64>,
    /// The mean number of people at a site (default: 80)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial"))]
    pub site_size: Option<f64>,
    /// The coefficient of variation of the sites' sizes (default: 0.5)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial"))]
    pub size_cv: Option<f64>,
    /// The informativeness index to reach, by the spread or, if that is given, by the sites' sizes
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial"))]
    pub informativeness: Option<f64>,
    /// For mixed, the law of the outcome (default: gaussian)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "A trial"))]
    pub family: Option<OutcomeFamily>,
}

/// What the units were measured with.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Instrument {
    /// A test.
    Test(Test),
    /// A trial.
    Trial(Trial),
}

/// A data set and the truth behind it.
#[derive(Debug, Clone, PartialEq)]
pub struct Simulation {
    /// What a fit may see.
    pub data: Dataset,
    /// Each unit's latent value.
    pub truth: Vec<f64>,
    /// The items, or the sites.
    pub instrument: Instrument,
}

impl Design {
    /// The number of units.
    pub fn units(&self) -> usize {
        self.units.unwrap_or(if self.kind == Kind::Irt { 500 } else { 50 })
    }

    /// Refuses a design that is wrong whatever the seed.
    pub fn check(&self) -> Result<()> {
        require!((1..=limits::UNITS).contains(&self.units()), "{UNITS} must lie from 1 to {}", limits::UNITS);
        let trial = [self.mean, self.spread, self.site_size, self.size_cv, self.informativeness];
        let of_test = [
            self.model.is_some(),
            self.items.or(self.categories).is_some(),
            self.reliability.is_some(),
            self.reliability_by.is_some(),
        ];
        require!(self.family.is_none() || self.kind == Kind::Mixed, "{FAMILY} is for mixed only");
        match self.kind {
            Kind::Irt => {
                require!(
                    trial == [None; 5],
                    "{MEAN}, {SPREAD}, {SITE_SIZE}, {SIZE_CV} and {INFORMATIVENESS} are for a trial, not irt"
                );
                assessment::check(self)?;
                test::check(self)
            }
            Kind::Effects | Kind::Mixed => {
                require!(
                    of_test == [false; 4],
                    "{MODEL}, {ITEMS}, {CATEGORIES} and {RELIABILITY} are for irt, not a trial"
                );
                require!(
                    [self.gap, self.coefficient, self.shift] == [None; 3],
                    "a gap, a coefficient and a shift are for irt, not a trial"
                );
                trial::check(self)
            }
        }
    }

    /// Draws a data set.
    pub fn simulate(&self, seed: u64) -> Result<Simulation> {
        self.check()?;
        let random = &mut crate::numerics::random::stream(seed, &[VALUES]);
        let values = (0..self.units()).map(|_| self.shape.draw(random)).collect();
        match self.kind {
            Kind::Irt => test::simulate(self, values, seed),
            Kind::Effects | Kind::Mixed => trial::simulate(self, values, seed),
        }
    }
}

impl Simulation {
    fn ids(&self) -> Table {
        Table::default().with_counts("id", 1..=self.truth.len())
    }

    /// The data as the commands read them: `id` and the items; `id, yi, vi`; or `site, treated, pretest, y`.
    pub fn data_table(&self) -> Table {
        use crate::data::Observations::{Estimates, Responses};
        match &self.data.observations {
            Responses(responses) => responses.items().iter().enumerate().fold(
                assessment::with_columns(self.ids(), &self.data.structure),
                |table, (item, label)| {
                    table.with_counts(&label.name, responses.people().map(|answers| answers[item].category.into()))
                },
            ),
            Estimates(pairs) => self
                .ids()
                .with_numbers("yi", pairs.iter().map(|pair| pair[0]))
                .with_numbers("vi", pairs.iter().map(|pair| pair[1])),
            _ => people::table(&self.data),
        }
    }

    /// Each unit's `theta`; then that on the scale of the items for a test, or the site's `size`.
    pub fn truth_table(&self) -> Table {
        let table = self.ids().with_numbers("theta", self.truth.iter().copied());
        match &self.instrument {
            Instrument::Test(test) => {
                table.with_numbers("theta_as_fitted", self.truth.iter().map(|theta| theta * test.factor))
            }
            Instrument::Trial(trial) => table.with_counts("size", trial.sizes.iter().copied()),
        }
    }
}

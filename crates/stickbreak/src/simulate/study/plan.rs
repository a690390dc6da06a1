//! A study's plan, and the tasks that it comes to.

use std::collections::BTreeMap;

use rand::RngExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Task, settings::read};
use crate::numerics::random::stream;
use crate::options::{Family, FitOptions};
use crate::simulate::Design;
use crate::{Error, Result, limits, message, require};

type Settings = Map<String, Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    seed: u64,
    replications: usize,
    design: Value,
    #[serde(default)]
    fit: Settings,
    priors: Settings,
    baseline: Option<String>,
}

/// Designs, priors and replications, all to be crossed.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The seed from which every task's seeds follow.
    pub seed: u64,
    /// Data sets per design.
    pub replications: usize,
    /// The designs.
    pub designs: Vec<Design>,
    /// The settings of the designs that the plan names, in its order.
    pub factors: Vec<String>,
    /// The ways to fit each data set, by name.
    pub priors: Vec<(String, FitOptions)>,
    /// The position of the prior that the others are compared with.
    pub baseline: usize,
}

/// Reads options, and refuses a name that is none of them.
fn options<T: Default + Serialize + DeserializeOwned>(settings: &Settings, place: &str) -> Result<T> {
    let known = json!(T::default());
    for (name, value) in settings {
        require!(known.get(name).is_some(), "the plan's {place} has no setting named {name}");
        read::<T>(&json!({name: value}))
            .map_err(|cause| Error::Invalid(message!("{name} in the plan's {place} is wrong: {cause}")))?;
    }
    read(&json!(settings)).map_err(|cause| Error::Invalid(message!("the plan's {place} is wrong: {cause}")))
}

fn table<'a>(value: &'a Value, place: &str) -> Result<&'a Settings> {
    value.as_object().ok_or_else(|| Error::Invalid(message!("the plan's {place} must be a table of settings")))
}

fn levels(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Every combination of the levels, with the last setting changing fastest.
fn crossed(settings: &Settings) -> Result<Vec<Settings>> {
    settings.iter().try_fold(vec![Settings::new()], |cells, (name, value)| {
        require!(!levels(value).is_empty(), "{name} in the plan's design is an empty list");
        require!(
            cells.len() * levels(value).len() <= limits::STUDY_FITS,
            "a study may have {} fits",
            limits::STUDY_FITS
        );
        let with =
            |cell: &Settings, level: &Value| cell.clone().into_iter().chain([(name.clone(), level.clone())]).collect();
        Ok(cells.iter().flat_map(|cell| levels(value).iter().map(move |level| with(cell, level))).collect())
    })
}

/// A number that stands for a set of options, whatever their order and however their numbers were typed.
fn fingerprint<T: Default + Serialize>(options: &T) -> u64 {
    let (given, usual) = (json!(options), json!(T::default()));
    let changed: BTreeMap<_, _> =
        given.as_object().into_iter().flatten().filter(|(name, value)| usual[name] != **value).collect();
    stream(0, &json!(changed).to_string().bytes().map(u64::from).collect::<Vec<_>>()).random()
}

impl Plan {
    /// Reads a plan from the tables of its file.
    pub fn new(tables: &Value) -> Result<Self> {
        let written =
            read::<Written>(tables).map_err(|cause| Error::Invalid(message!("the plan is wrong: {cause}")))?;
        let Written { seed, replications, .. } = written;
        require!(replications > 0 && !written.priors.is_empty(), "a plan needs at least one replication and one prior");
        let (mut designs, mut factors) = (Vec::<Design>::new(), Vec::new());
        for settings in levels(&written.design) {
            let settings = table(settings, "design")?;
            factors.extend(settings.keys().filter(|name| !factors.contains(*name)).cloned().collect::<Vec<_>>());
            let cells = crossed(settings)?;
            let fits = (designs.len() + cells.len()).saturating_mul(replications).saturating_mul(written.priors.len());
            require!(
                fits <= limits::STUDY_FITS,
                "the plan has {fits} fits or more; the limit is {}",
                limits::STUDY_FITS
            );
            for cell in cells {
                let design: Design = options(&cell, "design")?;
                design
                    .check()
                    .map_err(|cause| Error::Invalid(message!("the design {} is wrong: {cause}", json!(cell))))?;
                designs.push(design);
            }
        }
        let distinct: std::collections::HashSet<_> = designs.iter().map(fingerprint).collect();
        require!(!designs.is_empty(), "the plan has no design");
        require!(distinct.len() == designs.len(), "the plan lists one design twice");
        let mut priors = Vec::<(String, FitOptions)>::new();
        for (name, own) in &written.priors {
            let place = format!("prior {name}");
            let settings: Settings = written.fit.clone().into_iter().chain(table(own, &place)?.clone()).collect();
            for taken in ["seed", "threads", "model", "prior_used"] {
                require!(
                    !settings.contains_key(taken),
                    "{taken} cannot be set for the fits of a plan: the study decides it"
                );
            }
            let options = options(&settings, &place)?;
            require!(priors.iter().all(|other| other.1 != options), "the plan's {place} repeats an earlier one");
            priors.push((name.clone(), options));
        }
        let baseline = match written.baseline {
            Some(wanted) => priors.iter().position(|(name, _)| *name == wanted),
            None => priors.iter().position(|(_, options)| options.population.population == Family::Normal).or(Some(0)),
        };
        let baseline = baseline.ok_or_else(|| Error::Invalid("the plan's baseline is none of its priors".into()))?;
        Ok(Self { seed, replications, designs, factors, priors, baseline })
    }

    /// The number of fits.
    pub fn fits(&self) -> usize {
        self.designs.len() * self.replications * self.priors.len()
    }

    /// The design, the replication and the prior of the task at a position, each counted from 0.
    pub(super) fn place(&self, position: usize) -> [usize; 3] {
        let data_set = position / self.priors.len();
        [data_set / self.replications, data_set % self.replications, position % self.priors.len()]
    }

    /// The task at a position below [`Plan::fits`]. Every prior sees the same data, so comparisons are paired.
    pub fn task(&self, position: usize) -> Task {
        let [design, replication, prior] = self.place(position);
        let (design, options) = (self.designs[design].clone(), &self.priors[prior].1);
        let path = [fingerprint(&design), replication as u64, fingerprint(options)];
        let [data_key, fit_key] = [2, 3].map(|depth| stream(self.seed, &path[..depth]).random::<u64>());
        // Seeds of 48 bits pass through R and JSON unchanged.
        let mut options = FitOptions { seed: Some(fit_key >> 16), ..options.clone() };
        options.items.model = design.model.unwrap_or_default();
        options.effort.threads = Some(1);
        Task { id: format!("{fit_key:016x}"), design, data_seed: data_key >> 16, options }
    }
}

//! The migration of format 1, whose manifest had no model. Its types and numbers are frozen.
//!
//! The arrays and `draws.csv` of format 1 are read as they are. Its `state/chains.json` is of no use to any later sampler.

use std::io;

use serde::Deserialize;
use serde_json::{Map, Value};
use stickbreak::{
    data::{Dataset, ItemLabel, Kind},
    model::{BaseModel, Model, SlopePrior, TestModel, ThresholdPrior},
    options::{Anchor, Family, FitOptions, Identify, ItemModel, ItemModels, Scale, UnitOptions},
    population::{Affine, Base, LearnedBase},
    prior::{AlphaPrior, WeightPrior},
    record::Health,
};

use super::{Checksums, Manifest, Source, data};
use crate::{Account, Error, Result};

const WARM_UP: u64 = 160;
/// The defaults, which the manifest recorded as if they had been asked for.
const DIFFICULTY_PRIOR: [f64; 2] = [0.0, 3.0];
const SLOPE_PRIOR: [f64; 2] = [0.5, 0.5];
const MIXTURE_BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const NORMAL_BASE: [f64; 4] = [0.0, 3.0, 2.01, 1.01];

#[derive(Deserialize)]
pub(super) struct FirstManifest {
    stickbreak_version: String,
    finished: bool,
    converged: bool,
    seed: u64,
    input: String,
    kind: Kind,
    units: usize,
    data_hash: String,
    draws_per_chain: Vec<usize>,
    grid_error: Option<f64>,
    settings: Map<String, Value>,
    unit_settings: FirstUnitSettings,
    co_clustering: bool,
    reading: Account,
    items: Vec<ItemLabel>,
    results: Vec<String>,
    checksums: Checksums,
}

#[derive(Deserialize)]
struct FirstUnitSettings {
    cut: Option<f64>,
    top: Option<f64>,
    plausible_values: Option<usize>,
}

/// The settings that decided the model.
#[derive(Deserialize)]
struct FirstSettings {
    model: ItemModel,
    identify: Option<Identify>,
    difficulty_prior: Option<[f64; 2]>,
    slope_prior: Option<[f64; 2]>,
    guessing_prior: Option<[f64; 2]>,
    #[serde(default)]
    anchored: Vec<Anchor>,
    population: Family,
    base: Option<[f64; 4]>,
    prior_used: AlphaPrior,
}

/// The default base measure of effects and values, and the blur of values, which were worked out on opening.
fn learned_base(data: &Dataset, point_masses: bool) -> Option<(LearnedBase, f64)> {
    let law = data.kind().law()?;
    let mut rough: Vec<_> = (0..data.units()).map(|unit| law.rough(data.observations.row(unit))).collect();
    rough.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let noise = (rough.iter().map(|[_, noise]| noise.ln()).sum::<f64>() / rough.len() as f64).exp();
    let (mut centre, mut variance) = (0.0, f64::INFINITY);
    for _ in 0..6 {
        let weight = move |noise: f64| if noise == 0.0 { 1.0 } else { 1.0 / (1.0 + noise / variance) };
        let total =
            |value: &dyn Fn(f64) -> f64| rough.iter().map(|&[at, noise]| weight(noise) * value(at)).sum::<f64>();
        centre = total(&|estimate| estimate) / total(&|_| 1.0);
        variance = total(&|estimate| (estimate - centre).powi(2)) / total(&|_| 1.0) + noise;
    }
    let mut gaps: Vec<_> = rough.windows(2).map(|pair| pair[1][0] - pair[0][0]).filter(|&gap| gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    let gap = gaps.get(gaps.len().saturating_sub(1) / 2).filter(|_| noise == 0.0).unwrap_or(&0.0);
    let [centre_sd, spread_scale] = [3.0, 1.5].map(|spreads| spreads * variance.sqrt());
    Some((LearnedBase { centre, centre_sd, spread_scale, point_masses, strays: None }, (0.5 * gap).powi(2)))
}

fn model(settings: FirstSettings, data: &Dataset) -> Result<Model> {
    let (family, identify) = (settings.population, settings.identify);
    let (base, blur) = match (settings.base, learned_base(data, family == Family::Dp)) {
        (Some(numbers), _) => (BaseModel::Fixed(Base::checked(numbers, family == Family::Dp)?), 0.0),
        (None, Some((learned, blur))) => {
            (BaseModel::Learned(learned), if family == Family::Normal { 0.0 } else { blur })
        }
        (None, None) => (BaseModel::Standard, 0.0),
    };
    let test = data.observations.responses().map(|responses| TestModel {
        model: ItemModels::all(settings.model, responses.items().len()),
        has_common_slope: false,
        fixed_guessing: None,
        dif: None,
        identify,
        anchors: settings.anchored,
        to_anchors: Affine::IDENTITY,
        scale: matches!(identify, Some(Identify::Items | Identify::Draws)).then_some(Scale::Items),
        thresholds: ThresholdPrior::Normal(settings.difficulty_prior.unwrap_or(DIFFICULTY_PRIOR)),
        slopes: settings.slope_prior.map(SlopePrior::LogNormal),
        guessing: settings.guessing_prior,
    });
    let weights =
        if family == Family::Normal { WeightPrior::OneAtom } else { WeightPrior::Process(settings.prior_used) };
    Ok(Model { family, weights, base, blur, test, coefficients: Vec::new(), residual_scale: None })
}

pub(super) fn migrate(first: FirstManifest, read: &dyn Fn(&str) -> io::Result<Vec<u8>>) -> Result<Manifest> {
    let unsound = |cause: serde_json::Error| Error::Invalid(format!("its settings: {cause}").into());
    let files = Source { read, checksums: &first.checksums };
    let data = data::read(first.kind, data::Shape::of_items(first.items.clone()), &files)?;
    data.check()?;
    let model = model(FirstSettings::deserialize(&first.settings).map_err(unsound)?, &data)?;
    let mut settings = FitOptions::deserialize(&first.settings).map_err(unsound)?;
    if let Some(test) = &model.test {
        // A fresh fit of these data takes today's default priors, and stays on the scale of the run.
        let items = &mut settings.items;
        items.difficulty_prior.take_if(|prior| *prior == DIFFICULTY_PRIOR);
        items.slope_prior.take_if(|prior| *prior == SLOPE_PRIOR);
        items.scale = test.scale;
        settings.population.base.take_if(|base| *base == if model.has_clusters() { MIXTURE_BASE } else { NORMAL_BASE });
    }
    let FirstUnitSettings { cut, top, plausible_values } = first.unit_settings;
    Ok(Manifest {
        format_version: 1,
        stickbreak_version: first.stickbreak_version,
        finished: first.finished,
        converged: first.converged,
        seed: first.seed,
        input: first.input,
        kind: first.kind,
        units: first.units,
        data_hash: first.data_hash,
        draws_per_chain: first.draws_per_chain,
        health: Health { warm_up: WARM_UP, divergences: 0, grid_error: first.grid_error },
        settings,
        model,
        unit_settings: UnitOptions { cut: Vec::from_iter(cut), top, plausible_values, trait_name: None },
        co_clustering: first.co_clustering,
        reading: first.reading,
        shape: data::Shape::of_items(first.items),
        results: first.results,
        checksums: first.checksums,
    })
}

//! The default priors of a test, and the checks on its options and anchors.

use super::anchors::anchor_scale;
use super::coefficients;
use crate::data::{Dataset, Patterns, Responses};
use crate::flag::{
    BASE, DIF, DIFFICULTY_PRIOR, GROUP, GUESSING, GUESSING_PRIOR, HETEROGENEITY_PRIOR, IDENTIFY, MODEL, POPULATION,
    SCALE, SLOPE_PRIOR,
};
use crate::model::{BaseModel, DifPrior, Model, SlopePrior, TestModel, ThresholdPrior};
use crate::options::{Family, FitOptions, Identify, ItemModel, ItemModels, ItemOptions, Scale};
use crate::population::{Affine, Base};
use crate::prior::WeightPrior;
use crate::{Result, require};

/// Where the prior on an intercept falls off, in logits. Steep items reach further, unless guessing leaves a hard
/// item's intercept to the prior.
const INTERCEPT_REACH: f64 = 6.0;
const STEEP_INTERCEPT_REACH: f64 = 10.0;
/// Its density goes to zero with the slope, but only in step with it.
const SLOPE: SlopePrior = SlopePrior::Gamma([2.0, 1.1]);
const GUESSING_BETA: [f64; 2] = [4.0, 12.0];
/// Where thresholds and log slopes are constrained to sum to zero, the priors are on those.
const CONSTRAINED: (ThresholdPrior, SlopePrior) =
    (ThresholdPrior::Normal([0.0, 3.0]), SlopePrior::LogNormal([0.5, 0.5]));
const MIXTURE_BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const NORMAL_BASE: [f64; 4] = [0.0, 3.0, 2.01, 1.01];
const DIF_PRIOR: DifPrior = DifPrior { scale: 0.04, reaches: [2.0, 0.7] };
/// About the spread of ability on the model's scale.
const ABILITY_SPREAD: f64 = 0.6;

pub(super) fn resolve(
    data: &Dataset,
    responses: &Responses,
    options: &FitOptions,
    weights: WeightPrior,
) -> Result<Model> {
    let (items, family) = (&options.items, options.population.population);
    require!(
        data.structure.nesting.is_none() && data.structure.offsets.is_none(),
        "a test takes no offsets or nested rows"
    );
    require!(options.effects.heterogeneity_prior.is_none(), "a test has no {HETEROGENEITY_PRIOR}; use {BASE}");
    let model = models(responses, items)?;
    check_groups(data, responses, items)?;
    require!(responses.people().any(|answers| !answers.is_empty()), "nobody answered any item");
    let (identify, scale, to_anchors) = if items.anchored.is_empty() {
        require!(responses.items().len() > 1, "a test needs at least two items");
        let (identify, scale) = match items.identify {
            Some(Identify::Ability) => (Identify::Ability, None),
            Some(identify) => (identify, Some(Scale::Items)),
            None if model.has_slopes() => (Identify::Draws, Some(Scale::STANDARD)),
            None => (Identify::Items, Some(Scale::Items)),
        };
        (Some(identify), items.scale.or(scale), Affine::IDENTITY)
    } else {
        require!(items.identify.is_none(), "anchored items fix the scale, so {IDENTIFY} cannot be used with them");
        require!(items.scale.is_none(), "anchored items fix the scale, so {SCALE} cannot be used with them");
        (None, None, anchor_scale(responses, &model, &items.anchored)?)
    };
    let base = base(options, identify, to_anchors)?;
    let (thresholds, slopes) = item_priors(items, &model, identify, to_anchors)?;
    let (anchors, fixed_guessing, dif) = (items.anchored.clone(), items.guessing, items.dif.then_some(DIF_PRIOR));
    let guessing =
        (model.has_guessing() && fixed_guessing.is_none()).then(|| items.guessing_prior.unwrap_or(GUESSING_BETA));
    let has_common_slope =
        !model.has_slopes() && (matches!(scale, Some(Scale::Population(_))) || to_anchors.scale != 1.0);
    let test = TestModel {
        model,
        has_common_slope,
        identify,
        anchors,
        to_anchors,
        scale,
        thresholds,
        slopes,
        guessing,
        fixed_guessing,
        dif,
    };
    let scales = data
        .structure
        .covariates
        .as_ref()
        .map_or(Ok(Vec::new()), |_| coefficients::scales(data, &Patterns::of_rows(data)))?;
    let mut coefficients = coefficients::priors(options, &scales, ABILITY_SPREAD)?;
    for prior in coefficients.iter_mut().filter(|_| options.effects.coefficient_prior.is_some()) {
        (prior.mean, prior.variance) = (prior.mean / to_anchors.scale, prior.variance / to_anchors.scale.powi(2));
    }
    Ok(Model { family, weights, base, blur: 0.0, test: Some(test), coefficients, residual_scale: None })
}

/// Each item's model, checked against its categories and against the others.
fn models(responses: &Responses, options: &ItemOptions) -> Result<ItemModels> {
    let (labels, mut models) = (responses.items(), ItemModels::all(options.model, responses.items().len()));
    for (name, model) in &options.item_models {
        let place = labels.iter().position(|label| label.name == *name);
        require!(place.is_some(), "item {name} has a model, but is not in the data");
        models.0[place.unwrap_or_default()] = *model;
    }
    let first_rated = labels.iter().zip(&models.0).find(|(_, model)| **model == ItemModel::Rsm).map(|(label, _)| label);
    for (label, &model) in labels.iter().zip(&models.0) {
        let (name, categories) = (&label.name, label.codes.len());
        require!(
            categories == 2 || model.is_ordinal(),
            "item {name} has {categories} categories, which needs {}, gpcm or grm",
            MODEL.text("pcm")
        );
        require!(
            model.has_slopes() == models[0].has_slopes(),
            "of items {} and {name}, one has a slope of its own and one has not. Mix rasch, pcm and rsm, or 2pl, 3pl, gpcm and grm",
            labels[0].name
        );
        if let Some(first) = first_rated.filter(|_| model == ItemModel::Rsm) {
            require!(
                first.codes.len() == categories,
                "the items of a rating scale share their categories, but {} has {} and {name} has {categories}; use pcm",
                first.name,
                first.codes.len()
            );
        }
    }
    Ok(models)
}

/// Refuses groups that nothing puts on one scale.
fn check_groups(data: &Dataset, responses: &Responses, options: &ItemOptions) -> Result<()> {
    let names = data.group_names();
    require!(!options.dif || names.len() > 1 || !options.anchored.is_empty(), "{DIF} needs {GROUP}, or anchored items");
    if names.len() < 2 {
        return Ok(());
    }
    require!(
        options.identify != Some(Identify::Ability),
        "{} makes every group N(0, 1), so it cannot be used with {GROUP}",
        IDENTIFY.text("ability")
    );
    let mut met = vec![vec![false; responses.items().len()]; names.len()];
    for (person, answers) in responses.people().enumerate() {
        answers.iter().for_each(|answer| met[data.group_of(person)][usize::from(answer.item)] = true);
    }
    let is_anchored = |item: &crate::data::ItemLabel| options.anchored.iter().any(|anchor| anchor.item == item.name);
    let mut linked =
        if options.anchored.is_empty() { met[0].clone() } else { responses.items().iter().map(is_anchored).collect() };
    let mut apart: Vec<usize> = (0..names.len()).collect();
    while let Some(place) =
        apart.iter().position(|&group| met[group].iter().zip(&linked).any(|(own, known)| own & known))
    {
        linked.iter_mut().zip(&met[apart.remove(place)]).for_each(|(known, own)| *known |= own);
    }
    let others = if options.anchored.is_empty() { &names[0] } else { "the anchors" };
    require!(
        apart.is_empty(),
        "the group {} shares no item with {others}, not even through other groups, so nothing puts them on one scale",
        names[apart[0]]
    );
    Ok(())
}

fn base(options: &FitOptions, identify: Option<Identify>, to_anchors: Affine) -> Result<BaseModel> {
    let (is_normal, given) = (options.population.population == Family::Normal, options.population.base);
    if identify == Some(Identify::Ability) {
        let ability = IDENTIFY.text("ability");
        require!(
            is_normal,
            "{ability} fixes the population as N(0, 1), which leaves a Dirichlet process no shape to learn; \
             use {} or draws, or add {}",
            IDENTIFY.text("items"),
            POPULATION.text("normal")
        );
        require!(given.is_none(), "{ability} fixes the population as N(0, 1), so {BASE} has no use");
        return Ok(BaseModel::Standard);
    }
    let base = match given {
        Some(numbers) => Base::checked(numbers, false)?.mapped(to_anchors.inverse()),
        None => Base::new(if is_normal { NORMAL_BASE } else { MIXTURE_BASE }),
    };
    let [mean, variance, _, scale] = base.numbers();
    require!(
        mean.abs() <= 100.0 && (1e-6..=1e4).contains(&variance) && (1e-3..=1e6).contains(&scale),
        "for a test, {BASE} is in logits, or on the anchors' scale: in logits it needs a mean within 100, a variance from \
         1e-6 to 1e4 and a scale from 0.001 to 1e6"
    );
    Ok(BaseModel::Fixed(base))
}

/// The user's priors are on the anchors' scale, and the defaults on the model's.
fn item_priors(
    items: &ItemOptions,
    model: &ItemModels,
    identify: Option<Identify>,
    to_anchors: Affine,
) -> Result<(ThresholdPrior, Option<SlopePrior>)> {
    let unit = to_anchors.scale;
    if let Some(chance) = items.guessing {
        require!(model.has_guessing(), "{GUESSING} needs {}", MODEL.text("3pl"));
        require!((0.0..1.0).contains(&chance), "{GUESSING} needs a chance from 0 to below 1");
        require!(items.guessing_prior.is_none(), "{GUESSING} fixes the chance, so {GUESSING_PRIOR} has no use");
    }
    require!(
        model.has_slopes() || items.slope_prior.is_none(),
        "{SLOPE_PRIOR} needs {}, 3pl, gpcm or grm",
        MODEL.text("2pl")
    );
    require!(model.has_guessing() || items.guessing_prior.is_none(), "{GUESSING_PRIOR} needs {}", MODEL.text("3pl"));
    let thresholds =
        items.difficulty_prior.map(|[mean, variance]| [to_anchors.inverse().apply(mean), variance / unit / unit]);
    let slopes = items.slope_prior.map(|[mean, variance]| [mean + unit.ln(), variance]);
    let is_normal =
        |[mean, variance]: [f64; 2], reach: f64| mean.abs() <= reach && (1e-6..=reach * reach).contains(&variance);
    require!(
        thresholds.is_none_or(|prior| is_normal(prior, 100.0)),
        "{DIFFICULTY_PRIOR} needs a mean within 100 and a variance from 1e-6 to 10000"
    );
    require!(
        slopes.is_none_or(|prior| is_normal(prior, 5.0)),
        "{SLOPE_PRIOR} is on the log slope: it needs a mean within 5 and a variance from 1e-6 to 25"
    );
    require!(
        items.guessing_prior.iter().flatten().all(|shape| (0.1..=1e6).contains(shape)),
        "{GUESSING_PRIOR} needs two numbers from 0.1 to 1e6"
    );
    let defaults = match model.has_slopes() {
        true if identify == Some(Identify::Items) => CONSTRAINED,
        true if !model.has_guessing() => (ThresholdPrior::FlatTop(STEEP_INTERCEPT_REACH), SLOPE),
        _ => (ThresholdPrior::FlatTop(INTERCEPT_REACH), SLOPE),
    };
    Ok((
        thresholds.map_or(defaults.0, ThresholdPrior::Normal),
        model.has_slopes().then(|| slopes.map_or(defaults.1, SlopePrior::LogNormal)),
    ))
}

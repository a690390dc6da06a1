//! The default priors of a test, and the checks on its options and anchors.

use crate::data::{Dataset, Responses, Structure};
use crate::flag::{BASE, DIFFICULTY_PRIOR, GUESSING_PRIOR, IDENTIFY, MODEL, POPULATION, SCALE, SLOPE_PRIOR};
use crate::model::{BaseModel, Model, SlopePrior, TestModel, ThresholdPrior};
use crate::options::{Anchor, EffectPriors, Family, FitOptions, Identify, ItemModel, ItemOptions, Scale};
use crate::population::{Affine, Base};
use crate::prior::WeightPrior;
use crate::{Result, require};

/// Where the prior on an intercept falls off, in logits. Steep items reach further, unless guessing leaves a hard
/// item's intercept to the prior.
const INTERCEPT_REACH: f64 = 6.0;
const STEEP_INTERCEPT_REACH: f64 = 10.0;
/// Its density goes to zero with the slope, but only in step with it.
const SLOPE: SlopePrior = SlopePrior::Gamma([2.0, 1.1]);
const GUESSING: [f64; 2] = [4.0, 12.0];
/// Where thresholds and log slopes are constrained to sum to zero, the priors are on those.
const CONSTRAINED: (ThresholdPrior, SlopePrior) =
    (ThresholdPrior::Normal([0.0, 3.0]), SlopePrior::LogNormal([0.5, 0.5]));
const MIXTURE_BASE: [f64; 4] = [0.0, 2.0, 2.01, 1.01];
const NORMAL_BASE: [f64; 4] = [0.0, 3.0, 2.01, 1.01];
/// The mean slope of the anchors on the model's scale.
const ANCHOR_SLOPE: f64 = 1.5;

pub(super) fn resolve(
    data: &Dataset,
    responses: &Responses,
    options: &FitOptions,
    weights: WeightPrior,
) -> Result<Model> {
    let (items, family) = (&options.items, options.population.population);
    require!(data.structure == Structure::default(), "a test takes no groups, covariates, offsets or nested rows");
    require!(options.effects == EffectPriors::default(), "a test has no prior on coefficients or on heterogeneity");
    for item in responses.items() {
        let (name, categories) = (&item.name, item.codes.len());
        require!(
            categories == 2 || items.model.is_ordinal(),
            "item {name} has {categories} categories, which needs {}, gpcm or grm",
            MODEL.text("pcm")
        );
    }
    require!(responses.people().any(|answers| !answers.is_empty()), "nobody answered any item");
    let (identify, scale, to_anchors) = if items.anchored.is_empty() {
        require!(responses.items().len() > 1, "a test needs at least two items");
        let (identify, scale) = match items.identify {
            Some(Identify::Ability) => (Identify::Ability, None),
            Some(identify) => (identify, Some(Scale::Items)),
            None if items.model.has_slopes() => (Identify::Draws, Some(Scale::STANDARD)),
            None => (Identify::Items, Some(Scale::Items)),
        };
        (Some(identify), items.scale.or(scale), Affine::IDENTITY)
    } else {
        require!(items.identify.is_none(), "anchored items fix the scale, so {IDENTIFY} cannot be used with them");
        require!(items.scale.is_none(), "anchored items fix the scale, so {SCALE} cannot be used with them");
        (None, None, anchor_scale(responses, items.model, &items.anchored)?)
    };
    let base = base(options, identify, to_anchors)?;
    let (thresholds, slopes, guessing) = item_priors(items, identify, to_anchors)?;
    let anchors = items.anchored.clone();
    let test = TestModel { model: items.model, identify, anchors, to_anchors, scale, thresholds, slopes, guessing };
    Ok(Model { family, weights, base, blur: 0.0, test: Some(test), coefficients: Vec::new(), residual_scale: None })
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
    identify: Option<Identify>,
    to_anchors: Affine,
) -> Result<(ThresholdPrior, Option<SlopePrior>, Option<[f64; 2]>)> {
    let (model, unit) = (items.model, to_anchors.scale);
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
        model.has_guessing().then(|| items.guessing_prior.unwrap_or(GUESSING)),
    ))
}

/// Checks the anchors, and gives the map to their scale from the one on which they are ordinary items about zero.
fn anchor_scale(responses: &Responses, model: ItemModel, anchored: &[Anchor]) -> Result<Affine> {
    let slope = |anchor: &Anchor| anchor.discrimination.unwrap_or(1.0);
    let check = |rules: &dyn Fn(usize, &Anchor) -> Vec<(bool, &'static str)>| {
        for (index, anchor) in anchored.iter().enumerate() {
            for (holds, complaint) in rules(index, anchor) {
                require!(holds, "anchored item {} {complaint}", anchor.item);
            }
        }
        Result::<()>::Ok(())
    };
    check(&|index, anchor @ Anchor { item, thresholds, discrimination, guessing }| {
        let categories =
            responses.items().iter().find(|label| label.name == *item).map_or(0, |label| label.codes.len());
        let has_slope = (1e-12..=1e12).contains(&slope(anchor)) && (discrimination.is_some() || !model.has_slopes());
        let has_guessing = guessing.is_some_and(|chance| (0.0..1.0).contains(&chance));
        vec![
            (categories > 0, "is not in the data"),
            (anchored[..index].iter().all(|other| other.item != *item), "is given twice"),
            (thresholds.len() + 1 == categories, "needs one threshold fewer than it has categories"),
            (thresholds.iter().all(|threshold| threshold.abs() <= 1e12), "needs finite difficulties"),
            (!model.has_ordered_thresholds() || thresholds.is_sorted_by(|a, b| a < b), "needs increasing thresholds"),
            (has_slope, "needs a discrimination above zero"),
            (
                model.has_slopes() || slope(anchor) == slope(&anchored[0]),
                "has a discrimination of its own, but this model has none",
            ),
            (has_guessing || !model.has_guessing(), "needs a guessing from 0 to below 1"),
            (
                model.has_guessing() || guessing.is_none_or(|chance| chance == 0.0),
                "has a guessing, but this model has none",
            ),
        ]
    })?;
    let total: f64 = anchored.iter().map(slope).sum();
    let location = |anchor: &Anchor| anchor.thresholds.iter().sum::<f64>() / anchor.thresholds.len() as f64;
    let map = Affine {
        shift: anchored.iter().map(|anchor| slope(anchor) * location(anchor)).sum::<f64>() / total,
        scale: if model.has_slopes() {
            ANCHOR_SLOPE * anchored.len() as f64 / total
        } else {
            slope(&anchored[0]).recip()
        },
    };
    check(&|_, anchor| {
        let is_near = |threshold: &f64| (slope(anchor) * (threshold - map.shift)).abs() <= 100.0;
        vec![(anchor.thresholds.iter().all(is_near), "needs difficulties within 100 logits of the other anchors'")]
    })?;
    Ok(map)
}

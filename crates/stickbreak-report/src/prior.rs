//! The report on a prior for alpha.

use stickbreak::numerics::random;
use stickbreak::prior::{AlphaPrior, Moments, PriorLaw, Weight};
use stickbreak::table::Table;
use stickbreak::words::{count, number, percent};

use crate::figure::{colour, evenly};
use crate::{Axis, Block, Figure, Layer, Page};

/// Counts that get a bar each. More become a curve through this many points.
const MOST_BARS: usize = 120;
/// Vague priors put mass on values of alpha that no axis can show.
const ALPHA_RANGE: [f64; 2] = [1e-9, 1e9];

/// What a prior implies, in figures, between its `findings` and its `methods` paragraph.
///
/// `trade_off` has the columns `lambda`, `mean`, `variance` and `chance`, for a prior that weighs two anchors.
pub fn prior_page(
    law: &PriorLaw,
    threshold: f64,
    findings: &[String],
    methods: &str,
    trade_off: Option<&Table>,
) -> Page {
    let is_fixed = matches!(law.prior(), AlphaPrior::Fixed(_));
    Page {
        title: "What the prior implies".into(),
        subtitle: format!("{} units; prior on alpha: {}", count(law.units()), law.prior()),
        findings: findings.to_vec(),
        ..Page::default()
    }
    .section("Clusters", [clusters(law), clusters_by_alpha(law)])
    .section("Weights", [weights(law, threshold), sticks(law)])
    .section("Two anchors", trade_off.map(|table| anchors(table, threshold)))
    .section("Alpha", (!is_fixed).then(|| alpha(law)))
    .section("Methods", [Block::Text(methods.into())])
}

fn alpha_quantile(law: &PriorLaw, chance: f64) -> f64 {
    law.alpha_quantile(chance).clamp(ALPHA_RANGE[0], ALPHA_RANGE[1])
}

fn count_given(alpha: f64, units: usize) -> Moments {
    let unknown = Moments { mean: f64::NAN, variance: f64::NAN };
    PriorLaw::new(AlphaPrior::Fixed(alpha), units).map_or(unknown, |law| law.cluster_moments())
}

fn alpha(law: &PriorLaw) -> Figure {
    let [least, lower, upper, most] = [0.001, 0.025, 0.975, 0.997].map(|chance| alpha_quantile(law, chance));
    let is_log = upper > 300.0 * lower;
    let alphas: Vec<f64> = if is_log {
        evenly(least.ln(), most.ln(), 200).map(f64::exp).collect()
    } else {
        evenly(least, most, 200).collect()
    };
    let density: Vec<f64> = alphas.iter().map(|&at| law.alpha_density(at) * if is_log { at } else { 1.0 }).collect();
    let floor = alphas.iter().map(|at| if (lower..=upper).contains(at) { 0.0 } else { f64::NAN }).collect::<Vec<_>>();
    let data =
        Table::default().with_numbers("alpha", alphas).with_numbers("density", density).with_numbers("floor", floor);
    Figure::new("alpha", "The prior on alpha", data)
        .caption(format!(
            "Larger values of alpha spread the population over more clusters. The shaded middle 95% runs from {} to {}.",
            number(law.alpha_quantile(0.025)),
            number(law.alpha_quantile(0.975))
        ))
        .axes(Axis { log: is_log, ..Axis::new("Alpha") }, if is_log { "Density of log alpha" } else { "Density" })
        .layers([Layer::band("alpha", "floor", "density"), Layer::line("alpha", "density")])
}

fn clusters(law: &PriorLaw) -> Figure {
    let [first, last] = [(0.005, -4.0), (0.99, 3.0)].map(|(chance, spreads)| {
        let Moments { mean, variance } = count_given(alpha_quantile(law, chance), law.units());
        ((mean + spreads * (variance.sqrt() + 0.3)).round() as usize).clamp(1, law.units())
    });
    let step = (last.max(first) - first + 1).div_ceil(MOST_BARS);
    let counts = (first..=last.max(first)).step_by(step);
    let chances = counts.clone().map(|clusters| law.ln_cluster_chance(clusters).exp());
    let data = Table::default().with_counts("k", counts).with_numbers("probability", chances);
    let Moments { mean, variance } = law.cluster_moments();
    Figure::new("clusters", "The number of clusters", data)
        .caption(format!(
            "The prior chance that the {} units fall into exactly K clusters. K has mean {} and standard deviation {}. \
             It counts occupied clusters, not true subpopulations.",
            count(law.units()),
            number(mean),
            number(variance.sqrt())
        ))
        .axes(Axis::new("Clusters, K").whole(), "Probability")
        .layer(if step == 1 { Layer::bars("k", "probability", 0.8) } else { Layer::line("k", "probability") })
}

fn clusters_by_alpha(law: &PriorLaw) -> Figure {
    let [lower, upper] = [0.025, 0.975].map(|chance| alpha_quantile(law, chance));
    let alphas: Vec<f64> = evenly((lower / 3.0).ln(), (upper * 3.0).ln(), 80).map(f64::exp).collect();
    let moments: Vec<Moments> = alphas.iter().map(|&alpha| count_given(alpha, law.units())).collect();
    let edge =
        |side: f64| moments.iter().map(move |k| (k.mean + side * k.variance.sqrt()).clamp(1.0, law.units() as f64));
    let data = Table::default()
        .with_numbers("alpha", alphas)
        .with_numbers("mean", moments.iter().map(|count| count.mean))
        .with_numbers("lower", edge(-1.0))
        .with_numbers("upper", edge(1.0));
    let marked = if lower == upper { "line marks the chosen alpha" } else { "lines enclose 95% of the prior" };
    Figure::new("clusters_by_alpha", "Clusters against alpha", data)
        .caption(format!("What each value of alpha implies for K at this number of units. The upright {marked}."))
        .axes(Axis::new("Alpha").log().rule(lower).rule(upper), "Clusters, K")
        .layer(Layer::line("alpha", "mean").label("Mean"))
        .layer(Layer::band("alpha", "lower", "upper").label("One standard deviation either side"))
}

fn weights(law: &PriorLaw, threshold: f64) -> Figure {
    // Cosine spacing puts more points at the ends, where the curves are steep.
    let shares = evenly(0.02, std::f64::consts::PI - 0.02, 80).map(|angle| 0.5 - 0.5 * angle.cos());
    let tails = |weight| shares.clone().map(move |share| law.weight_tail(weight, share));
    let data = Table::default()
        .with_numbers("threshold", shares.clone())
        .with_numbers("largest", tails(Weight::Largest))
        .with_numbers("first", tails(Weight::First));
    let [largest, first] = [Weight::Largest, Weight::First].map(|weight| percent(law.weight_tail(weight, threshold)));
    Figure::new("weights", "The largest and the first weight", data)
        .caption(format!(
            "The chance that a weight exceeds each share of the population. The largest weight is that of the biggest \
             cluster; the first is that of the cluster of a unit picked at random. At {threshold}, the upright line, \
             the chances are {largest} and {first}."
        ))
        .axes(Axis::new("Share of the population").rule(threshold), Axis::new("Chance of a larger weight").rule(0.0))
        .layer(Layer::line("threshold", "largest").label("Largest weight"))
        .layer(Layer::line("threshold", "first").colour(colour::CONTRAST).dashed().label("First weight"))
}

fn sticks(law: &PriorLaw) -> Figure {
    const DRAWS: usize = 9;
    const STICKS: usize = 15;
    let mut random = random::stream(0, &[]);
    let (mut names, mut weights) = (Vec::new(), Vec::new());
    for draw in 0..DRAWS {
        let (alpha, mut left) = (alpha_quantile(law, (draw as f64 + 0.5) / DRAWS as f64), 1.0);
        for _ in 0..STICKS {
            let kept = (-random::exponential(&mut random) / alpha).exp();
            names.push(format!("{}: alpha {}", draw + 1, number(alpha)));
            weights.push(left * (1.0 - kept));
            left *= kept;
        }
    }
    let positions = (0..DRAWS).flat_map(|_| 1..=STICKS);
    let data =
        Table::default().with_text("draw", names).with_counts("stick", positions).with_numbers("weight", weights);
    Figure::new("sticks", "Nine populations from the prior", data)
        .caption(format!(
            "The first {STICKS} weights of each, in the order in which they were broken off. The values of alpha are \
             evenly spaced quantiles of its prior."
        ))
        .axes(Axis::new("Stick").whole(), "Weight")
        .layer(Layer::bars("stick", "weight", 0.8))
        .panels("draw")
}

fn anchors(trade_off: &Table, threshold: f64) -> Figure {
    let [means, variances] = ["mean", "variance"].map(|name| trade_off.numbers(name).unwrap_or_default());
    let edge = |side: f64| means.iter().zip(variances).map(move |(mean, v)| (mean + side * v.sqrt()).max(1.0));
    let data = trade_off.clone().with_numbers("lower", edge(-1.0)).with_numbers("upper", edge(1.0));
    Figure::new("trade_off", "The trade-off between the two anchors", data)
        .caption(
            "Each point is the best prior for one balance, lambda, between the belief about the clusters and the \
             belief about the weight. Making a dominant cluster less likely usually means expecting more clusters.",
        )
        .axes(Axis::new(format!("Chance that the weight exceeds {threshold}")), "Clusters, K")
        .layer(Layer::line("chance", "mean").label("Mean"))
        .layer(Layer::band("chance", "lower", "upper").label("One standard deviation either side"))
        .layer(Layer::points("chance", "mean"))
}

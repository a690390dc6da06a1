//! The default base measure against a sum over every partition, with its three parameters integrated out on a grid.

use stickbreak::data::Observations;
use stickbreak::diagnostics::summarise;
use stickbreak::model::BaseModel;
use stickbreak::numerics::normal::ln_density;
use stickbreak::numerics::random::stream;
use stickbreak::numerics::vector::{Block, pack};
use stickbreak::options::Effort;
use stickbreak::population::{Atom, Columns, Explorer, LearnedBase, Move, Population, Rules};
use stickbreak::{Fit, Silent};

use super::enumeration::over_alpha;
use super::{assert_agree, fit, posterior_mean};

const UNITS: usize = 8;
/// The steps in the log of an atom's variance, and in the logs of the variances between and within atoms.
const WIDTH_STEP: f64 = 0.35;
const SCALE_STEP: f64 = 0.8;

/// Under one variance, a cluster's likelihood is a factor times a normal curve in the atom's mean.
struct Curve {
    factor: f64,
    centre: f64,
    variance: f64,
    /// Its integral over a stray mean.
    stray: f64,
}

fn curve(members: &[[f64; 2]], width: f64, base: &LearnedBase) -> Curve {
    let ([mut centre, mut variance], mut factor) = ([members[0][0], members[0][1] + width], 1.0);
    for &[estimate, noise] in &members[1..] {
        factor *= ln_density(estimate, centre, variance + noise + width).exp();
        let gain = variance / (variance + noise + width);
        (centre, variance) = (centre + gain * (estimate - centre), variance * (1.0 - gain));
    }
    let strays = base.strays.unwrap();
    let ends = [-1.0, 1.0].map(|side: f64| {
        let reach = (centre - strays.centre + side * 7.0 * variance.sqrt()).clamp(-strays.reach, strays.reach);
        (reach / strays.spread).asinh()
    });
    let step = (ends[1] - ends[0]) / 150.0;
    let means = (0..150).map(|node| strays.centre + strays.spread * (ends[0] + step * (f64::from(node) + 0.5)).sinh());
    let stray = means.map(|mean| ln_density(mean, centre, variance).exp()).sum::<f64>() * step;
    Curve { factor, centre, variance, stray: stray / (2.0 * (strays.reach / strays.spread).asinh()) }
}

/// For each count, the sum over partitions into so many clusters of the product of their terms.
fn over_partitions(terms: &[f64]) -> [f64; UNITS + 1] {
    let mut sums = vec![[0.0; UNITS + 1]; 1 << UNITS];
    sums[0][0] = 1.0;
    for set in 1..1usize << UNITS {
        let (first, mut total) = (set & set.wrapping_neg(), [0.0; UNITS + 1]);
        let mut others = Some(set ^ first);
        while let Some(with) = others {
            (0..UNITS).for_each(|count| total[count + 1] += terms[with | first] * sums[set ^ first ^ with][count]);
            others = with.checked_sub(1).map(|less| less & (set ^ first));
        }
        sums[set] = total;
    }
    sums[(1 << UNITS) - 1]
}

/// The posterior chance of each count of clusters, when alpha is Gamma(1, 1).
fn enumerate(pairs: &[[f64; 2]], base: &LearnedBase) -> Vec<f64> {
    let (strays, top) = (base.strays.unwrap(), 2.0 * (4.0 * base.spread_scale).ln());
    let scales: Vec<_> = (0..26).map(|node| (top - SCALE_STEP * f64::from(node)).exp()).collect();
    let [least, most] = strays.variances.map(f64::ln);
    let logs = (0..).map(|node| most.max(top + 4.0) + 0.2 - WIDTH_STEP * f64::from(node));
    let logs: Vec<_> = logs.take_while(|&log| log > scales[25].ln() - 3.0).collect();
    let width_chances = |within: f64| {
        let chance = |&log: &f64| {
            let (ratio, overlap) =
                (within / log.exp(), most.min(log + 0.5 * WIDTH_STEP) - least.max(log - 0.5 * WIDTH_STEP));
            (1.0 - strays.share) * WIDTH_STEP * ratio * ratio * (-ratio).exp()
                + strays.share * overlap.max(0.0) / (most - least)
        };
        logs.iter().map(chance).collect::<Vec<_>>()
    };
    let width_chances: Vec<_> = scales.iter().map(|&within| width_chances(within)).collect();
    let of_set = |set: usize| {
        let members: Vec<_> = (0..UNITS).filter(|unit| set.max(1) >> unit & 1 == 1).map(|unit| pairs[unit]).collect();
        logs.iter().map(|log| curve(&members, log.exp(), base)).collect::<Vec<_>>()
    };
    let curves: Vec<_> = (0..1 << UNITS).map(of_set).collect();
    let mut counts = [0.0; UNITS + 1];
    for position in (-22..=22).map(|node| 0.2 * f64::from(node)) {
        let mean = base.centre + 0.1 * base.centre_sd * position.sinh();
        for &between in &scales {
            let over_mean = |curve: &Curve| {
                let regular = ln_density(curve.centre, mean, between + curve.variance).exp();
                curve.factor * ((1.0 - strays.share) * regular + strays.share * curve.stray)
            };
            let by_width: Vec<Vec<_>> = curves.iter().map(|curves| curves.iter().map(over_mean).collect()).collect();
            for (&within, chances) in scales.iter().zip(&width_chances) {
                let term = |(set, values): (usize, &Vec<f64>)| {
                    let orders = (1..set.count_ones()).product::<u32>();
                    f64::from(orders) * values.iter().zip(chances).map(|(value, chance)| value * chance).sum::<f64>()
                };
                let total = between + within;
                let ln_prior =
                    ln_density(mean, base.centre, base.centre_sd.powi(2)) - 0.5 * total / base.spread_scale.powi(2);
                let prior = ln_prior.exp() * position.cosh() * between * within / total.powf(1.5);
                let sums = over_partitions(&by_width.iter().enumerate().map(term).collect::<Vec<_>>());
                counts.iter_mut().zip(sums).for_each(|(count, sum)| *count += prior * sum);
            }
        }
    }
    let chances: Vec<_> = counts.iter().zip(over_alpha(UNITS)).map(|(count, factor)| count * factor).collect();
    chances.iter().map(|chance| chance / chances.iter().sum::<f64>()).collect()
}

struct Estimates<'a>(&'a [[f64; 2]], Vec<Block>);

impl Columns for Estimates<'_> {
    fn counts(&self) -> &[Block] {
        &self.1
    }

    fn column(&self, mean: f64, variance: f64, column: &mut [Block]) {
        column[0] =
            Block(std::array::from_fn(|unit| ln_density(self.0[unit][0], mean, variance + self.0[unit][1]).exp()));
    }
}

/// The cluster counts of a chain that takes a Hamiltonian trajectory in every step. Fits do so only for many units.
fn with_trajectories(fit: &Fit, pairs: &[[f64; 2]], base: &LearnedBase) -> Vec<f64> {
    let (columns, random) = (Estimates(pairs, pack(&[1.0; UNITS], 0.0)), &mut stream(1, &[]));
    let (units, weights) = (UNITS as f64, &fit.weight_laws()[0]);
    let rules = Rules { units, noise: pairs[0][1], weights, landmarks: pairs, is_crowded: true, base };
    let atoms = pairs.iter().map(|&[mean, variance]| Atom { weight: 1.0 / units, mean, variance }).collect();
    let mut explorer =
        Explorer::new(rules, &columns, &Population { alpha: 1.0, atoms, hyper: [base.centre, 0.0, 0.0] });
    let mut accepted = 0;
    let step = |_| {
        accepted += (0..3).filter(|_| explorer.attempt(Move::Hamiltonian, random)).count();
        explorer.wander(8, random);
        explorer.regroup(random).len() as f64
    };
    let counts: Vec<_> = (0..41_000).map(step).skip(1_000).collect();
    assert!(accepted > counts.len());
    counts
}

/// The same run, continued with a surrogate that is far too small.
fn with_surrogate(fit: Fit) -> Fit {
    let mut checkpoint = serde_json::to_value(fit.checkpoint()).unwrap();
    *checkpoint.pointer_mut("/state/tuning/surrogate_size").unwrap() = 3.into();
    let mut fit = Fit::from_parts(fit.into_record(), serde_json::from_value(checkpoint).unwrap());
    fit.resume(&Effort { draws: Some(15_000), ..Effort::default() }, &Silent).unwrap();
    fit
}

fn matches_the_enumeration(estimates: [f64; UNITS], noise: f64) {
    let pairs: Vec<_> =
        estimates.iter().zip([1.0, 1.5].iter().cycle()).map(|(&estimate, factor)| [estimate, factor * noise]).collect();
    let run = |draws: usize| {
        fit(&Observations::Estimates(pairs.clone()), &format!(r#"{{"alpha_prior":[1,1],"draws":{draws}}}"#))
    };
    let (plain, forced) = (run(8_000), with_surrogate(run(1)));
    let BaseModel::Learned(base) = plain.model().base else { panic!("the default is learned") };
    let counts = with_trajectories(&plain, &pairs, &base);
    for (count, &chance) in enumerate(&pairs, &base).iter().enumerate().filter(|(_, chance)| **chance > 0.01) {
        let is_count = |clusters: f64| f64::from(clusters == count as f64);
        let hits = summarise(&[&counts.iter().copied().map(is_count).collect::<Vec<_>>()]);
        assert_agree(posterior_mean(&plain, "clusters", is_count), (chance, 0.0), &format!("{count} clusters"));
        assert_agree(
            posterior_mean(&forced, "clusters", is_count),
            (chance, 0.0),
            &format!("surrogate, {count} clusters"),
        );
        assert_agree((hits.mean, hits.mcse_mean), (chance, 0.0), &format!("trajectories, {count} clusters"));
    }
}

#[test]
fn a_far_outlier_matches_the_enumeration() {
    matches_the_enumeration([0.1, 0.45, 0.3, -0.05, 0.6, 0.25, 0.35, 30.0], 0.01);
}

#[test]
fn tight_pairs_match_the_enumeration() {
    matches_the_enumeration([-3.0, -2.95, -1.0, -1.04, 1.1, 1.13, 3.0, 2.94], 0.002);
}

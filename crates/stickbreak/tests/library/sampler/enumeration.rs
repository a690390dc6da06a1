//! The effects model against a sum over every partition of the units.

use stickbreak::Silent;
use stickbreak::data::Observations;
use stickbreak::numerics::normal;
use stickbreak::options::UnitOptions;
use stickbreak::posterior;

use super::{assert_agree, eight_schools, fit, posterior_mean};

/// The marginal likelihood of the units of one cluster, and each one's posterior mean.
fn cluster(pairs: &[[f64; 2]], [mean, variance, shape, scale]: [f64; 4]) -> (f64, Vec<f64>) {
    const STEP: f64 = 0.1;
    let width = |node: i32| {
        let ratio = (-STEP * f64::from(node)).exp();
        (scale / ratio, STEP * (shape * ratio.ln() - ratio - libm::lgamma(shape)).exp())
    };
    let widths: Vec<_> = if scale == 0.0 { vec![(0.0, 1.0)] } else { (-60..160).map(width).collect() };
    let (mut total, mut means) = (0.0, vec![0.0; pairs.len()]);
    for (width, mut weight) in widths {
        // The cluster's mean is learned from one unit after another.
        let (mut centre, mut doubt) = (mean, variance);
        for &[estimate, noise] in pairs {
            weight *= normal::ln_density(estimate, centre, doubt + width + noise).exp();
            let gain = doubt / (doubt + width + noise);
            (centre, doubt) = (centre + gain * (estimate - centre), doubt * (1.0 - gain));
        }
        total += weight;
        means.iter_mut().zip(pairs).for_each(|(mean, &[estimate, noise])| {
            *mean += weight * (width * estimate + noise * centre) / (width + noise)
        });
    }
    (total, means.into_iter().map(|mean| mean / total).collect())
}

struct Exact {
    evidence: f64,
    clusters: Vec<f64>,
    thetas: Vec<f64>,
    together: Vec<Vec<f64>>,
}

/// For each count of clusters, the factor that a partition's chance takes from a Gamma(1, 1) alpha.
pub fn over_alpha(units: usize) -> Vec<f64> {
    let of_count = |count: usize| {
        let integrand = |alpha: f64| {
            alpha.powi(count as i32 + 1) * (-alpha).exp() / (0..units).map(|unit| alpha + unit as f64).product::<f64>()
        };
        (-300..60).map(|node| integrand((0.1 * f64::from(node)).exp())).sum::<f64>()
    };
    (0..=units).map(of_count).collect()
}

/// The posterior when alpha is Gamma(1, 1).
fn enumerate(pairs: &[[f64; 2]], base: [f64; 4]) -> Exact {
    enumerate_under(pairs, base, &over_alpha(pairs.len()), 0.0)
}

/// The posterior when a partition's chance is a factor for its count, times Gamma(size + `power`) for each cluster.
fn enumerate_under(pairs: &[[f64; 2]], base: [f64; 4], of_count: &[f64], power: f64) -> Exact {
    let units = pairs.len();
    let members = |set: usize| (0..units).filter(move |unit| set >> unit & 1 == 1);
    let clusters: Vec<_> =
        (0..1 << units).map(|set| cluster(&members(set).map(|unit| pairs[unit]).collect::<Vec<_>>(), base)).collect();
    let mut partitions: Vec<Vec<usize>> = vec![Vec::new()];
    for unit in 0..units {
        let joined = |sets: &Vec<usize>, place: usize| {
            let mut sets = [sets.as_slice(), &[0]].concat();
            sets[place] |= 1 << unit;
            sets.retain(|&set| set != 0);
            sets
        };
        partitions =
            partitions.iter().flat_map(|sets| (0..=sets.len()).map(move |place| joined(sets, place))).collect();
    }
    let weight = |sets: &Vec<usize>| {
        of_count[sets.len()]
            * sets
                .iter()
                .map(|&set| clusters[set].0 * libm::tgamma(f64::from(set.count_ones()) + power))
                .product::<f64>()
    };
    let total: f64 = partitions.iter().map(weight).sum();
    let mut exact = Exact {
        evidence: total,
        clusters: vec![0.0; units + 1],
        thetas: vec![0.0; units],
        together: vec![vec![0.0; units]; units],
    };
    for sets in &partitions {
        let chance = weight(sets) / total;
        exact.clusters[sets.len()] += chance;
        for (set, (unit, mean)) in
            sets.iter().flat_map(|&set| members(set).zip(&clusters[set].1).map(move |member| (set, member)))
        {
            exact.thetas[unit] += chance * mean;
            members(set).for_each(|other| exact.together[unit][other] += chance);
        }
    }
    exact
}

#[test]
fn the_enumeration_agrees_with_an_independent_one() {
    let exact = enumerate(&eight_schools(), [0.0, 100.0, 2.0, 25.0]);
    for (found, expected) in
        [(exact.clusters[1], 0.402_360_386), (exact.clusters[3], 0.171_641_426), (exact.thetas[0], 8.667_763_69)]
    {
        assert!((found - expected).abs() < 1e-6, "{found} against {expected}");
    }
}

#[test]
fn smooth_and_discrete_populations_match_the_enumeration() {
    for (pairs, base) in [(eight_schools(), [0.0, 100.0, 2.0, 25.0]), (APART.into(), BASE)] {
        for (family, scale) in [("dpm", base[3]), ("dp", 0.0)] {
            let exact = enumerate(&pairs, [base[0], base[1], base[2], scale]);
            let options = format!(r#"{{"population":"{family}","alpha_prior":[1,1],"base":{base:?},"draws":5000}}"#);
            let fit = fit(&Observations::Estimates(pairs.clone()), &options);
            for (count, &chance) in exact.clusters.iter().enumerate().filter(|(_, chance)| **chance > 0.005) {
                let found = posterior_mean(&fit, "clusters", |clusters| f64::from(clusters == count as f64));
                assert_agree(found, (chance, 0.0), &format!("{family}, {count} clusters"));
            }
            // These average over at least 2,000 nearly independent draws of something less variable than the truth.
            let error = |spread: f64| spread / 2_000f64.sqrt();
            let units = fit.units(&UnitOptions::default(), &Silent).unwrap().table;
            let together = posterior::co_clustering::co_clustering(&fit).unwrap();
            for (unit, &theta) in exact.thetas.iter().enumerate() {
                assert_agree(
                    (units.numbers("pm").unwrap()[unit], error(units.numbers("sd").unwrap()[unit])),
                    (theta, 0.0),
                    family,
                );
                for (&found, &chance) in together.chances[unit].iter().zip(&exact.together[unit]) {
                    assert_agree((found, error((chance * (1.0 - chance)).max(1e-3).sqrt())), (chance, 0.0), family);
                }
            }
        }
    }
}

#[test]
fn the_summary_partition_finds_clear_groups_and_numbers_them_by_size() {
    let pairs = [5.0, 0.0, 5.1, 0.1, 4.9, -6.0, 5.05].map(|estimate| [estimate, 0.02]);
    let fit = fit(&Observations::Estimates(pairs.into()), r#"{"population":"dp"}"#);
    assert_eq!(posterior::co_clustering::co_clustering(&fit).unwrap().partition, [1, 2, 1, 2, 1, 3, 1]);
}

#[test]
fn a_meta_regression_matches_the_enumeration() {
    let pairs = [[-1.1, 0.04], [-0.2, 0.1], [-1.3, 0.2], [0.1, 0.3], [1.4, 0.05], [1.2, 0.08]];
    let (dose, base) = ([1.0, 3.0, 2.0, 0.0, 5.0, 1.0], [0.0, 2.0, 2.0, 0.1]);
    for (family, scale) in [("dpm", base[3]), ("dp", 0.0)] {
        let mut sums = [0.0; 4];
        for coefficient in (-90..=90).map(|node| 0.02 * f64::from(node)) {
            let rest: Vec<_> = pairs.iter().zip(dose).map(|(&[y, v], x)| [y - coefficient * (x - 2.0), v]).collect();
            let exact = enumerate(&rest, [base[0], base[1], base[2], scale]);
            let weight = exact.evidence * normal::ln_density(coefficient, 0.1, 0.25).exp();
            let terms = [1.0, coefficient, coefficient * coefficient, exact.clusters[2]];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
        }
        let mut data = stickbreak::data::Dataset::from(Observations::Estimates(pairs.into()));
        data.structure.covariates = Some(stickbreak::data::Covariates::from_numbers(&[("dose", &dose)]));
        let priors = format!(r#""alpha_prior":[1,1],"base":{base:?},"coefficient_prior":[0.1,0.25]"#);
        let options = super::options(&format!(r#"{{"population":"{family}",{priors},"draws":8000}}"#));
        let fit = stickbreak::Fit::run(data, &options, &Silent).unwrap();
        let found = [
            posterior_mean(&fit, "coefficient[dose]", |value| value),
            posterior_mean(&fit, "coefficient[dose]", |value| value * value),
            posterior_mean(&fit, "clusters", |clusters| f64::from(clusters == 2.0)),
        ];
        found.into_iter().zip(&sums[1..]).for_each(|(found, sum)| assert_agree(found, (sum / sums[0], 0.0), family));
    }
}

const APART: [[f64; 2]; 7] = [[-1.1, 0.04], [-0.9, 0.1], [-1.3, 0.2], [0.1, 0.3], [0.9, 0.05], [1.2, 0.08], [3.0, 0.1]];
const BASE: [f64; 4] = [0.0, 2.0, 2.0, 0.1];

#[test]
fn a_finite_mixture_and_a_pitman_yor_reweighting_match_the_enumeration() {
    let run = |prior: &str| {
        fit(&Observations::Estimates(APART.into()), &format!(r#"{{{prior},"base":{BASE:?},"draws":5000}}"#))
    };
    // Miller and Harrison's V, for a geometric number of components with mean 3.
    let term = |count: i32, components: f64| {
        let ways: f64 = (0..count).map(|taken| components - f64::from(taken)).product();
        (2f64 / 3.0).powf(components) * ways / (0..7).map(|unit| components + f64::from(unit)).product::<f64>()
    };
    let finite: Vec<f64> =
        (0..=7).map(|count| (1..200).map(|components| term(count, components.into())).sum()).collect();
    let (exact, fitted) = (enumerate_under(&APART, BASE, &finite, 1.0), run(r#""population":"mfm""#));
    for (count, &chance) in exact.clusters.iter().enumerate().filter(|(_, chance)| **chance > 0.005) {
        assert_agree(
            posterior_mean(&fitted, "clusters", |clusters| f64::from(clusters == count as f64)),
            (chance, 0.0),
            "mfm",
        );
    }

    let of_count = |count: i32| {
        (1..count).map(|before| 1.0 + 0.3 * f64::from(before)).product::<f64>() / libm::tgamma(0.7).powi(count)
    };
    let exact = enumerate_under(&APART, BASE, &(0..=7).map(of_count).collect::<Vec<_>>(), -0.3);
    let versus = posterior::sensitivity::Versus::PitmanYor(0.3);
    let other = posterior::sensitivity::under_prior(&run(r#""alpha":1"#), versus, Default::default(), &Silent).unwrap();
    let found = other.fit.summary("clusters").unwrap();
    let expected = (0..).zip(exact.clusters).map(|(count, chance)| f64::from(count) * chance).sum();
    assert_agree((found.mean, found.sd / other.trust.effective_size.sqrt()), (expected, 0.0), "Pitman-Yor");
}

#[test]
fn a_unit_that_is_alone_in_its_cluster_is_left_out_exactly() {
    let pairs = [&APART[..6], &[[7.0, 0.01]]].concat();
    for (family, base) in [("dpm", BASE), ("dp", [0.0, 2.0, 2.0, 0.0])] {
        let options = format!(r#"{{"population":"{family}","alpha_prior":[1,1],"base":{BASE:?}}}"#);
        let loo = posterior::compare::loo(&fit(&Observations::Estimates(pairs.clone()), &options), &Silent).unwrap();
        let exact = (enumerate(&pairs, base).evidence / enumerate(&pairs[..6], base).evidence).ln();
        let found = loo.table().numbers("elpd_loo").unwrap()[6];
        // Differences of elpd under about 4 count for nothing, and reweighting alone is off by 10 here.
        assert!((found - exact).abs() < 0.5, "{family}: {found} against {exact}");
    }
}

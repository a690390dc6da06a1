use stickbreak::prior::{
    AlphaPrior, Components, Description, FitPrior, Function, Partition, Quantity, Weight, finite_mixture_pmf,
    ln_stirling,
};

use super::{FAMILIES, close, gamma, law, rows};

#[test]
fn count_moments_match_the_tables() {
    for row in rows(&["count_given_alpha", "count_gamma"]) {
        let law = row.law();
        row.check("mean", law.cluster_moments().mean, 1e-9);
        row.check("variance", law.cluster_moments().variance, 1e-9);
        if row.0.contains_key("p_k1") {
            row.check("p_k1", law.ln_cluster_chance(1).exp(), 1e-9);
        }
    }
}

#[test]
fn count_chances_match_the_tables_singly_and_in_runs() {
    for row in rows(&["count_pmf_given_alpha", "count_pmf_gamma"]) {
        let (law, clusters) = (row.law(), row.number("k") as usize);
        row.check("pmf", law.ln_cluster_chance(clusters).exp(), 1e-9);
        if row.number("pmf") > 1e-9 {
            row.check("pmf", law.cluster_pmf(1e-10).0[clusters - 1], 1e-9);
        }
    }
}

#[test]
fn weights_match_the_tables() {
    for row in rows(&["weights_given_alpha", "weights"]) {
        let law = row.law();
        row.check("p_first", law.weight_tail(Weight::First, row.number("t")), 1e-9);
        row.check("p_largest", law.weight_tail(Weight::Largest, row.number("t")), 1e-8);
        row.check("largest_median", law.weight_quantile(Weight::Largest, 0.5), 1e-8);
        row.check("largest_mean", law.weight_moments(Weight::Largest).mean, 1e-8);
        row.check("rho_mean", law.co_clustering().mean, 1e-9);
        row.check("rho_variance", law.co_clustering().variance, 1e-9);
    }
}

#[test]
fn stirling_numbers_obey_their_recurrence() {
    let mut row = vec![0.0];
    for n in 1..=700_usize {
        let at = |k: usize| row.get(k).copied().unwrap_or(f64::NEG_INFINITY);
        let add = |a: f64, b: f64| a.max(b) + (a.min(b) - a.max(b)).exp().ln_1p();
        let next = (1..=n).map(|k| add(at(k - 1), at(k) + ((n - 1) as f64).ln()));
        row = [f64::NEG_INFINITY].into_iter().chain(next).collect();
        if n < 15 || [50, 200, 201, 215, 300, 700].contains(&n) {
            (1..=n).for_each(|k| assert!((ln_stirling(n, k) - row[k]).abs() < 1e-10, "s({n}, {k})"));
        }
    }
}

#[test]
fn jeffreys_and_stirling_gamma_match_their_check_values() {
    for (units, integral, mean, variance, p_one) in [
        (2, std::f64::consts::PI, 1.5, 0.25, 0.5),
        (10, 9.681907928, 5.484409311, 11.05031625, 0.1795845797),
        (100, 32.82888059, 49.80587295, 1216.884236, 0.0536723311),
    ] {
        let jeffreys = law(AlphaPrior::Jeffreys, units);
        let unnormalised = law(AlphaPrior::Fixed(1.0), units).cluster_moments().variance.sqrt();
        close(unnormalised / jeffreys.alpha_density(1.0), integral, 1e-9);
        close(jeffreys.cluster_moments().mean, mean, 1e-9);
        close(jeffreys.cluster_moments().variance, variance, 1e-9);
        close(jeffreys.ln_cluster_chance(1).exp(), p_one, 2e-9);
    }
    for (a, b, variance) in [(4.0, 1.0, 5.171942873), (1.0, 0.25, 12.37597953)] {
        let count = law(AlphaPrior::StirlingGamma { a, b, m: None }, 100).cluster_moments();
        close(count.mean, 4.0, 1e-10);
        close(count.variance, variance, 1e-9);
    }
    for (a, b) in [(1.001, 1.0), (0.0999, 0.001), (5000.0, 100.0)] {
        close(law(AlphaPrior::StirlingGamma { a, b, m: None }, 100).cluster_moments().mean, a / b, 1e-9);
    }
}

#[test]
fn whole_distributions_have_the_laws_moments_even_when_cut() {
    for prior in FAMILIES {
        for units in [1, 2, 40, 3_000, 200_000] {
            for law in [law(prior, units), FitPrior::new(prior, units).unwrap().law().clone()] {
                let (pmf, count) = (law.cluster_pmf(1e-13), law.cluster_moments());
                close(pmf.cdf(units), 1.0, 1e-8);
                close(pmf.moments().mean, count.mean, 1e-7);
                assert!(
                    (pmf.moments().variance - count.variance).abs() <= 1e-6 * count.variance + 1e-20,
                    "{prior} {units}"
                );
                let brief = Description::new(&law, 0.5).clusters;
                assert_eq!((brief.mode, brief.q95), (pmf.mode(), pmf.quantile(0.95)));
            }
        }
    }
}

/// Tails below the tables' thresholds use other formulas, and the moments use none of them.
#[test]
fn weight_tails_and_densities_integrate_to_the_moments() {
    let fixed = [0.3, 6.0, 19.9, 20.1, 300.0, 1e5].map(AlphaPrior::Fixed);
    for prior in fixed.into_iter().chain([gamma(30.0, 1.0), gamma(3.0, 0.02)]) {
        for weight in [Weight::First, Weight::Largest] {
            let (law, step) = (law(prior, 1), 0.06);
            let points = (-350..300).map(|i| 1.0 / (1.0 + (-f64::from(i) * step).exp()));
            let square: f64 = points.map(|t| 2.0 * t * t * (1.0 - t) * step * law.weight_tail(weight, t)).sum();
            let moments = law.weight_moments(weight);
            close(square, moments.variance + moments.mean.powi(2), if moments.mean > 0.2 { 1e-4 } else { 1e-7 });
            let at = law.weight_quantile(weight, 0.3);
            close(law.weight_tail(weight, at), 0.7, 1e-8);
            let fall = law.weight_tail(weight, at * 0.9999) - law.weight_tail(weight, at * 1.0001);
            close(law.weight_density(weight, at), fall / (0.0002 * at), 1e-5);
        }
    }
}

#[test]
fn alpha_has_the_gamma_distribution_function() {
    for (shape, rate) in [(0.1, 1.0), (1.0, 3.0), (40.0, 0.04)] {
        let law = law(gamma(shape, rate), 10);
        for chance in [1e-6, 0.025, 0.5, 0.999] {
            close(statrs::function::gamma::gamma_lr(shape, rate * law.alpha_quantile(chance)), chance, 1e-9);
        }
    }
    close(FitPrior::new(gamma(1.0, 0.001), 10).unwrap().mass_cut(), (-1.0_f64).exp(), 1e-10);
    assert!(FitPrior::new(AlphaPrior::Fixed(1001.0), 10).is_err() && FitPrior::new(gamma(1e6, 1.0), 10).is_err());
}

#[test]
fn vectorised_functions_take_any_number() {
    let odd = [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 1e-320, 0.5, 1.0, 2.5, 1e300, f64::INFINITY];
    let extremes = [gamma(1e-10, 1e-300), gamma(1e12, 1e-300), gamma(1e12, 1e30), AlphaPrior::Fixed(1e-300)];
    for prior in FAMILIES.into_iter().chain(extremes) {
        let law = law(prior, 20);
        for quantity in [Quantity::Alpha, Quantity::Clusters, Quantity::First, Quantity::Largest] {
            let cdf = law.evaluate(quantity, Function::Cdf, &odd);
            let rises = cdf[1..].is_sorted_by(|a, b| a - 1e-9 <= *b);
            assert!(cdf[0].is_nan() && cdf[1] == 0.0 && cdf[9] == 1.0 && rises, "{prior} {quantity:?} {cdf:?}");
            let quantiles = law.evaluate(quantity, Function::Quantile, &odd);
            assert!(
                quantiles[2].is_nan() && quantiles[3] <= quantiles[5] && quantiles[5] <= quantiles[6],
                "{prior} {quantiles:?}"
            );
            assert!(!law.evaluate(quantity, Function::Density, &odd).iter().any(|&density| density < 0.0));
        }
    }
}

#[test]
fn finite_mixtures_match_their_check_values() {
    let pmf = finite_mixture_pmf(50, &Components::Geometric.chances(10.0).unwrap(), 1.0).unwrap();
    close(pmf.0.iter().sum(), 1.0, 1e-11);
    close(pmf.0[0], 0.1037262697, 1e-9);
    close(pmf.moments().mean, 7.600126023, 1e-9);
    let many = finite_mixture_pmf(100_000, &Components::Poisson.chances(4.0).unwrap(), 5.0).unwrap();
    close(many.moments().mean, 4.0, 1e-7);
}

#[test]
fn partitions_match_their_check_values() {
    let partition = Partition::given(100, 4).unwrap();
    close(partition.entropy.mean, 0.565472228, 2e-9);
    close(partition.entropy.variance.sqrt(), 0.198730078, 5e-9);
    close(partition.singletons.mean, 0.655984184, 2e-9);
    for (units, clusters) in [(5, 1), (5, 2), (5, 5), (50_000, 2), (50_000, 30)] {
        let sizes = Partition::given(units, clusters).unwrap().sizes;
        close(sizes.iter().sum(), 1.0, 1e-9);
        close(
            sizes.iter().zip(1..).map(|(chance, size)| chance * f64::from(size)).sum(),
            units as f64 / clusters as f64,
            1e-9,
        );
    }
}

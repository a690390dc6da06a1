use stickbreak::Fit;
use stickbreak::data::{Dataset, ItemLabel, Observations, Responses};
use stickbreak::numerics::random::{normal, stream, uniform};
use stickbreak::options::{Family, FitOptions, Identify, ItemModel, UnitOptions};
use stickbreak::posterior;
use stickbreak::posterior::checks::Checks;
use stickbreak::sampler::Silent;
use stickbreak_report::{FitReport, Page};

use crate::{AWKWARD_NAMES, drawn_figures};

fn options(family: Family, model: ItemModel, draws: usize) -> FitOptions {
    let mut options = FitOptions { seed: Some(1), chains: Some(2), ..FitOptions::default() };
    (options.population.population, options.items.model, options.effort.draws) = (family, model, Some(draws));
    options
}

fn page(data: impl Into<Dataset>, options: &FitOptions) -> Page {
    let (fit, options) = (&Fit::run(data.into(), options, &Silent).unwrap(), &UnitOptions::default());
    let (units, population) =
        (&fit.units(options, &Silent).unwrap(), &posterior::shape::population_findings(fit, options));
    let (density, checks) = (&posterior::density::table(fit, None), &Checks::new(fit));
    let page =
        FitReport { fit, source: "data.csv", notes: &[], options, units, population, density, checks, tables: &[] }
            .page();
    let words = [&page.findings[..], &[page.title.clone(), page.subtitle.clone()]].concat().join(" ");
    assert!(!words.contains("NaN") && !words.contains("NA") && !words.contains("inf "), "{words}");
    page
}

/// Item i has `categories[i]` categories. One answer in ten is missing, and the first person gave none.
fn test(people: usize, categories: &[i64]) -> Observations {
    let random = &mut stream(1, &[]);
    let name = |item: usize| AWKWARD_NAMES.get(item).map_or(format!("item {item}"), |name| name.to_string());
    let items =
        categories.iter().enumerate().map(|(item, &n)| ItemLabel { name: name(item), codes: (1..=n).collect() });
    let rows = (0..people).map(|person| {
        let ability = normal(random);
        let answer = |&n: &i64| {
            let category = (ability + normal(random) + n as f64 / 2.0).clamp(0.0, n as f64 - 1.0) as u8;
            (person > 0 && uniform(random) > 0.1).then_some(category)
        };
        categories.iter().map(answer).collect::<Vec<_>>()
    });
    Observations::Responses(Responses::from_rows(items.collect(), rows).unwrap())
}

pub fn awkward_page() -> Page {
    page(test(150, &[2, 3, 4, 2, 3]), &options(Family::Dpm, ItemModel::Pcm, 50))
}

#[test]
fn every_item_model_gets_every_figure() {
    for model in
        [ItemModel::Rasch, ItemModel::TwoPl, ItemModel::ThreePl, ItemModel::Pcm, ItemModel::Gpcm, ItemModel::Grm]
    {
        let categories = if model.is_ordinal() { [2, 3, 5, 4, 3] } else { [2; 5] };
        let page = page(test(150, &categories), &options(Family::Dpm, model, 30));
        let curves = if model.is_ordinal() { "item_curves category_curves" } else { "item_curves" };
        assert_eq!(
            drawn_figures(&page).join(" "),
            format!(
                "density clusters caterpillar shrinkage estimators wright_map {curves} information check_scores check_items check_pairs traces"
            )
        );
        assert!(!page.html().contains("<b>") && page.html().contains("&#60;b&#62;x&#60;/b&#62;"));
    }
}

#[test]
fn effects_and_samples_get_theirs() {
    let counts: Vec<_> = (0..12).map(|unit| [f64::from(unit), 11.0]).collect();
    for observations in
        [Observations::Estimates(counts.clone()), Observations::Binomial(counts.clone()), Observations::Poisson(counts)]
    {
        for (family, clusters) in [(Family::Dpm, "clusters "), (Family::Dp, "clusters "), (Family::Normal, "")] {
            let page = page(observations.clone(), &options(family, ItemModel::Rasch, 30));
            assert_eq!(
                drawn_figures(&page).join(" "),
                format!("density {clusters}forest funnel shrinkage estimators check_outliers traces")
            );
        }
    }
    let page =
        page(Observations::Values((0..30).map(f64::from).collect()), &options(Family::Dpm, ItemModel::Rasch, 30));
    assert_eq!(drawn_figures(&page), ["density", "clusters", "check_outliers", "traces"]);
}

#[test]
fn the_smallest_fits_still_have_a_report() {
    let smallest = [
        Observations::Estimates(vec![[1.0, 1.0]]),
        Observations::Estimates(vec![[1.0, 1.0]; 3]),
        Observations::Binomial(vec![[0.0, 5.0]; 4]),
        Observations::Values(vec![1.0, 2.0]),
        test(2, &[2, 2]),
    ];
    for observations in smallest {
        for (family, draws) in [(Family::Dpm, 1), (Family::Dpm, 20), (Family::Normal, 20)] {
            let page = page(observations.clone(), &options(family, ItemModel::Rasch, draws));
            assert!(drawn_figures(&page).contains(&"density") && page.warnings[0].contains("has not converged"));
        }
    }
}

#[test]
fn a_wild_value_or_a_huge_offset_still_has_a_report() {
    let steps = || (0..40).map(f64::from);
    let samples = [
        steps().chain([1e9]).collect::<Vec<_>>(),
        steps().map(|x| 1e15 + x).collect(),
        steps().map(|x| 1e-40 * x).collect(),
    ];
    for values in samples {
        let estimates = values.iter().map(|&value| [value, (values[1] - values[0]).powi(2)]).collect();
        for observations in [Observations::Estimates(estimates), Observations::Values(values)] {
            let page = page(observations, &options(Family::Dpm, ItemModel::Rasch, 30));
            assert!(drawn_figures(&page).contains(&"density"));
        }
    }
}

#[test]
fn the_findings_tell_two_peaks_from_one() {
    let random = &mut stream(2, &[]);
    let mut findings = |gap: f64| {
        let values = (0..400).map(|unit| gap * f64::from(unit % 2) + normal(random)).collect();
        page(Observations::Values(values), &options(Family::Dpm, ItemModel::Rasch, 200)).findings.swap_remove(0)
    };
    let (two, one) = (findings(5.0), findings(0.0));
    assert!(two.contains("2 peaks") && two.contains("is not normal"), "{two}");
    assert!(one.contains("one peak") && one.contains("do not rule out"), "{one}");
}

#[test]
fn noise_in_a_vague_density_makes_no_peaks() {
    let effects =
        [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0].into_iter().zip([15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0]);
    let schools = Observations::Estimates(effects.map(|(effect, error)| [effect, error * error]).collect());
    for seed in 1..=5 {
        let settings = FitOptions { seed: Some(seed), ..options(Family::Dpm, ItemModel::Rasch, 500) };
        let finding = page(schools.clone(), &settings).findings.swap_remove(0);
        assert!(finding.contains("one peak"), "{finding}");
    }
}

#[test]
fn the_methods_hold_the_settings() {
    let mut settings = options(Family::Dpm, ItemModel::ThreePl, 21);
    (settings.seed, settings.population.base, settings.population.prior.alpha) =
        (Some(4242), Some([0.25, 1.5, 3.5, 2.5]), Some(0.75));
    (settings.items.difficulty_prior, settings.items.slope_prior) = (Some([0.1, 2.2]), Some([0.3, 0.4]));
    settings.items.guessing_prior = Some([5.0, 17.0]);
    let html = page(test(40, &[2; 4]), &settings).html();
    let priors = [
        "N(0.25, variance 1.5)",
        "shape 3.5, scale 2.5",
        "N(0.1, variance 2.2)",
        "N(0.3, variance 0.4)",
        "Beta(5, 17)",
    ];
    for setting in priors.into_iter().chain([
        "seed 4242",
        "fixed at 0.75",
        "2 Markov chains",
        "21 draws",
        "Every draw was rescaled",
    ]) {
        assert!(html.contains(setting), "{setting}");
    }
    let mut standard = options(Family::Normal, ItemModel::TwoPl, 20);
    standard.items.identify = Some(Identify::Ability);
    assert!(page(test(40, &[2; 4]), &standard).html().contains("Ability was taken to be standard normal"));
}

#[test]
fn the_page_does_not_grow_with_the_units() {
    let size = |units: u32| {
        let estimates = (0..units).map(|unit| [f64::from(unit % 97), 50.0 + f64::from(unit % 7)]).collect();
        page(Observations::Estimates(estimates), &options(Family::Normal, ItemModel::Rasch, 10)).html().len() as f64
    };
    assert!(size(30_000) < 1.1 * size(1_000));
}

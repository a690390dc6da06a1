//! Checks against adaptive quadrature, finite differences and the textbook formulas.

use super::*;
use crate::data::{Covariates, Dataset, ItemLabel, Observations, Responses};
use crate::measurement::quadrature::ln_integral;
use crate::measurement::{Draw, Parameters, Scorer};
use crate::numerics::grid::Span;
use crate::numerics::random::{Random, normal, stream, uniform};
use crate::numerics::vector::tests::on_every_level;
use crate::options::ItemModel::{self, *};
use crate::options::ItemModels;
use crate::population::{Atom, Base, Mixture};

const MODELS: [ItemModel; 6] = [Rasch, TwoPl, ThreePl, Pcm, Gpcm, Grm];
const ATOMS: [Atom; 3] = [
    Atom { weight: 0.6, mean: -1.0, variance: 0.5 },
    Atom { weight: 0.35, mean: 1.5, variance: 0.1 },
    Atom { weight: 0.05, mean: 0.5, variance: 12.0 },
];

fn textbook_chances(model: ItemModel, item: &Item, theta: f64) -> Vec<f64> {
    let logits: Vec<_> = item.thresholds.iter().map(|threshold| item.discrimination * (theta - threshold)).collect();
    let logistic = |z: f64| 1.0 / (1.0 + (-z).exp());
    if model.has_sufficient_score() {
        let sums: Vec<f64> = (0..=logits.len()).map(|category| logits[..category].iter().sum()).collect();
        return sums.iter().map(|own| 1.0 / sums.iter().map(|other| (other - own).exp()).sum::<f64>()).collect();
    }
    let edges: Vec<_> = [f64::INFINITY].into_iter().chain(logits).chain([f64::NEG_INFINITY]).collect();
    let between =
        |z: &[f64]| if z[1] > 0.0 { logistic(-z[1]) - logistic(-z[0]) } else { logistic(z[0]) - logistic(z[1]) };
    let mut chances: Vec<_> = edges.windows(2).map(|z| (1.0 - item.guessing) * between(z)).collect();
    chances[1] += item.guessing;
    chances
}

fn random_items(model: ItemModel, count: usize, steepest: f64, random: &mut Random) -> Vec<Item> {
    let item = |index: usize| {
        let mut thresholds: Vec<_> =
            (0..if model.is_ordinal() { 1 + index % 4 } else { 1 }).map(|_| 1.3 * normal(random)).collect();
        thresholds.sort_by(f64::total_cmp);
        let slope = if index.is_multiple_of(3) { steepest } else { 0.2 + (steepest - 0.2) * uniform(random) };
        let guessing = if model.has_guessing() { 0.3 * uniform(random) } else { 0.0 };
        Item { discrimination: if model.has_slopes() { slope } else { 1.0 }, guessing, thresholds }
    };
    (0..count).map(item).collect()
}

/// A zero score, a perfect score, no answers at all, and then simulated people.
fn responses(model: ItemModel, items: &[Item], people: usize, missing: f64, random: &mut Random) -> Responses {
    let label = |(index, item): (usize, &Item)| ItemLabel {
        name: index.to_string(),
        codes: (0..=item.thresholds.len() as i64).collect(),
    };
    let mut rows = vec![
        vec![Some(0); items.len()],
        items.iter().map(|item| Some(item.thresholds.len() as u8)).collect(),
        Vec::new(),
    ];
    for person in 0..people {
        let theta = 0.6 * normal(random) + if person % 2 == 0 { 1.3 } else { -1.0 };
        let answer = |item: &Item| {
            let mut mark = uniform(random);
            let category = textbook_chances(model, item, theta).iter().position(|chance| {
                mark -= chance;
                mark < 0.0
            });
            category.map(|category| category as u8).filter(|_| uniform(random) > missing)
        };
        rows.push(items.iter().map(answer).collect());
    }
    Responses::from_rows(items.iter().enumerate().map(label).collect(), rows).unwrap()
}

fn arrange(responses: &Responses, model: ItemModel, interpolate: bool) -> Arrangement {
    let people = People { responses: std::borrow::Cow::Borrowed(responses), design: Vec::new() };
    Arrangement::new(&people, &ItemModels::all(model, responses.items().len()), interpolate)
}

/// Each person's log likelihood, as the summaries work it out.
fn scored(data: &Dataset, models: &ItemModels, draw: &Draw) -> Vec<f64> {
    let mut options = crate::options::FitOptions::default();
    options.items.model = if models.has_slopes() { Gpcm } else { Pcm };
    let model = crate::defaults::resolve(data, &options).unwrap();
    ItemScorer::new(data.observations.responses().unwrap(), data, &model, models, std::slice::from_ref(draw))
        .ln_likelihoods(draw)
}

#[test]
fn a_mixed_test_with_covariates_is_within_a_millionth_of_adaptive_quadrature() {
    let (models, random) = (ItemModels([ThreePl, Gpcm, Grm, TwoPl].repeat(6)), &mut stream(6, &[]));
    let items: Vec<_> = models.0.iter().map(|&model| random_items(model, 3, 2.5, random).remove(2)).collect();
    let responses = responses(Gpcm, &items, 6, 0.1, random);
    let covariate: Vec<_> = (-4..=4).map(|step| f64::from(step * step * step) / 20.0).collect();
    let mut data = Dataset::from(Observations::Responses(responses.clone()));
    data.structure.covariates = Some(Covariates::from_numbers(&[("x", &covariate)]));
    let mut draw = Draw::of(items.clone(), &ATOMS);
    draw.parameters.coefficients = vec![0.73];
    for ((found, answers), value) in scored(&data, &models, &draw).into_iter().zip(responses.people()).zip(covariate) {
        let ln_answers = |place: f64| {
            let chances = |item: usize| textbook_chances(models[item], &items[item], place + 0.73 * value);
            answers
                .iter()
                .map(|answer| chances(answer.item.into())[usize::from(answer.category)].ln())
                .sum::<f64>()
                .max(-1e9)
        };
        let exact = ATOMS
            .iter()
            .map(|atom| atom.weight * ln_integral(&ln_answers, atom.mean, atom.variance, 0.15).exp())
            .sum::<f64>()
            .ln();
        assert!((found - exact).abs() < 1e-6, "{found} against {exact}");
    }
}

#[test]
fn curves_and_information_match_the_textbook() {
    for model in MODELS {
        for item in random_items(model, 4, 3.0, &mut stream(1, &[])) {
            let abilities = [-30.0, -2.0, 0.1, 1.0, 40.0];
            let (chances, information) = (item.probabilities(model, &abilities), item.information(model, &abilities));
            for (place, &theta) in abilities.iter().enumerate() {
                let [below, exact, above] = [-1e-5, 0.0, 1e-5].map(|step| textbook_chances(model, &item, theta + step));
                assert!(exact.iter().zip(&chances).all(|(exact, found)| (found[place] - exact).abs() < 1e-10));
                let fisher: f64 =
                    (0..exact.len()).map(|k| ((above[k] - below[k]) / 2e-5).powi(2) / exact[k].max(1e-300)).sum();
                assert!(
                    (information[place] - fisher).abs() < 1e-5,
                    "{model:?} at {theta}: {} against {fisher}",
                    information[place]
                );
            }
        }
    }
}

#[test]
fn each_persons_likelihood_is_within_a_millionth_of_adaptive_quadrature() {
    for (model, count) in MODELS.into_iter().flat_map(|model| [(model, 3), (model, 200)]) {
        let random = &mut stream(2, &[count as u64]);
        let items = random_items(model, count, 5.0, random);
        let responses = responses(model, &items, 3, 0.1, random);
        let exact = |answers: &[crate::data::Answer]| {
            let ln_answer = |answer: &crate::data::Answer, theta| {
                textbook_chances(model, &items[usize::from(answer.item)], theta)[usize::from(answer.category)].ln()
            };
            let ln_answers = |theta: f64| answers.iter().map(|answer| ln_answer(answer, theta)).sum::<f64>().max(-1e9);
            let parts = ATOMS.map(|atom| atom.weight.ln() + ln_integral(&ln_answers, atom.mean, atom.variance, 0.15));
            let peak = parts.into_iter().fold(f64::MIN, f64::max);
            peak + parts.iter().map(|part| (part - peak).exp()).sum::<f64>().ln()
        };
        let exact: Vec<_> = responses.people().map(exact).collect();
        let arrangement = arrange(&responses, model, true);
        on_every_level(|| {
            // First on the sampler's own grid, and then as the summaries work it out.
            let (span, _) =
                fit_span(&arrangement, (&items, &[]), &ATOMS, Some(&Base::new([0.0, 2.0, 2.01, 1.01])), None);
            let mut likelihood = ItemLikelihood::new(&arrangement, span, &items, &[]);
            likelihood.value(&likelihood.on_grid(&ATOMS), None, None);
            let draws = [Draw::of(items.clone(), &ATOMS)];
            let scored = scored(&Observations::Responses(responses.clone()).into(), &arrangement.model, &draws[0]);
            for (person, ln_row) in arrangement.patterns.spread(likelihood.ln_rows()).enumerate() {
                let constants = responses
                    .person(person)
                    .iter()
                    .map(|answer| items[usize::from(answer.item)].ln_constant(model, answer.category.into()));
                for found in [ln_row + constants.sum::<f64>(), scored[person]] {
                    assert!(
                        (found - exact[person]).abs() < 1e-6,
                        "{model:?}, {count} items, person {person}: {found} against {}",
                        exact[person]
                    );
                }
            }
        });
    }
}

const FINE: Span = Span { centre: 0.0, reach: 7.0, spacing: 0.12 };

fn value_and_gradient(arrangement: &Arrangement, items: &[Item]) -> (f64, Vec<Item>) {
    let (mut likelihood, mut gradient) = (
        ItemLikelihood::new(arrangement, FINE, items, &[]),
        Parameters { items: items.to_vec(), ..Parameters::default() },
    );
    (likelihood.value(&likelihood.on_grid(&ATOMS), Some(&mut gradient), None), gradient.items)
}

#[test]
fn gradients_match_finite_differences() {
    for model in MODELS {
        let random = &mut stream(3, &[]);
        let items = random_items(model, 7, 2.0, random);
        let arrangement = arrange(&responses(model, &items, 150, 0.2, random), model, true);
        on_every_level(|| {
            let (_, gradient) = value_and_gradient(&arrangement, &items);
            let check = |found: f64, edit: &dyn Fn(&mut [Item], f64)| {
                let [below, above] = [-1e-4, 1e-4].map(|step| {
                    let mut moved = items.clone();
                    edit(&mut moved, step);
                    value_and_gradient(&arrangement, &moved).0
                });
                assert!(
                    (found - (above - below) / 2e-4).abs() < 2e-3,
                    "{model:?}: {found} against {}",
                    (above - below) / 2e-4
                );
            };
            for (index, gradient) in gradient.iter().enumerate() {
                for (place, &slope) in gradient.thresholds.iter().enumerate() {
                    check(slope, &|items, step| items[index].thresholds[place] += step);
                }
                if model.has_slopes() {
                    check(gradient.discrimination, &|items, step| items[index].discrimination *= step.exp());
                }
                if model.has_guessing() {
                    check(gradient.guessing, &|items, step| items[index].guessing += step);
                }
            }
        });
    }
}

#[test]
fn interpolating_on_the_score_errs_by_under_1e_7_per_person() {
    for (model, count, steepest) in [(TwoPl, 20, 1.5), (TwoPl, 30, 3.0), (Gpcm, 10, 2.0)] {
        let random = &mut stream(4, &[]);
        let (items, people) = (random_items(model, count, steepest, random), 12_000);
        let responses = responses(model, &items, people, 0.0, random);
        let [lattice, exact] = [true, false].map(|interpolate| arrange(&responses, model, interpolate));
        // Over the posterior a slope varies by about 30, the root of its information. A hundredth of that is harmless.
        assert!(2 * lattice.rows() < exact.rows());
        let ((value, gradient), (exact_value, exact_gradient)) =
            (value_and_gradient(&lattice, &items), value_and_gradient(&exact, &items));
        assert!((value - exact_value).abs() < 1e-7 * people as f64, "{model:?}: {value} against {exact_value}");
        for (found, exact) in gradient.iter().zip(exact_gradient) {
            assert!((found.discrimination - exact.discrimination).abs() < 0.3, "{found:?} against {exact:?}");
        }
    }
}

#[test]
fn tables_give_the_same_likelihood_ratios() {
    let random = &mut stream(5, &[]);
    let items = random_items(ThreePl, 12, 2.0, random);
    let arrangement = arrange(&responses(ThreePl, &items, 2_000, 0.1, random), ThreePl, true);
    let mut moved = ATOMS;
    moved[0].mean += 0.08;
    on_every_level(|| {
        let mut likelihood = ItemLikelihood::new(&arrangement, FINE, &items, &[]);
        let gain = likelihood.value(&likelihood.on_grid(&moved), None, None)
            - likelihood.value(&likelihood.on_grid(&ATOMS), None, None);
        let (binned, at_moved) = likelihood.binned(&ATOMS, 32, &moved);
        assert!((at_moved - likelihood.value(&likelihood.on_grid(&moved), None, None)).abs() < 1e-5);
        // A surrogate only has to be close enough for most of its proposals to pass.
        for (table, tolerance) in [(likelihood.exact_table(), 1e-5), (binned.table(), 0.5)] {
            let found = Mixture::new(&table, &moved).ln_likelihood() - Mixture::new(&table, &ATOMS).ln_likelihood();
            assert!((found - gain).abs() < tolerance, "{found} against {gain}");
        }
    });
}

#[test]
fn an_expansion_has_the_exact_gradient_and_follows_the_likelihood_over_the_posterior() {
    for (model, has_covariates) in [(Rasch, false), (TwoPl, false), (TwoPl, true), (Gpcm, false), (Grm, false)] {
        let (random, units) = (&mut stream(9, &[]), 4_000);
        let items = random_items(model, 8, 1.5, random);
        let responses = responses(model, &items, units - 3, 0.1, random);
        let design = (0..units * usize::from(has_covariates)).map(|_| normal(random)).collect();
        let people = People { responses: std::borrow::Cow::Borrowed(&responses), design };
        let arrangement = Arrangement::new(&people, &ItemModels::all(model, items.len()), true);
        let atoms = [(-1.0, 0.36), (1.3, 0.36)].map(|(mean, variance)| Atom { weight: 0.5, mean, variance });
        let reference = Parameters { items, coefficients: vec![0.0; has_covariates.into()], ..Parameters::default() };
        let span = Span { centre: 0.0, reach: 4.0, spacing: 0.2 };
        let mut exact = ItemLikelihood::new(&arrangement, span, &reference.items, &reference.coefficients);
        let expansion = Expansion::new(exact.clone(), &atoms, 32, |_| true).unwrap();
        let mut both = |at: &Parameters, atoms: &[Atom]| {
            let (mut gradients, masses) = ([at.clone(), at.clone()], exact.on_grid(atoms));
            let whole = exact.evaluate(&at.items, &at.coefficients, &masses, Some(&mut gradients[0]));
            let own = Expanded::new(&expansion).evaluate(&at.items, &at.coefficients, &masses, Some(&mut gradients[1]));
            (whole, whole - own, gradients)
        };
        let (value, gap, [whole, own]) = both(&reference, &atoms);
        let entries = |gradient: &Parameters| {
            let of_item =
                |item: &Item| [&item.thresholds[..], &[item.discrimination][..model.has_slopes().into()]].concat();
            [gradient.items.iter().flat_map(of_item).collect(), gradient.coefficients.clone()].concat()
        };
        assert!(entries(&whole).iter().zip(entries(&own)).all(|(a, b)| (a - b).abs() < 1e-4), "{model:?}");

        // Steps of about a posterior standard deviation, in everything at once.
        let (mut changes, mut errors, size) = (0.0, 0.0, (units as f64).sqrt().recip());
        for _ in 0..20 {
            let mut moved = reference.clone();
            for item in &mut moved.items {
                let shift = 2.0 * size * normal(random);
                item.thresholds.iter_mut().for_each(|threshold| *threshold += shift);
                item.discrimination *= (2.0 * size * normal(random) * f64::from(model.has_slopes())).exp();
            }
            moved.coefficients.iter_mut().for_each(|value| *value += size * normal(random));
            let (found, own_gap, _) =
                both(&moved, &atoms.map(|atom| Atom { mean: atom.mean + size * normal(random), ..atom }));
            (changes, errors) = (changes + (found - value).abs(), errors + (own_gap - gap).abs());
        }
        assert!(errors < 0.05 * changes, "{model:?}: {errors} in {changes}");
    }
}

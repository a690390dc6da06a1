//! Signs that a test was keyed, coded or assembled wrongly. They do not stop a fit.

use stickbreak::words::counted;
use stickbreak::{
    Message,
    data::Responses,
    flag::REVERSE,
    message,
    numerics::normal,
    options::{Anchor, ItemModel},
    posterior::bank::analysis::item_rest,
};

use super::Scoring;
use crate::phrase;

pub(super) fn about(
    responses: &Responses,
    counts: &[Vec<usize>],
    scoring: &Scoring,
    anchors: &[Anchor],
    models: &[ItemModel],
) -> Vec<Message> {
    let rated = || counts.iter().zip(models).filter(|(_, model)| **model == ItemModel::Rsm).map(|(counts, _)| counts);
    // A known item rests on no prior. Nor does one that has its steps from the rest of a rating scale.
    let is_settled = |item: usize| {
        let is_chosen = |category: usize| rated().any(|counts| counts.get(category).is_some_and(|&count| count > 0));
        let varies = counts[item].iter().filter(|&&count| count > 0).count() > 1;
        anchors.iter().any(|anchor| anchor.item == responses.items()[item].name)
            || models[item] == ItemModel::Rsm && varies && (0..counts[item].len()).all(is_chosen)
    };
    let mut cautions = unchosen(responses, counts, scoring, &is_settled);
    cautions.extend(contrary(responses));
    cautions.extend(pile_of_zeros(responses));
    cautions.extend(unlinked(responses, anchors));
    let silent = responses.people().filter(|answers| answers.is_empty()).count();
    cautions.extend((silent > 0).then(|| {
        message!("{} gave no answers. Their estimates are those of the population.", counted(silent, "person"))
    }));
    cautions
}

fn unchosen(
    responses: &Responses,
    counts: &[Vec<usize>],
    scoring: &Scoring,
    is_settled: &dyn Fn(usize) -> bool,
) -> Vec<Message> {
    let (mut right, mut wrong, mut empty) = (Vec::new(), Vec::new(), Vec::new());
    for (place, (item, counts)) in responses.items().iter().zip(counts).enumerate() {
        match counts[..] {
            _ if !counts.contains(&0) || is_settled(place) => {}
            [0, _] if item.codes == [0, 1] => right.push(item.name.clone()),
            [_, 0] if item.codes == [0, 1] => wrong.push(item.name.clone()),
            _ => {
                let codes = item.codes.iter().zip(counts).filter(|&(_, &count)| count == 0);
                let labels: Vec<String> = codes.map(|(&code, _)| scoring.label(code)).collect();
                empty.push(format!("{} of {}", labels.join(" or "), item.name));
            }
        }
    }
    let sentence = |found: Vec<String>, before: &str, after: &str| {
        (!found.is_empty()).then(|| message!("{before} {}{after}", phrase::list(found, 30)))
    };
    let sentences = [
        sentence(right, "Everyone got", " right, so only the prior says how easy that is."),
        sentence(wrong, "Everyone got", " wrong, so only the prior says how hard that is."),
        sentence(
            empty,
            "Nobody chose category",
            ". Such a category keeps its place, and its threshold rests on the prior.",
        ),
    ];
    sentences.into_iter().flatten().collect()
}

/// Items whose correlation with the rest of the test is negative by more than two standard errors.
///
/// Where items are chosen to suit each person, all correlations lie about zero, so the limit allows for how many items
/// there are unless the test as a whole hangs together.
fn contrary(responses: &Responses) -> Option<Message> {
    let correlations = item_rest(responses);
    let z = |&(correlation, people): &(f64, usize)| correlation * (people as f64).sqrt();
    let is_sparse = responses.people().all(|answers| 2 * answers.len() < correlations.len());
    let is_loose = 2 * correlations.iter().filter(|item| z(item) > 2.0).count() < correlations.len();
    let limit = if is_sparse && is_loose { normal::quantile(0.002 / correlations.len() as f64) } else { -2.0 };
    let found = responses.items().iter().zip(&correlations).filter(|(_, item)| z(item) < limit);
    let found = found.map(|(item, (correlation, _))| format!("{} ({correlation:.2})", item.name));
    let found: Vec<String> = found.collect();
    (!found.is_empty()).then(|| {
        message!(
            "These items run against the rest, with a negative item-rest correlation: {}. That is usually a wrong key, \
             or an item that needs {REVERSE}.",
            phrase::list(found, 30)
        )
    })
}

/// Many more people with nothing right than with one thing right.
fn pile_of_zeros(responses: &Responses) -> Option<Message> {
    let mut people = [0_usize; 3];
    for answers in responses.people().filter(|answers| answers.len() >= 5) {
        people[answers.iter().map(|answer| usize::from(answer.category)).sum::<usize>().min(2)] += 1;
    }
    let [zeros, ones, _] = people;
    (zeros >= 5 && zeros as f64 > 2.0 * ones as f64 + 2.0 * (zeros as f64).sqrt()).then(|| {
        message!("{zeros} people have a total of zero, against {ones} with a total of one. That is usually blank forms scored \
             as wrong, and the fit will give them a cluster of their own."
        )
    })
}

/// Sets of items that no person and no anchor joins.
fn unlinked(responses: &Responses, anchors: &[Anchor]) -> Option<Message> {
    let items = responses.items();
    let mut set_of: Vec<usize> = (0..items.len()).collect();
    let mut join = |a: usize, b: usize| {
        // There are fewer joins than items, so relabelling outright is cheap and keeps each look-up to one step.
        let (kept, dropped) = (set_of[a].min(set_of[b]), set_of[a].max(set_of[b]));
        if kept != dropped {
            set_of.iter_mut().filter(|set| **set == dropped).for_each(|set| *set = kept);
        }
    };
    for pair in responses.people().flat_map(|answers| answers.windows(2)) {
        join(pair[0].item.into(), pair[1].item.into());
    }
    let is_anchored = |&at: &usize| anchors.iter().any(|anchor| anchor.item == items[at].name);
    (0..items.len()).filter(is_anchored).collect::<Vec<_>>().windows(2).for_each(|pair| join(pair[0], pair[1]));
    let firsts: Vec<&str> = (0..items.len()).filter(|&at| set_of[at] == at).map(|at| items[at].name.as_str()).collect();
    (firsts.len() > 1).then(|| {
        message!(
            "The booklets fall into {} sets that share no items; they begin with {}. Only the assumption that their \
             people come from one population puts them on one scale.",
            firsts.len(),
            phrase::list(&firsts, 10)
        )
    })
}

//! New people's answers to items that are known already: those of a fit, or of a bank.

use hashbrown::HashMap;
use stickbreak::{
    data::ItemLabel,
    flag::{CATEGORIES, KEY, REVERSE},
    options::ItemModel,
    require,
};

use super::{Candidate, Described, Key, Meaning, NewTest, ResponseColumns, Scoring, Survey, complaints, people, scale};
use crate::{Account, CommonColumns, Reading, Result, Sheet, phrase, spelling::folded};

/// Whose items they are, and what to say of a column that is not one of them.
type Source = [&'static str; 2];
const FIT: Source = ["fit", "is not an item of the fit"];
const BANK: Source = ["bank", "is not an item of the bank"];

/// Reads new people's answers to the `items` of a fit, which are matched by name and scored as they were then.
pub fn read_for_scoring(
    sheet: &Sheet,
    common: &CommonColumns,
    options: &ResponseColumns,
    items: &[ItemLabel],
    fitted: &Account,
) -> Result<Reading> {
    read_described_for_scoring(sheet, common, options, items, fitted, &[]).map(|(reading, _)| reading)
}

/// Like [`read_for_scoring`], and also gives the `described` columns, with a row for each person.
pub fn read_described_for_scoring(
    sheet: &Sheet,
    common: &CommonColumns,
    options: &ResponseColumns,
    items: &[ItemLabel],
    fitted: &Account,
    described: &[Described],
) -> Result<(Reading, Sheet)> {
    let id = common.id.clone().or(fitted.id.clone().filter(|id| sheet.id_columns(id).is_ok()));
    let common = CommonColumns { id, ..common.clone() };
    let Scoring { missing, wrong, categories, key } = &fitted.scoring;
    let codes = [&missing[..], wrong, categories, &Key::ByName(key.clone()).answers()].concat();
    let sheet = &*people::rows(sheet, &common, options, &codes)?;
    let mut survey = Survey::new(sheet, &common, options, described)?;
    let positions = match_by_name(&mut survey, items, &fitted.unused, FIT)?;
    survey.account.scoring = fitted.scoring.clone().with_codes_of(&survey.account.scoring);
    survey.account.scoring.interpret(&mut survey.candidates);
    complaints::check_scored(&survey, FIT[0])?;

    let absent: Vec<_> = (0..items.len()).filter(|item| !positions.contains(item)).collect();
    if !absent.is_empty() {
        let names = phrase::list(absent.iter().map(|&item| &items[item].name), 30);
        let caution = stickbreak::message!("The data lack these items, which count as not answered: {names}.");
        survey.account.cautions.push(caution);
    }
    survey.into_reading(items.to_vec(), &positions)
}

/// Reads answers to any of a bank's items, which are `test.anchors`. The reading has all of them, in the bank's order.
pub fn read_for_bank(
    sheet: &Sheet,
    common: &CommonColumns,
    options: &ResponseColumns,
    test: NewTest,
) -> Result<Reading> {
    let from_zero = |anchor: &stickbreak::options::Anchor| ItemLabel {
        name: anchor.item.clone(),
        codes: (0..).take(anchor.thresholds.len() + 1).collect(),
    };
    let mut items: Vec<ItemLabel> = test.anchors.iter().map(from_zero).collect();
    let codes = [test.categories, &test.key.map_or_else(Vec::new, Key::answers)].concat();
    let sheet = &*people::rows(sheet, common, options, &codes)?;
    let mut survey = Survey::new(sheet, common, options, &[])?;
    let positions = match_by_name(&mut survey, &items, &[], BANK)?;
    require!(test.key.is_none() || test.categories.is_empty(), "give {KEY} or {CATEGORIES}, but not both");
    survey.account.scoring.categories = match (test.categories, test.key) {
        ([], None) => scale::declared(&survey)?,
        (given, _) => given.to_vec(),
    };
    let declared = survey.account.scoring.declared_codes(ItemModel::Pcm)?;
    if let Some(key) = test.key {
        let binary = survey.candidates.iter().filter(|item| item.codes.len() == 2).map(|item| item.name.as_str());
        survey.account.scoring.key = key.for_items(&binary.collect::<Vec<_>>(), &survey.account.unused)?;
    }
    survey.account.scoring.interpret(&mut survey.candidates);

    let stated = |item: &Candidate| test.labels.iter().find(|label| label.name == item.name && test.key.is_none());
    let is_open = |item: &&Candidate| declared.is_none() && stated(item).is_none() && item.codes.len() > 2;
    let first = first_code(&survey.candidates.iter().filter(is_open).collect::<Vec<_>>())?;
    let reversed = survey.select(test.reverse, REVERSE)?;
    for ((item, &position), is_reversed) in survey.candidates.iter_mut().zip(&positions).zip(reversed) {
        let (count, stated) = (item.codes.len(), stated(item));
        let is_reversed = is_reversed || stated.is_some_and(|label| !label.codes.is_sorted());
        item.codes = match (&declared, stated) {
            (Some(codes), _) => {
                require!(
                    codes.len() >= count,
                    "the bank's item {} has {count} categories, but {CATEGORIES} has {}",
                    item.name,
                    codes.len()
                );
                codes[..count].to_vec()
            }
            (None, Some(label)) => label.codes.clone(),
            (None, None) => (if count > 2 { first } else { 0 }..).take(count).collect(),
        };
        if is_reversed && (declared.is_some() || item.codes.is_sorted()) {
            item.codes.reverse();
        }
        items[position].codes.clone_from(&item.codes);
    }
    complaints::check_scored(&survey, BANK[0])?;
    let present: Vec<ItemLabel> = positions.iter().map(|&position| items[position].clone()).collect();
    // The first fact lists the items, which were counted when they were matched.
    survey.account.facts.extend(survey.account.scoring.describe(&present, test.reverse).into_iter().skip(1));
    survey.into_reading(items, &positions).map(|(reading, _)| reading)
}

/// Whether ordered items whose codes nobody has stated start at 0 or at 1. To guess would shift every score.
fn first_code(items: &[&Candidate]) -> Result<i64> {
    let has =
        |item: &Candidate, code: usize| item.tallies.iter().any(|tally| tally.meaning == Meaning::Code(code as i64));
    let (has_zero, has_top) =
        (items.iter().any(|item| has(item, 0)), items.iter().any(|item| has(item, item.codes.len())));
    let count = items.iter().map(|item| item.codes.len()).max().unwrap_or(0);
    require!(
        items.is_empty() || has_zero != has_top,
        "the answers do not show whether the lowest category is 0 or 1; add {} or {}",
        CATEGORIES.texts(0..count),
        CATEGORIES.texts(1..=count)
    );
    Ok(has_top.into())
}

/// Gives each candidate the name and the codes of its item, and returns that item's position.
fn match_by_name(
    survey: &mut Survey,
    items: &[ItemLabel],
    unused: &[String],
    [source, objection]: Source,
) -> Result<Vec<usize>> {
    let by_name: HashMap<&str, usize> = items.iter().enumerate().map(|(at, item)| (item.name.as_str(), at)).collect();
    // In a long sheet, a spare column may share its name with an item.
    let was_unused =
        |candidate: &mut Candidate| unused.contains(&candidate.name) && !by_name.contains_key(candidate.name.as_str());
    survey.account.unused.extend(survey.candidates.extract_if(.., was_unused).map(|candidate| candidate.name));

    let mut positions = Vec::new();
    for candidate in &mut survey.candidates {
        let in_any_case = || items.iter().position(|item| folded(&item.name) == folded(&candidate.name));
        let Some(position) = by_name.get(candidate.name.as_str()).copied().or_else(in_any_case) else {
            candidate.objection = Some(objection);
            continue;
        };
        require!(!positions.contains(&position), "two columns hold the item {}", items[position].name);
        positions.push(position);
        let ItemLabel { name, codes } = items[position].clone();
        (candidate.name, candidate.codes, candidate.objection) = (name, codes, None);
    }
    let names = phrase::list(items.iter().map(|item| &item.name), 30);
    require!(!positions.is_empty(), "none of the {source}'s items ({names}) is among {}", survey.sheet.listing());
    complaints::check_columns(survey)?;
    survey.account.facts.push(format!(
        "Items: {} of the {source}'s {}, matched by name.",
        positions.len(),
        items.len()
    ));
    Ok(positions)
}

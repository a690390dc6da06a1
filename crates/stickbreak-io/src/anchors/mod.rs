//! Items whose parameters are known: the `items.csv` of an earlier run, a table of mirt's or TAM's, or a fit.

mod forms;

use stickbreak::{
    Record,
    data::ItemLabel,
    flag::MODEL,
    options::{Anchor, ItemModel},
    posterior::tables::mean_items,
    require,
};

use crate::{Mark, Result, Sheet, number::Numbers, phrase, refuse, responses::models, write};
use forms::Locations;

/// Items whose parameters are known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bank {
    /// Their parameters.
    pub anchors: Vec<Anchor>,
    /// The codes to which their thresholds belong, where the table gives them.
    pub labels: Vec<ItemLabel>,
    /// The form in which they were given.
    pub form: &'static str,
    /// For each item, the simplest model that has such parameters, unless that is in doubt.
    pub models: Vec<Option<ItemModel>>,
    /// Whether the source itself names those models.
    pub names_models: bool,
}

impl Bank {
    /// The items of a finished fit, at their posterior means.
    pub fn of_fit(fit: &Record) -> Result<Self> {
        let (Some(responses), Some(test)) = (fit.data().observations.responses(), &fit.model().test) else {
            refuse!("this run is not of a test, so it has no items")
        };
        let anchor = |((label, item), model): ((&ItemLabel, stickbreak::measurement::Item), &ItemModel)| Anchor {
            item: label.name.clone(),
            thresholds: item.thresholds,
            discrimination: (model.has_slopes() || test.has_common_slope).then_some(item.discrimination),
            guessing: model.has_guessing().then_some(item.guessing),
        };
        Ok(Self {
            anchors: responses.items().iter().zip(mean_items(fit)).zip(&test.model.0).map(anchor).collect(),
            labels: responses.items().to_vec(),
            form: "a run's posterior means",
            models: test.model.0.iter().copied().map(Some).collect(),
            names_models: true,
        })
    }

    /// Each item's name with its model, where that is not in doubt.
    pub fn listed_models(&self) -> Vec<(String, ItemModel)> {
        self.anchors
            .iter()
            .zip(&self.models)
            .filter_map(|(anchor, model)| Some((anchor.item.clone(), (*model)?)))
            .collect()
    }

    /// Refuses to take a graded item's thresholds for the steps of partial credit, or the other way round.
    pub fn check_models(&self, names: &[&str], chosen: &[ItemModel]) -> Result<()> {
        let chosen: hashbrown::HashMap<_, _> = names.iter().copied().zip(chosen).collect();
        let clash = |(anchor, own): (&Anchor, &Option<ItemModel>)| {
            let (own, chosen) = (own.filter(|_| anchor.thresholds.len() > 1)?, chosen.get(&*anchor.item)?);
            let differs = chosen.is_ordinal() && own.has_ordered_thresholds() != chosen.has_ordered_thresholds();
            differs.then(|| format!("{} ({})", anchor.item, own.traits().name))
        };
        let clashes: Vec<String> = self.anchors.iter().zip(&self.models).filter_map(clash).collect();
        require!(
            clashes.is_empty(),
            "the known parameters of these items are of another model than {MODEL} gives them: {}",
            phrase::list(&clashes, 10)
        );
        Ok(())
    }
}

/// Refuses parameters that no model here has.
fn check_neutral(sheet: &Sheet, numbers: &Numbers) -> Result<()> {
    for (names, neutral, what) in [
        (&["u"][..], 1.0, "an upper asymptote"),
        (&["a2", "bcat1dim2"], 0.0, "a second dimension"),
        (&["ak1"], 1.0, "nominal categories"),
    ] {
        let Some(column) = sheet.recognise(names)? else { continue };
        if let Some(row) = numbers.column(column)?.iter().position(|&value| !value.is_nan() && value != neutral) {
            refuse!("{}, but no model here has {what}", sheet.cite(column, row));
        }
    }
    Ok(())
}

/// Reads the columns `item`, `difficulty` or `threshold_1` and on, `discrimination`, `guessing`, `categories` and
/// `model`, or those that mirt or TAM gives.
pub fn read(sheet: &Sheet, decimal: Option<Mark>) -> Result<Bank> {
    let (Some(item), Some(columns)) = (sheet.recognise(&["item"])?.or(sheet.row_names()), forms::find(sheet)?) else {
        refuse!(
            "the known items need the columns item and difficulty or threshold_1, or mirt's a1 and d or a and b, or \
             TAM's xsi or alpha and beta, but have {}",
            sheet.listing()
        )
    };
    let forms::Columns { form, locations, single, slope, guessing, steps } = columns;
    let used: Vec<usize> = [single, slope, guessing].into_iter().flatten().chain(steps.iter().copied()).collect();
    let numbers = Numbers::without_codes(sheet, &used, decimal);
    let values = |column: Option<usize>| column.map_or(Ok(vec![f64::NAN; sheet.rows()]), |at| numbers.column(at));
    let (singles, slopes, guessing) = (values(single)?, values(slope)?, values(guessing)?);
    let steps = steps.iter().map(|&column| numbers.column(column)).collect::<Result<Vec<_>>>()?;
    let bases = values(sheet.recognise(&["d0"])?.filter(|_| locations == Locations::Intercepts))?;
    let second_slopes = values(sheet.recognise(&["bcat2dim1"])?)?;
    check_neutral(sheet, &numbers)?;

    let given = |value: f64| (!value.is_nan()).then_some(value);
    let (categories, model) = (sheet.recognise(&["categories"])?, sheet.recognise(&["model"])?);
    let mut bank = Bank { form, names_models: model.is_some(), ..Bank::default() };
    let mut seen = hashbrown::HashSet::new();
    for row in (0..sheet.rows()).filter(|&row| !sheet.is_blank(row)) {
        let (mut name, place) = (write::restored(&sheet.cells(item).get(row).label()).to_owned(), sheet.place(row));
        let own: Vec<f64> = steps.iter().map_while(|step| given(step[row])).collect();
        let has_gap = steps[own.len()..].iter().any(|step| !step[row].is_nan());
        require!(!has_gap, "the known item {name} in {place} lacks threshold_{}", own.len() + 1);
        require!(
            !matches!(locations, Locations::Intercepts | Locations::Sums) || slopes[row] > 0.0,
            "the known item {name} in {place} needs a slope above zero"
        );
        require!(
            own.len() < 2 || given(second_slopes[row]).is_none_or(|second| (second / slopes[row] - 2.0).abs() < 0.02),
            "the known item {name} in {place} has a slope for each category, which no model here has"
        );
        let thresholds = locations.thresholds(own, singles[row], slopes[row], bases[row]);
        require!(
            !thresholds[0].is_nan(),
            "the known item {name} in {place} has no difficulty; remove the row to free it"
        );
        if let Some((stem, step)) = name.rsplit_once("_Cat").filter(|_| locations == Locations::Rows) {
            let is_next = |anchor: &&mut Anchor| anchor.item == stem && step.parse() == Ok(anchor.thresholds.len() + 1);
            if let (Some(anchor), Some(model)) = (bank.anchors.last_mut().filter(is_next), bank.models.last_mut()) {
                anchor.thresholds.extend(thresholds);
                *model = Some(ItemModel::Pcm);
                continue;
            }
            require!(step == "1", "{name} in {place} does not follow the step before it");
            name = stem.to_owned();
        }
        require!(seen.insert(name.clone()), "the item {name} is given a second time in {place}");
        if let Some(column) = categories.filter(|&column| !sheet.cells(column).get(row).is_missing()) {
            let text = sheet.cells(column).get(row).label();
            let codes: Vec<i64> =
                write::restored(&text).split_whitespace().map_while(|code| code.parse().ok()).collect();
            let count = thresholds.len() + 1;
            let is_sound = codes.len() == count && (1..count).all(|at| !codes[..at].contains(&codes[at]));
            require!(is_sound, "{}, but needs {count} codes with spaces between", sheet.cite(column, row));
            bank.labels.push(ItemLabel { name: name.clone(), codes });
        }
        let (discrimination, guessing) = (given(slopes[row]), given(guessing[row]));
        bank.models.push(match (model, thresholds.len(), locations) {
            (Some(column), ..) => Some(models::in_cell(sheet, column, row)?),
            (None, 1, _) if guessing.is_some_and(|chance| chance != 0.0) => Some(ItemModel::ThreePl),
            (None, 1, _) => Some(if discrimination.is_some() { ItemModel::TwoPl } else { ItemModel::Rasch }),
            (None, _, Locations::Thresholds) => None,
            (None, _, Locations::Intercepts) if bases[row].is_nan() => Some(ItemModel::Grm),
            (None, ..) => Some(if discrimination.is_some() { ItemModel::Gpcm } else { ItemModel::Pcm }),
        });
        bank.anchors.push(Anchor { item: name, thresholds, discrimination, guessing });
    }
    require!(!bank.anchors.is_empty(), "the table of known items has no rows");
    Ok(bank)
}

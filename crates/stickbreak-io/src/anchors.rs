//! A table of items whose parameters are known, such as the `items.csv` of an earlier run.

use stickbreak::{data::ItemLabel, limits, options::Anchor, require};

use crate::{Mark, Result, Sheet, number::Numbers, refuse, write};

/// Items whose parameters are known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bank {
    /// Their parameters.
    pub anchors: Vec<Anchor>,
    /// The codes to which their thresholds belong, where the table gives them.
    pub labels: Vec<ItemLabel>,
}

/// Reads the columns `item`, `difficulty` or `threshold_1` and on, `discrimination`, `guessing` and `categories`.
pub fn read(sheet: &Sheet, decimal: Option<Mark>) -> Result<Bank> {
    let mut thresholds = Vec::new();
    while thresholds.len() < limits::CATEGORIES
        && let Some(column) = sheet.recognise(&[&format!("threshold{}", thresholds.len() + 1)])?
    {
        thresholds.push(column);
    }
    let difficulty = sheet.recognise(&["difficulty"])?;
    let item = sheet.recognise(&["item"])?.or(sheet.row_names());
    let Some(item) = item.filter(|_| difficulty.is_some() || !thresholds.is_empty()) else {
        refuse!("the anchored items need the columns item and difficulty or threshold_1, but have {}", sheet.listing())
    };
    let named = [difficulty, sheet.recognise(&["discrimination"])?, sheet.recognise(&["guessing"])?];
    let used: Vec<usize> = named.into_iter().flatten().chain(thresholds.iter().copied()).collect();
    let numbers = Numbers::without_codes(sheet, &used, decimal);
    let values = |column: Option<usize>| column.map_or(Ok(vec![f64::NAN; sheet.rows()]), |at| numbers.column(at));
    let [difficulties, slopes, guessing] = named.map(values);
    let (difficulties, slopes, guessing) = (difficulties?, slopes?, guessing?);
    let steps = thresholds.iter().map(|&column| numbers.column(column)).collect::<Result<Vec<_>>>()?;

    let given = |value: f64| (!value.is_nan()).then_some(value);
    let (mut anchors, mut labels) = (Vec::new(), Vec::new());
    let categories = sheet.recognise(&["categories"])?;
    let mut seen = hashbrown::HashSet::new();
    for row in (0..sheet.rows()).filter(|&row| !sheet.is_blank(row)) {
        let name = write::restored(&sheet.cells(item).get(row).label()).to_owned();
        let place = sheet.place(row);
        let mut own: Vec<f64> = steps.iter().map_while(|step| given(step[row])).collect();
        let has_gap = steps[own.len()..].iter().any(|step| !step[row].is_nan());
        require!(!has_gap, "the anchored item {name} in {place} lacks threshold_{}", own.len() + 1);
        if own.is_empty() {
            own.extend(given(difficulties[row]));
        }
        require!(!own.is_empty(), "the anchored item {name} in {place} has no difficulty; remove the row to free it");
        require!(seen.insert(name.clone()), "the item {name} is anchored a second time in {place}");
        if let Some(column) = categories.filter(|&column| !sheet.cells(column).get(row).is_missing()) {
            let text = sheet.cells(column).get(row).label();
            let codes: Vec<i64> =
                write::restored(&text).split_whitespace().map_while(|code| code.parse().ok()).collect();
            let is_sound = codes.len() == own.len() + 1 && (1..codes.len()).all(|at| !codes[..at].contains(&codes[at]));
            require!(is_sound, "{}, but needs {} codes with spaces between", sheet.cite(column, row), own.len() + 1);
            labels.push(ItemLabel { name: name.clone(), codes });
        }
        let (discrimination, guessing) = (given(slopes[row]), given(guessing[row]));
        anchors.push(Anchor { item: name, thresholds: own, discrimination, guessing });
    }
    require!(!anchors.is_empty(), "the table of anchored items has no rows");
    Ok(Bank { anchors, labels })
}

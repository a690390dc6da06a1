//! R's lists as requests, and its vectors as columns.

use savvy::{ListSexp, NotAvailableValue, RealSexp, Result, Sexp, StringSexp, TypedSexp, savvy_err};
use serde_json::{Map, Value};
use stickbreak_commands::{Cell, Cells, embed::Series};

/// Hands `take` the cells of a plain vector.
fn with_cells<T>(vector: Sexp, take: impl FnOnce(&mut dyn Iterator<Item = Cell>) -> T) -> Result<T> {
    let unless_na = |is_na: bool, cell| if is_na { Cell::Empty } else { cell };
    let kind = vector.get_human_readable_type_name();
    Ok(match vector.into_typed() {
        TypedSexp::Real(values) => take(&mut values.iter().map(|&x| unless_na(x.is_nan(), Cell::Number(x)))),
        TypedSexp::Integer(values) => take(&mut values.iter().map(|&x| unless_na(x.is_na(), Cell::Number(x.into())))),
        TypedSexp::Logical(values) => {
            take(&mut values.as_slice_raw().iter().map(|&x| unless_na(x.is_na(), Cell::Logical(x != 0))))
        }
        TypedSexp::String(values) => take(&mut values.iter().map(|x| unless_na(x.is_na(), Cell::Text(x)))),
        _ => return Err(savvy_err!("expected numbers, text or logical values, not {kind}")),
    })
}

/// bit64 keeps each integer in the bits of a double, with the lowest for NA. As text, long identifiers stay distinct.
fn integers_64(vector: Sexp) -> Result<Cells> {
    let integers = RealSexp::try_from(vector)?;
    let text =
        |bits: &f64| Some(bits.to_bits() as i64).filter(|&value| value != i64::MIN).map(|value| value.to_string());
    let texts: Vec<_> = integers.iter().map(text).collect();
    Ok(texts.iter().map(|text| text.as_deref().map_or(Cell::Empty, Cell::Text)).collect())
}

fn texts_of(values: &Sexp, attribute: &str) -> Result<Vec<String>> {
    let texts = values.get_attrib(attribute)?.map(StringSexp::try_from).transpose()?;
    Ok(texts.iter().flat_map(StringSexp::iter).map(String::from).collect())
}

/// Columns by name. One that was a factor has the attributes `factor_levels` and perhaps `is_ordered`, and one with
/// labelled codes has `label_codes` and `label_words`.
pub fn frame(columns: &ListSexp) -> Result<Vec<Series>> {
    let series = |(name, values): (&str, Sexp)| {
        let (levels, is_ordered) = (texts_of(&values, "factor_levels")?, values.get_attrib("is_ordered")?.is_some());
        let codes = values.get_attrib("label_codes")?.map(RealSexp::try_from).transpose()?;
        let labels = codes.iter().flat_map(RealSexp::iter).copied().zip(texts_of(&values, "label_words")?).collect();
        let is_64_bits = values.get_class().is_some_and(|class| class.contains(&"integer64"));
        let cells: Cells = if is_64_bits { integers_64(values)? } else { with_cells(values, |cells| cells.collect())? };
        Ok((name.to_owned(), cells.with_levels(levels, is_ordered).with_value_labels(labels)))
    };
    columns.iter().map(series).collect()
}

pub fn object(list: &ListSexp) -> Result<Map<String, Value>> {
    list.iter().map(|(name, element)| Ok((name.to_owned(), value(element)?))).collect()
}

/// A named list is an object, a vector of one is a scalar, and any other vector or list is an array.
fn value(element: Sexp) -> Result<Value> {
    if element.is_null() {
        return Ok(Value::Null);
    } else if element.is_list() {
        let list = ListSexp::try_from(element)?;
        return match list.get_attrib("names")? {
            Some(_) => object(&list).map(Value::Object),
            None => list.values_iter().map(value).collect(),
        };
    }
    let mut values: Vec<Value> = with_cells(element, |cells| cells.map(scalar).collect())?;
    Ok(if values.len() == 1 { values.remove(0) } else { values.into() })
}

fn scalar(cell: Cell) -> Value {
    match cell {
        // JSON would make NA and infinity null, and null asks for the default.
        Cell::Empty => "NA".into(),
        Cell::Number(number) if number.is_infinite() => number.to_string().into(),
        Cell::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => (number as i64).into(),
        Cell::Number(number) => number.into(),
        Cell::Logical(truth) => truth.into(),
        Cell::Text(text) => text.into(),
    }
}

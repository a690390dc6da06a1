//! R's lists as requests, and its vectors as columns.

use savvy::{ListSexp, NotAvailableValue, Result, Sexp, StringSexp, TypedSexp, savvy_err};
use serde_json::{Map, Value};
use stickbreak_commands::{Cell, embed::Series};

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

/// Columns by name. The attribute `order` holds the levels of one that was an ordered factor.
pub fn frame(columns: &ListSexp) -> Result<Vec<Series>> {
    let series = |(name, values): (&str, Sexp)| {
        let order = values.get_attrib("order")?.map(StringSexp::try_from).transpose()?;
        let order = order.iter().flat_map(StringSexp::iter).map(String::from).collect();
        Ok(Series { name: name.to_owned(), order, cells: with_cells(values, |cells| cells.collect())? })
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

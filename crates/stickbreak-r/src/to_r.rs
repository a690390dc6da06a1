//! A reply as R's lists and vectors.
//!
//! A bare `Sexp` is not protected from R's collector, so each goes into its list before anything else is allocated.

use savvy::{
    NotAvailableValue, NullSexp, OwnedIntegerSexp, OwnedListSexp, OwnedLogicalSexp, OwnedRawSexp, OwnedRealSexp,
    OwnedStringSexp, Result, Sexp,
};
use serde_json::{Value, json};
use stickbreak_commands::embed::{Column, Reply, Table};

/// Converts the elements one at a time. The list has names if `name` gives any.
fn list<T>(
    elements: impl ExactSizeIterator<Item = T>,
    name: Option<fn(&T) -> &str>,
    convert: impl Fn(&T) -> Result<Sexp>,
) -> Result<Sexp> {
    let mut list = OwnedListSexp::new(elements.len(), name.is_some())?;
    for (index, element) in elements.enumerate() {
        list.set_value(index, convert(&element)?)?;
        name.iter().try_for_each(|name| list.set_name(index, &without_nul(name(&element))))?;
    }
    list.into()
}

/// R's strings cannot hold one, but a file's can.
fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

// Savvy's `try_from_iter` reads past the end of an empty vector, so these go through slices.
fn texts<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Sexp> {
    OwnedStringSexp::try_from_slice(texts.map(without_nul).collect::<Vec<_>>())?.into()
}

fn numbers(numbers: impl Iterator<Item = f64>) -> Result<Sexp> {
    let numbers: Vec<_> = numbers.map(|number| if number.is_nan() { f64::na() } else { number }).collect();
    OwnedRealSexp::try_from_slice(numbers)?.into()
}

/// An array of one kind of scalar is a vector.
pub fn value(json: &Value) -> Result<Sexp> {
    let scalars = match json {
        Value::Null => return Ok(NullSexp.into()),
        Value::Object(fields) => return list(fields.iter(), Some(|field| field.0), |field| value(field.1)),
        Value::Array(elements) => &elements[..],
        scalar => std::slice::from_ref(scalar),
    };
    if scalars.iter().all(Value::is_string) {
        texts(scalars.iter().filter_map(Value::as_str))
    } else if scalars.iter().all(Value::is_boolean) {
        OwnedLogicalSexp::try_from_slice(scalars.iter().filter_map(Value::as_bool).collect::<Vec<_>>())?.into()
    } else if scalars.iter().all(|scalar| scalar.is_number() || scalar.is_null()) {
        numbers(scalars.iter().map(|scalar| scalar.as_f64().unwrap_or(f64::NAN)))
    } else {
        list(scalars.iter(), None, |element| value(element))
    }
}

fn column(column: &Column) -> Result<Sexp> {
    match column {
        Column::Number(values) => numbers(values.iter().copied()),
        Column::Text(values) => texts(values.iter().map(String::as_str)),
        Column::Integer(values) if values.iter().all(|value| value.unsigned_abs() <= i32::MAX as u64) => {
            OwnedIntegerSexp::try_from_slice(values.iter().map(|&value| value as i32).collect::<Vec<_>>())?.into()
        }
        Column::Integer(values) => numbers(values.iter().map(|&value| value as f64)),
    }
}

fn columns(table: &Table) -> Result<Sexp> {
    list(table.columns().iter(), Some(|named| &named.0), |named| column(&named.1))
}

pub fn reply(reply: Reply) -> Result<Sexp> {
    let run = |bytes| OwnedRawSexp::try_from_slice(bytes)?.into();
    let parts: [(&str, &dyn Fn() -> Result<Sexp>); 10] = [
        ("text", &|| value(&json!(reply.text))),
        ("fields", &|| value(&reply.fields)),
        ("tables", &|| list(reply.tables.iter(), Some(|named| &named.0), |named| columns(&named.1))),
        ("notes", &|| value(&json!(reply.notes))),
        ("run", &|| reply.run.as_ref().map_or(Ok(NullSexp.into()), run)),
        ("html", &|| value(&json!(reply.html))),
        ("figures", &|| value(&json!(reply.figures))),
        ("id_column", &|| numbers(reply.id_source.iter().map(|source| (source.column + 1) as f64))),
        ("id_rows", &|| numbers(reply.id_source.iter().flat_map(|source| &source.rows).map(|row| (row + 1) as f64))),
        ("figure_data", &|| list(reply.figures.iter(), None, |figure| columns(&figure.data))),
    ];
    list(parts.iter(), Some(|part| part.0), |part| part.1())
}

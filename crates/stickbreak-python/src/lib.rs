//! `stickbreak._core`: Python's values to a call of the commands crate, and its reply back.

use std::ffi::OsString;

use pyo3::{
    buffer::PyBuffer,
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
    types::{PyByteArray, PyBytes, PyDict, PyList},
};
use stickbreak_commands::{
    Cell, Cells, Error,
    embed::{Call, Column, Language, Reply, Series, Table},
};

/// A list of text and `None`, or an array of doubles.
fn cells(values: &Bound<PyAny>) -> PyResult<Cells> {
    if values.is_instance_of::<PyList>() {
        let texts: Vec<Option<String>> = values.extract()?;
        return Ok(texts.iter().map(|text| text.as_deref().map_or(Cell::Empty, Cell::Text)).collect());
    }
    Ok(PyBuffer::<f64>::get(values)?.to_vec(values.py())?.into_iter().map(Cell::Number).collect())
}

/// The columns are taken one at a time, so that only one of them is ever held as doubles.
fn frame(columns: &Bound<PyAny>) -> PyResult<Vec<Series>> {
    let series = |column: PyResult<Bound<PyAny>>| {
        let (name, values, levels, is_ordered): (String, Bound<PyAny>, Vec<String>, bool) = column?.extract()?;
        Ok((name, cells(&values)?.with_levels(levels, is_ordered)))
    };
    columns.try_iter()?.map(series).collect()
}

fn packed<'py, T: Copy>(py: Python<'py>, values: &[T], bytes: fn(T) -> [u8; 8]) -> PyResult<Bound<'py, PyAny>> {
    let array = PyByteArray::new_with(py, 8 * values.len(), |out| {
        out.as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, &value)| *slot = bytes(value));
        Ok(())
    });
    Ok(array?.into_any())
}

/// Each column's name, NumPy type and values.
fn columns<'py>(py: Python<'py>, table: &Table) -> PyResult<Vec<(String, &'static str, Bound<'py, PyAny>)>> {
    let convert = |(name, column): &(String, Column)| {
        Ok(match column {
            Column::Number(values) => (name.clone(), "<f8", packed(py, values, f64::to_le_bytes)?),
            Column::Integer(values) => (name.clone(), "<i8", packed(py, values, i64::to_le_bytes)?),
            Column::Text(values) => (name.clone(), "str", PyList::new(py, values)?.into_any()),
        })
    };
    table.columns().iter().map(convert).collect()
}

fn parts(py: Python<'_>, reply: Reply) -> PyResult<Bound<'_, PyDict>> {
    let (parts, tables, figures) = (PyDict::new(py), PyDict::new(py), PyList::empty(py));
    for (name, table) in reply.tables {
        tables.set_item(name, columns(py, &table)?)?;
    }
    for figure in reply.figures {
        figures.append((serde_json::json!(figure).to_string(), columns(py, &figure.data)?))?;
    }
    parts.set_item("text", reply.text)?;
    parts.set_item("fields", reply.fields.to_string())?;
    parts.set_item("tables", tables)?;
    parts.set_item("notes", reply.notes)?;
    parts.set_item("run", reply.run.map(|run| PyBytes::new(py, &run)))?;
    parts.set_item("html", reply.html)?;
    parts.set_item("figures", figures)?;
    parts.set_item("id_source", reply.id_source.map(|source| (source.column, source.rows)))?;
    Ok(parts)
}

fn tick(text: &str) -> PyResult<()> {
    Python::attach(|py| {
        if !text.is_empty() {
            let stderr = py.import("sys")?.getattr("stderr")?;
            stderr.call_method1("write", (text,))?;
            stderr.call_method0("flush")?;
        }
        py.check_signals()
    })
}

/// Runs one command, without the interpreter's lock.
#[pyfunction]
fn call<'py>(
    py: Python<'py>,
    request: &str,
    frames: Vec<(String, Bound<'py, PyAny>)>,
    runs: Vec<(String, Bound<'py, PyBytes>)>,
    points: Vec<f64>,
    wants_page: bool,
    shows_progress: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let call = Call {
        request: serde_json::from_str(request).map_err(|cause| PyValueError::new_err(cause.to_string()))?,
        frames: frames.into_iter().map(|(name, columns)| Ok((name, frame(&columns)?))).collect::<PyResult<_>>()?,
        runs: runs.into_iter().map(|(name, bytes)| (name, bytes.as_bytes().to_vec())).collect(),
        points,
        wants_page,
        shows_progress,
    };
    match py.detach(|| call.attend(Language::Python, tick))? {
        Ok(reply) => parts(py, reply),
        Err(Error::Invalid(message)) => Err(PyValueError::new_err(message.to_string())),
        Err(error) => Err(PyRuntimeError::new_err(error.to_string())),
    }
}

/// Runs a command line, and returns its exit status.
#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| stickbreak_cli::run(arguments))
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(command_line, module)?)
}

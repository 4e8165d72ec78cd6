//! The library's values to NumPy's and Python's, and back.

use crate::errors::refusal;
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyUntypedArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sillage::{Array, Value, Values, VarInfo};

pub type Object<'py> = Bound<'py, PyAny>;

/// NumPy takes the memory over.
pub fn shaped<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Object<'py>> {
    Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
}

pub fn to_numpy(py: Python<'_>, Array { shape, values }: Array) -> PyResult<Object<'_>> {
    match values {
        Values::Numbers(all) => shaped(py, all, &shape),
        Values::Integers(all) => shaped(py, all, &shape),
        Values::Booleans(all) => shaped(py, all, &shape),
        Values::Names(all) => py.import("numpy")?.call_method1("array", (all, "U")),
    }
}

/// By rows, however it lies in memory.
fn in_order<T: Element + Copy>(array: &Bound<'_, PyArrayDyn<T>>) -> PyResult<Vec<T>> {
    match array.to_vec() {
        Ok(all) if array.is_c_contiguous() => Ok(all),
        _ => Ok(array.call_method1("copy", ("C",))?.cast::<PyArrayDyn<T>>()?.to_vec()?),
    }
}

/// From anything that `numpy.asarray` makes numbers, booleans or text of.
pub fn from_numpy(given: &Object<'_>, name: &str) -> PyResult<Array> {
    if let Ok(numbers) = given.cast_exact::<PyArrayDyn<f64>>() {
        return Ok(Array::of_numbers(numbers.shape(), in_order(numbers)?));
    }
    let py = given.py();
    let array = py.import("sillage._values")?.call_method1("plain_array", (given, name))?;
    let shape = array.cast::<PyUntypedArray>()?.shape().to_vec();
    let values = if let Ok(numbers) = array.cast::<PyArrayDyn<f64>>() {
        Values::Numbers(in_order(numbers)?)
    } else if let Ok(truths) = array.cast::<PyArrayDyn<bool>>() {
        Values::Booleans(in_order(truths)?)
    } else {
        Values::Names(array.call_method0("ravel")?.call_method0("tolist")?.extract()?)
    };
    Ok(Array { shape, values })
}

/// The same, where only numbers will do. True is 1.
pub fn numbers_from_numpy(given: &Object<'_>, name: &str) -> PyResult<Vec<f64>> {
    match from_numpy(given, name)?.values {
        Values::Numbers(all) => Ok(all),
        Values::Booleans(all) => Ok(all.into_iter().map(f64::from).collect()),
        _ => Err(refusal(given.py(), &format!("`{name}` is given text"), "give numbers")),
    }
}

/// A vector or an array becomes one of NumPy's.
pub fn to_python(py: Python<'_>, value: Value, axes: usize) -> PyResult<Object<'_>> {
    match value {
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Integer(integer) => integer.into_bound_py_any(py),
        Value::Boolean(truth) => truth.into_bound_py_any(py),
        Value::Vector(parts) => shaped(py, parts[..axes].to_vec(), &[axes]),
        Value::Array(all) => {
            let elements = all.into_iter().map(|element| to_python(py, element, axes));
            py.import("numpy")?.call_method1("array", (elements.collect::<PyResult<Vec<_>>>()?,))
        }
        name => name.to_string().into_bound_py_any(py),
    }
}

/// Each as the fields of a `sillage.Var`.
pub fn described(py: Python<'_>, vars: Vec<VarInfo>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let describe = |var: VarInfo| {
        let fields = PyDict::new(py);
        fields.set_item("name", var.name)?;
        fields.set_item("shape", pyo3::types::PyTuple::new(py, var.shape)?)?;
        fields.set_item("is_whole", var.is_whole)?;
        fields.set_item("range", var.range)?;
        fields.set_item("is_input", var.is_input)?;
        Ok(fields)
    };
    vars.into_iter().map(describe).collect()
}

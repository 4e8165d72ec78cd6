//! `sillage._native`: the library's calls, with NumPy's arrays and Python's exceptions. The package
//! in `python/sillage` gives them their defaults, their types and their documentation.

mod arrays;
mod calls;
mod errors;
mod simulation;
mod worlds;

#[pyo3::pymodule]
mod _native {
    use crate::calls::{in_background, with_stack};
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    use crate::{simulation::Simulation, worlds::Worlds};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The whole command. It gives the exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| with_stack(|| sillage::cli::main_with(arguments)))
    }

    /// A command's JSON, its words and its warnings.
    #[pyfunction]
    fn call(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<(String, String, Vec<String>)> {
        let answer = in_background(py, || sillage::cli::call(arguments))?;
        Ok((answer.data.to_string(), answer.words, answer.warnings))
    }
}

//! One simulation.

use crate::arrays::{Object, described, from_numpy, shaped, to_numpy, to_python};
use crate::calls::{Exclusive, SLICE, in_background};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sillage::{Array, Error, Options, Problem, Value};
use std::path::PathBuf;
use std::time::Instant;

#[pyclass(frozen, module = "sillage._native")]
pub struct Simulation(pub Exclusive<sillage::Simulation>);

/// A simulation, and the warnings that came with it.
type Loaded = (Simulation, Vec<String>);

fn loaded(
    py: Python<'_>,
    threads: Option<usize>,
    load: impl FnOnce(Options) -> Result<(sillage::Simulation, Vec<Problem>), Error> + Send + 'static,
) -> PyResult<Loaded> {
    let options = move || threads.into_iter().fold(Options::new(), Options::threads);
    let (simulation, warnings) = in_background(py, move || load(options()))?;
    Ok((simulation.into(), warnings.iter().map(Problem::to_string).collect()))
}

impl From<sillage::Simulation> for Simulation {
    fn from(simulation: sillage::Simulation) -> Self {
        Self(Exclusive::new(simulation))
    }
}

#[pymethods]
impl Simulation {
    /// From `texts`, or with none from the file `scene`.
    #[staticmethod]
    fn load(
        py: Python<'_>,
        scene: PathBuf,
        texts: Vec<(String, String)>,
        changes: Vec<String>,
        threads: Option<usize>,
    ) -> PyResult<Loaded> {
        loaded(py, threads, move |options| {
            let options = changes.into_iter().fold(options, Options::set);
            let texts: Vec<_> = texts.iter().map(|(name, text)| (&**name, &**text)).collect();
            let simulation = match texts[..] {
                [] => sillage::Simulation::load(scene, &options)?,
                _ => sillage::Simulation::from_texts(&texts, &options)?,
            };
            let warnings = simulation.warnings();
            Ok((simulation, warnings))
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, folder: PathBuf, threads: Option<usize>) -> PyResult<Loaded> {
        loaded(py, threads, move |options| sillage::Simulation::open(folder, &options))
    }

    #[staticmethod]
    fn resume(py: Python<'_>, folder: PathBuf, threads: Option<usize>) -> PyResult<Loaded> {
        loaded(py, threads, move |options| sillage::Simulation::resume(folder, &options))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, saved: Vec<u8>, threads: Option<usize>) -> PyResult<Loaded> {
        loaded(py, threads, move |it| {
            Ok((sillage::Simulation::from_bytes(&saved, &it)?, Vec::new()))
        })
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.0.detached(py, |it| it.to_bytes())
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.0.detached(py, |it| it.try_clone()).map(Self::from)
    }

    fn reset(&self, py: Python<'_>, seed: Option<u64>) -> PyResult<()> {
        self.0.detached(py, |it| it.reset(seed))
    }

    /// So many ticks, or with `None` the rest of the scene's. A signal is handled between two ticks.
    fn advance(&self, py: Python<'_>, ticks: Option<u64>) -> PyResult<()> {
        let mut left = ticks;
        loop {
            let is_done = self.0.detached(py, |simulation| {
                let (first, start) = (simulation.now(), Instant::now());
                let asked = left.unwrap_or(simulation.ticks_left());
                let is_over = |it: &sillage::Simulation| ticks.is_none() && it.ticks_left() == 0;
                simulation.advance_while(asked, |it| !is_over(it) && start.elapsed() < SLICE)?;
                left = left.map(|left| left - (simulation.now() - first));
                Ok(left == Some(0) || is_over(simulation))
            })?;
            if is_done {
                return Ok(());
            }
            py.check_signals()?;
        }
    }

    /// The tick, the time, the ticks left, the seed and the dimensions.
    fn clock(&self, py: Python<'_>) -> PyResult<(u64, f64, u64, u64, usize)> {
        let it = self.0.hold(py)?;
        Ok((it.now(), it.time(), it.ticks_left(), it.seed(), it.dimensions()))
    }

    fn state_hash(&self, py: Python<'_>) -> PyResult<String> {
        self.0.detached(py, |it| Ok(it.state_hash()))
    }

    /// As JSON.
    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        self.0.detached(py, |it| Ok(serde_json::json!(it.summary()).to_string()))
    }

    fn unmet_expectations(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.0
            .detached(py, |it| Ok(it.unmet_expectations().iter().map(Problem::to_string).collect()))
    }

    fn kinds(&self, py: Python<'_>) -> PyResult<Vec<(String, usize)>> {
        Ok(self.0.hold(py)?.kinds())
    }

    fn vars<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<Vec<Bound<'py, PyDict>>> {
        described(py, self.0.briefly(py, |it| it.vars(kind))?)
    }

    fn get<'py>(&self, py: Python<'py>, kind: &str, name: &str) -> PyResult<Object<'py>> {
        to_numpy(py, self.0.briefly(py, |it| it.get(kind, name))?)
    }

    fn put(
        &self,
        kind: &str,
        name: &str,
        values: &Object<'_>,
        ids: Option<Vec<u32>>,
    ) -> PyResult<()> {
        let array = from_numpy(values, name)?;
        self.0.briefly(values.py(), |it| match ids {
            Some(ids) => it.put_for(kind, name, &ids, &array),
            None => it.put(kind, name, &array),
        })
    }

    fn set(&self, py: Python<'_>, changes: Vec<String>) -> PyResult<()> {
        self.0.detached(py, |it| it.set(&changes))
    }

    fn add(&self, py: Python<'_>, table: &str) -> PyResult<()> {
        self.0.detached(py, |it| it.add(table))
    }

    fn place(&self, py: Python<'_>, table: &str) -> PyResult<()> {
        self.0.detached(py, |it| it.place(table))
    }

    /// Each one's name, its value if it has one, and whether that is of vectors.
    fn metrics<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Option<Object<'py>>, bool)>> {
        let (all, axes) = self.0.detached(py, |it| {
            let all = it.metric_names().map(|name| (name.to_owned(), it.metric(name).ok()));
            Ok((all.collect::<Vec<_>>(), it.dimensions()))
        })?;
        let convert = |(name, value): (String, Option<Value>)| {
            let first =
                if let Some(Value::Array(all)) = &value { all.first() } else { value.as_ref() };
            let has_vectors = matches!(first, Some(Value::Vector(_)));
            Ok((name, value.map(|it| to_python(py, it, axes)).transpose()?, has_vectors))
        };
        all.into_iter().map(convert).collect()
    }

    fn metric<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let (value, axes) = self.0.detached(py, |it| Ok((it.metric(name)?, it.dimensions())))?;
        to_python(py, value, axes)
    }

    fn links<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let links = self.0.detached(py, |it| it.links(name))?;
        let ids = links.iter().flat_map(|(from, to)| [*from, *to].map(i64::from)).collect();
        shaped(py, ids, &[links.len(), 2])
    }

    /// With its origin and its voxel's edge.
    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Object<'py>, [f64; 3], f64)> {
        let field = self.0.detached(py, |it| it.field(name))?;
        Ok((to_numpy(py, field.array)?, field.origin, field.voxel))
    }

    fn table<'py>(&self, py: Python<'py>, kind: Option<&str>) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(py);
        for (name, values) in self.0.detached(py, |it| it.table(kind))? {
            columns.set_item(name, to_numpy(py, Array { shape: vec![values.len()], values })?)?;
        }
        Ok(columns)
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let picture = self.0.detached(py, |it| it.picture())?;
        shaped(py, picture.pixels.into_flattened(), &[picture.height, picture.width, 3])
    }

    fn png(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.0.detached(py, |it| it.picture()?.to_png())
    }

    fn record(&self, py: Python<'_>, folder: PathBuf, force: bool) -> PyResult<()> {
        self.0.detached(py, |it| it.record(folder, force))
    }

    fn close(&self, py: Python<'_>, is_finished: bool) -> PyResult<()> {
        self.0.detached(
            py,
            |it| if is_finished { it.finish_recording() } else { it.stop_recording() },
        )
    }
}

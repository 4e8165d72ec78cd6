//! Many worlds, for the environments of `sillage.learning`.

use crate::arrays::{Object, described, numbers_from_numpy, shaped};
use crate::calls::Exclusive;
use crate::simulation::Simulation;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sillage::{Error, Step, Task};
use std::path::PathBuf;

#[pyclass(frozen, module = "sillage._native")]
pub struct Worlds(Exclusive<sillage::Worlds>);

/// The names of a task's kind, of what it observes, of its inputs and of its reward.
type Names = (String, Vec<String>, Vec<String>, String);

impl Worlds {
    /// Gives the arrays of a [`Step`], in the order of its fields.
    fn stepped<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut sillage::Worlds) -> Result<Step, Error> + Send,
    ) -> PyResult<[Object<'py>; 8]> {
        let (step, count, slots) =
            self.0.detached(py, |it| Ok((work(it)?, it.count(), it.slots())))?;
        let width = step.observations.len() / (count * slots);
        Ok([
            shaped(py, step.observations, &[count, slots, width])?,
            shaped(py, step.rewards, &[count, slots])?,
            shaped(py, step.ids, &[count, slots])?,
            shaped(py, step.alive, &[count, slots])?,
            shaped(py, step.terminated, &[count])?,
            shaped(py, step.truncated, &[count])?,
            shaped(py, step.seeds, &[count])?,
            shaped(py, step.left_out, &[count])?,
        ])
    }
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(
        py: Python<'_>,
        simulation: &Simulation,
        count: usize,
        names: Names,
        agents: Option<usize>,
        ticks_per_step: u64,
        reuses_slots: bool,
    ) -> PyResult<Self> {
        let (kind, observe, inputs, reward) = names;
        let mut task = Task::new(&kind, &observe, &reward);
        (task.inputs, task.agents) = (inputs, agents);
        (task.ticks_per_step, task.reuses_slots) = (ticks_per_step, reuses_slots);
        let worlds = simulation.0.detached(py, |it| sillage::Worlds::new(it, &task, count))?;
        Ok(Self(Exclusive::new(worlds)))
    }

    fn slots(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.0.hold(py)?.slots())
    }

    fn observed<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        described(py, self.0.hold(py)?.observed())
    }

    fn inputs<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        described(py, self.0.hold(py)?.inputs())
    }

    fn reset<'py>(&self, py: Python<'py>, seeds: Vec<u64>) -> PyResult<[Object<'py>; 8]> {
        self.stepped(py, |it| it.reset(&seeds))
    }

    fn step<'py>(&self, actions: &Object<'py>) -> PyResult<[Object<'py>; 8]> {
        let numbers = numbers_from_numpy(actions, "action")?;
        self.stepped(actions.py(), |it| it.step(&numbers))
    }

    fn copy_of(&self, py: Python<'_>, world: usize) -> PyResult<Simulation> {
        self.0.detached(py, |it| it.world(world)?.try_clone()).map(Simulation::from)
    }

    fn record(&self, py: Python<'_>, world: usize, folder: PathBuf, force: bool) -> PyResult<()> {
        self.0.detached(py, |it| it.record(world, folder, force))
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.0.detached(py, sillage::Worlds::finish_recording)
    }
}

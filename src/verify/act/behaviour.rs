//! A program, and what the checker must know of its surroundings.

use super::interval::Interval;
use crate::base::diagnostic::{Error, FileId, Sources, Span};
use crate::lang::syntax::on_one_line;
use crate::lang::{
    Actuator, Instance, Parameter, Program, Role, Sensor, Signature, Spec, Takes, Vocabulary,
    check_spec,
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Behaviour {
    pub program: Arc<Program>,
    pub vocabulary: Arc<Vocabulary>,
    pub sources: Sources,
    pub ports: Vec<&'static Signature>,
    /// Its place in the scene, if there is one.
    pub kind: Option<u32>,
    /// Whether the scene itself makes actors of it, and not only `spawn`.
    pub is_placed: bool,
    /// The vars that a scene's events set.
    pub disturbed: Vec<usize>,
    /// The vars that a file of starting actors has a column for.
    pub listed: Vec<usize>,
    /// Each way in which a `spawn` can make one.
    pub births: Vec<Birth>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Birth {
    pub spawn: Span,
    /// Whether a parent comes to it without leaning on untracked data.
    pub is_sure: bool,
    pub vars: GivenVars,
}

/// Each var by its field, and what is known of its value.
pub type GivenVars = Vec<(u32, Option<Interval>)>;

impl Behaviour {
    /// A spec with no scene, and so with the defaults of its params.
    pub fn alone(
        mut sources: Sources,
        file: FileId,
        ports: Vec<&'static Signature>,
    ) -> Result<Self, Error> {
        let mut vocabulary = Vocabulary::without_scene();
        let program = Spec::load(&mut sources, file)
            .and_then(|spec| check_spec(&spec, &Instance::default(), &ports, &mut vocabulary))
            .map(Arc::new)
            .map_err(|errors| sources.error(errors))?;
        let mut behaviour = Self {
            program,
            vocabulary: Arc::new(vocabulary),
            sources,
            ports,
            kind: None,
            is_placed: true,
            disturbed: Vec::new(),
            listed: Vec::new(),
            births: Vec::new(),
        };
        behaviour.births = behaviour.births_in_text(&behaviour.program);
        Ok(behaviour)
    }

    /// Whether a var can take any value between two ticks, or before the first.
    pub(super) fn is_set_from_outside(&self, var: usize) -> bool {
        self.program.vars[var].is_input || self.disturbed.contains(&var)
    }

    pub(super) fn is_consumed(&self, sensor: Sensor) -> bool {
        match sensor {
            Sensor::Port(port) => matches!(self.ports[port].role, Role::Notice(_)),
            Sensor::Signal(_) => true,
        }
    }

    pub(super) fn is_port(&self, actuator: Actuator, name: &str) -> bool {
        matches!(actuator, Actuator::Port(port) if self.ports[port].name == name)
    }

    /// The parameter of each of a port's arguments. A device stands for its own, and then its serial.
    pub(super) fn parameters(&self, port: usize) -> Vec<Option<&'static Parameter>> {
        let written_out = |parameter: &'static Parameter| match parameter.takes {
            Takes::Device(name) => {
                let device = self.ports.iter().position(|it| it.name == name);
                let own = device.into_iter().flat_map(|device| self.parameters(device));
                own.chain([None]).collect()
            }
            Takes::Goal => vec![None, Some(parameter)],
            _ => vec![Some(parameter)],
        };
        self.ports[port].parameters.iter().flat_map(written_out).collect()
    }

    pub(super) fn place_of(&self, port: usize, parameter: &str) -> Option<usize> {
        self.parameters(port).iter().position(|it| it.is_some_and(|it| it.name == parameter))
    }

    pub(super) fn text(&self, span: Span) -> String {
        on_one_line(self.sources.excerpt(span))
    }

    pub(super) fn quote(&self, span: Span) -> String {
        format!("`{}` (line {})", self.text(span), self.sources.line(span))
    }
}

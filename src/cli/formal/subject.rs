//! From a file and a process's name to a state space, whatever the kind of file.

use crate::base::diagnostic::{Diagnostic, Error, Sources, suggest_or_list};
use crate::base::limits;
use crate::cli::output::Output;
use crate::lang::ccs::{self, Program};
use crate::lang::control::Order;
use crate::verify::act::{Behaviour, Viewpoint};
use crate::verify::{self, Budget, Exceeded, StateSpace};
use std::path::{Path, PathBuf};
use std::{fs::File, io::BufReader, rc::Rc};

/// A file that holds processes.
pub enum Specification {
    Act(Rc<Behaviour>),
    Ccs(Sources, Rc<Program>),
    Aut(PathBuf),
}

/// One process of a file.
pub struct Subject {
    pub name: String,
    start: Start,
}

enum Start {
    Process(Rc<Behaviour>, usize),
    Definition(Rc<Program>, u32),
    State(PathBuf, Option<u64>),
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Specification {
    pub fn open(path: &Path) -> Result<Self, Error> {
        match extension(path).as_str() {
            "act" => Ok(Self::Act(super::spec::read_spec(path)?)),
            "ccs" => {
                let mut sources = Sources::default();
                let file = sources.open(path)?;
                let program = ccs::read(&sources, file)?;
                Ok(Self::Ccs(sources, Rc::new(program)))
            }
            "aut" => Ok(Self::Aut(path.to_owned())),
            _ => Err(Error::input(
                format!("cannot tell what kind of file {} is", path.display()),
                "its name must end in `.act`, `.ccs` or `.aut`; `check` also takes a scene, `.toml`",
            )),
        }
    }

    /// The process called `name`, or the default one.
    pub fn subject(&self, name: Option<&str>, output: &Output) -> Result<Subject, Error> {
        match self {
            Self::Act(behaviour) => {
                let program = &behaviour.program;
                let start = name.map_or(Ok(program.start), |name| find_start(behaviour, name))?;
                let name = program.definitions[start].name.clone();
                Ok(Subject { name, start: Start::Process(behaviour.clone(), start) })
            }
            Self::Ccs(sources, program) => {
                let definition = match name {
                    Some(name) => {
                        find_process(program.definitions.iter().map(|it| it.name.as_str()), name)?
                            as u32
                    }
                    None => default_process(sources, program, output),
                };
                let name = program.definitions[definition as usize].name.clone();
                Ok(Subject { name, start: Start::Definition(program.clone(), definition) })
            }
            Self::Aut(path) => {
                let state = name.map(str::parse::<u64>).transpose().map_err(|_| {
                    let message = format!("{} has states, and no named process", path.display());
                    Error::input(message, "give the number of a state, such as 0")
                })?;
                let name = state.map_or(path.display().to_string(), |it| format!("state {it}"));
                Ok(Subject { name, start: Start::State(path.clone(), state) })
            }
        }
    }
}

impl Subject {
    pub fn explore(&self, budget: Budget) -> Result<Result<StateSpace, Exceeded>, Error> {
        self.explore_as(Order::Any, false, budget)
    }

    /// If it is a process of a spec.
    pub fn process(&self) -> Option<(&Rc<Behaviour>, usize)> {
        if let Start::Process(behaviour, start) = &self.start {
            Some((behaviour, *start))
        } else {
            None
        }
    }

    pub fn has_components(&self) -> bool {
        self.process().is_some_and(|(behaviour, start)| behaviour.program.has_components(start))
    }

    /// The order and the vars matter only in a spec.
    pub fn explore_as(
        &self,
        order: Order,
        shows_vars: bool,
        budget: Budget,
    ) -> Result<Result<StateSpace, Exceeded>, Error> {
        match &self.start {
            Start::Process(behaviour, start) => {
                let viewpoint = Viewpoint { compared: &[*start], order, shows_vars };
                verify::act::observe(behaviour, *start, viewpoint, budget)
                    .map_err(|fault| behaviour.sources.error(vec![fault.into()]))
            }
            Start::Definition(program, definition) => {
                Ok(verify::ccs::generate(program, *definition, budget))
            }
            Start::State(path, state) => {
                let name = path.display().to_string();
                let file = File::open(path).map_err(|cause| {
                    Error::input(format!("cannot read {name}: {cause}"), "check the path")
                })?;
                verify::aut::read(&name, BufReader::new(file), *state, budget)
            }
        }
    }
}

/// A process of a spec that an actor could start as.
pub fn find_start(behaviour: &Behaviour, name: &str) -> Result<usize, Error> {
    let definitions = &behaviour.program.definitions;
    let index = find_process(definitions.iter().map(|it| it.name.as_str()), name)?;
    if definitions[index].parameters.is_empty() {
        return Ok(index);
    }
    let hint = format!("name a call of it, as in `Start = {name}(…)`");
    let problem =
        Diagnostic::new(definitions[index].span, format!("`{name}` has parameters"), hint);
    Err(behaviour.sources.error(vec![problem]))
}

fn find_process<'a>(
    known: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize, Error> {
    let names = || known.clone();
    names().position(|each| each == name).ok_or_else(|| {
        let hint = suggest_or_list(name, names());
        Error::input(format!("there is no process `{}`", name.escape_debug()), hint)
    })
}

/// The last definition that no other uses, or else the first of all.
fn default_process(sources: &Sources, program: &Program, output: &Output) -> u32 {
    let roots = program.roots();
    let Some((&last, others)) = roots.split_last() else { return 0 };
    if !others.is_empty() {
        let definition = |index: u32| &program.definitions[index as usize];
        let shown = others.iter().take(limits::PROBLEMS_SHOWN);
        let names: Vec<&str> = shown.map(|&other| definition(other).name.as_str()).collect();
        output.warning(&sources.problem(Diagnostic::new(
            definition(last).span,
            format!("looking only at `{}`", definition(last).name),
            format!("--process picks another, such as `{}`", names.join("`, `")),
        )));
    }
    last
}

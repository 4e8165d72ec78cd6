//! From a file and a process's name to a state space, whatever the kind of file.

use crate::cli::output::Output;
use crate::diagnostic::{Diagnostic, Error, Sources, suggest, suggest_or_list};
use crate::lang::ccs::{self, Program};
use crate::limits;
use crate::verify::{self, Budget, Exceeded, StateSpace};
use std::path::{Path, PathBuf};
use std::{fs::File, io::BufReader, rc::Rc};

/// A file that holds processes.
pub enum Specification {
    Ccs(Sources, Rc<Program>),
    Aut(PathBuf),
}

/// One process of a file.
pub struct Subject {
    pub name: String,
    start: Start,
}

enum Start {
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
            "ccs" => {
                let mut sources = Sources::default();
                let file = sources.open(path)?;
                let program = ccs::read(&sources, file)?;
                Ok(Self::Ccs(sources, Rc::new(program)))
            }
            "aut" => Ok(Self::Aut(path.to_owned())),
            _ => Err(Error::input(
                format!("cannot tell what kind of file {} is", path.display()),
                "its name must end in `.ccs` or `.aut`",
            )),
        }
    }

    /// The process called `name`, or the default one.
    pub fn subject(&self, name: Option<&str>, output: &Output) -> Result<Subject, Error> {
        match self {
            Self::Ccs(sources, program) => {
                let definition = match name {
                    Some(name) => find_process(program, name)?,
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
        match &self.start {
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

fn find_process(program: &Program, name: &str) -> Result<u32, Error> {
    let names = || program.definitions.iter().map(|definition| definition.name.as_str());
    names().position(|each| each == name).map(|index| index as u32).ok_or_else(|| {
        let hint = match program.definitions.len() {
            0..=limits::PROBLEMS_SHOWN => suggest_or_list(name, names()),
            _ => suggest(name, names()).unwrap_or_else(|| "name one that the file defines".into()),
        };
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

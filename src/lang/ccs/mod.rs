//! The reader of `.ccs` files: pure CCS as the CAAL workbench writes it.

mod lexer;
mod names;
mod parser;
#[cfg(test)]
mod tests;

pub use lexer::continues_name;

use crate::base::diagnostic::{Error, FileId, Sources, Span};
use std::ops::Range;

/// An index into [`Program::terms`].
pub type TermId = u32;
/// An index into [`Program::channels`].
pub type Channel = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Tau,
    Input(Channel),
    Output(Channel),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Nil,
    Prefix(Action, TermId),
    Choice(Vec<TermId>),
    Parallel(Vec<TermId>),
    /// With an index into [`Program::sets`].
    Restrict(TermId, u32),
    /// Each old channel with its new one; `None` hides it.
    Relabel(TermId, Vec<(Channel, Option<Channel>)>),
    /// An index into [`Program::definitions`].
    Call(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub name: String,
    pub span: Span,
    /// The terms written in it. The last is its body.
    pub terms: Range<TermId>,
}

/// Where a term was written.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub span: Span,
    pub line: u32,
    pub definition: u32,
}

/// A file in which every name is defined and every recursion is guarded.
#[derive(Debug, Default)]
pub struct Program {
    pub channels: Vec<String>,
    pub sets: Vec<Vec<Channel>>,
    pub definitions: Vec<Definition>,
    /// A term comes after its operands.
    pub terms: Vec<Term>,
    /// One for each term.
    pub places: Vec<Place>,
}

pub fn read(sources: &Sources, file: FileId) -> Result<Program, Error> {
    let (program, mut problems) = parser::parse(sources.text(file), file);
    problems.extend(names::unguarded_recursion(&program));
    if problems.is_empty() { Ok(program) } else { Err(sources.error(problems)) }
}

impl Program {
    pub fn body(&self, definition: u32) -> TermId {
        self.definitions[definition as usize].terms.end - 1
    }

    /// The definitions that no other one uses, in the order of the text.
    pub fn roots(&self) -> Vec<u32> {
        let mut used = vec![false; self.definitions.len()];
        for (term, place) in self.terms.iter().zip(&self.places) {
            if let Term::Call(called) = *term {
                used[called as usize] |= called != place.definition;
            }
        }
        let mut roots: Vec<u32> = (0..used.len() as u32).filter(|&at| !used[at as usize]).collect();
        roots.sort_by_key(|&root| self.definitions[root as usize].span);
        roots
    }
}

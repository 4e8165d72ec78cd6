//! Names that may be used before they are defined, and what can go wrong with them.

use super::{Program, Term, TermId, lexer::Token};
use crate::base::diagnostic::{Diagnostic, Span, suggest};
use crate::base::intern::Interner;
use crate::base::limits;

struct Entry {
    index: u32,
    first_use: Span,
    defined_on_line: Option<u32>,
}

/// One name space: that of processes, or that of sets.
#[derive(Default)]
pub struct Names<'a> {
    names: Interner<&'a str>,
    /// One for each name.
    entries: Vec<Entry>,
}

impl<'a> Names<'a> {
    fn entry<T: Default>(&mut self, name: Token<'a>, values: &mut Vec<T>) -> &mut Entry {
        let number = self.names.intern(name.text) as usize;
        if number == self.entries.len() {
            let index = values.len() as u32;
            self.entries.push(Entry { index, first_use: name.span, defined_on_line: None });
            values.push(T::default());
        }
        &mut self.entries[number]
    }

    /// Where the name's value is in `values`, which gains a blank one at its first mention.
    pub fn mention<T: Default>(&mut self, name: Token<'a>, values: &mut Vec<T>) -> u32 {
        self.entry(name, values).index
    }

    pub fn define<T: Default>(
        &mut self,
        name: Token<'a>,
        values: &mut Vec<T>,
    ) -> Result<u32, Diagnostic> {
        let entry = self.entry(name, values);
        match entry.defined_on_line.replace(name.line) {
            None => Ok(entry.index),
            Some(line) => Err(Diagnostic::new(
                name.span,
                format!("`{}` is defined twice", name.text),
                format!("it is also defined on line {line}; rename one of them"),
            )),
        }
    }

    /// `example` shows how to define a name.
    pub fn undefined(&self, noun: &str, example: impl Fn(&str) -> String) -> Vec<Diagnostic> {
        let those = |are_defined: bool| {
            let all = self.names.values().iter().copied().zip(&self.entries);
            all.filter(move |(_, entry)| entry.defined_on_line.is_some() == are_defined)
        };
        let problem = |(rank, (name, entry)): (usize, (&str, &Entry))| {
            // A suggestion compares with every name, so make only those that are shown.
            let likely = (rank < limits::PROBLEMS_SHOWN)
                .then(|| suggest(name, those(true).map(|(other, _)| other)));
            let hint =
                likely.flatten().unwrap_or_else(|| format!("define it: `{}`", example(name)));
            Diagnostic::new(entry.first_use, format!("there is no {noun} `{name}`"), hint)
        };
        those(false).enumerate().map(problem).collect()
    }
}

/// Each call that can come back to itself without passing a prefix.
pub fn unguarded_recursion(program: &Program) -> Vec<Diagnostic> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        Unseen,
        Open,
        Closed,
    }
    let calls: Vec<_> = program
        .definitions
        .iter()
        .map(|each| unguarded_calls(program, each.terms.clone()))
        .collect();
    let mut marks = vec![Mark::Unseen; calls.len()];
    let mut problems = Vec::new();
    for start in 0..calls.len() {
        if marks[start] != Mark::Unseen {
            continue;
        }
        let mut stack = vec![(start, calls[start].iter())];
        while let Some((caller, remaining)) = stack.last_mut() {
            marks[*caller] = Mark::Open;
            match remaining.next() {
                None => {
                    marks[*caller] = Mark::Closed;
                    stack.pop();
                }
                Some(&(called, _)) if marks[called] == Mark::Unseen => {
                    stack.push((called, calls[called].iter()));
                }
                Some(&(called, span)) if marks[called] == Mark::Open => {
                    let name = &program.definitions[called].name;
                    problems.push(Diagnostic::new(
                        span,
                        format!("`{name}` comes back to itself before any action"),
                        format!("guard the recursion with an action, as in `tau.{name}`"),
                    ));
                }
                Some(_) => {}
            }
        }
    }
    problems
}

fn unguarded_calls(program: &Program, mut terms: std::ops::Range<TermId>) -> Vec<(usize, Span)> {
    let mut pending: Vec<TermId> = terms.next_back().into_iter().collect();
    let mut calls = Vec::new();
    while let Some(term) = pending.pop() {
        match &program.terms[term as usize] {
            Term::Nil | Term::Prefix(..) => {}
            Term::Choice(operands) | Term::Parallel(operands) => pending.extend(operands),
            Term::Restrict(operand, _) | Term::Relabel(operand, _) => pending.push(*operand),
            Term::Call(called) => {
                calls.push((*called as usize, program.places[term as usize].span))
            }
        }
    }
    calls
}

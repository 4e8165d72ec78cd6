//! The declarations of a spec and the local names in them, found from tokens alone.

use crate::base::diagnostic::{FileId, Span};
use crate::lang::syntax::{self, Class, OPENINGS, Token};
use std::ops::Range;

/// The tokens of one declaration, or of one of a scene's expressions. A `usize` is a place among them.
pub struct Phrase<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The bracket that each token stands in. One that closes stands in the one that it closes.
    brackets: Vec<Option<usize>>,
    /// Whether each stands among actions and processes, and not in an expression.
    in_process: Vec<bool>,
}

/// What can stand at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Opening,
    /// The name that a declaration defines.
    Declared,
    Library,
    Device,
    /// The type of a signal's value.
    Payload,
    Process,
    Claim,
    Field,
    Value,
}

/// What gives a local name its value.
#[derive(Clone, Copy)]
pub enum Binding {
    Parameter,
    Let,
    /// The name of the sensor, the signal or the channel is at this place.
    Input(usize),
    /// The group starts at this place.
    Member(usize),
}

pub fn bytes(token: &Token<'_>) -> Range<usize> {
    token.span.start as usize..token.span.end as usize
}

pub fn declarations<'a>(text: &'a str) -> Vec<Phrase<'a>> {
    let phrase = |tokens: Vec<Token<'a>>| {
        let first = tokens.first()?.text;
        Some(Phrase::new(tokens, first == "assert" || !OPENINGS.contains(&first)))
    };
    syntax::split_declarations(text).into_iter().filter_map(phrase).collect()
}

impl<'a> Phrase<'a> {
    pub fn expression(text: &'a str, bytes: Range<usize>) -> Self {
        Self::new(syntax::tokens(&text[bytes.clone()], Span::new(FileId::default(), bytes)), false)
    }

    fn new(tokens: Vec<Token<'a>>, is_process: bool) -> Self {
        let mut open: Vec<(usize, bool)> = Vec::new();
        let (mut brackets, mut in_process) = (Vec::new(), Vec::new());
        let mut before = "";
        for (at, token) in tokens.iter().enumerate() {
            let is_process = open.last().map_or(is_process, |bracket| bracket.1);
            brackets.push(open.last().map(|bracket| bracket.0));
            in_process.push(is_process);
            match token.text {
                "(" => {
                    let groups = matches!(before, "=" | "." | "else" | "+" | "|" | "(" | ")");
                    open.push((at, is_process && groups));
                }
                "[" | "{" => open.push((at, is_process)),
                ")" | "]" | "}" => _ = open.pop(),
                _ => {}
            }
            before = token.text;
        }
        Self { tokens, brackets, in_process }
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    pub fn before(&self, at: usize, by: usize) -> &'a str {
        at.checked_sub(by).map_or("", |at| self.text(at))
    }

    pub fn bracket(&self, at: usize) -> Option<usize> {
        self.brackets[at]
    }

    /// The name or the keyword that this byte is in, or at the end of.
    pub fn word_at(&self, byte: usize) -> Option<usize> {
        self.tokens.iter().position(|token| {
            token.class != Class::Number
                && token.text.starts_with(syntax::continues_name)
                && (token.span.start as usize..=token.span.end as usize).contains(&byte)
        })
    }

    /// The place of the name that it defines.
    pub fn declared(&self) -> Option<usize> {
        let at = match self.text(0) {
            "use" | "assert" | "require" => return None,
            first if OPENINGS.contains(&first) => 1,
            first if first.starts_with(char::is_lowercase) => return None,
            _ => self.tokens.iter().find(|token| token.text == "=").map(|_| 0)?,
        };
        (self.tokens.get(at)?.class == Class::Name).then_some(at)
    }

    pub fn variants(&self) -> impl Iterator<Item = usize> {
        let end = if self.text(0) == "enum" { self.tokens.len() } else { 0 };
        (2..end).filter(|at| self.tokens[*at].class == Class::Name)
    }

    /// The place of the name before each `!` and `?`, with that sign.
    pub fn actions(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let signs = (0..self.tokens.len()).filter(|at| matches!(self.text(*at), "!" | "?"));
        signs.filter_map(|sign| Some((self.action_before(sign)?, self.text(sign))))
    }

    fn action_before(&self, sign: usize) -> Option<usize> {
        let has_arguments = self.before(sign, 1) == ")";
        let name = if has_arguments { self.brackets[sign - 1]? } else { sign }.checked_sub(1)?;
        (self.tokens[name].class == Class::Name).then_some(name)
    }

    pub fn slot(&self, at: usize) -> Slot {
        match (self.text(0), at, self.before(at, 1)) {
            _ if self.declared() == Some(at) => Slot::Declared,
            (_, 0, _) => Slot::Opening,
            ("use", ..) => Slot::Library,
            ("sensor", 3, _) => Slot::Device,
            ("signal", ..) => Slot::Payload,
            ("assert", _, "offered") => Slot::Claim,
            ("assert", _, "in") if self.before(at, 3) != "for" => Slot::Claim,
            ("assert", ..) if self.in_process[at] => Slot::Claim,
            (.., "?") => Slot::Value,
            _ if self.in_process[at] => Slot::Process,
            (.., ".") => Slot::Field,
            _ => Slot::Value,
        }
    }

    /// The port, the signal or the function whose argument starts here.
    pub fn callee(&self, at: usize) -> Option<&'a str> {
        let bracket = self.brackets[at].filter(|_| matches!(self.before(at, 1), "(" | ","))?;
        let by = if self.before(bracket, 1) == "!" { 2 } else { 1 };
        (self.text(bracket) == "(").then(|| self.before(bracket, by))
    }

    /// The local names in sight at a place, the innermost first.
    pub fn locals(&self, at: usize) -> Vec<(usize, Binding)> {
        let in_sight = |name: usize| {
            let (binding, scope) = self.binding(name)?;
            (name == at || scope.contains(&at)).then_some((name, binding, scope.start))
        };
        let names = (0..self.tokens.len()).filter(|it| self.tokens[*it].class == Class::Name);
        let mut locals: Vec<_> = names.filter_map(in_sight).collect();
        locals.sort_by_key(|(name, _, start)| (*name != at, std::cmp::Reverse(*start)));
        locals.into_iter().map(|(name, binding, _)| (name, binding)).collect()
    }

    /// If the name at this place is a new local one, how it is bound and where it is in sight.
    pub fn binding(&self, name: usize) -> Option<(Binding, Range<usize>)> {
        const ENDS_OF_PROCESS: [&str; 3] = ["else", "+", "|"];
        let bracket = self.brackets[name];
        match self.before(name, 1) {
            "?" if self.text(0) != "assert" => {
                let scope = name..self.next_of(name, &ENDS_OF_PROCESS);
                Some((Binding::Input(self.action_before(name - 1)?), scope))
            }
            "for" => {
                let is_comma = |at: &usize| self.text(*at) == "," && self.brackets[*at] == bracket;
                let start = (0..name).rfind(is_comma).or(bracket)?;
                Some((Binding::Member(name + 2), start..self.next_of(name, &[","])))
            }
            "(" | "," if self.before(bracket?, 1) == "let" => {
                let ends: &[_] =
                    if self.in_process[bracket?] { &ENDS_OF_PROCESS } else { &[",", "for"] };
                let scope = self.next_of(name, &[","])..self.next_of(bracket?, ends);
                Some((Binding::Let, scope))
            }
            "(" | "," if self.declared().map(|it| it + 1) == bracket => {
                Some((Binding::Parameter, 0..self.tokens.len()))
            }
            _ => None,
        }
    }

    /// The next of these tokens within the same bracket, or else the end of that bracket.
    fn next_of(&self, from: usize, wanted: &[&str]) -> usize {
        let is_end = |at: &usize| {
            self.brackets[*at] == self.brackets[from]
                && (wanted.contains(&self.text(*at)) || matches!(self.text(*at), ")" | "]"))
        };
        (from..self.tokens.len()).find(is_end).unwrap_or(self.tokens.len())
    }
}

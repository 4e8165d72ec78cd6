//! Tokens to terms. After an error it goes on at the next statement.

use super::lexer::{Kind, Lexer, Token};
use super::{Action, Channel, Definition, Place, Program, Term, TermId, names::Names};
use crate::base::diagnostic::{Diagnostic, FileId, Span, lookalike};
use crate::base::intern::Interner;
use crate::base::limits;
use rustc_hash::FxHashSet;

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    next: Token<'a>,
    previous: Span,
    program: Program,
    processes: Names<'a>,
    sets: Names<'a>,
    channels: Interner<&'a str>,
    definition: u32,
}

pub fn parse(text: &str, file: FileId) -> (Program, Vec<Diagnostic>) {
    let mut lexer = Lexer::new(text, file);
    let next = lexer.token();
    let mut parser = Parser {
        lexer,
        next,
        previous: next.span,
        program: Program::default(),
        processes: Names::default(),
        sets: Names::default(),
        channels: Interner::default(),
        definition: 0,
    };
    let mut problems = Vec::new();
    while parser.next.kind != Kind::End {
        if let Err(problem) = parser.statement() {
            problems.push(problem);
            parser.recover();
        }
    }
    problems.extend(parser.processes.undefined("process", |name| format!("{name} = …;")));
    problems.extend(parser.sets.undefined("set", |name| format!("set {name} = {{…}};")));
    if problems.is_empty() && parser.program.definitions.is_empty() {
        let hint = "write one, such as `Clock = tick.Clock;`";
        problems.push(Diagnostic::new(parser.previous, "this file defines no process", hint));
    }
    let channels = parser.channels.values().iter().copied().map(String::from).collect();
    (Program { channels, ..parser.program }, problems)
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        self.previous = self.next.span;
        std::mem::replace(&mut self.next, self.lexer.token())
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.next.text == text;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str, hint: &str) -> Parsed<()> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"), hint)) }
    }

    fn expected(&self, wanted: &str, hint: &str) -> Diagnostic {
        if self.next.kind == Kind::End || self.at_statement() {
            let after = Span { start: self.previous.end, ..self.previous };
            return Diagnostic::new(after, format!("expected {wanted} here"), hint);
        }
        let hint = match self.next.text {
            "#" | "/" | "%" if wanted != "a channel" => "a comment starts with `*`",
            text if !text.is_ascii() => (text.chars().next().and_then(lookalike))
                .unwrap_or("names are made of ASCII letters, digits and `?!_'-#^`"),
            _ => hint,
        };
        let message = format!("expected {wanted}, found `{}`", self.next.text.escape_debug());
        Diagnostic::new(self.next.span, message.replace("`\\'`", "`'`"), hint)
    }

    /// Whether `Name =` comes next, with or without a keyword.
    fn at_statement(&self) -> bool {
        let mut ahead = self.lexer.clone();
        let name =
            if matches!(self.next.text, "agent" | "set") { ahead.token() } else { self.next };
        name.kind == Kind::Name && ahead.token().text == "="
    }

    fn recover(&mut self) {
        while self.next.kind != Kind::End && !self.at_statement() && !self.accept(";") {
            self.advance();
        }
    }

    fn statement(&mut self) -> Parsed<()> {
        let is_set = self.accept("set");
        if !is_set {
            self.accept("agent");
        }
        if self.next.kind != Kind::Name {
            let hint = "a definition is `Name = process;` or `set Name = {a, b};`";
            return Err(self.expected("a name that starts upper case", hint));
        }
        let name = self.advance();
        if is_set {
            let index = self.sets.define(name, &mut self.program.sets)?;
            self.expect("=", "a set is defined as `set Name = {a, b};`")?;
            self.program.sets[index as usize] = self.channel_set()?;
        } else {
            self.definition = self.processes.define(name, &mut self.program.definitions)?;
            self.expect("=", "a process is defined as `Name = process;`, with no parameters")?;
            let first = self.program.terms.len() as TermId;
            let body = self.choice(0)?;
            self.program.definitions[self.definition as usize] =
                Definition { name: name.text.into(), span: name.span, terms: first..body + 1 };
        }
        let hint = match self.next.text {
            "." => "only an action can stand before `.`, and actions start lower case",
            ")" => "this closes no `(`",
            _ => "end each definition with `;`, and join processes with `+` or `|`",
        };
        self.expect(";", hint)
    }

    fn add(&mut self, term: Term, at: Token) -> TermId {
        self.program.terms.push(term);
        self.program.places.push(Place {
            span: at.span,
            line: at.line,
            definition: self.definition,
        });
        self.program.terms.len() as TermId - 1
    }

    fn choice(&mut self, depth: usize) -> Parsed<TermId> {
        self.joined("+", Term::Choice, |parser| {
            parser.joined("|", Term::Parallel, |parser| parser.prefixed(depth))
        })
    }

    fn joined(
        &mut self,
        operator: &str,
        join: fn(Vec<TermId>) -> Term,
        operand: impl Fn(&mut Self) -> Parsed<TermId>,
    ) -> Parsed<TermId> {
        let start = self.next;
        let mut operands = vec![operand(self)?];
        while self.accept(operator) {
            operands.push(operand(self)?);
        }
        Ok(if let [only] = operands[..] { only } else { self.add(join(operands), start) })
    }

    fn prefixed(&mut self, depth: usize) -> Parsed<TermId> {
        let mut prefixes = Vec::new();
        while (self.next.kind == Kind::Label || self.next.text == "'") && !self.at_statement() {
            let start = self.next;
            let action = if self.accept("tau") {
                Action::Tau
            } else if self.accept("'") {
                Action::Output(self.channel()?)
            } else {
                Action::Input(self.channel()?)
            };
            prefixes.push((action, start));
            let hint =
                "an action is followed by a process, as in `a.0`; processes start upper case";
            self.expect(".", hint)?;
        }
        let last = self.postfixed(depth)?;
        let prefix = |rest, (action, at)| self.add(Term::Prefix(action, rest), at);
        Ok(prefixes.into_iter().rev().fold(last, prefix))
    }

    fn postfixed(&mut self, depth: usize) -> Parsed<TermId> {
        let mut operand = self.atom(depth)?;
        loop {
            let operator = self.next;
            let term = if self.accept("\\") {
                Term::Restrict(operand, self.restriction()?)
            } else if self.accept("[") {
                Term::Relabel(operand, self.relabelling()?)
            } else {
                return Ok(operand);
            };
            operand = self.add(term, operator);
        }
    }

    fn atom(&mut self, depth: usize) -> Parsed<TermId> {
        let start = self.next;
        if self.accept("0") {
            Ok(self.add(Term::Nil, start))
        } else if self.accept("(") {
            if depth == limits::NESTING {
                let message = format!("parentheses nest more than {} deep", limits::NESTING);
                return Err(Diagnostic::new(start.span, message, "give the inner part a name"));
            }
            let inner = self.choice(depth + 1)?;
            self.expect(")", &format!("close the `(` on line {}", start.line))?;
            Ok(inner)
        } else if start.kind == Kind::Name && !self.at_statement() {
            self.advance();
            if self.next.text == "." {
                let message = format!("`{}` stands before `.`, but is not an action", start.text);
                return Err(Diagnostic::new(start.span, message, "actions start lower case"));
            }
            let called = self.processes.mention(start, &mut self.program.definitions);
            Ok(self.add(Term::Call(called), start))
        } else {
            Err(self.expected("a process", "write `0`, a name, or an action as in `a.0`"))
        }
    }

    fn channel(&mut self) -> Parsed<Channel> {
        if self.next.text == "tau" {
            let hint = "`tau` cannot be sent, restricted or renamed; `[tau/a]` hides `a`";
            return Err(Diagnostic::new(self.next.span, "`tau` is not a channel", hint));
        }
        if self.next.kind != Kind::Label {
            let hint = match self.next.text {
                "'" => "leave out the `'`: a channel's name covers its input and its output",
                _ => "a channel starts lower case",
            };
            return Err(self.expected("a channel", hint));
        }
        let name = self.advance().text;
        Ok(self.channels.intern(name))
    }

    fn restriction(&mut self) -> Parsed<u32> {
        if self.next.kind == Kind::Name && !self.at_statement() {
            let name = self.advance();
            return Ok(self.sets.mention(name, &mut self.program.sets));
        }
        let channels = self.channel_set()?;
        self.program.sets.push(channels);
        Ok(self.program.sets.len() as u32 - 1)
    }

    fn channel_set(&mut self) -> Parsed<Vec<Channel>> {
        let hint = "a set of channels is written `{a, b}`";
        self.expect("{", hint)?;
        let mut channels = Vec::new();
        while self.next.text != "}" && (channels.is_empty() || self.accept(",")) {
            channels.push(self.channel()?);
        }
        self.expect("}", hint)?;
        Ok(channels)
    }

    fn relabelling(&mut self) -> Parsed<Vec<(Channel, Option<Channel>)>> {
        let hint = "a relabelling is written `[new/old, new/old]`";
        let mut pairs = Vec::new();
        let mut renamed = FxHashSet::default();
        while pairs.is_empty() || self.accept(",") {
            let new = if self.accept("tau") { None } else { Some(self.channel()?) };
            self.expect("/", hint)?;
            let written = self.next;
            let old = self.channel()?;
            if !renamed.insert(old) {
                let message = format!("`{}` is renamed twice", written.text);
                return Err(Diagnostic::new(written.span, message, hint));
            }
            pairs.push((old, new));
        }
        self.expect("]", hint)?;
        Ok(pairs)
    }
}

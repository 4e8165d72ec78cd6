//! The grammar of processes.

use super::parser::{Parsed, Parser};
use super::token::Class;
use super::tree::{Expression, Prefix, Process, ProcessForm};
use crate::base::diagnostic::{Diagnostic, suggest};

type Join = fn(Vec<Process>) -> ProcessForm;

/// Loosest first.
const OPERATORS: [(&str, Join); 3] =
    [("else", ProcessForm::Else), ("+", ProcessForm::Choice), ("|", ProcessForm::Parallel)];

impl Parser<'_> {
    pub fn process(&mut self) -> Parsed<Process> {
        self.operands(0)
    }

    fn operands(&mut self, level: usize) -> Parsed<Process> {
        let Some((operator, join)) = OPERATORS.get(level) else {
            return self.nested(Self::prefixed);
        };
        let first = self.operands(level + 1)?;
        if self.peek().text != *operator {
            return Ok(first);
        }
        let start = first.span;
        let mut operands = vec![first];
        while self.eat(operator) {
            operands.push(self.operands(level + 1)?);
        }
        Ok(Process { form: join(operands), span: self.since(start) })
    }

    fn prefixed(&mut self) -> Parsed<Process> {
        let start = self.peek().span;
        if self.eat("when") {
            let guard = self.parenthesised("write `when (condition) P`")?;
            let span = self.since(start);
            return Ok(Process {
                form: ProcessForm::When(guard, Box::new(self.nested(Self::prefixed)?)),
                span,
            });
        }
        if self.eat("let") {
            let bindings = self.bindings("write `let (name: value) P`")?;
            let span = self.since(start);
            return Ok(Process {
                form: ProcessForm::Let(bindings, Box::new(self.nested(Self::prefixed)?)),
                span,
            });
        }
        let Some(prefix) = self.prefix()? else { return self.postfixed() };
        let span = self.since(start);
        self.expect(
            ".",
            "say what comes next, as in `tick.Name`; `0` is a process that does nothing",
        )?;
        let next = self.nested(Self::prefixed)?;
        Ok(Process { form: ProcessForm::Prefix(Box::new(prefix), Box::new(next)), span })
    }

    fn prefix(&mut self) -> Parsed<Option<Prefix>> {
        if self.eat("tau") {
            return Ok(Some(Prefix::Tau));
        }
        if self.eat("tick") {
            return Ok(Some(Prefix::Tick));
        }
        if self.eat("set") {
            return Ok(Some(Prefix::Set(self.assignments()?)));
        }
        let token = self.peek();
        let is_action =
            token.text.starts_with(char::is_lowercase) || matches!(self.ahead(1).text, "!" | "?");
        if token.class != Class::Name || !is_action || self.starts_declaration() {
            return Ok(None);
        }
        let name = self.name("an action")?;
        if self.eat("!") {
            let arguments = if self.eat("(") { self.arguments()? } else { Vec::new() };
            return Ok(Some(Prefix::Output { name, arguments }));
        }
        let arguments = if self.eat("(") { self.arguments()? } else { Vec::new() };
        if !self.eat("?") {
            let word = &name.text;
            let hint = suggest(word, ["tick", "tau", "set", "when", "let"]).unwrap_or_else(|| {
                format!("write `{word}!(…)` to send or `{word}(…)?` to receive; a process starts with a capital")
            });
            return Err(Diagnostic::new(
                name.span,
                format!("`{word}` is neither an output nor an input"),
                hint,
            ));
        }
        let binder =
            if self.peek().class == Class::Name { Some(self.name("a name")?) } else { None };
        self.eat("_");
        let filter = if self.eat("if") {
            Some(self.parenthesised("write `c?x if (condition).P`")?)
        } else {
            None
        };
        Ok(Some(Prefix::Input { name, arguments, binder, filter }))
    }

    pub fn parenthesised(&mut self, hint: &str) -> Parsed<Expression> {
        self.expect("(", hint)?;
        let expression = self.expression()?;
        self.expect(")", if self.peek().text == "=" { "compare with `==`" } else { hint })?;
        Ok(expression)
    }

    fn postfixed(&mut self) -> Parsed<Process> {
        let start = self.peek().span;
        let mut process = self.atom()?;
        loop {
            let form = if self.eat("\\") {
                self.expect("{", "list the channels in braces: `P \\ {a, b}`")?;
                ProcessForm::Restrict(
                    Box::new(process),
                    self.list("}", |parser| parser.name("a channel"))?,
                )
            } else if self.eat("[") {
                let pairs = self.list("]", |parser| {
                    let new = parser.name("a channel")?;
                    parser.expect("/", "write `P[new/old]`")?;
                    Ok((new, parser.name("a channel")?))
                })?;
                ProcessForm::Relabel(Box::new(process), pairs)
            } else {
                return Ok(process);
            };
            self.enclose()?;
            process = Process { form, span: self.since(start) };
        }
    }

    fn atom(&mut self) -> Parsed<Process> {
        let token = self.peek();
        if self.eat("0") {
            return Ok(Process { form: ProcessForm::Stop, span: token.span });
        }
        if self.eat("(") {
            let inner = self.process()?;
            self.expect(")", "close the parenthesis")?;
            return Ok(inner);
        }
        if token.class != Class::Name || self.starts_declaration() {
            return Err(self.unexpected(
                "a process",
                "a process is an action such as `tick.P`, a `Name`, or `0`",
            ));
        }
        let name = self.name("a process")?;
        let arguments = if self.eat("(") { self.list(")", Self::expression)? } else { Vec::new() };
        Ok(Process { form: ProcessForm::Call(name, arguments), span: self.since(token.span) })
    }
}

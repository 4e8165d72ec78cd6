//! The grammar of assertions. Their words are reserved nowhere else.

use super::parser::{Parsed, Parser};
use super::token::Class;
use super::tree::{Name, Prefix, Test};
use crate::base::diagnostic::{Diagnostic, Span, suggest_or_list};
use crate::base::limits;
use crate::lang::assertion::{Assertion, Claim, Condition, Event};

const FORMS: &str = "write `never A`, `always (condition)`, `possible A`, `always possible A`, \
    `after A then B before C`, `after A then B within 3 ticks` or `P is equivalent to Q`";

const AFTER: &str = "write `after A then B before C`, or `after A then B within 3 ticks`";

impl Parser<'_> {
    /// What follows `assert`.
    pub fn assertion(&mut self) -> Parsed<Assertion<Name, Test>> {
        let title = (self.peek().class == Class::Quoted)
            .then(|| self.advance().text.trim_matches('"').to_owned());
        let start = self.peek().span;
        let mut processes = Vec::new();
        let mut events = Vec::new();
        if self.ahead(1).text == "is" {
            let claim = self.equivalence(&mut processes)?;
            return Ok(Assertion { span: self.since(start), title, claim, processes, events });
        }
        if self.ahead(1).text == ":" {
            processes.push(self.name("a process")?);
            self.advance();
        }
        let claim = if self.eat("never") {
            Claim::Never
        } else if self.eat("possible") {
            Claim::Possible
        } else if self.eat("after") {
            events.push(self.event()?);
            self.expect("then", AFTER)?;
            events.push(self.event()?);
            if self.eat("within") {
                let claim = Claim::Within(self.ticks()?);
                return Ok(Assertion { span: self.since(start), title, claim, processes, events });
            }
            self.expect("before", AFTER)?;
            Claim::Before
        } else if !self.eat("always") {
            return Err(self.unexpected("a claim", FORMS));
        } else if self.eat("possible") {
            Claim::AlwaysPossible
        } else {
            let condition = Condition::Not(Box::new(self.condition()?));
            let claim = Claim::Never;
            let events = vec![Event { actions: Vec::new(), condition }];
            return Ok(Assertion { span: self.since(start), title, claim, processes, events });
        };
        events.push(self.event()?);
        Ok(Assertion { span: self.since(start), title, claim, processes, events })
    }

    fn ticks(&mut self) -> Parsed<u32> {
        let count = self.peek().text.parse().ok().filter(|it| u64::from(*it) <= limits::TICKS);
        let count = count.ok_or_else(|| self.unexpected("a whole number of ticks", AFTER))?;
        self.advance();
        if !self.eat("tick") {
            self.expect("ticks", AFTER)?;
        }
        Ok(count)
    }

    fn equivalence(&mut self, processes: &mut Vec<Name>) -> Parsed<Claim> {
        processes.push(self.name("a process")?);
        for word in ["is", "equivalent", "to"] {
            self.expect(word, "write `P is equivalent to Q`, then `by strong` if you like")?;
        }
        processes.push(self.name("a process")?);
        if !self.eat("by") {
            return Ok(Claim::Equivalent("weak"));
        }
        let Name { mut text, span } = self.name("an equivalence")?;
        if self.eat("-") {
            text = format!("{text}-{}", self.name("an equivalence")?.text);
        }
        let known = Claim::RELATIONS.into_iter().find(|known| *known == text);
        known.map(Claim::Equivalent).ok_or_else(|| {
            let hint = suggest_or_list(&text, Claim::RELATIONS);
            Diagnostic::new(self.since(span), format!("there is no equivalence `{text}`"), hint)
        })
    }

    fn event(&mut self) -> Parsed<Event<Test>> {
        // `in` may well be meant as a channel's name, but no channel can have it.
        if matches!(self.peek().text, "(" | "not" | "in" | "offered") {
            return Ok(Event { actions: Vec::new(), condition: self.condition()? });
        }
        let mut actions = vec![self.pattern()?];
        while self.eat("or") {
            actions.push(self.pattern()?);
        }
        let condition =
            if self.eat("while") { self.condition()? } else { Condition::All(Vec::new()) };
        Ok(Event { actions, condition })
    }

    fn pattern(&mut self) -> Parsed<Span> {
        let hint = "write it as the spec does, such as `tick`, `steer!` or `see(eye, kind)?`; \
            a condition goes in parentheses";
        let start = self.peek();
        if self.eat("tick") || self.eat("tau") {
            return Ok(start.span);
        }
        if (start.class != Class::Name && start.text != "set") || self.starts_declaration() {
            return Err(self.unexpected("an action", hint));
        }
        self.advance();
        let is_input = start.text != "set" && !self.eat("!");
        if self.eat("(") {
            self.arguments()?;
        }
        if is_input {
            self.expect("?", hint)?;
            let next = self.peek();
            let is_binder =
                next.class == Class::Name && !matches!(next.text, "while" | "before" | "within");
            self.at += usize::from(is_binder && !next.starts_line);
        }
        Ok(self.since(start.span))
    }

    fn condition(&mut self) -> Parsed<Condition<Test>> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.eat("or") {
            let mut parts = Vec::new();
            while parts.is_empty() || self.eat("and") {
                parts.push(self.nested(Self::test)?);
            }
            alternatives.push(Condition::All(parts));
        }
        Ok(Condition::Any(alternatives))
    }

    fn test(&mut self) -> Parsed<Condition<Test>> {
        let hint = "write `offered sensor(…)`, `in Process` or `(expression)`";
        if self.eat("not") {
            return Ok(Condition::Not(Box::new(self.nested(Self::test)?)));
        }
        if self.eat("in") {
            return Ok(Condition::Test(Test::In(self.name("a process")?)));
        }
        if self.eat("offered") {
            let name = self.name("a sensor")?;
            let arguments = if self.eat("(") { self.arguments()? } else { Vec::new() };
            let span = self.since(name.span);
            self.eat("?");
            let input = Prefix::Input { name, arguments, binder: None, filter: None };
            return Ok(Condition::Test(Test::Offered(Box::new(input), span)));
        }
        let opening = self.at;
        let as_expression = match self.parenthesised(hint) {
            Ok(expression) => return Ok(Condition::Test(Test::Holds(expression))),
            Err(error) => error,
        };
        // The parentheses may group tests instead. The reading that gets further has the say.
        self.at = opening;
        self.expect("(", hint)?;
        let grouped = self.condition().and_then(|inner| self.expect(")", hint).map(|()| inner));
        grouped.map_err(|as_group| {
            if as_group.span.start > as_expression.span.start { as_group } else { as_expression }
        })
    }
}

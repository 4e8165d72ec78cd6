//! One way of answering all that a state leaves open.

use super::behaviour::Behaviour;
use super::company::Company;
use super::facts::{Fact, Facts};
use super::interval::{Interval, Known, is_numeric};
use super::situation::Situation;
use super::transition::Leaning;
use crate::base::diagnostic::Span;
use crate::lang::eval::Fault;
use crate::lang::{Binder, Cell, Expr, Form, Op, Parameter, Precision, Sensor, Takes, Type, Value};
use std::sync::Arc;

/// Counts through every sequence of choices, where each may depend on those before it.
#[derive(Default)]
pub struct Choices {
    /// What is chosen, and out of how many.
    made: Vec<(usize, usize)>,
    next: usize,
    /// Whatever leans on untracked data will be thrown away, so one answer about it is enough.
    shuns_data: bool,
}

impl Choices {
    pub fn new(shuns_data: bool) -> Self {
        Self { shuns_data, ..Self::default() }
    }

    pub fn choose_data(&mut self, ways: usize) -> usize {
        if self.shuns_data { 0 } else { self.choose(ways) }
    }

    pub fn choose(&mut self, ways: usize) -> usize {
        if self.next == self.made.len() {
            self.made.push((0, ways));
        }
        self.next += 1;
        self.made[self.next - 1].0
    }

    /// Goes on to the next sequence, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while self.made.pop_if(|(chosen, ways)| *chosen + 1 == *ways).is_some() {}
        self.made.last_mut().map(|(chosen, _)| *chosen += 1).is_some()
    }
}

/// What does not change while a state is looked at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub behaviour: &'a Behaviour,
    /// The tracked cells, in the order of the situation's values.
    pub cells: &'a [(Cell, Type)],
    pub company: Option<&'a Company>,
}

pub struct Guess<'a> {
    pub context: Context<'a>,
    pub facts: &'a mut Facts,
    pub choices: &'a mut Choices,
    /// It gains what is guessed.
    pub now: Situation,
    pub leanings: Vec<Leaning>,
    /// The faults that it may have, for all that is known.
    pub risks: Vec<Fault>,
    pub bound: Vec<(Binder, Known)>,
    /// What the sensors have reported, in company.
    pub sensed: Vec<(Cell, Known)>,
    /// Whether what is being worked out may well not be reached.
    pub is_speculating: bool,
    /// Parts of expressions looked at.
    pub work: usize,
}

/// What to do at an `if` whose condition is not known.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    TryBoth,
    GiveUp,
}

/// Where what is learnt of a number is kept.
#[derive(Clone, Copy)]
enum Memory {
    Cell(usize),
    Fact(Fact),
}

impl<'a> Guess<'a> {
    pub fn new(
        context: Context<'a>,
        facts: &'a mut Facts,
        choices: &'a mut Choices,
        now: Situation,
    ) -> Self {
        let (leanings, risks, bound, sensed) = Default::default();
        Self {
            context,
            facts,
            choices,
            now,
            leanings,
            risks,
            bound,
            sensed,
            is_speculating: false,
            work: 0,
        }
    }

    pub fn truth(&mut self, expr: &Arc<Expr>) -> Result<bool, Fault> {
        match (expr.form, &expr.operands[..]) {
            (Form::Apply(Op::Not), [operand]) => Ok(!self.truth(operand)?),
            (Form::If, [condition, yes, no]) => {
                let branch = if self.truth(condition)? { yes } else { no };
                self.truth(branch)
            }
            (Form::Apply(op @ (Op::Less | Op::AtMost | Op::Equal)), [left, right])
                if is_numeric(left.ty) && is_numeric(right.ty) =>
            {
                self.compare(op, expr, [left, right])
            }
            _ => Ok(match self.value(expr, Doubt::TryBoth)?.exact() {
                Some(value) => value.is_true(),
                None => {
                    let fact = self.facts.of_expression(expr);
                    self.settle(fact, expr.span)
                }
            }),
        }
    }

    /// A number that is compared with a known one is then known to lie on one side of it.
    fn compare(&mut self, op: Op, expr: &Arc<Expr>, sides: [&Arc<Expr>; 2]) -> Result<bool, Fault> {
        let precision = expr.working_precision();
        let subjects = sides.map(|side| match (side.form, &side.operands[..]) {
            (Form::Apply(Op::ToNumber), [integer]) => integer,
            _ => side,
        });
        let [left, right] = [self.bounds(subjects[0])?, self.bounds(subjects[1])?];
        let answer = |both: [Interval; 2]| {
            both[0].rounded(precision).compared(op, both[1].rounded(precision))
        };
        if let Some(answer) = answer([left, right]) {
            return Ok(answer);
        }
        for (at, (subject, own, other)) in
            [(subjects[0], left, right), (subjects[1], right, left)].into_iter().enumerate()
        {
            let keeps_its_bits =
                precision == Precision::Double || subject.precision == Some(precision);
            let constant = other.rounded(precision).exact().filter(|_| keeps_its_bits);
            let Some((constant, memory)) =
                constant.and_then(|it| Some((it, self.memory(subject)?)))
            else {
                continue;
            };
            let [below, level, above] =
                Interval::around(constant, subject.ty).map(|it| it?.meet(own));
            let answer_of = |part| {
                let both = [part, Interval::at(constant)];
                both[at].compared(op, both[1 - at]) == Some(true)
            };
            let mut parts: Vec<(Interval, bool)> = Vec::new();
            for part in [below, level, above].into_iter().flatten() {
                match parts.last_mut() {
                    Some((last, answer)) if *answer == answer_of(part) => *last = last.join(part),
                    _ => parts.push((part, answer_of(part))),
                }
            }
            let (part, answer) = parts[self.choices.choose_data(parts.len())];
            self.leanings.extend((parts.len() > 1).then_some(Leaning::Untracked(expr.span)));
            match memory {
                Memory::Cell(place) => self.now.values[place] = Some(part),
                Memory::Fact(fact) => self.now.learn(fact, part),
            }
            return Ok(answer);
        }
        let fact = match op {
            Op::Less => self.facts.of_less(sides[0], sides[1]),
            Op::AtMost => self.facts.of_less(sides[1], sides[0]),
            _ => self.facts.of_expression(expr),
        };
        Ok(self.settle(fact, expr.span) != (op == Op::AtMost))
    }

    fn bounds(&mut self, number: &Arc<Expr>) -> Result<Interval, Fault> {
        let bounds = self.value(number, Doubt::TryBoth)?.bounds(number.ty);
        if bounds.exact().is_some() {
            return Ok(bounds);
        }
        let learnt = self.facts.of_expression(number).and_then(|fact| self.now.bounds_of(fact));
        Ok(learnt.and_then(|learnt| learnt.meet(bounds)).unwrap_or(bounds))
    }

    fn memory(&mut self, number: &Arc<Expr>) -> Option<Memory> {
        let cell = self.context.cells.iter().position(|(cell, _)| number.form == Form::Cell(*cell));
        cell.map(Memory::Cell).or_else(|| self.facts.of_expression(number).map(Memory::Fact))
    }

    /// Whether a sensor has something in this tick, read or not, and the fact that says so if it stays
    /// the same. In company, it may also know the report.
    pub fn offered(
        &mut self,
        sensor: Sensor,
        arguments: &[Arc<Expr>],
        span: Span,
    ) -> Result<(bool, Option<Fact>, Known), Fault> {
        let given = |argument| Ok((argument, self.value(argument, Doubt::GiveUp)?.exact()));
        let given: Vec<_> = arguments.iter().map(given).collect::<Result<_, Fault>>()?;
        let values: Vec<_> = given.iter().map(|it| it.1).collect();
        if let Sensor::Port(port) = sensor {
            self.admit(port, &values, span)?;
        }
        let fact = self.facts.of_offer(self.context.behaviour, sensor, &given, span);
        if let Some(report) = self.report_in_company(sensor, &values, fact) {
            return Ok((report.is_some(), fact, report.map_or(Known::Anything, Known::Exactly)));
        }
        let Some(fact) = fact else { return Ok((self.settle(None, span), None, Known::Anything)) };
        let is_offered = self.facts.offer_in(&self.now, fact).unwrap_or_else(|| {
            let is_offered = self.choices.choose(2) == 1;
            self.now.learn(fact, Interval::at(is_offered));
            self.leanings.push(Leaning::Sensor(fact, is_offered));
            is_offered
        });
        Ok((is_offered, Some(fact), Known::Anything))
    }

    /// The fault of an amount or a share that a port would refuse.
    pub fn admit(&self, port: usize, values: &[Option<Value>], span: Span) -> Result<(), Fault> {
        // The moles of a scent are tested only by their port, so that a branch not taken may have any.
        let takes = |it: &Parameter| if it.name == "amount" { Takes::Amount } else { it.takes };
        for (parameter, value) in self.context.behaviour.parameters(port).into_iter().zip(values) {
            if let (Some(parameter), Some(Value::Number(number))) = (parameter, value)
                && let Some(failure) = takes(parameter).refusal(parameter.name, *number)
            {
                return Err(Fault { span, failure });
            }
        }
        Ok(())
    }

    /// The truth of untracked data.
    fn settle(&mut self, fact: Option<Fact>, span: Span) -> bool {
        fact.and_then(|fact| self.now.knows(fact)).unwrap_or_else(|| {
            let truth = self.choose_data(2, span) == 1;
            fact.into_iter().for_each(|fact| self.now.learn(fact, Interval::at(truth)));
            truth
        })
    }

    /// One of several ways, which only the data written at `span` could tell.
    pub fn choose_data(&mut self, ways: usize, span: Span) -> usize {
        self.leanings.extend((ways > 1).then_some(Leaning::Untracked(span)));
        self.choices.choose_data(ways)
    }
}

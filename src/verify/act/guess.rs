//! One way of answering all that a state leaves open, and the values that follow from it.

use super::Behaviour;
use super::facts::{Fact, Facts};
use super::situation::{Situation, decode};
use super::transition::Leaning;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::{Binder, Cell, Expr, Form, Op, Sensor, Setting, Type, Value};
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

    fn choose_data(&mut self, ways: usize) -> usize {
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

pub struct Guess<'a> {
    pub behaviour: &'a Behaviour,
    pub facts: &'a mut Facts,
    pub choices: &'a mut Choices,
    /// The tracked cells, in the order of the situation's values.
    pub cells: &'a [Cell],
    /// It gains what is guessed.
    pub now: Situation,
    pub leanings: Vec<Leaning>,
    pub bound: Vec<(Binder, Option<Value>)>,
    /// Parts of expressions looked at.
    pub work: usize,
}

/// What to do at an `if` whose condition is not known.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    TryBoth,
    GiveUp,
}

impl Guess<'_> {
    pub fn truth(&mut self, expr: &Arc<Expr>) -> Result<bool, Fault> {
        match (expr.form, &expr.operands[..]) {
            (Form::Apply(Op::Not), [operand]) => Ok(!self.truth(operand)?),
            (Form::If, [condition, yes, no]) => {
                let branch = if self.truth(condition)? { yes } else { no };
                self.truth(branch)
            }
            _ => Ok(match self.value(expr, Doubt::TryBoth)? {
                Some(value) => value.is_true(),
                None => {
                    let fact = self.facts.of_expression(expr);
                    self.settle(fact, |_| Leaning::Untracked(expr.span))
                }
            }),
        }
    }

    /// Whether a sensor is offered, and the fact that says so if it stays the same.
    pub fn offered(
        &mut self,
        sensor: Sensor,
        arguments: &[Arc<Expr>],
        span: Span,
    ) -> Result<(bool, Option<Fact>), Fault> {
        let given = |argument| Ok((argument, self.value(argument, Doubt::GiveUp)?));
        let given: Vec<_> = arguments.iter().map(given).collect::<Result<_, Fault>>()?;
        let fact = self.facts.of_offer(sensor, &given, span);
        let leaning =
            |offered| fact.map_or(Leaning::Untracked(span), |fact| Leaning::Sensor(fact, offered));
        Ok((self.settle(fact, leaning), fact))
    }

    fn settle(&mut self, fact: Option<Fact>, leaning: impl Fn(bool) -> Leaning) -> bool {
        fact.and_then(|fact| self.now.knows(fact)).unwrap_or_else(|| {
            let truth = match leaning(true) {
                Leaning::Sensor(..) => self.choices.choose(2) == 1,
                Leaning::Untracked(_) => self.choices.choose_data(2) == 1,
            };
            fact.into_iter().for_each(|fact| self.now.learn(fact, truth));
            self.leanings.push(leaning(truth));
            truth
        })
    }

    /// `None` if it could be anything.
    pub fn value(&mut self, expr: &Arc<Expr>, doubt: Doubt) -> Result<Option<Value>, Fault> {
        self.work += 1;
        Ok(match (expr.form, &expr.operands[..]) {
            _ if expr.ty == Type::Unknown => None,
            (Form::Const(value), _) => Some(value),
            (Form::Cell(cell), _) => self.read(cell, expr),
            (Form::Bound(binder), _) => {
                self.bound.iter().rfind(|known| known.0 == binder).and_then(|known| known.1)
            }
            (Form::Apply(op), operands) => {
                let mut values = [None; 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = self.value(operand, doubt)?;
                }
                let is_known = values[..operands.len()].iter().all(Option::is_some);
                let values = values.map(|value| value.unwrap_or(Value::Index(0)));
                let result = is_known.then(|| {
                    Setting::Rule
                        .admit(expr.working_precision().apply(op, &values[..operands.len()])?)
                });
                result.transpose().map_err(|failure| Fault { span: expr.span, failure })?
            }
            (Form::If, [condition, yes, no]) => {
                let holds = match doubt {
                    Doubt::TryBoth => Some(self.truth(condition)?),
                    Doubt::GiveUp => self.value(condition, doubt)?.map(Value::is_true),
                };
                let Some(holds) = holds else { return Ok(None) };
                let value = self.value(if holds { yes } else { no }, doubt)?;
                value.map(|value| expr.working_precision().fit(value))
            }
            (Form::Let(binder), [value, body]) => {
                let value = self.value(value, doubt)?;
                self.bound.push((binder, value));
                let result = self.value(body, doubt);
                self.bound.pop();
                result?
            }
            (Form::Overlap, [first, second]) => {
                let words = &self.behaviour.vocabulary;
                let pair = self.value(first, doubt)?.zip(self.value(second, doubt)?);
                // Without a scene, one name may be a tag of the other.
                let pair = pair.filter(|(first, second)| first == second || !words.open);
                pair.map(|(first, second)| {
                    Value::Boolean(words.overlap(first.index(), second.index()))
                })
            }
            _ => None,
        })
    }

    /// A cell that was given untracked data takes each of its values in turn, once it is read.
    fn read(&mut self, cell: Cell, expr: &Expr) -> Option<Value> {
        let place = self.cells.iter().position(|known| *known == cell)?;
        if self.now.values[place].is_none() {
            let (low, high) = match (expr.ty, cell) {
                (Type::Boolean, _) => (0, 1),
                (Type::Enum(which), _) => {
                    (0, self.behaviour.vocabulary.enums[which as usize].variants.len() as i32 - 1)
                }
                (_, Cell::Var(var)) => self.behaviour.program.vars[var].range?,
                _ => return None,
            };
            let ways = i64::from(high) - i64::from(low) + 1;
            if ways > limits::GUESSED_VALUES {
                return None;
            }
            self.now.values[place] = Some(low + self.choices.choose_data(ways as usize) as i32);
            self.leanings.push(Leaning::Untracked(expr.span));
        }
        self.now.values[place].map(|word| decode(word, expr.ty))
    }
}

//! The plain interpreter: one actor, one step and one expression at a time.

use super::control_columns::ControlPatch;
use super::{Batch, Breach, Outcome, TakenStep, own_key, site_key};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::environment::Handle;
use crate::lang::control::{Move, Oracle, Question, Step, Unfolded};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::monitor::{self, Monitor};
use crate::lang::operation::Failure;
use crate::lang::{
    Cell, Datum, Draw, Expr, Field, Form, Precision, Program, Query, Sensor, Setting, Type, Value,
};
use crate::ports::{self, Call, Reports};
use rustc_hash::FxHashMap;
use std::iter::repeat;
use std::sync::Arc;

struct Actor<'a> {
    call: Call<'a>,
    cells: FxHashMap<Cell, Datum>,
    visits: [u32; limits::COMPONENTS],
    consumed: Vec<Sensor>,
    reports: &'a mut Reports,
}

type Interpreter<'a> = Evaluator<'a, Actor<'a>>;

/// Adds each step to `turns`, if it is given.
pub fn run(
    batch: &Batch<'_>,
    me: Handle,
    reports: &mut Reports,
    outcome: &mut Outcome,
    mut turns: Option<&mut Vec<TakenStep>>,
) -> Result<(), Fault> {
    let view = batch.view;
    let row = me.row();
    let population = batch.view.population(me);
    let mut state = batch.automaton.state(batch.controls.state(row));
    let vars =
        (0..population.info.vars.len()).map(|var| (Cell::Var(var), population.datum(var, row)));
    let kept = state.cells.iter().map(|&(cell, ty)| {
        (cell, Datum::from_lanes(ty, |lane| batch.controls.lane(cell, lane, row)))
    });
    reports.clear();
    let actor = Actor {
        call: batch.call(me),
        cells: vars.chain(kept).collect(),
        visits: [0; _],
        consumed: Vec::new(),
        reports,
    };
    let mut interpreter = Evaluator::new(actor, Setting::Rule, view.vocabulary());
    let monitors = &batch.automaton.monitors.all;
    let mut owed: Vec<_> = (0..monitors.len()).map(|it| batch.controls.owed(it, row)).collect();
    let mut steps = 0;
    let resting = loop {
        let mut answers =
            Answers { interpreter: &mut interpreter, unfolded: &state.unfolded, given: Vec::new() };
        let chosen = state.unfolded.choose(&mut answers)?;
        let answers = answers.given;
        let step = state.unfolded.step(&chosen)?;
        steps += 1;
        if steps > limits::STEPS_IN_A_TICK {
            let what =
                format!("it has taken {} steps without reaching `tick`", limits::STEPS_IN_A_TICK);
            return Err(Fault {
                span: step.span,
                failure: Failure::new(what, "put `tick.` in this loop"),
            });
        }
        for (index, (monitor, owed)) in monitors.iter().zip(&mut owed).enumerate() {
            let events = events(
                &mut interpreter,
                monitor,
                &batch.automaton.program,
                &state.unfolded,
                &chosen,
            );
            let next = events.map(|events| monitor.claim.after_step(*owed, events, step.ticks));
            *owed = next.clone().ok().flatten().unwrap_or_else(|| {
                outcome.breaches.push(Breach { monitor: index, row, fault: next.err() });
                0
            });
        }
        perform(&mut interpreter, &step, outcome)?;
        if let Some(turns) = &mut turns {
            let assigned = step.stores.iter().filter_map(|(cell, _)| match cell {
                Cell::Var(var) => Some((*var, interpreter.host.cells[cell].clone())),
                _ => None,
            });
            turns.push(TakenStep {
                state: state.clone(),
                chosen,
                answers,
                assigned: assigned.collect(),
            });
        }
        let next = batch.automaton.number(step.next)?;
        state = batch.automaton.state(next);
        if step.ticks {
            break next;
        }
    };
    let cells = &interpreter.host.cells;
    outcome.control_patches.push(ControlPatch::State, row, &[resting]);
    for (monitor, owed) in owed.into_iter().enumerate() {
        outcome.control_patches.push(ControlPatch::Owed(monitor), row, &[owed]);
    }
    for (cell, _) in &state.cells {
        cells[cell].lanes().enumerate().for_each(|(lane, bits)| {
            outcome.control_patches.push(ControlPatch::Kept(*cell, lane), row, &[bits])
        });
    }
    let lanes = (0..population.info.vars.len()).flat_map(|var| cells[&Cell::Var(var)].lanes());
    lanes
        .enumerate()
        .for_each(|(lane, bits)| outcome.outbox.requests.vars.push(lane, row, &[bits]));
    Ok(())
}

/// As a set of bits, the events of a claim that a step is.
fn events(
    interpreter: &mut Interpreter<'_>,
    monitor: &Monitor,
    program: &Program,
    unfolded: &Unfolded,
    chosen: &Move,
) -> Result<u8, Fault> {
    let mut ask = |query: &monitor::Query| match query {
        monitor::Query::Holds(expr) => Ok(interpreter.value(expr)?.is_true()),
        monitor::Query::Offered(sensor, arguments, span) => {
            let arguments = &lanes(interpreter, arguments, repeat(Precision::Single))?;
            let Actor { call, reports, .. } = &mut interpreter.host;
            let report = call.sense(*sensor, arguments, reports);
            Ok(report.map_err(|failure| Fault { span: *span, failure })?.is_some())
        }
    };
    let mut events = 0;
    for (bit, event) in monitor.events.iter().enumerate() {
        if let Some(condition) = event.condition_of(program, unfolded, Some(chosen)) {
            events |= u8::from(condition.holds::<Fault>(&mut ask)?) << bit;
        }
    }
    Ok(events)
}

fn lanes(
    interpreter: &mut Interpreter<'_>,
    exprs: &[Arc<Expr>],
    precisions: impl Iterator<Item = Precision>,
) -> Result<Vec<u32>, Fault> {
    let mut lanes = Vec::new();
    for (expr, precision) in exprs.iter().zip(precisions) {
        lanes.extend(interpreter.lanes(expr, precision)?);
    }
    Ok(lanes)
}

fn perform(
    interpreter: &mut Interpreter<'_>,
    step: &Step,
    outcome: &mut Outcome,
) -> Result<(), Fault> {
    let stored: Vec<_> = step
        .stores
        .iter()
        .map(|(cell, expr)| Ok((*cell, interpreter.stored(expr)?)))
        .collect::<Result<_, _>>()?;
    if let Some((actuator, arguments)) = &step.request {
        let arguments = &lanes(interpreter, arguments, ports::precisions(*actuator))?;
        let Actor { call, reports, .. } = &interpreter.host;
        let acted = call.act(*actuator, arguments, reports, &mut outcome.outbox);
        acted.map_err(|failure| Fault { span: step.span, failure })?;
    }
    let actor = &mut interpreter.host;
    actor.cells.extend(stored);
    if let Some(sensor) = step.read {
        outcome.note_reading(actor.call.view, sensor, [actor.call.me].into_iter());
    }
    actor.consumed.extend(step.read.filter(|sensor| ports::is_consumed(*sensor)));
    step.moved.iter().for_each(|slot| actor.visits[usize::from(*slot)] += 1);
    Ok(())
}

struct Answers<'a, 'b> {
    interpreter: &'b mut Interpreter<'a>,
    unfolded: &'b Unfolded,
    given: Vec<(Question, usize)>,
}

impl Oracle for Answers<'_, '_> {
    type Stop = Fault;

    fn answer(&mut self, question: Question) -> Result<usize, Fault> {
        self.work_out(question).inspect(|answer| self.given.push((question, *answer)))
    }
}

impl Answers<'_, '_> {
    fn work_out(&mut self, question: Question) -> Result<usize, Fault> {
        let Self { interpreter, unfolded, .. } = self;
        match question {
            Question::Passes { node, partner } => {
                Ok(interpreter.value(&*unfolded.condition(node, partner)?)?.is_true().into())
            }
            Question::Pick { node, ways } => {
                Ok(interpreter.host.key_in(Stream::Choice, unfolded.pick(node)).below(ways))
            }
            Question::Offered { node } => {
                let reading = unfolded.reading(node)?;
                let arguments = &lanes(interpreter, &reading.arguments, repeat(Precision::Single))?;
                let actor = &mut interpreter.host;
                if actor.consumed.contains(&reading.sensor) {
                    return Ok(0);
                }
                let report = actor.call.sense(reading.sensor, arguments, actor.reports);
                let report = report.map_err(|failure| Fault { span: reading.span, failure })?;
                actor.cells.extend(report.map(|lanes| {
                    (
                        reading.cell,
                        Datum::One(Value::from_lanes(reading.ty, Precision::Single, |lane| {
                            lanes[lane]
                        })),
                    )
                }));
                Ok(report.is_some().into())
            }
        }
    }
}

impl Actor<'_> {
    fn key_in(&self, stream: Stream, draw: Draw) -> Key {
        own_key(
            site_key(self.call.view, stream, draw),
            self.call.view.id(self.call.me),
            self.visits[usize::from(draw.slot)],
        )
    }
}

impl Host for Actor<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        match leaf.form {
            Form::Cell(cell) => Ok(self.cells[&cell].clone()),
            Form::Me => Ok(Datum::One(Value::Index(self.call.me.0))),
            _ => self.call.view.read(leaf),
        }
    }

    fn element(&mut self, var: u32, of: u32, index: usize) -> Result<Value, Failure> {
        self.call.view.element(var, Handle(of), index)
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.call.view.query(query, operands)
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.key_in(Stream::Rule, draw)
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        match self.reports.field(field, of, ty) {
            Some(value) => Ok(value),
            None => self.call.view.field(field, Handle(of), self.call.me, ty),
        }
    }

    fn member(&mut self, start: u32, place: u32) -> u32 {
        self.reports.nearby.found.handles()[(start + place) as usize]
    }

    fn collect(&mut self, lanes: &[u32], width: usize) -> Value {
        let start = self.reports.mark() as u32;
        lanes.chunks(width).for_each(|record| self.reports.add_member(record.iter().copied()));
        Value::Group { start, len: (lanes.len() / width) as u32 }
    }
}

//! A control state with its calls written out, as far as every action that it might begin with.

use super::config::{Config, rename};
use super::frame::Frame;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::expr::{Cell, Draw, Expr, Form};
use crate::lang::operation::Failure;
use crate::lang::program::{Action, Channel, Program, Renaming, Sensor, Term, TermId};
use crate::lang::types::Type;
use std::sync::Arc;

#[derive(Debug)]
pub(super) enum Shape {
    Parallel,
    Scope(Renaming),
    Else,
    Choice,
    When,
    Prefix,
    /// A component that has come to a `let` or to a call with arguments, and is to work them out.
    Bind,
}

#[derive(Debug)]
pub(super) struct Node {
    pub shape: Shape,
    pub children: Vec<usize>,
    pub parent: Option<usize>,
    /// Nodes are numbered from the top down, so a node's descendants are those from it to here.
    pub end: usize,
    /// Its text. An operator above all components has none.
    pub text: Option<(TermId, Frame)>,
    /// The component that it is the whole of, if it is one.
    pub component: Option<Config>,
    /// For half of a handshake, every node that could be the other half, in order.
    pub partners: Vec<usize>,
}

#[derive(Debug)]
pub struct Unfolded {
    pub(super) program: Arc<Program>,
    pub config: Config,
    pub(super) nodes: Vec<Node>,
}

/// A sensor, and where its report goes.
pub struct Reading {
    pub sensor: Sensor,
    pub arguments: Vec<Arc<Expr>>,
    pub cell: Cell,
    pub ty: Type,
    pub span: Span,
}

impl Unfolded {
    pub fn new(program: Arc<Program>, config: Config) -> Result<Self, Fault> {
        let mut unfolded = Self { program, config: config.clone(), nodes: Vec::new() };
        unfolded.add_config(&config, None)?;
        unfolded.find_partners()?;
        Ok(unfolded)
    }

    fn find_partners(&mut self) -> Result<(), Fault> {
        let [outputs, inputs] = [true, false].map(|sends| {
            let half =
                |node| self.half(node).filter(|half| half.1 == sends).map(|half| (node, half.0));
            self.all_nodes().filter_map(half).collect::<Vec<_>>()
        });
        if outputs.len().saturating_mul(inputs.len()) > limits::HANDSHAKES {
            let what = format!(
                "{} outputs and {} inputs are too many to pair",
                outputs.len(),
                inputs.len()
            );
            let failure = Failure::new(what, "use fewer channels, and send values on them");
            return Err(Fault { span: self.span(outputs[0].0), failure });
        }
        for &output in &outputs {
            for &input in &inputs {
                if self.meet(output, input)? {
                    self.nodes[output.0].partners.push(input.0);
                    self.nodes[input.0].partners.push(output.0);
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, shape: Shape, parent: Option<usize>, text: Option<(TermId, Frame)>) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node {
            shape,
            children: Vec::new(),
            parent,
            end: index + 1,
            text,
            component: None,
            partners: Vec::new(),
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(index);
        }
        index
    }

    fn add_config(&mut self, config: &Config, parent: Option<usize>) -> Result<(), Fault> {
        let node = self.nodes.len();
        match config {
            Config::Parallel(parts) => {
                self.add(Shape::Parallel, parent, None);
                parts.iter().try_for_each(|part| self.add_config(part, Some(node)))?;
            }
            Config::Scope(renaming, inner) => {
                self.add(Shape::Scope(renaming.clone()), parent, None);
                self.add_config(inner, Some(node))?;
            }
            Config::Component { term, slot } => {
                match self.program.info(*term).term {
                    Term::Call(..) | Term::Let(..) => {
                        self.add(Shape::Bind, parent, Some((*term, Frame::of(*slot))));
                    }
                    _ => self.add_term(*term, Frame::of(*slot), parent)?,
                }
                self.nodes[node].component = Some(config.clone());
            }
        }
        self.nodes[node].end = self.nodes.len();
        Ok(())
    }

    fn add_term(&mut self, id: TermId, frame: Frame, parent: Option<usize>) -> Result<(), Fault> {
        let program = self.program.clone();
        let term = &program.info(id).term;
        let shape = match term {
            Term::Call(..) | Term::Let(..) => {
                let (inner, frame) = self.bind(id, &frame)?;
                return self.add_term(inner, frame, parent);
            }
            Term::Stop | Term::Parallel(_) => Shape::Parallel,
            Term::Scope(renaming, _) => Shape::Scope(renaming.clone()),
            Term::Else(_) => Shape::Else,
            Term::Choice(_) => Shape::Choice,
            Term::When(..) => Shape::When,
            Term::Prefix(..) => Shape::Prefix,
        };
        let node = self.add(shape, parent, Some((id, frame.clone())));
        program
            .openings(term)
            .iter()
            .try_for_each(|inner| self.add_term(*inner, frame.clone(), Some(node)))?;
        self.nodes[node].end = self.nodes.len();
        Ok(())
    }

    /// Goes inside a call or a `let`.
    pub(super) fn bind(&self, id: TermId, frame: &Frame) -> Result<(TermId, Frame), Fault> {
        match &self.program.info(id).term {
            Term::Call(callee, arguments) => {
                let callee = &self.program.definitions[*callee];
                Ok((callee.body, frame.enter(id, &callee.parameters, arguments)?))
            }
            Term::Let(local, value, body) => Ok((*body, frame.with(*local, frame.close(value)?))),
            _ => Ok((id, frame.clone())),
        }
    }

    pub(super) fn contains(&self, node: usize, other: usize) -> bool {
        (node..self.nodes[node].end).contains(&other)
    }

    pub(super) fn text(&self, node: usize) -> &(TermId, Frame) {
        self.nodes[node].text.as_ref().expect("a node inside a component has text")
    }

    pub fn span(&self, node: usize) -> Span {
        self.program.info(self.text(node).0).span
    }

    pub fn action(&self, node: usize) -> Option<&Action> {
        match &self.program.info(self.nodes[node].text.as_ref()?.0).term {
            Term::Prefix(action, _) => Some(action),
            _ => None,
        }
    }

    /// A node's channel, and whether it is the output.
    pub fn half(&self, node: usize) -> Option<(Channel, bool)> {
        match self.action(node)? {
            Action::Output { channel, .. } => Some((*channel, true)),
            Action::Input { channel, .. } => Some((*channel, false)),
            _ => None,
        }
    }

    /// Two halves meet if a `|` joins them, and their channels have one name there.
    fn meet(&self, output: (usize, Channel), input: (usize, Channel)) -> Result<bool, Fault> {
        let climb = |(mut node, channel): (usize, Channel), other: usize| {
            let mut name = Some(channel);
            while !self.contains(node, other) {
                if let Shape::Scope(renaming) = &self.nodes[node].shape {
                    name = name.and_then(|name| rename(renaming, name));
                }
                node = self.nodes[node].parent?;
            }
            name.filter(|_| matches!(self.nodes[node].shape, Shape::Parallel))
        };
        let meets = climb(output, input.0).is_some_and(|name| Some(name) == climb(input, output.0));
        if meets
            && let Some(Action::Output { value: None, .. }) = self.action(output.0)
            && let Some(Action::Input { binder: Some(_), .. }) = self.action(input.0)
        {
            let failure = Failure::new(
                "this input wants a value, and its partner sends none",
                "send one with `name!(value)`",
            );
            return Err(Fault { span: self.span(input.0), failure });
        }
        Ok(meets)
    }

    /// The frame after a prefix, with what an input has received.
    pub(super) fn frame_after(&self, node: usize, partner: Option<usize>) -> Result<Frame, Fault> {
        let frame = &self.text(node).1;
        Ok(
            match (
                self.action(node),
                partner.and_then(|partner| Some((partner, self.action(partner)?))),
            ) {
                (Some(Action::Sense { binder: Some(local), ty, .. }), _) => frame
                    .with(*local, Expr::leaf(Form::Cell(Cell::Sensed(node)), *ty, self.span(node))),
                (
                    Some(Action::Input { binder: Some(local), .. }),
                    Some((partner, Action::Output { value: Some(value), .. })),
                ) => frame.with(*local, self.text(partner).1.close(value)?),
                (Some(Action::Input { binder: Some(local), .. }), None) => {
                    let form = Form::Cell(Cell::Sensed(node));
                    let ty = self.program.local_type(*local);
                    frame.with(*local, Expr::leaf(form, ty, self.span(node)))
                }
                _ => frame.clone(),
            },
        )
    }

    /// The condition of a [`Question::Passes`](super::Question::Passes).
    pub fn condition(&self, node: usize, partner: Option<usize>) -> Result<Arc<Expr>, Fault> {
        let condition = match &self.program.info(self.text(node).0).term {
            Term::When(guard, _) => Some(guard),
            Term::Prefix(Action::Input { filter, .. } | Action::Sense { filter, .. }, _) => {
                filter.as_ref()
            }
            _ => None,
        };
        self.frame_after(node, partner)?
            .close(condition.expect("only a guard or a filter is asked about"))
    }

    /// The value that an output sends, if it sends one.
    pub fn sent(&self, node: usize) -> Result<Option<Arc<Expr>>, Fault> {
        let Some(Action::Output { value: Some(value), .. }) = self.action(node) else {
            return Ok(None);
        };
        self.text(node).1.close(value).map(Some)
    }

    /// The sensor of a [`Question::Offered`](super::Question::Offered).
    pub fn reading(&self, node: usize) -> Result<Reading, Fault> {
        let Some(Action::Sense { sensor, arguments, ty, .. }) = self.action(node) else {
            unreachable!("only a sensor is offered")
        };
        let arguments = self.text(node).1.close_all(arguments)?;
        Ok(Reading {
            sensor: *sensor,
            arguments,
            cell: Cell::Sensed(node),
            ty: *ty,
            span: self.span(node),
        })
    }

    /// The draw that settles a [`Question::Pick`](super::Question::Pick).
    pub fn pick(&self, node: usize) -> Draw {
        let (term, frame) = self.text(node);
        Draw { normal: false, site: frame.salt.wrapping_add(!u64::from(term.0)), slot: frame.slot }
    }
}

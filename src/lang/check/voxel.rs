//! Layers and scents in expressions: the rules of voxels, and what actors write to layers.

use super::{Checker, Setting};
use crate::base::diagnostic::{Diagnostic, Span, suggest_or_list};
use crate::lang::syntax::{Expression, ExpressionForm, Name};
use crate::lang::{Cell, Expr, Form, Parameter, Query, Spec, Takes, Type, Vocabulary, VoxelField};
use std::sync::Arc;

/// What a rule reads of its voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VoxelInput {
    /// Of its centre.
    Position,
    /// Along an axis, as an integer that is not negative. Draws go by these.
    Coordinate(usize),
    Own(VoxelField),
    /// The sum over the 8 or 26 neighbours, or if it goes `by_faces` over the 4 or 6.
    Sum {
        of: VoxelField,
        by_faces: bool,
    },
}

/// Its cells are its inputs, by their places. The position is a var, and the rest are sensed.
pub struct VoxelRule {
    pub expr: Arc<Expr>,
    pub inputs: Vec<VoxelInput>,
}

/// Checks a rule that gives `target` its values, and widens a layer's type to hold them. Several
/// rules that are worked out together share their `inputs`.
pub fn check_voxel_rule(
    formula: &Expression,
    first_site: u64,
    target: VoxelField,
    inputs: Vec<VoxelInput>,
    prelude: &Spec,
    vocabulary: &mut Vocabulary,
) -> Result<VoxelRule, Vec<Diagnostic>> {
    let mut checker = Checker::new(prelude, vocabulary, Setting::Voxel);
    checker.sites = first_site;
    checker.voxel_inputs = inputs;
    let expr = match target {
        VoxelField::Scent(_) => checker.expecting(formula, Type::Number),
        VoxelField::Layer(layer) => checker.layer_value(layer, formula),
    };
    let rule = VoxelRule { expr: expr.at(formula.span), inputs: checker.voxel_inputs };
    if checker.errors.is_empty() { Ok(rule) } else { Err(checker.errors) }
}

impl VoxelInput {
    pub fn field(self) -> Option<VoxelField> {
        match self {
            Self::Own(of) | Self::Sum { of, .. } => Some(of),
            Self::Position | Self::Coordinate(_) => None,
        }
    }

    pub fn ty(self, vocabulary: &Vocabulary) -> Type {
        match self {
            Self::Position => Type::Vector,
            Self::Coordinate(_) => Type::Integer,
            Self::Own(of) => vocabulary.about(of).1,
            Self::Sum { of, .. } => counted(vocabulary.about(of).1),
        }
    }
}

/// In a sum, true counts as 1.
fn counted(ty: Type) -> Type {
    if ty == Type::Boolean { Type::Integer } else { ty }
}

impl Checker<'_> {
    fn input_of_voxel(&mut self, input: VoxelInput, span: Span) -> Arc<Expr> {
        let inputs = &mut self.voxel_inputs;
        let place = inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
            inputs.push(input);
            inputs.len() - 1
        });
        let cell =
            if input == VoxelInput::Position { Cell::Var(place) } else { Cell::Sensed(place) };
        self.node(Form::Cell(cell), Vec::new(), input.ty(self.vocabulary), span)
    }

    /// None, outside a voxel's rule.
    pub(super) fn voxel_coordinates(&mut self, span: Span) -> Vec<Arc<Expr>> {
        let axes = if self.vocabulary.planar { 2 } else { 3 };
        let axes = 0..if self.setting == Setting::Voxel { axes } else { 0 };
        axes.map(|axis| self.input_of_voxel(VoxelInput::Coordinate(axis), span)).collect()
    }

    /// In a voxel's rule, its `position`, or the value there of a layer, a scent or a field.
    pub(super) fn name_in_voxel(&mut self, name: &str, span: Span) -> Option<Arc<Expr>> {
        if self.setting != Setting::Voxel {
            return None;
        }
        if let Some(field) = self.vocabulary.voxel_field(name) {
            return Some(self.input_of_voxel(VoxelInput::Own(field), span));
        }
        let is_field = self.vocabulary.scalar_fields.iter().any(|field| field.name == name);
        let position = (is_field || name == "position")
            .then(|| self.input_of_voxel(VoxelInput::Position, span))?;
        Some(if is_field { self.field_at(name, position, span) } else { position })
    }

    /// The layer or the scent that a name stands for, outright or as a param.
    pub(super) fn voxel_field(&mut self, name: &str, span: Span) -> Option<VoxelField> {
        let own = self.has_own_value(name).then(|| self.name(name, span, Type::Unknown));
        let held = own.and_then(|it| {
            self.vocabulary.name_of(
                it.ty,
                it.constant()
                    .filter(|_| matches!(it.ty, Type::Kind | Type::Scent | Type::Layer))?
                    .index(),
            )
        });
        self.vocabulary.voxel_field(held.unwrap_or(name))
    }

    fn expect_voxel_field(&mut self, of: &Expression) -> Option<VoxelField> {
        let name = if let ExpressionForm::Name(name) = &of.form { name.as_str() } else { "" };
        let found = self.voxel_field(name, of.span);
        if found.is_none() {
            let words = &*self.vocabulary;
            let known = words.layers.iter().map(|it| &it.0).chain(&words.scents).map(|it| &**it);
            let hint = match name {
                "" => "to add up a condition, give it a layer of its own".into(),
                _ => suggest_or_list(name, known),
            };
            self.error(of.span, "expected the name of a layer or a scent", hint);
        }
        found
    }

    /// `around(name)` or `adjacent(name)`.
    pub(super) fn sum_around(&mut self, name: &Name, of: &Expression, span: Span) -> Arc<Expr> {
        if self.setting != Setting::Voxel {
            let message = format!("`{}` stands only in a layer's or a scent's rule", name.text);
            return self.error(name.span, message, "read a voxel with `field(name, point)`");
        }
        let Some(of) = self.expect_voxel_field(of) else { return self.unknown(span) };
        self.input_of_voxel(VoxelInput::Sum { of, by_faces: name.text == "adjacent" }, span)
    }

    pub(super) fn total(&mut self, of: &Expression, span: Span) -> Arc<Expr> {
        match self.is_in_a_metric("total", span).then(|| self.expect_voxel_field(of)).flatten() {
            Some(of) => {
                let ty = counted(self.vocabulary.about(of).1);
                self.node(Form::Query(Query::Total(of)), Vec::new(), ty, span)
            }
            None => self.unknown(span),
        }
    }

    fn layer_value(&mut self, layer: u32, given: &Expression) -> Arc<Expr> {
        let (value, ty) = self.flow(given, self.vocabulary.layers[layer as usize].1);
        if !matches!(ty, Type::Number | Type::Integer | Type::Boolean | Type::Unknown) {
            let message = format!("a layer cannot hold {}", self.vocabulary.describe(ty));
            return self.error(given.span, message, "give a number, an integer or a boolean");
        }
        self.vocabulary.layers[layer as usize].1 = ty;
        value
    }

    /// What a port writes to a layer. Shares of an amount need not be whole, so only `emit` leaves a
    /// layer of integers as it is.
    pub(super) fn for_layer(
        &mut self,
        layer: &Expr,
        port: &str,
        parameter: &Parameter,
        given: &Expression,
    ) -> Arc<Expr> {
        let Some(VoxelField::Layer(layer)) =
            layer.constant().map(|it| VoxelField::from_index(it.index()))
        else {
            unreachable!("a layer is named outright")
        };
        if parameter.takes == Takes::ForLayer {
            return self.layer_value(layer, given);
        }
        let (name, ty) = &mut self.vocabulary.layers[layer as usize];
        let Some(wider) = ty.join(if port == "emit" { Type::Integer } else { Type::Number }) else {
            let message = format!("`{name}` holds booleans, which have no amounts");
            return self.error(given.span, message, "set its voxel with `mark!(layer, value)`");
        };
        *ty = wider;
        let amount = self.layer_value(layer, given);
        self.coerce(amount, Type::Number, given.span)
    }
}

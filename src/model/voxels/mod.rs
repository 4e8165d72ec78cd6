//! What a scene's rules do to its voxels: first values, each layer's `next`, and reactions.

mod inputs;
mod layers;
mod reactions;
mod rule;
mod start;

use super::Model;
use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error, Span};
use crate::base::pool::Pool;
use crate::environment::{Environment, Interval};
use crate::lang::{Type, Vocabulary, VoxelField, VoxelRule, check_voxel_rule};
use crate::scene::{Formula, Initial, Scene};
use reactions::Reactions;
use rule::Rule;

#[derive(Default)]
pub struct VoxelRules {
    /// Those of layers and scents whose `initial` is a formula.
    first: Vec<(VoxelField, Rule)>,
    /// By layer.
    next: Vec<Option<Rule>>,
    reactions: Option<Reactions>,
}

impl VoxelRules {
    /// Where each rule stands that reads such a field in every tick.
    pub fn that_read(&self, is_meant: impl Fn(VoxelField) -> bool) -> impl Iterator<Item = Span> {
        let rules = self.next.iter().flatten().chain(self.reactions.as_ref().map(|it| &it.rule));
        rules
            .filter(move |rule| rule.inputs.iter().filter_map(|it| it.field()).any(&is_meant))
            .map(|rule| rule.span)
    }
}

/// Each layer and scent that has an `initial` of this sort, layers first.
fn initials(scene: &Scene) -> impl Iterator<Item = (VoxelField, &Initial)> {
    let layers = (0..).zip(&scene.layers).map(|(at, it)| (VoxelField::Layer(at), &it.initial));
    let scents = (0..).zip(&scene.scents).map(|(at, it)| (VoxelField::Scent(at), &it.uneven));
    layers.chain(scents).filter_map(|(field, initial)| Some((field, initial.as_ref()?)))
}

/// The rules as one pass of the type checker leaves them.
#[derive(Default)]
pub struct Checked {
    first: Vec<(VoxelField, VoxelRule)>,
    next: Vec<Option<VoxelRule>>,
    /// Each has the inputs of those before it too.
    reactions: Vec<(u32, VoxelRule)>,
    pub errors: Vec<Diagnostic>,
}

impl Checked {
    /// It widens the types of layers.
    pub fn new(scene: &Scene, vocabulary: &mut Vocabulary) -> Self {
        let mut errors = Vec::new();
        let mut check = |it: &Formula, target, inputs| {
            check_voxel_rule(&it.expression, it.site, target, inputs, &scene.prelude, vocabulary)
                .map_err(|found| errors.extend(found))
                .ok()
        };
        let mut checked = Self::default();
        for (field, initial) in initials(scene) {
            if let Initial::Formula(formula) = initial {
                checked.first.extend(check(formula, field, Vec::new()).map(|rule| (field, rule)));
            }
        }
        for (at, layer) in (0..).zip(&scene.layers) {
            let next = layer.next.as_ref();
            checked.next.push(next.and_then(|it| check(it, VoxelField::Layer(at), Vec::new())));
        }
        for (at, formula) in
            (0..).zip(&scene.scents).filter_map(|(at, it)| Some((at, it.reaction.as_ref()?)))
        {
            let inputs = checked.reactions.last().map_or_else(Vec::new, |it| it.1.inputs.clone());
            checked
                .reactions
                .extend(check(formula, VoxelField::Scent(at), inputs).map(|rule| (at, rule)));
        }
        for (layer, (_, ty)) in scene.layers.iter().zip(&mut vocabulary.layers) {
            if *ty == Type::Integer && has_whole_raster(&layer.initial) == Some(false) {
                *ty = Type::Number;
            }
        }
        Self { errors, ..checked }
    }

    pub fn compile(self, vocabulary: &Vocabulary) -> VoxelRules {
        let rule = |it: VoxelRule| Rule::new(vec![it.expr], it.inputs, vocabulary);
        VoxelRules {
            first: self.first.into_iter().map(|(field, it)| (field, rule(it))).collect(),
            next: self.next.into_iter().map(|it| it.map(rule)).collect(),
            reactions: Reactions::new(self.reactions, vocabulary),
        }
    }
}

/// `None` if it is no raster.
fn has_whole_raster(initial: &Option<Initial>) -> Option<bool> {
    let Some(Initial::Raster(_, raster)) = initial else { return None };
    let is_whole =
        |value: &f64| value.is_nan() || value.fract() == 0.0 && value.abs() <= i32::MAX.into();
    Some(raster.values.iter().all(is_whole))
}

/// Gives a type to the first layer that no rule or spec has given one, and says whether there was any.
pub fn settle_a_type(scene: &Scene, vocabulary: &mut Vocabulary) -> bool {
    let open =
        scene.layers.iter().zip(&mut vocabulary.layers).find(|(_, it)| it.1 == Type::Unknown);
    let Some((layer, (_, ty))) = open else { return false };
    *ty = if has_whole_raster(&layer.initial) == Some(true) { Type::Integer } else { Type::Number };
    true
}

impl Model {
    /// Layers and scents each read the other as it was before either changed. Layers stand still
    /// in the warm-up, whose ticks are negative.
    pub fn step_voxels(
        &self,
        environment: &mut Environment,
        tick: i64,
        engine: Engine,
        pool: &Pool,
    ) -> Result<(), Error> {
        let now = environment.now;
        let fail = |error| self.scene.sources.fault(error).during_run(now);
        let VoxelRules { next, reactions, .. } = &*self.voxel_rules;
        let steps_layers = tick >= 0 && !environment.layers.is_empty();
        environment.balance_voxels(tick)?;
        if steps_layers || reactions.is_some() {
            environment.fetch_voxels()?;
        }
        let next_layers = steps_layers
            .then(|| layers::work_out_next(next, environment, engine, pool, fail))
            .transpose()?;
        if let Some(reactions) = reactions {
            reactions.step(&self.scene, environment, tick, engine, pool)?;
        }
        let whole = Interval::of_tick(tick, self.scene.dt);
        for scent in 0..self.scene.scents.len() {
            if !reactions.as_ref().is_some_and(|reactions| reactions.involve(scent)) {
                environment.step_scent(&self.scene, scent, whole, pool)?;
            }
        }
        if let Some(next) = next_layers {
            layers::take_on(next, &mut environment.layers).map_err(fail)?;
        }
        environment.outdate_voxels();
        environment.forget_dead_carriers();
        Ok(())
    }
}

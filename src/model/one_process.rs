//! What only one process can run. On several ranks it is refused by name.

use super::Model;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::environment::layers::Tiling;
use crate::lang::{Action, Actuator, Address, Expr, Form, Program, Query, VoxelField};
use crate::ports::uses;

const RUN_ALONE: &str = "run this scene without `mpirun`; it still uses every core of the machine";

impl Model {
    pub fn refusals_on_ranks(&self) -> Vec<Diagnostic> {
        let scene = &self.scene;
        let mut found: Vec<(Span, &str)> = Vec::new();
        found.extend(scene.links.iter().map(|link| (link.name.span, "links")));
        found.extend(scene.tracks.iter().map(|it| (scene.solid_spans[it.solid], "a moving solid")));
        let replayed = scene.kinds.iter().filter(|kind| kind.replay().is_some());
        found.extend(replayed.map(|kind| (kind.name.span, "a kind with `replay`")));
        let tracked = scene.scents.iter().filter(|scent| scent.tracked);
        found.extend(tracked.map(|scent| (scent.name.span, "a scent with `track`")));
        let nested = self.measures.nested_runs(scene.world.planar).into_iter();
        found.extend(nested.map(|span| (span, "a run over all actors within another")));
        if Tiling::of(&scene.world).all(limits::LAYER_TILES).is_none() {
            let is_shed = |field| matches!(field, VoxelField::Scent(at) if scene.scents[at as usize].shedding.is_some());
            let rules = self.voxel_rules.that_read(is_shed);
            found.extend(
                rules.map(|span| (span, "a rule that reads filaments in so large a world")),
            );
        }
        let refusal = |(span, what)| {
            Diagnostic::new(span, format!("{what} cannot be run on several ranks"), RUN_ALONE)
        };
        found.into_iter().map(refusal).chain(self.reaches_too_long()).collect()
    }

    /// With any of these, every rank would need a copy of every actor that is sought.
    fn reaches_too_long(&self) -> Vec<Diagnostic> {
        let world = &self.scene.world;
        let Some(size) = world.size else { return Vec::new() };
        let span_of = |axis: usize| size[axis] * if world.wraps(axis) { 0.5 } else { 1.0 };
        let whole = (0..world.axes()).map(span_of).fold(0.0, f64::max);
        let mut reaches: Vec<_> = self.programs.iter().flat_map(|it| full_reaches(it)).collect();
        for measure in self.measures.all() {
            measure.walk(&mut |part| {
                let finds_all = || part.operands[2].constant().is_some_and(|it| it.number() == 0.0);
                match part.form {
                    Form::Query(Query::Near(_)) if finds_all() => {
                        reaches.push((part.span, &part.operands[1]))
                    }
                    Form::Query(Query::Clusters(_)) => reaches.push((part.span, &part.operands[0])),
                    _ => {}
                }
            });
        }
        let refusal = |(span, reach): (Span, &Expr)| {
            let reach = Some(reach.constant()?.number()).filter(|reach| *reach >= whole)?;
            let message = format!(
                "a reach of {} m spans the world, so it cannot be run on several ranks",
                reach as f32
            );
            Some(Diagnostic::new(span, message, format!("shorten it, or {RUN_ALONE}")))
        };
        let mut refusals: Vec<_> = reaches.into_iter().filter_map(refusal).collect();
        refusals.sort_by_key(|it| it.span);
        refusals.dedup();
        refusals
    }
}

/// Each search that goes to the end of its range, whatever it finds on the way.
fn full_reaches(program: &Program) -> impl Iterator<Item = (Span, &Expr)> {
    program.reachable_actions(program.start).filter_map(|(_, action, span)| match action {
        Action::Sense { sensor, arguments, .. } if !uses::searches_outward(*sensor, arguments) => {
            Some((span, uses::neighbour_search(*sensor, arguments)?.1))
        }
        Action::Act { actuator: Actuator::Signal(_, Address::Within), arguments } => {
            Some((span, &*arguments[0]))
        }
        _ => None,
    })
}

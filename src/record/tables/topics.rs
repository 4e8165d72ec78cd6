//! The columns of each recorded table, and its rows at one tick.

use super::bodies::{Bodies, Part, Purpose};
use super::sample::{Share, Subset};
use super::schedule::Rate;
use super::series::Series;
use crate::base::diagnostic::{Diagnostic, Error, suggest_or_list};
use crate::base::ranks::{Audience, Ranks, Wire};
use crate::environment::LifeEventKind;
use crate::model::Model;
use crate::record::rows::{Cell, Heading, Sort, add_headings};
use crate::runtime::Simulation;
use crate::scene::{Topic, Wanted};
use crate::scent::{Airborne, Ledger};
use crate::space::chunk;
use glam::IVec3;

pub enum TableContents {
    Trajectories(Bodies),
    Events(Subset),
    Measures(Vec<Measure>),
    /// Only a scene with a reaction has the column `reacted`, so that older tables can go on.
    Ledgers {
        scents: Vec<usize>,
        has_reactions: bool,
    },
    Voxels(Vec<usize>),
    Layers(Vec<usize>),
}

/// A metric or a probe.
pub struct Measure {
    /// Its place among the vocabulary's measures.
    pub index: usize,
    pub parts: Vec<Part>,
    /// Ticks. Its cells are empty in the rows between.
    every: u64,
}

impl TableContents {
    /// `None` if the scene has nothing of the sort.
    pub fn new(model: &Model, wanted: &Wanted, rate: &Rate) -> Result<Option<Self>, Error> {
        let scene = &model.scene;
        let words = &model.vocabulary;
        let is_wanted = |kind| wanted.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind));
        let subset = Subset {
            kinds: (0..scene.kinds.len() as u32).map(is_wanted).collect(),
            one_in: rate.one_in,
            most_actors: rate.most_actors,
        };
        let measures = words.measures.iter().map(|(name, _)| &**name).enumerate();
        let (what, known): (_, Vec<_>) = match wanted.topic {
            Topic::Metrics => ("metric", measures.take(scene.metrics.len()).collect()),
            Topic::Probes => ("probe", measures.skip(scene.metrics.len()).collect()),
            Topic::Ledgers | Topic::Scents => {
                ("scent", words.scents.iter().map(|name| &**name).enumerate().collect())
            }
            Topic::Layers => {
                ("layer", scene.layers.iter().map(|it| &*it.name.text).enumerate().collect())
            }
            Topic::Trajectories | Topic::Events => {
                let programs = model.programs.iter().zip(&subset.kinds).filter(|pair| *pair.1);
                let vars = programs.flat_map(|pair| &pair.0.vars).filter(|var| var.field.is_some());
                ("var", vars.map(|var| &*var.name).enumerate().collect())
            }
        };
        let choices = || known.iter().map(|(_, name)| *name);
        let mut asked = wanted.names.iter().flatten();
        if let Some(name) = asked.find(|name| choices().all(|known| known != name.text)) {
            let message = format!("there is no {what} `{}` to record", name.text);
            let hint = suggest_or_list(&name.text, choices());
            return Err(scene.sources.error(vec![Diagnostic::new(name.span, message, hint)]));
        }
        let is_named = |text: &str| {
            wanted.names.as_ref().is_none_or(|names| names.iter().any(|name| name.text == text))
        };
        let chosen: Vec<_> =
            known.iter().filter(|each| is_named(each.1)).map(|each| each.0).collect();
        let measure = |index: usize| {
            let (name, ty) = &words.measures[index];
            let every = rate.metrics.get(name).copied().unwrap_or(1);
            Measure { index, parts: Part::all_of(name, *ty), every }
        };
        Ok(match wanted.topic {
            Topic::Trajectories => Some(Self::Trajectories(Bodies::new(
                model,
                subset,
                Purpose::Trajectories,
                |name| is_named(name) && rate.arrays.iter().all(|left_out| left_out != name),
            ))),
            Topic::Events => Some(Self::Events(subset)),
            _ if chosen.is_empty() => None,
            Topic::Metrics | Topic::Probes => {
                Some(Self::Measures(chosen.into_iter().map(measure).collect()))
            }
            Topic::Ledgers => Some(Self::Ledgers {
                scents: chosen,
                has_reactions: scene.scents.iter().any(|scent| scent.reaction.is_some()),
            }),
            Topic::Layers => Some(Self::Layers(chosen)),
            Topic::Scents => Some(Self::Voxels(chosen)),
        })
    }

    pub fn headings(&self, topic: Topic) -> Vec<Heading> {
        let mut headings =
            vec![Heading::always("tick", Sort::Integer), Heading::always("time", Sort::Double)];
        let mut add = |names: &[&str], sort| {
            headings.extend(names.iter().map(|name| Heading::always(name, sort)))
        };
        match self {
            Self::Trajectories(bodies) => bodies.add_headings(&mut headings),
            Self::Events(_) => {
                add(&["event"], Sort::Text);
                add(&["id"], Sort::Integer);
                add(&["kind"], Sort::Text);
                add(&["x", "y", "z"], Sort::Double);
                headings.push(Heading::optional("other", Sort::Integer));
                headings.push(Heading::optional("other_kind", Sort::Text));
            }
            Self::Measures(measures) => {
                let parts = measures.iter().flat_map(|measure| &measure.parts);
                add_headings(&mut headings, topic.name(), parts.map(|it| (it.heading(), it.sort)));
            }
            Self::Ledgers { has_reactions, .. } => {
                add(&["scent"], Sort::Text);
                add(
                    &["emitted", "present", "decayed", "escaped", "absorbed", "pruned"],
                    Sort::Double,
                );
                headings.extend(has_reactions.then(|| Heading::always("reacted", Sort::Double)));
            }
            Self::Layers(_) => {
                add(&["layer"], Sort::Text);
                headings.extend(["x", "y", "z"].map(|name| Heading::optional(name, Sort::Double)));
                headings.push(Heading::always("value", Sort::Double));
            }
            Self::Voxels(_) => {
                add(&["scent"], Sort::Text);
                add(&["x", "y", "z"], Sort::Double);
                add(&["concentration"], Sort::Single);
            }
        }
        headings
    }

    pub fn measures_due(&self, now: u64) -> impl Iterator<Item = usize> {
        let measures = if let Self::Measures(measures) = self { &measures[..] } else { &[] };
        measures.iter().filter(move |it| now.is_multiple_of(it.every)).map(|it| it.index)
    }

    /// The trajectories give how many of each kind they got.
    pub fn record(
        &self,
        simulation: &Simulation,
        is_at_an_end: bool,
        series: &mut Series,
    ) -> Result<Option<Vec<Share>>, Error> {
        let scene = simulation.scene();
        let view = simulation.view();
        let (now, ranks) = (view.now(), view.ranks());
        let tick = Cell::Integer(now as i64);
        let time = Cell::Double(simulation.view().time());
        let kind = |kind: usize| Cell::Text(&scene.kinds[kind].name.text);
        let scent = |scent: usize| Cell::Text(&scene.scents[scent].name.text);
        let centre = |voxel: IVec3| scene.world.centre_of(voxel).to_array().map(Cell::Double);
        let pushed = match self {
            Self::Trajectories(bodies) => {
                return bodies
                    .for_each(simulation, &[tick, time], |cells| series.push(cells))
                    .map(Some);
            }
            Self::Events(subset) => {
                let all = simulation.life_events().iter().copied();
                let mut own: Vec<_> = all.filter(|each| subset.has(each.kind, each.id)).collect();
                own.sort_by_key(|each| (each.what, each.turn));
                each_in_order(
                    ranks,
                    own,
                    |each| (each.what, each.turn),
                    |each| {
                        let event = Cell::Text(match each.what {
                            LifeEventKind::Birth => "birth",
                            LifeEventKind::Death => "death",
                            LifeEventKind::Meal => "meal",
                        });
                        let id = Cell::Integer(each.id.into());
                        let [x, y, z] = each.position.to_array().map(Cell::Double);
                        let other =
                            each.other.map_or(Cell::Missing, |(id, _)| Cell::Integer(id.into()));
                        let other_kind = each.other.map_or(Cell::Missing, |other| kind(other.1));
                        series.push(&[
                            tick,
                            time,
                            event,
                            id,
                            kind(each.kind),
                            x,
                            y,
                            z,
                            other,
                            other_kind,
                        ])
                    },
                )
            }
            Self::Measures(measures) => {
                let mut cells = vec![tick, time];
                for Measure { index, parts, every } in measures {
                    let is_due = is_at_an_end || now.is_multiple_of(*every);
                    let value = is_due.then(|| simulation.measure(*index)).flatten();
                    let ty = view.vocabulary().measures[*index].1.elements().0;
                    cells.extend(parts.iter().map(|part| {
                        let element =
                            value.as_ref().map(|it| it.elements()[part.element.unwrap_or(0)]);
                        element.map_or(Cell::Missing, |element| part.cell(element, ty, view))
                    }));
                }
                series.push(&cells)
            }
            Self::Ledgers { scents, has_reactions } => scents.iter().try_for_each(|index| {
                let Ledger { emitted, present, decayed, escaped, absorbed, pruned, reacted } =
                    view.scents()[*index].ledger();
                let moles = [emitted, present, decayed, escaped, absorbed, pruned, reacted]
                    .map(Cell::Double);
                let moles = &moles[..moles.len() - usize::from(!has_reactions)];
                series.push(&[&[tick, time, scent(*index)], moles].concat())
            }),
            Self::Layers(layers) => layers.iter().try_for_each(|index| {
                let name = Cell::Text(&scene.layers[*index].name.text);
                let layer = simulation.layer_voxels(*index);
                let mut push = |[x, y, z]: [Cell<'_>; 3], value| {
                    series.push(&[tick, time, name, x, y, z, Cell::Double(value)])
                };
                if layer.background() != 0.0 {
                    push([Cell::Missing; 3], layer.background())?;
                }
                let tiling = view.layers()[*index].tiling;
                let order = |(voxel, _): &(IVec3, f64)| {
                    (chunk::spatial_order(tiling.holding(*voxel)), tiling.lane_of(*voxel))
                };
                each_in_order(ranks, layer.others(), order, |(voxel, value)| {
                    push(centre(voxel), value)
                })
            }),
            Self::Voxels(scents) => scents.iter().try_for_each(|index| {
                let spread;
                let field = match (&view.scents()[*index], view.voxel_owners()) {
                    (Airborne::Filaments(filaments), Some(owners)) => {
                        spread = filaments.spread(view.solids(), Some(owners.clone()));
                        &spread
                    }
                    (scent, _) => scent.voxels(view.solids()),
                };
                let order = |(voxel, _): &(IVec3, f32)| {
                    (chunk::spatial_order(chunk::holding(*voxel)), chunk::index_of(*voxel))
                };
                each_in_order(ranks, field.voxels(), order, |(voxel, concentration)| {
                    let [x, y, z] = centre(voxel);
                    series.push(&[tick, time, scent(*index), x, y, z, Cell::Single(concentration)])
                })
            }),
        };
        pushed.map(|()| None)
    }
}

/// The leader visits the items of all ranks, in the order that one process has them in.
fn each_in_order<T: Wire, Key: Wire + Ord>(
    ranks: &Ranks,
    own: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> Key,
    mut visit: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    ranks.in_order(own, key, Audience::Leader, |lot| lot.into_iter().try_for_each(&mut visit))
}

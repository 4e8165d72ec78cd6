//! Events: when they fire, and what they do.
//!
//! To set a value, the scene is read again with the change made. So whatever depends on the value
//! follows it, and a rule is compiled with its params as constants.

use super::Model;
use super::metrics::{MetricContext, Observer, Valued};
use crate::base::diagnostic::{Diagnostic, Error, Sources, Span};
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::environment::{Environment, Handle, LifeEventKind, Patches, View};
use crate::lang::Value;
use crate::scene::{Change, Event, Place, Quantity, Trigger};

/// Which events have fired.
#[derive(Clone, Default)]
pub struct Script {
    pub(super) fired: Vec<usize>,
    /// Those that fired in the latest tick. Nothing in a run depends on it, so it is not saved.
    pub(super) just_fired: Vec<usize>,
    /// What has been set, oldest first. Of an event that repeats, only the last time counts.
    pub(super) settings: Vec<AppliedChange>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum AppliedChange {
    /// One of an event's changes, with its value if that read the world.
    Event { event: usize, change: usize, value: Option<Value> },
    /// `KEY=VALUE`.
    Fork(String),
}

/// One thing that an event does. A sort must follow each.
pub enum EventAction {
    Set(Vec<Change>, Span),
    Add {
        kind: usize,
        count: usize,
        place: Place,
    },
    /// The kinds in `lifted` are about to be placed too.
    Place {
        kind: usize,
        place: Place,
        lifted: Vec<u32>,
        heading: Option<Quantity>,
    },
}

impl Script {
    /// What the events that fire now do, in order. All are judged on the same instant.
    pub fn due(
        &mut self,
        observer: &Observer,
        context: MetricContext<'_>,
    ) -> Result<Vec<EventAction>, Error> {
        let MetricContext { model, view, .. } = context;
        let value = |expr| {
            observer.value(expr, context).map_err(|fault| model.failure(view.now(), fault.into()))
        };
        let mut actions = Vec::new();
        self.just_fired.clear();
        for (index, event) in model.scene.events.iter().enumerate() {
            if matches!(event.trigger, Trigger::At(tick) if tick != view.now()) {
                continue;
            }
            let has_fired = self.fired.contains(&index);
            let fires = match (&event.trigger, &model.measures.conditions[index]) {
                (Trigger::At(_), _) => !has_fired,
                (Trigger::When { repeat, .. }, Some(condition)) if *repeat || !has_fired => {
                    observer.holds(Valued::When(index), condition, context)
                }
                _ => false,
            };
            if !fires {
                continue;
            }
            self.fired.extend((!has_fired).then_some(index));
            self.just_fired.push(index);
            self.settings.retain(
                |old| !matches!(old, AppliedChange::Event { event, .. } if *event == index),
            );
            let changes = event.changes.iter().zip(&model.measures.values[index]).enumerate().map(
                |(place, ((change, _), expr))| {
                    let value = expr.as_deref().map(value).transpose()?;
                    self.settings.push(AppliedChange::Event { event: index, change: place, value });
                    Ok(value.map_or_else(|| change.clone(), |value| change.to(value)))
                },
            );
            if !event.changes.is_empty() {
                actions.push(EventAction::Set(changes.collect::<Result<_, Error>>()?, event.span));
            }
            actions.extend(model.placings(event));
        }
        Ok(actions)
    }
}

impl Model {
    /// What an event's `add` and `place` do.
    pub fn placings(&self, event: &Event) -> Vec<EventAction> {
        let place = |given: &Option<Place>, kind: usize| {
            given.as_ref().unwrap_or(&self.scene.kinds[kind].place).clone()
        };
        let adds = event.adds.iter().map(|(kind, count, given)| EventAction::Add {
            kind: *kind,
            count: *count,
            place: place(given, *kind),
        });
        let mut actions: Vec<_> = adds.collect();
        for (target, given, heading) in &event.moves {
            let kinds = self.vocabulary.kinds_of(*target);
            for (done, kind) in kinds.iter().map(|kind| *kind as usize).enumerate() {
                actions.push(EventAction::Place {
                    kind,
                    place: place(given, kind),
                    lifted: kinds[done..].to_vec(),
                    heading: heading.clone(),
                });
            }
        }
        actions
    }

    /// The model with just one event, whose `add` or `place` is this TOML.
    pub fn with_only_event(&self, key: &str, table: &str) -> Result<Self, Error> {
        let mut sources = self.scene.sources.clone();
        let text = format!("events=[{{ at = 0, {key} = {table} }}]");
        let change =
            Change::parse(&mut sources, key, &text).map_err(|it| sources.error(vec![it]))?;
        self.changed_from(sources, &[change])
    }

    /// Does what an event asks, and gives the model that takes this one's place, if any.
    pub fn perform(
        &self,
        action: &EventAction,
        environment: &mut Environment,
        pool: &Pool,
    ) -> Result<Option<Self>, Error> {
        match action {
            EventAction::Add { kind, count, place } => {
                let first = environment.populations[*kind].ids.len();
                self.populate(environment, *kind, *count, place, pool)?;
                for row in first..environment.populations[*kind].ids.len() {
                    let birth =
                        environment.life_event(LifeEventKind::Birth, Handle::new(*kind, row), None);
                    environment.life_events.push(birth);
                }
                Ok(None)
            }
            EventAction::Place { kind, place, lifted, heading } => {
                self.relocate(environment, *kind, place, lifted, pool)?;
                let turned =
                    heading.iter().try_for_each(|it| self.turn_all(environment, *kind, it));
                turned.map(|()| None).map_err(|error| self.failure(environment.now, error))
            }
            EventAction::Set(changes, span) => {
                let changed = self
                    .changed_in_place(&self.scene.sources, changes, *span)
                    .map_err(|error| error.during_run(environment.now))?;
                let now = environment.now;
                changed
                    .update_the_living(environment, changes, |error| self.failure(now, error))?;
                Ok(Some(changed))
            }
        }
    }

    /// A heading of zero leaves a body as it is.
    fn turn_all(
        &self,
        environment: &mut Environment,
        kind: usize,
        heading: &Quantity,
    ) -> Result<(), Diagnostic> {
        let key = Key::new(environment.seed, Stream::Placement).with(environment.now);
        let population = &mut environment.populations[kind];
        for row in 0..population.living() {
            let drawn =
                heading.draw(key.with(population.ids[row].into()), &self.vocabulary)?.vector();
            drawn
                .try_normalize()
                .iter()
                .for_each(|heading| population.face(row, heading.as_vec3()));
        }
        Ok(())
    }

    /// Finds before tick 0 what is wrong with any change whose value is known by then.
    pub(super) fn rehearse_events(&self) -> Result<(), Error> {
        let events = self.scene.events.iter().zip(&self.measures.values);
        let mut events = events.filter(|(event, _)| !event.changes.is_empty()).peekable();
        if events.peek().is_none() {
            return Ok(());
        }
        // Reading every event again for each would take the square of their number.
        let lean = Self::check(self.scene.without_fixed_events()?, self.specs.clone())?;
        for (event, values) in events {
            let known =
                event.changes.iter().zip(values).filter_map(|((change, _), expr)| match expr {
                    Some(expr) => Some(change.to(expr.constant()?)),
                    None => Some(change.clone()),
                });
            lean.changed_in_place(&self.scene.sources, &known.collect::<Vec<_>>(), event.span)?;
        }
        Ok(())
    }

    /// The changed model, if a run of this one can go on with it.
    pub(super) fn changed_in_place(
        &self,
        sources: &Sources,
        changes: &[Change],
        span: Span,
    ) -> Result<Self, Error> {
        let changed = self.changed_from(sources.clone(), changes)?;
        let layout = |model: &Self| {
            let of_program = |program: &std::sync::Arc<crate::lang::Program>| {
                (
                    program
                        .vars
                        .iter()
                        .map(|var| (var.name.clone(), var.ty, var.range))
                        .collect::<Vec<_>>(),
                    program.locals.clone(),
                )
            };
            (
                model.programs.iter().map(of_program).collect::<Vec<_>>(),
                model.vocabulary.measures.clone(),
                model.vocabulary.layers.clone(),
            )
        };
        let names = |model: &Self| {
            (model.scene.kinds.len(), model.scene.scents.len(), model.vocabulary.settings.len())
        };
        let walks = |kind: &crate::scene::Kind| kind.gait.step_height.is_some();
        let replay = |kind: &crate::scene::Kind| kind.replay().map(|it| it.numbers());
        let old = &self.scene;
        let new = &changed.scene;
        let (message, hint) = if names(self) != names(&changed) {
            (
                "this event names a param, a kind or a scent that the scene lacks",
                "check the spelling of its keys",
            )
        } else if old.world != new.world
            || old.dt != new.dt
            || old.solids != new.solids
            || old.tracks != new.tracks
            || old.materials != new.materials
            || old.wind.openings.without_fans().vents != new.wind.openings.without_fans().vents
        {
            (
                "this event would change the world, its solids or its free outlets",
                "give what it sets a param of its own",
            )
        } else if !old.kinds.iter().map(walks).eq(new.kinds.iter().map(walks)) {
            ("this event would change whether a kind walks", "give what it sets a param of its own")
        } else if !old
            .kinds
            .iter()
            .map(|it| it.is_on_lattice)
            .eq(new.kinds.iter().map(|it| it.is_on_lattice))
            || !old
                .links
                .iter()
                .map(|it| it.is_directed)
                .eq(new.links.iter().map(|it| it.is_directed))
        {
            (
                "this event would change the lattice or the links",
                "give what it sets a param of its own",
            )
        } else if !old.kinds.iter().map(replay).eq(new.kinds.iter().map(replay)) {
            (
                "this event would change how tracks are replayed",
                "give what it sets a param of its own",
            )
        } else if layout(self) != layout(&changed) {
            let hint = "a value that is to take fractions must start the run as `1.0`, not `1`; a drawn param must be given a draw";
            ("this would change the type or the range of a value during the run", hint)
        } else {
            return Ok(changed);
        };
        Err(sources.error(vec![Diagnostic::new(span, message, hint)]))
    }

    /// Gives the living their kinds' limits, and any var or drawn param that a change names.
    pub(super) fn update_the_living(
        &self,
        environment: &mut Environment,
        changes: &[Change],
        fail: impl Fn(Diagnostic) -> Error,
    ) -> Result<(), Error> {
        environment.vocabulary = self.vocabulary.clone();
        environment.paths = self.scene.paths.clone();
        environment.regions = self.scene.regions.clone();
        environment.layers.iter_mut().for_each(|layer| layer.restless = None);
        for (at, info) in self.kind_infos().into_iter().enumerate() {
            environment.populations[at].info = info;
            let kind = &self.scene.kinds[at];
            let vars = &self.programs[at].vars;
            let derived = self.programs[at].derived_params();
            let is_set = |var: &usize| {
                derived.contains(var)
                    || changes
                        .iter()
                        .any(|change| change.sets_var(&kind.name.text, &vars[*var].name))
            };
            let (set, kept): (Vec<_>, Vec<_>) = (0..vars.len()).partition(is_set);
            let population = &mut environment.populations[at];
            let has_limits = kind.max_speed.is_some() || kind.max_turn.is_some();
            for row in (0..population.living()).filter(|_| has_limits) {
                let drawn = self.body(at, population.ids[row]).map_err(&fail)?;
                population.set_limits(row, drawn.max_speed, drawn.max_turn);
            }
            if set.is_empty() {
                continue;
            }
            let patches = environment.reading_voxels(|view| self.vars_anew(view, at, &kept))?;
            let patches = patches.map_err(|(id, error)| {
                environment.ranks.blame(id);
                fail(error)
            })?;
            environment.populations[at].publish(&patches);
        }
        Ok(())
    }

    /// For the living of a kind, with the first values of all vars but those that are `kept`. The fault is that of the lowest id.
    fn vars_anew(
        &self,
        view: View<'_>,
        kind: usize,
        kept: &[usize],
    ) -> Result<Patches<usize>, (u32, Diagnostic)> {
        let population = &view.populations()[kind];
        let mut patches = Patches::default();
        let faults = (0..population.living()).filter_map(|row| {
            let given: Vec<_> =
                kept.iter().map(|var| (*var, population.datum(*var, row))).collect();
            let lanes = self.vars(&population.body(row), Handle::new(kind, row), view, &given);
            lanes
                .iter()
                .flatten()
                .enumerate()
                .for_each(|(lane, bits)| patches.push(lane, row, &[*bits]));
            Some((population.ids[row], lanes.err()?))
        });
        faults.min_by_key(|(id, _)| *id).map_or(Ok(patches), Err)
    }
}

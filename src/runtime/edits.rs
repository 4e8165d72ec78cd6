//! Changing a run from outside, between two ticks. An edit is made whole, or not at all.

use super::array::spelt;
use super::{Array, Quantity, Simulation, contained};
use crate::base::archive::{CorruptState, fits};
use crate::base::diagnostic::Error;
use crate::environment::Handle;
use crate::model::Observer;
use serde::{Deserialize, Serialize};

/// As a run's folder logs it. A new variant goes last.
#[derive(Serialize, Deserialize)]
pub(crate) enum Edit {
    /// A row of numbers for each actor, or one for all. With no ids, it is for all the living.
    Put {
        kind: String,
        name: String,
        ids: Option<Vec<u32>>,
        numbers: Vec<f64>,
    },
    Set(Vec<String>),
    Add(String),
    Place(String),
}

/// Those made so far. They are no part of the state's hash.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Edits {
    pub count: u64,
    last_tick: u64,
}

/// What records a simulation that a program steps. After an error it is closed.
pub(crate) trait Witness: Send + Sync {
    /// Asked before each tick and each edit.
    fn admit(&self) -> Result<(), Error>;
    fn ticked(&mut self, simulation: &Simulation) -> Result<(), Error>;
    fn edited(&mut self, simulation: &Simulation, edit: &Edit) -> Result<(), Error>;
    fn close(self: Box<Self>, simulation: &Simulation, how: Closing<'_>) -> Result<(), Error>;
}

pub(crate) enum Closing<'a> {
    /// The run is to count as ending here.
    Finished,
    Stopped,
    Failed(&'a Error),
}

impl Simulation {
    /// Writes an `input` of all the living of a kind or a tag. It holds until it is written again.
    ///
    /// `values` has a row for each actor in the order of their ids, as [`Self::get`] gives them, or
    /// one value for all. A wrong shape, type or number is refused, and changes nothing.
    ///
    /// ```
    /// use sillage::{Array, Options, Simulation};
    ///
    /// let scene = "world.size = [9, 9]\nactors.bug = { spec = 'bug.act', at = [1, 1] }";
    /// let spec = "input way = [0, 0]\nBug = move!(way).tick.Bug";
    /// let mut bugs = Simulation::from_texts(&[("a.toml", scene), ("bug.act", spec)], &Options::new())?;
    /// bugs.put("bug", "way", &Array::of_numbers([1, 2], [2.0, 0.5]))?;
    /// bugs.advance(2)?;
    /// assert_eq!(bugs.get("bug", "position")?, Array::of_numbers([1, 2], [5.0, 2.0]));
    /// # Ok::<(), sillage::Error>(())
    /// ```
    pub fn put(&mut self, kind: &str, name: &str, values: &Array) -> Result<(), Error> {
        self.put_array(kind, name, None, values)
    }

    /// The same for the actors with these ids alone, in this order.
    pub fn put_for(
        &mut self,
        kind: &str,
        name: &str,
        ids: &[u32],
        values: &Array,
    ) -> Result<(), Error> {
        self.put_array(kind, name, Some(ids), values)
    }

    /// Changes values as an event's `set` does. Each is given as `KEY=VALUE`.
    ///
    /// It checks the scene and compiles its specs again. For a change at every tick, an `input` is faster.
    pub fn set(&mut self, changes: &[impl AsRef<str>]) -> Result<(), Error> {
        self.edit(&Edit::Set(changes.iter().map(|it| it.as_ref().into()).collect()))
    }

    /// Adds actors. `table` is the TOML of an event's `add`, such as `{ kind = "wolf", count = 3 }`.
    pub fn add(&mut self, table: &str) -> Result<(), Error> {
        self.edit(&Edit::Add(table.into()))
    }

    /// Puts every actor of a kind somewhere else. `table` is the TOML of an event's `place`, such
    /// as `{ kind = "wolf", at = [5, 5] }`.
    pub fn place(&mut self, table: &str) -> Result<(), Error> {
        self.edit(&Edit::Place(table.into()))
    }

    fn put_array(
        &mut self,
        kind: &str,
        name: &str,
        ids: Option<&[u32]>,
        Array { shape, values }: &Array,
    ) -> Result<(), Error> {
        self.expect_whole()?;
        let input = self.input(kind, name)?;
        let actors = self.actors_of(kind, ids)?;
        let each = &input.info.shape;
        let is_shared = shape == each;
        let has_rows = shape.split_first() == Some((&actors.len(), each));
        // An empty list has no second axis.
        if !(is_shared || has_rows || actors.is_empty() && shape == &[0]) {
            let all = [&[actors.len()], &each[..]].concat();
            let message =
                format!("`{name}` needs the shape {}, and is given {}", spelt(&all), spelt(shape));
            let hint =
                format!("give a row for each of the {} actors, or one value for all", actors.len());
            return Err(Error::input(message, hint));
        }
        if shape.iter().product::<usize>() != values.len() {
            let message = format!("{} values do not make the shape {}", values.len(), spelt(shape));
            return Err(Error::input(message, "give as many as the product of the shape"));
        }
        let numbers = input.numbers_of(values, &self.model.vocabulary)?;
        let whose = |row| match is_shared {
            true => format!("`{kind}`"),
            false => self.view().describe(actors[row]),
        };
        input.admit(self.view(), &numbers, whose)?;
        self.put_admitted(kind, &input, &actors, ids.is_none(), &numbers)
    }

    /// Those with these ids, or else all the living.
    fn actors_of(&self, kind: &str, ids: Option<&[u32]>) -> Result<Vec<Handle>, Error> {
        let living = self.living_of(self.kinds_named(kind)?);
        let Some(ids) = ids else { return Ok(living) };
        let mut is_named = vec![false; living.len()];
        let find = |id: &u32| match living.binary_search_by_key(id, |it| self.view().id(*it)) {
            Ok(place) if !std::mem::replace(&mut is_named[place], true) => Ok(living[place]),
            Ok(_) => Err(Error::input(format!("the id {id} is given twice"), "give each once")),
            Err(_) => Err(Error::input(
                format!("no living `{kind}` has the id {id}"),
                "read the ids again after each tick in which actors may die",
            )),
        };
        ids.iter().map(find).collect()
    }

    /// `numbers` has a row for each of the actors, or one for all of them.
    pub(crate) fn put_admitted(
        &mut self,
        kind: &str,
        input: &Quantity,
        actors: &[Handle],
        are_all: bool,
        numbers: &[f64],
    ) -> Result<(), Error> {
        self.admit_change()?;
        let width = input.info.width();
        let stride = if numbers.len() == width { 0 } else { width };
        input.write(&mut self.environment, actors, numbers, stride);
        self.environment.life_events.clear();
        self.count_edit();
        self.tell_witness(|witness, simulation| {
            let ids = actors.iter().map(|actor| simulation.view().id(*actor));
            let edit = Edit::Put {
                kind: kind.into(),
                name: input.info.name.clone(),
                ids: (!are_all).then(|| ids.collect()),
                numbers: numbers.into(),
            };
            witness.edited(simulation, &edit)
        })
    }

    /// Makes an edit, or one of a log again.
    pub(crate) fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.admit_change()?;
        match edit {
            Edit::Put { kind, name, ids, numbers } => {
                let (input, actors) =
                    (self.input(kind, name)?, self.actors_of(kind, ids.as_deref())?);
                fits(
                    [1, actors.len()]
                        .map(|rows| rows * input.info.width())
                        .contains(&numbers.len()),
                )?;
                input.admit(self.view(), numbers, |_| kind.clone())?;
                return self.put_admitted(kind, &input, &actors, ids.is_none(), numbers);
            }
            Edit::Set(changes) => {
                let amendment = self.model.amended(changes)?;
                self.wholly(|it| {
                    let model = amendment.make(&mut it.script, &mut it.environment)?;
                    it.adopt(model)
                })?;
            }
            Edit::Add(table) => self.perform("add", table)?,
            Edit::Place(table) => self.perform("place", table)?,
        }
        self.count_edit();
        self.with_observer(Observer::judge_end);
        self.tell_witness(|witness, simulation| witness.edited(simulation, edit))
    }

    fn perform(&mut self, key: &str, table: &str) -> Result<(), Error> {
        let model = self.model.with_only_event(key, table)?;
        let actions = model.placings(model.scene.events.first().ok_or(CorruptState)?);
        self.wholly(|it| {
            let pool = it.pool.clone();
            actions.iter().try_for_each(|action| {
                model.perform(action, &mut it.environment, &pool)?;
                it.sort_bodies(&pool)
            })
        })
    }

    /// Does work that may fail for one actor after it has changed others, and then undoes it.
    fn wholly(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let (before, seed) = (self.state(), self.model.seed);
        self.environment.life_events.clear();
        let Err(error) = contained(|| work(self)) else { return Ok(()) };
        let mut earlier =
            self.with_state(seed, &before).inspect_err(|_| self.fault = Some(error.clone()))?;
        earlier.witness = self.witness.take();
        earlier.breaches = self.breaches.take();
        *self = earlier;
        Err(error.refused())
    }

    fn count_edit(&mut self) {
        self.edits = Edits { count: self.edits.count + 1, last_tick: self.now() };
        self.with_observer(Observer::notice_change);
    }

    pub(crate) fn edits_made(&self) -> u64 {
        self.edits.count
    }

    /// If so, its hash is no longer that with which this tick ended.
    pub(crate) fn is_edited_in_this_tick(&self) -> bool {
        self.edits.count > 0 && self.edits.last_tick == self.now()
    }

    /// Whether it may take a tick or an edit.
    pub(super) fn admit_change(&self) -> Result<(), Error> {
        self.expect_whole()?;
        self.witness.as_ref().map_or(Ok(()), |witness| witness.admit())
    }

    pub(super) fn tell_witness(
        &mut self,
        tell: impl FnOnce(&mut dyn Witness, &Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(mut witness) = self.witness.take() else { return Ok(()) };
        match tell(&mut *witness, self) {
            Ok(()) => {
                self.witness = Some(witness);
                Ok(())
            }
            Err(error) => witness.close(self, Closing::Failed(&error)).and(Err(error)),
        }
    }

    pub(crate) fn set_witness(&mut self, witness: impl Witness + 'static) {
        self.witness = Some(Box::new(witness));
    }

    /// Whether it is being [recorded](Self::record).
    pub fn is_recording(&self) -> bool {
        self.witness.is_some()
    }

    pub(crate) fn close_witness(&mut self, how: Closing<'_>) -> Result<(), Error> {
        self.witness.take().map_or(Ok(()), |witness| witness.close(self, how))
    }
}

/// A recording that is still open is stopped, with a checkpoint.
impl Drop for Simulation {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.close_witness(Closing::Stopped);
        }
    }
}

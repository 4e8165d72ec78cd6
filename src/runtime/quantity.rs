//! One quantity of many actors, read and written as a row of numbers for each.

use super::{Array, Simulation, Values, place_among};
use crate::base::diagnostic::{Error, suggest_or_list};

use crate::environment::{Environment, Handle, View};
use crate::lang::precision::{from_halves, halves};
use crate::lang::{BODY_FIELDS, Field, NOBODY, Precision, Type, Var, Vocabulary};

/// What a var, a field of a body or a metric holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VarInfo {
    /// As the spec has it.
    pub name: String,
    /// That of one actor's value: none for a number, and `[2]` for a vector in a plane.
    pub shape: Vec<usize>,
    /// Whether it is anything but numbers or vectors. A boolean and a variant count from 0.
    pub is_whole: bool,
    /// The least and the greatest of those whole values, if it has them.
    pub range: Option<(i32, i32)>,
    /// Whether it was declared with `input`.
    pub is_input: bool,
}

impl VarInfo {
    pub(crate) fn new(name: &str, ty: Type, vocabulary: &Vocabulary) -> Self {
        let (element, len) = ty.elements();
        let axes = (element == Type::Vector).then_some(if vocabulary.planar { 2 } else { 3 });
        let choices =
            if element == Type::Boolean { 2 } else { names_of(element, vocabulary).len() };
        Self {
            name: name.into(),
            shape: ty.is_array().then_some(len).into_iter().chain(axes).collect(),
            is_whole: !element.has_numbers(),
            range: (choices > 0).then(|| (0, choices as i32 - 1)),
            is_input: false,
        }
    }

    /// The numbers in one actor's value.
    pub fn width(&self) -> usize {
        self.shape.iter().product()
    }
}

/// The values that a type of names can take, in order.
fn names_of(ty: Type, vocabulary: &Vocabulary) -> Vec<&str> {
    match ty {
        Type::Enum(which) => {
            vocabulary.enums[which as usize].variants.iter().map(|it| &**it).collect()
        }
        Type::Kind => vocabulary.targets.iter().map(|it| &*it.name).collect(),
        Type::Scent => vocabulary.scents.iter().map(|it| &**it).collect(),
        _ => Vec::new(),
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Quantity {
    pub info: VarInfo,
    pub ty: Type,
    source: Source,
}

#[derive(Clone, PartialEq)]
enum Source {
    Body(Field),
    /// By kind, its place among the vars.
    Var(Vec<usize>),
}

impl Simulation {
    /// Those that a kind or a tag stands for.
    pub(crate) fn kinds_named(&self, name: &str) -> Result<&[u32], Error> {
        let vocabulary = &self.model.vocabulary;
        let has_kinds = |target: &&crate::lang::Target| !target.kinds.is_empty();
        let names = vocabulary.targets.iter().take_while(has_kinds).map(|it| &*it.name);
        Ok(vocabulary.kinds_of(place_among(names, "kind", name)? as u32))
    }

    /// The living of some kinds, in the order of their ids.
    pub(crate) fn living_of(&self, kinds: &[u32]) -> Vec<Handle> {
        let ids = |kind: &u32| {
            let population = &self.environment.populations[*kind as usize];
            &population.ids[..population.living()]
        };
        let count: usize = kinds.iter().map(|kind| ids(kind).len()).sum();
        let least = kinds.iter().filter_map(|kind| ids(kind).iter().copied().min()).min();
        let most = kinds.iter().filter_map(|kind| ids(kind).iter().copied().max()).max();
        let Some((least, most)) = least.zip(most) else { return Vec::new() };
        let all = kinds.iter().flat_map(|kind| {
            ids(kind).iter().enumerate().map(|(row, id)| (*id, Handle::new(*kind as usize, row)))
        });
        let span = (most - least) as usize + 1;
        if span > 8 * count {
            let mut all: Vec<_> = all.collect();
            all.sort_unstable_by_key(|(id, _)| *id);
            return all.into_iter().map(|(_, actor)| actor).collect();
        }
        // Ids that lie close together need no sort.
        let mut by_id = vec![Handle::NOBODY; span];
        all.for_each(|(id, actor)| by_id[(id - least) as usize] = actor);
        if span > count {
            by_id.retain(|actor| *actor != Handle::NOBODY);
        }
        by_id
    }

    /// A field of the body, or a var or a drawn param that each kind of `whose` has.
    pub(crate) fn quantity(&self, whose: &str, name: &str) -> Result<Quantity, Error> {
        let kinds = self.kinds_named(whose)?;
        let vocabulary = &self.model.vocabulary;
        let vars_of = |kind: u32| &self.model.programs[kind as usize].vars;
        if let Some((_, field, ty)) = BODY_FIELDS.into_iter().find(|field| field.0 == name) {
            let info = VarInfo::new(name, ty, vocabulary);
            return Ok(Quantity { info, ty, source: Source::Body(field) });
        }
        let mut places = vec![0; self.model.programs.len()];
        let mut vars: Vec<&Var> = Vec::new();
        for &kind in kinds {
            let Some(place) = vars_of(kind).iter().position(|var| var.name == name) else {
                let known = vars_of(kind).iter().map(|var| &*var.name);
                let kind = &vocabulary.targets[kind as usize].name;
                let hint = suggest_or_list(name, known.chain(BODY_FIELDS.map(|field| field.0)));
                return Err(Error::input(format!("`{kind}` has no var `{name}`"), hint));
            };
            places[kind as usize] = place;
            vars.push(&vars_of(kind)[place]);
        }
        let is_input = vars.iter().all(|var| var.is_input);
        let is_alike = vars.iter().all(|var| (var.ty, var.range) == (vars[0].ty, vars[0].range));
        let joined = vars.iter().try_fold(Type::Unknown, |ty, var| ty.join(var.ty));
        let Some(ty) = joined.filter(|_| is_alike || !is_input) else {
            let message = format!("the kinds of `{whose}` give `{name}` different types or ranges");
            return Err(Error::input(message, "name one kind at a time"));
        };
        let plain = VarInfo::new(name, ty, vocabulary);
        let range = vars[0].range.filter(|_| is_alike).or(plain.range);
        Ok(Quantity { info: VarInfo { range, is_input, ..plain }, ty, source: Source::Var(places) })
    }

    /// The same, if it may be written.
    pub(crate) fn input(&self, whose: &str, name: &str) -> Result<Quantity, Error> {
        let quantity = self.quantity(whose, name)?;
        let hint = match quantity.source {
            _ if quantity.info.is_input => return Ok(quantity),
            Source::Var(_) => format!("declare it in the spec as `input {name} = …`"),
            Source::Body(_) => "let the spec act on an `input`, or use `place`".into(),
        };
        Err(Error::input(format!("`{name}` is not an input of `{whose}`"), hint))
    }

    /// The vars and the inputs of a kind, or those that all the kinds of a tag have.
    pub fn vars(&self, kind: &str) -> Result<Vec<VarInfo>, Error> {
        let first = &self.model.programs[self.kinds_named(kind)?[0] as usize];
        let vars = first.vars.iter().filter(|var| var.field.is_some());
        Ok(vars.filter_map(|var| Some(self.quantity(kind, &var.name).ok()?.info)).collect())
    }

    /// One quantity of all the living of a kind or a tag, a row for each in the order of their ids.
    ///
    /// `name` is a var, a drawn param, `state`, or a field of the body such as `id` or `position`.
    /// A vector has two parts in a plane.
    pub fn get(&self, kind: &str, name: &str) -> Result<Array, Error> {
        self.expect_whole()?;
        let actors = self.living_of(self.kinds_named(kind)?);
        let quantity = match self.quantity(kind, name) {
            Err(_) if name == "state" => {
                let names = self.state_names();
                let state = |it: &Handle| names[it.kind()][self.state_number(*it)].clone();
                let values = Values::Names(actors.iter().map(state).collect());
                return Ok(Array { shape: vec![actors.len()], values });
            }
            found => found?,
        };
        let width = quantity.info.width();
        let mut numbers = vec![0.0; actors.len() * width];
        quantity.read(self.view(), &actors, &mut numbers, width);
        let name = |ty, index: f64| self.model.vocabulary.name_of(ty, index as i32 as u32);
        let values = match quantity.ty.elements().0 {
            Type::Number | Type::Vector => Values::Numbers(numbers),
            Type::Integer | Type::Actor => {
                Values::Integers(numbers.into_iter().map(|it| it as i64).collect())
            }
            Type::Boolean => Values::Booleans(numbers.iter().map(|it| *it != 0.0).collect()),
            ty => Values::Names(
                numbers.iter().map(|it| name(ty, *it).unwrap_or_default().into()).collect(),
            ),
        };
        Ok(Array { shape: [&[actors.len()], &quantity.info.shape[..]].concat(), values })
    }
}

/// The first lane and the type of each number in a value, in order.
fn parts(ty: Type, precision: Precision, axes: usize) -> impl Iterator<Item = (usize, Type)> {
    let (element, len) = ty.elements();
    let axes = if element == Type::Vector { axes } else { 1 };
    let lane = move |part| part / axes * element.lanes(precision) + part % axes * precision.width();
    (0..len * axes).map(move |part| (lane(part), element))
}

/// Each run of actors of one kind, with the place of its first.
fn runs(actors: &[Handle]) -> impl Iterator<Item = (usize, &[Handle])> {
    let runs = actors.chunk_by(|one, other| one.kind() == other.kind());
    runs.scan(0, |first, run| Some((std::mem::replace(first, *first + run.len()), run)))
}

/// Fills one number of each actor's row.
#[inline(always)]
fn fill(out: &mut [f64], stride: usize, actors: &[Handle], number: impl Fn(usize) -> f64) {
    actors.iter().enumerate().for_each(|(at, actor)| out[at * stride] = number(actor.row()));
}

impl Quantity {
    /// Each actor's row starts `stride` after the last. A reference is an id, and nobody is -1.
    pub fn read(&self, view: View<'_>, actors: &[Handle], out: &mut [f64], stride: usize) {
        let axes = view.world().axes();
        for (first, run) in runs(actors) {
            let out = &mut out[first * stride..];
            let population = view.population(run[0]);
            let (columns, ty, precision) = match &self.source {
                Source::Var(places) => {
                    let var = places[population.kind];
                    let columns = &population.var_columns()[population.var_lane(var)..];
                    (columns, population.info.vars[var].0, Precision::Double)
                }
                Source::Body(field) => match (field, population.stored(*field)) {
                    (_, Some((columns, ty))) => (columns, ty, Precision::Single),
                    (Field::Position, _) => {
                        for (axis, all) in population.positions.0[..axes].iter().enumerate() {
                            fill(&mut out[axis..], stride, run, |row| all[row]);
                        }
                        continue;
                    }
                    (Field::Id, _) => {
                        fill(out, stride, run, |row| population.ids[row].into());
                        continue;
                    }
                    _ => {
                        fill(out, stride, run, |_| population.kind as f64);
                        continue;
                    }
                },
            };
            for (part, (lane, ty)) in parts(ty, precision, axes).enumerate() {
                let (out, column) = (&mut out[part..], &columns[lane]);
                match (ty, precision) {
                    (Type::Number | Type::Vector, Precision::Double) => {
                        let high = &columns[lane + 1];
                        fill(out, stride, run, |row| from_halves(column.get(row), high.get(row)));
                    }
                    (Type::Number | Type::Vector, _) => {
                        fill(out, stride, run, |row| column.number(row).into());
                    }
                    (Type::Boolean, _) => {
                        fill(out, stride, run, |row| (column.get(row) != 0).into())
                    }
                    (Type::Actor, _) => {
                        fill(out, stride, run, |row| match Handle(column.get(row)) {
                            other if view.is_alive(other) => view.id(other).into(),
                            _ => -1.0,
                        })
                    }
                    _ => fill(out, stride, run, |row| (column.get(row) as i32).into()),
                }
            }
        }
    }

    /// The numbers that stand for these values, if they are of a type that it can take.
    pub fn numbers_of<'a>(
        &self,
        values: &'a Values,
        vocabulary: &Vocabulary,
    ) -> Result<std::borrow::Cow<'a, [f64]>, Error> {
        let element = self.ty.elements().0;
        let names = || names_of(element, vocabulary);
        let given = match values {
            Values::Numbers(all) => return Ok(all.into()),
            Values::Integers(all) => return Ok(all.iter().map(|it| *it as f64).collect()),
            Values::Booleans(all) if element == Type::Boolean => {
                return Ok(all.iter().map(|it| f64::from(*it)).collect());
            }
            Values::Names(all) if !names().is_empty() => {
                let (names, what) = (names(), format!("value of `{}` called", self.info.name));
                let place = |name: &String| place_among(names.iter().copied(), &what, name);
                return all.iter().map(|name| Ok(place(name)? as f64)).collect();
            }
            Values::Booleans(_) => "booleans",
            Values::Names(_) => "text",
        };
        let (name, ty) = (&self.info.name, vocabulary.describe(self.ty));
        let hint = "give values of that type, or another first value to the `input`";
        Err(Error::input(format!("`{name}` is {ty}, and is given {given}"), hint))
    }

    /// Refuses the first number that it cannot hold. `whose` names the owner of a row.
    pub fn admit(
        &self,
        view: View<'_>,
        numbers: &[f64],
        whose: impl Fn(usize) -> String,
    ) -> Result<(), Error> {
        let VarInfo { name, is_whole, range, .. } = &self.info;
        let (low, high) = range.unwrap_or((i32::MIN, i32::MAX));
        let first_that =
            |is_wrong: &dyn Fn(f64) -> bool| numbers.iter().position(|it| is_wrong(*it));
        // With no early exit, this is done in vectors.
        let (place, hint) = if !numbers.iter().fold(true, |all, it| all & it.is_finite()) {
            (first_that(&|it| !it.is_finite()), "give finite numbers".into())
        } else if !is_whole {
            return Ok(());
        } else if self.ty == Type::Actor {
            let is_alive = |id: u32| view.handle_of(id).is_some();
            let place = first_that(&|it| {
                it != -1.0 && (f64::from(it as u32) != it || !is_alive(it as u32))
            });
            (place, "give the id of a living actor, or -1 for nobody".into())
        } else {
            let place = first_that(&|it| {
                f64::from(it as i32) != it || !(low..=high).contains(&(it as i32))
            });
            let hint = match range {
                _ if place.is_none() => String::new(),
                Some(_) => format!("give a whole number from {low} to {high}"),
                None => format!(
                    "it is an integer of 32 bits; for any number, write `input {name} = 0.0`"
                ),
            };
            (place, hint)
        };
        place.map_or(Ok(()), |place| {
            let (whose, number) = (whose(place / self.info.width()), numbers[place]);
            Err(Error::input(format!("`{name}` of {whose} cannot be {number:?}"), hint))
        })
    }

    /// The numbers must have been admitted. With a `stride` of 0, all get the same row.
    pub(super) fn write(
        &self,
        environment: &mut Environment,
        actors: &[Handle],
        numbers: &[f64],
        stride: usize,
    ) {
        let Source::Var(places) = &self.source else { unreachable!("only a var is an input") };
        let handles: Vec<f64>;
        let mut numbers = numbers;
        if self.ty == Type::Actor {
            let actor = |id: &f64| environment.view().handle_of(*id as u32).filter(|_| *id >= 0.0);
            let handle = |id: &f64| actor(id).map_or(NOBODY, |actor| actor.0);
            handles = numbers.iter().map(|id| (handle(id) as i32).into()).collect();
            numbers = &handles;
        }
        let axes = environment.world.axes();
        for (first, run) in runs(actors) {
            let population = &mut environment.populations[run[0].kind()];
            let first_lane = population.var_lane(places[population.kind]);
            for (part, (lane, ty)) in parts(self.ty, Precision::Double, axes).enumerate() {
                let (numbers, lane) = (&numbers[first * stride + part..], first_lane + lane);
                if ty.has_numbers() {
                    for half in 0..2 {
                        let column = population.var_lane_mut(lane + half);
                        scatter(column, run, numbers, stride, |it| halves(it + 0.0)[half]);
                    }
                } else {
                    // True is all ones.
                    let one = if ty == Type::Boolean { -1 } else { 1 };
                    let column = population.var_lane_mut(lane);
                    scatter(column, run, numbers, stride, |it| (it as i32 * one) as u32);
                }
            }
        }
    }
}

#[inline(always)]
fn scatter(
    column: &mut [u32],
    actors: &[Handle],
    numbers: &[f64],
    stride: usize,
    lane: impl Fn(f64) -> u32,
) {
    actors
        .iter()
        .enumerate()
        .for_each(|(at, actor)| column[actor.row()] = lane(numbers[at * stride]));
}

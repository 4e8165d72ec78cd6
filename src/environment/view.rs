//! The world as actors may see it: one instant, read-only.

use super::bodies::population::{Handle, Population};
use super::{DeviceKey, Environment, Memory, Payload, Route};
use crate::lang::operation::Failure;
use crate::lang::{Field, NOBODY, Type, Value};
use glam::{DVec3, IVec3};

#[derive(Clone, Copy)]
pub struct View<'a>(pub(super) &'a Environment);

impl std::ops::Deref for View<'_> {
    type Target = Environment;

    #[inline]
    fn deref(&self) -> &Environment {
        self.0
    }
}

impl<'a> View<'a> {
    #[inline]
    pub fn population(self, actor: Handle) -> &'a Population {
        &self.0.populations[actor.kind()]
    }

    #[inline]
    pub fn position(self, actor: Handle) -> DVec3 {
        self.population(actor).positions.get(actor.row())
    }

    #[inline]
    pub fn id(self, actor: Handle) -> u32 {
        self.population(actor).ids[actor.row()]
    }

    /// What a reference is saved and hashed as. It takes any bits.
    pub fn id_or_nobody(self, actor: Handle) -> u32 {
        let id = self
            .0
            .populations
            .get(actor.kind())
            .and_then(|population| population.ids.get(actor.row()));
        id.copied().unwrap_or(NOBODY)
    }

    pub fn radius(self, actor: Handle) -> f64 {
        self.population(actor).radius(actor.row()).into()
    }

    pub fn offset(self, from: Handle, to: Handle) -> DVec3 {
        self.world.offset(self.position(from), self.position(to))
    }

    pub fn is_alive(self, actor: Handle) -> bool {
        self.populations.get(actor.kind()).is_some_and(|population| actor.row() < population.living)
    }

    /// Whether a voxel is in the world and not solid.
    pub fn is_air(self, voxel: IVec3) -> bool {
        let is_outside = |size: IVec3| (voxel.cmplt(IVec3::ZERO) | voxel.cmpge(size)).any();
        !self.world.walls().and(self.world.voxels()).is_some_and(is_outside)
            && self.solids.material_at(voxel).is_none()
    }

    /// Where a body that is put at a point comes to be. One that walks needs ground below.
    pub fn footing(self, kind: usize, point: DVec3, radius: f32) -> Option<DVec3> {
        match self.populations[kind].info.gait.step_height {
            Some(_) => self.solids.stand(point, radius.into()),
            None => Some(point),
        }
    }

    /// An actor as a message names it: `wolf 12`.
    pub fn describe(self, actor: Handle) -> String {
        format!("{} {}", self.vocabulary.targets[actor.kind()].name, self.id(actor))
    }

    /// A field of an actor, as `ty`. An offset is from `reader`.
    pub fn field(
        self,
        field: Field,
        of: Handle,
        reader: Handle,
        ty: Type,
    ) -> Result<Value, Failure> {
        if field == Field::Alive {
            return Ok(Value::Boolean(self.is_alive(of)));
        }
        let Some(population) =
            self.populations.get(of.kind()).filter(|population| of.row() < population.ids.len())
        else {
            return Err(Failure::new(
                "this reads a field of `nobody`, or of an actor long dead",
                "test it with `alive` first",
            ));
        };
        Ok(match (field, population.stored(field)) {
            (_, Some((columns, stored))) => {
                match Value::from_lanes(stored, field.precision(), |lane| {
                    columns[lane].get(of.row())
                }) {
                    Value::Integer(whole) if ty == Type::Number => Value::Number(whole as f64),
                    value => value,
                }
            }
            (Field::Id, _) => Value::Integer(self.id(of).into()),
            (Field::Kind, _) => Value::Index(of.kind() as u32),
            (Field::Position, _) => Value::Vector(self.position(of)),
            (Field::Offset, _) => field.precision().fit(Value::Vector(self.offset(reader, of))),
            (Field::Var(var), _) => {
                let what = format!(
                    "{} has no var `{}`",
                    self.describe(of),
                    self.vocabulary.fields[var as usize].name
                );
                return Err(Failure::new(what, "test its `kind` first"));
            }
            _ => unreachable!("{field:?} is not an actor's"),
        })
    }

    pub fn memory(self, organ: DeviceKey) -> Option<&'a Memory> {
        self.0.impressions.memories.get(&organ)
    }

    pub fn itinerary(self, organ: DeviceKey) -> Option<&'a Route> {
        self.0.impressions.routes.get(&organ)
    }

    /// What this actor won in the last tick.
    pub fn catch_of(self, winner: Handle) -> Option<Handle> {
        let index = self.catches.binary_search_by_key(&winner, |catch| catch.0).ok()?;
        Some(self.catches[index].1)
    }

    /// What was sent to this actor in the last tick, in the order of the senders' ids: the sender,
    /// the loudness and the value.
    pub fn messages(
        self,
        to: Handle,
        signal: u32,
    ) -> impl Iterator<Item = (Handle, f32, Payload)> + 'a {
        self.0.inboxes.addressed(to, signal)
    }
}

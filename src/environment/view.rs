//! The world as actors may see it: one instant, read-only.

use super::colours::Colours;
use super::signals::inboxes::Message;
use super::{Environment, Handle, Population};
use crate::base::limits;
use crate::base::math::Clock;
use crate::base::ranks::Ranks;
use crate::lang::operation::Failure;
use crate::lang::{Field, NOBODY, Type, Value, Vocabulary};
use crate::scent::Airborne;
use crate::space::{Bounds, Hull, Path, Solids, World};
use crate::wind::Flow;
use fearless_simd::Level;
use glam::{DMat3, DVec3};
use std::sync::Arc;

/// It shows only what a sensor may read.
#[derive(Clone, Copy)]
pub struct View<'a>(pub(super) &'a Environment);

impl<'a> View<'a> {
    #[inline(always)]
    pub fn world(self) -> &'a World {
        &self.0.world
    }

    #[inline(always)]
    pub fn ranks(self) -> &'a Ranks {
        &self.0.ranks
    }

    /// As they stand now.
    #[inline(always)]
    pub fn solids(self) -> &'a Solids {
        &self.0.solids
    }

    /// By kind.
    #[inline(always)]
    pub fn populations(self) -> &'a [Population] {
        &self.0.populations
    }

    /// In the scene's order.
    #[inline(always)]
    pub fn scents(self) -> &'a [Airborne] {
        &self.0.air.scents
    }

    /// In the scene's order.
    #[inline(always)]
    pub fn layers(self) -> &'a [super::layers::Layer] {
        &self.0.layers
    }

    /// In the scene's order.
    pub fn links(self) -> &'a [super::Links] {
        &self.0.links
    }

    #[inline(always)]
    pub fn colours(self) -> &'a Colours {
        &self.0.colours
    }

    #[inline(always)]
    pub fn vocabulary(self) -> &'a Vocabulary {
        &self.0.vocabulary
    }

    /// The vector instructions in use.
    #[inline(always)]
    pub fn level(self) -> Level {
        self.0.level
    }

    #[inline(always)]
    pub fn seed(self) -> u64 {
        self.0.seed
    }

    /// The ticks so far.
    #[inline(always)]
    pub fn now(self) -> u64 {
        self.0.now
    }

    /// In seconds.
    pub fn time(self) -> f64 {
        Clock::new(self.vocabulary().dt).at(self.now())
    }

    /// On all ranks.
    pub fn living(self) -> usize {
        self.0.living()
    }

    /// On this rank.
    pub fn scent_voxels(self) -> u64 {
        self.0.scent_voxels()
    }

    /// The world's, now.
    pub fn wind(self) -> &'a Flow {
        self.0.air.winds.flow()
    }

    /// In m/s.
    pub fn wind_at(self, position: DVec3) -> DVec3 {
        self.wind().at(self.solids(), self.in_air(position))
    }

    /// Where a point is for whatever is kept in voxels. A walker stands on the true ground, which may
    /// be inside that ground's voxels.
    #[inline]
    pub fn in_air(self, point: DVec3) -> DVec3 {
        if self.0.has_walkers { self.solids().in_air(point) } else { point }
    }

    /// Where an actor is for the senses that measure to voxels.
    #[inline]
    pub fn position_on_voxels(self, actor: Handle) -> DVec3 {
        self.solids().on_voxels(self.hull(actor), self.position(actor))
    }

    #[inline]
    pub fn hull(self, actor: Handle) -> Hull {
        self.population(actor).info.gait.hull(self.radius(actor))
    }

    pub fn has_moving_solids(self) -> bool {
        !self.0.moving_solids.stages.is_empty()
    }

    /// By its place among the vocabulary's targets.
    pub fn path(self, target: u32) -> Option<&'a Path> {
        self.0.paths.iter().find(|(own, _)| *own == target).map(|(_, path)| path)
    }

    /// The boxes of a region, likewise.
    pub fn regions(self, target: u32) -> Option<Arc<[Bounds]>> {
        self.0.regions.iter().find(|(own, _)| *own == target).map(|(_, boxes)| Arc::clone(boxes))
    }

    /// A distance over which voxels are to be walked one by one, if it is within the limit.
    #[inline]
    pub fn walkable(self, reach: f32) -> Result<f64, Failure> {
        let reach = f64::from(reach);
        if reach <= limits::REACH_VOXELS * self.world().voxel {
            return Ok(reach);
        }
        Err(Failure::new(
            format!("a reach of {reach} m is over {} voxels", limits::REACH_VOXELS),
            "shorten it, or use larger voxels",
        ))
    }

    /// An actor's own axes, as columns: ahead, left and up.
    pub fn axes(self, actor: Handle) -> DMat3 {
        let ahead = self.population(actor).heading(actor.row()).as_dvec3().normalize();
        let left = DVec3::Z.cross(ahead).normalize_or(DVec3::Y);
        DMat3::from_cols(ahead, left, ahead.cross(left))
    }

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
        id.copied().or_else(|| self.0.distant.id(actor)).unwrap_or(NOBODY)
    }

    pub fn radius(self, actor: Handle) -> f64 {
        self.population(actor).radius(actor.row()).into()
    }

    pub fn offset(self, from: Handle, to: Handle) -> DVec3 {
        self.world().offset(self.position(from), self.position(to))
    }

    #[inline]
    pub fn is_alive(self, actor: Handle) -> bool {
        let population = self.populations().get(actor.kind());
        population.map_or_else(
            || {
                self.note_read(actor);
                false
            },
            |it| it.is_alive(actor.row()),
        )
    }

    /// Where a body that is put at a point comes to be, if the solids leave it room. One that walks
    /// needs ground below.
    pub fn footing(self, kind: usize, point: DVec3, radius: f32) -> Option<DVec3> {
        self.solids().footing(self.populations()[kind].info.gait.hull(radius.into()), point)
    }

    /// An actor as a message names it: `wolf 12`.
    pub fn describe(self, actor: Handle) -> String {
        format!("{} {}", self.vocabulary().targets[actor.kind()].name, self.id(actor))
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
            self.populations().get(of.kind()).filter(|population| of.row() < population.ids.len())
        else {
            self.note_read(of);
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
                    self.vocabulary().fields[var as usize].name
                );
                return Err(Failure::new(what, "test its `kind` first"));
            }
            _ => unreachable!("{field:?} is not an actor's"),
        })
    }

    /// One element of an actor's array, which is a var by its index in the vocabulary.
    pub fn element(self, var: u32, of: Handle, index: usize) -> Result<Value, Failure> {
        let population = self.populations().get(of.kind()).filter(|it| of.row() < it.ids.len());
        match population.and_then(|it| Some((it, it.var_of_field(var)?))) {
            Some((population, own)) => Ok(population.element(own, index, of.row())),
            // This says why it cannot be read.
            None => self.field(Field::Var(var), of, of, Type::Unknown),
        }
    }

    /// What this actor won in the last tick.
    pub fn catch_of(self, winner: Handle) -> Option<Handle> {
        let index = self.0.catches.binary_search_by_key(&winner, |catch| catch.0).ok()?;
        Some(self.0.catches[index].1)
    }

    /// What was sent to this actor in the last tick, in the order of the senders' ids.
    pub fn messages(self, to: Handle, signal: u32) -> impl ExactSizeIterator<Item = Message> + 'a {
        self.0.inboxes.addressed(to, signal)
    }
}

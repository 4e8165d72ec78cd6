//! What an expression can ask of the world, whoever works it out.

use super::{Handle, Nearby, View};
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Datum, Expr, Field, Form, Precision, Query, Setting, Type, Value, VoxelField};
use crate::space::Bounds;
use glam::{DVec3, Vec3};

impl<'a> View<'a> {
    /// `now`, or `last.name`.
    pub fn read(self, leaf: &Expr) -> Result<Datum, Fault> {
        match leaf.form {
            Form::Now => Ok(Datum::One(Value::Integer(self.now() as i64))),
            Form::Measure { index, .. } => self
                .last_measure(index)
                .cloned()
                .map_err(|failure| Fault { span: leaf.span, failure }),
            other => unreachable!("{other:?} is not the world's to give"),
        }
    }

    pub fn last_measure(self, index: usize) -> Result<&'a Datum, Failure> {
        let name = &self.vocabulary().measures[index].0;
        match self.0.last_measures.get(&index) {
            Some(Ok(value)) => {
                value.elements().iter().try_for_each(|it| Setting::Rule.admit(*it).map(drop))?;
                Ok(value)
            }
            Some(Err(why)) => Err(Failure::new(
                format!("`{name}` has no value: {why}"),
                "guard the metric with `if`, so that it always has one",
            )),
            None => Err(Failure::new(
                format!("`{name}` is first measured once everything is in place"),
                "read it in a process or in `next`, not in a first value",
            )),
        }
    }

    #[inline]
    pub fn query(self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        let actor = |at: usize| self.existing(operands[at]);
        Ok(match query {
            Query::Value(field) => self.value_at(field, operands[0].vector()),
            Query::Slope(field, axis) => {
                let slope = Value::Number(self.slope_at(field, operands[0].vector(), axis));
                Some(Precision::Single.fit(slope))
                    .filter(|it| it.is_finite())
                    .ok_or_else(Failure::overflow)?
            }
            Query::Total(VoxelField::Scent(at)) => {
                Value::Number(self.scents()[at as usize].ledger().present)
            }
            Query::Total(VoxelField::Layer(at)) => {
                self.layers()[at as usize].total(self.solids())?
            }
            Query::Clusters(target) => {
                Value::Integer(self.clusters(target, operands[0].number() as f32))
            }
            Query::Offset => {
                Precision::Single.fit(Value::Vector(self.offset(actor(0)?, actor(1)?)))
            }
            Query::Near(_) | Query::Linked(_) | Query::IsIn(_) => {
                unreachable!("{query:?} is not one value of the world's")
            }
        })
    }

    /// The members of a query that gives a group.
    pub fn neighbours(
        self,
        query: Query,
        operands: &[Value],
        nearby: &mut Nearby,
    ) -> Result<Vec<u32>, Failure> {
        let me = self.existing(operands[0])?;
        Ok(match query {
            Query::Linked(link) => self.linked(link, me).map(|other| other.0).collect(),
            Query::Near(target) => {
                let [range, closest] = [1, 2].map(|at| operands[at].number());
                let found = self.closest(me, target, range as f32, closest as usize, nearby);
                found.into_iter().map(|(other, _)| other).collect()
            }
            _ => unreachable!("{query:?} gives no group"),
        })
    }

    pub fn existing(self, actor: Value) -> Result<Handle, Failure> {
        let actor = Handle(actor.index());
        self.field(Field::Kind, actor, actor, Type::Kind).map(|_| actor)
    }

    /// A point as a voxel knows it: within a wrapped world, and with no z in a plane.
    #[inline]
    fn placed(self, point: DVec3) -> DVec3 {
        let world = self.world();
        self.in_air(world.wrap(if world.planar { point.with_z(0.0) } else { point }))
    }

    /// Zero in a solid, and outside the world.
    #[inline]
    pub fn value_at(self, field: VoxelField, point: DVec3) -> Value {
        let point = self.placed(point);
        match field {
            VoxelField::Layer(at) => {
                self.layers()[at as usize].value(self.solids(), self.world().voxel_at(point))
            }
            VoxelField::Scent(_) if !self.world().holds(point) => Value::Number(0.0),
            VoxelField::Scent(at) => {
                Value::Number(self.scents()[at as usize].concentration(self.solids(), point).into())
            }
        }
    }

    /// Between the voxels on either side. Where one is not air, the point's own stands in for it,
    /// so that a wall neither draws nor repels.
    fn slope_at(self, field: VoxelField, point: DVec3, axis: usize) -> f64 {
        let world = self.world();
        let point = self.in_air(point);
        let is_air = |point| self.solids().is_air(world.voxel_at(self.placed(point)));
        let ends = [-world.voxel, world.voxel].map(|step| {
            let step = if is_air(point + DVec3::AXES[axis] * step) { step } else { 0.0 };
            match self.value_at(field, point + DVec3::AXES[axis] * step) {
                Value::Boolean(truth) => (step, f64::from(u8::from(truth))),
                value => (step, value.number()),
            }
        });
        let run = ends[1].0 - ends[0].0;
        if run > 0.0 && is_air(point) { (ends[1].1 - ends[0].1) / run } else { 0.0 }
    }

    /// The living of a kind or a tag within range of an actor, with their offsets. Unless `count` is
    /// 0, at least so many of the closest are there, if the range holds them.
    pub fn at_least(
        self,
        me: Handle,
        target: u32,
        range: f32,
        count: usize,
        nearby: &mut Nearby,
    ) -> Vec<(u32, Vec3)> {
        let kinds = || self.vocabulary().kinds_of(target).iter().map(|kind| *kind as usize);
        // A few out of a wide range are found sooner by widening the search until there are enough.
        let cells = kinds().map(|kind| self.populations()[kind].cell_size());
        // A cell holds about two, so this is likely to hold half as many again as are wanted.
        let share = if self.world().planar {
            (0.24 * count as f32).sqrt()
        } else {
            libm::cbrtf(0.18 * count as f32)
        };
        let mut cell = cells.fold(f64::INFINITY, f64::min) as f32;
        // A rank with next to none of a kind cannot tell how far apart they are.
        if !self.ranks().is_alone() && !(1e-20..f32::INFINITY).contains(&cell) {
            cell = self.world().voxel as f32;
        }
        let is_known =
            |radius| kinds().all(|kind| self.covers(kind, Bounds::at(self.position(me)), radius));
        let mut radius = if count == 0 { range } else { cell * share };
        let start = nearby.found.len;
        loop {
            kinds().for_each(|kind| {
                self.search(kind, self.position(me), radius.min(range), me, nearby)
            });
            if nearby.found.len - start >= count || radius >= range || !is_known(radius) {
                return nearby.found.split_off(start);
            }
            nearby.found.len = start;
            radius = (2.0 * radius).max(f32::MIN_POSITIVE);
        }
    }

    /// Keeps so many of the actors, nearest first, or all of them as they are if it is 0.
    pub fn keep_closest(self, actors: &mut Vec<(u32, Vec3)>, count: usize) {
        let distance = |offset: &Vec3| offset.length_squared().to_bits();
        let by_distance = |(one, here): &(u32, Vec3), (other, there): &(u32, Vec3)| {
            let id = |name: &u32| self.id(Handle(*name));
            distance(here).cmp(&distance(there)).then_with(|| id(one).cmp(&id(other)))
        };
        if count == 0 {
            return;
        }
        if 2 * count < actors.len() {
            actors.select_nth_unstable_by(count, by_distance);
            actors.truncate(count);
        }
        actors.sort_unstable_by(by_distance);
        actors.truncate(count);
    }

    fn closest(
        self,
        me: Handle,
        target: u32,
        range: f32,
        count: usize,
        nearby: &mut Nearby,
    ) -> Vec<(u32, Vec3)> {
        let mut found = self.at_least(me, target, range, count, nearby);
        self.keep_closest(&mut found, count);
        found
    }
}

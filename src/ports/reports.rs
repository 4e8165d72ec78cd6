//! Where the groups and records that sensors report are kept until the tick ends.

use super::eye::Retina;
use super::eye::occluders::Occluders;
use super::nose::smell::reads_only_intensity;
use super::signal::reads_only_values;
use crate::base::limits;
use crate::environment::Nearby;
use crate::lang::operation::Failure;
use crate::lang::{Field, Program, Type, Value};
use crate::space::VoxelList;
use glam::Vec3;

/// A group is a run of `nearby.found`, and a record is a run of `records`.
#[derive(Default)]
pub struct Reports {
    pub nearby: Nearby,
    pub records: Vec<u32>,
    /// If so, a sensor takes its fast path. The reference interpreter never sets it, and so is its oracle.
    pub(super) may_hurry: bool,
    /// Likewise. If so, a nose may leave out all but the intensity.
    pub(super) reads_only_intensity: bool,
    /// Likewise. If so, a message may be just its value.
    pub(super) reads_only_values: bool,
    pub(super) retina: Retina,
    pub(super) occluders: Occluders,
    pub(super) voxels: VoxelList,
}

impl Reports {
    /// Lets sensors take the fast paths that suit a program, or none.
    pub fn hurry(&mut self, program: Option<&Program>) {
        self.may_hurry = program.is_some();
        self.reads_only_intensity = program.is_some_and(reads_only_intensity);
        self.reads_only_values = program.is_some_and(reads_only_values);
    }

    pub fn clear(&mut self) {
        self.nearby.reset();
        self.records.clear();
    }

    /// Where the next group will start.
    #[inline]
    pub fn mark(&self) -> usize {
        self.nearby.found.len
    }

    /// The group of all members since `start`, unless there is none.
    #[inline]
    pub(super) fn group_since(&self, start: usize) -> Option<[u32; 3]> {
        (self.mark() > start).then(|| [start as u32, (self.mark() - start) as u32, 0])
    }

    #[inline]
    pub(super) fn record(&mut self, lanes: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.records.len() as u32;
        self.records.extend(lanes);
        start
    }

    /// A field of a record, if it is a record's.
    pub fn field(&self, field: Field, record: u32, ty: Type) -> Option<Value> {
        let lanes = &self.records[field.first_lane()? + record as usize..];
        Some(Value::from_lanes(ty, field.precision(), |lane| lanes[lane]))
    }

    /// Adds a record as the next member of a group.
    #[inline]
    pub fn add_member(&mut self, lanes: impl IntoIterator<Item = u32>) {
        let record = self.record(lanes);
        self.nearby.found.push(record, Vec3::ZERO);
    }

    #[inline]
    pub(super) fn check_size(&self) -> Result<(), Failure> {
        if self.mark() <= limits::MEMBERS_IN_A_TICK {
            return Ok(());
        }
        let what = format!(
            "it has sensed more than {} group members in one tick",
            limits::MEMBERS_IN_A_TICK
        );
        Err(Failure::new(what, "check that this loop reaches `tick`"))
    }
}

#[inline]
pub fn number_lane(number: f32) -> u32 {
    (number + 0.0).to_bits()
}

#[inline]
pub fn vector_lanes(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(number_lane)
}

/// The lanes of an `offset` and of the `distance` that follows it.
#[inline]
pub fn place_lanes(offset: Vec3) -> impl Iterator<Item = u32> {
    vector_lanes(offset).into_iter().chain([number_lane(offset.length())])
}

pub fn truth_lane(truth: bool) -> u32 {
    if truth { u32::MAX } else { 0 }
}

//! `keyframes`: where a solid is at each time.

use super::quantity::Rule;
use super::reader::{Reader, Table};
use crate::base::limits;
use crate::space::{Node, placement};
use glam::{DAffine3, DVec3};

/// Between two stages no part of a solid moves further than this, in voxels, so it jumps over nothing.
const LONGEST_STAGE: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub at: DVec3,
    pub degrees: DVec3,
    pub scale: DVec3,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// The place in `[[solids]]` of the one that moves.
    pub solid: usize,
    /// Into how many stages a tick is cut.
    pub stages: u32,
    /// Seconds, in order, each with a pose.
    keyframes: Vec<(f64, Pose)>,
    repeats: bool,
    dt: f64,
}

impl Pose {
    pub fn transform(self) -> DAffine3 {
        placement(self.at, self.degrees, self.scale)
    }
}

impl Track {
    /// The solid's transform once it has gone through so many stages.
    pub fn transform(&self, stage: u64) -> DAffine3 {
        let time = stage as f64 / f64::from(self.stages) * self.dt;
        let (end, last) = self.keyframes[self.keyframes.len() - 1];
        let time = if self.repeats { time % end } else { time };
        let next = self.keyframes.partition_point(|(when, _)| *when <= time);
        let Some(&(until, to)) = self.keyframes.get(next) else { return last.transform() };
        let Some(&(since, from)) = self.keyframes[..next].last() else { return to.transform() };
        let share = (time - since) / (until - since);
        let at = from.at + (to.at - from.at) * share;
        Pose { at, degrees: from.degrees + (to.degrees - from.degrees) * share, ..to }.transform()
    }
}

impl Reader<'_> {
    /// The track of a solid, if it has keyframes. `pose` is what its own keys say.
    pub fn track(
        &mut self,
        table: &Table<'_>,
        solid: usize,
        node: &Node,
        pose: Pose,
        dt: f64,
    ) -> Option<Track> {
        let repeats = self.flag(table.get("repeat")).unwrap_or(false);
        let list =
            if repeats { self.required(table, "keyframes") } else { table.get("keyframes") }?;
        let entries = self.list(Some(list));
        if entries.len() < 2 {
            return self.error(list.span(), "a solid needs two keyframes to move", "add another");
        }
        let mut keyframes: Vec<(f64, Pose)> = Vec::new();
        for entry in entries {
            let frame = self.table(Some(entry), &["time", "at", "rotate"]);
            let when = self.required(&frame, "time")?;
            let time = self.number(Some(when), Rule::NotNegative)?;
            let (since, before) = keyframes.last().copied().unwrap_or((f64::MIN, pose));
            if time <= since {
                let hint = "list the keyframes in the order of their times";
                return self.error(when.span(), format!("this is not after {since} s"), hint);
            }
            let at = self.vector(frame.get("at"), Rule::Vector).unwrap_or(before.at);
            let degrees = self.degrees(&frame).unwrap_or(before.degrees);
            keyframes.push((time, Pose { at, degrees, ..pose }));
        }
        let first = keyframes[0].1;
        let last = keyframes[keyframes.len() - 1].1;
        if repeats && (first.at != last.at || (last.degrees - first.degrees) % 360.0 != DVec3::ZERO)
        {
            return self.error(
                list.span(),
                "these keyframes repeat, but do not end where they start",
                "end with the first one's `at`, and its `rotate` give or take whole turns",
            );
        }
        let reach = node.reach() * pose.scale.max_element();
        let speeds = keyframes.array_windows().map(|[(since, from), (until, to)]| {
            let turn = (to.degrees - from.degrees).abs().element_sum().to_radians();
            (from.at.distance(to.at) + reach * turn) / (until - since)
        });
        let voxels = speeds.fold(0.0, f64::max) * dt / self.world.voxel;
        if voxels > limits::SOLID_SPEED {
            let message = format!(
                "this solid moves up to {voxels:.0} voxels in a tick, and the limit is {}",
                limits::SOLID_SPEED
            );
            return self.error(list.span(), message, "give it more time, or shorten `world.dt`");
        }
        let stages = (voxels / LONGEST_STAGE).ceil().max(1.0) as u32;
        Some(Track { solid, stages, keyframes, repeats, dt })
    }
}

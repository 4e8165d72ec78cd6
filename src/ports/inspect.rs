//! An actor's cameras and atlases as they are seen from outside the run.

use super::atlas::AtlasSettings;
use super::camera::Shot;
use super::device::{Declared, Device};
use super::{Call, uses};
use crate::atlas::Atlas;
use crate::environment::Nearby;
use crate::image::Frame;
use crate::lang::Program;
use crate::lang::operation::Failure;

/// The devices of one actor. Those of each sort are counted from 1, in the spec's order.
pub struct Instruments<'a> {
    pub call: Call<'a>,
    pub program: &'a Program,
}

impl Instruments<'_> {
    pub fn count(&self, sort: &'static str) -> usize {
        uses::devices(self.program, sort).len()
    }

    /// What a camera shows now.
    pub fn photograph(&self, nth: usize) -> Result<Frame, Failure> {
        let shot = Shot::new(self.call.view, self.call.me, self.device(nth)?.settings)?;
        Ok(shot.frame(&mut Nearby::default()))
    }

    /// What has not faded from an atlas, and the time.
    pub fn atlas(&self, nth: usize) -> Result<(Atlas, f64), Failure> {
        let device = self.device::<AtlasSettings>(nth)?;
        let time = self.call.view.time();
        let mut atlas = self.call.state(&device).cloned().unwrap_or_default();
        atlas.fade(device.settings.capacity(), time);
        Ok((atlas, time))
    }

    fn device<D: Device>(&self, nth: usize) -> Result<Declared<D>, Failure> {
        let sort = D::NAME;
        let all = uses::devices(self.program, sort);
        let name = self.call.view.describe(self.call.me);
        let settings = all.get(nth.wrapping_sub(1)).ok_or_else(|| match all.len() {
            0 => Failure::new(format!("{name} uses no {sort}"), "choose another with --actor"),
            most => Failure::new(
                format!("{name} has no {sort} number {nth}; it uses {most}"),
                "count from 1 with --nth",
            ),
        })?;
        let lanes = uses::constant_lanes(settings).map_err(|_| {
            Failure::new(
                format!("the settings of the {sort} of {name} are not fixed"),
                "give numbers, or params that are not drawn for each actor",
            )
        })?;
        Declared::from_lanes(&lanes)
    }
}

//! An actor's camera and atlas as they are seen from outside the run.

use super::camera::{CAMERA_LANES, Camera};
use super::{Call, PORTS, atlas};
use crate::atlas::Atlas;
use crate::environment::{Handle, Nearby, View};
use crate::image::Frame;
use crate::lang::operation::Failure;
use crate::lang::{Action, Actuator, Expr, Precision, Program, Sensor, Takes};
use std::collections::BTreeMap;
use std::sync::Arc;

/// One of the devices of some sort that an actor uses, counted from 1 in the spec's order.
pub struct Device<'a> {
    pub view: View<'a>,
    pub program: &'a Program,
    pub actor: Handle,
    pub nth: usize,
}

/// The settings of each device of this sort that the program uses.
pub fn devices<'a>(program: &'a Program, sort: &'static str) -> Vec<&'a [Arc<Expr>]> {
    let lanes_of = |sort| if sort == "camera" { CAMERA_LANES } else { atlas::ATLAS_LANES };
    let mut found = BTreeMap::new();
    for (action, _) in program.actions() {
        let (Action::Sense { sensor: Sensor::Port(port), arguments, .. }
        | Action::Act { actuator: Actuator::Port(port), arguments }) = action
        else {
            continue;
        };
        let mut rest = &arguments[..];
        for parameter in PORTS[*port].signature.parameters {
            let Takes::Device(own @ ("camera" | "atlas")) = parameter.takes else { break };
            let settings;
            (settings, rest) = rest.split_at(lanes_of(own));
            let serial = settings
                .last()
                .and_then(|serial| serial.constant()?.lanes(Precision::Single).next());
            found.extend((own == sort).then_some((serial, settings)));
        }
    }
    found.into_values().collect()
}

impl Device<'_> {
    /// What the camera shows now.
    pub fn photograph(&self) -> Result<Frame, Failure> {
        let arguments = &self.settings("camera")?;
        let camera = Camera::new(Call { view: self.view, me: self.actor, arguments })?;
        Ok(camera.shoot(&mut Nearby::default()))
    }

    /// What has not faded from the atlas, and the time.
    pub fn atlas(&self) -> Result<(Atlas, f64), Failure> {
        let call = Call { view: self.view, me: self.actor, arguments: &self.settings("atlas")? };
        let mut atlas = atlas::atlas(&call).cloned().unwrap_or_default();
        atlas.fade(atlas::capacity(call), atlas::time(call));
        Ok((atlas, atlas::time(call)))
    }

    fn settings(&self, sort: &'static str) -> Result<Vec<u32>, Failure> {
        let all = devices(self.program, sort);
        let name = self.view.describe(self.actor);
        let settings = all.get(self.nth.wrapping_sub(1)).ok_or_else(|| match all.len() {
            0 => Failure::new(format!("{name} uses no {sort}"), "choose another with --actor"),
            most => Failure::new(
                format!("{name} has no {sort} number {}; it uses {most}", self.nth),
                "count from 1 with --nth",
            ),
        })?;
        let values: Option<Vec<_>> = settings.iter().map(|setting| setting.constant()).collect();
        let values = values.ok_or_else(|| {
            Failure::new(
                format!("the settings of the {sort} of {name} are not fixed"),
                "give numbers, or params that are not drawn for each actor",
            )
        })?;
        Ok(values.into_iter().flat_map(|value| value.lanes(Precision::Single)).collect())
    }
}

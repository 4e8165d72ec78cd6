//! `[cameras]`: where each stands at each time, and what it follows.

use super::document::Data;
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::limits;
use glam::DVec3;
use std::f64::consts::PI;

const USUAL_ANGLE: f64 = 40.0 * PI / 180.0;
const WIDEST_ANGLE: f64 = 150.0 * PI / 180.0;
const KEYS: [&str; 7] =
    ["at", "towards", "angle", "follow", "keyframes", "max_speed", "max_acceleration"];

#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub name: String,
    /// These three are as it starts. See [`Keyframe`].
    pub at: DVec3,
    pub towards: Option<DVec3>,
    pub angle: f64,
    /// In the order of their times. There is at least one.
    pub keyframes: Vec<Keyframe>,
    pub follow: Option<Followed>,
    /// Both are infinite unless the scene gives them.
    pub max_speed: f64,
    pub max_acceleration: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Keyframe {
    /// In seconds of the run.
    pub time: f64,
    /// Both are offsets from what the camera follows, if it follows anything.
    pub at: DVec3,
    pub towards: Option<DVec3>,
    /// From the top of the picture to the bottom, in radians.
    pub angle: f64,
}

#[derive(Clone, Debug)]
pub enum Followed {
    Actor(u32),
    /// The mean position of these.
    Kinds(Vec<u32>),
}

impl Reader<'_> {
    pub fn cameras(&mut self, top: &Table<'_>) -> Vec<Viewpoint> {
        let entries = self.named(top.get("cameras")).into_iter();
        entries.filter_map(|(name, entry)| self.camera(&name.text, entry)).collect()
    }

    fn camera(&mut self, name: &str, entry: Entry<'_>) -> Option<Viewpoint> {
        let table = self.table(Some(entry), &KEYS);
        let follow = table.get("follow").and_then(|followed| self.followed(followed));
        let [max_speed, max_acceleration] = ["max_speed", "max_acceleration"].map(|key| {
            if let Some(limit) = table.get(key).filter(|_| table.get("follow").is_none()) {
                let message = format!("`{key}` is for a camera that follows");
                self.error::<()>(limit.span(), message, "add `follow`, or remove this");
            }
            self.number(table.get(key), Rule::Positive).unwrap_or(f64::INFINITY)
        });
        let mut keyframes: Vec<Keyframe> = Vec::new();
        for entry in self.list(table.get("keyframes")) {
            let frame = self.table(Some(entry), &["time", "at", "towards", "angle"]);
            let when = self.required(&frame, "time")?;
            let time = self.number(Some(when), Rule::NotNegative)?;
            if let Some(before) = keyframes.last().filter(|before| time <= before.time) {
                let message = format!("this is not after {} s", before.time);
                return self.error(
                    when.span(),
                    message,
                    "list the keyframes in the order of their times",
                );
            }
            let keyframe =
                self.camera_keyframe([&frame, &table], keyframes.last(), follow.is_some())?;
            keyframes.push(Keyframe { time, ..keyframe });
        }
        if keyframes.is_empty() {
            keyframes.push(self.camera_keyframe([&table; 2], None, follow.is_some())?);
        }
        let Keyframe { at, towards, angle, .. } = keyframes[0];
        let name = name.into();
        Some(Viewpoint { name, at, towards, angle, keyframes, follow, max_speed, max_acceleration })
    }

    /// What it leaves out is as in the one before, or for the first as the camera itself says.
    fn camera_keyframe(
        &mut self,
        [frame, camera]: [&Table<'_>; 2],
        before: Option<&Keyframe>,
        follows: bool,
    ) -> Option<Keyframe> {
        let get = |key| frame.get(key).or(camera.get(key).filter(|_| before.is_none()));
        let angle = self.number(get("angle"), Rule::Positive);
        let angle = angle.or(before.map(|it| it.angle)).unwrap_or(USUAL_ANGLE);
        if angle > WIDEST_ANGLE {
            let hint = "angles are in radians; for degrees write `\"40deg\"`";
            return self.error(get("angle")?.span(), "this is wider than 150°", hint);
        }
        let towards =
            self.vector(get("towards"), Rule::Triple).or(before.and_then(|it| it.towards));
        let place = get("at").or_else(|| before.is_none().then(|| self.required(frame, "at"))?);
        let at = self.vector(place, Rule::Triple).or(before.map(|it| it.at))?;
        if Some(at) == towards.or(follows.then_some(DVec3::ZERO)) {
            let span = place.map_or(frame.span(), Entry::span);
            return self.error(span, "this camera stands where it looks", "move it back");
        }
        Some(Keyframe { time: 0.0, at, towards, angle })
    }

    fn followed(&mut self, entry: Entry<'_>) -> Option<Followed> {
        if matches!(entry.item.data, Data::Text(..)) {
            let target = self.kind_or_tag(Some(entry))?;
            return Some(Followed::Kinds(self.vocabulary.kinds_of(target).to_vec()));
        }
        self.count(Some(entry), limits::IDS.into()).map(|id| Followed::Actor(id as u32))
    }
}

//! What is read from an atlas: `recognise` and `directions`.

use super::AtlasSettings;
use crate::atlas::{Quarters, Survey};
use crate::base::limits;
use crate::image::Matcher;
use crate::lang::{Record, RecordType, Type};
use crate::ports::arguments::{Between, Boolean, Integer, Share, arguments};
use crate::ports::camera::{Camera, Shot};
use crate::ports::device::Declared;
use crate::ports::port::{Report, Sense};
use crate::ports::reports::{number_lane, truth_lane};
use crate::ports::{Call, Reports};

static PLACE: RecordType = RecordType {
    name: "recognised crossing",
    fields: &[
        ("crossing", Type::Integer),
        ("facing", Type::Integer),
        ("score", Type::Number),
        ("strength", Type::Number),
        ("on_route", Type::Boolean),
    ],
};

static WAY: RecordType = RecordType {
    name: "way on from a crossing",
    fields: &[("turn", Type::Integer), ("long", Type::Boolean), ("arrived", Type::Boolean)],
};

arguments! {
    pub struct Recognise {
        map: Declared<AtlasSettings>,
        camera: Declared<Camera>,
        threshold: Share,
        zero_mean: Boolean = false,
        colour: Boolean = false,
        slide: Between<0, { limits::SLIDE }> = 0,
    }
}

impl Sense for Recognise {
    const NAME: &str = "recognise";
    const REPORTS: Type = Type::Record(Record::Report(&PLACE));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let shot = Shot::new(call.view, call.me, self.camera.settings)?;
        let Some(atlas) = call.state(&self.map) else { return Ok(None) };
        let matcher = Matcher {
            is_zero_mean: self.zero_mean,
            is_in_colour: self.colour,
            slide: self.slide as i32,
        };
        let frame = shot.frame(&mut reports.nearby);
        let capacity = self.map.settings.capacity();
        let time = call.view.time();
        Ok(atlas.recognise(&frame, matcher, self.threshold.into(), capacity, time).map(|found| {
            let number = found.crossing.number;
            let strength = capacity.strength(found.crossing, time);
            let is_on_route = atlas.open_route().iter().any(|step| step.crossing == number);
            let lanes = [number, found.facing.signed() as u32].into_iter();
            let lanes = lanes.chain([found.score, strength].map(|share| number_lane(share as f32)));
            [reports.record(lanes.chain([truth_lane(is_on_route)])), 0, 0]
        }))
    }
}

arguments! {
    pub struct Directions {
        map: Declared<AtlasSettings>,
        crossing: Integer,
        facing: Integer,
        to: Integer = 0,
    }
}

impl Sense for Directions {
    const NAME: &str = "directions";
    const REPORTS: Type = Type::Record(Record::Report(&WAY));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let Some(atlas) = call.state(&self.map) else { return Ok(None) };
        let survey =
            Survey::new(atlas, atlas.known(self.map.settings.capacity(), call.view.time()));
        let [from, to] = [self.crossing, self.to].map(i32::cast_unsigned);
        let way =
            if to == 0 { survey.along_route(from) } else { survey.toward(from, |it| it == to) };
        Ok(way.map(|street| {
            let turn = street.map_or(0, |it| (it.leaving - Quarters::new(self.facing)).signed());
            let truths = [street.is_some_and(|street| street.is_long), street.is_none()];
            let truths = truths.into_iter().map(truth_lane);
            [reports.record([turn as u32].into_iter().chain(truths)), 0, 0]
        }))
    }
}

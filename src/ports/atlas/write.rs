//! The actuators that write in an atlas. It takes their notes in when the tick is settled.

use super::{ATLAS_LANES, BOOLEAN, INTEGER, MAP, camera, capacity, organ};
use crate::atlas::{Atlas, Note, Quarters};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::math::Clock;
use crate::environment::{Environment, Nearby, Requests};
use crate::image::Landmarks;
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Role, Signature, Value};
use crate::ports::camera::{CAMERA_LANES, LENS};
use crate::ports::{Call, Port, Work};

const fn actuator(name: &'static str, parameters: &'static [Parameter]) -> Signature {
    Signature { name, role: Role::Actuator, parameters }
}

pub(in crate::ports) static ADD_CROSSING: Port = Port {
    signature: actuator(
        "add_crossing",
        &[MAP, Parameter::optional("long", BOOLEAN, Value::Boolean(false))],
    ),
    work: Work::Act(|call, requests| {
        hand_in(Note::Crossing { is_long: call.arguments[ATLAS_LANES] != 0 }, call, requests)
    }),
};

pub(in crate::ports) static ADD_VIEW: Port = Port {
    signature: actuator(
        "add_view",
        &[MAP, LENS, Parameter::optional("turned", INTEGER, Value::Integer(0))],
    ),
    work: Work::Act(|call, requests| {
        let camera = camera(call)?;
        let landmarks = Landmarks::cut(&camera.shoot(&mut Nearby::default()), camera.gap);
        requests.noted_pixels += landmarks.pixels();
        hand_in(Note::View { turned: quarters(call, CAMERA_LANES), landmarks }, call, requests)
    }),
};

pub(in crate::ports) static SAME_CROSSING: Port = Port {
    signature: actuator(
        "same_crossing",
        &[MAP, Parameter::required("crossing", INTEGER), Parameter::required("facing", INTEGER)],
    ),
    work: Work::Act(|call, requests| {
        let crossing = call.arguments[ATLAS_LANES];
        let facing = quarters(call, 1);
        hand_in(Note::SameAs { crossing, facing }, call, requests)
    }),
};

pub(in crate::ports) static ADD_TURN: Port = Port {
    signature: actuator("add_turn", &[MAP, Parameter::required("turn", INTEGER)]),
    work: Work::Act(|call, requests| hand_in(Note::Turn(quarters(call, 0)), call, requests)),
};

pub(in crate::ports) static END_ROUTE: Port = Port {
    signature: actuator("end_route", &[MAP]),
    work: Work::Act(|call, requests| hand_in(Note::EndRoute, call, requests)),
};

pub(in crate::ports) static WIPE: Port = Port {
    signature: actuator("wipe", &[MAP]),
    work: Work::Act(|call, requests| hand_in(Note::Forget, call, requests)),
};

/// By its lane after the atlas's.
fn quarters(call: Call<'_>, lane: usize) -> Quarters {
    Quarters::new(call.arguments[ATLAS_LANES + lane] as i32)
}

fn hand_in(note: Note, call: Call<'_>, requests: &mut Requests) -> Result<(), Failure> {
    let notes = requests.notes.entry(organ(call)).or_default();
    if notes.len() == limits::ATLAS_NOTES {
        let what = format!("it has made over {} notes in an atlas in one tick", notes.len());
        return Err(Failure::new(what, "check that this loop reaches `tick`"));
    }
    notes.push((note, capacity(call)));
    Ok(())
}

pub fn settle_notes(environment: &mut Environment, requests: &[&Requests]) -> Result<(), Error> {
    if requests.iter().all(|batch| batch.notes.is_empty()) {
        return Ok(());
    }
    let now = environment.now;
    let atlases = &mut environment.impressions.atlases;
    let time = Clock::new(environment.vocabulary.dt).at(now);
    let mut pixels: usize = atlases.values().map(Atlas::pixels).sum();
    for batch in requests {
        let first = environment.first_atlases[batch.kind].as_deref();
        for (organ, notes) in &batch.notes {
            pixels -= atlases.get(organ).map_or(0, Atlas::pixels);
            let atlas = atlases.entry(*organ).or_insert_with(|| first.cloned().unwrap_or_default());
            notes.iter().for_each(|(note, capacity)| atlas.learn(note, *capacity, time));
            pixels += atlas.pixels();
            if pixels > limits::ATLAS_PIXELS {
                let most = limits::ATLAS_PIXELS;
                let message = format!("at tick {now}, the atlases would hold over {most} pixels");
                let hint = "lower an atlas's `crossings` or `views`, or use a smaller camera";
                return Err(Error::fault(message, hint));
            }
        }
    }
    Ok(())
}

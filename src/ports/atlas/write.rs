//! The actuators that write in an atlas. It takes their notes in when the tick is settled.

use super::AtlasSettings;
use crate::atlas::{Note, Quarters};
use crate::base::limits;
use crate::environment::Nearby;
use crate::image::Landmarks;
use crate::lang::operation::Failure;
use crate::ports::arguments::{Boolean, Integer, arguments};
use crate::ports::camera::{Camera, Shot};
use crate::ports::device::Declared;
use crate::ports::port::Act;
use crate::ports::{Call, Outbox};

arguments! {
    pub struct AddCrossing {
        map: Declared<AtlasSettings>,
        long: Boolean = false,
    }
}

impl Act for AddCrossing {
    const NAME: &str = "add_crossing";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        write(Note::Crossing { is_long: self.long }, &self.map, call, outbox)
    }
}

arguments! {
    pub struct AddView {
        map: Declared<AtlasSettings>,
        camera: Declared<Camera>,
        turned: Integer = 0,
    }
}

impl Act for AddView {
    const NAME: &str = "add_view";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let shot = Shot::new(call.view, call.me, self.camera.settings)?;
        let landmarks = Landmarks::cut(&shot.frame(&mut Nearby::default()), shot.gap);
        write(Note::View { turned: Quarters::new(self.turned), landmarks }, &self.map, call, outbox)
    }
}

arguments! {
    pub struct SameCrossing {
        map: Declared<AtlasSettings>,
        crossing: Integer,
        facing: Integer,
    }
}

impl Act for SameCrossing {
    const NAME: &str = "same_crossing";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let note = Note::SameAs {
            crossing: self.crossing.cast_unsigned(),
            facing: Quarters::new(self.facing),
        };
        write(note, &self.map, call, outbox)
    }
}

arguments! {
    pub struct AddTurn {
        map: Declared<AtlasSettings>,
        turn: Integer,
    }
}

impl Act for AddTurn {
    const NAME: &str = "add_turn";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        write(Note::Turn(Quarters::new(self.turn)), &self.map, call, outbox)
    }
}

arguments! {
    pub struct EndRoute {
        map: Declared<AtlasSettings>,
    }
}

impl Act for EndRoute {
    const NAME: &str = "end_route";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        write(Note::EndRoute, &self.map, call, outbox)
    }
}

arguments! {
    pub struct Wipe {
        map: Declared<AtlasSettings>,
    }
}

impl Act for Wipe {
    const NAME: &str = "wipe";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        write(Note::Forget, &self.map, call, outbox)
    }
}

fn write(
    note: Note,
    map: &Declared<AtlasSettings>,
    call: Call<'_>,
    outbox: &mut Outbox,
) -> Result<(), Failure> {
    if outbox.ask(call, map, (note, map.settings.capacity())) > limits::ATLAS_NOTES {
        let what =
            format!("it has made over {} notes in an atlas in one tick", limits::ATLAS_NOTES);
        return Err(Failure::new(what, "check that this loop reaches `tick`"));
    }
    Ok(())
}

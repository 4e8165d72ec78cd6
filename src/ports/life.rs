//! `spawn`, `die`, `take` and `took`.

use super::arguments::{Actor, Kinds, Vars, Vector, arguments};
use super::port::{Act, Port, Report, Sense};
use super::{Call, Outbox, Reports};
use crate::environment::Birth;
use crate::lang::operation::Failure;
use crate::lang::{Datum, Precision, Type, Value};
use glam::DVec3;

pub static PORTS: &[Port] = &[
    Port::actuator::<Spawn>(),
    Port::actuator::<Die>(),
    Port::actuator::<Take>(),
    Port::sensor::<Took>(),
];

const ZERO: Value = Value::Vector(DVec3::ZERO);

arguments! {
    struct Spawn {
        kind: Kinds,
        offset: Vector = ZERO,
        heading: Vector = ZERO,
        vars: Vars,
    }
}

impl Act for Spawn {
    const NAME: &str = "spawn";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        let vocabulary = call.view.vocabulary();
        let name = || vocabulary.name_of(Type::Kind, self.kind).unwrap_or_default();
        let &[kind] = vocabulary.kinds_of(self.kind) else {
            return Err(Failure::new(
                format!("`{}` is not one kind, so it cannot be born", name()),
                "name a kind, not a tag",
            ));
        };
        let mut vars = Vec::new();
        let mut rest = &self.vars[..];
        while let Some((field, lanes)) = rest.split_first() {
            let shared = &vocabulary.fields[*field as usize];
            let ty = shared.ty.expect("the type checker refuses a var of two types");
            let missing = || {
                Failure::new(
                    format!("a {} has no var `{}`", name(), shared.name),
                    "declare it in that kind's spec",
                )
            };
            let var =
                call.view.populations()[kind as usize].var_of_field(*field).ok_or_else(missing)?;
            vars.push((var, Datum::from_lanes(ty, |lane| lanes[lane])));
            rest = &lanes[ty.lanes(Precision::Double)..];
        }
        outbox.requests.vars_given += vars.iter().map(|var| var.1.elements().len()).sum::<usize>();
        outbox.requests.spawns.push(Birth {
            parent: call.me,
            kind: kind as usize,
            offset: self.offset,
            heading: self.heading,
            vars: vars.into(),
        });
        Ok(())
    }
}

arguments! {
    struct Die {}
}

impl Act for Die {
    const NAME: &str = "die";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        outbox.requests.deaths.push(call.me.row() as u32);
        Ok(())
    }
}

arguments! {
    struct Take {
        target: Actor,
    }
}

impl Act for Take {
    const NAME: &str = "take";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        call.view.note_read(self.target);
        outbox.requests.takes.push((call.me, self.target));
        Ok(())
    }
}

arguments! {
    struct Took {}
}

impl Sense for Took {
    const NAME: &str = "took";
    const REPORTS: Type = Type::Actor;
    const IS_CONSUMED: bool = true;

    fn read(self, call: Call<'_>, _: &mut Reports) -> Report {
        Ok(call.view.catch_of(call.me).map(|prey| [prey.0, 0, 0]))
    }
}

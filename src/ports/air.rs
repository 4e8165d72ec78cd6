//! `wind`, and the ports that give to a scent or a layer, or take from it: `emit`, `lay`, `absorb`, `absorbed`.

use super::arguments::{Number, ScentOrLayer, arguments};
use super::port::{Act, Port, Report, Sense};
use super::reports::{number_lane, vector_lanes};
use super::{Call, Outbox, Reports};
use crate::environment::{Exchange, ExchangeKind};
use crate::lang::operation::Failure;
use crate::lang::{Type, VoxelField};
use glam::Vec3;

pub static PORTS: &[Port] = &[
    Port::sensor::<Wind>(),
    Port::actuator::<Emit>(),
    Port::actuator::<Lay>(),
    Port::actuator::<Absorb>(),
    Port::sensor::<Absorbed>(),
];

arguments! {
    struct Wind {}
}

impl Sense for Wind {
    const NAME: &str = "wind";
    const REPORTS: Type = Type::Vector;

    fn read(self, call: Call<'_>, _: &mut Reports) -> Report {
        let velocity = call.view.wind_at(call.view.position(call.me)).as_vec3();
        if !velocity.is_finite() {
            return Err(Failure::overflow());
        }
        Ok((velocity != Vec3::ZERO).then(|| vector_lanes(velocity)))
    }
}

arguments! {
    struct Emit {
        scent: ScentOrLayer,
        amount: Number,
    }
}

impl Act for Emit {
    const NAME: &str = "emit";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        exchange(call, ExchangeKind::Emit, self.scent, self.amount, outbox)
    }
}

arguments! {
    struct Lay {
        scent: ScentOrLayer,
        amount: Number,
    }
}

impl Act for Lay {
    const NAME: &str = "lay";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        exchange(call, ExchangeKind::Lay, self.scent, self.amount, outbox)
    }
}

arguments! {
    struct Absorb {
        scent: ScentOrLayer,
        amount: Number,
    }
}

impl Act for Absorb {
    const NAME: &str = "absorb";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        exchange(call, ExchangeKind::Absorb, self.scent, self.amount, outbox)
    }
}

arguments! {
    struct Absorbed {
        scent: ScentOrLayer,
    }
}

impl Sense for Absorbed {
    const NAME: &str = "absorbed";
    const REPORTS: Type = Type::Number;

    fn read(self, call: Call<'_>, _: &mut Reports) -> Report {
        match call.view.absorbed_by(call.me, self.scent) {
            Some(moles) if !moles.is_finite() => Err(Failure::overflow()),
            moles => Ok(moles.map(|moles| [number_lane(moles), 0, 0])),
        }
    }
}

fn exchange(
    call: Call<'_>,
    kind: ExchangeKind,
    scent: u32,
    moles: f32,
    outbox: &mut Outbox,
) -> Result<(), Failure> {
    if moles < 0.0 {
        let unit =
            if VoxelField::from_index(scent) == VoxelField::Scent(scent) { " mol" } else { "" };
        return Err(Failure::new(
            format!("an amount of {moles}{unit} is negative"),
            "give zero or more; bound it with `max`",
        ));
    }
    if moles > 0.0 {
        let from = call.view.in_air(call.view.position(call.me));
        outbox.requests.exchanges.push(Exchange { actor: call.me, from, scent, kind, moles });
    }
    Ok(())
}

//! An odometer, as an example of a device with state. Only tests have it.

use super::arguments::{Positive, arguments};
use super::device::{Declared, Device, Owner, Phase, Settles};
use super::port::{Port, Report, Sense};
use super::reports::number_lane;
use super::{Call, Reports};
use crate::lang::Type;

pub static PORTS: &[Port] = &[Port::device::<Odometer>(), Port::sensor::<Travelled>()];

arguments! {
    struct Odometer {
        /// Metres in one unit of its count.
        stride: Positive = 1.0,
    }
}

impl Device for Odometer {
    const NAME: &str = "odometer";
    const PHASE: Phase = Phase::AfterMotion;
    const SETTLES: Settles<Self> = Settles::EveryTick { unless_zero: None, step: Self::count };

    type State = f64;
    type Request = ();
    type Cache = ();
}

impl Odometer {
    fn count(&self, strides: &mut Option<f64>, owner: &mut Owner<'_>) {
        let speed = owner.view.population(owner.me).velocity(owner.me.row()).length();
        *strides.get_or_insert(0.0) += f64::from(speed / self.stride) * owner.view.vocabulary().dt;
    }
}

arguments! {
    struct Travelled {
        meter: Declared<Odometer>,
    }
}

impl Sense for Travelled {
    const NAME: &str = "travelled";
    const REPORTS: Type = Type::Number;

    fn read(self, call: Call<'_>, _: &mut Reports) -> Report {
        Ok(call.state(&self.meter).map(|strides| [number_lane(*strides as f32), 0, 0]))
    }
}

#[test]
fn an_ant_counts_its_strides_over_a_resume() {
    use crate::{Options, Simulation, Value};

    let scene = "actors.ant = { spec = 'ant.act', count = 3, at = [0, 0, 0], speed = 2 }";
    let spec = "sensor legs = odometer(stride: 0.5)\nvar strides = 0.0\n\
                Out = when (now == 7) travelled(legs)?count.set(strides: count).0 else tick.Out";
    let options = Options::new().ticks(9);
    let mut unbroken =
        Simulation::from_texts(&[("ant.toml", scene), ("ant.act", spec)], &options).unwrap();
    unbroken.advance(4).unwrap();
    let mut resumed = super::tests::saved_and_restored(&unbroken, &options);
    unbroken.run().unwrap();
    resumed.run().unwrap();

    assert_eq!(resumed.state_hash(), unbroken.state_hash());
    for ant in resumed.actors() {
        let Some(Value::Number(strides)) = ant.var("strides") else { panic!("it has that var") };
        assert!((strides - 7.0 * 2.0 / 0.5).abs() < 1e-4, "{strides}");
    }
}

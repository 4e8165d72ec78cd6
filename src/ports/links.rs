//! `linked`, `link` and `unlink`.

use super::arguments::{Actor, Link, arguments};
use super::port::{Act, Port, Report, Sense};
use super::{Call, Outbox, Reports};
use crate::environment::{Handle, Linking};
use crate::lang::operation::Failure;
use crate::lang::{Member, Type};

pub static PORTS: &[Port] = &[
    Port::sensor::<Linked>().yielding(),
    Port::actuator::<Join>().yielding(),
    Port::actuator::<Part>().yielding(),
];

arguments! {
    struct Linked {
        name: Link,
    }
}

impl Sense for Linked {
    const NAME: &str = "linked";
    const REPORTS: Type = Type::Group(Member::Actor);

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let start = reports.mark();
        for other in call.view.linked(self.name, call.me) {
            reports.nearby.found.push(other.0, call.view.offset(call.me, other).as_vec3());
        }
        Ok(reports.group_since(start))
    }
}

arguments! {
    struct Join {
        name: Link,
        actor: Actor,
    }
}

impl Act for Join {
    const NAME: &str = "link";

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        if !call.view.is_alive(self.actor) {
            return Err(Failure::new(
                "this links to `nobody`, or to the dead",
                "test it with `alive` first",
            ));
        }
        if self.actor == call.me {
            return Err(Failure::new(
                "this links an actor to itself",
                "test it with `!= self` first",
            ));
        }
        ask(call, self.name, self.actor, true, outbox);
        Ok(())
    }
}

arguments! {
    struct Part {
        name: Link,
        actor: Actor,
    }
}

impl Act for Part {
    const NAME: &str = "unlink";

    /// The dead have no links left to cut.
    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure> {
        if call.view.is_alive(self.actor) {
            ask(call, self.name, self.actor, false, outbox);
        }
        Ok(())
    }
}

fn ask(call: Call<'_>, link: u32, other: Handle, is_made: bool, outbox: &mut Outbox) {
    let [from, to] = [call.me, other].map(|actor| call.view.id(actor));
    outbox.requests.linkings.push(Linking { link, from, to, is_made });
}

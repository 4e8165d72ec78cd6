//! What a learner sees of a scene, what it does there, and what it is paid.

use crate::base::diagnostic::{Error, suggest};
use crate::base::limits;
use crate::environment::Handle;
use crate::lang::{Type, Value};
use crate::runtime::{Quantity, Simulation, VarInfo, place_among};

/// Makes a scene into a problem to learn, by naming things in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The kind or the tag whose actors are the agents.
    pub kind: String,
    /// Vars, fields of the body, or else metrics. Their numbers lie side by side in an observation.
    pub observe: Vec<String>,
    /// The inputs that an action writes, likewise. With none, it writes all of the kind's.
    pub inputs: Vec<String>,
    /// A var, or else a metric, that is one number. It is added up over the ticks of a step.
    pub reward: String,
    /// The slots for agents in each world. By default there is one for each actor at the start,
    /// or where more may be born, four times as many and 16.
    pub agents: Option<usize>,
    /// For how many ticks an action holds. It is 1 by default.
    pub ticks_per_step: u64,
    /// Whether a newborn may take the slot of one that died in an earlier step, as it may by default.
    pub reuses_slots: bool,
}

impl Task {
    /// With the defaults for the rest.
    pub fn new(kind: &str, observe: &[impl AsRef<str>], reward: &str) -> Self {
        Self {
            kind: kind.into(),
            observe: observe.iter().map(|name| name.as_ref().into()).collect(),
            inputs: Vec::new(),
            reward: reward.into(),
            agents: None,
            ticks_per_step: 1,
            reuses_slots: true,
        }
    }

    pub(super) fn slots(&self, simulation: &Simulation, kinds: &[u32]) -> usize {
        let first = simulation.living_of(kinds).len();
        let may_grow = kinds.iter().any(|kind| simulation.model().may_gain_actors(*kind as usize));
        self.agents.unwrap_or(if may_grow { 4 * first + 16 } else { first.max(1) })
    }
}

/// A task's names, as one scene has them.
#[derive(PartialEq)]
pub struct Wiring {
    pub kinds: Vec<u32>,
    pub observed: Vec<Reading>,
    pub inputs: Vec<Quantity>,
    pub reward: Reading,
    /// The numbers in one agent's observation, and in its action.
    pub observation_width: usize,
    pub action_width: usize,
}

#[derive(PartialEq)]
pub enum Reading {
    Own(Quantity),
    /// With its place among the measures.
    Metric(VarInfo, usize),
}

impl Wiring {
    pub fn new(simulation: &Simulation, task: &Task) -> Result<Self, Error> {
        let Task { kind, observe, .. } = task;
        let kinds = simulation.kinds_named(kind)?.to_vec();
        if observe.is_empty() {
            return Err(Error::input(
                "nothing is observed",
                "name a var, or a field such as `position`",
            ));
        }
        if !(1..=limits::TICKS).contains(&task.ticks_per_step) {
            let message = format!("a step cannot take {} ticks", task.ticks_per_step);
            return Err(Error::input(message, format!("give it 1 to {}", limits::TICKS)));
        }
        let observed = observe.iter().map(|name| Reading::new(simulation, kind, name));
        let observed: Vec<_> = observed.collect::<Result<_, _>>()?;
        let reward = Reading::new(simulation, kind, &task.reward)?;
        if !reward.info().shape.is_empty() {
            let message = format!("the reward `{}` is not one number", task.reward);
            return Err(Error::input(message, "name a var or a metric that is"));
        }
        let inputs = inputs(simulation, task)?;
        Ok(Self {
            observation_width: observed.iter().map(|it| it.info().width()).sum(),
            action_width: inputs.iter().map(|it| it.info.width()).sum(),
            kinds,
            observed,
            inputs,
            reward,
        })
    }
}

fn inputs(
    simulation: &Simulation,
    Task { kind, inputs: named, .. }: &Task,
) -> Result<Vec<Quantity>, Error> {
    let declared = simulation.vars(kind)?.into_iter().filter(|var| var.is_input);
    let names =
        if named.is_empty() { declared.map(|var| var.name).collect() } else { named.clone() };
    if names.is_empty() {
        let hint = "declare one in its spec, as in `input turn = 0.0`";
        return Err(Error::input(format!("`{kind}` has no input"), hint));
    }
    let input = |(place, name): (usize, &String)| match simulation.input(kind, name)? {
        _ if names[..place].contains(name) => {
            Err(Error::input(format!("the input `{name}` is named twice"), "name it once"))
        }
        Quantity { ty: Type::Actor, .. } => Err(Error::input(
            format!("the input `{name}` is an actor, which cannot be an action"),
            "let the action be a number, by which the spec picks an actor",
        )),
        input => Ok(input),
    };
    names.iter().enumerate().map(input).collect()
}

impl Reading {
    fn new(simulation: &Simulation, kind: &str, name: &str) -> Result<Self, Error> {
        let words = &simulation.model().vocabulary;
        simulation.quantity(kind, name).map(Self::Own).or_else(|error| {
            let names = || simulation.metric_names();
            let place = match suggest(name, names()) {
                Some(_) => place_among(names(), "var or metric", name)?,
                None => names().position(|it| it == name).ok_or(error)?,
            };
            Ok(Self::Metric(VarInfo::new(name, words.measures[place].1, words), place))
        })
    }

    pub fn info(&self) -> &VarInfo {
        match self {
            Self::Own(quantity) => &quantity.info,
            Self::Metric(info, _) => info,
        }
    }

    /// Each actor's row starts `stride` after the last.
    pub fn read(
        &self,
        simulation: &Simulation,
        actors: &[Handle],
        out: &mut [f64],
        stride: usize,
    ) -> Result<(), Error> {
        let (name, place) = match self {
            Self::Own(quantity) => {
                quantity.read(simulation.view(), actors, out, stride);
                return Ok(());
            }
            Self::Metric(info, place) => (&info.name, *place),
        };
        // This says why it has no value.
        let Some(datum) = simulation.measure(place) else {
            return simulation.metric(name).map(drop);
        };
        let parts = |value: &Value| match *value {
            Value::Vector(vector) => vector.to_array().into_iter().take(simulation.dimensions()),
            Value::Boolean(truth) => [truth.into(); 3].into_iter().take(1),
            Value::Index(index) => [index.into(); 3].into_iter().take(1),
            number => [number.number(); 3].into_iter().take(1),
        };
        for row in out.chunks_mut(stride).take(actors.len()) {
            row.iter_mut()
                .zip(datum.elements().iter().flat_map(parts))
                .for_each(|(to, it)| *to = it);
        }
        Ok(())
    }
}

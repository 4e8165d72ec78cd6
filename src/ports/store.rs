//! The states of all devices of one sort, and settling them.

use super::device::{Declared, Device, DeviceKey, Owner, Phase, Settles};
use super::{Outbox, Reports, uses};
use crate::base::archive::{CorruptState, Saver, Sections};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::pool::Pool;
use crate::environment::{Handle, View};
use crate::lang::{Expr, Program};
use crate::scene::Scene;
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Devices in one task: at least, and at most.
const FEWEST_IN_A_TASK: usize = 8;
const MOST_IN_A_TASK: usize = 256;

pub fn section_of(device: &str) -> String {
    format!("device/{device}")
}

/// A [`Store`] of any sort. [`super::Devices`] says what each of these does.
pub trait AnyStore: Any + Send + Sync {
    fn fit(&mut self, scene: &Scene, programs: &[Arc<Program>]) -> Result<(), Diagnostic>;
    fn settle(
        &mut self,
        phase: Phase,
        view: View<'_>,
        outboxes: &[&Outbox],
        pool: &Pool,
    ) -> Result<(), Error>;
    fn rehearse(&self, view: View<'_>, outboxes: &[&Outbox], pool: &Pool);

    fn forget(&mut self, ids: &mut dyn Iterator<Item = u32>);
    fn is_empty(&self) -> bool;
    fn digest(&self) -> u64;
    fn save(&self, ids: &[u32], saver: &mut Saver);
    fn add_saved(&mut self, sections: &Sections<'_>) -> Result<(), CorruptState>;
}

pub struct Store<D: Device> {
    /// A device that holds nothing has no entry.
    pub states: BTreeMap<DeviceKey, D::State>,
    /// By kind.
    users: Vec<User<D>>,
    cache: D::Cache,
}

/// What one kind makes of this sort of device.
struct User<D: Device> {
    has_any: bool,
    first_state: Option<Arc<D::State>>,
    /// Those that settle in every tick.
    stepped: Vec<Declared<D>>,
}

/// One device that is due in this tick.
struct Job<'a, D: Device> {
    key: DeviceKey,
    actor: Handle,
    requests: &'a [D::Request],
    /// Its settings, if it settles in every tick.
    stepped: Option<&'a D>,
    state: Option<D::State>,
}

impl<D: Device> Store<D> {
    pub fn boxed() -> Box<dyn AnyStore> {
        Box::new(Self { states: BTreeMap::new(), users: Vec::new(), cache: D::Cache::default() })
    }

    /// Its own, or until it has one, the one that its kind starts with.
    pub fn state(&self, key: DeviceKey, kind: usize) -> Option<&D::State> {
        self.states.get(&key).or(self.users[kind].first_state.as_deref())
    }
}

impl<D: Device> AnyStore for Store<D> {
    fn fit(&mut self, scene: &Scene, programs: &[Arc<Program>]) -> Result<(), Diagnostic> {
        let users = programs.iter().enumerate().map(|(kind, it)| User::new(scene, kind, it));
        self.users = users.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn settle(
        &mut self,
        phase: Phase,
        view: View<'_>,
        outboxes: &[&Outbox],
        pool: &Pool,
    ) -> Result<(), Error> {
        if phase != D::PHASE || !self.users.iter().any(|user| user.has_any) {
            return Ok(());
        }
        let Self { states, users, cache } = self;
        let mut jobs = due(states, users, view, outboxes);
        hand_out(states, &mut jobs);
        // What is left of such a device has been turned off.
        if matches!(D::SETTLES, Settles::EveryTick { .. }) {
            states.clear();
        }
        if jobs.is_empty() && view.ranks().is_alone() {
            return Ok(());
        }

        let size = |state: &D::State| D::BUDGET.map_or(0, |budget| (budget.size)(state));
        let most = D::BUDGET.map_or(usize::MAX, |budget| budget.most);
        let total = AtomicUsize::new(states.values().map(size).sum());
        let in_a_task = (jobs.len() / (16 * pool.size())).clamp(FEWEST_IN_A_TASK, MOST_IN_A_TASK);
        pool.map(jobs.chunks_mut(in_a_task), |jobs| {
            let mut scratch = Reports::default();
            // Past the budget the tick is lost, and more would only fill the memory.
            for job in jobs.iter_mut().take_while(|_| total.load(Relaxed) <= most) {
                let first_state = users[job.actor.kind()].first_state.as_deref();
                job.run(first_state, &mut Owner { view, me: job.actor, scratch: &mut scratch });
                if let Some(state) = &job.state {
                    total.fetch_add(size(state), Relaxed);
                }
            }
        });
        let mut total = total.into_inner();
        if total <= most {
            let settled = jobs.iter_mut().filter_map(|job| Some((job.actor, job.state.as_mut()?)));
            D::settle_together(settled, cache, view, pool);
            total = states.values().chain(jobs.iter().flat_map(|job| &job.state)).map(size).sum();
        }
        if let Some(budget) = D::BUDGET.filter(|_| total > most) {
            let message = format!(
                "at tick {}, all `{}` devices together would hold over {most} {}",
                view.now(),
                D::NAME,
                budget.unit
            );
            return Err(Error::fault(message, budget.hint));
        }
        let settled = jobs.into_iter().filter_map(|job| Some((job.key, job.state?)));
        match states.is_empty() {
            true => *states = settled.collect(),
            false => states.extend(settled),
        }
        Ok(())
    }

    /// Each device starts from no state here, so what it reads must not depend on that.
    fn rehearse(&self, view: View<'_>, outboxes: &[&Outbox], pool: &Pool) {
        if D::PHASE != Phase::BeforeMotion || !self.users.iter().any(|user| user.has_any) {
            return;
        }
        let mut jobs = due(&self.states, &self.users, view, outboxes);
        pool.map(jobs.chunks_mut(MOST_IN_A_TASK), |jobs| {
            let mut scratch = Reports::default();
            for job in jobs {
                job.run(None, &mut Owner { view, me: job.actor, scratch: &mut scratch });
                job.state = None;
            }
        });
    }

    fn forget(&mut self, ids: &mut dyn Iterator<Item = u32>) {
        if !self.states.is_empty() {
            ids.for_each(|id| self.states.extract_if(keys_of(id), |_, _| true).for_each(drop));
        }
    }

    fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    fn digest(&self) -> u64 {
        let seed = xxh3_64(D::NAME.as_bytes());
        let hash = |entry| {
            let mut saver = Saver::default();
            saver.put(&entry);
            xxh3_64_with_seed(&saver.0, seed)
        };
        self.states.iter().map(hash).fold(0, u64::wrapping_add)
    }

    fn save(&self, ids: &[u32], saver: &mut Saver) {
        let ids = ids.iter().take_while(|_| !self.states.is_empty());
        saver.list(&section_of(D::NAME), ids.flat_map(|id| self.states.range(keys_of(*id))));
    }

    fn add_saved(&mut self, sections: &Sections<'_>) -> Result<(), CorruptState> {
        self.states.extend(
            sections
                .get::<Vec<(DeviceKey, D::State)>>(&section_of(D::NAME), 1)?
                .into_iter()
                .flatten(),
        );
        Ok(())
    }
}

fn keys_of(actor: u32) -> RangeInclusive<DeviceKey> {
    DeviceKey { actor, serial: 0 }..=DeviceKey { actor, serial: u32::MAX }
}

/// Moves each job's state to it. Those that come in the order of the states need no search.
fn hand_out<D: Device>(states: &mut BTreeMap<DeviceKey, D::State>, jobs: &mut [Job<'_, D>]) {
    if jobs.len() >= states.len() && states.keys().zip(&*jobs).all(|(key, job)| *key == job.key) {
        let all = std::mem::take(states).into_values();
        return jobs.iter_mut().zip(all).for_each(|(job, state)| job.state = Some(state));
    }
    jobs.iter_mut().for_each(|job| job.state = states.remove(&job.key));
}

/// A job for each device that is to be settled now, without its state.
fn due<'a, D: Device>(
    states: &BTreeMap<DeviceKey, D::State>,
    users: &'a [User<D>],
    view: View<'_>,
    outboxes: &[&'a Outbox],
) -> Vec<Job<'a, D>> {
    let job = |key, actor, requests, stepped| Job { key, actor, requests, stepped, state: None };
    let pending = outboxes.iter().flat_map(|outbox| outbox.pending::<D>());
    let mut asked: BTreeMap<_, _> =
        pending.map(|(key, actor, requests)| (key, (actor, requests))).collect();
    let mut jobs = Vec::new();
    let mut add = |key, actor, stepped| {
        let requests = asked.remove(&key).map_or(&[][..], |(_, requests)| requests);
        jobs.push(job(key, actor, requests, stepped));
    };
    let follows_states = matches!(D::SETTLES, Settles::WhileItHasState) && !states.is_empty();
    let mut holders = Vec::new();
    for (user, population) in users.iter().zip(view.populations()) {
        let living = || (0..population.living()).map(|row| Handle::new(population.kind, row));
        for device in &user.stepped {
            living().for_each(|actor| add(device.key(view, actor), actor, Some(&device.settings)));
        }
        if follows_states && user.has_any {
            holders.extend(living().map(|actor| (view.id(actor), actor)));
        }
    }
    holders.sort_unstable();
    let mut holders = holders.into_iter().peekable();
    for key in states.keys().take_while(|_| follows_states) {
        while holders.next_if(|(id, _)| *id < key.actor).is_some() {}
        if let Some((_, actor)) = holders.peek().filter(|(id, _)| *id == key.actor) {
            add(*key, *actor, None);
        }
    }
    jobs.extend(asked.into_iter().map(|(key, (actor, requests))| job(key, actor, requests, None)));
    jobs
}

impl<D: Device> Job<'_, D> {
    fn run(&mut self, first_state: Option<&D::State>, owner: &mut Owner<'_>) {
        if self.state.is_none() {
            self.state = first_state.cloned();
        }
        D::settle(&mut self.state, self.requests, owner);
        if let (Settles::EveryTick { step, .. }, Some(settings)) = (D::SETTLES, self.stepped) {
            step(settings, &mut self.state, owner);
        }
    }
}

impl<D: Device> User<D> {
    fn new(scene: &Scene, kind: usize, program: &Program) -> Result<Self, Diagnostic> {
        let declared = uses::devices(program, D::NAME);
        let first_state = D::first_state(scene, kind);
        if let Some((span, _)) = first_state.as_ref().filter(|_| declared.is_empty()) {
            return Err(Diagnostic::new(
                *span,
                format!("this kind uses no {}", D::NAME),
                format!(
                    "remove this, or give the spec a `sensor name = {}(…)` and use it",
                    D::NAME
                ),
            ));
        }
        let stepped = declared.iter().filter_map(|settings| stepped(settings).transpose());
        Ok(Self {
            has_any: !declared.is_empty(),
            first_state: first_state.map(|(_, state)| state),
            stepped: stepped.collect::<Result<_, _>>()?,
        })
    }
}

/// The device with these settings, if it settles in every tick.
fn stepped<D: Device>(settings: &[Arc<Expr>]) -> Result<Option<Declared<D>>, Diagnostic> {
    let Settles::EveryTick { unless_zero, .. } = D::SETTLES else { return Ok(None) };
    let switch = unless_zero.and_then(|name| uses::argument(D::PARAMETERS, settings, name));
    if switch.and_then(Expr::constant).is_some_and(|value| value.number() as f32 == 0.0) {
        return Ok(None);
    }
    let lanes = uses::constant_lanes(settings).map_err(|varying| {
        let condition = unless_zero.map(|name| format!(" with a `{name}`")).unwrap_or_default();
        Diagnostic::new(
            varying,
            format!("`{}`{condition} needs settings that are the same for every actor", D::NAME),
            "give a number, or a `param` that is not drawn for each actor",
        )
    })?;
    // Reading a device with bad settings is a fault, which names the line.
    Ok(Declared::from_lanes(&lanes).ok())
}

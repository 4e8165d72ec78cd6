//! Many small worlds of one scene, stepped together on all threads, for a learner.

mod task;
mod world;

pub use task::Task;

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::runtime::{Simulation, VarInfo, Workspace, contained};
use std::path::Path;
use std::sync::Arc;
use task::Wiring;
use world::{Means, Outputs, Status, World};

/// With a few for each thread, one that is held up leaves its work to the others.
const GROUPS_FOR_A_THREAD: usize = 4;

/// Worlds that each run episodes of one scene. No result depends on the threads.
///
/// Each world has a fixed number of slots for agents. An actor keeps its slot for life. One that
/// finds none free waits, and acts on the first values of its inputs meanwhile.
///
/// ```
/// use sillage::{Options, Simulation, Task, Worlds};
///
/// let scene = "world.size = [9, 9]\nactors.bug = { spec = 'bug.act', count = 3 }";
/// let spec = "input way = [0, 0]\nvar east = 0.0\nBug = move!(way).set(east: way.x).tick.Bug";
/// let bugs = Simulation::from_texts(&[("a.toml", scene), ("bug.act", spec)], &Options::new())?;
/// let mut worlds = Worlds::new(&bugs, &Task::new("bug", &["position"], "east"), 2)?;
/// assert_eq!(worlds.reset(&[1, 2])?.observations.len(), 2 * 3 * 2);
/// assert_eq!(worlds.step(&[0.5; 2 * 3 * 2])?.rewards, [0.5; 2 * 3]);
/// # Ok::<(), sillage::Error>(())
/// ```
pub struct Worlds {
    task: Task,
    wiring: Wiring,
    count: usize,
    slots: usize,
    groups: Vec<Group>,
    pool: Arc<Pool>,
    /// As the last step left them. `None` until a reset, and after a fault.
    alive: Option<Vec<bool>>,
}

/// Worlds that one thread steps in turn. They share their kernels and their working memory.
struct Group {
    worlds: Vec<World>,
    workspace: Workspace,
    numbers: Vec<f64>,
}

/// What a reset or a step gives. Each list goes by world, and the first four then by slot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// A row of numbers for each slot. An agent that has just died has its last, and an empty slot zeros.
    pub observations: Vec<f32>,
    /// An agent is paid in the step in which it dies, and not in that in which it is born.
    pub rewards: Vec<f64>,
    /// The actor that is in each slot or has just died there, or else -1.
    pub ids: Vec<i64>,
    /// Whether the slot's next action counts.
    pub alive: Vec<bool>,
    /// Whether no agent is left, or `run.until` holds.
    pub terminated: Vec<bool>,
    /// Whether the episode has ended at `run.ticks` instead.
    pub truncated: Vec<bool>,
    /// That of the episode.
    pub seeds: Vec<u64>,
    /// How many actors of the kind are without a slot.
    pub left_out: Vec<usize>,
}

impl Worlds {
    /// So many worlds of the scene as `simulation` loaded it, on its threads. A reset must follow.
    pub fn new(simulation: &Simulation, task: &Task, count: usize) -> Result<Self, Error> {
        let wiring = Wiring::new(simulation, task)?;
        let slots = task.slots(simulation, &wiring.kinds);
        let numbers = count
            .saturating_mul(slots)
            .saturating_mul(wiring.observation_width + wiring.action_width);
        if count > limits::WORLDS || !(1..=limits::STEP_NUMBERS).contains(&numbers) {
            let hint = format!(
                "ask for 1 to {} worlds, with at least one agent, and at most {} numbers in all their observations and actions",
                limits::WORLDS,
                limits::STEP_NUMBERS
            );
            return Err(Error::input(
                format!("cannot make {count} worlds of {slots} agents"),
                hint,
            ));
        }
        let pool = simulation.shared_pool();
        let size =
            count.div_ceil(if pool.size() == 1 { 1 } else { GROUPS_FOR_A_THREAD * pool.size() });
        let group = |first: usize| {
            let mut worlds = vec![World::new(simulation.sibling(false)?)];
            for _ in 1..size.min(count - first) {
                worlds.push(World::new(worlds[0].simulation.sibling(true)?));
            }
            Ok(Group { worlds, workspace: Workspace::default(), numbers: Vec::new() })
        };
        let groups =
            pool.map((0..count).step_by(size), group).into_iter().collect::<Result<_, Error>>()?;
        Ok(Self { task: task.clone(), wiring, count, slots, groups, pool, alive: None })
    }

    /// The number of worlds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The slots for agents in each world.
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// What lies side by side in an agent's observation.
    pub fn observed(&self) -> Vec<VarInfo> {
        self.wiring.observed.iter().map(|reading| reading.info().clone()).collect()
    }

    /// What lies side by side in an agent's action.
    pub fn inputs(&self) -> Vec<VarInfo> {
        self.wiring.inputs.iter().map(|input| input.info.clone()).collect()
    }

    /// Begins an episode in each world, with its seed.
    pub fn reset(&mut self, seeds: &[u64]) -> Result<Step, Error> {
        if seeds.len() != self.count {
            let message = format!("there are {} worlds, and {} seeds", self.count, seeds.len());
            return Err(Error::input(message, "give one for each"));
        }
        self.in_each(|place, world, means, out| world.reset(seeds[place], means, out))
    }

    /// Writes the actions, a row for each slot of each world, and runs a step. A wrong action of a
    /// living agent is refused before any world changes.
    ///
    /// A world whose episode has ended takes no action. It begins the next one, with a seed that
    /// follows from its last.
    pub fn step(&mut self, actions: &[f64]) -> Result<Step, Error> {
        self.admit(actions)?;
        let each = self.slots * self.wiring.action_width;
        self.in_each(|place, world, means, out| {
            world.step(&actions[place * each..][..each], means, out)
        })
    }

    /// One of the worlds, to read or to copy.
    pub fn world(&self, place: usize) -> Result<&Simulation, Error> {
        let (group, within) = self.find(place)?;
        Ok(&self.groups[group].worlds[within].simulation)
    }

    /// [Records](Simulation::record) the episode that a world has just begun, until it ends.
    pub fn record(
        &mut self,
        place: usize,
        folder: impl AsRef<Path>,
        force: bool,
    ) -> Result<(), Error> {
        let (group, within) = self.find(place)?;
        self.groups[group].worlds[within].simulation.record(folder, force)
    }

    /// Ends each recording that is still open.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        let mut worlds = self.groups.iter_mut().flat_map(|group| &mut group.worlds);
        worlds.try_for_each(|world| world.simulation.finish_recording())
    }

    fn expect_reset(&self) -> Result<&[bool], Error> {
        self.alive.as_deref().ok_or_else(|| Error::input("no episode is going on", "reset first"))
    }

    fn find(&self, place: usize) -> Result<(usize, usize), Error> {
        self.expect_reset()?;
        if place >= self.count {
            let hint = format!("they go from 0 to {}", self.count - 1);
            return Err(Error::input(format!("there is no world {place}"), hint));
        }
        let size = self.groups[0].worlds.len();
        Ok((place / size, place % size))
    }

    fn admit(&self, actions: &[f64]) -> Result<(), Error> {
        let alive = self.expect_reset()?;
        let width = self.wiring.action_width;
        if actions.len() != alive.len() * width {
            let message =
                format!("the actions have {} numbers, not {}", actions.len(), alive.len() * width);
            let hint =
                format!("give {width} for each of {} slots in {} worlds", self.slots, self.count);
            return Err(Error::input(message, hint));
        }
        let living = || (0..alive.len()).filter(|slot| alive[*slot]);
        let whose = |row| {
            let slot = living().nth(row).unwrap_or(0);
            format!("agent {} in world {}", slot % self.slots, slot / self.slots)
        };
        let mut first = 0;
        for input in &self.wiring.inputs {
            let own = first..first + input.info.width();
            let mut numbers = Vec::with_capacity(alive.len() * own.len());
            living().for_each(|slot| numbers.extend(&actions[slot * width..][own.clone()]));
            input.admit(self.groups[0].worlds[0].simulation.view(), &numbers, whose)?;
            first = own.end;
        }
        Ok(())
    }

    fn in_each(
        &mut self,
        work: impl Fn(usize, &mut World, &mut Means<'_>, &mut Outputs<'_>) -> Result<(), Error> + Sync,
    ) -> Result<Step, Error> {
        let Self { task, wiring, count, slots, groups, pool, alive: last_alive } = self;
        let all = *count * *slots;
        let mut observations = vec![0.0; all * wiring.observation_width];
        let (mut rewards, mut ids, mut alive) = (vec![0.0; all], vec![-1; all], vec![false; all]);
        let mut statuses = vec![Status::default(); *count];
        let by_slot =
            rewards.chunks_mut(*slots).zip(ids.chunks_mut(*slots)).zip(alive.chunks_mut(*slots));
        let by_world =
            observations.chunks_mut(*slots * wiring.observation_width).zip(&mut statuses);
        let outputs =
            by_world.zip(by_slot).map(|((observations, status), ((rewards, ids), alive))| {
                Outputs { observations, rewards, ids, alive, status }
            });
        let mut outputs: Vec<_> = outputs.enumerate().collect();
        let size = groups[0].worlds.len();
        let done = pool.map(groups.iter_mut().zip(outputs.chunks_mut(size)), |(group, outputs)| {
            let Group { worlds, workspace, numbers } = group;
            let mut means = Means { task, wiring, workspace, numbers };
            worlds.iter_mut().zip(outputs).try_for_each(|(world, (place, out))| {
                let done = contained(|| work(*place, world, &mut means, out));
                done.map_err(|error| {
                    error.within(&format!("in world {place} with seed {}", world.seed))
                })
            })
        });
        *last_alive = None;
        done.into_iter().collect::<Result<(), _>>()?;
        *last_alive = Some(alive.clone());
        Ok(Step {
            observations,
            rewards,
            ids,
            alive,
            terminated: statuses.iter().map(|it| it.is_terminated).collect(),
            truncated: statuses.iter().map(|it| it.is_truncated).collect(),
            seeds: statuses.iter().map(|it| it.seed).collect(),
            left_out: statuses.iter().map(|it| it.left_out).collect(),
        })
    }
}

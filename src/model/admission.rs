//! What every new actor goes through, however it comes: an id, first values and a row.

use super::Model;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::base::ranks::Ranks;
use crate::environment::{Body, Environment, Handle};
use crate::lang::Datum;
use crate::scene::Run;

const CHUNK: usize = 2048;

/// A body on its way in, with its kind and the vars that it is given.
pub(super) type Arrival<'a> = (usize, Body, &'a [(usize, Datum)]);

impl Model {
    /// The first of the ids for so many more of each kind, if they are within the limits.
    pub(super) fn reserve_ids(
        &self,
        environment: &mut Environment,
        counts: &[(usize, usize)],
    ) -> Result<u32, Error> {
        let count: usize = counts.iter().map(|(_, count)| count).sum();
        let first = environment.ids_used;
        let now = environment.now;
        let error = if now == 0 && environment.living() == 0 { Error::input } else { Error::fault };
        let replayed =
            counts.iter().find(|it| it.1 > 0 && self.scene.kinds[it.0].replay().is_some());
        if let Some(name) = replayed.map(|(kind, _)| &self.scene.kinds[*kind].name.text) {
            let message =
                format!("at tick {now}, an actor spawns a `{name}`, which replays tracks");
            return Err(error(message, "spawn another kind, which has no `replay`"));
        }
        let most = limits::ACTORS * environment.ranks.count();
        if environment.living() + count > most {
            let message = format!("at tick {now}, there would be more than {most} actors");
            return Err(error(message, "start with fewer, or let births depend on food or room"));
        }
        if first as usize + count > limits::IDS as usize {
            return Err(error(
                format!("at tick {now}, more than {} actors would have been born", limits::IDS),
                "run fewer ticks",
            ));
        }
        let added =
            counts.iter().map(|(kind, count)| environment.populations[*kind].values_of(*count));
        if let Some(message) =
            self.scene.run.overload(environment.values() + added.sum::<u64>(), now)
        {
            return Err(error(message, Run::FEWER_VALUES));
        }
        environment.ids_used += count as u32;
        Ok(first)
    }

    /// Gives bodies their vars, and adds them to their populations. All ranks must call it together.
    pub(super) fn admit(
        &self,
        environment: &mut Environment,
        mut arrivals: Vec<Arrival<'_>>,
        pool: &Pool,
        fail: impl Fn(Diagnostic) -> Error,
    ) -> Result<(), Error> {
        let mut rows: Vec<_> = environment.populations.iter().map(|it| it.ids.len()..).collect();
        let handle = |(kind, ..): &Arrival<'_>| Handle::new(*kind, rows[*kind].next().unwrap_or(0));
        let handles: Vec<_> = arrivals.iter().map(handle).collect();
        if !environment.ranks.is_alone() && rows.iter().any(|rows| rows.start > limits::ACTORS) {
            return Err(environment.overcrowded());
        }
        let vars = environment.reading_voxels(|view| {
            let vars = |index, (_, body, given): &Arrival<'_>| {
                self.vars(body, handles[index], view, given)
            };
            work_on(pool, &arrivals, vars)
        })?;
        let vars = vars.map_err(|(index, error)| {
            environment.ranks.blame(arrivals[index].1.id);
            fail(error)
        })?;
        arrivals.iter_mut().zip(vars).for_each(|((_, body, _), vars)| body.vars = vars);
        for run in arrivals.chunk_by(|first, second| first.0 == second.0) {
            environment.populations[run[0].0].add(run.iter().map(|(_, body, _)| body));
        }
        environment.ranks.next_stage();
        Ok(())
    }
}

/// Maps in parallel over what is in the order of its ids. The error is that of the first to fail.
pub(super) fn each<T: Sync, R: Send>(
    ranks: &Ranks,
    pool: &Pool,
    items: &[T],
    id: impl Fn(&T) -> u32,
    work: impl Fn(usize, &T) -> Result<R, Diagnostic> + Sync,
) -> Result<Vec<R>, Diagnostic> {
    let done = work_on(pool, items, work).map_err(|(index, error)| {
        ranks.blame(id(&items[index]));
        error
    });
    done.inspect(|_| ranks.next_stage())
}

fn work_on<T: Sync, R: Send>(
    pool: &Pool,
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R, Diagnostic> + Sync,
) -> Result<Vec<R>, (usize, Diagnostic)> {
    let chunks = pool.map(items.chunks(CHUNK).enumerate(), |(chunk, items)| {
        let one = |(index, item)| work(index, item).map_err(|error| (index, error));
        (chunk * CHUNK..).zip(items).map(one).collect::<Result<Vec<_>, _>>()
    });
    Ok(chunks.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

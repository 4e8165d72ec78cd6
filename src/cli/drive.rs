//! What `run`, `resume` and `fork` share: progress, signals, the picture and the report.

use super::output::{Output, Status, progress_bar, quoted};
use super::profile::Reading;
use super::report::{Breach, Report};
use super::signals::{self, GLANCE, Signals};
use super::trace::Tracer;
use crate::base::diagnostic::Error;
use crate::record::{RunObserver, Session};
use crate::runtime::Simulation;
use crate::show::RunPicture;
use indicatif::ProgressBar;
use serde_json::json;
use std::time::{Duration, Instant};

/// How long a run may take to stop before it says that it is doing so.
const SILENCE: Duration = Duration::from_millis(500);

pub enum Start<'a> {
    /// With what gives the command that runs so many ticks of a seed again.
    Anew(Option<Tracer>, &'a dyn Fn(u64, u64) -> String),
    FromCheckpoint,
}

struct Observers<'a> {
    output: &'a Output,
    tracer: Option<Tracer>,
    run_picture: Option<RunPicture>,
    bar: ProgressBar,
}

impl Observers<'_> {
    fn trace(&mut self, simulation: &Simulation) {
        if let Some(lines) = self.tracer.as_mut().and_then(|it| it.before_tick(simulation)) {
            self.bar.suspend(|| self.output.aside(&lines));
        }
    }
}

impl RunObserver for Observers<'_> {
    fn watch(&mut self, simulation: &Simulation) {
        self.trace(simulation);
        self.run_picture.iter_mut().for_each(|run_picture| run_picture.watch(simulation));
        self.bar.inc(1);
    }

    fn extra_state(&self) -> Vec<u8> {
        self.run_picture.as_ref().map(RunPicture::save).unwrap_or_default()
    }
}

pub fn drive(mut session: Session, start: Start<'_>, output: &Output) -> Result<Status, Error> {
    let of_wind = session.simulation.wind_warnings();
    session.warnings.iter().chain(&of_wind).for_each(|problem| output.warning(problem));
    let signals = Signals::catch();
    session.simulation.stop_on(signals.has_come.clone());
    let simulation = &session.simulation;
    let first = simulation.now();
    let (tracer, replay, resumed_from) = match start {
        Start::Anew(tracer, replay) => (tracer, Some(replay), None),
        Start::FromCheckpoint => (None, None, Some(first)),
    };
    let mut observers = Observers {
        output,
        tracer,
        run_picture: session
            .has_picture
            .then(|| RunPicture::begin(simulation, &session.extra_state)),
        bar: match simulation.ranks().is_leader() {
            true => progress_bar("tick", first, first + simulation.ticks_left()),
            false => ProgressBar::hidden(),
        },
    };
    stand_by(&signals, &session, observers.bar.clone(), output.clone());
    observers.trace(simulation);
    let set_up = Reading::of(&session);
    let ran = session.run(&mut observers);
    observers.bar.finish_and_clear();
    session.simulation.wind_warnings()[of_wind.len()..].iter().for_each(|it| output.warning(it));
    session.simulation.late_warnings().iter().for_each(|it| output.warning(it));
    if ran.as_ref().err().is_some_and(|error| session.simulation.outgrown() == Some(error)) {
        output.aside(&format!(
            "Stopped with a checkpoint. To go on, raise the bound: sillage fork {} --set KEY=VALUE",
            quoted(&session.folder().display().to_string())
        ));
    }
    let breaches = replay.map_or(Vec::new(), |replay| Breach::all(&session.simulation, replay));
    breaches.iter().for_each(|breach| output.complain(&breach.error));
    ran?;
    observers.tracer.iter().flat_map(Tracer::complaint).for_each(|it| output.warning(&it));

    let mut report = Report::new(&session, resumed_from, breaches);
    if report.interrupted {
        output.result(&report, &stopped(session.simulation.now(), &report.folder));
        // The signal may have come to another rank alone.
        return Ok(signals.status().unwrap_or(Status::Terminated));
    }
    let recorded = Reading::of(&session);
    if let Some(run_picture) = observers.run_picture {
        draw(run_picture, &session, output)?;
    }
    report.add_the_rest_of_the_time(set_up, recorded, Reading::of(&session));
    report.warnings.iter().for_each(|problem| output.warning(problem));
    output.result(&report, &report.in_words());
    // The run is whole, but whoever pressed Ctrl-C wants no next one.
    let status = if report.has_breaches() { Status::Failed } else { Status::Done };
    Ok(signals.status().filter(|it| *it == Status::Interrupted).unwrap_or(status))
}

fn draw(run_picture: RunPicture, session: &Session, output: &Output) -> Result<(), Error> {
    let excerpt = session.simulation.excerpt()?;
    if !session.simulation.ranks().is_leader() {
        return Ok(());
    }
    if excerpt.as_ref().is_some_and(|(_, has_voxels)| !has_voxels) {
        output.note(
            "The picture leaves out the scents and the layers, which are too large for one rank.",
        );
    }
    let shown = excerpt.as_ref().map_or(&session.simulation, |(excerpt, _)| excerpt);
    session.keep_picture(|path| run_picture.draw(shown, path))
}

/// The stop flag breaks off the actors' turn. This sees to a tick that is long in another phase.
fn stand_by(signals: &Signals, session: &Session, bar: ProgressBar, output: Output) {
    let emergency_stop = session.emergency_stop();
    let folder = session.folder().display().to_string();
    signals.on_first(move |status| {
        let since = Instant::now();
        std::thread::sleep(SILENCE);
        bar.finish_and_clear();
        output.note("Stopping. Press Ctrl-C to end at once, and lose what is not saved.");
        loop {
            emergency_stop.give_up(since.elapsed(), |tick| {
                let data = json!({ "ticks": tick, "interrupted": true, "folder": folder });
                output.result(&data, &stopped(tick, &folder));
                signals::exit(status)
            });
            std::thread::sleep(GLANCE);
        }
    });
}

fn stopped(tick: u64, folder: &str) -> String {
    format!("Stopped at tick {tick}, which is saved. Go on with: sillage resume {}", quoted(folder))
}

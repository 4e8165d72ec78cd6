//! What `run`, `resume` and `fork` share: progress, signals, the picture and the report.

use super::output::{Output, Status, progress_bar, quoted};
use super::profile::Reading;
use super::report::Report;
use super::signals::{self, GLANCE, Signals};
use super::trace::Tracer;
use crate::diagnostic::Error;
use crate::record::{Onlooker, Session};
use crate::runtime::Simulation;
use crate::show::Portrait;
use indicatif::ProgressBar;
use serde_json::json;
use std::time::{Duration, Instant};

/// How long a run may take to stop before it says that it is doing so.
const SILENCE: Duration = Duration::from_millis(500);

pub enum Start {
    Anew(Option<Tracer>),
    FromCheckpoint,
}

struct Audience<'a> {
    output: &'a Output,
    tracer: Option<Tracer>,
    portrait: Option<Portrait>,
    bar: ProgressBar,
}

impl Audience<'_> {
    fn trace(&mut self, simulation: &Simulation) {
        if let Some(lines) = self.tracer.as_mut().and_then(|it| it.before_tick(simulation)) {
            self.bar.suspend(|| self.output.aside(&lines));
        }
    }
}

impl Onlooker for Audience<'_> {
    fn watch(&mut self, simulation: &Simulation) {
        self.trace(simulation);
        self.portrait.iter_mut().for_each(|portrait| portrait.watch(simulation));
        self.bar.inc(1);
    }

    fn keepsake(&self) -> Vec<u8> {
        self.portrait.as_ref().map(Portrait::save).unwrap_or_default()
    }
}

pub fn drive(mut session: Session, start: Start, output: &Output) -> Result<Status, Error> {
    session.warnings.iter().for_each(|problem| output.warning(problem));
    let signals = Signals::catch();
    session.simulation.brake.lever = signals.has_come.clone();
    let simulation = &session.simulation;
    let first = simulation.now();
    let (tracer, resumed_from) = match start {
        Start::Anew(tracer) => (tracer, None),
        Start::FromCheckpoint => (None, Some(first)),
    };
    let mut audience = Audience {
        output,
        tracer,
        portrait: session.has_picture.then(|| Portrait::begin(simulation, &session.keepsake)),
        bar: progress_bar("tick", first, first + simulation.ticks_left()),
    };
    stand_by(&signals, &session, audience.bar.clone(), output.clone());
    audience.trace(simulation);
    let set_up = Reading::of(&session);
    let ran = session.run(&mut audience);
    audience.bar.finish_and_clear();
    if ran.as_ref().err().is_some_and(|error| session.simulation.outgrown.as_ref() == Some(error)) {
        output.aside(&format!(
            "Stopped with a checkpoint. To go on, raise the bound: sillage fork {} --set KEY=VALUE",
            quoted(&session.folder().display().to_string())
        ));
    }
    ran?;
    audience.tracer.iter().flat_map(Tracer::complaint).for_each(|it| output.warning(&it));

    let mut report = Report::new(&session, resumed_from);
    if report.interrupted {
        output.result(&report, &stopped(session.simulation.now(), &report.folder));
        return Ok(signals.status().expect("only a signal stops a run early"));
    }
    let recorded = Reading::of(&session);
    if let Some(portrait) = audience.portrait {
        session.keep_picture(|path| portrait.draw(&session.simulation, path))?;
    }
    report.add_the_rest_of_the_time(set_up, recorded, Reading::of(&session));
    report.warnings.iter().for_each(|problem| output.warning(problem));
    output.result(&report, &report.in_words());
    // The run is whole, but whoever pressed Ctrl-C wants no next one.
    Ok(signals.status().filter(|it| *it == Status::Interrupted).unwrap_or(Status::Done))
}

/// The brake breaks off the actors' turn. This sees to a tick that is long in another phase.
fn stand_by(signals: &Signals, session: &Session, bar: ProgressBar, output: Output) {
    let lifeline = session.lifeline();
    let folder = session.folder().display().to_string();
    signals.on_first(move |status| {
        let since = Instant::now();
        std::thread::sleep(SILENCE);
        bar.finish_and_clear();
        output.note("Stopping. Press Ctrl-C to end at once, and lose what is not saved.");
        loop {
            lifeline.give_up(since.elapsed(), |tick| {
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

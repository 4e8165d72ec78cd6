//! What `run`, `resume` and `fork` share: progress, signals, the picture and the report.

use super::output::{Output, Status, progress_bar, quoted};
use super::report::Report;
use super::trace::Tracer;
use crate::diagnostic::Error;
use crate::record::{Onlooker, Session};
use crate::runtime::Simulation;
use crate::show::Portrait;
use indicatif::ProgressBar;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub enum Start {
    Anew(Option<Tracer>),
    FromCheckpoint,
}

struct Audience<'a> {
    output: &'a Output,
    tracer: Option<Tracer>,
    portrait: Option<Portrait>,
    bar: ProgressBar,
    /// The last signal to arrive, or 0.
    signal: Arc<AtomicUsize>,
}

impl Audience<'_> {
    fn trace(&mut self, simulation: &Simulation) {
        if let Some(lines) = self.tracer.as_mut().and_then(|it| it.before_tick(simulation)) {
            self.bar.suspend(|| self.output.aside(&lines));
        }
    }
}

impl Onlooker for Audience<'_> {
    fn watch(&mut self, simulation: &Simulation) -> bool {
        self.trace(simulation);
        self.portrait.iter_mut().for_each(|portrait| portrait.watch(simulation));
        self.bar.inc(1);
        self.signal.load(Relaxed) == 0
    }

    fn keepsake(&self) -> Vec<u8> {
        self.portrait.as_ref().map(Portrait::save).unwrap_or_default()
    }
}

pub fn drive(mut session: Session, start: Start, output: &Output) -> Result<Status, Error> {
    session.warnings.iter().for_each(|problem| output.warning(problem));
    let (simulation, picture) = (&session.simulation, session.picture());
    let first = simulation.now();
    let (tracer, resumed_from) = match start {
        Start::Anew(tracer) => (tracer, None),
        Start::FromCheckpoint => (None, Some(first)),
    };
    let mut audience = Audience {
        output,
        tracer,
        portrait: picture.as_ref().map(|_| Portrait::begin(simulation, &session.keepsake)),
        bar: progress_bar("tick", first, first + simulation.ticks_left()),
        signal: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, audience.signal.clone(), signal as usize)
            .expect("these two can be caught");
    }
    audience.trace(simulation);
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

    let (simulation, folder) = (&session.simulation, session.folder().display().to_string());
    let report = Report::new(simulation, folder, resumed_from);
    if report.interrupted {
        let words = format!(
            "Stopped at tick {}, with a checkpoint. Go on with: sillage resume {}",
            simulation.now(),
            quoted(&report.folder)
        );
        output.result(&report, &words);
        let is_by_keyboard = audience.signal.load(Relaxed) == SIGINT as usize;
        return Ok(if is_by_keyboard { Status::Interrupted } else { Status::Terminated });
    }
    if let Some((portrait, path)) = audience.portrait.zip(picture) {
        portrait.draw(simulation, &path)?;
    }
    report.warnings.iter().for_each(|problem| output.warning(problem));
    output.result(&report, &report.in_words());
    Ok(Status::Done)
}

//! Which ticks of a run become the frames of a film or an export.

use super::Playhead;
use super::moment::Moment;
use super::playhead::Source;
use crate::base::diagnostic::Error;
use crate::base::limits;

/// What was asked for.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub from: Option<u64>,
    pub to: Option<u64>,
    pub every: Option<u64>,
}

/// Ticks that are `every` apart, but for the last, and for those that a folder lacks.
#[derive(Clone)]
pub struct Frames {
    /// In order. There is at least one.
    pub ticks: Vec<u64>,
    pub every: u64,
}

impl Selection {
    /// The first tick and the last of those that can be shown.
    pub fn ends(self, playhead: &mut Playhead) -> Result<(u64, u64), Error> {
        let (from, to) = self.bounds(playhead)?;
        match playhead.at_or_after(from).zip(playhead.at_or_before(to)) {
            Some((first, last)) if first <= last => Ok((first, last)),
            _ => {
                let nearest = [playhead.at_or_before(from), playhead.at_or_after(to)];
                Err(not_recorded("no actors", from, to, nearest))
            }
        }
    }

    /// As they were asked for, within the run.
    fn bounds(self, playhead: &mut Playhead) -> Result<(u64, u64), Error> {
        let from = self.from.unwrap_or(0);
        let to = self.to.unwrap_or(playhead.last());
        if from.max(to) > playhead.last() {
            return Err(beyond_the_end(from.max(to), playhead));
        }
        if from > to {
            return Err(Error::input(format!("tick {from} comes after tick {to}"), "swap them"));
        }
        playhead.find_end(to)?;
        if from > playhead.last() {
            return Err(beyond_the_end(from, playhead));
        }
        Ok((from, to.min(playhead.last())))
    }

    /// Unless an interval was asked for, there are about `usual` frames at most after the first.
    pub fn frames(self, playhead: &mut Playhead, usual: u64) -> Result<Frames, Error> {
        let (first, last) = self.ends(playhead)?;
        let spacing = playhead.spacing();
        let start = first.next_multiple_of(spacing).min(last);
        let steps = (last - start).div_ceil(spacing);
        let least = steps.div_ceil(usual.max(1)).max(1);
        // With an interval that divides the stretch, the last frame is as far on as any other.
        let neat = (least..2 * least).take(1000).find(|every| steps % every == 0);
        let asked = self.every.map(|every| every.div_ceil(spacing));
        let every = spacing * asked.or(neat).unwrap_or(least);
        let count = (last - start).div_ceil(every) + 1 + u64::from(first < start);
        if count > limits::FRAMES {
            let message = format!("{count} frames are over the limit of {}", limits::FRAMES);
            return Err(Error::input(message, "raise --every, or narrow --from and --to"));
        }
        let between = (start..last).step_by(every as usize);
        let between = between.filter_map(|tick| playhead.at_or_after(tick));
        let mut ticks: Vec<_> = [first].into_iter().chain(between).chain([last]).collect();
        ticks.dedup();
        Ok(Frames { ticks, every })
    }

    /// Goes to the last of the ticks, for what shows these scents there and no actor.
    pub fn wind_for_scents(self, playhead: &mut Playhead, scents: &[usize]) -> Result<(), Error> {
        let (from, to) = self.bounds(playhead)?;
        let Source::Playback(playback) = &mut playhead.source else {
            return playhead.seek(to).and_then(|()| playhead.confirm());
        };
        let known = playback.ticks_with(scents);
        let (earlier, later) = known.split_at(known.partition_point(|tick| *tick <= to));
        match earlier.last() {
            Some(tick) if *tick >= from => playback.load(*tick),
            before => {
                let what = if scents.is_empty() { "nothing" } else { "no scent" };
                Err(not_recorded(what, from, to, [before, later.first()].map(Option::<&_>::copied)))
            }
        }
    }
}

impl Frames {
    pub fn count(&self) -> usize {
        self.ticks.len()
    }

    pub fn first(&self) -> u64 {
        self.ticks[0]
    }

    pub fn last(&self) -> u64 {
        self.ticks[self.count() - 1]
    }

    /// When a frame comes, in intervals from the first.
    pub fn time(&self, frame: usize) -> f64 {
        (self.ticks[frame] - self.first()) as f64 / self.every as f64
    }

    /// Keeps the first, the last, and enough evenly between them to make `count`.
    pub fn thin(&mut self, count: usize) {
        let gaps = count.max(2) - 1;
        let last = self.count() - 1;
        self.ticks = (0..=gaps).map(|at| self.ticks[(at * last + gaps / 2) / gaps]).collect();
        self.ticks.dedup();
    }

    /// Shows `visit` every tick that there is from the first to the last, with the frame's number if
    /// it is one.
    pub fn walk(
        &self,
        playhead: &mut Playhead,
        mut visit: impl FnMut(&Moment<'_>, Option<usize>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        playhead.seek(self.first())?;
        loop {
            visit(&playhead.moment(), self.ticks.binary_search(&playhead.now()).ok())?;
            if playhead.now() >= self.last() {
                return playhead.confirm();
            }
            playhead.step()?;
        }
    }

    pub fn each(
        &self,
        playhead: &mut Playhead,
        mut visit: impl FnMut(&Moment<'_>, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.walk(playhead, |moment, frame| frame.map_or(Ok(()), |frame| visit(moment, frame)))
    }
}

fn beyond_the_end(tick: u64, playhead: &Playhead) -> Error {
    let hint = format!("the run ends at tick {}", playhead.last());
    Error::input(format!("there is no tick {tick}"), hint)
}

/// `nearest` are the ticks before and after those at which it was recorded.
fn not_recorded(what: &str, from: u64, to: u64, nearest: [Option<u64>; 2]) -> Error {
    let ticks =
        if from == to { format!("at tick {to}") } else { format!("from tick {from} to {to}") };
    let hint = match nearest {
        [Some(before), Some(after)] => format!("the nearest ticks are {before} and {after}"),
        [Some(only), None] | [None, Some(only)] => format!("the nearest tick is {only}"),
        [None, None] => "use the version of Sillage that manifest.json names".into(),
    };
    Error::input(format!("the run recorded {what} {ticks}"), hint)
}

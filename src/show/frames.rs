//! Which ticks of a run become the frames of a film or an export.

use super::Playhead;
use crate::diagnostic::Error;
use crate::limits;
use crate::runtime::Simulation;

/// What was asked for.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    pub from: Option<u64>,
    pub to: Option<u64>,
    pub every: Option<u64>,
}

/// Evenly spaced ticks.
#[derive(Clone, Copy)]
pub struct Frames {
    pub first: u64,
    pub every: u64,
    pub count: u64,
}

impl Selection {
    /// The first tick and the last.
    pub fn ends(self, playhead: &Playhead) -> Result<(u64, u64), Error> {
        let (first, last) = (self.from.unwrap_or(0), self.to.unwrap_or(playhead.last()));
        if first.max(last) > playhead.last() {
            return Err(beyond_the_end(first.max(last), playhead));
        }
        if first > last {
            return Err(Error::input(format!("tick {first} comes after tick {last}"), "swap them"));
        }
        Ok((first, last))
    }

    /// Unless an interval was asked for, there are at most `usual` frames after the first.
    pub fn frames(self, playhead: &Playhead, usual: u64) -> Result<Frames, Error> {
        let (first, last) = self.ends(playhead)?;
        let least = (last - first).div_ceil(usual.max(1)).max(1);
        // An interval that divides the stretch keeps its last tick.
        let neat = (least..2 * least).take(1000).find(|every| (last - first) % every == 0);
        let every = self.every.or(neat).unwrap_or(least);
        let count = (last - first) / every + 1;
        if count > limits::FRAMES {
            let message = format!("{count} frames are over the limit of {}", limits::FRAMES);
            return Err(Error::input(message, "raise --every, or narrow --from and --to"));
        }
        Ok(Frames { first, every, count })
    }

    /// Goes to the last of the ticks, for what shows only one.
    pub fn wind(self, playhead: &mut Playhead) -> Result<(), Error> {
        let last = self.ends(playhead)?.1;
        playhead.seek(last)?;
        match self.to {
            Some(asked) if asked > playhead.now() => Err(beyond_the_end(asked, playhead)),
            _ => Ok(()),
        }
    }
}

impl Frames {
    pub fn last(self) -> u64 {
        self.first + (self.count - 1) * self.every
    }

    /// Shows `visit` every tick from the first to the last, with the frame's number if it is one.
    /// Gives the number of frames, which is lower if `run.until` ends the run.
    pub fn walk(
        self,
        playhead: &mut Playhead,
        mut visit: impl FnMut(&Simulation, Option<u64>) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        playhead.seek(self.first)?;
        if playhead.now() < self.first {
            return Err(beyond_the_end(self.first, playhead));
        }
        loop {
            let ticks = playhead.now() - self.first;
            let frame = ticks / self.every;
            visit(&playhead.simulation, ticks.is_multiple_of(self.every).then_some(frame))?;
            if playhead.now() >= self.last().min(playhead.last()) {
                return Ok(frame + 1);
            }
            playhead.step()?;
        }
    }

    pub fn each(
        self,
        playhead: &mut Playhead,
        mut visit: impl FnMut(&Simulation, u64) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        self.walk(playhead, |simulation, frame| {
            frame.map_or(Ok(()), |frame| visit(simulation, frame))
        })
    }
}

fn beyond_the_end(tick: u64, playhead: &Playhead) -> Error {
    let hint = format!("the run ends at tick {}", playhead.last());
    Error::input(format!("there is no tick {tick}"), hint)
}

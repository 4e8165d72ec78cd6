//! When the rows of a table of tracks hold, and which way each track goes at one such moment.

use super::references::{Name, name_in};
use super::start_table::StartTable;
use super::track_columns::CLOCKS;
use crate::base::diagnostic::Diagnostic;
use crate::import::csv::Row;
use crate::scene::Tracking;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// Frames or seconds that are this close are the same: the rest is rounding.
pub(super) const SAME_MOMENT: f64 = 1e-6;

/// The column `frame` or `time`.
#[derive(Clone, Copy)]
pub(super) struct ClockColumn {
    pub name: &'static str,
    pub column: usize,
}

/// How a track goes from its row before the start to its row after, in the file's units.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub way: DVec3,
    /// If the scene asks for it.
    pub velocity: Option<DVec3>,
}

#[derive(Default)]
pub(super) struct Courses {
    ids: usize,
    by_id: FxHashMap<Name, Course>,
}

impl Courses {
    pub fn of(&self, row: &Row<'_>) -> Result<Option<Course>, Diagnostic> {
        if self.by_id.is_empty() {
            return Ok(None);
        }
        Ok(self.by_id.get(&name_in(row, self.ids)?).copied())
    }
}

impl ClockColumn {
    pub fn read(self, row: &Row<'_>) -> Result<f64, Diagnostic> {
        let moment = row.number(self.column)?;
        if self.name == "frame" && moment.fract() != 0.0 {
            return Err(row.error(
                self.column,
                format!("the frame {moment} is not a whole number"),
                "a column of seconds is `time` in `columns`, and their numbers count from 0",
            ));
        }
        Ok(moment)
    }
}

impl StartTable<'_> {
    /// The one that the scene's `frame` or `time` needs, or else either.
    pub fn clock(&self, tracking: &Tracking) -> Result<Option<ClockColumn>, Diagnostic> {
        let find = |name| Some(ClockColumn { name, column: self.columns.of(name)? });
        let Some((name, _, span)) = tracking.start else {
            return Ok(CLOCKS.into_iter().find_map(find));
        };
        let hint = format!("say which it is, with `{name} = …` in `columns`");
        let lacking = || Diagnostic::new(span, format!("no column is read as the `{name}`"), hint);
        find(name).map(Some).ok_or_else(lacking)
    }

    pub fn ids_and_clock(&self, tracking: &Tracking) -> Result<(usize, ClockColumn), Diagnostic> {
        let lacking = |what: &str| {
            let hint =
                r#"name it in `columns`, as in `{ id = "ID", frame = "Frame", x = "x", y = "y" }`"#;
            Diagnostic::new(tracking.span, format!("no column is read as the {what}"), hint)
        };
        let ids = self.columns.of("id").ok_or_else(|| lacking("`id`"))?;
        Ok((ids, self.clock(tracking)?.ok_or_else(|| lacking("`frame` or the `time`"))?))
    }

    /// The clock's units in a second.
    pub fn rate(&self, tracking: &Tracking, clock: ClockColumn) -> Result<f64, Diagnostic> {
        match (clock.name, tracking.frame_rate) {
            ("time", None) => Ok(1.0),
            ("time", Some((_, span))) => Err(Diagnostic::new(
                span,
                "a `time` is in seconds, so it has no frame rate",
                "remove this; or read that column as the `frame`",
            )),
            (_, Some((rate, _))) => Ok(rate),
            (_, None) => stated_frame_rate(self.csv_table.preamble()).ok_or_else(|| {
                let message = "the file does not say how many frames there are in a second";
                Diagnostic::new(tracking.span, message, "give that, as in `frame_rate = 25`")
            }),
        }
    }

    /// Of the tracks that have more than one row.
    pub fn courses(&self) -> Result<Courses, Diagnostic> {
        let Some(tracking) = self.tracking else { return Ok(Courses::default()) };
        let (ids, clock) = match self.ids_and_clock(tracking) {
            Err(_) if !tracking.is_moving => return Ok(Courses::default()),
            found => found?,
        };
        let rate = tracking.is_moving.then(|| self.rate(tracking, clock)).transpose()?;
        let Some((_, start, _)) = tracking.start else { return Ok(Courses::default()) };
        // For each id, the nearest row before the start, the one at it, and the nearest after.
        let mut nearest = FxHashMap::<Name, [Option<(f64, DVec3)>; 3]>::default();
        for row in self.rows_of_all_moments() {
            let row = row?;
            let since = clock.read(&row)? - start;
            let side = usize::from(since >= -SAME_MOMENT) + usize::from(since > SAME_MOMENT);
            let known = &mut nearest.entry(name_in(&row, ids)?).or_default()[side];
            if !row.is_missing(ids) && known.is_none_or(|(other, _)| since.abs() < other.abs()) {
                *known = Some((since, self.columns.vector(&row, "")?.unwrap_or_default()));
            }
        }
        let course = |(id, [before, at, after]): (Name, [Option<(f64, DVec3)>; 3])| {
            let ((first, from), (last, to)) = before.or(at).zip(after.or(at))?;
            let way = self.shortest(tracking, from, to);
            let velocity = rate.map(|rate| way * rate / (last - first));
            (first < last).then_some((id, Course { way, velocity }))
        };
        Ok(Courses { ids, by_id: nearest.into_iter().filter_map(course).collect() })
    }

    /// In the file's units, and the short way round a wrapped world.
    fn shortest(&self, tracking: &Tracking, from: DVec3, to: DVec3) -> DVec3 {
        let world = &self.model.scene.world;
        let [from, to] = [from, to].map(|point| world.wrap(tracking.place(point)));
        world.offset(from, to) / tracking.scale
    }

    /// Refuses a table with several moments, unless the scene names one that has rows.
    pub fn expect_one_moment(&self, tracking: &Tracking) -> Result<(), Diagnostic> {
        let Some(clock @ ClockColumn { name, .. }) = self.clock(tracking)? else { return Ok(()) };
        let wanted = tracking.start.map_or(0.0, |(_, wanted, _)| wanted);
        let [mut first, mut last, mut nearest] = [f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY];
        for row in self.rows_of_all_moments() {
            let moment = clock.read(&row?)?;
            (first, last) = (first.min(moment), last.max(moment));
            nearest =
                if (moment - wanted).abs() < (nearest - wanted).abs() { moment } else { nearest };
        }
        match tracking.start {
            _ if first > last => Err(self.no_rows(tracking)),
            Some((.., span)) if (nearest - wanted).abs() > SAME_MOMENT => Err(Diagnostic::new(
                span,
                format!("no row has the {name} {wanted}"),
                format!("the {name}s run from {first} to {last}, and the nearest is {nearest}"),
            )),
            None if first < last => Err(Diagnostic::new(
                tracking.span,
                format!("this table has the {name}s {first} to {last}"),
                format!(
                    "say which to start from, as in `{name} = {first}`; or write `replay` for \
                     `from`, and the actors follow their tracks"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn no_rows(&self, tracking: &Tracking) -> Diagnostic {
        let message = "the file has no row with a position for this kind";
        Diagnostic::new(tracking.span, message, "check `columns`, and the rows' `kind`")
    }
}

/// The number in a comment above the rows such as `# framerate: 25 fps`, which PeTrack writes.
fn stated_frame_rate(preamble: &str) -> Option<f64> {
    preamble.lines().find_map(|line| {
        let (key, rest) = line.trim_start_matches(['#', ' ', '\t']).split_once([':', '='])?;
        let key = key.to_ascii_lowercase().replace([' ', '_'], "");
        let rest = rest.trim_end_matches([',', ';', '\t']).trim().to_ascii_lowercase();
        let number = rest.strip_suffix("fps").or(rest.strip_suffix("hz")).unwrap_or(&rest);
        let rate = number.trim().parse::<f64>().ok().filter(|it| it.is_normal() && *it > 0.0);
        rate.filter(|_| key == "framerate" || key == "fps")
    })
}

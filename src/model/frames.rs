//! When the rows of a table of tracks hold.

use super::start_table::StartTable;
use super::track_columns::CLOCKS;
use crate::base::diagnostic::Diagnostic;
use crate::import::csv::Row;
use crate::scene::Tracking;

/// Frames or seconds that are this close are the same: the rest is rounding.
pub(super) const SAME_MOMENT: f64 = 1e-6;

/// The column `frame` or `time`.
#[derive(Clone, Copy)]
pub(super) struct ClockColumn {
    pub name: &'static str,
    pub column: usize,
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
pub(super) fn stated_frame_rate(preamble: &str) -> Option<f64> {
    preamble.lines().find_map(|line| {
        let (key, rest) = line.trim_start_matches(['#', ' ', '\t']).split_once([':', '='])?;
        let key = key.to_ascii_lowercase().replace([' ', '_'], "");
        let rest = rest.trim_end_matches([',', ';', '\t']).trim().to_ascii_lowercase();
        let number = rest.strip_suffix("fps").or(rest.strip_suffix("hz")).unwrap_or(&rest);
        let rate = number.trim().parse::<f64>().ok().filter(|it| it.is_normal() && *it > 0.0);
        rate.filter(|_| key == "framerate" || key == "fps")
    })
}

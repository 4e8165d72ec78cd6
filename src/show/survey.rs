//! A survey map as a picture: its streets, its routes, and the landmarks round each crossing.

use super::Bitmap;
use crate::atlas::{Atlas, Crossing, Plot, Quarters, Step, Survey};
use crate::base::limits;
use glam::IVec2;
use std::collections::BTreeMap;

const PAPER: [u8; 3] = [246, 243, 235];
const STREET: [u8; 3] = [205, 202, 195];
const INK: [u8; 3] = [40, 44, 56];
const LAST_ROUTE: [u8; 3] = [213, 94, 0];
const EARLIER_ROUTE: [u8; 3] = [86, 150, 210];
/// Pixels in a unit of the layout, unless the picture would then be too large.
const UNIT: i32 = 80;

struct Sheet {
    bitmap: Bitmap,
    plots: BTreeMap<u32, Plot>,
    /// The layout's point at the top left.
    corner: IVec2,
    unit: i32,
}

pub fn survey_map(atlas: &Atlas) -> Bitmap {
    let plots = Survey::new(atlas, atlas.crossings().iter()).lay_out();
    let places = || plots.values().map(|plot| plot.at);
    let low = places().reduce(IVec2::min).unwrap_or_default() - 1;
    let high = places().reduce(IVec2::max).unwrap_or_default() + 1;
    let unit = (limits::MAP_PIXELS / (high - low).max_element()).clamp(1, UNIT);
    let bitmap = Bitmap::blank((high - low) * unit, PAPER);
    let mut sheet = Sheet { bitmap, plots, corner: IVec2::new(low.x, high.y), unit };
    atlas.routes().iter().for_each(|route| sheet.route(route, unit / 8, STREET));
    atlas.crossings().iter().for_each(|crossing| sheet.landmarks(crossing));
    for (index, route) in atlas.routes().iter().enumerate() {
        let is_last = index + 1 == atlas.routes().len();
        let (radius, colour) = if is_last { (2, LAST_ROUTE) } else { (4, EARLIER_ROUTE) };
        sheet.route(route, radius * unit / UNIT, colour);
    }
    for crossing in atlas.crossings() {
        let centre = sheet.centre(&sheet.plots[&crossing.number]);
        sheet.bitmap.disc(centre, unit / 6, INK);
        sheet.bitmap.number(centre, crossing.number, unit / 26, PAPER);
    }
    sheet.bitmap
}

/// On the page, y runs down.
fn on_page(way: IVec2) -> IVec2 {
    IVec2::new(way.x, -way.y)
}

impl Sheet {
    fn centre(&self, plot: &Plot) -> IVec2 {
        on_page(plot.at - self.corner) * self.unit
    }

    /// It starts at a dot, a little before its first crossing.
    fn route(&mut self, route: &[Step], radius: i32, colour: [u8; 3]) {
        let mut last = None;
        for (index, step) in route.iter().enumerate() {
            let Some(plot) = self.plots.get(&step.crossing) else {
                last = None;
                continue;
            };
            let centre = self.centre(plot);
            if index == 0 {
                let start = centre - on_page(plot.toward(step.facing)) * self.unit * 4 / 5;
                self.bitmap.disc(start, self.unit / 11, colour);
                last = Some(start);
            }
            self.bitmap.line(last.unwrap_or(centre), centre, radius, colour);
            last = Some(centre);
        }
    }

    /// Those of its first view, each on the corner where it stands.
    fn landmarks(&mut self, crossing: &Crossing) {
        let (plot, Some((facing, view))) = (self.plots[&crossing.number], crossing.views.first())
        else {
            return;
        };
        let [ahead, left] = [0, 1].map(|turn| on_page(plot.toward(*facing + Quarters::new(turn))));
        let side = self.unit * 7 / 10;
        let out = self.unit / 2;
        let corners = [left - ahead, left + ahead, ahead - left, -ahead - left];
        for (part, corner) in view.parts.iter().zip(corners) {
            let size = IVec2::new(part.width.into(), part.height() as i32);
            let low = self.centre(&plot) + corner * out - side / 2;
            self.bitmap.fill(low, IVec2::splat(side), |at| {
                let at = at * size / side;
                part.colours.get(at.y as usize * size.x as usize + at.x as usize).copied()
            });
        }
    }
}

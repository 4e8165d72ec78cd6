//! Lines through a shape, and the stretches of them that lie inside it.

use glam::DVec3;

/// A stretch of a probe, from one distance to another. It has no length where a sheet is crossed.
pub type Span = (f64, f64);

/// The line `origin + t * direction`, where `t` counts voxels in any frame.
#[derive(Clone, Copy)]
pub struct Probe {
    pub origin: DVec3,
    pub direction: DVec3,
    /// Spans need only be right from a voxel before the origin to a voxel past this.
    pub length: i32,
}

impl Probe {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + distance * self.direction
    }

    /// The pieces of `span` in each voxel whose middle is in the span and passes a test.
    pub fn pieces(&self, span: Span, keep: impl Fn(f64) -> bool) -> impl Iterator<Item = Span> {
        let middles = (-1..=self.length).map(|step| f64::from(step) + 0.5);
        let kept =
            middles.filter(move |middle| (span.0..=span.1).contains(middle) && keep(*middle));
        kept.filter_map(move |middle| overlap(span, (middle - 0.5, middle + 0.5)))
    }
}

pub fn overlap(first: Span, second: Span) -> Option<Span> {
    Some((first.0.max(second.0), first.1.min(second.1))).filter(|(start, end)| start <= end)
}

/// Takes `cut` out of each span.
pub fn subtract(spans: &mut Vec<Span>, cut: Span) {
    for index in (0..spans.len()).rev() {
        let span = spans[index];
        if overlap(span, cut).is_some() {
            spans.swap_remove(index);
            spans.extend(
                [(span.0, cut.0), (cut.1, span.1)].into_iter().filter(|(start, end)| start < end),
            );
        }
    }
}

/// Joins spans that touch.
pub fn merge(spans: &mut Vec<Span>) {
    spans.sort_by(|first, second| first.0.total_cmp(&second.0));
    spans.dedup_by(|later, earlier| {
        let touching = later.0 <= earlier.1;
        if touching {
            earlier.1 = earlier.1.max(later.1);
        }
        touching
    });
}

//! What a sweep is to do, and checking it before the first run.

use super::points::add_points;
use crate::base::diagnostic::{Error, Problem, Sources};
use crate::base::limits;
use crate::model::Model;
use crate::record::folder::design::Design;
use crate::runtime::Options;
use rustc_hash::FxHashSet;
use std::path::Path;

/// How many points are tried for one that makes a valid scene.
const POINTS_TRIED: u64 = 64;
/// Of a longer list of numbers this many are checked, from the least to the greatest.
const NUMBERS_CHECKED: u64 = 256;

/// As the command line says it.
pub struct Plan<'a> {
    pub scene: &'a Path,
    pub options: Options,
    pub vary: &'a [String],
    pub sample: &'a [String],
    pub samples: u64,
    /// A table of points, in place of those samples.
    pub points: Option<&'a Path>,
    pub replicates: u64,
    pub shard: Option<Shard>,
    pub folder: &'a Path,
    pub force: bool,
}

/// The runs whose number leaves `index` when divided by `count`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

/// A plan in which each value makes a valid scene at some point.
pub struct Checked {
    pub design: Design,
    /// One that is valid, then one for each value that may name another file.
    pub models: Vec<Model>,
    pub warnings: Vec<Problem>,
}

impl Plan<'_> {
    pub(super) fn check(&self) -> Result<Checked, Error> {
        self.options.thread_count()?;
        // The samples depend on the seed, and it may take their values to make the scene valid.
        let mut design = self.design(0)?;
        if !self.sample.is_empty() {
            let (_, unseeded) = self.first_valid(candidates(&design))?;
            design = self.design(unseeded.scene.run.seed)?;
        }
        let (valid, model) = self.first_valid(candidates(&design))?;
        let mut warnings = model.warnings();
        let mut models = vec![model];
        for (index, axis) in design.axes().enumerate() {
            for value in values_to_check(&axis.values) {
                self.options.interrupt.check()?;
                let with_value = |mut changes: Vec<String>| {
                    changes[index] = axis.change(value);
                    changes
                };
                let points = std::iter::once(valid.clone()).chain(candidates(&design));
                let (_, model) = self.first_valid(points.map(with_value))?;
                for warning in model.warnings() {
                    if !warnings.contains(&warning) && warnings.len() < limits::PROBLEMS_SHOWN {
                        warnings.push(warning);
                    }
                }
                if number(value).is_none() {
                    models.push(model);
                }
            }
        }
        Ok(Checked { design, models, warnings })
    }

    fn design(&self, seed: u64) -> Result<Design, Error> {
        let mut design = Design::new(self.vary, self.sample, self.samples, seed)?;
        self.points.map(|path| add_points(&mut design, path)).transpose()?;
        if design.points().saturating_mul(self.replicates) > limits::SWEEP_RUNS {
            let message = format!("a sweep has at most {} runs", limits::SWEEP_RUNS);
            return Err(Error::input(message, "vary fewer values, or use --sample"));
        }
        Ok(design)
    }

    /// The error is that of the first point.
    fn first_valid(
        &self,
        points: impl Iterator<Item = Vec<String>>,
    ) -> Result<(Vec<String>, Model), Error> {
        let mut tried = Vec::new();
        let mut first_error = None;
        for changes in points {
            if tried.contains(&changes) {
                continue;
            }
            match self.model(&changes) {
                Ok(model) => return Ok((changes, model)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
            tried.push(changes);
        }
        Err(first_error.expect("a design has a point"))
    }

    fn model(&self, changes: &[String]) -> Result<Model, Error> {
        let mut sources = Sources::default();
        let file = sources.open(self.scene)?;
        let model =
            changes.iter().fold(self.options.clone(), Options::vary).model(sources, file)?;
        model.check_headers().map(|_| model)
    }
}

/// The changes of points from all over a design.
pub fn candidates(design: &Design) -> impl Iterator<Item = Vec<String>> {
    spread(design.points(), POINTS_TRIED).map(|point| design.changes(point))
}

/// Up to `most` of the places below `count`, evenly apart, with the first and the last.
fn spread(count: u64, most: u64) -> impl Iterator<Item = u64> {
    let taken = count.min(most);
    (0..taken).map(move |step| step * (count - 1) / (taken - 1).max(1))
}

fn values_to_check(values: &[String]) -> Vec<&String> {
    let mut numbers: Vec<_> = values.iter().filter_map(|it| Some((number(it)?, it))).collect();
    numbers.sort_by(|one, other| one.0.total_cmp(&other.0));
    numbers.dedup();
    let places = spread(numbers.len() as u64, NUMBERS_CHECKED);
    let mut seen = FxHashSet::default();
    let others = values.iter().filter(|value| number(value).is_none() && seen.insert(*value));
    others.chain(places.map(|place| numbers[place as usize].1)).collect()
}

fn number(value: &str) -> Option<f64> {
    value.parse().ok()
}

//! From a picture to its pixels, a band of rows at a time.

use super::camera::{Camera, SAMPLES};
use super::glow::Glow;
use super::marks::{self, Mark};
use super::scenery::{Pane, Scenery, Sight};
use super::{Image, Picture, colour, legend};
use crate::base::pool::Pool;
use glam::{Vec2, Vec3};
use std::ops::Range;

/// Rows of samples in one task.
const BAND: usize = 8 * SAMPLES;
/// The scenery of a larger picture would take too much memory to keep.
const MOST_SAMPLES_KEPT: usize = 1 << 23;

/// Draws the frames of a film. It keeps the scenery while neither that nor the camera moves.
#[derive(Default)]
pub struct Renderer {
    /// The camera and the edition of the solids that the bands are for.
    subject: Option<(Camera, u64)>,
    bands: Vec<Option<Band>>,
}

/// Some rows of samples, without their marks.
struct Band {
    rows: Range<usize>,
    width: usize,
    sights: Vec<Sight>,
    panes: Vec<Pane>,
    samples: Vec<Vec3>,
    pixels: Vec<[u8; 3]>,
}

pub fn render(picture: &Picture, camera: &Camera, pool: &Pool) -> Image {
    Renderer::default().draw(picture, camera, pool, false)
}

impl Renderer {
    /// It gives the same pixels as [`render`].
    pub fn render(&mut self, picture: &Picture, camera: &Camera, pool: &Pool) -> Image {
        let is_small = camera.width * camera.height <= MOST_SAMPLES_KEPT;
        self.draw(
            picture,
            camera,
            pool,
            is_small && picture.layers.is_empty() && picture.water.is_none(),
        )
    }

    fn draw(&mut self, picture: &Picture, camera: &Camera, pool: &Pool, keeps: bool) -> Image {
        let subject = keeps.then(|| (*camera, picture.set.voxels(picture.solids).edition()));
        if std::mem::replace(&mut self.subject, subject) != subject {
            self.bands.clear();
        }
        self.bands.resize_with(camera.height.div_ceil(BAND), || None);
        let glows: Vec<_> =
            pool.map(&picture.scents, |it| Glow::new(it.field, it.colour, camera, picture.world));
        let scenery = Scenery::new(picture, camera);
        let marks = marks::of(picture, camera);
        let mut by_band = vec![Vec::new(); self.bands.len()];
        for mark in &marks {
            let rows = mark.extent(1, 0..camera.height);
            by_band[rows.start / BAND..rows.end.div_ceil(BAND)]
                .iter_mut()
                .for_each(|it| it.push(mark));
        }
        let tasks = self.bands.iter_mut().zip(by_band).enumerate();
        let pixels = pool.map(tasks, |(number, (kept, marks))| {
            let rows = number * BAND..camera.height.min((number + 1) * BAND);
            let mut band = kept.take().unwrap_or_else(|| Band::new(rows, camera.width, &scenery));
            let pixels = match keeps && glows.is_empty() {
                true => band.retouched(marks),
                false => band.painted(&glows, marks),
            };
            *kept = keeps.then_some(band);
            pixels
        });
        let mut image = Image {
            width: camera.width / SAMPLES,
            height: camera.height / SAMPLES,
            pixels: pixels.concat(),
        };
        legend::add(&mut image, picture, &glows);
        image
    }
}

fn centre(x: usize, y: usize) -> Vec2 {
    Vec2::new(x as f32, y as f32) + 0.5
}

/// A colour at some depth, seen through each scent.
#[inline]
fn lit(glows: &[Glow], colour: Vec3, place: Vec2, depth: f32) -> Vec3 {
    glows.iter().fold(colour, |colour, glow| glow.over(colour, place, depth))
}

fn places(rows: Range<usize>, width: usize) -> impl Iterator<Item = Vec2> {
    rows.flat_map(move |y| (0..width).map(move |x| centre(x, y)))
}

impl Band {
    fn new(rows: Range<usize>, width: usize, scenery: &Scenery) -> Self {
        let mut panes = Vec::new();
        let sights = places(rows.clone(), width).map(|it| scenery.look(it, &mut panes)).collect();
        Self { rows, width, sights, panes, samples: Vec::new(), pixels: Vec::new() }
    }

    /// Works every sample out, and keeps none.
    fn painted(&mut self, glows: &[Glow], marks: Vec<&Mark>) -> Vec<[u8; 3]> {
        self.fill(glows);
        self.paint(glows, marks, |_, _| {});
        let pixels = self.all_pixels();
        self.samples = Vec::new();
        pixels
    }

    /// The same without a glow. It works out only the pixels that marks touch, and then rubs those out.
    fn retouched(&mut self, marks: Vec<&Mark>) -> Vec<[u8; 3]> {
        if self.samples.is_empty() {
            self.fill(&[]);
            self.pixels = self.all_pixels();
        }
        let mut touched = Vec::new();
        self.paint(&[], marks, |index, before| touched.push((index, before)));
        let mut pixels = self.pixels.clone();
        for (index, _) in &touched {
            let [x, y] = [index % self.width, index / self.width].map(|it| it / SAMPLES);
            pixels[y * (self.width / SAMPLES) + x] = self.pixel(x, y);
        }
        touched.into_iter().rev().for_each(|(index, before)| self.samples[index] = before);
        pixels
    }

    fn fill(&mut self, glows: &[Glow]) {
        let sights = self.sights.iter().zip(places(self.rows.clone(), self.width));
        let samples = sights.map(|(it, place)| lit(glows, it.seen(&self.panes), place, it.depth));
        self.samples = samples.collect();
    }

    /// `note` is told of each sample that changes, with what it was.
    fn paint(&mut self, glows: &[Glow], mut marks: Vec<&Mark>, mut note: impl FnMut(usize, Vec3)) {
        marks.sort_by(|first, second| second.depth.total_cmp(&first.depth));
        // The depth of the nearest triangle at each sample, since the faces of a figure may cross.
        let has_faces = marks.iter().any(|mark| mark.is_a_face());
        let mut nearest = vec![f32::INFINITY; if has_faces { self.sights.len() } else { 0 }];
        for mark in marks {
            let columns = mark.extent(0, 0..self.width);
            for y in mark.extent(1, self.rows.clone()) {
                for x in columns.clone() {
                    let index = (y - self.rows.start) * self.width + x;
                    let (colour, opacity) = mark.ink(centre(x, y));
                    let depth = mark.depth_at(centre(x, y));
                    if !(opacity > 0.0 && depth < self.sights[index].depth) {
                        continue;
                    }
                    if mark.is_a_face() {
                        if depth > nearest[index] {
                            continue;
                        }
                        nearest[index] = depth;
                    }
                    let seen = self.sights[index].mark_seen(&self.panes, colour, depth);
                    let seen = lit(glows, seen, centre(x, y), depth);
                    note(index, self.samples[index]);
                    self.samples[index] = self.samples[index].lerp(seen, opacity);
                }
            }
        }
    }

    #[inline]
    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let row =
            |down| &self.samples[(y * SAMPLES + down) * self.width + x * SAMPLES..][..SAMPLES];
        let sum: Vec3 = (0..SAMPLES).flat_map(row).sum();
        colour::to_bytes(sum / (SAMPLES * SAMPLES) as f32)
    }

    fn all_pixels(&self) -> Vec<[u8; 3]> {
        let row = |y| (0..self.width / SAMPLES).map(move |x| self.pixel(x, y));
        (0..self.rows.len() / SAMPLES).flat_map(row).collect()
    }
}

//! Renders a run as one PNG, as numbered PNGs, as a GIF or as a video.

mod gif;
mod palette;
mod sequence;
mod tracks;
mod video;

use super::figures::BEATS_A_SECOND;
use super::frames::Frames;
use super::layer_cells;
use super::moment::Moment;
use super::picture::{Camera, Image, Renderer, Size, Trail, render};
use super::poses::Stage;
use super::rig::{Lens, Rig, run_up};
use super::snapshot::snapshot;
use super::{Playhead, Selection, Written};
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::model::Model;
use crate::record::replace_file;
use gif::{FASTEST, GifWriter};
use glam::{DVec3, dvec3};
use sequence::Sequence;
use std::io;
use std::path::Path;
use tracks::Tracks;
use video::Video;

const USUAL_FRAMES: u64 = 150;
const USUAL_VIDEO_FRAMES: u64 = 750;
const USUAL_FPS: f64 = 20.0;
/// A video keeps the run's own time if that takes a rate within these.
const VIDEO_FPS: std::ops::RangeInclusive<f64> = 10.0..=120.0;
const STILL_WIDTH: u32 = 1100;
const GIF_WIDTH: u32 = 640;
/// How many frames a film's trails reach back.
const TRAIL_FRAMES: u64 = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Still,
    Sequence,
    Gif,
    Video,
}

pub struct Direction {
    pub medium: Medium,
    pub selection: Selection,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub camera: Option<String>,
    /// In ticks.
    pub trail: Option<u64>,
    pub fps: Option<f64>,
}

impl Medium {
    pub fn of(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "png")) if stem.contains('#') => Ok(Self::Sequence),
            Some((_, "png")) => Ok(Self::Still),
            Some((_, "gif")) => Ok(Self::Gif),
            Some((_, "mp4")) => Ok(Self::Video),
            _ => Err(Error::input(
                format!("cannot tell what to draw in {}", path.display()),
                "end its name with .png or .gif or .mp4, or with ####.png for numbered frames",
            )),
        }
    }
}

/// `progress` is told how many frames are done, and of how many.
pub fn shoot(
    playhead: &mut Playhead,
    direction: &Direction,
    path: &Path,
    progress: impl Fn(u64, u64),
) -> Result<Written, Error> {
    let mut rig = rig(playhead.model(), direction.camera.as_deref())?;
    let usual = if direction.medium == Medium::Gif { GIF_WIDTH } else { STILL_WIDTH };
    let size = Size { width: direction.width.unwrap_or(usual), height: direction.height };
    if direction.medium == Medium::Still {
        still(playhead, direction, rig, size)?.write(path)?;
        return Ok(Written::of_tick(playhead.now()));
    }
    let is_video = direction.medium == Medium::Video;
    if is_video {
        video::expect_ffmpeg()?;
    }
    let usual = if is_video { USUAL_VIDEO_FRAMES } else { USUAL_FRAMES };
    let mut frames = direction.selection.frames(playhead, usual)?;
    let own = Some(1.0 / (playhead.model().scene.dt * frames.every as f64));
    let own = own.filter(|fps| is_video && VIDEO_FPS.contains(fps));
    let mut fps = direction.fps.or(own).unwrap_or(USUAL_FPS);
    if direction.medium == Medium::Gif && fps > FASTEST {
        // With fewer frames it lasts as long as was asked.
        frames.thin((frames.count() as f64 * FASTEST / fps).round() as usize);
        fps = FASTEST;
    }
    let (stage, overview) = survey(playhead, &frames, size)?;
    let mut film = |keep: &mut dyn FnMut(Image, usize) -> Result<(), Error>| {
        let mut tracks = Tracks::new(direction.trail.unwrap_or(TRAIL_FRAMES * frames.every));
        run_up(rig.as_mut_slice(), playhead, frames.first())?;
        let mut renderer = Renderer::default();
        frames.walk(playhead, |moment, frame| {
            tracks.watch(moment, frame.is_some());
            rig.iter_mut().for_each(|rig| rig.watch(moment));
            let Some(frame) = frame else { return Ok(()) };
            let beats = BEATS_A_SECOND * frame as f64 / fps;
            let picture = snapshot(moment, &stage, tracks.trails(moment), beats);
            let camera = aim(overview, rig.as_ref(), moment, &stage, size);
            progress(frame as u64, frames.count() as u64);
            keep(renderer.render(&picture, &camera, moment.pool), frame)
        })
    };
    if direction.medium == Medium::Gif {
        let mut filmed = Ok(());
        let written = replace_file(path, |out| {
            let mut animation = GifWriter::new(out, fps);
            let unwritable = |cause| Error::unwritable(path, cause);
            filmed = film(&mut |image, _| animation.add(&image).map_err(unwritable));
            match filmed {
                Ok(()) => animation.finish().map_err(io::Error::other),
                Err(_) => Err(io::ErrorKind::Other.into()),
            }
        });
        filmed.and(written)?;
    } else if is_video {
        let mut video = Video::new(path, fps);
        film(&mut |image, _| video.add(&image))?;
        video.finish()?;
    } else {
        let sequence = Sequence::begin(path, frames.count())?;
        film(&mut |image, frame| image.write(&sequence.file(frame)))?;
        sequence.finish()?;
    }
    Ok(Written::of(&frames))
}

/// The one that is named, or else the scene's first. `overview` names none.
fn rig(model: &Model, name: Option<&str>) -> Result<Option<Rig>, Error> {
    let cameras = &model.scene.cameras;
    match (name, cameras.iter().position(|camera| name.is_none_or(|name| name == camera.name))) {
        (Some(name), None) if name != "overview" => {
            let known = cameras.iter().map(|camera| &*camera.name).chain(["overview"]);
            Err(Error::input(format!("there is no camera `{name}`"), suggest_or_list(name, known)))
        }
        (_, found) => Ok(found.map(Rig::new)),
    }
}

fn still(
    playhead: &mut Playhead,
    direction: &Direction,
    mut rig: Option<Rig>,
    size: Size,
) -> Result<Image, Error> {
    let last = direction.selection.ends(playhead)?.1;
    let has_trails = playhead.model().scene.kinds.iter().any(|kind| kind.trails > 0);
    let reach = direction.trail.unwrap_or(if has_trails { last } else { 0 }).min(last);
    let mut tracks = Tracks::new(reach);
    let trailed = Frames { ticks: vec![last - reach, last], every: reach.max(1) };
    run_up(rig.as_mut_slice(), playhead, trailed.first())?;
    trailed.walk(playhead, |moment, _| {
        tracks.watch(moment, moment.tick == last);
        rig.iter_mut().for_each(|rig| rig.watch(moment));
        Ok(())
    })?;
    let moment = playhead.moment();
    let stage = Stage::of(&moment);
    let picture = snapshot(&moment, &stage, tracks.trails(&moment), 0.0);
    let overview = Camera::fitting(&picture, size);
    let camera = aim(overview, rig.as_ref(), &moment, &stage, size);
    Ok(render(&picture, &camera, moment.pool))
}

/// Runs through the film once, for a camera that need not move to keep every actor in view.
fn survey(playhead: &mut Playhead, frames: &Frames, size: Size) -> Result<(Stage, Camera), Error> {
    let ways = [DVec3::X, DVec3::Y, DVec3::Z, dvec3(0.9, 0.4, 0.0), dvec3(-0.2, 0.3, 0.9)];
    let mut stage = None;
    let mut points = Vec::new();
    frames.each(playhead, |moment, _| {
        stage.get_or_insert_with(|| Stage::of(moment));
        for extent in moment.layers().map(layer_cells::extent).filter(|it| !it.is_empty()) {
            points.extend([extent.low, extent.high].map(|corner| corner * moment.world().voxel));
        }
        for group in &moment.groups {
            for way in ways.into_iter().flat_map(|way| [way, -way]) {
                points.extend(group.positions().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))));
            }
        }
        Ok(())
    })?;
    let stage = stage.expect("a film has a frame");
    let outermost = vec![Trail { points, colour: [0; 3] }];
    let camera = Camera::fitting(&snapshot(&playhead.moment(), &stage, outermost, 0.0), size);
    Ok((stage, camera))
}

fn aim(
    overview: Camera,
    rig: Option<&Rig>,
    moment: &Moment<'_>,
    stage: &Stage,
    size: Size,
) -> Camera {
    let Some(rig) = rig else { return overview };
    let Lens { at, towards, angle } = rig.lens(moment, stage.bounds.centre());
    let voxel = moment.world().voxel;
    overview.aimed(Lens { at: at / voxel, towards: towards / voxel, angle }, size)
}

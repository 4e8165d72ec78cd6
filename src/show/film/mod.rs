//! Renders a run as one PNG, as numbered PNGs, or as a GIF.

mod gif;
mod palette;
mod sequence;
mod tracks;

use super::frames::Frames;
use super::layer_cells;
use super::moment::Moment;
use super::picture::{Camera, Image, Lens, Renderer, Size, Trail, render};
use super::poses::{Stage, whereabouts};
use super::snapshot::snapshot;
use super::{Playhead, Selection, Written};
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::model::Model;
use crate::record::replace_file;
use crate::scene::Viewpoint;
use gif::{FASTEST, GifWriter};
use glam::{DVec3, dvec3};
use sequence::Sequence;
use std::io;
use std::path::Path;
use tracks::Tracks;

const USUAL_FRAMES: u64 = 150;
const STILL_WIDTH: u32 = 1100;
const GIF_WIDTH: u32 = 640;
/// How many frames a film's trails reach back.
const TRAIL_FRAMES: u64 = 40;
const BEATS_A_SECOND: f64 = 3.3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Still,
    Sequence,
    Gif,
}

pub struct Direction {
    pub medium: Medium,
    pub selection: Selection,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub camera: Option<String>,
    /// In ticks.
    pub trail: Option<u64>,
    pub fps: f64,
}

impl Medium {
    pub fn of(path: &Path) -> Result<Self, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "png")) if stem.contains('#') => Ok(Self::Sequence),
            Some((_, "png")) => Ok(Self::Still),
            Some((_, "gif")) => Ok(Self::Gif),
            _ => Err(Error::input(
                format!("cannot tell what to draw in {}", path.display()),
                "end its name with .png or .gif, or with ####.png for numbered frames",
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
    let viewpoint = viewpoint(playhead.model(), direction.camera.as_deref())?;
    let usual = if direction.medium == Medium::Gif { GIF_WIDTH } else { STILL_WIDTH };
    let size = Size { width: direction.width.unwrap_or(usual), height: direction.height };
    if direction.medium == Medium::Still {
        still(playhead, direction, viewpoint.as_ref(), size)?.write(path)?;
        return Ok(Written::of_tick(playhead.now()));
    }
    let mut frames = direction.selection.frames(playhead, USUAL_FRAMES)?;
    let mut fps = direction.fps;
    if direction.medium == Medium::Gif && fps > FASTEST {
        // With fewer frames it lasts as long as was asked.
        frames.thin((frames.count() as f64 * FASTEST / fps).round() as usize);
        fps = FASTEST;
    }
    let (stage, overview) = survey(playhead, &frames, size)?;
    let mut film = |keep: &mut dyn FnMut(Image, usize) -> Result<(), Error>| {
        let mut tracks = Tracks::new(direction.trail.unwrap_or(TRAIL_FRAMES * frames.every));
        let mut anchor = stage.bounds.centre();
        let mut renderer = Renderer::default();
        frames.walk(playhead, |moment, frame| {
            tracks.watch(moment, frame.is_some());
            let Some(frame) = frame else { return Ok(()) };
            let beats = BEATS_A_SECOND * frame as f64 / fps;
            let picture = snapshot(moment, &stage, tracks.trails(moment), beats);
            let camera = aim(overview, viewpoint.as_ref(), moment, &mut anchor, size);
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
    } else {
        let sequence = Sequence::begin(path, frames.count())?;
        film(&mut |image, frame| image.write(&sequence.file(frame)))?;
        sequence.finish()?;
    }
    Ok(Written::of(&frames))
}

/// The one that is named, or else the scene's first. `overview` names none.
fn viewpoint(model: &Model, name: Option<&str>) -> Result<Option<Viewpoint>, Error> {
    let cameras = &model.scene.cameras;
    match (name, cameras.iter().find(|camera| name.is_none_or(|name| name == camera.name))) {
        (Some(name), None) if name != "overview" => {
            let known = cameras.iter().map(|camera| &*camera.name).chain(["overview"]);
            Err(Error::input(format!("there is no camera `{name}`"), suggest_or_list(name, known)))
        }
        (_, found) => Ok(found.cloned()),
    }
}

fn still(
    playhead: &mut Playhead,
    direction: &Direction,
    viewpoint: Option<&Viewpoint>,
    size: Size,
) -> Result<Image, Error> {
    let last = direction.selection.ends(playhead)?.1;
    let has_trails = playhead.model().scene.kinds.iter().any(|kind| kind.trails > 0);
    let reach = direction.trail.unwrap_or(if has_trails { last } else { 0 }).min(last);
    let mut tracks = Tracks::new(reach);
    let trailed = Frames { ticks: vec![last - reach, last], every: reach.max(1) };
    trailed.walk(playhead, |moment, _| {
        tracks.watch(moment, moment.tick == last);
        Ok(())
    })?;
    let moment = playhead.moment();
    let stage = Stage::of(&moment);
    let picture = snapshot(&moment, &stage, tracks.trails(&moment), 0.0);
    let overview = Camera::fitting(&picture, size);
    let camera = aim(overview, viewpoint, &moment, &mut stage.bounds.centre(), size);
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

/// `anchor` is where what it follows was last seen.
fn aim(
    overview: Camera,
    viewpoint: Option<&Viewpoint>,
    moment: &Moment<'_>,
    anchor: &mut DVec3,
    size: Size,
) -> Camera {
    let Some(viewpoint) = viewpoint else { return overview };
    let (at, towards) = match &viewpoint.follow {
        None => (viewpoint.at, viewpoint.towards.unwrap_or(*anchor)),
        Some(followed) => {
            *anchor = whereabouts(moment, followed).unwrap_or(*anchor);
            (*anchor + viewpoint.at, *anchor + viewpoint.towards.unwrap_or_default())
        }
    };
    let voxel = moment.world().voxel;
    overview.aimed(Lens { at: at / voxel, towards: towards / voxel, angle: viewpoint.angle }, size)
}

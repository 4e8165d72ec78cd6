//! Renders a run as one PNG, as numbered PNGs, or as a GIF.

mod animation;
mod tracks;

use super::cast::{Stage, whereabouts};
use super::frames::Frames;
use super::picture::{Camera, Image, Lens, Size, Trail, render};
use super::tableau::tableau;
use super::{Playhead, Selection, Written};
use crate::diagnostic::{Error, suggest_or_list};
use crate::record::{make_folder, replace_file};
use crate::runtime::Simulation;
use crate::scene::Viewpoint;
use animation::Animation;
use glam::{DVec3, dvec3};
use std::io;
use std::path::{Path, PathBuf};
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
    let viewpoint = viewpoint(&playhead.simulation, direction.camera.as_deref())?;
    let usual = if direction.medium == Medium::Gif { GIF_WIDTH } else { STILL_WIDTH };
    let size = Size { width: direction.width.unwrap_or(usual), height: direction.height };
    if direction.medium == Medium::Still {
        still(playhead, direction, viewpoint.as_ref(), size)?.write(path)?;
        return Ok(Written { frames: 1, first: playhead.now(), every: 1, grid: None });
    }
    let frames = direction.selection.frames(playhead, USUAL_FRAMES)?;
    let mut film = |keep: &mut dyn FnMut(Image, u64) -> Result<(), Error>| {
        let (stage, overview) = survey(playhead, frames, size)?;
        let reach = direction.trail.unwrap_or(TRAIL_FRAMES * frames.every);
        let (mut tracks, mut anchor) = (Tracks::new(reach), stage.bounds.centre());
        frames.walk(playhead, |simulation, frame| {
            tracks.watch(simulation);
            let Some(frame) = frame else { return Ok(()) };
            let beats = BEATS_A_SECOND * frame as f64 / direction.fps;
            let picture = tableau(simulation, &stage, tracks.trails(simulation), beats);
            let camera = aim(overview, viewpoint.as_ref(), simulation, &mut anchor, size);
            progress(frame, frames.count);
            keep(render(&picture, &camera, &simulation.pool), frame)
        })
    };
    let count = if direction.medium == Medium::Gif {
        let mut filmed = Ok(0);
        let written = replace_file(path, |out| {
            let mut animation = Animation::new(out, direction.fps);
            let unwritable = |cause| Error::unwritable(path, cause);
            filmed = film(&mut |image, _| animation.add(&image).map_err(unwritable));
            match filmed {
                Ok(_) => animation.finish().map_err(io::Error::other),
                Err(_) => Err(io::ErrorKind::Other.into()),
            }
        });
        filmed.and_then(|count| written.map(|()| count))?
    } else {
        path.parent().filter(|it| *it != Path::new("")).map_or(Ok(()), make_folder)?;
        film(&mut |image, frame| image.write(&numbered(path, frame)))?
    };
    Ok(Written::of(frames, count))
}

/// The one that is named, or else the scene's first. `overview` names none.
fn viewpoint(simulation: &Simulation, name: Option<&str>) -> Result<Option<Viewpoint>, Error> {
    let cameras = &simulation.model.scene.cameras;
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
    let has_trails = playhead.simulation.model.scene.kinds.iter().any(|kind| kind.trails > 0);
    let reach = direction.trail.unwrap_or(if has_trails { last } else { 0 }).min(last);
    let mut tracks = Tracks::new(reach);
    playhead.seek(last - reach)?;
    tracks.watch(&playhead.simulation);
    while playhead.now() < last.min(playhead.last()) {
        playhead.step()?;
        tracks.watch(&playhead.simulation);
    }
    direction.selection.wind(playhead)?;
    let (simulation, stage) = (&playhead.simulation, Stage::of(&playhead.simulation));
    let picture = tableau(simulation, &stage, tracks.trails(simulation), 0.0);
    let overview = Camera::fitting(&picture, size);
    let camera = aim(overview, viewpoint, simulation, &mut stage.bounds.centre(), size);
    Ok(render(&picture, &camera, &simulation.pool))
}

/// Runs through the film once, for a camera that need not move to keep every actor in view.
fn survey(playhead: &mut Playhead, frames: Frames, size: Size) -> Result<(Stage, Camera), Error> {
    let ways = [DVec3::X, DVec3::Y, DVec3::Z, dvec3(0.9, 0.4, 0.0), dvec3(-0.2, 0.3, 0.9)];
    let (mut stage, mut points) = (None, Vec::new());
    frames.each(playhead, |simulation, _| {
        stage.get_or_insert_with(|| Stage::of(simulation));
        for herd in &simulation.environment.herds {
            for way in ways.into_iter().flat_map(|way| [way, -way]) {
                let all = (0..herd.living()).map(|row| herd.positions.get(row));
                points.extend(all.max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))));
            }
        }
        Ok(())
    })?;
    let stage = stage.expect("a film has a frame");
    let outermost = vec![Trail { points, colour: [0; 3] }];
    let camera = Camera::fitting(&tableau(&playhead.simulation, &stage, outermost, 0.0), size);
    Ok((stage, camera))
}

/// `anchor` is where what it follows was last seen.
fn aim(
    overview: Camera,
    viewpoint: Option<&Viewpoint>,
    simulation: &Simulation,
    anchor: &mut DVec3,
    size: Size,
) -> Camera {
    let Some(viewpoint) = viewpoint else { return overview };
    let (at, towards) = match &viewpoint.follow {
        None => (viewpoint.at, viewpoint.towards.unwrap_or(*anchor)),
        Some(followed) => {
            *anchor = whereabouts(simulation, followed).unwrap_or(*anchor);
            (*anchor + viewpoint.at, *anchor + viewpoint.towards.unwrap_or_default())
        }
    };
    let voxel = simulation.environment.world.voxel;
    overview.aimed(Lens { at: at / voxel, towards: towards / voxel, angle: viewpoint.angle }, size)
}

/// The last run of `#` in the file's name stands for the number.
fn numbered(pattern: &Path, frame: u64) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (before, after) = name.rsplit_once('#').unwrap_or((&name, ""));
    let stem = before.trim_end_matches('#');
    let width = before.len() - stem.len() + 1;
    pattern.with_file_name(format!("{stem}{frame:0width$}{after}"))
}

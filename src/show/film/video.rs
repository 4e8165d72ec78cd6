//! An MP4, which ffmpeg encodes from frames that it is handed down a pipe.

use crate::base::diagnostic::Error;
use crate::record::replace_file;
use crate::show::picture::Image;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const FFMPEG: &str = "ffmpeg";
/// H.264 that any player takes has sides of even length, and colour at half the resolution.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p";
const ENCODING: &str =
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 -movflags +faststart";
const DRAFT: &str = "film.mp4";
const LOG: &str = "log";

pub struct Video<'a> {
    path: &'a Path,
    fps: f64,
    /// The first frame gives the size, and so starts it.
    encoder: Option<Encoder>,
}

/// It works in a folder of its own, so that a film which fails leaves the file as it was.
struct Encoder {
    process: Child,
    folder: TempDir,
}

/// To be called before any time is spent on the run.
pub fn expect_ffmpeg() -> Result<(), Error> {
    Command::new(FFMPEG).arg("-version").output().map(drop).map_err(|cause| {
        Error::input(
            format!("an .mp4 needs the program ffmpeg, which cannot be started: {cause}"),
            "install it, as by `apt install ffmpeg` or `brew install ffmpeg`; or draw a .gif, or ####.png",
        )
    })
}

impl<'a> Video<'a> {
    pub fn new(path: &'a Path, fps: f64) -> Self {
        Self { path, fps, encoder: None }
    }

    pub fn add(&mut self, image: &Image) -> Result<(), Error> {
        let mut add = || match &mut self.encoder {
            Some(encoder) => encoder.add(image),
            none => none.insert(Encoder::start(image, self.fps)?).add(image),
        };
        add().map_err(|cause| Error::unwritable(self.path, cause))
    }

    pub fn finish(self) -> Result<(), Error> {
        let mut encoder = self.encoder.expect("a film has a frame");
        encoder.wait().map_err(|cause| Error::unwritable(self.path, cause))?;
        let draft = encoder.folder.path().join(DRAFT);
        replace_file(self.path, |out| io::copy(&mut File::open(draft)?, out).map(drop))
    }
}

impl Encoder {
    fn start(image: &Image, fps: f64) -> io::Result<Self> {
        let folder = TempDir::new()?;
        let input = format!(
            "-loglevel error -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {fps} -i -",
            image.width, image.height
        );
        let process = Command::new(FFMPEG)
            .args(input.split(' ').chain(["-vf", FILTERS]).chain(ENCODING.split(' ')))
            .arg(folder.path().join(DRAFT))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join(LOG))?)
            .spawn()?;
        Ok(Self { process, folder })
    }

    fn add(&mut self, image: &Image) -> io::Result<()> {
        let pipe = self.process.stdin.as_mut().expect("it is open until the end");
        let written = pipe.write_all(image.pixels.as_flattened());
        // ffmpeg's own words say more than a broken pipe does.
        written.or_else(|cause| self.wait().and(Err(cause)))
    }

    fn wait(&mut self) -> io::Result<()> {
        if self.process.wait()?.success() {
            return Ok(());
        }
        let log = fs::read(self.folder.path().join(LOG))?;
        Err(io::Error::other(format!("ffmpeg failed: {}", String::from_utf8_lossy(&log).trim())))
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! From a `.act` file or a scene to the behaviours in it.

use crate::base::diagnostic::{Error, Sources};
use crate::model::Model;
use crate::ports;
use crate::runtime::Options;
use crate::verify::act::Behaviour;
use std::path::Path;
use std::rc::Rc;

pub fn read_spec(path: &Path) -> Result<Rc<Behaviour>, Error> {
    let mut sources = Sources::default();
    let file = sources.open(path)?;
    Behaviour::alone(sources, file, ports::signatures()).map(Rc::new)
}

pub fn read_scene(path: &Path, changes: &[String]) -> Result<Model, Error> {
    let mut sources = Sources::default();
    let file = sources.open(path)?;
    changes.iter().fold(Options::new(), Options::set).model(sources, file)?.with_all_its_changes()
}

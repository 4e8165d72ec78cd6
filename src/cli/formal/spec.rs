//! From a `.act` file or a scene to the behaviours in it.

use crate::diagnostic::{Error, Sources};
use crate::lang::{Instance, Spec, Vocabulary, check_spec};
use crate::model::Model;
use crate::ports;
use crate::runtime::Options;
use crate::verify::act::Behaviour;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// A spec with no scene, and so with the defaults of its params.
pub fn read_spec(path: &Path) -> Result<Rc<Behaviour>, Error> {
    let mut sources = Sources::default();
    let file = sources.open(path)?;
    let (ports, mut vocabulary) = (ports::signatures(), Vocabulary::without_scene());
    let program = Spec::load(&mut sources, file)
        .and_then(|spec| check_spec(&spec, &Instance::default(), &ports, &mut vocabulary))
        .map(Arc::new)
        .map_err(|errors| sources.error(errors))?;
    let (parents, vocabulary) = (vec![program.clone()], Arc::new(vocabulary));
    Ok(Rc::new(Behaviour { program, vocabulary, sources, ports, parents, disturbed: Vec::new() }))
}

pub fn read_scene(path: &Path, changes: &[String]) -> Result<Model, Error> {
    let mut sources = Sources::default();
    let file = sources.open(path)?;
    changes.iter().fold(Options::new(), Options::set).model(sources, file)
}

//! The links at a run's end, as files that `[links.NAME] from` reads.

use crate::base::diagnostic::Error;
use crate::record::disk;
use crate::record::rows::{Cell, CsvWriter};
use crate::runtime::Simulation;
use std::path::Path;

/// Writes `NAME.csv` for each name. A scene without links gets no folder.
pub fn write_links(simulation: &Simulation, folder: &Path) -> Result<(), Error> {
    for (link, links) in simulation.scene().links.iter().zip(simulation.view().links()) {
        disk::make_folder(folder)?;
        let path = folder.join(format!("{}.csv", link.name.text));
        // Its draft lies in the run's folder, where a later command clears drafts away.
        disk::replace_from(&folder.join(".."), &path, |out| {
            let mut table = CsvWriter::new(out, ["source", "target"])?;
            for (source, target) in links.pairs() {
                table.row([source, target].map(|id| Cell::Integer(id.into())))?;
            }
            table.finish()
        })?;
    }
    Ok(())
}

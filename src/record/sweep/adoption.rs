//! Making a folder a sweep's own, or going on with the sweep that it holds.
//!
//! Shards do this at once, perhaps where locks do not work. So only `--force` removes anything.

use super::results::Results;
use super::{Plan, RESULTS_CSV};
use crate::base::archive::SEMANTICS;
use crate::base::diagnostic::Error;
use crate::record::disk::Claim;
use crate::record::folder::Folder;
use crate::record::folder::inputs::Contents;
use crate::record::folder::manifest::{MANIFEST, Manifest, Work};

/// Gives the folder, and the manifest that it holds.
pub fn adopt(
    plan: &Plan<'_>,
    asked: &Manifest,
    contents: &Contents,
) -> Result<(Folder, Manifest), Error> {
    let path = plan.folder;
    crate::record::Guard::default().admit(path)?;
    let has_manifest = || path.join(MANIFEST).exists();
    if !plan.force {
        // Another shard may write the manifest at any moment, and it is the first thing written.
        Folder::expect_empty(path).or_else(|error| has_manifest().then_some(()).ok_or(error))?;
    }
    let claim = if plan.shard.is_some() { Claim::Shared } else { Claim::Sole };
    let folder = Folder::take(path, claim)?;
    let _turn = folder.turn()?;
    if plan.force {
        folder.begin(asked, contents)?;
    } else if !has_manifest() {
        asked.write(path)?;
    }
    let held = Manifest::read(path)?;
    if held.semantics != SEMANTICS && matches!(held.work, Work::Sweep(_)) {
        return Err(of_other_semantics(plan, &held)?);
    }
    if !is_the_same_sweep(&held, asked) {
        let message = format!("{} holds results of other inputs or values", path.display());
        return Err(Error::input(message, "choose another folder, or add --force"));
    }
    if held.inputs.files == asked.inputs.files {
        held.inputs.write(contents, path)?;
    } else {
        held.inputs.read(path)?;
    }
    Ok((folder, held))
}

/// The standard library may differ, since a sweep goes on with its own copy of that.
fn is_the_same_sweep(held: &Manifest, asked: &Manifest) -> bool {
    matches!((&held.work, &asked.work), (Work::Sweep(one), Work::Sweep(other)) if one == other)
        && held.seed == asked.seed
        && held.overrides == asked.overrides
        && held.inputs.scene == asked.inputs.scene
        && held.inputs.own_files().eq(asked.inputs.own_files())
}

/// Tables all that such a sweep has done, as it may have been killed, and says why it ends there.
fn of_other_semantics(plan: &Plan<'_>, held: &Manifest) -> Result<Error, Error> {
    let tally = Results::open(plan.folder, held)?.write(plan.replicates)?;
    let message = format!(
        "{} holds {} runs of semantics {}, and this Sillage has semantics {SEMANTICS}: their \
         results cannot share a table",
        plan.folder.display(),
        tally.runs - tally.missing,
        held.semantics,
    );
    let hint = format!(
        "those runs are all in {}. Give another --out to do the whole sweep anew, or finish this \
         one with Sillage {}",
        plan.folder.join(RESULTS_CSV).display(),
        held.sillage,
    );
    Ok(Error::input(message, hint))
}

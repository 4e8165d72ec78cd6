//! Which projects to check for the open files, and where each problem is shown.

use super::check::{Report, check};
use super::position;
use super::workspace::{File, Project, Workspace};
use crate::base::diagnostic::Problem;
use gen_lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity as Level, Location, Range,
};
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

/// The diagnostics of each file, by its address.
pub type Diagnostics = BTreeMap<String, Vec<Diagnostic>>;

type Checked = Rc<(Project, Report)>;

/// Keeps its last reports, so that an edit costs only the projects that it touches.
#[derive(Default)]
pub struct Checker {
    known: Vec<Checked>,
    disk_version: u64,
}

impl Checker {
    /// Gives up between two projects once `is_outdated`.
    pub fn diagnose(
        &mut self,
        workspace: &Workspace,
        is_outdated: &dyn Fn() -> bool,
    ) -> Option<Diagnostics> {
        if std::mem::replace(&mut self.disk_version, workspace.disk_version)
            != workspace.disk_version
        {
            self.known.clear();
        }
        let mut checked: Vec<Checked> = Vec::new();
        let mut check_all = |projects: Vec<Project>, file: &File| {
            let mut is_reached = false;
            for project in projects {
                let one = (!is_outdated()).then(|| self.report(workspace, project))?;
                is_reached |= reaches(&one, file);
                if !checked.iter().any(|other| Rc::ptr_eq(other, &one)) {
                    checked.push(one);
                }
            }
            Some(is_reached)
        };
        let files = workspace.documents.values().map(|document| &document.file);
        for file in files.filter(|file| file.is_ours() && !file.is_built_in()) {
            if file.is_toml() {
                check_all(vec![workspace.project(file)], file)?;
            } else if !check_all(workspace.scenes_with(file), file)? {
                // It has no scene, or only broken ones. A file that other specs use may have no process.
                let users = workspace.specs_with(file);
                check_all(
                    if users.is_empty() { vec![workspace.project(file)] } else { users },
                    file,
                )?;
            }
        }
        self.known = checked;
        Some(self.place_all(workspace))
    }

    fn report(&mut self, workspace: &Workspace, project: Project) -> Checked {
        if let Some(known) = self.known.iter().find(|known| known.0 == project) {
            return known.clone();
        }
        let report = check(workspace, &project);
        let checked = Rc::new((project, report));
        self.known.push(checked.clone());
        checked
    }

    fn place_all(&self, workspace: &Workspace) -> Diagnostics {
        let mut all = Diagnostics::new();
        for (project, report) in self.known.iter().map(|checked| &**checked) {
            let root = workspace.uri(&project.root.path);
            for (level, problem) in &report.problems {
                for (path, range, message) in places(project, *level, problem) {
                    let uri = workspace.uri(path);
                    let user = (uri != root).then(|| DiagnosticRelatedInformation {
                        location: Location::new(root.clone(), Range::default()),
                        message: format!("as {} uses it", project.root.name()),
                    });
                    merge(all.entry(uri.0).or_default(), range, *level, message, user);
                }
            }
        }
        all
    }
}

fn file_of<'a>(project: &'a Project, problem: &Problem) -> Option<&'a File> {
    let name = &problem.location.as_ref()?.file;
    project.files().find(|file| file.path.display().to_string() == *name)
}

/// Whether the check got as far as this file.
fn reaches(checked: &Checked, file: &File) -> bool {
    let (project, report) = &**checked;
    let mut blamed = report.problems.iter().filter_map(|(_, problem)| file_of(project, problem));
    !report.is_refused || blamed.any(|blamed| blamed.identity == file.identity)
}

/// A problem is shown where it is. An error is also shown where its file is named. One in a table or
/// in the standard library is shown at the top of the root.
fn places<'a>(
    project: &'a Project,
    level: Level,
    problem: &Problem,
) -> Vec<(&'a Path, Range, String)> {
    let message = format!("{}\n{}", problem.message, problem.hint).trim_end().to_owned();
    let Some(place) = &problem.location else {
        return vec![(&project.root.path, Range::default(), message)];
    };
    let Some(file) = file_of(project, problem) else {
        let name = Path::new(&place.file).file_name().unwrap_or_default().display();
        let message = format!("{name}, line {}: {message}", place.line);
        return vec![(&project.root.path, Range::default(), message)];
    };
    let mut range = position::of_location(place);
    // The checker drops a byte-order mark, and an editor that sends one counts it.
    if place.line == 1 && file.text.starts_with('\u{feff}') {
        range.start.character += 1;
        range.end.character += 1;
    }
    let references = project.references.iter().filter(|it| it.to.identity == file.identity);
    let echoes = references.filter(|_| level == Level::Error).map(|reference| {
        let message = format!("{}, line {}: {}", file.name(), place.line, problem.message);
        (&*reference.from.path, position::of_bytes(&reference.from.text, &reference.bytes), message)
    });
    [(&*file.path, range, message)].into_iter().chain(echoes).collect()
}

/// What several kinds or scenes have in common is said once.
fn merge(
    list: &mut Vec<Diagnostic>,
    range: Range,
    level: Level,
    message: String,
    user: Option<DiagnosticRelatedInformation>,
) {
    let title = message.lines().next();
    let is_same = |known: &Diagnostic| {
        known.range == range
            && matches!(&known.message, gen_lsp_types::Message::String(it) if it.lines().next() == title)
    };
    let at = list.iter().position(is_same).unwrap_or(list.len());
    if at == list.len() {
        list.push(Diagnostic {
            range,
            severity: Some(level),
            code: None,
            code_description: None,
            source: Some("sillage".into()),
            message: message.into(),
            tags: None,
            related_information: None,
            data: None,
        });
    }
    let users = list[at].related_information.get_or_insert_default();
    if let Some(user) = user.filter(|user| !users.contains(user)) {
        users.push(user);
    }
}

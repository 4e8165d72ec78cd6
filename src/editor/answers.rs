//! Hover, completion and definitions, in the protocol's terms.

use super::names::{self, Sort, Symbol};
use super::workspace::{File, Workspace};
use super::{position, uri};
use gen_lsp_types::{
    CompletionItem, CompletionItemKind as Kind, Hover, Location, MarkupContent, MarkupKind,
};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn hover(workspace: &Workspace, file: &File, byte: usize) -> Option<Hover> {
    let (bytes, symbol) =
        names::meaning(workspace, file, byte).filter(|it| !it.1.help.is_empty())?;
    let range = Some(position::of_bytes(&file.text, &bytes));
    Some(Hover { contents: markdown(symbol.help).into(), range })
}

pub fn completion(workspace: &Workspace, file: &File, byte: usize) -> Vec<CompletionItem> {
    let item = |(rank, Symbol { name, sort, help, .. })| CompletionItem {
        label: if sort == Sort::Label { format!("{name}:") } else { name },
        kind: Some(kind(sort)),
        documentation: Some(markdown(help).into()),
        sort_text: Some(format!("{rank:05}")),
        ..CompletionItem::default()
    };
    names::completions(workspace, file, byte).into_iter().enumerate().map(item).collect()
}

fn kind(sort: Sort) -> Kind {
    match sort {
        Sort::Keyword => Kind::Keyword,
        Sort::File => Kind::Module,
        Sort::Process => Kind::Class,
        Sort::Port => Kind::Interface,
        Sort::Signal | Sort::Channel => Kind::Event,
        Sort::Function => Kind::Function,
        Sort::Param => Kind::Constant,
        Sort::Var | Sort::Value => Kind::Variable,
        Sort::Enumeration => Kind::Enum,
        Sort::Variant => Kind::EnumMember,
        Sort::Entity | Sort::Metric => Kind::Struct,
        Sort::Field => Kind::Field,
        Sort::Label | Sort::Key => Kind::Property,
    }
}

/// The standard library is in no file, so the part that is asked for is copied to `scratch`.
pub fn definition(
    workspace: &Workspace,
    file: &File,
    byte: usize,
    scratch: &Path,
) -> io::Result<Option<Location>> {
    let Some((file, bytes)) = names::meaning(workspace, file, byte).and_then(|it| it.1.place)
    else {
        return Ok(None);
    };
    let uri = match file.is_built_in() && file.path.is_relative() {
        true => uri::from_path(&copy_to(scratch, &file)?),
        false => workspace.uri(&file.path),
    };
    Ok(Some(Location::new(uri, position::of_bytes(&file.text, &bytes))))
}

fn copy_to(folder: &Path, file: &File) -> io::Result<PathBuf> {
    let path = folder.join(file.name());
    if !path.exists() {
        fs::write(&path, &*file.text)?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(path)
}

//! `[links]`.

use super::reader::{Reader, Table};
use crate::lang::syntax::Name;

pub struct Link {
    pub name: Name,
    /// A CSV file of the first links.
    pub from: Option<Name>,
    pub is_directed: bool,
}

impl Reader<'_> {
    pub fn links(&mut self, top: &Table<'_>) -> Vec<Link> {
        let mut links = Vec::new();
        for (name, entry) in self.named(top.get("links")) {
            self.identifier(name);
            self.vocabulary.links.push(name.text.clone());
            let table = self.table(Some(entry), &["from", "directed"]);
            links.push(Link {
                name: name.clone(),
                from: self.text(table.get("from")),
                is_directed: self.flag(table.get("directed")).unwrap_or(false),
            });
        }
        links
    }
}

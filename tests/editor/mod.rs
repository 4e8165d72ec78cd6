//! The language server's help keeps in step with the product. `.ci/editor` tests the rest of it.

use crate::support::files;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use sillage::{Options, Simulation};
use std::collections::BTreeSet;
use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        let mut child =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(child, answers);
        server.ask("initialize", json!({ "capabilities": {} }));
        server.send(Notification::new("initialized".into(), json!({})));
        server
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.0.stdin.as_mut().unwrap()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            if let Message::Response(response) = Message::read(&mut self.1).unwrap().unwrap() {
                return response.response_result.unwrap();
            }
        }
    }

    /// Each label that is offered at the end of a text, with its help.
    fn offers(&mut self, name: &str, text: &str) -> Vec<(String, String)> {
        let document = json!({ "uri": format!("untitled:{name}"), "languageId": "", "version": 1, "text": text });
        self.send(Notification::new(
            "textDocument/didOpen".into(),
            json!({ "textDocument": document }),
        ));
        let end = json!({ "textDocument": document, "position": { "line": 99, "character": 0 } });
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let items = self.ask("textDocument/completion", end);
        let items = items.as_array().unwrap().iter();
        items.map(|item| (text(&item["label"]), text(&item["documentation"]["value"]))).collect()
    }

    /// The keys that are offered in the table at the end of a path.
    fn keys(&mut self, path: &[String]) -> Vec<String> {
        let table: String = path.iter().map(|key| format!("{key}.")).collect();
        let offers = self.offers("a.toml", &format!("world.dt = 1\n{table}"));
        offers.into_iter().map(|(label, _)| label).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.ask("shutdown", Value::Null);
        self.send(Notification::new("exit".into(), Value::Null));
        self.0.wait().unwrap();
    }
}

#[test]
fn every_port_argument_word_and_keyword_has_help_from_the_manual() {
    let mut server = Server::start();
    let ports = [server.offers("a.act", "A = "), server.offers("a.act", "sensor a = ")].concat();
    assert!(ports.len() > 45);
    let arguments = ports.iter().map(|(port, _)| format!("sensor a = {port}("));
    let others =
        ["", "A = ", "sensor a = ", "assert ", "var a = b.", "signal s: "].map(String::from);
    for text in arguments.chain(others) {
        let offers = server.offers("a.act", &text);
        assert!(!offers.is_empty(), "{text}");
        for (label, help) in offers.iter().filter(|(label, _)| !label.eq_ignore_ascii_case("a")) {
            // Its forms, its meaning and its page.
            let parts: Vec<_> = help.split("\n\n").collect();
            assert!(parts.len() >= 3 && help.contains("From docs/"), "{text}{label}: {help}");
            assert!(!help.contains("]("), "{help}");
        }
    }
}

/// The tables whose keys are the user's own.
fn has_own_keys(path: &[String]) -> bool {
    let named =
        "params actors scents layers links fields paths regions metrics probes groups cameras";
    match path {
        [section] => named.split(' ').any(|it| it == section),
        [.., last] => ["params", "vars", "columns", "set", "ranges"].contains(&&**last),
        [] => false,
    }
}

fn gather_keys(path: &[String], value: &toml::Value, all: &mut BTreeSet<Vec<String>>) {
    value.as_array().into_iter().flatten().for_each(|item| gather_keys(path, item, all));
    for (key, inner) in value.as_table().into_iter().flatten().filter(|_| path != ["sliders"]) {
        let longer = [path, std::slice::from_ref(key)].concat();
        if !has_own_keys(path) {
            all.insert(longer.clone());
        }
        if path.len() < 2 || !has_own_keys(path) {
            gather_keys(&longer, inner, all);
        }
    }
}

#[test]
fn every_key_of_a_shipped_scene_has_help() {
    let mut keys = BTreeSet::new();
    for scene in files(Path::new("scenes"), "toml") {
        gather_keys(&[], &toml::from_str(&fs::read_to_string(scene).unwrap()).unwrap(), &mut keys);
    }
    assert!(keys.len() > 200);
    let mut server = Server::start();
    keys.retain(|path| {
        let (key, table) = path.split_last().unwrap();
        !server.keys(table).contains(key)
    });
    assert!(keys.is_empty(), "no table of the manual has these; see docs/editor.md: {keys:?}");
}

/// Whether a scene calls a key unknown, with some entries beside it in the table `owner`.
fn refuses(table: &[String], key: &str, (owner, entries): (&str, &str)) -> bool {
    let lists = ["sources", "solids", "events", "inlets", "outlets", "keyframes", "likely"];
    let mut text = format!("{key} = 1");
    for outer in table.iter().rev() {
        let fits = outer == owner && !entries.starts_with(&format!("{key} ="));
        text = format!("{{ {} {text} }}", if fits { entries } else { "" });
        let is_list = lists.contains(&&**outer) && table[0] != "record";
        text = if is_list {
            format!("{outer} = [{text}, {text}]")
        } else {
            format!("{outer} = {text}")
        };
    }
    for (section, needed) in [("world", "size = [9, 9, 9]"), ("actors", "a = {}")] {
        if !text.starts_with(section) {
            text += &format!("\n{section}.{needed}");
        }
    }
    let error = Simulation::from_texts(&[("a.toml", &text)], &Options::new()).err();
    let refusal = format!("unknown key `{key}`");
    error.is_some_and(|error| error.problems().iter().any(|it| it.message == refusal))
}

/// Some tables are read only beside certain entries, and a solid has the keys of its own shape.
fn is_known(table: &[String], key: &str) -> bool {
    let settings = [
        ("add", "kind = 'a',"),
        ("place", "kind = 'a',"),
        ("solids", "shape = 'sphere', radius = 1,"),
        ("solids", "shape = 'cone',"),
        ("solids", "shape = 'polyhedron',"),
        ("solids", "shape = 'scatter',"),
        ("solids", "shape = 'town',"),
        ("solids", "mesh = 'a',"),
        ("solids", "plan = 'a',"),
        ("solids", "terrain = 'a',"),
    ];
    settings.into_iter().any(|it| refuses(table, "odd", it) && !refuses(table, key, it))
}

#[test]
fn a_scene_knows_every_key_that_is_offered() {
    let mut server = Server::start();
    let (mut tables, mut count) = (vec![Vec::new()], 0);
    while let Some(mut table) = tables.pop() {
        if has_own_keys(&table) && table.len() == 1 {
            table.push("a".into());
        }
        // A child and a group have the keys of a solid, and the rest hold those of the whole scene.
        if ["children", "groups", "set", "ranges", "sliders"]
            .iter()
            .any(|key| table.contains(&key.to_string()))
        {
            continue;
        }
        for key in server.keys(&table) {
            assert!(is_known(&table, &key), "{table:?} has no `{key}`");
            tables.push([&table[..], &[key]].concat());
            count += 1;
        }
    }
    assert!(count > 200, "{count}");
}

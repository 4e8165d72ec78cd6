//! The conversation with the editor. Checking has a thread of its own, so that no answer waits for it.

use super::diagnostics::{Checker, Diagnostics};
use super::workspace::{Document, File, Workspace};
use super::{answers, position, uri};
use crate::base::diagnostic::Error;
use crate::base::pool::STACK_BYTES;
use crossbeam_channel::{Receiver, Sender, select, unbounded};
use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, PublishDiagnosticsParams, TextDocumentContentChangeEvent as Change,
    TextDocumentPositionParams, Uri,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};
use std::time::Duration;
use tempfile::TempDir;

/// A text is checked once it has stood still for this long.
const PAUSE: Duration = Duration::from_millis(150);

type Failure = Box<dyn std::error::Error>;

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// Counts the changes to the workspace, so that diagnostics of an earlier text are dropped.
    revision: u64,
    to_check: Sender<(u64, Workspace)>,
    /// The files that have diagnostics in the editor.
    marked: Vec<String>,
    scratch: TempDir,
}

/// Serves one editor on standard input and output, until it says to stop.
pub fn serve() -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let served = converse(connection).and_then(|()| Ok(threads.join()?));
    served.map_err(|cause| {
        let hint = "an editor starts `sillage lsp` and speaks to it; see docs/editor.md";
        Error::fault(format!("the language server has stopped: {cause}"), hint)
    })
}

fn converse(connection: Connection) -> Result<(), Failure> {
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "completionProvider": { "triggerCharacters": ["."] },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    let about = json!({ "name": "sillage", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))?;

    let mut workspace = Workspace::default();
    let listed = client["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
    let folders = listed.chain([&client["rootUri"]]).filter_map(Value::as_str);
    workspace.folders.extend(folders.map(|folder| uri::to_path(&folder.into())));
    workspace.folders.dedup();

    let ((to_check, unchecked), (to_show, checked)) = (unbounded(), unbounded());
    let checker = std::thread::Builder::new().stack_size(STACK_BYTES);
    checker.spawn(move || check_each_pause(&unchecked, &to_show))?;
    let scratch = TempDir::with_prefix("sillage-std-")?;
    let server =
        Server { connection, workspace, revision: 0, to_check, marked: Vec::new(), scratch };
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        server.watch_files()?;
    }
    server.run(&checked)
}

fn check_each_pause(unchecked: &Receiver<(u64, Workspace)>, to_show: &Sender<(u64, Diagnostics)>) {
    let mut checker = Checker::default();
    while let Ok(mut latest) = unchecked.recv() {
        while let Ok(later) = unchecked.recv_timeout(PAUSE) {
            latest = later;
        }
        if let Some(diagnostics) = checker.diagnose(&latest.1, &|| !unchecked.is_empty()) {
            // The server may have ended meanwhile.
            let _ = to_show.send((latest.0, diagnostics));
        }
    }
}

impl Server {
    fn send(&self, message: impl Into<Message>) -> Result<(), Failure> {
        Ok(self.connection.sender.send(message.into())?)
    }

    fn watch_files(&self) -> Result<(), Failure> {
        let watch = json!({
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*.{act,toml}" }] },
        });
        let method = "client/registerCapability".into();
        self.send(Request::new(0.into(), method, json!({ "registrations": [watch] })))
    }

    fn run(mut self, checked: &Receiver<(u64, Diagnostics)>) -> Result<(), Failure> {
        loop {
            select! {
                recv(self.connection.receiver) -> message => match message {
                    Ok(Message::Request(request)) => {
                        if self.connection.handle_shutdown(&request)? {
                            return Ok(());
                        }
                        self.send(self.answer(request))?;
                    }
                    Ok(Message::Notification(notice)) => {
                        let method = notice.method.clone();
                        if let Err(cause) = self.take_note(notice) {
                            eprintln!("cannot read {method}: {cause}");
                        }
                    }
                    Ok(Message::Response(_)) => {}
                    Err(_) => return Err("the editor left without a `shutdown`".into()),
                },
                recv(checked) -> result => {
                    let (revision, diagnostics) = result.map_err(|_| "the checker has failed")?;
                    if revision == self.revision {
                        self.publish(diagnostics)?;
                    }
                }
            }
        }
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        type Answer = fn(&Server, &File, usize) -> std::io::Result<Value>;
        let answer: Answer = match &*method {
            "textDocument/hover" => {
                |it, file, at| Ok(json!(answers::hover(&it.workspace, file, at)))
            }
            "textDocument/completion" => {
                |it, file, at| Ok(json!(answers::completion(&it.workspace, file, at)))
            }
            "textDocument/definition" => |it, file, at| {
                Ok(json!(answers::definition(&it.workspace, file, at, it.scratch.path())?))
            },
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, method),
        };
        let place: TextDocumentPositionParams = match from_value(params) {
            Ok(place) => place,
            Err(cause) => {
                return Response::new_err(id, ErrorCode::InvalidParams as i32, cause.to_string());
            }
        };
        let document = self.workspace.documents.get(&place.text_document.uri.0);
        let Some(Document { file, .. }) = document.filter(|it| it.file.is_ours()) else {
            return Response::new_ok(id, Value::Null);
        };
        match answer(self, file, position::to_byte(&file.text, place.position)) {
            Ok(result) => Response::new_ok(id, result),
            Err(cause) => Response::new_err(id, ErrorCode::RequestFailed as i32, cause.to_string()),
        }
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<(), Failure> {
        let Workspace { documents, folders, .. } = &mut self.workspace;
        match &*method {
            "textDocument/didOpen" => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let file = File::new(uri::to_path(&opened.uri), &opened.text);
                documents.insert(opened.uri.0, Document { file, version: opened.version });
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: changed, content_changes } =
                    from_value(params)?;
                let document = documents.get_mut(&changed.text_document_identifier.uri.0);
                let document = document.ok_or("the file is not open")?;
                document.version = changed.version;
                for change in content_changes {
                    let Change::TextDocumentContentChangeWholeDocument(whole) = change else {
                        return Err("a change must give the whole text".into());
                    };
                    document.file.text = whole.text.into();
                }
            }
            "textDocument/didClose" => {
                documents
                    .remove(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri.0);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                folders.retain(|own| event.removed.iter().all(|it| uri::to_path(&it.uri) != *own));
                folders.extend(event.added.iter().map(|it| uri::to_path(&it.uri)));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        if method != "textDocument/didChange" {
            self.workspace.look_at_disk();
        }
        self.revision += 1;
        Ok(self.to_check.send((self.revision, self.workspace.clone()))?)
    }

    fn publish(&mut self, mut all: Diagnostics) -> Result<(), Failure> {
        let marked = std::mem::replace(&mut self.marked, all.keys().cloned().collect());
        for uri in marked.into_iter().chain(self.workspace.documents.keys().cloned()) {
            all.entry(uri).or_default();
        }
        for (uri, diagnostics) in all {
            let version = self.workspace.documents.get(&uri).map(|document| document.version);
            let params = PublishDiagnosticsParams { uri: Uri(uri), version, diagnostics };
            self.send(Notification::new("textDocument/publishDiagnostics".into(), params))?;
        }
        Ok(())
    }
}

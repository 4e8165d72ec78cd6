//! Just enough HTTP: one request to a connection, from this machine's own browser.
//!
//! No path reaches the disk. A `GET` names a file of the page, which is in the binary. All else is a
//! `POST`, for which a browser always says which site is asking. Every path starts with a secret.

use super::secret::Secret;
use super::{PAGE, ViewerState};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::STACK_BYTES;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Tried in turn if no port is asked for, before leaving the choice to the system.
const USUAL_PORTS: std::ops::Range<u16> = 7455..7465;
const PATIENCE: Duration = Duration::from_secs(10);
const POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

pub struct Server {
    listener: TcpListener,
    port: u16,
    admission: Admission,
}

struct Admission {
    secret: Secret,
    /// It leads to the secret, once.
    ticket: Secret,
    is_ticket_valid: AtomicBool,
}

struct Response {
    status: &'static str,
    /// The one that says what it holds, or where it leads.
    header: String,
    body: Vec<u8>,
}

struct Request {
    is_post: bool,
    path: String,
    body: Vec<u8>,
}

/// A status line, and why.
struct Refusal(&'static str, String);

impl Server {
    pub fn bind(port: Option<u16>) -> Result<Self, Error> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let usual = || USUAL_PORTS.into_iter().find_map(|port| bind(port).ok());
        let listener = port.map_or_else(|| usual().map_or_else(|| bind(0), Ok), bind);
        let admission = Admission {
            secret: Secret::new()?,
            ticket: Secret::new()?,
            is_ticket_valid: AtomicBool::new(false),
        };
        let server = listener.and_then(|listener| {
            Ok(Self { port: listener.local_addr()?.port(), listener, admission })
        });
        server.map_err(|cause| {
            let message = format!("cannot listen on port {}: {cause}", port.unwrap_or(0));
            Error::input(message, "choose another with --port, or leave it out")
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.admission.secret)
    }

    /// An address that works once. Any account can read the command line of a browser that it starts.
    pub fn ticket(&self) -> String {
        self.admission.is_ticket_valid.store(true, Ordering::Relaxed);
        format!("http://127.0.0.1:{}/{}/", self.port, self.admission.ticket)
    }

    /// Goes on until the process is stopped.
    pub fn serve(self, viewer: ViewerState) {
        let shared = Arc::new((self.admission, Mutex::new(viewer)));
        for stream in self.listener.incoming().flatten() {
            // Each open connection holds one reference.
            if Arc::strong_count(&shared) <= limits::CONNECTIONS {
                let shared = Arc::clone(&shared);
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                // A browser that has gone away wants no answer, so a failure goes nowhere.
                let _ = builder.spawn(move || converse(stream, &shared.0, &shared.1));
            }
        }
    }
}

impl Admission {
    fn admit(&self, request: &Request, viewer: &Mutex<ViewerState>) -> Result<Response, Refusal> {
        let mut parts = request.path.splitn(3, '/').skip(1);
        let shown = parts.next().and_then(Secret::parse);
        if shown == Some(self.secret) {
            // The page finds its other files only from an address that ends with a slash.
            return parts.next().map_or(Ok(self.way_in()), |name| answer(request, name, viewer));
        }
        if shown == Some(self.ticket) && self.is_ticket_valid.swap(false, Ordering::Relaxed) {
            return Ok(self.way_in());
        }
        Err(Refusal("403 Forbidden", "open the whole address that `sillage view` printed".into()))
    }

    fn way_in(&self) -> Response {
        let header = format!("Location: /{}/", self.secret);
        Response { status: "303 See Other", header, body: Vec::new() }
    }
}

impl Response {
    fn of(status: &'static str, sort: &str, body: Vec<u8>) -> Self {
        Self { status, header: format!("Content-Type: {sort}"), body }
    }
}

fn converse(
    mut stream: TcpStream,
    admission: &Admission,
    viewer: &Mutex<ViewerState>,
) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let response = read(&mut stream)?.and_then(|request| admission.admit(&request, viewer));
    let Response { status, header, body } = response.unwrap_or_else(|Refusal(status, why)| {
        Response::of(status, "text/plain; charset=utf-8", why.into_bytes())
    });
    let head = format!(
        "HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {}\r\nConnection: close\r\n\
         Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\nContent-Security-Policy: {POLICY}\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}

fn read(stream: &mut TcpStream) -> io::Result<Result<Request, Refusal>> {
    let mut bytes = Vec::new();
    let mut block = [0; 4096];
    loop {
        match stream.read(&mut block)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => bytes.extend(&block[..count]),
        }
        if let Some(outcome) = parse(&bytes).transpose() {
            return Ok(outcome);
        }
    }
}

/// `None` if more is to come.
fn parse(bytes: &[u8]) -> Result<Option<Request>, Refusal> {
    let bad = |why: &dyn ToString| Refusal("400 Bad Request", why.to_string());
    let too_large = || Refusal("413 Content Too Large", "the request is too large".into());
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(bytes).map_err(|cause| bad(&cause))? else {
        return if bytes.len() > limits::REQUEST_BYTES { Err(too_large()) } else { Ok(None) };
    };
    let header = |name: &str| {
        let found = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| str::from_utf8(header.value).unwrap_or_default())
    };
    let length = header("Content-Length").map_or(Ok(0), str::parse).map_err(|cause| bad(&cause))?;
    if length > limits::REQUEST_BYTES {
        return Err(too_large());
    }
    let Some(body) = bytes.get(start..start + length) else { return Ok(None) };
    let is_post = match head.method {
        Some("GET") => false,
        Some("POST") => true,
        _ => return Err(Refusal("405 Method Not Allowed", "use GET or POST".into())),
    };
    if !is_from_own_page(header("Host").unwrap_or_default(), header("Origin")) {
        return Err(Refusal(
            "403 Forbidden",
            "the viewer serves only its own page, on loopback".into(),
        ));
    }
    let path = head.path.and_then(|path| path.split('?').next()).unwrap_or_default();
    Ok(Some(Request { is_post, path: path.into(), body: body.into() }))
}

/// Any port will do, so that a tunnel from another machine's loopback works.
fn is_from_own_page(host: &str, origin: Option<&str>) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    matches!(name, "127.0.0.1" | "localhost")
        && port.parse::<u16>().is_ok()
        && origin.is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

/// `name` is what follows the secret.
fn answer(request: &Request, name: &str, viewer: &Mutex<ViewerState>) -> Result<Response, Refusal> {
    let missing = || Refusal("404 Not Found", "the viewer has no such page".into());
    if request.is_post {
        if name != "ask" {
            return Err(missing());
        }
        let question = serde_json::from_slice(&request.body)
            .map_err(|cause| Refusal("400 Bad Request", cause.to_string()))?;
        let answer = viewer.lock().unwrap_or_else(PoisonError::into_inner).answer(question);
        return Ok(Response::of("200 OK", "application/octet-stream", answer));
    }
    let name = if name.is_empty() { "index.html" } else { name };
    let (_, bytes) = PAGE.iter().find(|file| file.0 == name).ok_or_else(missing)?;
    let sort = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    Ok(Response::of("200 OK", sort, bytes.to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Options;
    use crate::show::Playhead;
    use crate::show::viewer::Invocation;

    #[test]
    fn the_address_that_a_browser_is_started_with_leads_to_the_secret_once() {
        let folder = tempfile::TempDir::new().unwrap();
        let scene = folder.path().join("a.toml");
        std::fs::write(&scene, "run.ticks = 1").unwrap();
        let playhead = Playhead::of_scene(&scene, &Options::new().threads(1)).unwrap();
        let invocation = Invocation::of(scene, str::to_owned);
        let viewer = Mutex::new(ViewerState::new(playhead, invocation).unwrap());
        let server = Server::bind(Some(0)).unwrap();
        let visit = || {
            let path = format!("/{}/", server.admission.ticket);
            let request = Request { is_post: false, path, body: Vec::new() };
            server.admission.admit(&request, &viewer).ok().map(|response| response.header)
        };
        assert_eq!(visit(), None);
        let secret = server.admission.secret.to_string();
        assert!(!server.ticket().contains(&secret) && server.address().contains(&secret));
        assert_eq!(visit(), Some(format!("Location: /{secret}/")));
        assert_eq!(visit(), None);
    }
}

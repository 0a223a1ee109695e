//! The page's files and routes, served from a thread of their own.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderName};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use futures_util::future::select;
use futures_util::stream;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::actions::{Action, Change, Kind};
use super::frame::Request;
use super::guard::guard;
use super::mailbox::{Command, Mailbox, Question};
use super::{details, settings};
use crate::error::{Error, Result};

const MOST_REQUEST_BYTES: usize = 4096;
/// The limits on DNA from the editor, and on a file that is dropped on the page.
const MOST_DNA_BYTES: usize = 1 << 20;
const MOST_UPLOAD_BYTES: usize = 16 << 20;
const NEEDS_SECRET: &str = "this page can only look: to act, open the address that darwinjit has printed";
/// How often an open page is written to. That reveals a connection that has died silently.
const HEARTBEAT: Duration = Duration::from_secs(10);

macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), $kind, include_str!(concat!("../../web/", $name))),)*)*]
    };
}

const PAGE: &str = include_str!("../../web/viewer.html");
/// Browsers may cache the icon, since Chromium asks for it whenever the page changes its address, even after the run has ended.
static ICON: ([(HeaderName, &str); 2], &str) =
    ([(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "max-age=86400")], include_str!("../../web/icon.svg"));
const FILES: &[(&str, &str, &str)] = files! {
    "text/css; charset=utf-8": "theme.css" "viewer.css";
    "text/javascript; charset=utf-8":
        "viewer.js" "camera.js" "cells.js" "chart.js" "dom.js" "dots.js" "editor.js" "field.js" "frame.js" "inspector.js" "link.js"
        "keys.js" "pace.js" "panel.js" "pointer.js" "settings.js" "timeline.js" "tools.js" "view.js";
};

/// The server stops when this is dropped.
pub struct Server {
    /// The page's address, with the secret.
    pub address: String,
    /// It leads there once. A browser is started with this, since other users can read a program's arguments.
    pub one_time_address: String,
    _stop: oneshot::Sender<Infallible>,
}

impl Server {
    pub fn start(port: u16, mailbox: Arc<Mailbox>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Error::bad_input(format!("cannot listen on port {port}: {error}. Choose another with --port"))
        })?;
        Self::spawn(listener, mailbox)
            .map_err(|error| Error::other(format!("cannot start the viewer: {error}")))
    }

    fn spawn(listener: TcpListener, mailbox: Arc<Mailbox>) -> io::Result<Self> {
        let (address, (stop, stopped)) = (listener.local_addr()?, oneshot::channel());
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let [secret, ticket] = [random_word()?, random_word()?];
        let serving = axum::serve(listener, routes(mailbox, address.port(), &secret, &ticket)).into_future();
        std::thread::Builder::new().name("viewer".to_owned()).spawn(move || {
            runtime.block_on(select(serving, stopped));
        })?;
        Ok(Self {
            address: format!("http://{address}/{secret}/"),
            one_time_address: format!("http://{address}/{ticket}"),
            _stop: stop,
        })
    }
}

fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The page and the routes that only look are served with and without the secret, and the others only with it. Every route
/// that touches the run is a POST, because a browser then sends the `Origin` header that the guard checks.
fn routes(mailbox: Arc<Mailbox>, port: u16, secret: &str, ticket: &str) -> Router {
    let mut router = Router::new();
    for prefix in ["", &format!("/{secret}")] {
        for &(path, kind, text) in FILES.iter().chain(&[("/", "text/html; charset=utf-8", PAGE)]) {
            router = router.route(&format!("{prefix}{path}"), get(([(CONTENT_TYPE, kind)], text)));
        }
        router = router.route(&format!("{prefix}/icon.svg"), get(ICON.clone()));
        let looking = [
            ("presence", post(presence)),
            ("frame", post(frame)),
            ("panel", post(panel)),
            ("settings", post(current_settings)),
        ];
        let acting = [
            ("order", post(order)),
            ("act", post(act).layer(DefaultBodyLimit::max(MOST_DNA_BYTES))),
            ("check", post(check).layer(DefaultBodyLimit::max(MOST_DNA_BYTES))),
            ("upload", post(upload).layer(DefaultBodyLimit::max(MOST_UPLOAD_BYTES))),
        ];
        let acting = acting.map(|(name, route)| {
            (name, if prefix.is_empty() { post((StatusCode::FORBIDDEN, NEEDS_SECRET)) } else { route })
        });
        for (name, route) in looking.into_iter().chain(acting) {
            router = router.route(&format!("{prefix}/api/{name}"), route);
        }
    }
    let (page, is_used) = (format!("/{secret}/"), Arc::new(AtomicBool::new(false)));
    let redeem = async move || Redirect::to(if is_used.swap(true, Relaxed) { "/" } else { &page });
    router
        .route(&format!("/{ticket}"), get(redeem))
        .with_state(mailbox)
        .layer(DefaultBodyLimit::max(MOST_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(port, guard))
}

/// A response that never ends, which tells whether a page is open. A browser keeps it up even for a page that is hidden
/// or busy, and closes it with the page.
async fn presence(State(mailbox): State<Arc<Mailbox>>) -> Body {
    Body::from_stream(stream::unfold((mailbox.register_page(), Duration::ZERO), async |(presence, pause)| {
        tokio::time::sleep(pause).await;
        Some((Ok::<_, Infallible>("\n"), (presence, HEARTBEAT)))
    }))
}

type Refusal = (StatusCode, String);

async fn answer<T>(answer: Option<oneshot::Receiver<T>>) -> Result<T, Refusal> {
    let is_busy = || (StatusCode::SERVICE_UNAVAILABLE, "the run is busy or has ended".to_owned());
    answer.ok_or_else(is_busy)?.await.map_err(|_| is_busy())
}

fn no_island() -> Refusal {
    (StatusCode::NOT_FOUND, "there is no such island".to_owned())
}

fn refusal(why: String) -> Refusal {
    (StatusCode::UNPROCESSABLE_ENTITY, why)
}

async fn frame(
    State(mailbox): State<Arc<Mailbox>>,
    Json(request): Json<Request>,
) -> Result<Vec<u8>, Refusal> {
    let frame =
        answer(mailbox.ask(|reply| Question::Frame(Box::new(request), Box::default(), reply))).await?;
    Ok(frame.ok_or_else(no_island)?.encode())
}

async fn panel(
    State(mailbox): State<Arc<Mailbox>>,
    Json(island): Json<usize>,
) -> Result<Json<Value>, Refusal> {
    let mut panel = json!(mailbox.history(island).ok_or_else(no_island)?.panel());
    let (marks, plot) = mailbox.track(|tracker| (tracker.marks.clone(), tracker.plot.clone()));
    (panel["marks"], panel["plot"]) = (json!(marks), json!(plot.map(|plot| plot.html())));
    Ok(Json(panel))
}

async fn current_settings(
    State(mailbox): State<Arc<Mailbox>>,
    Json(island): Json<usize>,
) -> Result<Json<Vec<settings::Section>>, Refusal> {
    let values = answer(mailbox.ask(|reply| Question::Settings(island, reply))).await?;
    Ok(Json(settings::sections(&values.ok_or_else(no_island)?)))
}

async fn order(
    State(mailbox): State<Arc<Mailbox>>,
    Json(order): Json<Command>,
) -> Result<StatusCode, Refusal> {
    mailbox.apply(order).map(|()| StatusCode::NO_CONTENT).map_err(refusal)
}

async fn act(State(mailbox): State<Arc<Mailbox>>, Json(action): Json<Action>) -> Result<String, Refusal> {
    answer(mailbox.request(action)).await?.map_err(refusal)
}

async fn check(Json(text): Json<String>) -> Json<Vec<Value>> {
    Json(details::findings(&text))
}

#[derive(Deserialize)]
struct Upload {
    island: usize,
    name: String,
    count: u32,
    x: f64,
    y: f64,
}

async fn upload(
    mailbox: State<Arc<Mailbox>>,
    Query(file): Query<Upload>,
    bytes: Bytes,
) -> Result<String, Refusal> {
    let kind = Kind::Add { name: file.name, bytes: bytes.into(), count: file.count, at: [file.x, file.y] };
    act(mailbox, Json(Action::Change(Change { island: file.island, kind }))).await
}

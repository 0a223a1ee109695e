//! The page's files and routes, served from a thread of their own.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use futures_util::future::select;
use futures_util::stream;
use tokio::sync::oneshot;

use super::frame::Request;
use super::guard::guard;
use super::history::Panel;
use super::mailbox::{Command, Mailbox};
use crate::error::{Error, Result};

const MOST_REQUEST_BYTES: usize = 4096;
/// How often an open page is written to. That reveals a connection that has died silently.
const HEARTBEAT: Duration = Duration::from_secs(10);

macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), $kind, include_str!(concat!("../../web/", $name))),)*)*]
    };
}

const PAGE: &str = include_str!("../../web/viewer.html");
const FILES: &[(&str, &str, &str)] = files! {
    "image/svg+xml": "icon.svg";
    "text/css; charset=utf-8": "theme.css" "viewer.css";
    "text/javascript; charset=utf-8":
        "viewer.js" "camera.js" "cells.js" "chart.js" "dom.js" "dots.js" "field.js" "frame.js" "inspector.js" "link.js" "panel.js";
};

/// The server stops when this is dropped.
pub struct Server {
    pub address: SocketAddr,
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
        let serving = axum::serve(listener, routes(mailbox, address.port())).into_future();
        std::thread::Builder::new().name("viewer".to_owned()).spawn(move || {
            runtime.block_on(select(serving, stopped));
        })?;
        Ok(Self { address, _stop: stop })
    }
}

/// Every route that touches the run is a POST, because a browser then sends the `Origin` header that the guard checks.
fn routes(mailbox: Arc<Mailbox>, port: u16) -> Router {
    let files = FILES.iter().chain(&[("/", "text/html; charset=utf-8", PAGE)]);
    files
        .fold(Router::new(), |router, &(path, kind, text)| {
            router.route(path, get(([(CONTENT_TYPE, kind)], text)))
        })
        .route("/api/presence", post(presence))
        .route("/api/frame", post(frame))
        .route("/api/panel", post(panel))
        .route("/api/order", post(order))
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

async fn frame(
    State(mailbox): State<Arc<Mailbox>>,
    Json(request): Json<Request>,
) -> Result<Vec<u8>, StatusCode> {
    let answer = mailbox.ask(request).ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let frame = answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(frame.ok_or(StatusCode::NOT_FOUND)?.encode())
}

async fn panel(
    State(mailbox): State<Arc<Mailbox>>,
    Json(island): Json<usize>,
) -> Result<Json<Panel>, StatusCode> {
    Ok(Json(mailbox.history(island).ok_or(StatusCode::NOT_FOUND)?.panel()))
}

async fn order(State(mailbox): State<Arc<Mailbox>>, Json(order): Json<Command>) -> StatusCode {
    if mailbox.apply(&order) { StatusCode::NO_CONTENT } else { StatusCode::UNPROCESSABLE_ENTITY }
}

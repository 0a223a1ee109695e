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

use super::desk::{Desk, Order};
use super::frame::Request;
use super::guard::guard;
use super::history::Panel;
use crate::failure::{Failure, Outcome};

const MOST_REQUEST_BYTES: usize = 4096;
/// How often an open page is written to, which finds out a connection that has died silently.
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

/// It stops when this is dropped.
pub struct Server {
    pub address: SocketAddr,
    _stop: oneshot::Sender<Infallible>,
}

impl Server {
    pub fn start(port: u16, desk: Arc<Desk>) -> Outcome<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Failure::BadInput(format!("cannot listen on port {port}: {error}. Choose another with --port"))
        })?;
        Self::spawn(listener, desk)
            .map_err(|error| Failure::Other(format!("cannot start the viewer: {error}")))
    }

    fn spawn(listener: TcpListener, desk: Arc<Desk>) -> io::Result<Self> {
        let (address, (stop, stopped)) = (listener.local_addr()?, oneshot::channel());
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let serving = axum::serve(listener, routes(desk, address.port())).into_future();
        std::thread::Builder::new().name("viewer".to_owned()).spawn(move || {
            runtime.block_on(select(serving, stopped));
        })?;
        Ok(Self { address, _stop: stop })
    }
}

/// All that touches the run is a POST, for which a browser names the page that asks.
fn routes(desk: Arc<Desk>, port: u16) -> Router {
    let files = FILES.iter().chain(&[("/", "text/html; charset=utf-8", PAGE)]);
    files
        .fold(Router::new(), |router, &(path, kind, text)| {
            router.route(path, get(([(CONTENT_TYPE, kind)], text)))
        })
        .route("/api/presence", post(presence))
        .route("/api/frame", post(frame))
        .route("/api/panel", post(panel))
        .route("/api/order", post(order))
        .with_state(desk)
        .layer(DefaultBodyLimit::max(MOST_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(port, guard))
}

/// A response without end. A browser keeps it open for a page that is hidden or busy, and closes it with the page.
async fn presence(State(desk): State<Arc<Desk>>) -> Body {
    Body::from_stream(stream::unfold((desk.greet(), Duration::ZERO), async |(presence, pause)| {
        tokio::time::sleep(pause).await;
        Some((Ok::<_, Infallible>("\n"), (presence, HEARTBEAT)))
    }))
}

async fn frame(State(desk): State<Arc<Desk>>, Json(request): Json<Request>) -> Result<Vec<u8>, StatusCode> {
    let answer = desk.ask(request).ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let frame = answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(frame.ok_or(StatusCode::NOT_FOUND)?.encode())
}

async fn panel(State(desk): State<Arc<Desk>>, Json(island): Json<usize>) -> Result<Json<Panel>, StatusCode> {
    Ok(Json(desk.history(island).ok_or(StatusCode::NOT_FOUND)?.panel()))
}

async fn order(State(desk): State<Arc<Desk>>, Json(order): Json<Order>) -> StatusCode {
    if desk.obey(&order) { StatusCode::NO_CONTENT } else { StatusCode::UNPROCESSABLE_ENTITY }
}

//! Keeps other sites out. Any page in the user's browser can send requests to loopback, and one that points its own
//! name at 127.0.0.1 could read the answers too.

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let only_reads = matches!(*request.method(), Method::GET | Method::HEAD);
    let names_another =
        request.uri().authority().is_some_and(|authority| loopback_port(authority.as_str()).is_none());
    let mut response = if !names_another && admits(request.headers(), only_reads) {
        next.run(request).await
    } else {
        let refusal = format!("This viewer answers only its own page, at http://127.0.0.1:{port}/\n");
        (StatusCode::FORBIDDEN, refusal).into_response()
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    response
}

/// The request must be addressed to loopback, and must come from the page at that same port. The port need not be the
/// server's own, as it is another behind a tunnel such as `ssh -L 9000:127.0.0.1:8080`.
fn admits(headers: &HeaderMap, only_reads: bool) -> bool {
    let all =
        |name| headers.get_all(name).iter().map(|value| value.to_str().unwrap_or("")).collect::<Vec<_>>();
    let [host] = all(header::HOST)[..] else { return false };
    let Some(port) = loopback_port(host) else { return false };
    match all(header::ORIGIN)[..] {
        [] => only_reads,
        [origin] => origin.strip_prefix("http://").and_then(loopback_port) == Some(port),
        _ => false,
    }
}

/// The port of an address such as `localhost:8080`, if its name is one that no other site can have.
fn loopback_port(authority: &str) -> Option<u16> {
    let (name, port) =
        authority.rsplit_once(':').filter(|_| !authority.ends_with(']')).unwrap_or((authority, "80"));
    ["127.0.0.1", "localhost", "[::1]"].iter().find(|own| own.eq_ignore_ascii_case(name))?;
    port.parse().ok()
}

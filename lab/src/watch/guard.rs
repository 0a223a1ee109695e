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
    let names_another = request.uri().authority().is_some_and(|authority| !is_own(authority.as_str(), port));
    let mut response = if !names_another && admits(request.headers(), only_reads, port) {
        next.run(request).await
    } else {
        let refusal = format!("This viewer answers only its own page, at http://127.0.0.1:{port}/\n");
        (StatusCode::FORBIDDEN, refusal).into_response()
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    response
}

fn admits(headers: &HeaderMap, only_reads: bool, port: u16) -> bool {
    let all =
        |name| headers.get_all(name).iter().map(|value| value.to_str().unwrap_or("")).collect::<Vec<_>>();
    let is_addressed = matches!(all(header::HOST)[..], [host] if is_own(host, port));
    is_addressed
        && match all(header::ORIGIN)[..] {
            [] => only_reads,
            [origin] => origin.strip_prefix("http://").is_some_and(|origin| is_own(origin, port)),
            _ => false,
        }
}

fn is_own(authority: &str, port: u16) -> bool {
    let (name, its_port) = authority.rsplit_once(':').unwrap_or((authority, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && its_port == port.to_string()
}

//! Who may ask. A page in a browser can reach loopback too, by its address or by a name that it controls.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Context, ensure};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use reqwest::Url;

use super::{Failure, Proxy};
use crate::text::clip;

/// Has no `Debug`, so that the token cannot be printed by mistake.
pub struct Gate {
    is_on_loopback: bool,
    token: Option<String>,
    hosts: Vec<String>,
    origins: Vec<Url>,
}

impl Gate {
    /// For a server on `address`, which also answers to the names in `hosts` and to pages from `origins`.
    pub fn new(address: IpAddr, token: Option<&str>, hosts: &[String], origins: &[String]) -> anyhow::Result<Self> {
        let token = token.map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned);
        let is_on_loopback = address.to_canonical().is_loopback();
        let mend = "set CANON_SERVE_TOKEN, or give --token";
        ensure!(is_on_loopback || token.is_some(), "other machines can reach {address}, so it needs a token; {mend}");
        ensure!(
            hosts.is_empty() || token.is_some(),
            "--allow-host lets other machines in, so it needs a token; {mend}"
        );
        ensure!(
            token.iter().flat_map(|token| token.bytes()).all(|byte| byte.is_ascii_graphic()),
            "no client could send this token; use ASCII letters, digits and punctuation"
        );
        let host = |host: &String| {
            name_in(host).with_context(|| format!("`{host}` is not a host's name; write it like table.example"))
        };
        let origin = |origin: &String| {
            web_address(origin)
                .with_context(|| format!("`{origin}` is not an origin; write it like https://table.example"))
        };
        Ok(Self {
            is_on_loopback,
            token,
            hosts: hosts.iter().map(host).collect::<Result<_, _>>()?,
            origins: origins.iter().map(origin).collect::<Result<_, _>>()?,
        })
    }

    fn check_source(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let refuse = |code, message| Err(Failure::new(StatusCode::FORBIDDEN, code, message));
        let host = text(header::HOST).unwrap_or_default();
        if !name_in(&host).is_some_and(|name| self.answers_to(&name)) {
            let host = clip(&host, 100);
            return refuse(
                "foreign_host",
                format!("the host `{host}` is foreign; if it is yours, serve with --allow-host"),
            );
        }
        let is_welcome = |page: Url| {
            page.host_str().is_some_and(is_this_machine) || self.origins.iter().any(|own| own.origin() == page.origin())
        };
        match text(header::ORIGIN) {
            Some(origin) if !web_address(&origin).is_some_and(is_welcome) => refuse(
                "foreign_origin",
                format!("the origin `{}` is foreign; if it is yours, serve with --allow-origin", clip(&origin, 100)),
            ),
            _ => Ok(()),
        }
    }

    /// Nobody can make a bare address lead somewhere else, as they can a name.
    fn answers_to(&self, name: &str) -> bool {
        is_this_machine(name)
            || self.hosts.iter().any(|own| own == name)
            || (!self.is_on_loopback && address(name).is_some())
    }

    fn check_token(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let Some(token) = &self.token else { return Ok(()) };
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        if given.is_some_and(|(scheme, given)| scheme.eq_ignore_ascii_case("bearer") && is_same(given.trim(), token)) {
            return Ok(());
        }
        let message = "the token is missing or wrong; give the one that the server was started with as the API key";
        Err(Failure::new(StatusCode::UNAUTHORIZED, "invalid_api_key", message))
    }
}

/// Stands before every route, and logs every failure.
pub async fn keep(State(proxy): State<Arc<Proxy>>, request: Request, next: Next) -> Response {
    let response = match proxy.gate.check_source(request.headers()) {
        Ok(()) => admit(&proxy.gate, request, next).await,
        Err(failure) => failure.into_response(),
    };
    if let Some(failure) = response.extensions().get::<Failure>() {
        proxy.warn(&format!("answered {}: {}", response.status().as_u16(), failure.message));
    }
    response
}

/// Lets a welcome page read the answer. Its browser first asks whether it may, without the token.
async fn admit(gate: &Gate, request: Request, next: Next) -> Response {
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        let asked = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS);
        let headers = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone())]);
        (StatusCode::NO_CONTENT, headers, [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST")]).into_response()
    } else if let Err(failure) = gate.check_token(request.headers()) {
        failure.into_response()
    } else {
        next.run(request).await
    };
    if let Some(origin) = origin {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        response.headers_mut().append(header::VARY, HeaderValue::from_static("origin"));
    }
    response
}

/// Only a scheme, a host and a port.
fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| url.as_str() == format!("{}/", url.origin().ascii_serialization()))
}

/// The host of `HOST` or `HOST:PORT`, in one spelling.
fn name_in(authority: &str) -> Option<String> {
    Some(web_address(&format!("http://{authority}"))?.host_str()?.to_owned())
}

fn address(name: &str) -> Option<IpAddr> {
    name.trim_matches(['[', ']']).parse().ok()
}

fn is_this_machine(name: &str) -> bool {
    name == "localhost" || address(name).is_some_and(|address| address.to_canonical().is_loopback())
}

/// Takes as long wherever the first difference is.
fn is_same(a: &str, b: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(a.as_bytes(), b.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_loopback_it_answers_to_addresses_but_not_to_strange_names() {
        let answers = |address: &str, host| {
            let gate = Gate::new(address.parse().unwrap(), Some("t"), &["Table.example".to_owned()], &[]).unwrap();
            name_in(host).is_some_and(|name| gate.answers_to(&name))
        };
        assert!(answers("0.0.0.0", "192.0.2.7:80") && answers("::", "[2001:db8::1]:80"));
        assert!(answers("0.0.0.0", "table.example:80"));
        assert!(!answers("0.0.0.0", "other.example") && !answers("127.0.0.1", "192.0.2.7:80"));
    }
}

//! Where a provider listens, and how it wants its key.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use super::Error;

const OLLAMA_PORT: &str = "11434";

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Provider {
    Ollama,
    OpenAi,
    OpenRouter,
    Anthropic,
}

impl Provider {
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
            Self::OpenRouter => "OPENROUTER_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    /// Names the one other server that may have the key. The providers' own libraries pair the two likewise.
    pub fn address_variable(self) -> &'static str {
        match self {
            Self::Ollama => "OLLAMA_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::OpenRouter => "OPENROUTER_BASE_URL",
            Self::Anthropic => "ANTHROPIC_BASE_URL",
        }
    }

    /// Whether the provider itself answers there.
    fn owns(self, url: &Url) -> bool {
        let domain = match self {
            Self::Ollama => "ollama.com",
            Self::OpenAi => "api.openai.com",
            Self::OpenRouter => "openrouter.ai",
            Self::Anthropic => "api.anthropic.com",
        };
        let region = url.domain().and_then(|host| host.strip_suffix(domain));
        let is_service = url.scheme() == "https" && region.is_some_and(|it| it.is_empty() || it.ends_with('.'));
        is_service
            || is_same_server(self.home(), url)
            || is_same_server(&self.home().replace("127.0.0.1", "localhost"), url)
    }

    pub fn key(self) -> Option<String> {
        std::env::var(self.key_variable()).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
    }

    fn home(self) -> &'static str {
        match self {
            Self::Ollama => "http://127.0.0.1:11434",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Anthropic => "https://api.anthropic.com",
        }
    }

    /// The path to post to. Guides disagree on how much of it a base URL holds, so any part may be there.
    fn path(self, base: &str) -> String {
        let without =
            |tails: &[&str]| tails.iter().fold(base.trim_end_matches('/'), |path, tail| path.trim_end_matches(tail));
        match self {
            Self::Ollama => format!("{}/api/chat", without(&["/api/chat", "/api", "/v1"])),
            Self::Anthropic => format!("{}/v1/messages", without(&["/messages", "/v1"])),
            Self::OpenAi | Self::OpenRouter if without(&[]).is_empty() => "/v1/chat/completions".to_owned(),
            Self::OpenAi | Self::OpenRouter => format!("{}/chat/completions", without(&["/chat/completions"])),
        }
    }
}

fn is_same_server(address: &str, url: &Url) -> bool {
    Url::parse(address.trim()).is_ok_and(|address| address.origin() == url.origin())
}

/// `OLLAMA_HOST` as Ollama's own clients read it: the scheme, the host and the port may each be left out.
fn ollama_address(variable: &str) -> Result<Option<String>, Error> {
    let address = match variable.trim_matches([' ', '"', '\'']) {
        "" => return Ok(None),
        whole if whole.contains("://") => whole.to_owned(),
        ip if ip.parse::<Ipv6Addr>().is_ok() => format!("http://[{ip}]:{OLLAMA_PORT}"),
        bare => {
            let (host, path) = bare.split_once('/').unwrap_or((bare, ""));
            let (host, port) = host.rsplit_once(':').filter(|_| !host.ends_with(']')).unwrap_or((host, OLLAMA_PORT));
            format!("http://{}:{port}/{path}", if host.is_empty() { "127.0.0.1" } else { host })
        }
    };
    let mut url = Url::parse(&address).map_err(|_| Error::new("OLLAMA_HOST is no address; write it like box:11434"))?;
    // People set it to this for the server to listen everywhere, and Windows cannot connect there.
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        _ = url.set_ip_host(Ipv4Addr::LOCALHOST.into());
    }
    Ok(Some(url.into()))
}

pub(super) struct Endpoint {
    pub provider: Provider,
    pub url: Url,
    /// It is the provider's own paid service, and not a server that speaks like it.
    pub is_hosted: bool,
    may_have_key: bool,
}

impl Endpoint {
    pub fn new(provider: Provider, base: Option<&str>) -> Result<Self, Error> {
        // The address is not repeated, since it may hold a password.
        let host = std::env::var("OLLAMA_HOST").ok().filter(|_| provider == Provider::Ollama && base.is_none());
        let host = host.as_deref().map(ollama_address).transpose()?.flatten();
        let mut url = Url::parse(base.or(host.as_deref()).unwrap_or(provider.home()))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::new("the base URL is not a web address; write it like http://localhost:1234/v1"))?;
        url.set_path(&provider.path(url.path()));
        let is_hosted = is_same_server(provider.home(), &url) && provider != Provider::Ollama;
        let is_paired = std::env::var(provider.address_variable()).is_ok_and(|paired| is_same_server(&paired, &url));
        Ok(Self { provider, may_have_key: is_paired || provider.owns(&url), url, is_hosted })
    }

    /// Says so, if there is a key that this server may not have.
    pub fn withheld_key(&self) -> Option<String> {
        let (key, address) = (self.provider.key_variable(), self.provider.address_variable());
        let server = self.url.origin().ascii_serialization();
        (!self.may_have_key && self.provider.key().is_some()).then(|| {
            format!("{key} is not sent to {server}, which is not its provider; if the key is for that server, set {address}={server}")
        })
    }

    /// The address without any password or query.
    pub fn shown(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// The parts of the address that may be keys.
    pub fn credentials(&self) -> Vec<String> {
        let queried = self.url.query_pairs().map(|(_, value)| value.into_owned());
        self.url.password().map(str::to_owned).into_iter().chain(queried).collect()
    }

    pub fn is_on_this_machine(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => host == "localhost" || host.ends_with(".localhost"),
        }
    }

    pub fn headers(&self) -> Result<HeaderMap, Error> {
        let variable = self.provider.key_variable();
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if self.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        let (name, value) = match self.provider.key().filter(|_| self.may_have_key) {
            Some(key) if self.provider == Provider::Anthropic => ("x-api-key", key),
            Some(key) => ("authorization", format!("Bearer {key}")),
            None if self.is_hosted => {
                return Err(Error::new(format!("{variable} is not set"))
                    .mend("Set it to your key, or give another server with --base-url"));
            }
            None => return Ok(headers),
        };
        let mut value = HeaderValue::from_str(&value)
            .map_err(|_| Error::new(format!("{variable} holds a character that no key has; set it again")))?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok(headers)
    }
}

#[cfg(test)]
mod tests {
    use super::Provider::*;
    use super::*;

    #[test]
    fn completes_a_base_url() {
        for (provider, base, whole) in [
            (OpenAi, None, "https://api.openai.com/v1/chat/completions"),
            (OpenRouter, None, "https://openrouter.ai/api/v1/chat/completions"),
            (Anthropic, None, "https://api.anthropic.com/v1/messages"),
            (Ollama, Some("http://box/v1/"), "http://box/api/chat"),
            (OpenAi, Some("http://box:1234"), "http://box:1234/v1/chat/completions"),
            (OpenAi, Some("http://me:pass@box/x/chat/completions?key=k"), "http://box/x/chat/completions"),
            (Anthropic, Some("http://box/x/v1"), "http://box/x/v1/messages"),
        ] {
            assert_eq!(Endpoint::new(provider, base).unwrap().shown(), whole);
        }
    }

    #[test]
    fn a_provider_owns_only_its_own_addresses() {
        for (provider, base, is_own) in [
            (OpenAi, "https://api.openai.com/v1", true),
            (OpenAi, "https://eu.api.openai.com/v1", true),
            (Ollama, "http://localhost:11434", true),
            (Ollama, "https://ollama.com", true),
            (OpenAi, "http://api.openai.com/v1", false),
            (OpenAi, "https://api.openai.com.example/v1", false),
            (OpenAi, "https://api.openai.com@example.org/v1", false),
            (OpenAi, "https://openrouter.ai/api/v1", false),
            (OpenRouter, "https://notopenrouter.ai", false),
            (Anthropic, "http://localhost:11434", false),
            (Ollama, "http://localhost:1234", false),
        ] {
            assert_eq!(provider.owns(&Url::parse(base).unwrap()), is_own, "{base}");
        }
    }

    #[test]
    fn reads_ollamas_variable_as_its_clients_do() {
        for (variable, address) in [
            (" ", None),
            ("box", Some("http://box:11434/")),
            ("'box:8'", Some("http://box:8/")),
            (":8", Some("http://127.0.0.1:8/")),
            ("0.0.0.0", Some("http://127.0.0.1:11434/")),
            ("::1", Some("http://[::1]:11434/")),
            ("[::1]", Some("http://[::1]:11434/")),
            ("box/llm", Some("http://box:11434/llm")),
            ("https://box", Some("https://box/")),
        ] {
            assert_eq!(ollama_address(variable).unwrap().as_deref(), address, "{variable}");
        }
        assert!(ollama_address("box:many").is_err());
    }

    #[test]
    fn knows_this_machine() {
        let is_here = |base| Endpoint::new(OpenAi, Some(base)).unwrap().is_on_this_machine();
        assert!(["http://localhost:1", "http://127.0.0.2", "http://[::1]:1"].into_iter().all(is_here));
        assert!(!is_here("http://localhost.example"));
    }
}

//! What the API client and the downloader agree on.

use std::net::IpAddr;

use url::Url;

use crate::exit::Exit;

pub const USER_AGENT: &str = concat!("ctl/", env!("CARGO_PKG_VERSION"));

/// The rule for every download. What we fetch is run, or applied with an administrator's rights, so nobody on the way
/// may be able to change it.
pub fn ensure_is_secure(url: &Url) -> anyhow::Result<()> {
    if url.scheme() == "https" || url.scheme() == "http" && url.host_str().is_some_and(is_loopback) {
        return Ok(());
    }
    let url = shown(url.as_str());
    Err(Exit::Invalid.error(format!("{url} is not an https URL; plain http is allowed only on loopback")))
}

/// A URL as it may be shown: it may hold a password, or a signature in its query.
pub fn shown(written: &str) -> String {
    let Ok(mut url) = Url::parse(written) else { return written.into() };
    if url.username().is_empty() && url.password().is_none() && url.query().is_none() {
        return written.into();
    }
    let _ = (url.set_username(""), url.set_password(None));
    url.set_query(None);
    url.into()
}

/// `host` is as a URL has it, so an IPv6 address may be in brackets.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

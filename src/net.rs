//! What the API client and the downloader agree on.

use std::net::IpAddr;

pub const USER_AGENT: &str = concat!("ctl/", env!("CARGO_PKG_VERSION"));

/// `host` is as a URL has it, so an IPv6 address may be in brackets.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

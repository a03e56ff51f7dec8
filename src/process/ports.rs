//! Choosing loopback ports for the servers that we start.

use std::{
    net::{Ipv4Addr, TcpListener, UdpSocket},
    ops::Range,
    sync::Mutex,
};

use anyhow::{Context, Result};

use crate::report::locked;

/// Below the range that the kernel gives to outgoing connections, so none takes a port while its server is down, and
/// below the ports of the docker provider's in-memory backend.
const RANGE: Range<u16> = 11_000..19_000;

/// The UDP ports of the same numbers, which keep other `ctl` processes off ours until the servers have bound them.
static RESERVATIONS: Mutex<Vec<UdpSocket>> = Mutex::new(Vec::new());

pub fn free_port() -> Result<u16> {
    let reserve = |port: u16| -> std::io::Result<u16> {
        let reservation = UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?;
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        locked(&RESERVATIONS).push(reservation);
        Ok(port)
    };
    let mut candidates = std::iter::repeat_with(|| fastrand::u16(RANGE)).take(RANGE.len());
    candidates.find_map(|port| reserve(port).ok()).with_context(|| format!("no loopback port in {RANGE:?} is free"))
}

/// For a server whose port is not ours to choose.
pub fn ensure_free(port: u16) -> Result<()> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(drop).context("something else listens there; stop it")
}

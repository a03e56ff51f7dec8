//! The faults that the proxy deals out at random.

use hyper::Response;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};

use super::{
    http::{self, Body},
    proxy::Call,
};

const ONE_IN: u32 = 10;
/// In bytes. That is past the handshakes of a connection to etcd, and inside its first long answer.
const BEFORE_A_BREAK: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Dropped,
    /// The request is carried out first.
    LostReply,
    TooManyRequests,
    WebhookDown,
    Unavailable,
    Conflict,
    ExpiredWatch,
    Stall,
}

pub struct Chaos {
    random: fastrand::Rng,
    /// Each costs a time limit, so a sample has few.
    stalls_left: usize,
    is_for_store: bool,
}

impl Chaos {
    pub fn new(seed: u64) -> Self {
        let stalls_left = if super::is_exhaustive() { 5 } else { 1 };
        Self { random: fastrand::Rng::with_seed(seed), stalls_left, is_for_store: false }
    }

    pub fn for_store(seed: u64) -> Self {
        Self { is_for_store: true, ..Self::new(seed) }
    }

    pub fn choose(&mut self, call: &Call) -> Option<Fault> {
        use Fault::*;
        if self.random.u32(..ONE_IN) != 0 {
            return None;
        }
        let mut faults = vec![Dropped, LostReply, TooManyRequests, WebhookDown, Unavailable];
        faults.extend(match call.method.as_str() {
            _ if call.is_watch() => &[ExpiredWatch, ExpiredWatch][..],
            "GET" => &[],
            _ => &[Conflict, LostReply],
        });
        faults.retain(|fault| !self.is_for_store || ![WebhookDown, Conflict].contains(fault));
        faults.extend((self.stalls_left > 0).then_some(Stall));
        let fault = self.random.choice(faults)?;
        self.stalls_left -= usize::from(fault == Stall);
        Some(fault.counted(if self.is_for_store { "the store" } else { "the API server" }))
    }
}

impl Fault {
    pub fn counted(self, victim: &str) -> Self {
        super::figure(&format!("fault {self:?} of {victim}"));
        self
    }

    pub async fn answer(self) -> Response<Body> {
        let status = |code: u16, message: &str| json!({"kind": "Status", "code": code, "message": message});
        let refuse = |code, message| http::respond(code, status(code, message).to_string());
        match self {
            Self::Dropped | Self::LostReply => http::respond(http::HANG_UP, ""),
            Self::TooManyRequests => {
                let mut response = refuse(429, "Too many requests, please try again later.");
                response.headers_mut().insert("retry-after", 1.into());
                response
            }
            Self::WebhookDown => {
                refuse(500, "Internal error occurred: failed calling webhook \"a.test\": connection refused")
            }
            Self::Unavailable => refuse(503, "the server is currently unable to handle the request"),
            Self::Conflict => {
                refuse(409, "Operation cannot be fulfilled on resourcequotas \"q\": the object has been modified")
            }
            Self::ExpiredWatch => {
                http::respond(200, format!("{}\n", json!({"type": "ERROR", "object": status(410, "too old")})))
            }
            Self::Stall => std::future::pending().await,
        }
    }
}

/// Passes a connection on. Once the server has sent some data, `choose` may have it stall or break.
pub async fn relay(
    client: impl AsyncRead + AsyncWrite,
    server: impl AsyncRead + AsyncWrite,
    choose: impl FnOnce() -> Option<Fault>,
) {
    let (mut requests, mut to_client) = tokio::io::split(client);
    let (mut answers, mut to_server) = tokio::io::split(server);
    let pass_answers = async {
        if tokio::io::copy(&mut (&mut answers).take(BEFORE_A_BREAK), &mut to_client).await? < BEFORE_A_BREAK {
            return Ok(0);
        }
        match choose().map(|fault| fault.counted("etcd")) {
            None => tokio::io::copy(&mut answers, &mut to_client).await,
            Some(Fault::Stall) => std::future::pending().await,
            Some(_) => Ok(0),
        }
    };
    tokio::select! {
        _ = tokio::io::copy(&mut requests, &mut to_server) => {}
        _ = pass_answers => {}
    }
}

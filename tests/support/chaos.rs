//! The faults that the proxy deals out at random.

use hyper::Response;
use serde_json::json;

use super::{
    http::{self, Body},
    proxy::Call,
};

const ONE_IN: u32 = 10;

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
}

impl Chaos {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), stalls_left: if super::is_exhaustive() { 5 } else { 1 } }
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
        faults.extend((self.stalls_left > 0).then_some(Stall));
        let fault = self.random.choice(faults)?;
        self.stalls_left -= usize::from(fault == Stall);
        super::figure(&format!("fault {fault:?}"));
        Some(fault)
    }
}

impl Fault {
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

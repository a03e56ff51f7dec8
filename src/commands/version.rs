use std::env::consts::{ARCH, OS};

use crate::{cli::VersionFormat, ui::Reply};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

pub fn run(format: VersionFormat, reply: &mut Reply) {
    let platform = format!("{OS}/{ARCH}");
    reply.data(if format == VersionFormat::Short {
        format!("{VERSION}\n")
    } else {
        format!("ctl {VERSION} ({platform})\n")
    });
    reply.field("version", VERSION);
    reply.field("platform", platform);
}

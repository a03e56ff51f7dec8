//! The `helm` program, of which only a few run at once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tokio::sync::Semaphore;

use super::{PackageName, ProgramSources};
use crate::{process::Invocation, report};

/// For the whole of `ctl`, also in a fleet. Each takes up to 80 MB.
static TURNS: Semaphore = Semaphore::const_new(4);
/// Those that wait for pods may not take every turn, as the pods may wait for another chart.
static LONG_TURNS: Semaphore = Semaphore::const_new(2);

pub struct Helm {
    pub program: PathBuf,
}

impl Helm {
    /// Helm 3 is passed over, as it does not show a chart's hooks to a post-renderer.
    pub async fn obtain(sources: &ProgramSources) -> Result<Self> {
        let is_new_enough = async |program: &Path| {
            let printed = Invocation::new(program, &["version", "--short"]).run(|line| report::debug(line)).await;
            let fits = printed.is_ok_and(|printed| printed.starts_with(b"v4"));
            if !fits {
                report::info(format!("passing over {}, which is not Helm 4", program.display()));
            }
            fits
        };
        Ok(Self { program: sources.fitting_program(PackageName::Helm, is_new_enough).await? })
    }

    pub async fn in_turn<T>(run: impl Future<Output = T>) -> T {
        let _turn = TURNS.acquire().await;
        run.await
    }

    /// Goes around [`Self::in_turn`] for a run that may wait for pods.
    pub async fn in_long_turn<T>(run: impl Future<Output = T>) -> T {
        let _turn = LONG_TURNS.acquire().await;
        run.await
    }
}

//! The way to the kubeconfig's plane, which a fleet's clusters take together.

use std::rc::Rc;

use anyhow::Result;
use tokio::sync::OnceCell;

use super::Plane;
use crate::{
    exit::{Exit, Failure},
    k8s::KubeconfigChoice,
};

#[derive(Clone)]
pub struct Connector {
    pub choice: KubeconfigChoice,
    is_for_fleet: bool,
    /// Kept, so that a tunnel stays open until the locks behind it are released.
    reached: Rc<OnceCell<Result<Plane, Failure>>>,
}

impl Connector {
    pub fn new(choice: KubeconfigChoice) -> Self {
        Self { choice, is_for_fleet: false, reached: Rc::default() }
    }

    pub fn for_fleet(choice: KubeconfigChoice) -> Self {
        Self { is_for_fleet: true, ..Self::new(choice) }
    }

    /// Only the first call connects. Each gives a client of its own, as a client holds one lock.
    pub async fn reach(&self) -> Result<Plane> {
        let first = async || {
            let plane = Plane::reach(&self.choice).await.map_err(|error| Exit::of(&error).failure(error))?;
            Ok(if self.is_for_fleet { Plane { client: plane.client.for_fleet(), ..plane } } else { plane })
        };
        let plane = self.reached.get_or_init(first).await.clone()?;
        Ok(Plane { client: plane.client.sibling(), ..plane })
    }
}

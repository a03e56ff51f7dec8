//! Finding the certificates of a plane, and the plan that renews them.

pub mod rotate_ca;
pub mod run;

use anyhow::Result;
use futures::future::try_join_all;

use crate::{
    certificates::{Renew, Status},
    hosted::datastore::shared::Shared,
    k8s::Client,
    plan::{Plan, Step},
    providers::{
        certificates,
        inventory::{Entry, ProviderList},
    },
};

/// The certificates of a plane's providers and datastores.
#[derive(Default)]
pub struct OfPlane {
    providers: Vec<Entry>,
    datastores: Vec<Shared>,
    pub statuses: Vec<Status>,
}

impl OfPlane {
    pub async fn read(client: &Client) -> Result<Self> {
        let inventory = ProviderList::read(client).await?;
        let datastores = Shared::list(client).await?;
        let of_providers = try_join_all(inventory.entries.iter().map(|entry| certificates::check(client, entry)));
        let mut found = Self::default();
        for (entry, statuses) in inventory.entries.iter().zip(of_providers.await?).filter(|(_, it)| !it.is_empty()) {
            found.providers.push(entry.clone());
            found.statuses.extend(statuses);
        }
        for datastore in datastores {
            found.add_datastore(datastore).await?;
        }
        Ok(found)
    }

    pub async fn add_datastore(&mut self, datastore: Shared) -> Result<()> {
        let statuses = datastore.certificates().await?;
        if !statuses.is_empty() {
            self.datastores.push(datastore);
            self.statuses.extend(statuses);
        }
        Ok(())
    }

    pub fn plan<'p>(&'p self, client: &'p Client, when: Renew) -> Plan<'p> {
        let mut plan = Plan::default();
        let step = |name: &str| Step::new("Renew", format!("Renew the certificates of {name}"));
        for entry in &self.providers {
            plan.add(step(&entry.name), certificates::renew(client, entry, when));
        }
        for datastore in &self.datastores {
            let name =
                datastore.location.name.as_ref().map_or("the datastore".into(), |_| datastore.location.to_string());
            plan.add(step(&name), datastore.issue(when));
        }
        plan
    }
}

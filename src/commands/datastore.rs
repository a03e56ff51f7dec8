//! `describe datastore` and `defragment`.

use anyhow::Result;
use indicatif::HumanBytes;

use crate::{
    config::install::hosted::Location,
    etcd::MemberDescription,
    hosted::{
        HostedControlPlane,
        datastore::{
            shared::Shared,
            upkeep::{Description, TenantDescription, absence},
        },
    },
    operation::{Change, Operation},
    report,
    text::table,
};

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn render(Description { name, is_full, members, tenants }: &Description) -> String {
    let of_member = |member: &MemberDescription| {
        let role = if member.is_leader { "leader" } else { "follower" };
        [
            member.name.clone(),
            or_dash(member.node.as_ref()),
            or_dash(member.version.as_ref()),
            or_dash(member.bytes.map(HumanBytes)),
            or_dash(member.bytes_in_use.map(HumanBytes)),
            member.problem.clone().unwrap_or(role.into()),
        ]
    };
    let of_tenant = |TenantDescription { cluster, keys, bytes }: &TenantDescription| {
        let size = bytes.map(|bytes| HumanBytes(bytes as u64));
        [cluster.namespace.clone(), cluster.name.clone(), or_dash(*keys), or_dash(size)]
    };
    let state = match is_full {
        Some(false) => "serves".into(),
        Some(true) => format!("is full, and refuses writes; run `ctl defragment {name}`"),
        None => "has no quorum".into(),
    };
    let members = table(["MEMBER", "NODE", "VERSION", "SIZE", "IN USE", "STATUS"], members.iter().map(of_member));
    let tenants = table(["NAMESPACE", "TENANT", "KEYS", "SIZE"], tenants.iter().map(of_tenant));
    format!("Datastore {name} {state}.\n\n{members}\n{tenants}")
}

pub async fn describe(only: Option<&Location>, operation: &Operation) -> Result<()> {
    let client = operation.reach().await?.client;
    let read = async {
        let (datastores, tenants) = tokio::try_join!(Shared::list(&client), HostedControlPlane::list(&client, ""))?;
        let mut found = Vec::new();
        for datastore in datastores.iter().filter(|it| only.is_none_or(|only| *only == it.location)) {
            found.extend(datastore.describe(&tenants).await?);
        }
        Ok(found)
    };
    let found = operation.check("Read the datastores", read).await?;
    match only {
        Some(only) if found.is_empty() => return Err(absence(only)),
        None if found.is_empty() => report::info("ctl has deployed no datastore here."),
        _ => operation.outcome.data(Vec::from_iter(found.iter().map(render)).join("\n")),
    }
    operation.outcome.field("datastores", found);
    Ok(())
}

pub async fn defragment(location: &Location, operation: &Operation) -> Result<()> {
    let client = operation.reach().await?.client;
    let datastore = Shared::new(&client, location);
    let plan = operation.check("Read the datastore", datastore.plan_defragmenting()).await?;
    operation.hold(datastore.lock(&operation.lock_options)).await?;
    operation.carry_out(Change::new(plan).ending_with(format!("Defragmented {location}."))).await
}

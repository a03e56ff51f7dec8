//! `describe datastore` and `defragment`.

use anyhow::Result;
use indicatif::HumanBytes;

use super::Context;
use crate::{
    config::install::hosted::Location,
    hosted::{
        ControlPlane,
        datastore::{
            shared::Shared,
            upkeep::{Description, MemberDescription, TenantDescription, absence},
        },
    },
    report,
    ui::{Reply, table},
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
    let members =
        table::render(["MEMBER", "NODE", "VERSION", "SIZE", "IN USE", "STATUS"], members.iter().map(of_member));
    let tenants = table::render(["NAMESPACE", "TENANT", "KEYS", "SIZE"], tenants.iter().map(of_tenant));
    format!("Datastore {name} {state}.\n\n{members}\n{tenants}")
}

pub async fn describe(only: Option<&Location>, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = context.reach().await?.client;
    let read = async {
        let (datastores, tenants) = tokio::try_join!(Shared::list(&client), ControlPlane::list(&client, ""))?;
        let mut found = Vec::new();
        for datastore in datastores.iter().filter(|it| only.is_none_or(|only| *only == it.location)) {
            found.extend(datastore.describe(&tenants).await?);
        }
        Ok(found)
    };
    let found = context.check("Read the datastores", read).await?;
    match only {
        Some(only) if found.is_empty() => return Err(absence(only)),
        None if found.is_empty() => report::info("ctl has deployed no datastore here."),
        _ => reply.data(Vec::from_iter(found.iter().map(render)).join("\n")),
    }
    reply.field("datastores", found);
    Ok(())
}

pub async fn defragment(location: &Location, context: &Context<'_>, reply: &mut Reply) -> Result<()> {
    let client = context.reach().await?.client;
    let datastore = Shared::new(&client, location);
    let plan = context.check("Read the datastore", datastore.plan_defragmenting()).await?;
    context.hold(datastore.lock(&context.lock_options)).await?;
    context.carry_out(plan, &format!("Defragmented {location}."), reply).await
}

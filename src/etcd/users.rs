//! The users that keep hosted control planes apart in one etcd.

use anyhow::Result;
use prost::Message;

use super::{Etcd, Refusal, unless};

pub const ROOT: &str = "root";
const READ_WRITE: i32 = 2;

/// The request of most calls: a user's or role's name, and for a grant the role's.
#[derive(Message)]
struct Names {
    #[prost(string, tag = "1")]
    first: String,
    #[prost(string, tag = "2")]
    second: String,
}

#[derive(Message)]
struct NewUser {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, tag = "3")]
    options: Option<UserOptions>,
}

#[derive(Message)]
struct UserOptions {
    #[prost(bool, tag = "1")]
    no_password: bool,
}

#[derive(Message)]
struct User {
    #[prost(string, repeated, tag = "2")]
    roles: Vec<String>,
}

#[derive(Message)]
struct Grant {
    #[prost(string, tag = "1")]
    role: String,
    #[prost(message, tag = "2")]
    permission: Option<Permission>,
}

#[derive(Message)]
struct Permission {
    #[prost(int32, tag = "1")]
    kind: i32,
    #[prost(string, tag = "2")]
    key: String,
    #[prost(string, tag = "3")]
    range_end: String,
}

fn names(first: &str, second: &str) -> Names {
    Names { first: first.into(), second: second.into() }
}

/// Exactly the keys below `/tenant/`, since `0` is the character after `/`.
pub(super) fn range_of(tenant: &str) -> (String, String) {
    (format!("/{tenant}/"), format!("/{tenant}0"))
}

impl Etcd {
    /// Whether [`Self::add_user`] has run to its end.
    pub async fn has_user(&self, name: &str) -> Result<bool> {
        let user = unless(Refusal::NotFound, self.ask::<User>("Auth/UserGet", names(name, "")).await)?;
        Ok(user.unwrap_or_default().roles.iter().any(|role| role == name))
    }

    /// A user who is known by certificate, with a role of the same name. Any but `root` gets its own keys.
    pub async fn add_user(&self, name: &str) -> Result<()> {
        let user = NewUser { name: name.into(), options: Some(UserOptions { no_password: true }) };
        unless(Refusal::AlreadyExists, self.call("Auth/UserAdd", user).await)?;
        unless(Refusal::AlreadyExists, self.call("Auth/RoleAdd", names(name, "")).await)?;
        if name != ROOT {
            let (key, range_end) = range_of(name);
            let permission = Some(Permission { kind: READ_WRITE, key, range_end });
            self.call("Auth/RoleGrantPermission", Grant { role: name.into(), permission }).await?;
        }
        self.call("Auth/UserGrantRole", names(name, name)).await
    }

    pub async fn enable_authentication(&self) -> Result<()> {
        self.add_user(ROOT).await?;
        self.call("Auth/AuthEnable", ()).await
    }

    /// Whether this connection's user is kept from a tenant's keys.
    pub async fn is_kept_from(&self, tenant: &str) -> Result<bool> {
        let read = self.call("KV/Range", names(&range_of(tenant).0, "")).await;
        Ok(unless(Refusal::PermissionDenied, read)?.is_none())
    }

    /// From then on it can neither read nor write, and [`Self::has_user`] says no, until [`Self::add_user`].
    pub async fn revoke(&self, name: &str) -> Result<()> {
        unless(Refusal::NotFound, self.call("Auth/RoleDelete", names(name, "")).await).map(drop)
    }

    /// The rights go before the keys, so that a pod that still runs can write no more.
    pub async fn remove_user(&self, name: &str) -> Result<()> {
        self.revoke(name).await?;
        unless(Refusal::NotFound, self.call("Auth/UserDelete", names(name, "")).await)?;
        let (key, range_end) = range_of(name);
        self.call("KV/DeleteRange", names(&key, &range_end)).await
    }
}

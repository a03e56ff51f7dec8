//! Previews and writes under Helm's name, so that the fields of a release stay Helm's to change and remove.

use http::Method;

use super::{
    ApiError, Cause, Client, Reason,
    apply::{for_apply, only_over},
    client::FOR_A_WEBHOOK,
    managed_fields::{HELM, after_apply, applied_fields},
    objects::MERGE_PATCH,
    request::{JSON, Request},
};
use crate::{
    manifest::Object,
    retry::{retry, when},
};

pub struct HelmPreview {
    pub after: Object,
    /// Why server-side apply refuses the object, if it does.
    pub refusal: Option<ApiError>,
}

impl Client {
    /// The object as Helm's write would leave it.
    pub async fn preview_as_helm(&self, object: &Object, live: Option<&Object>) -> Result<HelmPreview, ApiError> {
        // What we applied is handed to Helm before it writes.
        let manager = if live.and_then(applied_fields).is_some() { "ctl" } else { HELM };
        let options = format!("fieldManager={manager}&dryRun=All");
        let guess = || live.map_or_else(|| object.clone(), |live| after_apply(live, object));

        let applied = async { self.ask(self.apply_request(for_apply(object), "", &options).await?).await };
        let refusal = match applied.await {
            Ok(after) => return Ok(HelmPreview { after, refusal: None }),
            Err(error) if error.cause == Cause::Invalid && !error.is_denial() => error,
            Err(error) => return unless_unreachable(error).map(|()| HelmPreview { after: guess(), refusal: None }),
        };
        let after = match self.ask(self.merge_request(for_apply(object), &options).await?).await {
            Ok(after) => after,
            Err(error) => unless_unreachable(error).map(|()| guess())?,
        };
        Ok(HelmPreview { after, refusal: Some(refusal) })
    }

    /// Puts an object of a release back as it should be, only over what was read.
    pub async fn mend_as_helm(&self, object: &Object, live: Option<&Object>) -> Result<Object, ApiError> {
        let options = format!("fieldManager={HELM}");
        let apply = self.apply_request(only_over(object, live), "", &options).await?;
        let refusal = match self.send(&apply).await {
            Err(error) if error.cause == Cause::Invalid => error,
            outcome => return Ok(outcome?.into()),
        };
        crate::report::debug(refusal.to_string());
        let request = match live {
            Some(_) => self.merge_request(only_over(object, live), &options).await?,
            None => {
                let path = self.resource(object.api_version(), object.kind()).await?.path(object.namespace(), "");
                let action = format!("create {}", object.id());
                Request::write(action, Method::POST, format!("{path}?{options}"), JSON, &for_apply(object))
            }
        };
        Ok(self.send(&request).await?.into())
    }

    async fn merge_request(&self, object: Object, options: &str) -> Result<Request, ApiError> {
        let path = self.resource(object.api_version(), object.kind()).await?.path(object.namespace(), object.name());
        let action = format!("patch {}", object.id());
        Ok(Request::write(action, Method::PATCH, format!("{path}?{options}"), MERGE_PATCH, &object))
    }

    /// Does not wait for a webhook that is down, as the change may be what mends it.
    async fn ask(&self, request: Request) -> Result<Object, ApiError> {
        let request = Request { accept: JSON, ..request };
        match retry(FOR_A_WEBHOOK, when(ApiError::is_webhook_down), || self.send_once(&request)).await {
            Err(error) if error.can_heal() && error.reason != Reason::WebhookDown => self.send(&request).await,
            answer => answer,
        }
        .map(Object::from)
    }
}

/// Any other failure may pass with an earlier step of the plan, such as one that makes the namespace.
fn unless_unreachable(error: ApiError) -> Result<(), ApiError> {
    if matches!(error.cause, Cause::Network | Cause::Tls) { Err(error) } else { Ok(()) }
}

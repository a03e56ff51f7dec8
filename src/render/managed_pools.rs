//! The zones and the size of a pool that the cloud runs, as with EKS, AKS and GKE.

use serde_json::json;

use super::{
    Renderer,
    pool_model::{Model, Share},
};
use crate::{
    capi,
    config::{install::Bounds, platform::ManagedPools},
};

impl Renderer<'_> {
    /// It leaves any other pool as it is.
    pub(super) fn size_managed_pool(&self, model: &mut Model, share: &Share) -> Result<(), String> {
        let ManagedPools { zones, autoscaling, fixed_size, usual_zones } = &self.config.mapping.managed_pools;
        let parts = &mut Vec::from_iter(model.parts.iter_mut());
        if !share.zones.is_empty() {
            self.write(zones, &json!(share.zones), parts)?;
        }
        match share.bounds {
            None => drop(self.write(fixed_size, &json!(null), parts)?),
            Some(Bounds { min, max }) => {
                if self.write(autoscaling, &json!({"min": min, "max": max}), parts)? {
                    model.head.set_annotation(capi::REPLICAS_MANAGED_BY, "true");
                }
            }
        }

        let Some(usual) = model.parts.iter().find_map(|part| usual_zones.get(part.kind())) else { return Ok(()) };
        let count = u32::try_from(share.zones.len()).ok().filter(|count| *count > 0).unwrap_or(*usual);
        if !share.replicas.is_multiple_of(count) {
            return Err(format!(
                "the provider puts as many machines into each of {count} zones; make `replicas` a multiple of that, or name its `zones`"
            ));
        }
        Ok(())
    }
}

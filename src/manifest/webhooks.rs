//! Where objects tell the API server how to reach a webhook.

use serde_json::{Map, Value};

use super::Object;

const OF_CONVERSION: &str = "/spec/conversion/webhook/clientConfig";

impl Object {
    /// The `clientConfig` of a CRD's conversion webhook, or that of each admission webhook.
    pub fn client_configs(&self) -> impl Iterator<Item = &Value> {
        let of_admission = self.items("/webhooks").iter().map(|webhook| &webhook["clientConfig"]);
        of_admission.chain(self.pointer(OF_CONVERSION)).filter(|config| config.is_object())
    }

    pub fn client_configs_mut(&mut self) -> Vec<&mut Map<String, Value>> {
        if self.is_crd() {
            return Vec::from_iter(self.value_mut().pointer_mut(OF_CONVERSION).and_then(Value::as_object_mut));
        }
        let webhooks = self.items_mut("/webhooks").iter_mut();
        webhooks.filter_map(|webhook| webhook.get_mut("clientConfig")?.as_object_mut()).collect()
    }
}

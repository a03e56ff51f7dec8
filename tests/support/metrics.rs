//! Reads a metrics file with the parser of Prometheus' Python client.

use std::{collections::BTreeMap, path::Path};

use super::tools;

const PARSE: &str = "
import json, sys
from prometheus_client.parser import text_string_to_metric_families as parse
samples = [sample for family in parse(open(sys.argv[1]).read()) if family.type != 'unknown' for sample in family.samples]
print(json.dumps({' '.join([sample.name, *sample.labels.values()]): sample.value for sample in samples}))
";

/// Each sample, by its name and the values of its labels.
pub fn read(file: &Path) -> BTreeMap<String, f64> {
    let output = std::process::Command::new(tools::find("python3")).args(["-c", PARSE]).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

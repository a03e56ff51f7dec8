//! Embeds the data files of platforms and presets, so that adding one takes no code.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    for folder in ["platforms", "presets"] {
        println!("cargo::rerun-if-changed=templates/{folder}");
        for entry in fs::read_dir(format!("templates/{folder}"))? {
            if let Some(name) = entry?.file_name().to_str().and_then(|name| name.strip_suffix(".yaml")) {
                let path = format!("{folder}/{name}");
                let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/{path}.yaml"))"#);
                entries.push(format!("({path:?}, {text})"));
            }
        }
    }
    entries.sort();
    let output = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&output).join("data_files.rs"), format!("&[{}]", entries.join(",")))
}

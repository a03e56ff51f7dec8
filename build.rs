//! Embeds every file of `templates/platforms`, so that adding a platform takes no code.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    const FOLDER: &str = "templates/platforms";
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut entries = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        if let Some(name) = entry?.file_name().to_str().and_then(|name| name.strip_suffix(".yaml")) {
            entries.push(format!(
                r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}.yaml")))"#
            ));
        }
    }
    entries.sort();
    let output = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&output).join("platforms.rs"), format!("&[{}]", entries.join(",")))
}

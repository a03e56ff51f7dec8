//! The flags of the commands that write or render an install-config.

use std::path::PathBuf;

use clap::Args;

use super::{Output, Overrides};

#[derive(Args)]
pub struct GenerateManifests {
    /// The install-config, or - for standard input
    #[arg(short, long, value_name = "FILE")]
    pub file: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Print only the objects of one stage
    #[arg(long, value_name = "STAGE", value_parser = ["infrastructure", "machines"])]
    pub stage: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

// The values are text here, since they are checked as the answers to the prompts are.
#[derive(Args)]
pub struct GenerateInstallConfig {
    /// The cluster's name [default: demo]
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
    /// The cluster's namespace [default: default]
    #[arg(short, long, value_name = "NAMESPACE")]
    pub namespace: Option<String>,
    /// local, or an infrastructure provider's name
    #[arg(long, value_name = "NAME")]
    pub platform: Option<String>,
    /// Which of the provider's templates to use
    #[arg(long, value_name = "FLAVOR")]
    pub flavor: Option<String>,
    /// The provider's release to take the template from [default: the latest]
    #[arg(long, value_name = "VERSION")]
    pub template_version: Option<String>,
    /// A template of your own, as a path or URL
    #[arg(long, value_name = "SOURCE", conflicts_with = "flavor")]
    pub from: Option<String>,
    /// The cluster's Kubernetes version
    #[arg(long, value_name = "VERSION")]
    pub kubernetes_version: Option<String>,
    /// The number of control plane machines [default: 3; for local, 1]
    #[arg(long, value_name = "COUNT")]
    pub control_plane_replicas: Option<String>,
    /// The number of workers [default: 3; for local, none]
    #[arg(long, value_name = "COUNT")]
    pub workers: Option<String>,
    /// A value for one of the template's variables. May be repeated
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    pub variables: Vec<(String, String)>,
    /// Have the file take a variable from the environment, as it does a secret. May be repeated
    #[arg(long = "var-from-env", value_name = "NAME=VARIABLE", value_parser = parse_assignment)]
    pub variables_from_env: Vec<(String, String)>,
    /// Write a new file, in place of standard output
    #[arg(long, value_name = "FILE")]
    pub write_to: Option<PathBuf>,
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.to_uppercase(), value.into()))
}

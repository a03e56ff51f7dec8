//! The flags of `bundle`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{Output, Providers};
use crate::{
    config::bundle::{is_file_name, parse_architecture, parse_date, parse_registry},
    providers::cert_manager::Mode,
    ui::Format,
    version::Version,
};

#[derive(Subcommand)]
pub enum Bundle {
    /// Pin providers and cert-manager to their versions and bytes, in a file for git
    #[command(
        after_help = "Examples:\n  ctl bundle create -i aws --output bundle.yaml\n  ctl bundle create -f install-config.yaml --architecture amd64,arm64\n  ctl bundle create --from-cluster"
    )]
    Create(Box<BundleCreate>),
    /// Check that the sources still have a bundle's bytes, and that a cluster runs it
    #[command(after_help = "Example:\n  ctl bundle verify bundle.yaml --cluster")]
    Verify(BundleVerify),
    /// Write a bundle and all its files to one archive, for a site with no network
    #[command(after_help = "Example:\n  ctl bundle export bundle.yaml --images --output bundle.tar")]
    Export(BundleExport),
    /// Copy an archive's images to a registry, and write an archive that refers to them there
    #[command(
        after_help = "Example:\n  ctl bundle push bundle.tar --registry registry.example.test/capi --output site.tar"
    )]
    Push(BundlePush),
}

/// For the commands whose `--output` is a file.
#[derive(Args)]
pub struct ShortFormat {
    /// The form of the result on stdout
    #[arg(short = 'o', value_name = "FORMAT", default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct BundleCreate {
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The bundle's name
    #[arg(long, default_value = "providers", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: String,
    /// The bundle's own version
    #[arg(long, default_value = "1.0.0", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub version: String,
    /// Mark it as a preview
    #[arg(long)]
    pub preview: bool,
    /// Mark it with the day on which its support ends
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    pub end_of_life: Option<jiff::civil::Date>,
    /// Take the providers that the management cluster runs now
    #[arg(long, conflicts_with_all = ["Providers", "cert_manager"])]
    pub from_cluster: bool,
    /// With builtin or external, leave cert-manager out [default: auto]
    #[arg(long, value_name = "MODE")]
    pub cert_manager: Option<Mode>,
    /// Further files of the infrastructure providers, for a repository that cannot list them
    #[arg(long, value_name = "FILE", value_delimiter = ',', value_parser = parse_file_name)]
    pub template: Vec<String>,
    /// Also pin this install-config's providers and add-ons, presets included. May be repeated
    #[arg(short, long, value_name = "FILE")]
    pub file: Vec<PathBuf>,
    /// Pin all that a site with these architectures needs: images by digest, control planes and programs
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_architecture)]
    pub architecture: Vec<String>,
    /// Also pin the images of an isolated plane with this version of Kubernetes
    #[arg(long, value_name = "VERSION", requires = "architecture")]
    pub plane_version: Vec<Version>,
    #[command(flatten)]
    pub result: ShortFormat,
    #[command(flatten)]
    pub providers: Providers,
}

#[derive(Args)]
pub struct BundleVerify {
    /// A bundle's file or archive
    pub file: PathBuf,
    /// Also compare it with the management cluster, and exit 10 if they differ
    #[arg(long)]
    pub cluster: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct BundleExport {
    /// A bundle's file or archive
    pub file: PathBuf,
    /// The archive to write. A name that ends in .gz or .tgz asks for compression
    #[arg(long, value_name = "ARCHIVE")]
    pub output: PathBuf,
    /// Add the container images, in OCI layout
    #[arg(long)]
    pub images: bool,
    /// The images' architectures, as in amd64,arm64 [default: the bundle's, or else this host's]
    #[arg(long, requires = "images", value_delimiter = ',', value_parser = parse_architecture)]
    pub architecture: Vec<String>,
    #[command(flatten)]
    pub result: ShortFormat,
}

#[derive(Args)]
pub struct BundlePush {
    /// An archive with images
    pub archive: PathBuf,
    /// Takes the place of each image's own registry
    #[arg(long, value_name = "HOST[/PATH]", value_parser = parse_registry)]
    pub registry: String,
    /// The archive to install from. It has all but the images
    #[arg(long, value_name = "ARCHIVE")]
    pub output: PathBuf,
    /// Print the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub result: ShortFormat,
}

fn parse_file_name(text: &str) -> Result<String, &'static str> {
    is_file_name(text).then(|| text.into()).ok_or("give a file's name, as in cluster-template-flatcar.yaml")
}

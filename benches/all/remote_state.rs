//! The questions on a cluster whose state is in a bucket, and `status` of a fleet of such clusters.

use age::secrecy::ExposeSecret;
use ctl::storage::{
    Bytes,
    archive::{self, Entries},
    encryption::{Keys, Protection},
};

use crate::{
    measure::{Cost, RUNS, compare, cost, median},
    support::{minio::Minio, workspace::Workspace},
};

const PASSPHRASE: &str = "correct horse";
const MEMORY_TARGET: f64 = 200.0;

/// The newest version of the state of cluster `demo`.
struct Original {
    /// As the bucket has it, and as text.
    key: (Vec<u8>, String),
    archives: Vec<(String, Entries)>,
}

impl Original {
    async fn read(minio: &Minio, keys: &Keys) -> Self {
        let names = minio.names().await;
        let newest = names.iter().filter_map(|name| name.strip_suffix("key.age")).max().unwrap();
        let sealed = minio.read(&format!("{newest}key.age")).await;
        let text = String::from_utf8(keys.decrypt(&sealed).unwrap()).unwrap();
        let mut archives = Vec::new();
        for name in names.iter().filter(|name| name.starts_with(newest) && name.contains(".tar.gz")) {
            let packed = Keys::parse(&text).unwrap().decrypt(&minio.read(name).await).unwrap();
            archives.push((name[newest.len()..].to_owned(), archive::unpack(&packed).unwrap()));
        }
        Self { key: (sealed, text), archives }
    }

    /// Provisioning a hundred clusters would take an hour. Each copy has a name of its own, and the same hosts.
    async fn copy_as(&self, name: &str, minio: &Minio) {
        let rename = |(path, content): (&String, &Bytes)| {
            let renamed = str::from_utf8(content).map(|text| text.replace("demo", name).into());
            (path.replace("demo", name), renamed.unwrap_or_else(|_| content.clone()))
        };
        let protection = Keys::parse(&self.key.1).unwrap().public();
        for (file, entries) in &self.archives {
            let packed = archive::pack(&entries.iter().map(rename).collect()).unwrap();
            minio.write(&path_of(name, file), protection.encrypt(&packed).unwrap()).await;
        }
        minio.write(&path_of(name, "key.age"), self.key.0.clone()).await;
    }
}

fn path_of(cluster: &str, file: &str) -> String {
    format!("fleet/{cluster}/versions/00000001/{file}")
}

async fn status(workspace: &Workspace, folder: &str) -> Cost {
    cost(workspace, &workspace.binary, &format!("status -f {folder} --state s3://bucket/fleet --offline")).await
}

/// `options` name a cluster that is up, with `c.yaml` as its file.
pub async fn ask(workspace: &mut Workspace, options: &str) {
    let minio = Minio::start().await;
    let key = age::pq::Identity::generate().to_string();
    minio.introduce_to(workspace);
    workspace.set("CTL_AGE_KEY", key.expose_secret());
    workspace.ok(&format!("provision {options} --state s3://bucket/demo")).await;
    println!("with remote state:");
    crate::questions::ask(workspace, options).await;

    let original = Original::read(&minio, &Keys::parse(key.expose_secret()).unwrap()).await;
    let names = Vec::from_iter((0..100).map(|at| format!("c{at:03}")));
    for (at, name) in names.iter().enumerate() {
        original.copy_as(name, &minio).await;
        let folders = if at < 20 { &["few", "many"][..] } else { &["many"] };
        for folder in folders {
            workspace.write(&format!("{folder}/{name}.yaml"), workspace.read("c.yaml").replace("demo", name));
        }
    }
    let (mut few, mut many) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        few.push(status(workspace, "few").await);
        many.push(status(workspace, "many").await);
    }
    let seconds = |costs: &[Cost]| median(costs.iter().map(|cost| cost.seconds));
    compare("status of 100 clusters from a bucket, against 20", seconds(&many), seconds(&few), "s", 5.5);
    let megabytes = median(many.iter().map(|cost| cost.megabytes));
    compare("its memory, against the target", megabytes, MEMORY_TARGET, "MB", 1.0);

    let sealed = Protection::Passphrase(PASSPHRASE.into()).encrypt(original.key.1.as_bytes()).unwrap();
    for name in &names[..20] {
        minio.write(&path_of(name, "key.age"), sealed.clone()).await;
    }
    workspace.set("CTL_PASSPHRASE", PASSPHRASE);
    let Cost { seconds, megabytes, .. } = status(workspace, "few").await;
    compare(&format!("20 with a passphrase ({seconds:.1} s), against the target"), megabytes, MEMORY_TARGET, "MB", 1.0);
}

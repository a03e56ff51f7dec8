//! The real sops, with an age key of the test's own.

use age::secrecy::ExposeSecret;

use super::{
    tools,
    workspace::{Running, Workspace},
};

pub struct AgeKey {
    pub private: String,
    pub public: String,
}

impl AgeKey {
    pub fn generate() -> Self {
        #[expect(deprecated, reason = "it is what age-keygen makes")]
        let key = age::x25519::Identity::generate();
        Self { private: key.to_string().expose_secret().into(), public: key.to_public().to_string() }
    }
}

impl Workspace {
    pub fn add_sops(&mut self, key: &AgeKey) {
        self.link(&tools::cache().join("sops/bin/sops"));
        self.set("PATH", format!("{}:{}", self.path("bin").display(), tools::search_path()));
        self.set("SOPS_AGE_KEY", &key.private);
    }

    /// The text reaches sops through a pipe, so that no file has ever held it.
    pub async fn write_encrypted(&self, relative: &str, text: &str, key: &AgeKey, flags: &str) {
        let line =
            format!(r#"printf %s "$TEXT" | sops encrypt --age {} --filename-override {relative} {flags}"#, key.public);
        let run = Running::start(self.command("sh".as_ref()).args(["-c", &line]).env("TEXT", text)).finish().await;
        self.write(relative, run.expect(0, "").stdout);
    }

    /// The files here, and the archives among them, that hold a text as it is or in base64.
    pub async fn files_with(&self, text: &str) -> String {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let forms = [0, 1, 2].map(|skipped| BASE64_STANDARD.encode(&text[skipped..skipped + 9]));
        let search = r#"find . -path ./bin -prune -o -type f -print | while read -r file; do
            ! gzip -cdf <"$file" | grep -aqF "$FORMS" || echo "$file"; done"#;
        let mut command = self.command("sh".as_ref());
        command.args(["-c", search]).env("FORMS", format!("{text}\n{}", forms.join("\n")));
        Running::start(&mut command).finish().await.expect(0, "").stdout
    }
}

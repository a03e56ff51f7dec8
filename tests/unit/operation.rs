//! How a change is approved and carried out, with no terminal and no server.

use std::{cell::Cell, path::Path, rc::Rc, time::Duration};

use anyhow::Result;
use ctl::{
    exit::Exit,
    k8s::{Effect, KubeconfigChoice},
    operation::{Approval, Ask, Change, Operation, Preview, Settings},
    plan::{Deletion, Plan, Prompt, Step},
    repository::Connectivity,
};
use serde_json::Value;

struct User {
    agrees: bool,
    questions: Cell<usize>,
}

#[async_trait::async_trait(?Send)]
impl Prompt for User {
    fn is_possible(&self) -> bool {
        true
    }

    async fn password(&self, question: &str) -> Result<String> {
        panic!("no test asks for {question}")
    }

    async fn confirm(&self, _: &str, _: &[String]) -> Result<()> {
        self.questions.set(self.questions.get() + 1);
        if self.agrees { Ok(()) } else { Err(Exit::Other.error("cancelled")) }
    }
}

struct Run {
    has_deleted: bool,
    questions: usize,
    json: Value,
}

async fn delete(volume: &str, agrees: bool, dry_run: bool, approval: Approval) -> Run {
    let settings = Settings {
        command: "test",
        kubeconfig: KubeconfigChoice::default(),
        config: None,
        bundle: None,
        connectivity: Connectivity::Offline,
        timeout: None,
        lock_timeout: Duration::ZERO,
        preview: Preview { dry_run, ..Preview::default() },
        approval,
        accepts_new_host_keys: false,
        writes_assets: false,
    };
    let user = Rc::new(User { agrees, questions: Cell::new(0) });
    let operation = Operation::new(settings, user.clone());
    let has_deleted = Cell::new(false);
    let mut plan = Plan::default();
    plan.then(Step::new("Test", "Delete").deleting([&Deletion::described(volume, "a test").with_data()]), async {
        has_deleted.set(true);
        Ok(Effect::Changed)
    });
    let result = operation.run(operation.carry_out(Change::new(plan).asking("cluster a/b", Ask::ForData))).await;
    Run {
        has_deleted: has_deleted.get(),
        questions: user.questions.get(),
        json: operation.outcome.into_json(result.err().as_ref()),
    }
}

#[tokio::test]
async fn data_goes_only_after_a_yes() {
    let refused = delete("volume a", false, false, Approval::default()).await;
    assert_eq!((refused.has_deleted, refused.questions, &refused.json["ok"]), (false, 1, &Value::Bool(false)));
    let agreed = delete("volume a", true, false, Approval::default()).await;
    assert_eq!((agreed.has_deleted, agreed.questions, &agreed.json["changed"]), (true, 1, &Value::Bool(true)));
    let by_flag = delete("volume a", false, false, Approval { yes: true, ..Approval::default() }).await;
    assert_eq!((by_flag.has_deleted, by_flag.questions), (true, 0));
}

#[tokio::test]
async fn a_dry_run_shows_the_steps_and_deletions_and_neither_asks_nor_acts() {
    let run = delete("volume a", true, true, Approval::default()).await;
    assert_eq!((run.has_deleted, run.questions), (false, 0));
    assert_eq!(run.json["plan"][0]["name"], "Delete");
    assert_eq!(run.json["deletions"][0]["description"], "volume a");
}

#[tokio::test]
async fn a_saved_plan_is_a_yes_to_what_it_lists_and_to_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let file: &Path = &folder.path().join("plan.json");
    delete("volume a", false, true, Approval { save_plan: Some(file.into()), ..Approval::default() }).await;
    let saved = || Approval { plan: Some(file.into()), ..Approval::default() };

    let listed = delete("volume a", false, false, saved()).await;
    assert_eq!((listed.has_deleted, listed.questions), (true, 0));
    let other = delete("volume b", true, false, saved()).await;
    assert_eq!((other.has_deleted, other.questions, &other.json["exitCode"]), (false, 0, &Value::from(2)));
}

//! The one way in which a run asks its user. The terminal answers it, and so can a test.

use anyhow::Result;

use super::Engine;

#[async_trait::async_trait(?Send)]
pub trait Prompt {
    /// Whether anybody is there to answer.
    fn is_possible(&self) -> bool;

    /// Shows the items, and fails unless the user says yes.
    async fn confirm(&self, heading: &str, items: &[String]) -> Result<()>;

    /// Asks for a text that is not shown as it is typed.
    async fn password(&self, question: &str) -> Result<String>;
}

impl Engine {
    /// A signal or a lost lock ends the question.
    pub async fn ask(&self, prompt: &dyn Prompt, heading: &str, items: &[String]) -> Result<()> {
        let aborter = self.aborter();
        tokio::select! {
            answer = prompt.confirm(heading, items) => answer,
            error = aborter.aborted() => Err(error),
        }
    }
}

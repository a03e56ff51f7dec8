//! A change that reaches a fleet one wave after another.

use anyhow::Result;

use super::{
    Files, Fleet, ResultWords, Rollout, Waves, Work, ensure_labels_are_known, markdown,
    results::{Results, Turn},
};
use crate::{
    config::install::fleet::Member,
    exit::Exit,
    operation::Operation,
    plan::Mode,
    report::{self, count},
};

pub struct Wave<'a> {
    /// The label's value. Without `--waves`, all clusters are in one wave that has none.
    name: Option<&'a str>,
    pub members: Vec<&'a Member>,
}

impl<'a> Fleet<'a> {
    /// Like [`Self::of_files`], for a command that may go in waves.
    pub fn to_roll_out(files: &'a Files, rollout: &Rollout, operation: &Operation) -> Result<Option<Self>> {
        if rollout.waves.is_none() && rollout.markdown.is_none() {
            return Self::of_files(files, operation);
        }
        rollout.markdown.as_deref().map(markdown::ensure_is_replaceable).transpose()?;
        Self::even_of_one(files, operation).map(Some)
    }

    /// Those that have a cluster, in order. Every cluster must be in one.
    pub fn waves<'w>(&'w self, rollout: &'w Rollout) -> Result<Vec<Wave<'w>>> {
        let Some(Waves { label, values }) = &rollout.waves else {
            return Ok(vec![Wave { name: None, members: self.members.iter().collect() }]);
        };
        ensure_labels_are_known(&self.members, "--waves")?;
        let mut waves = Vec::from_iter(values.iter().map(|value| Wave { name: Some(value), members: Vec::new() }));
        let mut strays = Vec::new();
        for member in &self.members {
            let value = member.labels.get(label).map(String::as_str);
            let file = member.file.display();
            match (waves.iter_mut().find(|wave| wave.name == value), value) {
                (Some(wave), _) => wave.members.push(member),
                (None, Some(value)) => strays.push(format!("{file}: metadata.labels.{label} is {value}")),
                (None, None) => strays.push(format!("{file}: metadata.labels has no {label}")),
            }
        }
        let consequence =
            "nothing was done, as these are in no wave; add them to --waves, or leave them out with --selector";
        Exit::Invalid.fail_if_any(consequence, &strays)?;
        for wave in waves.extract_if(.., |wave| wave.members.is_empty()) {
            report::info(format!("Wave {} has no cluster.", wave.name.unwrap_or_default()));
        }
        Ok(waves)
    }

    /// Like [`Self::run`], in waves. `soak` says whether a cluster stays healthy, and may only look.
    pub async fn roll_out(
        &self,
        rollout: &Rollout,
        words: ResultWords,
        operation: &Operation,
        work: impl Work,
        soak: impl Work,
    ) -> Result<()> {
        let waves = self.waves(rollout)?;
        // A preview changes nothing, so it shows every wave whatever happens.
        let is_real = operation.mode == Mode::Run;
        let stops_at_a_failure = is_real && !rollout.keep_going;
        let mut has_failed = false;
        let mut turns = Vec::new();
        for (number, Wave { name, members }) in (1..).zip(&waves) {
            if has_failed && stops_at_a_failure {
                turns.extend(members.iter().map(|member| Turn { member, wave: *name, run: None }));
                continue;
            }
            if let Some(name) = name {
                report::info(format!(
                    "Wave {number} of {}: {name}, with {}.",
                    waves.len(),
                    count(members.len(), "cluster")
                ));
            }
            let mut runs = self.run_some(members, operation, &work).await;
            let is_stopped = stops_at_a_failure && runs.iter().any(|run| run.result.is_err());
            if is_real && !is_stopped && number < waves.len() {
                let (succeeded, runs): (Vec<_>, Vec<_>) =
                    members.iter().copied().zip(&mut runs).filter(|(_, run)| run.result.is_ok()).unzip();
                let looking = operation.for_member(&self.connector, Mode::Preview);
                for (run, look) in runs.into_iter().zip(self.run_some(&succeeded, &looking, &soak).await) {
                    run.result = look.result;
                    run.elapsed += look.elapsed;
                }
            }
            has_failed |= runs.iter().any(|run| run.result.is_err());
            turns.extend(members.iter().zip(runs).map(|(member, run)| Turn { member, wave: *name, run: Some(run) }));
        }
        let results = Results::new(turns, words, operation.mode);
        let text = rollout.markdown.as_ref().map(|path| (path, markdown::render(&results, operation.settings.command)));
        let outcome = results.report(operation);
        let left_behind = self.report_left_behind(operation).await;
        let written = text.map_or(Ok(()), |(path, text)| markdown::write(path, &text, &left_behind));
        super::last_failure(vec![written, outcome])
    }
}

//! Whether an etcd has lost its quorum, from what each member has shown.

use std::time::Duration;

use anyhow::Result;

use crate::{health::Health, report};

/// An election is over within this time, and a leader that is cut off has stepped down.
const PAUSE: Duration = Duration::from_secs(2);
const LOOKS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberState {
    HasLeader,
    HasNoLeader,
    /// Its data is there, and its process does not answer.
    Stopped,
    /// Its host answers, and no longer has its data.
    Wiped,
    Unreachable,
}

impl std::fmt::Display for MemberState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::HasLeader => "has a leader",
            Self::HasNoLeader => "has no leader",
            Self::Stopped => "has its data, and does not answer",
            Self::Wiped => "has lost its data",
            Self::Unreachable => "cannot be reached",
        })
    }
}

fn judge(members: &[(String, MemberState)]) -> Health {
    use MemberState::*;
    let count = |states: &[MemberState]| members.iter().filter(|(_, state)| states.contains(state)).count();
    let majority = members.len() / 2 + 1;
    if count(&[HasLeader]) > 0 {
        return Health::Healthy;
    }
    let seen = Vec::from_iter(members.iter().map(|(name, state)| format!("{name} {state}"))).join("; ");
    // Members that have their data can form a quorum again, which loses nothing.
    let can_come_back = count(&[HasNoLeader, Stopped]) >= majority;
    // Those that we cannot reach may have a quorum, unless one that we can reach sees none.
    let may_have_one = count(&[HasNoLeader]) == 0 && count(&[Stopped, Unreachable]) >= majority;
    if members.is_empty() || can_come_back || may_have_one { Health::Unknown(seen) } else { Health::Broken(seen) }
}

/// `look` gives each member's name and state. The quorum is lost only if several looks in a row say so.
pub async fn quorum(look: impl AsyncFn() -> Result<Vec<(String, MemberState)>>) -> Result<Health> {
    let mut health = judge(&look().await?);
    for _ in 1..LOOKS {
        report::pending("looking at the members again");
        tokio::time::sleep(PAUSE).await;
        health = match (health, judge(&look().await?)) {
            (Health::Healthy, Health::Healthy) => return Ok(Health::Healthy),
            (Health::Healthy | Health::Unknown(_), Health::Broken(seen)) => {
                Health::Unknown(format!("its members are changing: {seen}"))
            }
            (_, now) => now,
        };
    }
    Ok(health)
}

#[cfg(test)]
mod tests {
    use super::{MemberState::*, *};

    fn named(states: &[MemberState]) -> Vec<(String, MemberState)> {
        states.iter().map(|state| ("a".into(), *state)).collect()
    }

    #[test]
    fn a_quorum_is_lost_only_if_that_is_seen_and_no_majority_has_its_data() {
        let is_lost = |states: &[MemberState]| matches!(judge(&named(states)), Health::Broken(_));
        assert!(is_lost(&[HasNoLeader, Unreachable, Unreachable]));
        assert!(is_lost(&[Stopped, Wiped, Wiped]) && is_lost(&[Wiped]));
        assert_eq!(judge(&named(&[HasLeader, Unreachable, Unreachable])), Health::Healthy);
        for unknown in [
            &[Stopped, Unreachable, Unreachable][..],
            &[Wiped, Unreachable, Unreachable],
            &[HasNoLeader, Stopped, Wiped],
            &[HasNoLeader; 3],
            &[Stopped],
            &[],
        ] {
            assert!(matches!(judge(&named(unknown)), Health::Unknown(_)), "{unknown:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_election_is_not_taken_for_a_lost_quorum() {
        let after = async |states: [MemberState; 3]| {
            let states = std::cell::RefCell::new(states.into_iter());
            quorum(async || Ok(named(&[states.borrow_mut().next().unwrap(), Unreachable, Unreachable]))).await.unwrap()
        };
        assert_eq!(after([HasNoLeader, HasLeader, HasLeader]).await, Health::Healthy);
        assert!(matches!(after([HasNoLeader, HasLeader, HasNoLeader]).await, Health::Unknown(_)));
        assert!(matches!(after([HasNoLeader; 3]).await, Health::Broken(_)));
    }
}

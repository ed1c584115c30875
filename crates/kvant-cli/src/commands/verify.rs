//! `kvant verify`

use crate::exit_status::ExitStatus;
use crate::output::Output;
use crate::resource_args::ThreadArgs;
use anyhow::Result;
use kvant::verify::{Claim, claims};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::io::{self, Write};

/// The widths of the columns. A claim that does not fit them takes three lines.
const SUBJECT_WIDTH: usize = 42;
const ANSWER_WIDTH: usize = 31;

/// Recompute the classic results on Life, Hanoi and Rubik's Clock
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant verify
  kvant verify | grep pentomino
  kvant verify --json")]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    threads: ThreadArgs,
}

struct Check {
    claim: Claim,
    computed: String,
}

impl Check {
    fn new(claim: Claim) -> Self {
        let computed = claim
            .compute()
            .unwrap_or_else(|error| format!("error: {error}"));
        Self { claim, computed }
    }

    fn passed(&self) -> bool {
        self.computed == self.claim.claimed()
    }
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        self.threads.start()?;
        let claims: Vec<_> = claims().collect();
        let checks: Vec<_> = claims
            .into_par_iter()
            .with_max_len(1)
            .map(Check::new)
            .collect();
        let passed = checks.iter().filter(|check| check.passed()).count();
        let failed = checks.len() - passed;

        if self.json {
            let claims: Value = checks.iter().map(to_json).collect();
            out.write_json(&json!({ "passed": passed, "failed": failed, "claims": claims }))?;
        } else {
            write_table(out, &checks)?;
            writeln!(out, "{passed} passed, {failed} failed")?;
        }
        Ok(if failed == 0 {
            ExitStatus::Success
        } else {
            ExitStatus::Failure
        })
    }
}

fn to_json(check: &Check) -> Value {
    json!({
        "topic": check.claim.topic().to_string(),
        "subject": check.claim.subject(),
        "claimed": check.claim.claimed(),
        "computed": check.computed,
        "passed": check.passed(),
    })
}

fn write_table(out: &mut impl Write, checks: &[Check]) -> io::Result<()> {
    for checks in checks.chunk_by(|a, b| a.claim.topic() == b.claim.topic()) {
        let topic = checks[0].claim.topic();
        writeln!(
            out,
            "{topic:width$} {:ANSWER_WIDTH$}  Computed",
            "Claimed",
            width = SUBJECT_WIDTH + 6
        )?;
        for check @ Check { claim, computed } in checks {
            let verdict = if check.passed() { "ok" } else { "FAIL" };
            let (subject, claimed) = (claim.subject(), claim.claimed());
            if subject.len() <= SUBJECT_WIDTH && claimed.len() <= ANSWER_WIDTH {
                writeln!(
                    out,
                    "{verdict:5}{subject:SUBJECT_WIDTH$}  {claimed:ANSWER_WIDTH$}  {computed}"
                )?;
            } else {
                writeln!(out, "{verdict:5}{subject}")?;
                writeln!(out, "       claimed   {claimed}")?;
                writeln!(out, "       computed  {computed}")?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_different_answer_is_shown_as_a_failure() {
        let (claim, computed) = (claims().next().unwrap(), "other".to_owned());
        let mut text = Vec::new();
        write_table(&mut text, &[Check { claim, computed }]).unwrap();
        let text = String::from_utf8(text).unwrap();
        let line = text.lines().nth(1).unwrap();
        assert!(
            line.starts_with("FAIL") && line.ends_with("other"),
            "{line}"
        );
    }
}

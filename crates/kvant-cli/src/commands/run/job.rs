//! What identifies a run, and its checkpoint: a pattern file with the [`RunJob`] in a comment.

use super::Args;
use crate::checkpoint::{CheckpointFile, check_parameter};
use crate::exit_status::usage_error;
use crate::save::limit_writer;
use anyhow::{Context, Result, ensure};
use kvant::io::{Format, Writer};
use kvant::{Count, MemoryCap, Notes, Pattern};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::io::{BufRead, Seek, Write};

/// Precedes the job's JSON in the checkpoint's comment. The number is the format version.
const JOB_PREFIX: &str = "kvant run checkpoint 1 ";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RunJob {
    /// See [`compute_digest`].
    input_digest: String,
    rule: String,
    /// SHA-256 of the rule's serde form, which includes the transitions of a rule file.
    rule_digest: String,
    /// The absolute generation at which the run ends.
    goal: Count,
    /// The `-g` argument, unless the goal came from `--until`.
    generations: Option<Count>,
}

impl RunJob {
    pub(super) fn new(args: &Args, input: &Pattern, is_checkpointed: bool) -> Result<Self> {
        let start = input.generation();
        let goal = match (&args.until, &args.generations) {
            (Some(until), _) if until < start => {
                return Err(usage_error(format_args!(
                    "--until {until} is before the pattern's generation, {start}"
                )));
            }
            (Some(until), _) => until.clone(),
            (None, generations) => start + generations.clone().unwrap_or_default(),
        };
        Ok(Self {
            input_digest: if is_checkpointed {
                compute_digest(input)
            } else {
                String::new()
            },
            rule: input.rule().to_string(),
            rule_digest: format_hex(&Sha256::digest(serde_json::to_vec(input.rule())?)),
            goal,
            generations: args.generations.clone(),
        })
    }

    pub(super) fn goal(&self) -> &Count {
        &self.goal
    }

    /// The pattern in `checkpoint`, if there is one to resume from.
    ///
    /// The input may also be the partial result that the interrupted run saved, as after
    /// `run a.mc -o a.mc`. The same `-g` then means the same goal, and any other goal is a new job.
    pub(super) fn resume(
        &mut self,
        args: &Args,
        input: &Pattern,
        checkpoint: &CheckpointFile,
    ) -> Result<Option<Pattern>> {
        let loaded = checkpoint.load(|mut file| {
            let saved = Self::parse_header(&mut file)?;
            check_parameter("rule", &saved.rule, &self.rule)?;
            ensure!(
                saved.rule_digest == self.rule_digest,
                "the definition of the rule {} has changed",
                self.rule
            );
            file.rewind()?;
            // The limit that the writer checked against, so that a low `--memory` cannot reject the file.
            let memory_cap = args.resources.memory_cap().max(MemoryCap::default());
            let reader = args.input.reading.build_reader(memory_cap);
            let pattern = reader
                .with_rule(input.rule().clone())
                .read_from(file)?
                .pattern;

            let is_partial_result =
                pattern.generation() == input.generation() && pattern.same_cells(input);
            let is_same_input = saved.input_digest == self.input_digest;
            ensure!(
                is_same_input || is_partial_result,
                "it was made from a different input pattern"
            );
            if self.generations.is_some() && self.generations == saved.generations {
                self.goal = saved.goal.clone();
            } else if !is_same_input {
                return Ok(None);
            }
            check_parameter("final generation", &saved.goal, &self.goal)?;
            let generation = pattern.generation();
            ensure!(
                *generation <= self.goal,
                "its generation {generation} is past the final one"
            );
            Ok(Some(pattern))
        })?;
        Ok(loaded.flatten())
    }

    fn parse_header(file: &mut impl BufRead) -> Result<Self> {
        let header =
            (file.lines().map_while(Result::ok)).take_while(|line| line.starts_with(['[', '#']));
        // The writer splits a long comment into several lines.
        let comments: String = header
            .filter_map(|line| Some(line.strip_prefix("#C ")?.to_owned()))
            .collect();
        let (_, json) = comments
            .split_once(JOB_PREFIX)
            .context("it is not a checkpoint of `kvant run`")?;
        Ok(Self::deserialize(&mut serde_json::Deserializer::from_str(
            json,
        ))?)
    }

    pub(super) fn write_checkpoint(
        &self,
        file: &mut dyn Write,
        pattern: &Pattern,
        memory_cap: MemoryCap,
    ) -> Result<()> {
        let mut notes = Notes::default();
        (notes.comments).push(format!("{JOB_PREFIX}{}", serde_json::to_string(self)?).into());
        let pattern = pattern.clone().with_notes(notes);
        // A bounded board is stored cell by cell, so RLE is proportional to it and needs no tables.
        let mut writers = [Format::Macrocell, Format::Rle]
            .map(|format| limit_writer(Writer::new(format), memory_cap));
        if pattern.rule().topology().area().is_some() {
            writers.reverse();
        }
        let [preferred, fallback] = writers;
        let writer = if preferred.check(&pattern).is_ok() {
            preferred
        } else {
            fallback
        };
        writer.write_to(file, &pattern)?;
        Ok(())
    }
}

/// SHA-256 of the generation, the position and the quadtree as stored. It visits each shared node
/// once, and reading the same file again gives the same digest.
fn compute_digest(pattern: &Pattern) -> String {
    let (tree, x, y) = pattern.quadtree();
    let root_digest = tree.fold(
        |planes| {
            let add_plane = |hasher: Sha256, rows: &[u64; 64]| {
                hasher.chain_update(rows.map(u64::to_le_bytes).as_flattened())
            };
            planes.iter().fold(Sha256::new(), add_plane).finalize()
        },
        |_, children| {
            (children
                .into_iter()
                .fold(Sha256::new(), Sha256::chain_update))
            .finalize()
        },
    );
    let hasher = Sha256::new_with_prefix(format!("{} {x} {y} ", pattern.generation()));
    format_hex(&hasher.chain_update(root_digest).finalize())
}

fn format_hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

//! The reports that several commands share.

use crate::exit_status::ExitStatus;
use crate::output::{Output, escape_controls, format_grouped};
use crate::preview::{fits_preview, write_preview};
use kvant::{Bounds, Count, Engine, Pattern, Rule};
use serde_json::{Value, json};
use std::fmt::Display;
use std::io;

/// What `run`, `info` and `edit` report about a pattern.
#[derive(Debug)]
pub(crate) struct PatternSummary {
    rule: Rule,
    generation: Count,
    population: Count,
    bounds: Option<Bounds>,
    /// The population of each nonzero state that occurs, if the rule has more than two states.
    state_counts: Option<Vec<(u8, Count)>>,
    /// The cells, if the report needs them. Exporting them from an engine can double its memory.
    cells: Option<Pattern>,
}

fn count_states(pattern: &Pattern) -> Option<Vec<(u8, Count)>> {
    (pattern.rule().states() > 2).then(|| pattern.state_counts())
}

impl PatternSummary {
    pub(crate) fn from_pattern(pattern: &Pattern) -> Self {
        Self {
            rule: pattern.rule().clone(),
            generation: pattern.generation().clone(),
            population: pattern.population(),
            bounds: pattern.bounds(),
            state_counts: count_states(pattern),
            cells: Some(pattern.clone()),
        }
    }

    pub(crate) fn from_engine(engine: &impl Engine) -> Self {
        let bounds = engine.bounds();
        let needs_cells = engine.rule().states() > 2 || bounds.as_ref().is_some_and(fits_preview);
        let cells = needs_cells.then(|| engine.to_pattern());
        Self {
            rule: engine.rule().clone(),
            generation: engine.generation(),
            population: engine.population(),
            state_counts: cells.as_ref().and_then(count_states),
            cells,
            bounds,
        }
    }

    /// Every rank must call this.
    #[cfg(feature = "mpi")]
    pub(crate) fn from_bands(grid: &kvant::mpi::DistributedGrid) -> Self {
        Self {
            rule: grid.rule().clone(),
            generation: grid.generation().clone(),
            population: grid.population(),
            state_counts: (grid.rule().states() > 2).then(|| grid.state_counts()),
            cells: None,
            bounds: grid.bounds(),
        }
    }

    pub(crate) fn write_fields(&self, out: &mut Output) -> io::Result<()> {
        out.write_field("Rule", &self.rule)?;
        out.write_field("Generation", format_grouped(&self.generation))?;
        out.write_field("Population", format_grouped(&self.population))?;
        for (state, count) in self.state_counts.clone().unwrap_or_default() {
            let name = self
                .rule
                .state_name(state)
                .map(|name| format!(" ({})", escape_controls(name)));
            let count = format_args!("{}{}", format_grouped(count), name.unwrap_or_default());
            out.write_field(&format!("  state {state}"), count)?;
        }
        (self.bounds.iter()).try_for_each(|bounds| out.write_field("Bounds", bounds))
    }

    pub(crate) fn write_preview(&self, out: &mut Output) -> io::Result<()> {
        (self.cells.iter()).try_for_each(|cells| write_preview(out, cells))
    }

    /// The fields as JSON, followed by those of the object `extra`.
    pub(crate) fn to_json(&self, extra: Value) -> Value {
        let mut object = json!({
            "rule": self.rule.to_string(),
            "generation": self.generation,
            "population": self.population,
            "bounds": self.bounds,
        });
        if let Some(counts) = self.state_counts.clone() {
            let entries = counts
                .into_iter()
                .map(|(state, count)| (state.to_string(), json!(count)));
            object["state_counts"] = Value::Object(entries.collect());
        }
        merge_objects(object, extra)
    }
}

/// The keys of one object, and then those of another.
pub(crate) fn merge_objects(mut object: Value, extra: Value) -> Value {
    if let (Value::Object(object), Value::Object(extra)) = (&mut object, extra) {
        object.extend(extra);
    }
    object
}

/// The outcome of applying a list of moves to a puzzle.
pub(crate) struct Replay<S> {
    pub(crate) solved: bool,
    pub(crate) length: u64,
    pub(crate) state: S,
}

impl<S: Display> Replay<S> {
    pub(crate) fn write_report(
        self,
        out: &mut Output,
        json: bool,
        draw: fn(&mut Output, &S) -> io::Result<()>,
    ) -> io::Result<ExitStatus> {
        let Self {
            solved,
            length,
            state,
        } = self;
        if json {
            let (length, state) = (length.to_string(), state.to_string());
            out.write_json(&json!({ "solved": solved, "length": length, "state": state }))?;
        } else {
            out.write_field("Solved", if solved { "yes" } else { "no" })?;
            out.write_field("Length", format_grouped(length))?;
            draw(out, &state)?;
        }
        Ok(if solved {
            ExitStatus::Success
        } else {
            ExitStatus::Failure
        })
    }
}

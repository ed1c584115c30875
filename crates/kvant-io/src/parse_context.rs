//! Parser state that all formats share: limits, budget, rule, generation and metadata.

use crate::input::Line;
use crate::metadata::MetadataCollector;
use crate::row_writer::RowWriter;
use crate::rule_file::{RuleSearch, RuleText, is_file_name, split_rule_name};
use crate::state_map::StateMap;
use crate::text::parse_number;
use crate::{Ambiguity, Limits, Position, Result, Syntax};
use kvant_core::{Budget, Count, Pattern, Rule, Topology};

/// The caller's replacement for the file's rule.
#[derive(Clone, Debug)]
pub(crate) enum RuleOverride {
    Rule(Rule),
    /// Resolved as if the file contained it.
    Text(String),
}

pub(crate) struct ParseContext<'a> {
    pub(crate) limits: Limits,
    pub(crate) budget: &'a Budget,
    pub(crate) metadata: MetadataCollector,
    /// The rule file within the pattern file. It has the name of the file's rule.
    pub(crate) embedded_rule: Option<RuleText>,
    generation: Count,
    rule_search: RuleSearch<'a>,
    rule_override: Option<&'a RuleOverride>,
    /// The file's rule and its position.
    rule_text: Option<(String, Position)>,
    /// Set when the first cell needs it. The rule cannot change afterwards.
    resolved_rule: Option<(Rule, StateMap)>,
}

impl<'a> ParseContext<'a> {
    pub(crate) fn new(
        rule_search: RuleSearch<'a>,
        rule_override: Option<&'a RuleOverride>,
    ) -> Self {
        Self {
            limits: rule_search.limits,
            budget: rule_search.budget,
            metadata: MetadataCollector::new(rule_search.limits.text_bytes),
            embedded_rule: None,
            generation: Count::ZERO,
            rule_search,
            rule_override,
            rule_text: None,
            resolved_rule: None,
        }
    }

    pub(crate) fn create_row_writer(&self) -> RowWriter<'a> {
        RowWriter::new(self.limits.memory, self.budget)
    }

    /// Whether the file or the caller has specified a rule.
    pub(crate) fn has_rule(&self) -> bool {
        self.rule_text.is_some() || self.has_rule_override()
    }

    pub(crate) fn has_rule_override(&self) -> bool {
        self.rule_override.is_some()
    }

    pub(crate) fn rule_text(&self) -> Option<&str> {
        self.rule_text.as_ref().map(|(text, _)| text.as_str())
    }

    /// The name of the file's rule, if a rule file may define it.
    pub(crate) fn rule_file_name(&self) -> Option<&str> {
        Some(split_rule_name(self.rule_text()?).0).filter(|name| is_file_name(name))
    }

    /// Whether an embedded rule file would define the effective rule.
    pub(crate) fn may_use_embedded_rule(&self) -> bool {
        (self.rule_file_name()).is_some_and(|name| match self.rule_override {
            None => true,
            Some(RuleOverride::Text(text)) => split_rule_name(text).0 == name,
            Some(RuleOverride::Rule(_)) => false,
        })
    }

    /// Sets the file's rule to `text`, a part of `line`. It replaces an earlier one.
    pub(crate) fn set_rule_text(&mut self, line: Line, text: &[u8]) -> Result<()> {
        let text = text.trim_ascii();
        if self.resolved_rule.is_some() && self.rule_override.is_none() {
            return Err(line.error(text, Ambiguity::LateRule));
        }
        self.replace_rule_text(String::from_utf8_lossy(text).into(), line.position(text));
        Ok(())
    }

    /// Sets the file's rule, which must not have been resolved.
    pub(crate) fn replace_rule_text(&mut self, text: String, position: Position) {
        self.rule_text = Some((text, position));
    }

    /// Sets the generation to `text`, a part of `line`.
    pub(crate) fn set_generation_text(&mut self, line: Line, text: &[u8]) -> Result<()> {
        let expected = "a whole number as the generation, of at most 120,000 digits";
        let generation = parse_number(text);
        self.generation = generation.ok_or_else(|| line.error(text, Syntax::Expected(expected)))?;
        Ok(())
    }

    /// Returns the effective rule and fixes it for the rest of the file.
    pub(crate) fn resolve_rule(&mut self) -> Result<&(Rule, StateMap)> {
        let resolved = match self.resolved_rule.take() {
            Some(resolved) => resolved,
            None => self.select_rule()?,
        };
        Ok(self.resolved_rule.insert(resolved))
    }

    fn select_rule(&mut self) -> Result<(Rule, StateMap)> {
        let embedded = self
            .embedded_rule
            .take()
            .filter(|_| self.may_use_embedded_rule());
        let rule = match (self.rule_override, &self.rule_text) {
            (Some(RuleOverride::Rule(rule)), _) => rule.clone(),
            (Some(RuleOverride::Text(text)), _) => self.rule_search.resolve(text, embedded)?,
            (None, Some((text, position))) => {
                let resolved = self.rule_search.resolve(text, embedded);
                resolved.map_err(|error| position.error(error))?
            }
            (None, None) => Rule::LIFE,
        };
        let replaced_text = self.rule_text().filter(|_| self.has_rule_override());
        let state_map = match replaced_text.and_then(|text| text.parse().ok()) {
            Some(file_rule) => StateMap::for_override(&file_rule, &rule),
            None => StateMap::new(&rule),
        };
        Ok((rule, state_map))
    }

    /// The board in the file's own rule, unless that is the unbounded plane.
    pub(crate) fn file_topology(&self) -> Option<Topology> {
        let topology: Topology = split_rule_name(self.rule_text()?).1.parse().ok()?;
        (!topology.is_plane()).then_some(topology)
    }

    /// Attaches the rule, generation and metadata to `cells`. Also returns the file's rule if its
    /// marker states were reduced.
    pub(crate) fn finish(mut self, cells: Pattern) -> Result<(Pattern, Option<String>)> {
        let (rule, state_map) = self.resolve_rule()?.clone();
        let pattern = cells.with_rule(rule).with_generation(self.generation);
        let reduced_rule = self
            .rule_text
            .filter(|_| state_map.reduced_markers.is_some());
        Ok((
            pattern.with_notes(self.metadata.notes),
            reduced_rule.map(|(text, _)| text),
        ))
    }
}

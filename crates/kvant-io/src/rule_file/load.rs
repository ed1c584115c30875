//! From the text of a rule file to a [`Rule`].

use super::appearance::apply_appearance;
use super::table::parse_table;
use super::table_compiler::compile_table;
use super::text::{RuleText, RuleTextKind};
use super::tree::parse_tree;
use crate::{Limits, Result, RuleFileError};
use kvant_core::rule::MultiStateRule;
use kvant_core::{Budget, Rule};
use std::path::Path;

/// The name of a rule whose text has no `@RULE` line.
const DEFAULT_NAME: &str = "Unnamed";

/// Parses the text of one of Golly's rule files, or only the body of its `@TABLE` or `@TREE`.
///
/// ```
/// let rule = kvant_io::parse_rule(
///     "@RULE Spread
///      @TABLE
///      n_states:3
///      neighborhood:vonNeumann
///      symmetries:rotate4
///      0,1,0,0,0,1
///      1,0,0,0,0,2",
/// )?;
/// assert_eq!((rule.to_string(), rule.states()), ("Spread".into(), 3));
/// # Ok::<(), kvant_io::Error>(())
/// ```
///
/// # Errors
/// If the text is malformed, with its line, or the table exceeds the default [`Limits`].
pub fn parse_rule(text: impl AsRef<[u8]>) -> Result<Rule> {
    let (limits, budget) = (Limits::default(), Budget::new());
    let mut text = RuleText::read(&mut text.as_ref(), RuleTextKind::Sections, &limits, &budget)?;
    if text.find_name().is_none() && !has_definition(&text) {
        text.kind = match memchr::memmem::find(&text.bytes, b"num_nodes") {
            Some(_) => RuleTextKind::LegacyTree,
            None => RuleTextKind::LegacyTable,
        };
    }
    load_standalone(text, DEFAULT_NAME, &limits, &budget)
}

/// Reads a `.rule` file, or a legacy `.table` or `.tree` file. It fails as [`parse_rule`] does.
///
/// To find a rule by its name, use a [`RuleResolver`](crate::RuleResolver).
pub fn read_rule(path: impl AsRef<Path>) -> Result<Rule> {
    let (path, limits, budget) = (path.as_ref(), Limits::default(), Budget::new());
    let kind = RuleTextKind::for_path(path).unwrap_or(RuleTextKind::Sections);
    let text = RuleText::read_file(path, kind, &limits, &budget)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    load_standalone(text, &stem, &limits, &budget)
}

fn load_standalone(
    text: RuleText,
    default_name: &str,
    limits: &Limits,
    budget: &Budget,
) -> Result<Rule> {
    let name = text.find_name().filter(|name| !name.is_empty());
    let name = name.map_or(default_name.into(), String::from_utf8_lossy);
    let rule = load_definition(&name, &text, limits, budget)?;
    Ok(apply_appearance(rule, &[text]).into())
}

pub(super) fn has_definition(text: &RuleText) -> bool {
    text.find_section(&["@TABLE", "@TREE"]).is_some()
}

/// The rule called `name` that the first `@TABLE` or `@TREE` of `text` defines.
pub(super) fn load_definition(
    name: &str,
    text: &RuleText,
    limits: &Limits,
    budget: &Budget,
) -> Result<MultiStateRule> {
    let load = || {
        let definition = text.find_section(&["@TABLE", "@TREE"]);
        let (tag, section) = definition.ok_or(RuleFileError::NoDefinition)?;
        let diagram = match tag {
            "@TABLE" => parse_table(section, limits.memory, budget)
                .and_then(|table| compile_table(&table, limits.memory, budget)),
            _ => parse_tree(section, limits.memory, budget),
        };
        let diagram = diagram.map_err(|error| section.start().error(error))?;
        let body = String::from_utf8_lossy(&text.bytes);
        let source = match text.kind.implied_tag() {
            Some(tag) => format!("@RULE {name}\n{tag}\n{body}"),
            None => body.into_owned(),
        };
        Ok(MultiStateRule::new(name, diagram)?.with_source(source))
    };
    load().map_err(|error| text.locate_error(error))
}

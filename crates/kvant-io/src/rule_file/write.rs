//! From a rule to the text of its file.

use super::resolver::is_file_name;
use super::text::RuleText;
use super::tree::HEXAGONAL_COMMENT;
use crate::RuleFileError;
use kvant_core::Rule;
use kvant_core::rule::{DecisionDiagram, MultiStateRule, Neighbourhood, input_offsets};

/// A source with a longer line is not embedded as it is, because Golly would split the line.
const MAX_LINE_BYTES: usize = 8000;

/// The text of a `.rule` file for a rule table or tree, which Golly and
/// [`parse_rule`](crate::parse_rule) read. It is `None` for rules that are written in a notation.
///
/// ```
/// let wire_world = "WireWorld".parse()?;
/// let text = kvant_io::rule_to_string(&wire_world).unwrap();
/// assert!(text.starts_with("@RULE WireWorld\n@TREE\n"));
/// # Ok::<(), kvant_core::RuleError>(())
/// ```
pub fn rule_to_string(rule: &Rule) -> Option<String> {
    let rule = rule.as_multi_state()?;
    let (diagram, source) = (rule.diagram()?, rule.source().unwrap_or_default());
    let source_lines = || source.split(['\n', '\r']);
    let has_section = |tag| source_lines().any(|line| line.split_whitespace().next() == Some(tag));
    let uses_source = (has_section("@TABLE") || has_section("@TREE"))
        && source_lines().all(|line| line.len() <= MAX_LINE_BYTES);

    let mut lines = vec![format!("@RULE {}", rule.name())];
    if uses_source {
        let is_name_line = |line: &&str| RuleText::parse_name_line(line.as_bytes()).is_some();
        let mut body: Vec<&str> = source.lines().collect();
        if let Some(index) = body.iter().position(is_name_line) {
            body.remove(index);
        }
        lines.push(body.join("\n"));
    } else {
        push_tree(&mut lines, diagram);
    }
    let format_color = |state| {
        rule.color(state)
            .map(|[red, green, blue]| format!("{red} {green} {blue}"))
    };
    let format_name = |state| rule.state_name(state).map(str::to_owned);
    for (tag, format_value) in [
        ("@COLORS", &format_color as &dyn Fn(u8) -> _),
        ("@NAMES", &format_name),
    ] {
        if !(uses_source && has_section(tag)) {
            push_state_section(&mut lines, tag, format_value);
        }
    }
    Some(lines.join("\n") + "\n")
}

fn push_tree(lines: &mut Vec<String>, diagram: &DecisionDiagram) {
    lines.push("@TREE".into());
    if diagram.neighbourhood() == Neighbourhood::Hexagonal {
        lines.push(HEXAGONAL_COMMENT.into());
    }
    lines.push(format!("num_states={}", diagram.state_count()));
    lines.push(format!(
        "num_neighbors={}",
        input_offsets(diagram.neighbourhood()).len() - 1
    ));
    lines.push(format!("num_nodes={}", diagram.nodes().len()));
    for (level, entries) in diagram.nodes() {
        let numbers: Vec<_> = [level].iter().chain(entries).map(u32::to_string).collect();
        lines.push(numbers.join(" "));
    }
}

/// Appends a section with a line for each state that has a value, unless none has.
fn push_state_section(
    lines: &mut Vec<String>,
    tag: &str,
    format_value: impl Fn(u8) -> Option<String>,
) {
    let format_line = |state| Some(format!("{state} {}", format_value(state)?));
    let mut state_lines = (0..=u8::MAX).filter_map(format_line).peekable();
    lines.extend(state_lines.peek().map(|_| tag.into()));
    lines.extend(state_lines);
}

/// The definition of `rule` if its name alone does not identify it.
pub(crate) fn find_custom_rule(rule: &Rule) -> Option<&MultiStateRule> {
    rule.as_multi_state().filter(|rule| !rule.is_built_in())
}

/// The rule file that a saved pattern must contain, if any.
pub(crate) fn format_embedded_rule(rule: &Rule) -> Option<String> {
    find_custom_rule(rule).and_then(|_| rule_to_string(rule))
}

/// Rejects a custom rule whose name would not be read back from a pattern file's header.
pub(crate) fn check_rule_name(rule: &Rule) -> Result<(), RuleFileError> {
    let Some(name) = find_custom_rule(rule).map(MultiStateRule::name) else {
        return Ok(());
    };
    let has_header_syntax = name.contains(['=', '\u{a0}'])
        || name.ends_with([',', ';'])
        || name.contains(' ') && (name.contains(['/', '$', '!', '#', '(']));
    match is_file_name(name) && !has_header_syntax {
        true => Ok(()),
        false => Err(RuleFileError::UnsavableName(name.into())),
    }
}

//! The serialized form of a multi-state rule that is not built in.
//!
//! A `Rule` serializes as its notation. For these rules the notation is only a name, so lines with the
//! definition follow it: `states COUNT NEIGHBOUR_COUNT`, then `node LEVEL ENTRY...` for each node of
//! the diagram, `color STATE R G B` and `name STATE TEXT`.

use super::{DiagramBuilder, MultiStateRule};
use crate::rule::Neighbourhood;
use std::error::Error;

/// The lines that follow the name, each preceded by a line break.
pub(in crate::rule) fn format_definition(rule: &MultiStateRule) -> String {
    let mut text = format!(
        "\nstates {} {}",
        rule.state_count,
        rule.neighbourhood.size()
    );
    for (level, entries) in rule
        .diagram()
        .into_iter()
        .flat_map(|diagram| diagram.nodes())
    {
        text += &format!("\nnode {level}");
        text.extend(entries.iter().map(|entry| format!(" {entry}")));
    }
    text.extend(
        (rule.colors.iter())
            .map(|(state, [red, green, blue])| format!("\ncolor {state} {red} {green} {blue}")),
    );
    text.extend((rule.state_names.iter()).map(|(state, name)| format!("\nname {state} {name}")));
    text
}

fn parse_numbers<T: std::str::FromStr>(text: &str) -> Result<Vec<T>, T::Err> {
    text.split(' ').map(str::parse).collect()
}

/// Parses the lines that follow `name`.
pub(in crate::rule) fn parse_definition(
    name: &str,
    text: &str,
) -> Result<MultiStateRule, Box<dyn Error>> {
    let fields = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
    let (state_count, neighbourhood) = match parse_numbers(fields("states ").next().unwrap_or(""))?
        [..]
    {
        [state_count, 4] => (state_count, Neighbourhood::VonNeumann),
        [state_count, 6] => (state_count, Neighbourhood::Hexagonal),
        [state_count, 8] => (state_count, Neighbourhood::Moore),
        ref header => {
            return Err(
                format!("the header is {header:?}: expected a state count and 4, 6 or 8").into(),
            );
        }
    };
    let (mut builder, mut nodes) = (DiagramBuilder::new(state_count, neighbourhood)?, Vec::new());
    for line in fields("node ") {
        let node = match line.strip_prefix("1 ") {
            Some(entries) => builder.add_leaf(&parse_numbers(entries)?)?,
            None => {
                let find_node = |&index: &usize| {
                    nodes
                        .get(index)
                        .copied()
                        .ok_or_else(|| format!("node {index} is not defined"))
                };
                let children: Result<Vec<_>, _> =
                    parse_numbers(line)?[1..].iter().map(find_node).collect();
                builder.add_branch(&children?)?
            }
        };
        nodes.push(node);
    }
    let mut rule = MultiStateRule::new(
        name,
        builder.build(nodes.pop().ok_or("the diagram has no nodes")?)?,
    )?;
    for line in fields("color ") {
        let [state, red, green, blue] = parse_numbers(line)?[..].try_into()?;
        rule = rule.with_colors([(state, [red, green, blue])]);
    }
    for line in fields("name ") {
        let (state, name) = line.split_once(' ').unwrap_or((line, ""));
        rule = rule.with_state_names([(state.parse()?, name.into())]);
    }
    Ok(rule)
}

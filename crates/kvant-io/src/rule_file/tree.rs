//! `@TREE`: three settings, then one node of a decision diagram on each line.

use super::text::{Section, parse_in_range, split_fields, split_setting, value_error};
use crate::budget_poller::BudgetPoller;
use crate::input::Line;
use crate::text::parse_number;
use crate::{Result, RuleFileError};
use kvant_core::rule::{DecisionDiagram, DiagramBuilder, DiagramNode, Neighbourhood};
use kvant_core::{Budget, MemoryCap};

/// The comment by which kvant records a hexagonal neighbourhood, which `num_neighbors` cannot express.
pub(super) const HEXAGONAL_COMMENT: &str = "# neighborhood=hexagonal";

/// The memory that building a diagram takes for each entry, and for each node besides.
pub(super) const BYTES_PER_ENTRY: u64 = 16;
pub(super) const BYTES_PER_NODE: u64 = 96;

struct TreeSettings {
    state_count: u64,
    neighbor_count: u64,
    node_count: u64,
}

pub(super) fn parse_tree(
    section: Section,
    memory_cap: MemoryCap,
    budget: &Budget,
) -> Result<DecisionDiagram> {
    let mut lines = section.content_lines().peekable();
    let (mut state_count, mut neighbor_count, mut node_count) = (None, None, None);
    while let Some(&(line, content)) = lines.peek()
        && let Some((key, value)) = split_setting(content, b'=')
    {
        match (&key[..], value) {
            (b"num_states", _) => {
                state_count = Some(parse_in_range(line, "num_states", value, 2..=256)?)
            }
            (b"num_neighbors", b"4") => neighbor_count = Some(4),
            (b"num_neighbors", b"8") => neighbor_count = Some(8),
            (b"num_neighbors", _) => {
                return Err(value_error(line, "num_neighbors", value, "4 or 8"));
            }
            (b"num_nodes", _) => {
                node_count = Some(parse_in_range(
                    line,
                    "num_nodes",
                    value,
                    1..=u32::MAX.into(),
                )?);
            }
            _ => {
                let expected = "num_states, num_neighbors or num_nodes";
                return Err(value_error(line, "the setting", content, expected));
            }
        }
        lines.next();
    }
    let mut position =
        (lines.peek()).map_or(section.start(), |(line, content)| line.position(content));
    let require = |value: Option<u64>, name| {
        value.ok_or_else(|| position.error(RuleFileError::MissingSetting(name)))
    };
    let settings = TreeSettings {
        state_count: require(state_count, "num_states")?,
        neighbor_count: require(neighbor_count, "num_neighbors")?,
        node_count: require(node_count, "num_nodes")?,
    };
    let is_hexagonal_comment = |line: Line| line.text.trim_ascii() == HEXAGONAL_COMMENT.as_bytes();
    let neighbourhood = match settings.neighbor_count {
        4 => Neighbourhood::VonNeumann,
        _ if section.lines().any(is_hexagonal_comment) => Neighbourhood::Hexagonal,
        _ => Neighbourhood::Moore,
    };

    let mut builder = DiagramBuilder::new(settings.state_count as u16, neighbourhood)?;
    let (mut nodes, mut poller) = (Vec::new(), BudgetPoller::new(budget));
    for (line, content) in lines {
        poller.add_work(settings.state_count)?;
        let node_bytes = settings.state_count * BYTES_PER_ENTRY + BYTES_PER_NODE;
        memory_cap.check(nodes.len() as u64 * node_bytes)?;
        position = line.position(content);
        let node = parse_node(line, content, &settings, &nodes, &mut builder);
        nodes.push(node.map_err(|error| position.error(error))?);
    }
    match nodes.last() {
        Some(&(root, _)) if nodes.len() as u64 == settings.node_count => {
            builder.build(root).map_err(|error| position.error(error))
        }
        _ => Err(position.error(RuleFileError::NodeCount {
            declared: settings.node_count,
            found: nodes.len() as u64,
        })),
    }
}

/// Adds the node on `line` to `builder`. `nodes` has each earlier node with its level.
fn parse_node(
    line: Line,
    content: &[u8],
    settings: &TreeSettings,
    nodes: &[(DiagramNode, u64)],
    builder: &mut DiagramBuilder,
) -> Result<(DiagramNode, u64)> {
    let (count, expected) = (
        split_fields(content, b"").count(),
        settings.state_count as usize + 1,
    );
    if count != expected {
        return Err(RuleFileError::FieldCount { count, expected }.into());
    }
    let mut fields = split_fields(content, b"");
    let level_field = fields.next().unwrap_or(content);
    let level = parse_in_range(
        line,
        "the level",
        level_field,
        1..=settings.neighbor_count + 1,
    )?;
    if level == 1 {
        let parse_state = |field| {
            Ok(parse_in_range(line, "the state", field, 0..=settings.state_count - 1)? as u8)
        };
        let states: Vec<u8> = fields.map(parse_state).collect::<Result<_>>()?;
        return Ok((builder.add_leaf(&states)?, level));
    }
    let find_child = |field: &[u8]| {
        let index = parse_number::<u64>(field).and_then(|index| usize::try_from(index).ok());
        match index.and_then(|index| nodes.get(index)) {
            Some(&(child, child_level)) if child_level == level - 1 => Ok(child),
            _ => {
                let expected = format!("the number of an earlier node of level {}", level - 1);
                Err(value_error(line, "the child", field, expected))
            }
        }
    };
    let children: Vec<DiagramNode> = fields.map(find_child).collect::<Result<_>>()?;
    Ok((builder.add_branch(&children)?, level))
}

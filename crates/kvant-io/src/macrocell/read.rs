//! Parses the nodes, checks that the file is complete, and builds a pattern from them.

use super::node::{NodeCounts, ParsedNode};
use super::{
    END_ANNOUNCEMENT, RULE_LINE_TAG, STATE_NUMBERING_TAG, bitmap, compute_root_corner,
    format_end_line,
};
use crate::budget_poller::BudgetPoller;
use crate::input::{Input, Line};
use crate::metadata::parse_directive;
use crate::parse_context::ParseContext;
use crate::rule_file::{RuleText, RuleTextKind};
use crate::text::split_while;
use crate::{Ambiguity, Limit, Position, Result, Syntax, Truncation};
use kvant_core::quadtree::{LEAF_LEVEL, Quadtree};
use kvant_core::tile::{self, Tile};
use kvant_core::{Budget, MemoryCap, Pattern};
use memchr::memmem;
use std::cell::RefCell;

/// The memory limit and the budget are checked once for this many nodes.
const CHECK_INTERVAL: usize = 4096;

struct MacrocellParser<'a> {
    /// Indexed by node number. Element 0 is a placeholder.
    nodes: Vec<ParsedNode>,
    counts: NodeCounts,
    plane_count: usize,
    memory_cap: MemoryCap,
    budget: &'a Budget,
    last_node_position: Position,
    uses_lifelib_states: bool,
    /// A timeline has several roots.
    has_timeline: bool,
    /// Whether an `#END` line is required and has not been read since the last node.
    awaits_end_line: bool,
    requires_end_line: bool,
}

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let mut parser = MacrocellParser {
        nodes: vec![ParsedNode::States([0; 4])],
        counts: NodeCounts::default(),
        plane_count: 1,
        memory_cap: context.limits.memory,
        budget: context.budget,
        last_node_position: input.position(),
        uses_lifelib_states: false,
        has_timeline: false,
        awaits_end_line: false,
        requires_end_line: false,
    };
    loop {
        let window = input.peek(bitmap::LOOKAHEAD)?.first_chunk();
        if let Some((cells, length)) = window.and_then(bitmap::try_parse_line) {
            parser.push_node(ParsedNode::Bitmap(cells.to_le_bytes()), input.position())?;
            input.skip_line(length);
            continue;
        }
        let Some(line) = input.next_line()? else {
            break;
        };
        let (position, parsed) = (line.position(line.text), parser.parse_line(line, context));
        match parsed {
            Ok(Some(node)) => parser.push_node(node, position)?,
            Ok(None) => {}
            // A malformed last line is most likely an incomplete one.
            Err(_) if parser.awaits_end_line && input.peek(1)?.is_empty() => break,
            Err(error) => return Err(error),
        }
    }
    if parser.counts.total() == 0 && input.last_terminated_line_length().is_none() {
        return Err(input.position().error(Truncation::MacrocellHeader));
    }
    parser.check_completeness()?;
    parser.check_memory()?;
    parser.build_pattern()
}

/// The five numbers of a node, each with the text from its first digit.
#[inline]
fn parse_numbers<'a>(line: Line, mut text: &'a [u8]) -> Result<[(u64, &'a [u8]); 5]> {
    let mut numbers = [(0, text); 5];
    for number in &mut numbers {
        let (digits, rest) = split_while(text, u8::is_ascii_digit);
        if !(1..20).contains(&digits.len()) {
            let expected = "five numbers below 10^19: a level and four children";
            return Err(line.unexpected_character(text, expected));
        }
        let value = digits
            .iter()
            .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        *number = (value, text);
        text = rest.trim_ascii_start();
    }
    match text {
        [] => Ok(numbers),
        _ => Err(line.unexpected_character(text, "the end of the line after four children")),
    }
}

impl MacrocellParser<'_> {
    /// Returns the node that `line` defines, if any.
    #[inline]
    fn parse_line(&mut self, line: Line, context: &mut ParseContext) -> Result<Option<ParsedNode>> {
        match line.text.trim_ascii() {
            [b'.' | b'*' | b'$', ..] => {
                return Ok(Some(ParsedNode::Bitmap(bitmap::parse(line)?.to_le_bytes())));
            }
            text @ [b'0'..=b'9', ..] => return self.parse_node(line, text, context).map(Some),
            [] => {}
            signature @ [b'[', ..] if self.counts.total() == 0 => {
                self.uses_lifelib_states = memmem::find(signature, b"lifelib").is_some();
                self.requires_end_line = signature.ends_with(END_ANNOUNCEMENT.as_bytes());
                self.awaits_end_line = self.requires_end_line;
            }
            text @ [b'#', ..] => self.parse_hash_line(line, text, context)?,
            text => {
                let expected = "a leaf of '.', '*' and '$', or five numbers";
                return Err(line.unexpected_character(text, expected));
            }
        }
        Ok(None)
    }

    fn parse_hash_line(
        &mut self,
        line: Line,
        text: &[u8],
        context: &mut ParseContext,
    ) -> Result<()> {
        self.has_timeline |= text.starts_with(b"#FRAME");
        if let Some(rule) = parse_directive(text, b'R') {
            context.set_rule_text(line, rule)?;
        } else if let Some(generation) = parse_directive(text, b'G') {
            context.set_generation_text(line, generation)?;
        } else if let Some(numbering) = text.strip_prefix(STATE_NUMBERING_TAG.as_bytes()) {
            self.uses_lifelib_states = numbering.trim_ascii() != b"golly";
        } else if self.requires_end_line && text.starts_with(RULE_LINE_TAG.trim_end().as_bytes()) {
            let create_text = || RuleText::new(RuleTextKind::Sections, line.position(text).line);
            let rule_line = line.text.trim_ascii_start().get(RULE_LINE_TAG.len()..);
            let rule_text = context.embedded_rule.get_or_insert_with(create_text);
            rule_text.push_line(rule_line.unwrap_or_default(), &context.limits)?;
        } else if self.requires_end_line && text.starts_with(b"#END") {
            let (expected, words) = (
                format_end_line(self.counts.total()),
                String::from_utf8_lossy(text),
            );
            self.awaits_end_line = !words.split_whitespace().eq(expected.split(' '));
        } else {
            context.metadata.add_tagged_line(line)?;
        }
        Ok(())
    }

    #[inline]
    fn parse_node(
        &mut self,
        line: Line,
        text: &[u8],
        context: &mut ParseContext,
    ) -> Result<ParsedNode> {
        let [(level, _), fields @ ..] = parse_numbers(line, text)?;
        if level > context.limits.level.into() {
            return Err(line.error(text, Limit::Level(context.limits.level)));
        }
        match level as u32 {
            0 => Err(line.error(text, Syntax::Expected("a level of 1 or more"))),
            1 => {
                let (_, state_map) = *context.resolve_rule()?;
                let mut states = [0; 4];
                for (state, (number, text)) in states.iter_mut().zip(fields) {
                    let mapped = match self.uses_lifelib_states {
                        true => state_map.map_lifelib_state(number),
                        false => state_map.map_state(number),
                    };
                    *state = mapped.map_err(|error| line.error(text, error))?;
                    self.plane_count = self.plane_count.max(tile::planes_for(*state));
                }
                Ok(ParsedNode::States(states))
            }
            level => {
                let mut children = [0; 4];
                for (child, (number, text)) in children.iter_mut().zip(fields) {
                    let checked = self.check_child(number, level - 1);
                    *child = checked.map_err(|error| line.error(text, error))?;
                }
                Ok(ParsedNode::Branch { level, children })
            }
        }
    }

    #[inline]
    fn check_child(&self, node: u64, expected_level: u32) -> Result<u32, Syntax> {
        let number = u32::try_from(node).map_err(|_| Syntax::UndefinedNode(node))?;
        match self.nodes.get(number as usize).map(ParsedNode::level) {
            Some(level) if level == expected_level || number == 0 => Ok(number),
            Some(level) => Err(Syntax::ChildLevel {
                node,
                level,
                needed: expected_level,
            }),
            None => Err(Syntax::UndefinedNode(node)),
        }
    }

    #[inline]
    fn push_node(&mut self, node: ParsedNode, position: Position) -> Result<()> {
        self.counts.add(node.level());
        self.nodes.push(node);
        (self.last_node_position, self.awaits_end_line) = (position, self.requires_end_line);
        if self.nodes.len().is_multiple_of(CHECK_INTERVAL) {
            self.budget.check()?;
            self.check_memory().map_err(|error| position.error(error))?;
            if u32::try_from(self.nodes.len()).is_err() {
                return Err(position.error(Limit::Nodes));
            }
            // Growing by an eighth, and not doubling, keeps the capacity near the estimate.
            if self.nodes.capacity() - self.nodes.len() < CHECK_INTERVAL {
                self.nodes
                    .reserve_exact(CHECK_INTERVAL + self.nodes.len() / 8);
            }
        }
        Ok(())
    }

    fn check_memory(&self) -> Result<()> {
        let required_bytes = self.counts.estimate_read_bytes(self.plane_count);
        Ok(self.memory_cap.check(required_bytes)?)
    }

    /// Rejects a file that lacks its announced `#END` line or has nodes outside the root.
    fn check_completeness(&self) -> Result<()> {
        let position = self.last_node_position;
        if self.awaits_end_line {
            return Err(position.error(Truncation::MacrocellEnd(self.counts.total())));
        }
        if self.has_timeline {
            return Ok(());
        }
        // Children precede their parents, so all nodes are reachable if all but the root have one.
        let root = self.nodes.len() - 1;
        let mut has_parent = vec![false; self.nodes.len()];
        for node in &self.nodes {
            if let ParsedNode::Branch { children, .. } = node {
                (children.iter()).for_each(|&child| has_parent[child as usize] = true);
            }
        }
        match (1..root).find(|&node| !has_parent[node]) {
            Some(node) if self.nodes[node].level() > self.nodes[root].level() => {
                Err(position.error(Ambiguity::SmallRoot))
            }
            Some(node) => Err(position.error(Truncation::UnreachableNode(node as u64))),
            None => Ok(()),
        }
    }

    fn build_pattern(self) -> Result<Pattern> {
        let root = self.nodes.len() - 1;
        let level = self.nodes[root].level();
        // The builder cannot fail, so after a stop the remaining nodes are reported as empty.
        let polling = RefCell::new((BudgetPoller::new(self.budget), Ok(())));
        let may_continue = |work| {
            let (poller, status) = &mut *polling.borrow_mut();
            if status.is_ok() {
                *status = poller.add_work(work);
            }
            status.is_ok()
        };
        let split = |&node: &usize, _| match self.nodes[node] {
            ParsedNode::Branch { children, .. } if may_continue(1) => {
                children.map(|child| (child != 0).then_some(child as usize))
            }
            _ => [None; 4],
        };
        let fill_leaf = |&node: &usize, leaf: &mut [Tile]| {
            if may_continue(8) {
                self.draw_node(node, 0, 0, leaf);
            }
        };
        let tree = Quadtree::build(
            root,
            level.max(LEAF_LEVEL),
            self.plane_count,
            split,
            fill_leaf,
        );
        polling.into_inner().1?;
        let (x, y) = compute_root_corner(level);
        Ok(Pattern::from_quadtree(tree, x, y))
    }

    /// Draws a node of at most `LEAF_LEVEL` at `x`, `y` of `leaf`.
    fn draw_node(&self, node: usize, x: usize, y: usize, leaf: &mut [Tile]) {
        match self.nodes[node] {
            ParsedNode::Bitmap(rows) => {
                for (row, cells) in leaf[0][y..y + 8].iter_mut().zip(rows) {
                    *row |= u64::from(cells) << x;
                }
            }
            ParsedNode::States(states) => {
                for (quadrant, bits) in states.map(tile::state_to_bits).into_iter().enumerate() {
                    for (plane, tile) in leaf.iter_mut().enumerate() {
                        tile[y + quadrant / 2] |=
                            u64::from(bits >> plane & 1) << (x + quadrant % 2);
                    }
                }
            }
            ParsedNode::Branch { level, children } => {
                let half = 1 << (level - 1);
                for (quadrant, child) in children.into_iter().enumerate() {
                    if child != 0 {
                        let (x, y) = (x + quadrant % 2 * half, y + quadrant / 2 * half);
                        self.draw_node(child as usize, x, y, leaf);
                    }
                }
            }
        }
    }
}

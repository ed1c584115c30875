//! MCell (`.mcl`), which kvant only reads: tagged lines, of which `#L` lines hold runs.
//!
//! A run is an optional count and then `.`, `$`, or `A` to `X` after an optional prefix `a` to `j`.

use crate::input::{Input, Line};
use crate::parse_context::ParseContext;
use crate::row_writer::RowWriter;
use crate::state_map::StateMap;
use crate::text::{parse_number, split_while};
use crate::{Limit, Position, Result, Syntax};
use kvant_core::Pattern;
use kvant_core::pattern::Anchor;
use kvant_core::topology::Axis;

/// MCell's rule tables for Life and for LifeHistory.
const LIFE_TABLE: &str = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1";
const HISTORY_TABLE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

#[derive(Default)]
struct MCellHeader {
    rule: Option<(String, Position)>,
    board_size: Option<(u64, u64)>,
    wraps: bool,
    /// Whether the states are those of MCell's extended LifeHistory table.
    has_extended_history: bool,
}

struct MCellRunParser<'a> {
    row_writer: RowWriter<'a>,
    state_map: StateMap,
    has_extended_history: bool,
    max_live_run: u64,
    /// A count and a state prefix whose symbol has not been read.
    count: Option<u64>,
    state_offset: u64,
}

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let (mut header, mut parser) = (MCellHeader::default(), None);
    while let Some(line) = input.next_line()? {
        let (tag, rest) = split_while(line.text.trim_ascii(), |byte| !byte.is_ascii_whitespace());
        let value = rest.trim_ascii();
        match (tag, &mut parser) {
            (b"#L", Some(parser)) => MCellRunParser::parse_line(parser, line, value)?,
            (b"#L", None) => parser
                .insert(header.create_parser(context)?)
                .parse_line(line, value)?,
            (b"#D", _) => context.metadata.add_comment(line, value)?,
            (b"#RULE" | b"#GOLLY" | b"#BOARD" | b"#WRAP", None) => {
                header.parse_line(line, tag, value)?
            }
            (b"#RULE" | b"#GOLLY", Some(_)) if header.rule.is_none() => {
                context.set_rule_text(line, value)?
            }
            ([] | [b'#', ..], _) => {}
            _ => return Err(line.unexpected_character(tag, "a tag such as #L")),
        }
    }
    let parser = parser.ok_or(Syntax::Expected("a #L line with cells"))?;
    if parser.count.is_some() || parser.state_offset > 0 {
        return Err(input.position().error(Syntax::EndsAfterCount));
    }
    let cells = parser.row_writer.finish()?;
    let topology = context.resolve_rule()?.0.topology();
    let size = cells.bounds().unwrap_or_default().to_rect()?;
    // As in Golly, the cells start at the top left of the board and move by half of the free space.
    let compute_offset = |axis, length: u64| {
        let range = topology.range(axis)?;
        Some(range.start + (range.end - range.start + 1 - length as i64).max(0) / 2)
    };
    Ok(
        match (
            compute_offset(Axis::X, size.width),
            compute_offset(Axis::Y, size.height),
        ) {
            (Some(x), Some(y)) => cells.translated(x, y),
            _ => cells.with_anchor(Anchor::Loose {
                width: size.x as u64 + size.width,
                height: size.y as u64 + size.height,
            }),
        },
    )
}

impl MCellHeader {
    fn parse_line(&mut self, line: Line, tag: &[u8], value: &[u8]) -> Result<()> {
        match tag {
            b"#WRAP" => self.wraps = value == b"1",
            b"#BOARD" => {
                let (width, height) = split_while(value, |byte| !byte.eq_ignore_ascii_case(&b'x'));
                let size = parse_number(width).zip(height.get(1..).and_then(parse_number));
                let expected = Syntax::Expected("a board size such as 100x100");
                self.board_size = Some(size.ok_or_else(|| line.error(value, expected))?);
            }
            _ if self.rule.is_some() => {}
            _ => {
                let text = String::from_utf8_lossy(value);
                let history_suffix = text.strip_prefix(HISTORY_TABLE);
                self.has_extended_history =
                    history_suffix.is_some_and(|rest| rest.starts_with(','));
                let rule = match history_suffix {
                    Some(_) => "LifeHistory",
                    None if text == LIFE_TABLE => "B3/S23",
                    None => &text,
                };
                self.rule = Some((rule.into(), line.position(value)));
            }
        }
        Ok(())
    }

    /// Passes the rule and its board to `context`, which fixes them.
    fn create_parser<'a>(&self, context: &mut ParseContext<'a>) -> Result<MCellRunParser<'a>> {
        let (mut rule, position) = self
            .rule
            .clone()
            .unwrap_or(("B3/S23".into(), Position::START));
        if let Some((width @ 1.., height @ 1..)) = self.board_size.filter(|_| !rule.contains(':')) {
            rule += &format!(":{}{width},{height}", if self.wraps { 'T' } else { 'P' });
        }
        context.replace_rule_text(rule, position);
        Ok(MCellRunParser {
            row_writer: context.create_row_writer(),
            state_map: context.resolve_rule()?.1,
            has_extended_history: self.has_extended_history,
            max_live_run: context.limits.live_run,
            count: None,
            state_offset: 0,
        })
    }
}

impl MCellRunParser<'_> {
    fn parse_line(&mut self, line: Line, runs: &[u8]) -> Result<()> {
        for offset in 0..runs.len() {
            let parsed = self.parse_byte(&runs[offset..]);
            parsed.map_err(|error| line.error(&runs[offset..], error))?;
        }
        Ok(())
    }

    /// Parses the first byte of `text`.
    fn parse_byte(&mut self, text: &[u8]) -> Result<()> {
        match (text[0], self.state_offset) {
            (b' ' | b'\t', _) => {}
            (letter @ b'A'..=b'X', _) => {
                let state = std::mem::take(&mut self.state_offset) + u64::from(letter - b'A') + 1;
                let length = self.take_count();
                if length > self.max_live_run {
                    return Err(Limit::LiveRun(self.max_live_run).into());
                }
                self.row_writer.write_run(length, self.map_state(state)?)?;
            }
            (_, 1..) => return Err(Syntax::character(text, "one of A to X after a prefix").into()),
            (digit @ b'0'..=b'9', _) => {
                let tens = self.count.unwrap_or(0).checked_mul(10);
                let count = tens.and_then(|tens| tens.checked_add((digit - b'0').into()));
                self.count = Some(count.ok_or(Syntax::CountTooLarge)?);
            }
            (prefix @ b'a'..=b'j', _) => self.state_offset = 24 * u64::from(prefix - b'a' + 1),
            (b'.', _) => {
                let length = self.take_count();
                self.row_writer.write_run(length, 0)?;
            }
            (b'$', _) => {
                let row_count = self.take_count();
                self.row_writer.move_down(row_count, 0)?;
            }
            _ => {
                return Err(
                    Syntax::character(text, "a count, '.', '$' or the letter of a state").into(),
                );
            }
        }
        Ok(())
    }

    fn take_count(&mut self) -> u64 {
        self.count.take().unwrap_or(1).max(1)
    }

    fn map_state(&self, state: u64) -> Result<u8> {
        let state = match (self.has_extended_history, state) {
            (true, 8) => 4,
            (true, 3) => 5,
            (true, 5) => 3,
            _ => state,
        };
        // MCell colours live cells by age with states that the rule lacks.
        let is_valid = state < self.state_map.state_count.into();
        self.state_map.map_state(if is_valid { state } else { 1 })
    }
}

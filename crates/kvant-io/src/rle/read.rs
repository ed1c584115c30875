//! Parses the runs. Whitespace and line breaks may occur anywhere, even inside a run.

use super::header::{self, Header};
use super::short_runs;
use crate::input::Input;
use crate::metadata::parse_directive;
use crate::parse_context::ParseContext;
use crate::row_writer::RowWriter;
use crate::rule_file::{RuleText, RuleTextKind};
use crate::state_map::StateMap;
use crate::{Ambiguity, Error, Limit, Result, Syntax, Truncation, decimal};
use kvant_core::Pattern;
use kvant_core::rle::{LETTER_STATE_COUNT, MAX_LINE_LENGTH, decode_state};

/// A line that a writer has wrapped is at most this much shorter than `MAX_LINE_LENGTH`.
const WRAP_MARGIN: usize = 10;

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let header = header::read(input, context)?;
    // An embedded rule follows the cells.
    let states = match context.may_use_embedded_rule() {
        true => StateMap::UNRESTRICTED,
        false => context.resolve_rule()?.1,
    };
    let mut runs = RunParser {
        row_writer: context.create_row_writer(),
        states,
        letter_states: build_letter_states(states),
        live_run: context.limits.live_run,
        count: None,
        prefix: None,
    };
    loop {
        let window = input.peek(1)?;
        if window.is_empty() {
            let position = input.position();
            runs.finish().map_err(|error| position.error(error))?;
            let checked = check_unterminated(&header, &runs.row_writer, input);
            checked.map_err(|error| position.error(error))?;
            break;
        }
        let (length, outcome) = runs.feed(window);
        input.consume(length);
        match outcome.map_err(|error| input.position().error(error))? {
            ParseStatus::NeedMoreInput => {}
            ParseStatus::Comment => read_comment(input, context)?,
            ParseStatus::End => {
                input.consume(1);
                read_trailer(input, context)?;
                break;
            }
            // The rest of a no-break space may arrive only now and become a space.
            ParseStatus::Unexpected if input.peek(4)?.starts_with(b" ") => {}
            ParseStatus::Unexpected => {
                let expected = "a count, b, o, $, ! or the letter of a state";
                let cause = Syntax::character(input.window(), expected);
                return Err(input.position().error(cause));
            }
        }
    }
    let is_on_plane = context.resolve_rule()?.0.topology().is_plane();
    Ok(header.position_cells(runs.row_writer.finish()?, is_on_plane))
}

/// Rejects runs that have a header but no final `!`, unless they are evidently complete.
fn check_unterminated(
    header: &Header,
    row_writer: &RowWriter,
    input: &Input,
) -> Result<(), Truncation> {
    let Header { width, height, .. } = *header;
    let (x, y) = row_writer.cursor();
    let (found_width, found_height) = (row_writer.max_row_length(), y as u64 + u64::from(x > 0));
    if found_width < width || found_height < height {
        return Err(Truncation::RleSize {
            width,
            height,
            found_width,
            found_height,
        });
    }
    let is_last_row_short = found_height == height && (1..width).contains(&(x as u64));
    let wrapped_lengths = MAX_LINE_LENGTH - WRAP_MARGIN..=MAX_LINE_LENGTH;
    match input.last_terminated_line_length() {
        None if header.has_size_line => Err(Truncation::RleLastLine),
        Some(length) if is_last_row_short && wrapped_lengths.contains(&length) => {
            Err(Truncation::RleLastLine)
        }
        _ => Ok(()),
    }
}

fn build_letter_states(states: StateMap) -> [Option<u8>; 256] {
    let mut letters = [None; 256];
    for (letter, state) in [(b'b', 0), (b'.', 0), (b'o', 1)] {
        letters[usize::from(letter)] = Some(state);
    }
    for state in (1..states.state_count).take(LETTER_STATE_COUNT.into()) {
        letters[usize::from(b'A') + usize::from(state) - 1] = states.map_state(state.into()).ok();
    }
    letters
}

fn read_comment(input: &mut Input, context: &mut ParseContext) -> Result<()> {
    input
        .next_line()?
        .map_or(Ok(()), |line| match parse_directive(line.text, b'r') {
            Some(rule) if !context.has_rule() => context.set_rule_text(line, rule),
            _ => context.metadata.add_tagged_line(line),
        })
}

/// Reads the text after the `!`: comments, and then the file of the header's rule, if it is embedded.
fn read_trailer(input: &mut Input, context: &mut ParseContext) -> Result<()> {
    let rule_name = context.rule_file_name().map(str::to_owned);
    while let Some(line) = input.next_line()? {
        if let Some(name) = RuleText::parse_name_line(line.text)
            && rule_name.as_deref().map(str::as_bytes) == Some(name)
        {
            let mut text = RuleText::new(RuleTextKind::Sections, line.position(line.text).line);
            text.push_line(line.text, &context.limits)?;
            text.push_remaining_lines(input, &context.limits)?;
            context.embedded_rule = Some(text);
            break;
        }
        match line.text.trim_ascii() {
            [] => {}
            [b'#', ..] => context.metadata.add_tagged_line(line)?,
            _ => context.metadata.add_comment(line, line.text)?,
        }
    }
    Ok(())
}

/// Why [`RunParser::feed`] returned.
enum ParseStatus {
    NeedMoreInput,
    Comment,
    End,
    Unexpected,
}

struct RunParser<'a> {
    row_writer: RowWriter<'a>,
    states: StateMap,
    /// The state of each byte that is a whole symbol, if the rule has that state.
    letter_states: [Option<u8>; 256],
    live_run: u64,
    /// A count whose symbol has not been read.
    count: Option<u64>,
    /// One of `p` to `y`. With no upper-case letter after it, it is a live cell.
    prefix: Option<u8>,
}

impl RunParser<'_> {
    /// Parses up to the first byte that is not part of a run, and returns the number of bytes parsed.
    fn feed(&mut self, bytes: &[u8]) -> (usize, Result<ParseStatus>) {
        let mut offset = 0;
        let outcome = self.feed_from(bytes, &mut offset);
        (offset, outcome)
    }

    #[inline(always)]
    fn feed_from(&mut self, bytes: &[u8], offset: &mut usize) -> Result<ParseStatus> {
        // The offset at which `short_runs` is tried again after it has declined a chunk.
        let mut fast_path_offset = if self.live_run < short_runs::MAX_RUN_LENGTH {
            usize::MAX
        } else {
            0
        };
        loop {
            if self.count.is_none() && self.prefix.is_none() {
                if *offset >= fast_path_offset {
                    let parsed_length =
                        short_runs::parse_short_runs(&bytes[*offset..], &mut self.row_writer)?;
                    *offset += parsed_length;
                    fast_path_offset = *offset
                        + short_runs::CHUNK_BYTES
                            * if parsed_length < 4 * short_runs::CHUNK_BYTES {
                                16
                            } else {
                                1
                            };
                }
                self.parse_whole_runs(bytes, offset, fast_path_offset)?;
            }
            let Some(&byte) = bytes.get(*offset) else {
                return Ok(ParseStatus::NeedMoreInput);
            };
            if self.prefix.is_some() && !matches!(byte, b'A'..=b'X' | b'\n' | b' ' | b'\t') {
                self.write_run(1)?;
            }
            match byte {
                b'0'..=b'9' => {
                    let tens = self.count.unwrap_or(0).checked_mul(10);
                    let count = tens.and_then(|tens| tens.checked_add((byte - b'0').into()));
                    self.count = Some(count.ok_or(Syntax::CountTooLarge)?);
                }
                b'b' | b'.' => self.write_run(0)?,
                b'o' => self.write_run(1)?,
                b'A'..=b'X' => {
                    let state = decode_state(self.prefix, byte);
                    self.write_run(self.states.map_state(state.into())?)?;
                }
                b'p'..=b'y' => self.prefix = Some(byte),
                b'$' => {
                    let rows = self.take_count()?;
                    self.row_writer.move_down(rows, 0)?;
                }
                b'\n' | b' ' | b'\t' | b'\x0c' => {}
                b'#' => return Ok(ParseStatus::Comment),
                b'!' => return Ok(ParseStatus::End),
                _ => return Ok(ParseStatus::Unexpected),
            }
            *offset += 1;
        }
    }

    /// Parses each count and its letter in one step, until `end` or any other token.
    #[inline(always)]
    fn parse_whole_runs(&mut self, bytes: &[u8], offset: &mut usize, end: usize) -> Result<()> {
        while let (Some(text), true) = (bytes[*offset..].first_chunk::<9>(), *offset < end) {
            let (count, digits) = decimal::parse_leading_digits(text);
            let length = count + u64::from(digits == 0);
            match self.letter_states[usize::from(text[digits])] {
                Some(state) if (1..=self.live_run).contains(&length) => {
                    self.row_writer.write_run(length, state)?;
                }
                _ => break,
            }
            *offset += digits + 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn take_count(&mut self) -> Result<u64> {
        match self.count.take() {
            Some(0) => Err(Ambiguity::ZeroCount.into()),
            count => Ok(count.unwrap_or(1)),
        }
    }

    #[inline(always)]
    fn write_run(&mut self, state: u8) -> Result<()> {
        let length = self.take_count()?;
        self.prefix = None;
        if length > self.live_run && state != 0 {
            return Err(Limit::LiveRun(self.live_run).into());
        }
        self.row_writer.write_run(length, state)
    }

    /// Handles the end of a text that has no `!`.
    fn finish(&mut self) -> Result<()> {
        match (self.prefix, self.count) {
            (Some(_), _) => self.write_run(1),
            (None, Some(_)) => Err(Error::from(Syntax::EndsAfterCount)),
            (None, None) => Ok(()),
        }
    }
}

//! From an apgcode to its cells.

use crate::budget_poller::BudgetPoller;
use crate::input::{Input, Line};
use crate::lifelib::StateNumbering;
use crate::parse_context::{ParseContext, RuleOverride};
use crate::rule_file::RuleSearch;
use crate::text::{parse_number, split_while};
use crate::wechsler::STRIP_ROWS;
use crate::{Error, ErrorKind, Limits, Result, RuleResolver, Syntax};
use kvant_core::pattern::Anchor;
use kvant_core::{Budget, Pattern, PatternBuilder, Rule};

/// lifelib's numbers for 256 states have this many bits.
const MAX_LAYER_COUNT: usize = 10;

/// Whether a text starts as an apgcode does, and so is more likely one than a file name.
pub fn is_code(text: &str) -> bool {
    has_prefix(text.trim().as_bytes()) && !text.contains(['.', '/', '\\'])
}

pub(crate) fn has_prefix(text: &[u8]) -> bool {
    let (kind, rest) = text.split_at(text.len().min(2));
    let (digits, rest) = split_while(rest, u8::is_ascii_digit);
    rest.starts_with(b"_")
        && match kind {
            b"xs" | b"xp" | b"xq" | b"yl" => !digits.is_empty(),
            b"ov" | b"zz" => digits.is_empty(),
            _ => false,
        }
}

/// The cells of a two-state apgcode, counted from (0, 0).
///
/// ```
/// let glider = kvant_io::apgcode::decode("xq4_153")?;
/// assert!(glider.same_cells(&kvant_io::parse("3o$2bo$bo!")?));
/// # Ok::<(), kvant_io::Error>(())
/// ```
///
/// # Errors
/// If the text is not an apgcode, or is one of the kinds that encode no cells.
pub fn decode(code: &str) -> Result<Pattern> {
    decode_with_rule(code, &Rule::LIFE)
}

/// The cells of an apgcode under `rule`, which determines the states of a code with
/// several layers.
///
/// ```
/// let photon = kvant_io::apgcode::decode_with_rule("xq1_11_66_22", &"345/2/4".parse()?)?;
/// assert_eq!([0, 1, 2].map(|y| photon.state(0, y)), [1, 2, 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`decode`], and if the layers encode a state that `rule` lacks.
pub fn decode_with_rule(code: &str, rule: &Rule) -> Result<Pattern> {
    let mut code = code.trim().as_bytes();
    if !has_prefix(code) {
        return Err(Syntax::Expected("an apgcode, such as xq4_153").into());
    }
    let (limits, budget) = (Limits::default(), Budget::new());
    let rule_search = RuleSearch {
        resolver: &RuleResolver::new(),
        pattern_locations: &[],
        limits,
        budget: &budget,
    };
    let rule = RuleOverride::Rule(rule.clone());
    let mut context = ParseContext::new(rule_search, Some(&rule));
    let cells = read(&mut Input::new(&mut code, None, limits), &mut context)?;
    Ok(context.finish(cells)?.0)
}

pub(crate) fn read(input: &mut Input, context: &mut ParseContext) -> Result<Pattern> {
    let mut cells = None;
    while let Some(line) = input.next_line()? {
        match line.text.trim_ascii() {
            [] => {}
            [b'#', ..] => context.metadata.add_tagged_line(line)?,
            code if cells.is_none() && has_prefix(code) => {
                cells = Some(parse_code(line, code, context)?)
            }
            rest => return Err(line.unexpected_character(rest, "one apgcode and nothing after it")),
        }
    }
    cells.ok_or_else(|| Error::from(ErrorKind::Empty))
}

fn parse_code(line: Line, code: &[u8], context: &mut ParseContext) -> Result<Pattern> {
    let (prefix, body) = split_while(code, |&byte| byte != b'_');
    if prefix[0] != b'x' {
        let kind = String::from_utf8_lossy(&prefix[..2]).into();
        return Err(line.error(code, Syntax::NoCells(kind)));
    }
    let mut layers = Vec::new();
    for layer in body[1..].split(|&byte| byte == b'_') {
        if layers.len() == MAX_LAYER_COUNT {
            return Err(line.error(layer, Syntax::Expected("at most 10 layers in an apgcode")));
        }
        layers.push(parse_layer(line, layer, context)?);
    }
    let cells = match &layers[..] {
        [cells] => cells.clone(),
        _ => merge_layers(&layers, context).map_err(|error| line.error(code, error))?,
    };
    let found = cells.population();
    match prefix.strip_prefix(b"xs").and_then(parse_number) {
        Some(stated) if found != stated => {
            Err(line.error(code, Syntax::Population { stated, found }))
        }
        _ => {
            let bounds = cells.bounds().unwrap_or_default().to_rect()?;
            let width = bounds.x as u64 + bounds.width;
            let height = bounds.y as u64 + bounds.height;
            Ok(cells.with_anchor(Anchor::Loose { width, height }))
        }
    }
}

fn parse_layer(line: Line, layer: &[u8], context: &ParseContext) -> Result<Pattern> {
    let parse_digit = |text: &[u8]| {
        let value = text.first().and_then(|&byte| char::from(byte).to_digit(36));
        (value.map(i64::from)).ok_or_else(|| line.unexpected_character(text, "one of 0-9 and a-z"))
    };
    let mut builder = PatternBuilder::with_memory_cap(context.limits.memory);
    let mut poller = BudgetPoller::new(context.budget);
    let (mut x, mut top, mut rest) = (0, 0, layer);
    loop {
        poller.add_work(1)?;
        match parse_digit(rest)? {
            column @ ..32 => {
                for row in (0..STRIP_ROWS as i64).filter(|row| column >> row & 1 == 1) {
                    let added = builder.add_word(x, top + row, 0, 1);
                    added.map_err(|error| line.error(rest, error))?;
                }
                x += 1;
            }
            32 => x += 2,
            33 => x += 3,
            34 => {
                rest = &rest[1..];
                x += 4 + parse_digit(rest)?;
            }
            _ => (x, top) = (0, top + STRIP_ROWS as i64),
        }
        rest = &rest[1..];
        if rest.is_empty() {
            return Ok(builder.build());
        }
    }
}

/// Combines bit layers into cells with the states of the context's rule.
fn merge_layers(layers: &[Pattern], context: &mut ParseContext) -> Result<Pattern> {
    let (rule, _) = context.resolve_rule()?;
    let (numbering, state_count) = (StateNumbering::for_rule(rule), rule.states());
    let occupied = layers
        .iter()
        .fold(Pattern::new(), |all, layer| &all | layer);
    let mut builder = PatternBuilder::with_memory_cap(context.limits.memory);
    let mut poller = BudgetPoller::new(context.budget);
    for (x, y) in occupied.cells()? {
        poller.add_work(layers.len() as u64)?;
        let push_bit = |number, layer: &Pattern| number << 1 | u64::from(layer.get(x, y));
        let number = layers.iter().rfold(0, push_bit);
        let state = numbering
            .decode(number)
            .filter(|&state| u16::from(state) < state_count);
        let state = state.ok_or(Syntax::ApgcodeLayers { state_count })?;
        builder.add(x, y, state)?;
    }
    Ok(builder.build())
}

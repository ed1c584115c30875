//! Writing RLE as Golly does.

use crate::output::Output;
use crate::rule_file::format_embedded_rule;
use crate::{Limits, Result, metadata};
use kvant_core::Pattern;
use kvant_core::rle::{RunEncoder, format_position_line, format_size_line};

pub(crate) fn write(out: &mut Output, pattern: &Pattern, limits: &Limits) -> Result<()> {
    out.push(format_position_line(pattern));
    metadata::write_tagged(out, pattern.notes());
    out.push(format_size_line(pattern));

    let mut encoder = RunEncoder::new(pattern.rule().states() > 2, limits.live_run);
    out.write_runs(
        pattern,
        #[inline(always)]
        |out, run| {
            encoder.push_run(out.buffer_mut(), run);
            out.flush_if_full()
        },
    )?;
    encoder.finish(out.buffer_mut());
    out.push("\n");
    out.push(format_embedded_rule(pattern.rule()).unwrap_or_default());
    Ok(())
}

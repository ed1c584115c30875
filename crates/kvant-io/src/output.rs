//! The writers' output buffer, which enforces the budget and `Limits::file_bytes`.

use crate::budget_poller::BudgetPoller;
use crate::{Limit, Result, decimal};
use kvant_core::rle::{CellRun, for_each_run};
use kvant_core::{Budget, Pattern};
use std::io::Write;

/// The buffer is flushed once it holds this many bytes.
const FLUSH_THRESHOLD_BYTES: usize = 1 << 17;

/// The `push` methods cannot fail. A writer calls [`flush_if_full`](Self::flush_if_full)
/// periodically, which can.
pub(crate) struct Output<'a> {
    sink: &'a mut dyn Write,
    budget: &'a Budget,
    buffer: Vec<u8>,
    bytes_written: u64,
    max_bytes: u64,
}

impl<'a> Output<'a> {
    pub(crate) fn new(sink: &'a mut dyn Write, budget: &'a Budget, max_bytes: u64) -> Self {
        Self {
            sink,
            budget,
            buffer: Vec::with_capacity(512),
            bytes_written: 0,
            max_bytes,
        }
    }

    pub(crate) fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// The text that has not been flushed, for appending.
    #[inline]
    pub(crate) fn buffer_mut(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    /// Calls `write_run` for each run of `pattern`, relative to the corner of its bounds.
    #[inline(always)]
    pub(crate) fn write_runs(
        &mut self,
        pattern: &Pattern,
        mut write_run: impl FnMut(&mut Self, CellRun) -> Result<()>,
    ) -> Result<()> {
        let (bands, mut poller) = (pattern.at_origin().bands()?, BudgetPoller::new(self.budget));
        for_each_run(
            bands,
            |work| poller.add_work(work),
            #[inline(always)]
            |run| write_run(self, run),
        )
    }

    #[inline]
    pub(crate) fn push(&mut self, text: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(text.as_ref());
    }

    pub(crate) fn push_line(&mut self, text: impl AsRef<[u8]>) {
        self.push(text);
        self.push(b"\n");
    }

    /// Pushes `bytes[..length]`. Copying all `N` bytes and truncating avoids a branch.
    #[inline(always)]
    pub(crate) fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.buffer.len() + length;
        self.buffer.extend_from_slice(bytes);
        self.buffer.truncate(end);
    }

    #[inline]
    pub(crate) fn push_decimal(&mut self, number: u64) {
        if number >= decimal::FORMAT_LIMIT {
            return self.push(number.to_string());
        }
        let (digits, length) = decimal::format_digits(number);
        self.push_prefix(&digits.to_le_bytes(), length);
    }

    #[inline]
    pub(crate) fn flush_if_full(&mut self) -> Result<()> {
        match self.buffer.len() >= FLUSH_THRESHOLD_BYTES {
            true => self.flush(),
            false => Ok(()),
        }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.budget.check()?;
        self.bytes_written += self.buffer.len() as u64;
        if self.bytes_written > self.max_bytes {
            return Err(Limit::FileBytes(self.max_bytes).into());
        }
        self.sink.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

//! The limit on what one engine or pattern may allocate.

use crate::{Count, Error, Result};
use std::fmt;

/// The maximum memory that an engine, or a pattern being built, may take. The default is 2 GiB, or
/// 1 GiB where addresses have 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MemoryCap(u64);

impl MemoryCap {
    /// No limit but the machine's.
    pub const UNLIMITED: Self = Self(isize::MAX as u64);

    /// A cap in bytes.
    pub fn from_bytes(bytes: u64) -> Self {
        Self(bytes).min(Self::UNLIMITED)
    }

    /// A cap in mebibytes.
    pub fn from_mib(mebibytes: u32) -> Self {
        Self::from_bytes(u64::from(mebibytes) << 20)
    }

    /// The cap in bytes.
    pub const fn bytes(self) -> u64 {
        self.0
    }

    /// Returns [`Error::Memory`] if `needed_bytes`, a lower bound on a requirement, exceeds the cap.
    pub fn check(self, needed_bytes: impl Into<Count>) -> Result<()> {
        self.check_requirement(needed_bytes.into(), false)
    }

    /// Like [`check`](Self::check), where a cap of `total_bytes` is known to be enough.
    pub fn check_total(self, total_bytes: impl Into<Count>) -> Result<()> {
        self.check_requirement(total_bytes.into(), true)
    }

    fn check_requirement(self, needed_bytes: Count, is_sufficient: bool) -> Result<()> {
        if needed_bytes > self.0 {
            return Err(Error::Memory {
                needed_bytes,
                is_sufficient,
                cap: self,
            });
        }
        Ok(())
    }
}

impl Default for MemoryCap {
    fn default() -> Self {
        Self::from_mib(if usize::BITS > 32 { 2048 } else { 1024 })
    }
}

impl fmt::Display for MemoryCap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format_bytes(&self.0.into()))
    }
}

/// The message of [`Error::Memory`]. A sufficient amount is rounded up, so that it stays sufficient.
pub(crate) fn format_memory_error(bytes: &Count, is_sufficient: bool, cap: MemoryCap) -> String {
    if is_sufficient {
        let amount = format_rounded_bytes(bytes, f64::ceil);
        format!("the memory cap is {cap}, and {amount} would be enough")
    } else {
        let amount = format_bytes(bytes);
        format!(
            "the memory cap is {cap}, and at least {amount} is required; \
             the amount that would be enough is unknown"
        )
    }
}

/// Formats `bytes` in binary units, such as `1.5 GiB`.
pub(crate) fn format_bytes(bytes: &Count) -> String {
    format_rounded_bytes(bytes, f64::round)
}

fn format_rounded_bytes(bytes: &Count, round: fn(f64) -> f64) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let top_bit = bytes.as_big().bits().saturating_sub(1);
    match units.get(top_bit as usize / 10) {
        Some(unit) => {
            let amount = bytes.to_f64() / (1u64 << (top_bit / 10 * 10)) as f64;
            format!("{} {unit}", round(amount * 10.0) / 10.0)
        }
        None => format!("2^{top_bit} bytes"),
    }
}

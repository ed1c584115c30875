//! The result of one row.

use std::collections::HashMap;

/// The rows of each measured table, by its id.
pub(crate) type Results = HashMap<&'static str, Vec<Comparison>>;

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub(crate) name: String,
    pub(crate) kvant_figure: String,
    /// The name of the best baseline.
    pub(crate) baseline: String,
    pub(crate) baseline_figure: String,
    /// The baseline's cost divided by kvant's.
    pub(crate) ratio: f64,
    pub(crate) target: Option<f64>,
}

/// The geometric mean.
pub(crate) fn compute_mean_ratio(rows: &[Comparison]) -> f64 {
    (rows.iter().map(|row| row.ratio.ln()).sum::<f64>() / rows.len() as f64).exp()
}

/// Formats `value` with two or three significant digits.
pub(crate) fn format_rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1, 0.01]
        .iter()
        .filter(|&&limit| value < limit)
        .count();
    format!("{value:.decimals$}")
}

//! The README's table, whose rows are taken from the performance page.

use crate::markdown;
use anyhow::{Context, Result};

pub(crate) const PATH: &str = "README.md";
pub(crate) const ID: &str = "headline";

const UNITS: &str = "\
The peers are Golly, lifelib and gol_engines, and every program has one thread. G/s is 10^9 cell updates a second,
counting settled cells that a program skips. lifelib's rates are from the nearest torus that its tiles can run.
[Performance](docs/performance.md) has the method and more rows.";

/// For each row: its README label, its source table's id, and the prefix of its name in that table.
#[rustfmt::skip]
const ROWS: [(&str, &str, &str); 10] = [
    ("Life on a 1024² torus, 1,000 generations", "dense", "1024² |"),
    ("The same, 100,000 generations", "dense", "1024², 100,000 generations"),
    ("Day & Night on that torus, 100 generations", "rules", "Day & Night, torus"),
    ("Larger than Life on that torus, range 5, 300 generations", "range", "Square, range 5"),
    ("The acorn, on the unbounded plane", "plane", "Acorn"),
    ("HashLife, geometric mean of 12 patterns", "hashlife", "Geometric mean"),
    ("Langton's loops, 2^22 generations", "multi-state", "Langton's loops"),
    ("Reading an 8192² soup as RLE", "files", "Read RLE |"),
    ("100,000 soups, with a census", "analysis", "100,000 soups"),
    ("Identifying 20 small objects", "analysis", "`identify`"),
];

pub(crate) fn format_table(page: &str) -> Result<String> {
    let mut text = "| Job | kvant | Fastest peer | Times faster |\n|---|--:|---|--:|\n".to_owned();
    for (job, id, name) in ROWS {
        let row = markdown::section(page, id)?
            .lines()
            .find(|line| line.starts_with(&format!("| {name}")));
        let row = row.with_context(|| format!("the table {id} has no row {name}"))?;
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [_, _, kvant_time, peer, peer_time, ratio, ..] = cells[..] else {
            anyhow::bail!("expected at least 5 columns in the row {row:?}");
        };
        let peer = match peer.split(' ').next() {
            None | Some("") => "the fastest on each".to_owned(),
            Some(name) => format!("{name}, {peer_time}"),
        };
        text += &format!("| {job} | {kvant_time} | {peer} | {ratio} |\n");
    }
    let hardware = find_caption(markdown::section(page, ROWS[0].1)?);
    Ok(format!("{text}\n{UNITS}\n{hardware}\n"))
}

/// The last line of a section, which names the hardware.
fn find_caption(section: &str) -> &str {
    section.trim().lines().last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readme_matches_the_performance_page() {
        let [readme, figures] = [PATH, markdown::PATH].map(|path| markdown::read(path).unwrap());
        assert_eq!(
            markdown::section(&readme, ID).unwrap().trim(),
            format_table(&figures).unwrap().trim()
        );
    }
}

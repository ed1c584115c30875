//! The tables of the performance page: one for each job, without targets or diagnostic rows.

use crate::comparison::{Comparison, Results, compute_mean_ratio, format_rounded};

/// A generated part of the page.
#[derive(Debug)]
pub(crate) struct Section {
    pub(crate) id: &'static str,
    columns: Columns,
    sources: &'static [Source],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Columns {
    Peer,
    /// As `Peer`, with a final row for the geometric mean.
    PeerWithMean,
    OneThread,
    TimeOnly,
}

/// Rows of one of the comparison's tables.
#[derive(Debug)]
struct Source {
    table_id: &'static str,
    /// `None` selects every row.
    row_names: Option<&'static [&'static str]>,
    /// The text that is appended to each row's name.
    suffix: &'static str,
}

const fn select_all(table_id: &'static str) -> Source {
    Source {
        table_id,
        row_names: None,
        suffix: "",
    }
}

const fn select(table_id: &'static str, row_names: &'static [&'static str]) -> Source {
    Source {
        row_names: Some(row_names),
        ..select_all(table_id)
    }
}

impl Source {
    const fn with_suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    fn includes(&self, row_name: &str) -> bool {
        self.row_names.is_none_or(|names| names.contains(&row_name))
    }
}

#[rustfmt::skip]
pub(crate) const SECTIONS: [Section; 11] = [
    Section::new("dense", Columns::Peer, &[
        select("grid-sizes", &["64²", "1024²", "1009x997", "16384², 100 generations"]),
        select("grid-settling", &["1024², 10,000 generations, Universe", "1024², 100,000 generations, Universe"]),
    ]),
    Section::new("plane", Columns::PeerWithMean, &[select_all("plane")]),
    Section::new("rules", Columns::Peer, &[
        select_all("rules-grid").with_suffix(", torus"),
        select_all("rules-plane").with_suffix(", plane"),
    ]),
    Section::new("range", Columns::Peer, &[select_all("range")]),
    Section::new("multi-state", Columns::Peer, &[select_all("multi-state")]),
    Section::new("hashlife", Columns::PeerWithMean, &[select_all("hashlife-one")]),
    Section::new("large", Columns::Peer, &[
        select_all("large-one"),
        select_all("large-streamlife-one").with_suffix(", StreamLife"),
    ]),
    Section::new("cores", Columns::OneThread, &[select_all("cores")]),
    Section::new("files", Columns::Peer, &[select("files", &[
        "Read RLE", "Write RLE", "Read macrocell", "Write macrocell",
        "Read metapixel-galaxy as RLE", "Read metapixel-galaxy as macrocell", "Read the Gosper gun's RLE",
    ])]),
    Section::new("analysis", Columns::Peer, &[
        select("analysis", &["`identify` on 20 small objects", "100,000 soups"]),
    ]),
    Section::new("no-peer", Columns::TimeOnly, &[
        select("analysis", &["`lifespan` of r-pentomino", "`lifespan` of lidka-13"]),
        select("render", &["1024² soup, Grid, whole", "4096² soup, Grid, whole", "metapixel-galaxy, HashLife, whole"])
            .with_suffix(", drawn at 1920x1080"),
        select_all("puzzles"),
    ]),
];

impl Section {
    const fn new(id: &'static str, columns: Columns, sources: &'static [Source]) -> Self {
        Self {
            id,
            columns,
            sources,
        }
    }

    /// The section's table, or `None` unless `results` has all of its sources.
    pub(crate) fn format(&self, results: &Results) -> Option<String> {
        let mut rows = Vec::new();
        for source in self.sources {
            let selected = results
                .get(source.table_id)?
                .iter()
                .filter(|row| source.includes(&row.name))
                .cloned();
            rows.extend(selected.map(|row| Comparison {
                name: row.name + source.suffix,
                ..row
            }));
        }
        let mut text = match self.columns {
            Columns::Peer | Columns::PeerWithMean => {
                "| Workload | kvant | Fastest peer | Its figure | Times faster |\n|---|--:|---|--:|--:|\n"
            }
            Columns::OneThread => "| Workload | All cores | One thread | Times faster |\n|---|--:|--:|--:|\n",
            Columns::TimeOnly => "| Workload | kvant |\n|---|--:|\n",
        }
        .to_owned();
        for row in &rows {
            let Comparison {
                name,
                kvant_figure,
                baseline,
                baseline_figure,
                ratio,
                ..
            } = row;
            let ratio = format_rounded(*ratio);
            let other_columns = match self.columns {
                Columns::Peer | Columns::PeerWithMean => {
                    format!(" {baseline} | {baseline_figure} | {ratio} |")
                }
                Columns::OneThread => format!(" {baseline_figure} | {ratio} |"),
                Columns::TimeOnly => String::new(),
            };
            text += &format!("| {name} | {kvant_figure} |{other_columns}\n");
        }
        if self.columns == Columns::PeerWithMean {
            let mean = format_rounded(compute_mean_ratio(&rows));
            text += &format!("| Geometric mean | | | | {mean} |\n");
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{markdown, suites};

    #[test]
    fn every_section_is_on_the_page_and_names_existing_rows() {
        let (page, tables) = (markdown::read(markdown::PATH).unwrap(), suites::tables());
        for section in &SECTIONS {
            markdown::section(&page, section.id).unwrap();
            for source in section.sources {
                let table = tables
                    .iter()
                    .find(|table| table.id == source.table_id)
                    .unwrap();
                for name in source.row_names.unwrap_or_default() {
                    assert!(table.rows.iter().any(|row| row.name == *name), "{name}");
                }
            }
        }
    }
}

//! Population over time.

use crate::{RenderError, Schedule};
use kvant_core::pattern::Text;
use kvant_core::{BigUint, Budget, Count, Engine};
use plotters::prelude::*;
use std::io::{self, BufWriter, Write};

const SIZE: (u32, u32) = (800, 400);
const MAX_CHART_SAMPLES: usize = 16 * SIZE.0 as usize;
const LINE_COLOR: RGBColor = RGBColor(38, 102, 176);
const TEXT_COLOR: RGBColor = RGBColor(60, 66, 78);
const FONT: &str = "sans-serif";

/// Populations at a series of generations.
///
/// ```
/// # use kvant_core::{Budget, Pattern, Reference as Universe};
/// # use kvant_render::{Plot, Schedule};
/// let mut life = Universe::new(&Pattern::from_cells([(0, 0), (1, 0), (0, 1)])?)?;
/// let mut plot = Plot::new();
/// plot.record(&mut life, &Schedule::every(1, 2)?, &Budget::new())?;
///
/// let mut csv = Vec::new();
/// plot.write_csv(&mut csv)?;
/// assert_eq!(csv, b"generation,population\n0,3\n1,4\n2,4\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plot {
    samples: Vec<(Count, Count)>,
}

impl Plot {
    /// No samples.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the engine's generation and population.
    pub fn sample(&mut self, engine: &(impl Engine + ?Sized)) {
        (self.samples).push((engine.generation(), engine.population()));
    }

    /// Runs the engine and samples it on schedule.
    ///
    /// # Errors
    /// As [`Engine::advance`]. The samples taken until then are kept.
    pub fn record(
        &mut self,
        engine: &mut (impl Engine + ?Sized),
        schedule: &Schedule,
        budget: &Budget,
    ) -> kvant_core::Result<()> {
        let budget = &budget.start();
        schedule.steps().try_for_each(|step| {
            engine.advance(&step, budget)?;
            self.sample(engine);
            Ok(())
        })
    }

    /// As [`record`](Self::record), in bounded memory, for a chart. Beyond 12,800 samples it keeps
    /// only the first, minimum, maximum and last of those that share a column of pixels.
    pub fn record_extremes(
        &mut self,
        engine: &mut (impl Engine + ?Sized),
        schedule: &Schedule,
        budget: &Budget,
    ) -> kvant_core::Result<()> {
        let (budget, start) = (&budget.start(), self.samples.len());
        schedule.steps().try_for_each(|step| {
            engine.advance(&step, budget)?;
            self.sample(engine);
            if self.samples.len() - start > MAX_CHART_SAMPLES {
                self.decimate(start);
            }
            Ok(())
        })
    }

    /// Reduces the samples from index `start`, whose generations increase, to four for each column.
    fn decimate(&mut self, start: usize) {
        let samples = self.samples.split_off(start);
        let origin = samples[0].0.as_big();
        // With a power of two as the width, each column is a union of those of earlier passes.
        let width_log2 = ((samples[samples.len() - 1].0.as_big() - origin) / (2 * SIZE.0)).bits();
        let column = |sample: &(Count, Count)| (sample.0.as_big() - origin) >> width_log2;
        for group in samples.chunk_by(|a, b| column(a) == column(b)) {
            let [min, max] = find_extremes(group);
            let mut kept = [group.first(), min, max, group.last()];
            kept.sort();
            let distinct = kept.chunk_by(PartialEq::eq).filter_map(|equal| equal[0]);
            self.samples.extend(distinct.cloned());
        }
    }

    /// Runs the engine and writes each sample as [`write_csv`](Self::write_csv) does, storing none.
    ///
    /// # Errors
    /// The outer error is the writer's. The inner one is that of [`Engine::advance`], after which the
    /// samples taken until then have been written.
    pub fn stream_csv(
        engine: &mut (impl Engine + ?Sized),
        schedule: &Schedule,
        budget: &Budget,
        writer: impl Write,
    ) -> io::Result<kvant_core::Result<()>> {
        let (budget, mut result) = (&budget.start(), Ok(()));
        let samples = schedule.steps().map_while(|step| {
            result = engine.advance(&step, budget);
            result
                .is_ok()
                .then(|| (engine.generation(), engine.population()))
        });
        write_csv_rows(writer, samples)?;
        Ok(result)
    }

    /// Each generation with its population.
    pub fn samples(&self) -> &[(Count, Count)] {
        &self.samples
    }

    /// Writes the exact samples under the header `generation,population`.
    ///
    /// # Errors
    /// If `writer` fails.
    pub fn write_csv(&self, writer: impl Write) -> Result<(), RenderError> {
        Ok(write_csv_rows(writer, self.samples.iter().cloned())?)
    }

    /// Writes a chart. The title is shown as text, whatever it holds.
    ///
    /// # Errors
    /// If `writer` fails.
    pub fn write_svg(&self, mut writer: impl Write, title: &str) -> Result<(), RenderError> {
        // plotters escapes markup, but not the characters that XML forbids outright.
        let title = Text::from(title).to_string();
        let title = title.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        let mut svg = String::new();
        self.draw_chart(&mut svg, &title)
            .map_err(io::Error::other)?;
        writer.write_all(svg.as_bytes())?;
        Ok(writer.flush()?)
    }

    fn draw_chart(
        &self,
        svg: &mut String,
        title: &str,
    ) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let x_axis = PlotAxis::new("generation", self.samples.iter().map(|sample| &sample.0));
        let populations = self.samples.iter().map(|sample| &sample.1);
        let y_axis = PlotAxis::new("population", populations.chain([&Count::ZERO]));

        let canvas = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        canvas.fill(&WHITE)?;
        let text_style = |size| (FONT, size).into_font().color(&TEXT_COLOR);
        let mut chart = ChartBuilder::on(&canvas)
            .caption(title, text_style(22))
            .margin(12)
            .margin_right(36)
            .x_label_area_size(44)
            .y_label_area_size(76)
            .build_cartesian_2d(x_axis.low..x_axis.high, 0.0..y_axis.high * 1.05)?;
        chart
            .configure_mesh()
            .x_desc(&x_axis.label)
            .y_desc(&y_axis.label)
            .x_label_formatter(&format_tick)
            .y_label_formatter(&format_tick)
            .label_style(text_style(15))
            .axis_style(TEXT_COLOR)
            .bold_line_style(TEXT_COLOR.mix(0.12))
            .max_light_lines(0)
            .draw()?;
        let convert = |(generation, population): &(Count, Count)| {
            (x_axis.convert(generation), y_axis.convert(population))
        };
        let points = select_visible_points(&self.samples, &x_axis).map(convert);
        chart.draw_series(
            AreaSeries::new(points, 0.0, LINE_COLOR.mix(0.12)).border_style(LINE_COLOR),
        )?;
        canvas.present()
    }
}

/// The minimum and the maximum in each column of pixels.
fn select_visible_points<'a>(
    samples: &'a [(Count, Count)],
    x_axis: &'a PlotAxis,
) -> impl Iterator<Item = &'a (Count, Count)> {
    let scale = f64::from(SIZE.0) / (x_axis.high - x_axis.low);
    let column =
        move |sample: &(Count, Count)| ((x_axis.convert(&sample.0) - x_axis.low) * scale) as u32;
    samples
        .chunk_by(move |a, b| column(a) == column(b))
        .flat_map(|group| {
            let mut extremes = find_extremes(group);
            extremes.sort();
            extremes.into_iter().flatten()
        })
}

/// The samples with the minimum and the maximum population.
fn find_extremes(samples: &[(Count, Count)]) -> [Option<&(Count, Count)>; 2] {
    [
        samples.iter().min_by_key(|sample| &sample.1),
        samples.iter().max_by_key(|sample| &sample.1),
    ]
}

fn write_csv_rows(
    writer: impl Write,
    samples: impl Iterator<Item = (Count, Count)>,
) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    writeln!(writer, "generation,population")?;
    for (generation, population) in samples {
        writeln!(writer, "{generation},{population}")?;
    }
    writer.flush()
}

/// Converts exact numbers of any size to floats of at most seven digits.
struct PlotAxis {
    label: String,
    origin: Count,
    /// A thousandth of the unit that the label names, if it names one.
    divisor: Option<BigUint>,
    low: f64,
    high: f64,
}

impl PlotAxis {
    fn new<'a>(name: &str, values: impl Iterator<Item = &'a Count> + Clone) -> Self {
        let low = values.clone().min().cloned().unwrap_or_default();
        let high = values.max().cloned().unwrap_or_default().max(&low + 1);
        let digits = |count: &Count| count.to_string().len() as u32;
        let mut label = name.to_owned();

        // A narrow range of large values is labelled relative to its minimum.
        let span = high.checked_sub(&low).unwrap_or_default();
        let (origin, top) = match digits(&high) > 7 && digits(&high) > digits(&span) + 2 {
            true => (low.clone(), span),
            false => (Count::ZERO, high.clone()),
        };
        if origin > 0 {
            label = format!("{name}s after {origin}");
        }
        let exponent = (digits(&top) > 7).then(|| (digits(&top) - 2) / 3 * 3);
        if let Some(exponent) = exponent {
            label = format!("{label}, in units of 10^{exponent}");
        }
        let mut axis = Self {
            label,
            origin,
            divisor: exponent.map(|exponent| BigUint::from(10u8).pow(exponent - 3)),
            low: 0.0,
            high: 0.0,
        };
        (axis.low, axis.high) = (axis.convert(&low), axis.convert(&high));
        axis
    }

    fn convert(&self, value: &Count) -> f64 {
        let value = value.checked_sub(&self.origin).unwrap_or_default();
        match &self.divisor {
            Some(divisor) => Count::from(value.as_big() / divisor).to_f64() / 1000.0,
            None => value.to_f64(),
        }
    }
}

/// Generations and cells are integers, so only integer ticks are labelled.
fn format_tick(value: &f64) -> String {
    match (value - value.round()).abs() < 1e-6 {
        true => format!("{value:.0}"),
        false => String::new(),
    }
}

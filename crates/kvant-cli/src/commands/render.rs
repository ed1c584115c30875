//! `kvant render`

use crate::exit_status::{ExitStatus, usage_error};
use crate::input::PatternArgs;
use crate::output::{Output, format_grouped};
use crate::progress::Progress;
use crate::resource_args::ResourceArgs;
use crate::save::{check_writable, has_extension, write_file};
use crate::value_parsers::{Size, parse_generations, parse_region};
use anyhow::{Context, Result};
use kvant::render::{Figure, Gif, Image, Palette, Schedule, Viewport, Zoom};
use kvant::render::{find_core_bounds, find_engine_core_bounds};
use kvant::{Bounds, Budget, Count, Engine, MemoryCap, Pattern, Universe};
use serde_json::json;
use std::io;
use std::path::PathBuf;

const DEFAULT_FRAME_RATE: f64 = 20.0;
/// Images up to this size are allowed under any `--memory`.
const MIN_IMAGE_MEMORY_MIB: u32 = 8;

/// Draw a generation as a PNG, several side by side, or a run as an animated GIF
///
/// The image shows the whole board or, on the plane, every cell except escaping spaceships.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant render pulsar --grid -o pulsar.png
  kvant render pulsar -g 3 --fps 3 -o pulsar.gif
  kvant render t-tetromino -g 9 --strip --grid --light -o steps.png
  kvant render acorn -g 5206 --region -150,-100,300,200 --zoom 3 -o ash.png
  kvant render big.mc -g 2^30 --size 1920x1080 -o wallpaper.png")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    /// How many generations to run [default: 0 for a PNG, 4 for a strip, 120 for a GIF]
    #[arg(short, long, value_name = "N", value_parser = parse_generations)]
    generations: Option<Count>,

    /// The .png or .gif file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The size in pixels of the image, or of each panel of a strip
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// Pixels for each cell, such as 8, 1, 1/4 or 1/2^20
    #[arg(long)]
    zoom: Option<Zoom>,

    /// The cells to show: the top left cell, the width and the height
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_region, allow_hyphen_values = true)]
    region: Option<Bounds>,

    /// Keep escaping spaceships in the frame
    #[arg(long, conflicts_with = "region")]
    frame_all: bool,

    /// Draw grid lines, labelled with their coordinates
    #[arg(long)]
    grid: bool,

    /// Draw generations side by side in a PNG, with a cross on each cell that dies next and a dot
    /// on each that is born
    #[arg(long)]
    strip: bool,

    /// Draw dark cells on white
    #[arg(long)]
    light: bool,

    /// Generations between frames or panels [default: 1, doubled until there are at most 300
    /// frames or 32 panels after the first]
    #[arg(long, value_name = "N", value_parser = parse_generations)]
    step: Option<Count>,

    /// A GIF's frames a second [default: 20]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ImageKind {
    Still,
    Strip,
    Animation,
}

impl ImageKind {
    /// The maximum side in pixels of a frame or panel, unless its size or zoom is given.
    fn default_side(self) -> u32 {
        match self {
            Self::Still => 1400,
            Self::Strip => 304,
            Self::Animation => 640,
        }
    }

    /// How many images of the output's size are in memory at once, counting the encoder's buffer.
    fn buffer_count(self) -> u64 {
        match self {
            Self::Still => 1,
            Self::Strip => 3,
            Self::Animation => 6,
        }
    }
}

/// What was drawn.
struct Rendering {
    /// The generation of the last frame or panel.
    generation: Count,
    /// The view of one frame or panel.
    viewport: Viewport,
    size: Size,
    /// The bounds of all cells at `generation`, for a still image.
    cell_bounds: Option<Bounds>,
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let kind = self.select_kind()?;
        if let Some(size) = self.size {
            self.check_memory(kind, &Viewport::new(size.width, size.height))?;
        }
        self.fps
            .into_iter()
            .try_for_each(Gif::<io::Sink>::check_frame_rate)?;
        check_writable(&self.output)?;
        let budget = self.resources.start()?;
        let pattern = self.input.load(self.resources.memory_cap())?;
        let rendering = match kind {
            ImageKind::Still => self.write_still(pattern, budget, out)?,
            _ => self.write_sequence(kind, pattern, budget, out)?,
        };
        self.write_report(&rendering, out)?;
        Ok(ExitStatus::Success)
    }

    /// The kind of image. An option that does not apply to it is an error.
    fn select_kind(&self) -> Result<ImageKind> {
        let is_gif = has_extension(&self.output, "gif");
        if !is_gif && !has_extension(&self.output, "png") {
            let path = self.output.display();
            return Err(usage_error(format_args!(
                "-o {path}: the name must end in .png or .gif"
            )));
        }
        Err(usage_error(match (is_gif, self.strip) {
            (true, true) => "--strip does not apply to a GIF; use -o FILE.png",
            (true, false) => return Ok(ImageKind::Animation),
            _ if self.fps.is_some() => "--fps does not apply to a PNG; use -o FILE.gif",
            (false, true) => return Ok(ImageKind::Strip),
            _ if self.step.is_some() => {
                "--step does not apply to a single PNG; add --strip, or use -o FILE.gif"
            }
            _ => return Ok(ImageKind::Still),
        }))
    }

    fn write_still(
        &self,
        pattern: Pattern,
        mut budget: Budget,
        out: &mut Output,
    ) -> Result<Rendering> {
        let board = pattern.rule().topology().area().map(Bounds::from);
        let frame = |all: &Option<Bounds>, find_core: &dyn Fn() -> Option<Bounds>| {
            let find_cells = || {
                Ok(if self.frame_all {
                    all.clone()
                } else {
                    find_core()
                })
            };
            let viewport = self.build_viewport(ImageKind::Still, board, find_cells)?;
            self.check_memory(ImageKind::Still, &viewport)
                .map(|()| viewport)
        };
        let generation = pattern.generation() + self.generations.clone().unwrap_or_default();
        let (image, viewport, cell_bounds) = if let Some(generations) = &self.generations {
            let mut universe = self.resources.build_universe(&pattern, &budget)?;
            drop(pattern);
            let _progress = Progress::for_run(&mut budget, &universe, generations);
            universe.advance(generations, &budget)?;
            let bounds = universe.bounds();
            let viewport = frame(&bounds, &|| find_engine_core_bounds(&universe))?;
            (
                self.build_figure().draw_engine(&universe, &viewport)?,
                viewport,
                bounds,
            )
        } else {
            let viewport = frame(&pattern.bounds(), &|| find_core_bounds(&pattern))?;
            (
                self.build_figure().draw(&pattern, &viewport)?,
                viewport,
                pattern.bounds(),
            )
        };
        let size = self.write_png(&image, &budget, out)?;
        Ok(Rendering {
            generation,
            viewport,
            size,
            cell_bounds,
        })
    }

    fn write_sequence(
        &self,
        kind: ImageKind,
        pattern: Pattern,
        mut budget: Budget,
        out: &mut Output,
    ) -> Result<Rendering> {
        let (default_generations, max_samples) = if kind == ImageKind::Strip {
            (4, 32)
        } else {
            (120, 300)
        };
        let generations = (self.generations.clone()).unwrap_or(Count::from(default_generations));
        let schedule = match &self.step {
            Some(step) => Schedule::every(step, &generations).map_err(usage_error)?,
            None => Schedule::at_most(max_samples, &generations),
        };
        let (start, generation) = (
            pattern.generation().clone(),
            pattern.generation() + &generations,
        );
        let _progress = Progress::start(&mut budget, "generation", start, Some(generation.clone()));

        // The extent of the cells is known only from a first run.
        let board = pattern.rule().topology().area().map(Bounds::from);
        let viewport = self.build_viewport(kind, board, || {
            let mut universe = self.resources.build_universe(&pattern, &budget)?;
            Ok(match self.frame_all {
                true => schedule.extent(&mut universe, &budget)?,
                false => schedule.core_extent(&mut universe, &budget)?,
            })
        })?;
        let mut universe = self.resources.build_universe(&pattern, &budget)?;
        drop(pattern);
        let size = if kind == ImageKind::Strip {
            self.check_memory(kind, &Figure::measure_strip(&schedule, &viewport)?)?;
            let image =
                (self.build_figure()).draw_strip(&mut universe, &schedule, &viewport, &budget)?;
            self.write_png(&image, &budget, out)?
        } else {
            self.check_memory(kind, &viewport)?;
            self.write_gif(&mut universe, &schedule, &viewport, &budget, out)?
        };
        Ok(Rendering {
            generation,
            viewport,
            size,
            cell_bounds: None,
        })
    }

    fn write_png(&self, image: &Image, budget: &Budget, out: &mut Output) -> Result<Size> {
        write_file(&self.output, out, |file| {
            Ok(image.write_png_with_budget(file, budget)?)
        })?;
        Ok(Size {
            width: image.width(),
            height: image.height(),
        })
    }

    fn write_gif(
        &self,
        universe: &mut Universe,
        schedule: &Schedule,
        viewport: &Viewport,
        budget: &Budget,
        out: &mut Output,
    ) -> Result<Size> {
        let figure = self.build_figure();
        let first = figure.draw_engine(universe, viewport)?;
        write_file(&self.output, out, |file| {
            let mut gif = Gif::new(file, first, self.fps.unwrap_or(DEFAULT_FRAME_RATE))?;
            for step in schedule.steps().skip(1) {
                universe.advance(&step, budget)?;
                gif.add(figure.draw_engine(universe, viewport)?)?;
            }
            gif.finish()?;
            Ok(())
        })?;
        Ok(Size {
            width: viewport.width(),
            height: viewport.height(),
        })
    }

    /// Shows `--region`, or else `board`, or else the result of `find_cells` with a margin.
    fn build_viewport(
        &self,
        kind: ImageKind,
        board: Option<Bounds>,
        find_cells: impl FnOnce() -> Result<Option<Bounds>>,
    ) -> Result<Viewport> {
        let subject = match self.region.clone().or(board) {
            Some(subject) => subject,
            None => add_margin(find_cells()?.unwrap_or_default()),
        };
        Ok(match (self.size, self.zoom) {
            (None, None) => Viewport::frame(subject, kind.default_side(), kind.default_side()),
            (None, Some(zoom)) => Viewport::covering(subject, zoom)?,
            (Some(size), None) => Viewport::fit(subject, size.width, size.height),
            (Some(size), Some(zoom)) => {
                Viewport::fit(subject, size.width, size.height).with_zoom(zoom)
            }
        })
    }

    /// Rejects an image of the size of `viewport` if its buffers exceed `--memory`.
    fn check_memory(&self, kind: ImageKind, viewport: &Viewport) -> Result<()> {
        let bytes = Image::pixel_count(viewport)? as u64 * kind.buffer_count();
        if bytes <= MemoryCap::from_mib(MIN_IMAGE_MEMORY_MIB).bytes() {
            return Ok(());
        }
        let (width, height) = (viewport.width(), viewport.height());
        (self.resources.memory_cap().check(bytes))
            .with_context(|| format!("a {width}x{height} image exceeds --memory"))
    }

    fn build_figure(&self) -> Figure {
        Figure::new(if self.light {
            Palette::LIGHT
        } else {
            Palette::DARK
        })
        .with_grid(self.grid)
    }

    fn write_report(&self, rendering: &Rendering, out: &mut Output) -> io::Result<()> {
        let Rendering {
            generation,
            viewport,
            size,
            cell_bounds,
        } = rendering;
        let (region, zoom) = (viewport.bounds(), viewport.zoom());
        let grid_spacing = self.grid.then(|| Figure::grid_spacing(zoom));
        if self.json {
            return out.write_json(&json!({
                "generation": generation,
                "region": region,
                "zoom": zoom,
                "width": size.width,
                "height": size.height,
                "grid_spacing": grid_spacing,
            }));
        }
        out.write_field("Generation", format_grouped(generation))?;
        out.write_field("Region", &region)?;
        let is_cut_off = |cells: &&Bounds| region.intersection(cells).as_ref() != Some(cells);
        if let Some(cells) = cell_bounds.as_ref().filter(is_cut_off) {
            let is_automatic = self.region.is_none() && self.size.zip(self.zoom).is_none();
            let hint = if is_automatic {
                "; --frame-all includes the escaping spaceships"
            } else {
                ""
            };
            out.write_field("All cells", format_args!("{cells}{hint}"))?;
        }
        out.write_field(
            "Image",
            format_args!("{}x{} pixels at zoom {zoom}", size.width, size.height),
        )?;
        grid_spacing.iter().try_for_each(|spacing| {
            out.write_field(
                "Grid",
                format_args!("a labelled line every {} cells", format_grouped(spacing)),
            )
        })
    }
}

fn add_margin(cells: Bounds) -> Bounds {
    let longer_side = (&cells.width).max(&cells.height).as_big();
    cells.padded(longer_side / 64u8 + 2u8)
}

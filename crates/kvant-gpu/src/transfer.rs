//! Copies cells into and out of a board, through bitmaps of limited size.

use crate::commands::{Commands, Inputs};
use crate::device::GpuResult;
use crate::shader::Utility;
use crate::storage::{GpuStorage, Slab};
use kvant_core::random::{RandomCells, mix};
use kvant_core::tile::{self, SIDE};
use kvant_core::{Budget, Count, MemoryCap, Pattern, PatternBuilder, Rect, Result};
use std::sync::PoisonError;

/// The size of a bitmap, unless [`SIDE`] rows need more.
const BITMAP_BYTES: u64 = 8 << 20;

/// Reading a cell downloads the aligned square of this side around it, so that a loop over cells does not
/// cost a round trip for each.
const WINDOW_SIDE: u64 = 512;

/// A copy of part of the board.
#[derive(Debug)]
pub(crate) struct Window {
    bitmap: Bitmap,
    words: Vec<u64>,
}

/// The shape of a bitmap: 64-bit words, lowest bit first, row by row and then plane by plane.
#[derive(Clone, Copy, Debug)]
struct Bitmap {
    area: Rect,
    plane_count: usize,
}

impl Bitmap {
    /// The words in one plane of one row.
    fn word_count(self) -> usize {
        self.area.width.div_ceil(64) as usize
    }

    fn row_length(self) -> usize {
        self.word_count() * self.plane_count
    }

    fn length(self) -> usize {
        self.row_length() * self.area.height as usize
    }

    fn byte_count(self) -> u64 {
        (self.length() * size_of::<u64>()) as u64
    }

    /// Splits the rows into bitmaps of [`BITMAP_BYTES`], at multiples of [`SIDE`] rows.
    fn split(self) -> impl Iterator<Item = Self> {
        let Rect {
            x,
            y,
            width,
            height,
        } = self.area;
        let band_bytes = (SIDE * self.row_length() * size_of::<u64>()) as u64;
        let step = (BITMAP_BYTES / band_bytes).max(1) * SIDE as u64;
        (0..height).step_by(step as usize).map(move |offset| Self {
            area: Rect::new(x, y + offset as i64, width, step.min(height - offset)),
            ..self
        })
    }
}

/// What a cell of state 0 in a bitmap does to the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ImportMode {
    Merge,
    Overwrite,
}

/// The part of a bitmap that is in one slab, in stored coordinates. Signed values are in two's complement.
#[derive(Clone, Copy, Debug)]
struct Overlap<'a> {
    slab: &'a Slab,
    left: u32,
    right: u32,
    first_row: u32,
    end_row: u32,
    bitmap_left: u32,
    bitmap_top: u32,
}

impl GpuStorage {
    fn bitmap(&self, area: Rect) -> Bitmap {
        Bitmap {
            area,
            plane_count: self.layout.plane_count as usize,
        }
    }

    fn find_overlaps(&self, area: Rect) -> impl Iterator<Item = Overlap<'_>> {
        let board = self.layout.area;
        let (x, y) = (area.x - board.x, area.y - board.y);
        self.slabs.iter().filter_map(move |slab| {
            let column = |x: i64| (x + i64::from(slab.geometry.left)) as u32;
            let row = |y: i64| (y + i64::from(slab.geometry.top)) as u32;
            let top = y.max(slab.rows.start.into());
            let bottom = (y + area.height as i64).min(slab.rows.end.into());
            (top < bottom).then(|| Overlap {
                slab,
                left: column(x.max(0)),
                right: column((x + area.width as i64).min(board.width as i64)),
                first_row: row(top),
                end_row: row(bottom),
                bitmap_left: column(x),
                bitmap_top: row(y),
            })
        })
    }

    /// Copies the part of `bitmap` that is on the board from `buffer`.
    fn import(&mut self, bitmap: Bitmap, buffer: &wgpu::Buffer, mode: ImportMode) -> GpuResult<()> {
        self.invalidate_copies();
        let mut commands = Commands::new(&self.device);
        for overlap in self.find_overlaps(bitmap.area) {
            let Overlap {
                slab,
                left,
                right,
                first_row,
                end_row,
                bitmap_left,
                bitmap_top,
            } = overlap;
            let (word_count, overwrites) = (
                2 * bitmap.word_count() as u32,
                mode == ImportMode::Overwrite,
            );
            let inputs = Inputs {
                buffers: &self.device.bind(buffer, self.cells(slab)),
                geometry: slab.geometry,
                arguments: &[
                    left,
                    right,
                    first_row,
                    end_row,
                    bitmap_left,
                    bitmap_top,
                    word_count,
                    overwrites.into(),
                ],
            };
            let block_count =
                right.div_ceil(self.layout.block_width()) - left / self.layout.block_width();
            commands.run_utility(Utility::Import, inputs, block_count * (end_row - first_row))?;
        }
        commands.execute()
    }

    fn upload(&mut self, bitmap: Bitmap, words: &[u64], mode: ImportMode) -> GpuResult<()> {
        let buffer = self.device.create_buffer(bitmap.byte_count());
        self.device
            .queue()
            .write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        self.import(bitmap, &buffer, mode)
    }

    fn download(&self, bitmap: Bitmap) -> GpuResult<Vec<u64>> {
        let buffer = self.device.create_buffer(bitmap.byte_count());
        let mut commands = Commands::new(&self.device);
        for overlap in self.find_overlaps(bitmap.area) {
            let Overlap {
                slab,
                left,
                right,
                first_row,
                end_row,
                bitmap_top,
                ..
            } = overlap;
            let inputs = Inputs {
                buffers: &self.device.bind(self.cells(slab), &buffer),
                geometry: slab.geometry,
                arguments: &[
                    left,
                    right,
                    first_row,
                    end_row,
                    bitmap_top,
                    2 * bitmap.word_count() as u32,
                ],
            };
            commands.run_utility(
                Utility::Export,
                inputs,
                2 * bitmap.row_length() as u32 * (end_row - first_row),
            )?;
        }
        commands.execute_and_read(&buffer)
    }

    /// The state of a cell that is on the board.
    pub(crate) fn state(&self, x: i64, y: i64) -> GpuResult<u8> {
        let mut cache = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        let window = match cache.take() {
            Some(window) if window.bitmap.area.contains(x, y) => window,
            _ => {
                let board = self.layout.area;
                let [dx, dy] = [x.abs_diff(board.x), y.abs_diff(board.y)]
                    .map(|offset| offset / WINDOW_SIDE * WINDOW_SIDE);
                let (width, height) = (
                    WINDOW_SIDE.min(board.width - dx),
                    WINDOW_SIDE.min(board.height - dy),
                );
                let bitmap = self.bitmap(Rect::new(
                    board.x + dx as i64,
                    board.y + dy as i64,
                    width,
                    height,
                ));
                Window {
                    bitmap,
                    words: self.device.capture_errors(|| self.download(bitmap))?,
                }
            }
        };
        let Window { bitmap, words } = cache.insert(window);
        let (column, row) = ((x - bitmap.area.x) as usize, (y - bitmap.area.y) as usize);
        let planes = words[row * bitmap.row_length() + column / 64..]
            .iter()
            .step_by(bitmap.word_count());
        Ok(tile::state_at(
            planes.take(bitmap.plane_count).copied(),
            column as u32 % 64,
        ))
    }

    /// Sets a cell that is on the board to a state that the rule has.
    pub(crate) fn set_state(&mut self, x: i64, y: i64, state: u8) -> GpuResult<()> {
        let bitmap = self.bitmap(Rect::new(x, y, 1, 1));
        let bits = u64::from(tile::state_to_bits(state));
        let words: Vec<_> = (0..bitmap.plane_count)
            .map(|plane| bits >> plane & 1)
            .collect();
        self.upload(bitmap, &words, ImportMode::Overwrite)
    }

    /// Adds the cells of `pattern`, which must be valid under the board's rule.
    pub(crate) fn paste(&mut self, pattern: &Pattern, budget: &Budget) -> Result<()> {
        let mut bands = pattern.bands()?.peekable();
        let (Some(bounds), Some(first_band)) = (pattern.bounds(), bands.peek()) else {
            return Ok(());
        };
        // The bounds, extended to whole tiles.
        let bounds = bounds.to_rect()?;
        let tile_x = first_band.tiles().next().map_or(bounds.x, |(x, _)| x);
        let (left, top) = (
            bounds.x - (bounds.x - tile_x).rem_euclid(SIDE as i64),
            first_band.y(),
        );
        let area = Rect::new(
            left,
            top,
            bounds.width + bounds.x.abs_diff(left),
            bounds.height + bounds.y.abs_diff(top),
        );

        for bitmap in self.bitmap(area).split() {
            budget
                .check()
                .map_err(|stop| stop.at(pattern.generation()))?;
            let mut words = Vec::new();
            while let Some(band) =
                bands.next_if(|band| band.y() < bitmap.area.y + bitmap.area.height as i64)
            {
                words.resize(bitmap.length(), 0);
                let band_words =
                    &mut words[(band.y() - bitmap.area.y) as usize * bitmap.row_length()..];
                for (x, planes) in band.tiles() {
                    for (plane, tile) in planes.iter().enumerate().take(bitmap.plane_count) {
                        let offset = plane * bitmap.word_count() + (x - left) as usize / SIDE;
                        for (row, &cells) in
                            band_words.chunks_exact_mut(bitmap.row_length()).zip(tile)
                        {
                            row[offset] = cells;
                        }
                    }
                }
            }
            if !words.is_empty() {
                self.upload(bitmap, &words, ImportMode::Merge)?;
            }
        }
        Ok(())
    }

    /// Replaces the cells with the soup of [`Pattern::random`].
    pub(crate) fn randomize(&mut self, density: f64, seed: u64) -> Result<()> {
        let mut random = RandomCells::new(density, seed)?;
        for bitmap in self.bitmap(self.layout.area).split() {
            // At other densities the number of draws for a word varies, so the stream is sequential.
            if density == 0.5 {
                self.import(
                    bitmap,
                    &self.generate_soup(bitmap, seed)?,
                    ImportMode::Overwrite,
                )?;
                continue;
            }
            let mut words = vec![0; bitmap.length()];
            for row in words.chunks_exact_mut(bitmap.row_length()) {
                row[..bitmap.word_count()].fill_with(|| random.next_word());
            }
            self.upload(bitmap, &words, ImportMode::Overwrite)?;
        }
        Ok(())
    }

    /// Computes `bitmap`'s rows of the soup of density 1/2 on the device.
    fn generate_soup(&self, bitmap: Bitmap, seed: u64) -> GpuResult<wgpu::Buffer> {
        let buffer = self.device.create_buffer(bitmap.byte_count());
        let (word_count, row_count) = (bitmap.word_count() as u32, bitmap.area.height as u32);
        let first_index = bitmap.area.y.abs_diff(self.layout.area.y) * u64::from(word_count);
        let [state_low, state_high, index_low, index_high] =
            bytemuck::cast([mix(seed), first_index]);
        let inputs = Inputs {
            buffers: &self.device.bind(self.cells(&self.slabs[0]), &buffer),
            geometry: self.slabs[0].geometry,
            arguments: &[
                state_low, state_high, index_low, index_high, word_count, row_count,
            ],
        };
        let mut commands = Commands::new(&self.device);
        commands.run_utility(Utility::Random, inputs, word_count * row_count)?;
        commands.submit()?;
        Ok(buffer)
    }

    /// The cells in `area`, which must be on the board. `generation` is for an interruption's error.
    pub(crate) fn export(
        &self,
        area: Rect,
        memory_cap: MemoryCap,
        budget: &Budget,
        generation: &Count,
    ) -> Result<Pattern> {
        let mut builder = PatternBuilder::with_memory_cap(memory_cap);
        for bitmap in self.bitmap(area).split() {
            budget.check().map_err(|stop| stop.at(generation))?;
            let words = self.download(bitmap)?;
            let band_ys = (bitmap.area.y - area.y..).step_by(SIDE);
            for (band, y) in words.chunks(SIDE * bitmap.row_length()).zip(band_ys) {
                for offset in 0..bitmap.row_length() {
                    let mut tile = tile::EMPTY;
                    for (cells, row) in tile.iter_mut().zip(band.chunks_exact(bitmap.row_length()))
                    {
                        *cells = row[offset];
                    }
                    if tile != tile::EMPTY {
                        let (plane, column) =
                            (offset / bitmap.word_count(), offset % bitmap.word_count());
                        builder.add_rows((column * SIDE) as i64, y, plane, &tile)?;
                    }
                }
            }
        }
        Ok(builder.build().translated(area.x, area.y))
    }
}

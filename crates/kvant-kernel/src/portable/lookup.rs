//! The circuit for any table at all, and so for isotropic and MAP rules.
//!
//! A table's 512 bits are 64 bytes, which byte shuffles can look up in registers. The middle and
//! lower rows of a cell's neighbourhood choose the byte, and the upper row chooses the bit. For that each
//! cell needs a byte to itself, so the first stage spreads a vector over four, in which each cell has
//! a nibble that holds its west, itself and its east.

use super::gates::{Bits, select, splat};
use super::{PortableCircuit, RowSums};
use fearless_simd::prelude::*;
use kvant_core::rule::{Surroundings, Table};

/// The byte that has only bit i, for each i modulo 8.
const SINGLE_BITS: [u64; 8] = [0x8040_2010_0804_0201; 8];

const fn in_every_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookup {
    /// Bit `above` of byte `8 * middle + below`, where a row is `4 * west + 2 * centre + east`.
    bytes: [u64; 8],
}

impl Lookup {
    pub(super) fn new(table: &Table) -> Self {
        let mut bytes = [0; 8];
        for (index, cells) in Surroundings::all().enumerate() {
            let (above, middle, below) = (index >> 6, index >> 3 & 7, index & 7);
            bytes[middle] |= u64::from(table.next(cells)) << (8 * below + above);
        }
        Self { bytes }
    }

    /// Sets `bit` in each byte of `live` whose cell lives. Bits 0 to 2 of `above` and `below` and
    /// bits 3 to 5 of `middle` hold its rows.
    #[inline(always)]
    fn look_up_cells<S: Simd, V: Bits<S>>(
        &self,
        live: V,
        bit: u32,
        [above, middle, below]: [V; 3],
    ) -> V {
        crate::simd_scope!(live.token(), {
            let simd = live.token();
            let index = select(V::splat(simd, in_every_byte(7)), below, middle);
            let (entry, bit_mask) = look_up(&self.bytes, index, above);
            let dead = (entry & bit_mask).to_bytes().simd_eq(0);
            let (live, bit) = (live.to_bytes(), V::ByteVector::splat(simd, 1 << bit));
            V::from_bytes(dead.select(live, live + bit))
        })
    }
}

/// For each byte, that of `table` which the low six bits of `index` name, and the single bit which
/// the low three bits of `bit` name.
#[inline(always)]
fn look_up<S: Simd, V: Bits<S>>(table: &[u64; 8], index: V, bit: V) -> (V, V) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = super::gates::avx512::token(index) {
        use super::gates::avx512::{look_up, to_words};
        let entry = V::from_slice(index.token(), &look_up(token, *table, to_words(index)));
        return (
            entry,
            V::from_slice(index.token(), &look_up(token, SINGLE_BITS, to_words(bit))),
        );
    }
    // Elsewhere a shuffle reaches 16 bytes, so look in each quarter of the table and choose.
    let within = index & in_every_byte(15);
    let even = (index & in_every_byte(16)).to_bytes().simd_eq(0);
    let low = (index & in_every_byte(32)).to_bytes().simd_eq(0);
    let first = even.select(shuffle(&table[..2], within), shuffle(&table[2..4], within));
    let second = even.select(shuffle(&table[4..6], within), shuffle(&table[6..], within));
    let bit_mask = shuffle(&SINGLE_BITS[..2], bit & in_every_byte(7));
    (
        V::from_bytes(low.select(first, second)),
        V::from_bytes(bit_mask),
    )
}

#[inline(always)]
fn shuffle<S: Simd, V: Bits<S>>(sixteen_bytes: &[u64], index: V) -> V::ByteVector {
    crate::simd_scope!(index.token(), {
        let table = V::block_splat(V::Block::from_slice(index.token(), sixteen_bytes));
        table.swizzle_dyn_within_blocks(index.to_bytes()).to_bytes()
    })
}

impl PortableCircuit for Lookup {
    /// Nibble n of part j is for cell 4n + j.
    #[inline(always)]
    fn sum_row<S: Simd, V: Bits<S>>(&self, west: V, centre: V, east: V) -> RowSums<V> {
        crate::simd_scope!(centre.token(), {
            let singles = V::splat(centre.token(), in_every_byte(0x55));
            let pairs = V::splat(centre.token(), in_every_byte(0x33));
            let even = select(singles, east, centre << 1);
            let odd = select(singles, east >> 1, centre);
            RowSums([
                select(pairs, even, west << 2),
                select(pairs, odd, west << 1),
                select(pairs, even >> 2, west),
                select(pairs, odd >> 2, west >> 1),
                centre,
                centre,
            ])
        })
    }

    #[inline(always)]
    fn next_state<S: Simd, V: Bits<S>>(
        &self,
        above: &RowSums<V>,
        middle: &RowSums<V>,
        below: &RowSums<V>,
    ) -> V {
        let mut live = splat(middle.0[0], 0);
        for part in 0..4 {
            let (above, middle, below) = (above.0[part], middle.0[part], below.0[part]);
            let [low, high] = crate::simd_scope!(live.token(), {
                [
                    [above, middle << 3, below],
                    [above >> 4, middle >> 1, below >> 4],
                ]
            });
            live = self.look_up_cells(live, part as u32, low);
            live = self.look_up_cells(live, part as u32 + 4, high);
        }
        live
    }
}

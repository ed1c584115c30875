//! Fixed circuits on fearless_simd, which take the rule as data. They run on every instruction set, and
//! need no time to prepare.

mod gates;
mod life;
mod lookup;
mod loops;
mod totalistic;

pub use gates::{Bits, select};

use crate::{Lanes, SimdLevel, SimdVisitor};
use fearless_simd::Simd;
use kvant_core::rule::{Neighbourhood, Table};
use life::Life;
use lookup::Lookup;
use loops::{InterleavedRows, TileRows};
use totalistic::{HexOrVonNeumannCircuit, TotalisticCircuit};

/// The output of a [`PortableCircuit`]'s row stage. A circuit uses only some of the six vectors, and the
/// compiler drops the others.
#[derive(Clone, Copy, Debug)]
struct RowSums<V>([V; 6]);

/// The birth and survival logic for one family of rules, on vectors of any width.
trait PortableCircuit {
    /// The row stage, from each cell and its two neighbours in the row.
    fn sum_row<S: Simd, V: Bits<S>>(&self, west: V, centre: V, east: V) -> RowSums<V>;

    /// The cell stage: the cells of `middle` that are live in the next generation.
    fn next_state<S: Simd, V: Bits<S>>(
        &self,
        above: &RowSums<V>,
        middle: &RowSums<V>,
        below: &RowSums<V>,
    ) -> V;
}

/// A loop that is compiled once for each instruction set and each [`PortableCircuit`].
trait CircuitVisitor {
    /// It must be `#[inline(always)]`, as for a [`SimdVisitor`]. The circuits are for steps from an even
    /// and from an odd generation.
    fn run<S: Simd, C: PortableCircuit>(self, simd: S, circuits: &[C; 2]);
}

/// The cheapest portable circuit for a rule, for steps from an even and from an odd generation.
#[derive(Clone, Debug)]
pub(crate) enum PortableCircuits {
    Life,
    Totalistic(Box<[TotalisticCircuit; 2]>),
    HexOrVonNeumann(Box<[HexOrVonNeumannCircuit; 2]>),
    Lookup([Lookup; 2]),
}

impl PortableCircuits {
    /// The sizes of compiled circuits of two-input and of three-input gates that are as fast as these.
    pub(crate) fn equivalent_gate_counts(&self) -> [u64; 2] {
        match self {
            Self::Life => [19, 8],
            Self::Totalistic(_) | Self::HexOrVonNeumann(_) => [52, 25],
            Self::Lookup(_) => [170, 64],
        }
    }

    pub(crate) fn new(tables: &[Table; 2]) -> Self {
        let totals = |cells| Some([tables[0].totals(cells)?, tables[1].totals(cells)?]);
        let partial =
            |cells| Some(totals(cells)?.map(|totals| HexOrVonNeumannCircuit::new(totals, cells)));
        if *tables == [Table::LIFE; 2] {
            Self::Life
        } else if let Some(totals) = totals(Neighbourhood::Moore) {
            Self::Totalistic(totals.map(TotalisticCircuit::new).into())
        } else if let Some(circuits) =
            partial(Neighbourhood::Hexagonal).or_else(|| partial(Neighbourhood::VonNeumann))
        {
            Self::HexOrVonNeumann(circuits.into())
        } else {
            Self::Lookup(tables.each_ref().map(Lookup::new))
        }
    }

    #[inline(never)]
    pub(crate) fn step_interleaved_rows(
        &self,
        level: SimdLevel,
        is_odd: bool,
        west: &mut [Lanes],
        centre: &[Lanes],
        east: &[Lanes],
    ) {
        self.run(
            level,
            InterleavedRows {
                is_odd,
                west,
                centre,
                east,
            },
        );
    }

    #[inline(never)]
    pub(crate) fn step_tile_rows(
        &self,
        level: SimdLevel,
        is_odd: bool,
        input: &[u64],
        output: &mut [u64],
    ) {
        self.run(
            level,
            TileRows {
                is_odd,
                input,
                output,
            },
        );
    }

    /// Runs the copy of `visitor` that was compiled for this circuit and for `level`.
    #[inline]
    fn run<J: CircuitVisitor>(&self, level: SimdLevel, visitor: J) {
        struct WithCircuits<'a, J, C>(J, &'a [C; 2]);
        impl<J: CircuitVisitor, C: PortableCircuit> SimdVisitor for WithCircuits<'_, J, C> {
            type Output = ();
            #[inline(always)]
            fn run<S: Simd>(self, simd: S) {
                self.0.run(simd, self.1);
            }
        }
        match self {
            Self::Life => level.run(WithCircuits(visitor, &[Life; 2])),
            Self::Totalistic(circuits) => level.run(WithCircuits(visitor, circuits)),
            Self::HexOrVonNeumann(circuits) => level.run(WithCircuits(visitor, circuits)),
            Self::Lookup(circuits) => level.run(WithCircuits(visitor, circuits)),
        }
    }
}

//! The neighbourhoods of range rules.

/// The shape of a range rule's neighbourhood, with the letter that follows `N` in its notation.
///
/// `r` is the radius. Except in `Triangular`, `|dx|` and `|dy|` are at most `r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RangeShape {
    /// `M`: the whole square.
    Moore,
    /// `N`: `|dx| + |dy| <= r`.
    VonNeumann,
    /// `C`: `dx² + dy² <= r² + r`.
    Circular,
    /// `2`: `dx² + dy² <= r²`.
    Euclidean,
    /// `+`: the central row and column.
    Cross,
    /// `X`: both diagonals.
    Saltire,
    /// `*`: the cross and the saltire.
    Star,
    /// `#`: the rows and columns next to the central ones.
    Hash,
    /// `B`: `dx + dy` is odd.
    Checkerboard,
    /// `D`: `dx + dy` is even.
    AlignedCheckerboard,
    /// `H`: `|dx - dy| <= r`.
    Hexagonal,
    /// `A`: the six axes of the hexagonal lattice.
    Asterisk,
    /// `3`: the north, west and south-east axes of the hexagonal lattice.
    Tripod,
    /// `L`: the cells within `r` vertices on the triangular lattice.
    Triangular,
    /// `@`: the cells of a bit mask.
    Custom,
    /// `W`: a weight for each cell, the centre included.
    Weighted,
    /// `G`: the weight `(r + 1 - |dx|) * (r + 1 - |dy|)`, the centre included.
    Gaussian,
}

pub(super) const SHAPE_LETTERS: [(char, RangeShape); 17] = [
    ('M', RangeShape::Moore),
    ('N', RangeShape::VonNeumann),
    ('C', RangeShape::Circular),
    ('2', RangeShape::Euclidean),
    ('+', RangeShape::Cross),
    ('X', RangeShape::Saltire),
    ('*', RangeShape::Star),
    ('#', RangeShape::Hash),
    ('B', RangeShape::Checkerboard),
    ('D', RangeShape::AlignedCheckerboard),
    ('H', RangeShape::Hexagonal),
    ('A', RangeShape::Asterisk),
    ('3', RangeShape::Tripod),
    ('L', RangeShape::Triangular),
    ('@', RangeShape::Custom),
    ('W', RangeShape::Weighted),
    ('G', RangeShape::Gaussian),
];

/// The tiling that the square grid emulates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lattice {
    Square,
    Hexagonal,
    Triangular,
}

/// The weight of each cell of a neighbourhood.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stencil {
    pub(super) shape: RangeShape,
    pub(super) radius: u32,
    pub(super) lattice: Lattice,
    /// The square's weights in row-major order, for `Custom` and `Weighted`. Otherwise it is empty.
    pub(super) weights: Vec<i8>,
    /// The number of hexadecimal digits in the notation of each weight of `Weighted`: 1 or 2.
    pub(super) digits_per_weight: usize,
}

impl Stencil {
    pub(super) fn new(shape: RangeShape, radius: u32) -> Self {
        let lattice = match shape {
            RangeShape::Hexagonal | RangeShape::Asterisk | RangeShape::Tripod => Lattice::Hexagonal,
            RangeShape::Triangular => Lattice::Triangular,
            _ => Lattice::Square,
        };
        Self {
            shape,
            radius,
            lattice,
            weights: Vec::new(),
            digits_per_weight: 1,
        }
    }

    /// The side of the square that `weights` covers.
    pub(super) fn side(&self) -> usize {
        2 * self.radius as usize + 1
    }

    pub(super) fn reach(&self) -> (u32, u32) {
        match self.shape {
            RangeShape::Triangular => (2 * self.radius, self.radius),
            _ => (self.radius, self.radius),
        }
    }

    /// Every offset within [`reach`](Self::reach).
    pub(super) fn offsets(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let (x_reach, y_reach) = (i64::from(self.reach().0), i64::from(self.reach().1));
        (-y_reach..=y_reach).flat_map(move |dy| (-x_reach..=x_reach).map(move |dx| (dx, dy)))
    }

    pub(super) fn weight(&self, dx: i64, dy: i64) -> i64 {
        let (x_reach, y_reach) = self.reach();
        if dx.unsigned_abs() > x_reach.into() || dy.unsigned_abs() > y_reach.into() {
            return 0;
        }
        let (radius, x, y) = (i64::from(self.radius), dx.abs(), dy.abs());
        let is_on_axis = x == 0 || y == 0;
        let is_inside = match self.shape {
            RangeShape::Custom | RangeShape::Weighted => {
                return self.weights[(dy + radius) as usize * self.side() + (dx + radius) as usize]
                    .into();
            }
            RangeShape::Gaussian => return (radius + 1 - x) * (radius + 1 - y),
            RangeShape::Moore => true,
            RangeShape::VonNeumann => x + y <= radius,
            RangeShape::Circular => x * x + y * y <= radius * radius + radius,
            RangeShape::Euclidean => x * x + y * y <= radius * radius,
            RangeShape::Cross => is_on_axis,
            RangeShape::Saltire => x == y,
            RangeShape::Star => is_on_axis || x == y,
            RangeShape::Hash => x == 1 || y == 1,
            RangeShape::Checkerboard => (x + y) % 2 == 1,
            RangeShape::AlignedCheckerboard => (x + y) % 2 == 0,
            RangeShape::Hexagonal => (dx - dy).abs() <= radius,
            RangeShape::Asterisk => is_on_axis || dx == dy,
            RangeShape::Tripod => is_on_axis && dx + dy < 0 || dx == dy && dx > 0,
            RangeShape::Triangular => x + y <= 2 * radius + i64::from(dy < 0),
        };
        (is_inside && x + y > 0).into()
    }

    /// Transposes `weights`. Every other shape but `Triangular` is its own transpose.
    pub(super) fn transpose(&mut self) {
        let side = self.side();
        let source = |index: usize| self.weights[index % side * side + index / side];
        self.weights = (0..self.weights.len()).map(source).collect();
    }
}

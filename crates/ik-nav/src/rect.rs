//! Rectangles of cells in the XZ plane. The cell (x, z) has its centre at (x + ½, z + ½).

use glam::{DVec2, IVec2};

/// The outward direction of each side. A side is an index into this array.
pub(crate) const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// The side that faces along `axis`, which is 0 for x and 1 for z.
pub(crate) fn side_facing(axis: usize, is_positive: bool) -> usize {
    2 * axis + usize::from(is_positive)
}

pub(crate) fn opposite(side: usize) -> usize {
    side ^ 1
}

/// The axis that a side runs along: 0 for x and 1 for z.
pub(crate) fn axis_along(side: usize) -> usize {
    1 - side / 2
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    pub min: IVec2,
    /// One past the last cell.
    pub max: IVec2,
}

impl Rect {
    pub fn square(min: IVec2, side: i32) -> Self {
        Self { min, max: min + side }
    }

    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    pub fn area(self) -> f64 {
        self.size().as_dvec2().element_product()
    }

    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    /// The cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..self.max.y)
            .flat_map(move |z| (self.min.x..self.max.x).map(move |x| IVec2::new(x, z)))
    }

    /// The index of a cell in [`cells`](Self::cells).
    pub fn index(self, cell: IVec2) -> usize {
        ((cell.y - self.min.y) * (self.max.x - self.min.x) + cell.x - self.min.x) as usize
    }

    /// The minimum and maximum corners, moved out by `margin`.
    pub fn bounds(self, margin: f64) -> (DVec2, DVec2) {
        (self.min.as_dvec2() - margin, self.max.as_dvec2() + margin)
    }

    /// The nearest point within its [`bounds`](Self::bounds).
    pub fn clamp(self, point: DVec2, margin: f64) -> DVec2 {
        let (min, max) = self.bounds(margin);
        point.max(min).min(max)
    }

    pub fn nearest_cell(self, point: DVec2) -> IVec2 {
        self.clamp(point, -0.5).as_ivec2()
    }

    /// The quarters of a square. Each comes after its neighbours on the −x and −z sides.
    pub fn quarters(self) -> [Self; 4] {
        let half = self.size().x / 2;
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|offset| Self::square(self.min + offset * half, half))
    }
}

pub(crate) fn centre(cell: IVec2) -> DVec2 {
    cell.as_dvec2() + 0.5
}

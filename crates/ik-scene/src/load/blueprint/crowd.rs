//! The layout of a crowd, and what differs between its copies.

use glam::Vec3;

use crate::format::Crowd;

/// A crowd's layout: a square grid, centred on the entity, filled along +X and then +Z.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub count: usize,
    spacing: f32,
}

/// One copy's index and position on a [`Grid`].
#[derive(Clone, Copy)]
pub(crate) struct CrowdMember {
    pub number: usize,
    pub offset: Vec3,
}

impl Grid {
    pub fn new(crowd: Option<Crowd>, count_override: Option<usize>) -> Self {
        let Some(Crowd { count, spacing }) = crowd else {
            return Self { count: 1, spacing: 0.0 };
        };
        Self { count: count_override.unwrap_or(count.try_into().unwrap_or(usize::MAX)), spacing }
    }

    pub fn members(self) -> impl Iterator<Item = CrowdMember> {
        let columns = self.count.saturating_sub(1).isqrt() + 1;
        let rows = self.count.div_ceil(columns);
        let centred = move |index: usize, count: usize| {
            (index as f32 - (count - 1) as f32 / 2.0) * self.spacing
        };
        (0..self.count).map(move |number| CrowdMember {
            number,
            offset: Vec3::new(
                centred(number % columns, columns),
                0.0,
                centred(number / columns, rows),
            ),
        })
    }
}

impl CrowdMember {
    /// How far into its clip the copy starts, from 0 to 1. Multiples of the golden ratio spread any
    /// run of neighbours evenly, and leave copy 0 as written.
    pub fn phase(self) -> f32 {
        (self.number as f64 * std::f64::consts::GOLDEN_RATIO).fract() as f32
    }
}

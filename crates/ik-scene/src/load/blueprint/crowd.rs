//! What makes one copy in a crowd differ from the next.

use glam::Vec3;

use crate::format::Crowd;

/// The places of a crowd: a square, centred on the entity, filled along +X and then +Z.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub count: usize,
    spacing: f32,
}

/// One place on a [`Grid`].
#[derive(Clone, Copy)]
pub(crate) struct Member {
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

    pub fn members(self) -> impl Iterator<Item = Member> {
        let columns = self.count.saturating_sub(1).isqrt() + 1;
        let rows = self.count.div_ceil(columns);
        let centred =
            move |index: usize, of: usize| (index as f32 - (of - 1) as f32 / 2.0) * self.spacing;
        (0..self.count).map(move |number| Member {
            number,
            offset: Vec3::new(
                centred(number % columns, columns),
                0.0,
                centred(number / columns, rows),
            ),
        })
    }
}

impl Member {
    /// How far into its clip it starts, from 0 to 1. Steps of the golden ratio keep any run of
    /// neighbours well spread, and leave copy 0 as written.
    pub fn phase(self) -> f32 {
        (self.number as f64 * std::f64::consts::GOLDEN_RATIO).fract() as f32
    }
}

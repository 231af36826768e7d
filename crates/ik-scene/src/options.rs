//! How a scene is run, apart from what its file says.

use ik_world::Simd;

/// How a scene is run, apart from what its file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub(crate) fps: f64,
    pub(crate) simd: Simd,
    pub(crate) crowd_count: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { fps: 60.0, simd: Simd::Auto, crowd_count: None }
    }
}

impl Options {
    /// Frames a second, above 0. The default is 60.
    #[must_use]
    pub fn fps(self, fps: f64) -> Self {
        Self { fps, ..self }
    }

    /// The instructions that the solvers may use. It changes the speed, never the result.
    #[must_use]
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Replaces the `count` of each crowd. A scene with no crowd is then refused.
    #[must_use]
    pub fn crowd_count(self, count: usize) -> Self {
        Self { crowd_count: Some(count), ..self }
    }
}

//! What a picture shows, and from where.

use super::RenderError;

/// What a picture shows, and from where. Angles are in degrees.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct View {
    size: Option<[usize; 2]>,
    pub(super) subjects: Vec<String>,
    pub(super) copy: Option<usize>,
    pub(super) camera: Option<String>,
    pub(super) yaw: Option<f32>,
    pub(super) pitch: Option<f32>,
    pub(super) distance: Option<f32>,
    pub(super) fov: Option<f32>,
    pub(super) fixed: bool,
    pub(super) bones: bool,
    pub(super) gizmos: bool,
}

impl View {
    /// The picture's size in pixels, each side from 16 to 4,096. The default is 960 by 540.
    pub fn size(self, width: usize, height: usize) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// Adds an entity to frame, with its descendants: `"Hero"` or `"Hero/LeftHand"`. The default is
    /// every character.
    pub fn subject(mut self, name: impl Into<String>) -> Self {
        self.subjects.push(name.into());
        self
    }

    /// Takes the subject and the camera from this copy of a crowd.
    pub fn copy(self, copy: usize) -> Self {
        Self { copy: Some(copy), ..self }
    }

    /// Looks through an entity, along its +Z and with its +Y up, instead of framing a subject.
    pub fn camera(self, name: impl Into<String>) -> Self {
        Self { camera: Some(name.into()), ..self }
    }

    /// Where the camera stands: 0 is on the subject's +Z side, and 90 on its +X side. The default
    /// is -35.
    pub fn yaw(self, yaw: f32) -> Self {
        Self { yaw: Some(yaw), ..self }
    }

    /// How far the camera looks down, from -90 to 90. The default suits the subject's shape.
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch: Some(pitch), ..self }
    }

    /// The distance from the camera to the subject, in metres. The default just fits the subject
    /// in.
    pub fn distance(self, distance: f32) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// The vertical field of view, from 1 to 150. The default is 30, or 70 through an entity.
    pub fn fov(self, fov: f32) -> Self {
        Self { fov: Some(fov), ..self }
    }

    /// Keeps the camera still, and frames the whole of the subject's travel.
    pub fn fixed(self, fixed: bool) -> Self {
        Self { fixed, ..self }
    }

    /// Draws skeletons in place of their meshes.
    pub fn bones(self, bones: bool) -> Self {
        Self { bones, ..self }
    }

    /// Draws what the constraints are doing.
    pub fn gizmos(self, gizmos: bool) -> Self {
        Self { gizmos, ..self }
    }

    pub(super) fn pixels(&self) -> [usize; 2] {
        self.size.unwrap_or([960, 540])
    }

    pub(super) fn check(&self) -> Result<(), RenderError> {
        let within = |value: Option<f32>, min: f32, max: f32| {
            value.is_none_or(|value| (min..=max).contains(&value))
        };
        let is_sized = self.pixels().iter().all(|side| (16..=4096).contains(side));
        let rules = [
            (is_sized, "size", "from 16 to 4096 pixels a side"),
            (within(self.yaw, -360.0, 360.0), "yaw", "from -360 to 360 degrees"),
            (within(self.pitch, -90.0, 90.0), "pitch", "from -90 to 90 degrees"),
            (within(self.distance, 1e-6, 1e9), "distance", "from 1e-6 to 1e9"),
            (within(self.fov, 1.0, 150.0), "field of view", "from 1 to 150 degrees"),
        ];
        match rules.into_iter().find(|(holds, ..)| !holds) {
            Some((_, setting, allowed)) => Err(RenderError::OutOfRange { setting, allowed }),
            None => Ok(()),
        }
    }
}

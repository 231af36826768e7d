//! Poses the mannequin through the public API alone.

use std::sync::LazyLock;

use glam::{Affine3A, Vec3};
use ik_core::{Clip, Influence, Model, Transform};

pub static MODEL: LazyLock<Model> = LazyLock::new(ik_samples::mannequin);

/// Eight samples to a key, because interpolation strays most between keys.
pub const STEP: f32 = 1.0 / 240.0;

pub const SIDES: [&str; 2] = ["Left", "Right"];

/// The clips that do not loop.
pub const ONE_SHOTS: [&str; 2] = ["Jump", "Land"];

pub fn loops() -> impl Iterator<Item = &'static Clip> {
    MODEL.clips().iter().filter(|clip| !ONE_SHOTS.contains(&clip.name().as_str()))
}

pub fn clip(name: &str) -> &'static Clip {
    &MODEL.clips()[MODEL.find_clip(&name.into()).expect(name)]
}

/// One loop of a clip, a `STEP` apart.
pub fn play(clip: &Clip) -> Vec<Posed> {
    let steps = (clip.duration() / STEP).round() as usize;
    (0..steps).map(|step| Posed::at(clip, step as f32 * STEP)).collect()
}

/// The maximum value minus the minimum.
pub fn range(values: impl Iterator<Item = f32> + Clone) -> f32 {
    values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
}

pub fn mirrored(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

pub struct Posed {
    pub local: Vec<Transform>,
    model: Vec<Affine3A>,
}

impl Posed {
    pub fn rest() -> Self {
        Self::new(MODEL.skeleton().rest_pose())
    }

    pub fn at(clip: &Clip, time: f32) -> Self {
        let mut local = MODEL.skeleton().rest_pose();
        clip.sample(time, &mut local);
        Self::new(local)
    }

    fn new(local: Vec<Transform>) -> Self {
        Self { model: MODEL.skeleton().model_pose(&local), local }
    }

    pub fn position(&self, joint: &str) -> Vec3 {
        self.joint(joint).translation.into()
    }

    pub fn forward(&self, joint: &str) -> Vec3 {
        self.joint(joint).z_axis.into()
    }

    /// In degrees: 0 is straight, and less is bent the wrong way.
    pub fn knee_bend(&self, side: &str) -> f32 {
        let [hip, knee, ankle] =
            ["UpLeg", "Leg", "Foot"].map(|joint| self.position(&format!("{side}{joint}")));
        let (thigh, shin) = (knee - hip, ankle - knee);
        thigh.angle_between(shin).copysign(thigh.cross(shin).x).to_degrees()
    }

    /// The height of the lowest point of one foot.
    pub fn clearance(&self, side: &str) -> f32 {
        let on_foot = |at: Vec3| at.y < 0.1 && (at.x > 0.0) == (side == "Left");
        let foot = vertices().filter(|&(position, _)| on_foot(position));
        foot.map(|(position, influence)| self.skin(position, influence).y).fold(f32::MAX, f32::min)
    }

    /// Checks that every joint is within 0.01 mm of where it is in `other`.
    #[track_caller]
    pub fn assert_same(&self, other: &Self, clip: &str) {
        for node in MODEL.skeleton().nodes() {
            let gap = self.position(&node.name).distance(other.position(&node.name));
            assert!(gap < 1e-5, "{} in {clip}: {gap} m", node.name);
        }
    }

    pub fn skin(&self, position: Vec3, influence: &Influence) -> Vec3 {
        let skin = &MODEL.skins()[0];
        let moved_by = |joint: usize| {
            (self.model[skin.joints()[joint]] * skin.inverse_binds()[joint])
                .transform_point3(position)
        };
        let shares = influence.joints.into_iter().zip(influence.weights);
        shares.map(|(joint, weight)| moved_by(joint.into()) * weight).sum()
    }

    fn joint(&self, name: &str) -> Affine3A {
        self.model[MODEL.skeleton().find(name).expect(name)]
    }
}

/// Every vertex of the body, at rest.
pub fn vertices() -> impl Iterator<Item = (Vec3, &'static Influence)> + Clone {
    MODEL.meshes().iter().flat_map(|mesh| mesh.positions.iter().copied().zip(&mesh.influences))
}

//! `FullBodyIk` on the sample bodies.

mod accuracy;
mod motion;
mod posture;
mod settings;
mod world;

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use ik_world::glam::{Affine3A, Quat, Vec3, vec3};
use ik_world::*;

use crate::support::DT;

/// Three builds, with other proportions, bone axes and rest poses.
static BODIES: LazyLock<[Arc<Model>; 3]> = LazyLock::new(|| {
    [ik_samples::mannequin(), ik_samples::lanky(), ik_samples::stocky()].map(Arc::new)
});

const SIDES: [&str; 2] = ["Left", "Right"];
const LOW_LEVER: Vec3 = vec3(-0.25, 0.25, 0.55);

/// One character, addressed by the roles of its bones.
#[derive(Clone)]
struct Actor {
    model: Arc<Model>,
    character: Character,
    id: ConstraintId,
    animation: AnimationId,
    player: AnimationPlayer,
}

impl Actor {
    fn new(model: &Arc<Model>, ik: FullBodyIk) -> Self {
        Self::with_limits(model, ik, &[])
    }

    fn with_limits(model: &Arc<Model>, ik: FullBodyIk, limits: &[(String, RotationLimit)]) -> Self {
        let mut builder = Character::builder_for(model);
        let animation = builder.animate(model);
        let id = builder.add(&model.node_path(model.skeleton().parent_first()[0]), ik).unwrap();
        limits.iter().for_each(|(bone, limit)| _ = builder.add(bone, limit.clone()).unwrap());
        let mut character = builder.build();
        character.keep_solved_local();
        Self { model: model.clone(), character, id, animation, player: AnimationPlayer::new() }
    }

    /// The mannequin in a clip.
    fn playing(clip: &str, ik: FullBodyIk) -> Self {
        Self { player: AnimationPlayer::new().clip(clip), ..Self::new(&BODIES[0], ik) }
    }

    /// The mannequin in the first frame of its idle.
    fn standing(ik: FullBodyIk) -> Self {
        Self { player: AnimationPlayer::new().clip("Idle").speed(0.0), ..Self::new(&BODIES[0], ik) }
    }

    fn step_by(&mut self, dt: f32) {
        self.character.play(self.animation, &mut self.player, dt);
        Solver::new().solve([&mut self.character], &NoPhysics, dt);
    }

    fn solved(mut self) -> Self {
        self.step_by(DT);
        self
    }

    /// A copy in the pose that no constraint has touched.
    fn animated(&self) -> Self {
        let mut copy = self.clone();
        Solver::new().animate([&mut copy.character]);
        copy
    }

    fn settings(&mut self) -> &mut FullBodyIk {
        self.character.settings_mut(self.id).unwrap()
    }

    fn joint(&self, bone: &str) -> usize {
        self.model.find_node(bone).unwrap()
    }

    fn world(&self, bone: &str) -> Affine3A {
        self.character.world(self.joint(bone))
    }

    fn at(&self, bone: &str) -> Vec3 {
        self.world(bone).translation.into()
    }

    fn rotation(&self, bone: &str) -> Quat {
        self.world(bone).to_scale_rotation_translation().1
    }

    fn local(&self, bone: &str) -> Quat {
        self.character.solved_local()[self.joint(bone)].rotation
    }

    /// How far a bone is from where the animation has it.
    fn shift(&self, bone: &str) -> Vec3 {
        self.at(bone) - self.animated().at(bone)
    }

    fn pose(&self) -> Vec<Affine3A> {
        (0..self.model.skeleton().nodes().len()).map(|joint| self.character.world(joint)).collect()
    }

    /// The three joints of an arm or a leg.
    fn limb(&self, side: &str, bones: [&str; 3]) -> [Vec3; 3] {
        bones.map(|bone| self.at(&format!("{side}{bone}")))
    }

    #[track_caller]
    fn assert_feet_stay(&self) {
        let animated = self.animated();
        for foot in ["LeftFoot", "RightFoot"] {
            let (moved, turned) = (
                self.at(foot).distance(animated.at(foot)),
                degrees(self.rotation(foot), animated.rotation(foot)),
            );
            assert!(moved < 1e-3 && turned < 0.2, "{foot} moved by {moved} m and {turned}°");
        }
    }

    #[track_caller]
    fn assert_reaches(&self, bone: &str, target: Vec3) {
        let miss = self.at(bone).distance(target);
        assert!(miss < 1e-3, "{bone} misses {target} by {miss} m");
    }
}

fn effector(bone: &str, target: Vec3) -> Effector {
    Effector::new().bone(bone).target_position(target)
}

fn reaching(bone: &str, target: Vec3) -> FullBodyIk {
    FullBodyIk::new().effector(effector(bone, target))
}

fn degrees(a: Quat, b: Quat) -> f32 {
    let between = a.inverse() * b;
    2.0 * between.xyz().length().atan2(between.w.abs()).to_degrees()
}

/// The farthest that any bone is between two poses, in metres and in degrees.
fn gap(one: &[Affine3A], other: &[Affine3A]) -> (f32, f32) {
    let rotation = |matrix: &Affine3A| matrix.to_scale_rotation_translation().1;
    assert!(one.iter().chain(other).all(Affine3A::is_finite));
    one.iter().zip(other).fold((0.0, 0.0), |(metres, angle), (a, b)| {
        (
            metres.max(a.translation.distance(b.translation)),
            angle.max(degrees(rotation(a), rotation(b))),
        )
    })
}

/// A point in the box between two corners.
fn point_in(rng: &mut Rng, low: Vec3, high: Vec3) -> Vec3 {
    low + (high - low) * vec3(rng.f32(), rng.f32(), rng.f32())
}

//! One character, addressed by bone names.

use ik_core::glam::{Affine3A, Quat, Vec3};
use ik_core::{
    Character, CharacterBuilder, Constraint, ConstraintId, EntityId, Ground, Model, NoPhysics,
    Reach, Settings, Skeleton, Solver, Status, Transform, TwoBoneIk,
};

pub const DT: f32 = 1.0 / 60.0;
pub const PROP: EntityId = EntityId(1);

#[derive(Clone)]
pub struct Puppet {
    pub skeleton: Skeleton,
    pub character: Character,
    pub ids: Vec<ConstraintId>,
}

impl Puppet {
    pub fn new(skeleton: &Skeleton, bone: &str, constraint: impl Into<Constraint>) -> Self {
        Self::with_all(skeleton, [(bone, constraint.into())])
    }

    pub fn with_all<'a>(
        skeleton: &Skeleton,
        constraints: impl IntoIterator<Item = (&'a str, Constraint)>,
    ) -> Self {
        Self::built(Character::builder(skeleton), skeleton, constraints)
    }

    pub fn on_model<'a>(
        model: &Model,
        constraints: impl IntoIterator<Item = (&'a str, Constraint)>,
    ) -> Self {
        Self::built(Character::builder_for(model), model.skeleton(), constraints)
    }

    fn built<'a>(
        mut builder: CharacterBuilder,
        skeleton: &Skeleton,
        constraints: impl IntoIterator<Item = (&'a str, Constraint)>,
    ) -> Self {
        let add = |(bone, constraint)| builder.add(bone, constraint).unwrap();
        let ids = constraints.into_iter().map(add).collect();
        let mut character = builder.build();
        character.keep_solved_local();
        Self { skeleton: skeleton.clone(), character, ids }
    }

    pub fn placed(mut self, placement: Transform) -> Self {
        self.character.set_placement(placement);
        self
    }

    /// Sets the transform of the first outside entity.
    pub fn with_prop(mut self, placement: Transform) -> Self {
        self.character.outside_places_mut()[0] = placement.into();
        self
    }

    pub fn step_on(&mut self, ground: &dyn Ground, dt: f32) {
        Solver::new().solve([&mut self.character], ground, dt);
    }

    pub fn step(&mut self) {
        self.step_on(&NoPhysics, DT);
    }

    pub fn solved_on(mut self, ground: &dyn Ground) -> Self {
        self.step_on(ground, DT);
        self
    }

    pub fn solved(self) -> Self {
        self.solved_on(&NoPhysics)
    }

    /// A copy in the pose that no constraint has touched.
    pub fn animated(&self) -> Self {
        let mut copy = self.clone();
        Solver::new().animate([&mut copy.character]);
        copy
    }

    pub fn reach_for(&mut self, target: Vec3) {
        self.settings::<TwoBoneIk>().target_position = target;
        self.step();
    }

    /// The first constraint of that kind.
    pub fn settings<C: Settings>(&mut self) -> &mut C {
        let id = self.ids.iter().find(|&&id| self.character.settings::<C>(id).is_some());
        self.character.settings_mut(*id.unwrap()).unwrap()
    }

    /// The state of each constraint.
    pub fn saved(&self) -> Vec<Vec<u8>> {
        let mut saved = vec![Vec::new(); self.ids.len()];
        self.ids
            .iter()
            .zip(&mut saved)
            .for_each(|(&id, out)| self.character.save_constraint(id, out));
        saved
    }

    pub fn restore(&mut self, saved: &[Vec<u8>]) {
        for (&id, saved) in self.ids.iter().zip(saved) {
            self.character.restore_constraint(id, saved).unwrap();
        }
    }

    pub fn status(&self) -> Status {
        self.character.status(self.ids[0])
    }

    pub fn reach(&self) -> Reach {
        self.character.reach(self.ids[0]).expect("a report of the reach")
    }

    pub fn authored(&mut self, bone: &str) -> &mut Transform {
        let joint = self.joint(bone);
        &mut self.character.authored_mut()[joint]
    }

    pub fn local(&self, bone: &str) -> Transform {
        self.character.solved_local()[self.joint(bone)]
    }

    pub fn world(&self, bone: &str) -> Affine3A {
        self.character.world(self.joint(bone))
    }

    pub fn at(&self, bone: &str) -> Vec3 {
        self.world(bone).translation.into()
    }

    pub fn rotation(&self, bone: &str) -> Quat {
        self.world(bone).to_scale_rotation_translation().1
    }

    /// One of a bone's local directions, in world space.
    pub fn axis(&self, bone: &str, axis: Vec3) -> Vec3 {
        self.world(bone).transform_vector3(axis).normalize()
    }

    /// The elbow's offset from the line between the shoulder and the hand.
    pub fn elbow_side(&self) -> Vec3 {
        let shoulder = self.at("Shoulder");
        (self.at("Elbow") - shoulder).reject_from(self.at("Hand") - shoulder)
    }

    fn joint(&self, bone: &str) -> usize {
        self.skeleton.find(bone).unwrap()
    }
}

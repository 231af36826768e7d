//! `follow_ground`: an entity's origin is kept on the surface under it.

use glam::{Vec3, Vec3Swizzles};
use hecs::{Entity, View};
use ik_core::{Cast, Caster, Ground, Hit};
use ik_world::Transform;

use super::hierarchy::Hierarchy;

/// The highest ledge that is climbed, in metres. Anything higher is a wall or a roof.
const STEP_HEIGHT: f32 = 0.6;
/// The steepest slope that is climbed at any speed and frame rate, as rise over run.
const MAX_SLOPE: f32 = 2.0;
/// How far above and below the ground is looked for, in metres.
const SEARCH_RANGE: f32 = 1000.0;

pub(super) struct Grounded {
    pub entity: Entity,
    pub caster: Caster,
    /// How many of the entities above it follow the ground too. It goes after those.
    pub depth: usize,
    last_position: Option<Vec3>,
    /// What takes it to the ground, in its parent's space.
    lift: Option<Vec3>,
}

impl Grounded {
    pub fn new(entity: Entity) -> Self {
        Self { entity, caster: Caster::default(), depth: 0, last_position: None, lift: None }
    }

    /// Finds the ground under the entity. It reads the world only, so many can do this at once.
    pub fn probe(&mut self, hierarchy: &Hierarchy, ground: &dyn Ground) {
        self.lift = self.find_lift(hierarchy, ground);
    }

    /// Moves the entity straight up or down onto what it has found. With no ground, it keeps its height.
    pub fn settle(&mut self, transforms: &mut View<&mut Transform>) {
        if let Some((lift, transform)) = self.lift.take().zip(transforms.get_mut(self.entity)) {
            transform.translation += lift;
        }
    }

    fn find_lift(&mut self, hierarchy: &Hierarchy, ground: &dyn Ground) -> Option<Vec3> {
        let position = Vec3::from(hierarchy.authored_world(self.entity)?.translation);
        let last = self.last_position.replace(Some(position).filter(|it| it.is_finite())?);
        let travel = last.map_or(0.0, |last| last.xz().distance(position.xz()));
        let climb = (STEP_HEIGHT + travel * MAX_SLOPE).min(SEARCH_RANGE);
        let lift = Vec3::Y * (self.ground_height(ground, position, climb)? - position.y);
        let parent = hierarchy.parent(self.entity).and_then(|it| hierarchy.authored_world(it));
        // Under a parent with zero scale, no local position gives this world position.
        Some(parent.map_or(lift, |parent| parent.matrix3.inverse() * lift))
            .filter(|it| it.is_finite())
    }

    fn ground_height(&self, ground: &dyn Ground, position: Vec3, climb: f32) -> Option<f32> {
        let down_from = |height: f32| -> Option<Hit> {
            let ray = Cast::ray(position.with_y(height), Vec3::NEG_Y, SEARCH_RANGE + climb);
            let mut hits = [None];
            ground.cast(&self.caster, &[ray], &mut hits);
            hits[0]
        };
        let hit = down_from(position.y + climb).or_else(|| {
            // The entity is under the ground. A ray from far above is imprecise, so a short one
            // refines it.
            down_from(down_from(position.y + SEARCH_RANGE)?.point.y + STEP_HEIGHT)
        });
        hit.map(|hit| hit.point.y)
    }
}

//! `follow_ground`: an entity's origin is kept on the surface under it.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use hecs::{Entity, World};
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
    last_position: Option<Vec3>,
}

impl Grounded {
    pub fn new(entity: Entity) -> Self {
        Self { entity, caster: Caster::default(), last_position: None }
    }

    /// Moves the entity straight up or down. With no ground there, it keeps its height.
    pub fn settle(&mut self, world: &mut World, ground: &dyn Ground) {
        let Some((position, parent)) = self.locate(world) else { return };
        let travel = self.last_position.map_or(0.0, |last| last.xz().distance(position.xz()));
        self.last_position = Some(position);
        let climb = (STEP_HEIGHT + travel * MAX_SLOPE).min(SEARCH_RANGE);
        let Some(height) = self.ground_height(ground, position, climb) else { return };
        if let Ok(transform) = world.query_one_mut::<&mut Transform>(self.entity) {
            let lift = parent.matrix3.inverse() * (Vec3::Y * (height - position.y));
            // Under a parent with zero scale, no local position gives this world position.
            if lift.is_finite() {
                transform.translation += lift;
            }
        }
    }

    /// The entity's position and its parent's transform, in the world.
    fn locate(&self, world: &World) -> Option<(Vec3, Affine3A)> {
        let hierarchy = Hierarchy::of(world);
        let position = Vec3::from(hierarchy.authored_world(self.entity)?.translation);
        let parent =
            hierarchy.parent(self.entity).and_then(|parent| hierarchy.authored_world(parent));
        position.is_finite().then(|| (position, parent.unwrap_or_default()))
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

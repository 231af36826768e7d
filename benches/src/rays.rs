//! Two foot rays per character for a crowd on a heightfield. Each character has its own capsule.

use std::hint::black_box;
use std::sync::Arc;

use glam::Vec3;
use ik_core::{Cast, Caster, Ground};
use ik_physics_rapier::rapier3d::prelude::*;
use ik_physics_rapier::{RapierGround, physics_handles};

use crate::terrain::{height, hills};
use crate::workload::{self, CHARACTERS, Work};

pub struct Heightfield {
    physics: PhysicsWorld,
    /// Each character's capsule, caster and rays.
    walkers: Vec<(ColliderHandle, Caster, [Cast; 2])>,
}

impl Heightfield {
    pub fn new() -> Self {
        let mut physics = hills();
        let walker = |index: usize| {
            let member = workload::member(index);
            let position = member.root.translation
                + Vec3::new(member.phase - 31.0, 0.0, -31.0 - member.phase * 0.7);
            let position = position.with_y(height(position.x, position.z));
            let body =
                RigidBodyBuilder::kinematic_position_based().translation(position + Vec3::Y * 0.95);
            let (_, capsule) = physics.insert(body, ColliderBuilder::capsule_y(0.6, 0.3));
            let mut caster = Caster::default();
            caster.own = physics_handles([], [capsule]);
            let ray = |side: f32| {
                let ankle = position
                    + member.root.rotation
                        * Vec3::new(0.1 * side, 0.09, (member.phase - 0.5) * 0.6 * side);
                Cast::ray(ankle + Vec3::Y * 0.5, Vec3::NEG_Y, 1.1)
            };
            (capsule, caster, [ray(1.0), ray(-1.0)])
        };
        let walkers = (0..CHARACTERS).map(walker).collect();
        physics.step();
        Self { physics, walkers }
    }

    /// Casts every ray, and calls `on_hit` with each hit's distance and normal.
    fn cast(&self, is_plain: bool, mut on_hit: impl FnMut(Option<(f32, Vec3)>)) {
        let ground: &dyn Ground = &RapierGround::new(&self.physics);
        for (capsule, caster, casts) in &self.walkers {
            if is_plain {
                let queries = self
                    .physics
                    .query_pipeline_with_filter(QueryFilter::new().exclude_collider(*capsule));
                for cast in casts {
                    let hit = queries.cast_ray_and_get_normal(
                        &Ray::new(cast.origin, cast.direction),
                        cast.length,
                        true,
                    );
                    on_hit(hit.map(|(_, hit)| (hit.time_of_impact, hit.normal)));
                }
            } else {
                let mut hits = [None; 2];
                ground.cast(caster, casts, &mut hits);
                hits.into_iter().for_each(|hit| on_hit(hit.map(|hit| (hit.distance, hit.normal))));
            }
        }
    }

    /// Whether our rays hit the ground under every foot, at the same distance as rapier's. Rapier's
    /// own ray can pass between two cells, so it may miss a few.
    pub fn agrees_with_rapier(&self) -> bool {
        let [ours, plain] = [false, true].map(|is_plain| {
            let mut distances = Vec::new();
            self.cast(is_plain, |hit| distances.push(hit.map_or(f32::NAN, |hit| hit.0)));
            distances
        });
        let is_alike = |(ours, plain): (&f32, &f32)| plain.is_nan() || (ours - plain).abs() < 1e-4;
        ours.iter().all(|distance| distance.is_finite())
            && plain.iter().filter(|distance| distance.is_nan()).count() <= plain.len() / 500
            && ours.iter().zip(&plain).all(is_alike)
    }
}

pub struct Rays {
    pub field: Arc<Heightfield>,
    /// Whether to use rapier's own `cast_ray_and_get_normal`.
    pub is_plain: bool,
}

impl Work for Rays {
    fn step(&mut self) {
        self.field.cast(self.is_plain, |hit| _ = black_box(hit));
    }
}

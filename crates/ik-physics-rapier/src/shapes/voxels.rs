//! Casts on voxels, as boxes whose shared faces cannot be hit.

use ik_core::Hit;
use rapier3d::math::Pose;
use rapier3d::parry::shape::{Cuboid, Voxels};

use super::cast_posed;
use crate::sweep::{Sweep, nearer};

pub(super) fn cast(voxels: &Voxels, sweep: &Sweep) -> Option<Hit> {
    let cube = Cuboid::new(voxels.voxel_size() / 2.0);
    let extent = voxels.local_aabb();
    let max_segment = voxels.voxel_size().min_element().max(sweep.radius);
    sweep.traverse_grid(&extent, max_segment, |bounds| {
        voxels
            .voxels_intersecting_local_aabb(&bounds.intersection(&extent)?)
            .filter(|voxel| !voxel.state.is_empty())
            .filter_map(|voxel| {
                cast_posed(&cube, &Pose::from_translation(voxel.center), sweep)
                    .filter(|hit| is_exposed(voxels, hit))
            })
            .reduce(nearer)
    })
}

fn is_exposed(voxels: &Voxels, hit: &Hit) -> bool {
    let outside = hit.point + hit.normal * voxels.voxel_size() / 2.0;
    voxels.voxel_state(voxels.voxel_at_point(outside)).is_none_or(|state| state.is_empty())
}

//! The body: an artist's mannequin, with pale shells over dark ball joints and a bright visor.

mod limbs;
mod trunk;

use ik_core::Mesh;

use super::skeleton::{HIPS, Joint};
use crate::loft::{Anchor, Loft, Ring, smooth_normals};
use crate::side::Side;
use crate::trig::{cos, sin};

const IVORY: [f32; 4] = [0.8, 0.72, 0.6, 1.0];
const SLATE: [f32; 4] = [0.05, 0.065, 0.09, 1.0];
const ORANGE: [f32; 4] = [0.95, 0.25, 0.03, 1.0];

/// One mesh for each colour.
pub fn meshes(skin: usize) -> [Mesh; 3] {
    [
        mesh(skin, IVORY, &trunk::shells(), &limbs::shells()),
        mesh(skin, SLATE, &trunk::joints(), &limbs::joints()),
        mesh(skin, ORANGE, &[trunk::visor()], &[]),
    ]
}

fn mesh(skin: usize, color: [f32; 4], single: &[Loft], paired: &[Loft]) -> Mesh {
    let mut mesh = Mesh::new(HIPS.index(), Vec::new(), Vec::new());
    mesh.skin = Some(skin);
    mesh.color = color;
    for part in single.iter().chain(paired) {
        part.add_to(&mut mesh, Side::Left);
    }
    for part in paired {
        part.add_to(&mut mesh, Side::Right);
    }
    mesh.normals = smooth_normals(&mesh);
    mesh
}

impl From<Joint> for Anchor {
    fn from(joint: Joint) -> Self {
        Self { rest: joint.rest(), indices: Side::BOTH.map(|side| side.joint(joint).index()) }
    }
}

impl Loft {
    /// A part along the bone from `joint` to the next one.
    fn bone(joint: Joint, sides: u32, rings: &[Ring]) -> Self {
        Self::new(joint, joint.along(1).offset(), sides, rings)
    }

    /// A sphere round `joint`.
    fn ball(joint: Joint, sides: u32, radius: f32) -> Self {
        let bands = sides / 2;
        let ring = |band| {
            let latitude = 180.0 * band as f32 / bands as f32;
            let girth = radius * sin(latitude);
            [-radius * cos(latitude), 0.0, girth, girth]
        };
        Self::bone(joint, sides, &(0..=bands).map(ring).collect::<Vec<_>>())
    }
}

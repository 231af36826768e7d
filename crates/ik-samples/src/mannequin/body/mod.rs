//! The body: an artist's mannequin, with pale shells over dark ball joints and a bright visor.

mod limbs;
mod loft;
mod trunk;

use glam::Vec3;
use ik_core::Mesh;
use loft::Loft;

use super::skeleton::{HIPS, Side};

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

/// Nearer faces count for more, which keeps shading even where rings are unevenly spaced.
fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        for corners in [[a, b, c], [b, c, a], [c, a, b]] {
            let [here, next, previous] = corners.map(|vertex| mesh.positions[vertex as usize]);
            let (out, back) = (next - here, previous - here);
            sums[corners[0] as usize] +=
                out.cross(back) / (out.length_squared() * back.length_squared());
        }
    }
    sums.into_iter().map(Vec3::normalize).collect()
}

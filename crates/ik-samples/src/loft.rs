//! Lofts: closed, smooth surfaces stretched over a row of elliptical rings.

use glam::{Mat3, Vec3, vec3};
use ik_core::{Influence, Mesh};

use crate::curve::smoothstep;
use crate::side::Side;
use crate::trig::{cos, sin};

/// A cross-section, in metres: its distance along the axis, the offset of its centre to the front,
/// half its width and half its depth. The first and last rings of a loft have zero size, which
/// closes it.
pub type Ring = [f32; 4];

/// A joint that carries a part.
#[derive(Clone, Copy)]
pub struct Anchor {
    /// The rest position in model space, on the left side.
    pub rest: Vec3,
    /// The skin indices of the left and the right joint. They are equal for a joint of the trunk.
    pub indices: [usize; 2],
}

/// One part of a body, on the trunk or the left side.
pub struct Loft {
    origin: Vec3,
    /// The columns point across the loft, along it and to its front.
    axes: Mat3,
    rings: Vec<Ring>,
    sides: u32,
    boxiness: f32,
    /// Each joint, and the distance along the axis at which it has all the weight.
    joints: Vec<(Anchor, f32)>,
}

impl Loft {
    /// A part that starts at `joint` and moves with it. Its front is +Z, or +Y if it lies along Z.
    pub fn new(joint: impl Into<Anchor>, along: Vec3, sides: u32, rings: &[Ring]) -> Self {
        let joint = joint.into();
        let along = along.normalize();
        let across = along.cross(Vec3::Z).normalize_or(Vec3::NEG_X);
        Self {
            origin: joint.rest,
            axes: Mat3::from_cols(across, along, across.cross(along)),
            rings: rings.to_vec(),
            sides,
            boxiness: 0.0,
            joints: vec![(joint, 0.0)],
        }
    }

    /// Measures the rings from `origin`, in model space.
    pub fn starting_at(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// Fills out the rings' corners: 0 is an ellipse, and 1 nearly a rectangle.
    pub fn boxy(self, boxiness: f32) -> Self {
        Self { boxiness, ..self }
    }

    /// Skins the part to several joints. Each has all the weight at its distance along the axis,
    /// with blends between.
    pub fn skinned_to(self, joints: &[(impl Into<Anchor> + Copy, f32)]) -> Self {
        Self { joints: joints.iter().map(|&(joint, at)| (joint.into(), at)).collect(), ..self }
    }

    /// Appends the vertices and triangles. Compute the normals once the mesh is complete.
    pub fn add_to(&self, mesh: &mut Mesh, side: Side) {
        let first = mesh.positions.len() as u32;
        let last_ring = self.rings.len() - 1;
        for (index, &ring) in self.rings.iter().enumerate() {
            let corners = if index == 0 || index == last_ring { 1 } else { self.sides };
            for corner in 0..corners {
                mesh.positions.push(side.point(self.point(ring, corner)));
                mesh.influences.push(self.influence(ring[0], side));
            }
        }

        let vertex = |ring: usize, corner: u32| match ring {
            0 => first,
            _ if ring == last_ring => mesh.positions.len() as u32 - 1,
            _ => first + 1 + (ring as u32 - 1) * self.sides + corner % self.sides,
        };
        for ring in 0..last_ring {
            for corner in 0..self.sides {
                let [a, b] = [corner, corner + 1].map(|corner| vertex(ring, corner));
                let [d, c] = [corner, corner + 1].map(|corner| vertex(ring + 1, corner));
                // At either end of the loft, one of the quad's two triangles has no area.
                let halves = [(a != b).then_some([a, b, c]), (c != d).then_some([a, c, d])];
                mesh.triangles.extend(halves.into_iter().flatten().map(|[a, b, c]| match side {
                    Side::Left => [a, b, c],
                    Side::Right => [a, c, b],
                }));
            }
        }
    }

    /// The ring and the corner that each triangle starts from, in the order that they are added.
    pub fn faces(&self) -> impl Iterator<Item = (usize, u32)> {
        let last = self.rings.len() - 2;
        (0..=last).flat_map(move |ring| {
            let halves = if ring == 0 || ring == last { 1 } else { 2 };
            (0..self.sides * halves).map(move |half| (ring, half / halves))
        })
    }

    fn point(&self, [along, front, width, depth]: Ring, corner: u32) -> Vec3 {
        let angle = 360.0 * corner as f32 / self.sides as f32;
        let (x, z) = (sin(angle), cos(angle));
        let swell = 1.0 + self.boxiness * (x * z) * (x * z);
        let point =
            self.origin + self.axes * vec3(x * swell * width, along, front + z * swell * depth);
        // Clamp to the floor, which makes the soles flat.
        point.with_y(point.y.max(0.0))
    }

    fn influence(&self, along: f32, side: Side) -> Influence {
        let next = self.joints.partition_point(|&(_, at)| at <= along);
        let index = |joint: Anchor| joint.indices[side as usize] as u16;
        let (from, start) = self.joints[next.saturating_sub(1)];
        match self.joints.get(next) {
            Some(&(to, end)) if along > start => {
                let weight = smoothstep((along - start) / (end - start));
                let weights = [1.0 - weight, weight, 0.0, 0.0];
                Influence { joints: [index(from), index(to), 0, 0], weights }
            }
            _ => Influence { joints: [index(from), 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] },
        }
    }
}

/// Vertex normals in which faces with shorter edges weigh more. That keeps shading even where rings
/// are unevenly spaced.
pub fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        for corners in [[a, b, c], [b, c, a], [c, a, b]] {
            let [here, next, previous] = corners.map(|vertex| mesh.positions[vertex as usize]);
            let out = next - here;
            let back = previous - here;
            sums[corners[0] as usize] +=
                out.cross(back) / (out.length_squared() * back.length_squared());
        }
    }
    sums.into_iter().map(Vec3::normalize).collect()
}

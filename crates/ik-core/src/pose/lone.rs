//! The pose of a lone character, with its joints in the lanes that a crowd gives to characters.
//!
//! Each result has the bits that it has in a crowd.

use glam::{Affine3, Vec4};

use super::{Edge, Pose, Quad};
use crate::math::{Affine, Lane, Lanewise, Local, MAX_LANES, Mat3, Quat, Vec3, each};

/// The tables of a pose with one lane, whose rows are then plain arrays.
pub(super) struct LonePose<'a> {
    translations: &'a [[f32; 3]],
    rotations: &'a mut [Quad],
    scales: &'a [[f32; 3]],
    transforms: &'a mut [[f32; 12]],
}

impl<F: Lane> Pose<'_, F> {
    #[inline(always)]
    pub(super) fn as_lone(&mut self) -> Option<LonePose<'_>> {
        Some(LonePose {
            translations: self.translations.as_floats()?.as_chunks().0,
            rotations: self.rotations.as_floats()?.as_chunks_mut().0,
            scales: self.scales.as_floats()?.as_chunks().0,
            transforms: self.transforms.as_floats()?.as_chunks_mut().0,
        })
    }
}

impl LonePose<'_> {
    #[inline(always)]
    pub fn sanitize<F: Lane>(self, lanes: F) {
        lanes.outline(
            #[inline(always)]
            || {
                for rows in self.rotations.chunks_mut(F::WIDTH) {
                    let rotations = Quat::from_quads(lanes, |lane| rows[lane.min(rows.len() - 1)]);
                    let units = rotations.sanitize().to_quads();
                    match rows.first_chunk_mut() {
                        Some(whole) => *whole = units,
                        None => rows.copy_from_slice(&units[..rows.len()]),
                    }
                }
            },
        );
    }

    /// Local matrices are made eight at a time, and each product a column at a time.
    #[inline(always)]
    pub fn propagate<F: Lane>(self, lanes: F, edges: &[Edge]) {
        lanes.outline(
            #[inline(always)]
            || {
                let (base, mut last) = (self.rotations.len(), None);
                for edges in edges.chunks(F::WIDTH) {
                    let axes = self.local_axes(lanes, edges);
                    for (lane, &Edge { joint, parent }) in edges.iter().enumerate().take(MAX_LANES)
                    {
                        let parent = parent.unwrap_or(base);
                        // Loading what has only just been stored would stall.
                        let [x, y, z, position] = match last {
                            Some((last, columns)) if last == parent => columns,
                            _ => columns_of(&self.transforms[parent]),
                        };
                        let turn = |v: &[f32]| x * v[0] + y * v[1] + z * v[2];
                        let moved = turn(&self.translations[joint]) + position;
                        let columns = [
                            turn(&axes[0][lane]),
                            turn(&axes[1][lane]),
                            turn(&axes[2][lane]),
                            moved,
                        ];
                        write_columns(columns, &mut self.transforms[joint]);
                        last = Some((joint, columns));
                    }
                }
            },
        );
    }

    /// The three axes of each joint's local transform.
    #[inline(always)]
    fn local_axes<F: Lane>(&self, lanes: F, edges: &[Edge]) -> [[Quad; MAX_LANES]; 3] {
        let joint = |lane: usize| edges[lane.min(edges.len() - 1)].joint;
        let rotation = Quat::from_quads(lanes, |lane| self.rotations[joint(lane)]);
        let [a, b, c, _] = lanes.load_quads(|lane| {
            let [x, y, z] = self.scales[joint(lane)];
            [x, y, z, 0.0]
        });
        let scale = Vec3::new(a, b, c);
        let local = Local { translation: scale, rotation, scale };
        let Mat3 { x, y, z } = local.axes();
        each!([x, y, z], |axis| F::store_quads([axis.x, axis.y, axis.z, axis.z]))
    }
}

/// The fourth float of each is only padding.
#[inline(always)]
fn columns_of(matrix: &[f32; 12]) -> [Vec4; 4] {
    let [.., x, y, z] = *matrix;
    let column = |first: usize| Vec4::from_slice(&matrix[first..]);
    [column(0), column(3), column(6), Vec4::new(x, y, z, z)]
}

#[inline(always)]
fn write_columns([x, y, z, position]: [Vec4; 4], matrix: &mut [f32; 12]) {
    x.write_to_slice(&mut matrix[0..]);
    y.write_to_slice(&mut matrix[3..]);
    z.write_to_slice(&mut matrix[6..]);
    position.truncate().write_to_slice(&mut matrix[9..]);
}

impl<F: Lane> Pose<'_, F> {
    /// Fills each row with these joints of a lone character.
    #[inline(always)]
    pub fn gather_from<L: Lane>(&mut self, lone: &Pose<L>, joints: &[[usize; MAX_LANES]]) {
        let lanes = self.lanes;
        self.origin = Vec3::broadcast(lanes, &lone.origin.lane(0));
        self.transforms.set(self.joints, Affine::broadcast(lanes, &lone.lane_transform(None, 0)));
        for (row, joints) in joints.iter().enumerate() {
            self.translations.gather_row(row, &lone.translations, joints);
            self.rotations.gather_row(row, &lone.rotations, joints);
            self.scales.gather_row(row, &lone.scales, joints);
            self.transforms.gather_row(row, &lone.transforms, joints);
        }
    }

    /// Stores the first lane's world matrices, from joint `first` on.
    #[inline(always)]
    pub(super) fn store_lone_world(&self, first: usize, out: &mut [Affine3]) {
        let origin = self.origin.lane(0);
        for (joint, out) in (first..self.joints).zip(out) {
            let Affine { axes, position } = self.lane_transform(Some(joint), 0);
            Lanewise::<f32>::write(axes, AsMut::<[f32; 9]>::as_mut(&mut out.matrix3));
            out.translation = (position + origin).into();
        }
    }
}

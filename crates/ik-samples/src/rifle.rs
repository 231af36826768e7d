//! A rifle of boxes, made to fit the mannequin's hands.

use glam::{Mat3, Quat, Vec3, vec3};
use ik_core::{Mesh, Model, ModelError, Node, Skeleton, Transform};

use crate::trig::{pitch, roll, yaw};

/// How far the rifle's middle plane lies to the left of the right wrist.
const MIDDLE: f32 = 0.03;
const BORE: f32 = 0.095;
const SIGHT_LINE: f32 = 0.165;
/// Where the left wrist goes.
pub(crate) const GRIP: Vec3 = vec3(0.075, 0.04, 0.235);

/// The left hand's axes on the grip: palm up, with the fingers forward and to the right.
pub(crate) fn grip_axes() -> Mat3 {
    yaw(48.0) * roll(172.0)
}

/// A box: its centre relative to the middle plane, its size, and its pitch in degrees.
type Block = ([f32; 3], [f32; 3], f32);

const STEEL: &[Block] = &[
    ([0.0, 0.085, 0.09], [0.036, 0.06, 0.26], 0.0),
    ([0.0, BORE, 0.52], [0.016, 0.016, 0.2], 0.0),
    ([0.0, BORE, 0.62], [0.024, 0.024, 0.04], 0.0),
    ([0.0, 0.12, 0.19], [0.018, 0.01, 0.44], 0.0),
    ([0.0, 0.0, 0.185], [0.022, 0.13, 0.05], -12.0),
    ([0.0, BORE, -0.08], [0.026, 0.026, 0.1], 0.0),
    // The sight: a foot, a frame to look through, and a post whose tip is on its line.
    ([0.0, 0.137, 0.05], [0.016, 0.026, 0.02], 0.0),
    ([0.0, SIGHT_LINE - 0.015, 0.05], [0.035, 0.003, 0.012], 0.0),
    ([0.0, SIGHT_LINE + 0.015, 0.05], [0.035, 0.003, 0.012], 0.0),
    ([0.016, SIGHT_LINE, 0.05], [0.003, 0.03, 0.012], 0.0),
    ([-0.016, SIGHT_LINE, 0.05], [0.003, 0.03, 0.012], 0.0),
    ([0.0, SIGHT_LINE - 0.025, 0.4], [0.004, 0.04, 0.006], 0.0),
];
const FURNITURE: &[Block] = &[
    ([0.0, 0.005, 0.075], [0.028, 0.115, 0.04], 15.0),
    ([0.0, 0.093, 0.32], [0.044, 0.046, 0.2], 0.0),
    ([0.0, 0.07, -0.15], [0.032, 0.09, 0.08], 0.0),
];
const BEAD: &[Block] = &[([0.0, SIGHT_LINE - 0.0025, 0.4], [0.005, 0.005, 0.006], 0.0)];

/// Builds a rifle 0.83 m long that points along +Z, with the nodes `Sight`, `Grip` and `Muzzle`.
///
/// Its origin is the right wrist. Attach it to the mannequin's `RightHand`, rotated by the Euler
/// degrees (0, −90, −90), and play `RifleHold`.
pub fn rifle() -> Model {
    build().expect("the rifle is made of constants, and they are valid")
}

fn build() -> Result<Model, ModelError> {
    let grip = Transform::at(GRIP).with_rotation(Quat::from_mat3(&grip_axes()));
    let mut model = Model::new(Skeleton::new(vec![
        Node::new("Rifle", None, Transform::IDENTITY),
        Node::new("Sight", Some(0), Transform::at(vec3(MIDDLE, SIGHT_LINE, 0.05))),
        Node::new("Grip", Some(0), grip),
        Node::new("Muzzle", Some(0), Transform::at(vec3(MIDDLE, BORE, 0.64))),
    ])?);
    let paints = [[0.07, 0.075, 0.085, 1.0], [0.36, 0.26, 0.14, 1.0], [1.0, 0.15, 0.05, 1.0]];
    for (blocks, color) in [STEEL, FURNITURE, BEAD].into_iter().zip(paints) {
        let mut mesh = Mesh::new(0, Vec::new(), Vec::new());
        mesh.color = color;
        blocks.iter().for_each(|block| add_block(block, &mut mesh));
        model.add_mesh(mesh)?;
    }
    Ok(model)
}

fn add_block(&(centre, size, degrees): &Block, mesh: &mut Mesh) {
    let centre = Vec3::from(centre) + Vec3::X * MIDDLE;
    let half = Vec3::from(size) / 2.0;
    let tilt = pitch(degrees);
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let out = Vec3::AXES[axis] * side;
        let across = Vec3::AXES[(axis + 1) % 3];
        let up = out.cross(across);
        let first = mesh.positions.len() as u32;
        let corners = [-across - up, across - up, across + up, up - across];
        mesh.positions.extend(corners.map(|corner| centre + tilt * ((out + corner) * half)));
        mesh.normals.extend([tilt * out; 4]);
        mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
}

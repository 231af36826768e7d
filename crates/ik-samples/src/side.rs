use glam::{Mat3, Vec3};

/// A side of the body. Its methods mirror what was authored for the left to this side, and back.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn point(self, left: Vec3) -> Vec3 {
        if self == Self::Right { left.with_x(-left.x) } else { left }
    }

    pub fn rotation(self, left: Mat3) -> Mat3 {
        let mirror = Mat3::from_diagonal(self.point(Vec3::ONE));
        mirror * left * mirror
    }
}

use glam::{Vec2, Vec3, Vec3Swizzles};
use ik_core::Mover;
use ik_nav::NavMesh;

#[derive(Default)]
pub struct Level {
    pub triangles: Vec<[Vec3; 3]>,
    /// On the map.
    walls: Vec<(Vec2, Vec2)>,
}

impl Level {
    /// A square at height 0, around the origin.
    pub fn floor(side: f32) -> Self {
        let half = side / 2.0;
        Self::default().block([-half, -1.0, -half], [half, 0.0, half])
    }

    pub fn block(mut self, min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let (min, max) = (min.into(), max.into());
        let [x, y, z] = Vec3::AXES.map(|axis| axis * (max - min));
        for (u, v) in [(y, x), (z, y), (x, z)] {
            self = self.quad(min, u, v).quad(max, -v, -u);
        }
        self
    }

    /// It faces along `u × v`.
    pub fn quad(mut self, corner: Vec3, u: Vec3, v: Vec3) -> Self {
        let far = corner + u + v;
        self.triangles.extend([[corner, corner + u, far], [corner, far, corner + v]]);
        self
    }

    pub fn wall(mut self, min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        let (min, max) = (min.into(), max.into());
        self.walls.push((min, max));
        self.block([min.x, 0.0, min.y], [max.x, 1.5, max.y])
    }

    /// The distance to the nearest wall.
    pub fn clearance(&self, at: Vec3) -> f32 {
        let gaps = self.walls.iter().map(|&(min, max)| at.xz().distance(at.xz().clamp(min, max)));
        gaps.fold(f32::INFINITY, f32::min)
    }

    pub fn bake(&self, mover: &Mover) -> NavMesh {
        NavMesh::bake(&self.triangles, mover, None).unwrap()
    }
}

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use ik_core::Mover;
use ik_nav::NavMesh;

#[derive(Default)]
pub struct Level {
    pub triangles: Vec<[Vec3; 3]>,
    /// Each is a box in the XZ plane, with the transform into its local space.
    walls: Vec<(Affine3A, Vec2, Vec2)>,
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

    /// Adds a quad that faces along `u × v`.
    pub fn quad(mut self, corner: Vec3, u: Vec3, v: Vec3) -> Self {
        let far = corner + u + v;
        self.triangles.extend([[corner, corner + u, far], [corner, far, corner + v]]);
        self
    }

    pub fn wall(mut self, min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        let (min, max) = (min.into(), max.into());
        self.walls.push((Affine3A::IDENTITY, min, max));
        self.block([min.x, 0.0, min.y], [max.x, 1.5, max.y])
    }

    pub fn placed(&self, placement: Affine3A) -> Self {
        let triangles = self.triangles.iter().map(|it| it.map(|at| placement.transform_point3(at)));
        let walls =
            self.walls.iter().map(|&(frame, min, max)| (frame * placement.inverse(), min, max));
        Self { triangles: triangles.collect(), walls: walls.collect() }
    }

    pub fn with(mut self, other: Self) -> Self {
        self.triangles.extend(other.triangles);
        self.walls.extend(other.walls);
        self
    }

    /// The distance to the nearest wall.
    pub fn clearance(&self, at: Vec3) -> f32 {
        let gaps = self.walls.iter().map(|&(frame, min, max)| {
            let at = frame.transform_point3(at).xz();
            at.distance(at.clamp(min, max))
        });
        gaps.fold(f32::INFINITY, f32::min)
    }

    pub fn bake(&self, mover: &Mover) -> NavMesh {
        NavMesh::bake(&self.triangles, mover, None).unwrap()
    }
}

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn placement(degrees: f32, offset: Vec3) -> Affine3A {
    Affine3A::from_translation(offset) * Affine3A::from_rotation_y(degrees.to_radians())
}

/// The four right angles at round coordinates, and then any angle anywhere.
pub fn placements(count: u64) -> impl Iterator<Item = Affine3A> {
    (0..count).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let offset = Vec3::from_array([(); 3].map(|_| random.f32() * 200.0 - 100.0));
        match seed {
            0..4 => placement(90.0 * seed as f32, Vec3::ZERO),
            _ => placement(random.f32() * 360.0, offset),
        }
    })
}

/// The length of a path in the XZ plane.
pub fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum()
}

/// Points of a path, at most 2 cm apart.
pub fn along(path: &[Vec3]) -> impl Iterator<Item = Vec3> {
    path.windows(2).flat_map(|leg| {
        let count = (length(leg) / 0.02) as u32 + 1;
        (0..=count).map(move |index| leg[0].lerp(leg[1], index as f32 / count as f32))
    })
}

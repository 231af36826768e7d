//! Writes ASCII FBX files for the tests to read.

use std::fmt::{Display, Write};

use glam::{Affine3A, Mat4, Vec3};
use ik_core::Model;

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
/// The id of the scene's root.
pub const ROOT: usize = 0;

/// A file in centimetres with +Y up, unless its settings say otherwise.
#[derive(Default)]
pub struct File {
    pub settings: Vec<(&'static str, i32)>,
    objects: Vec<String>,
    connections: String,
}

impl File {
    /// `Hips` at 100 cm, and `Knee` 40 cm below it.
    pub fn leg() -> (Self, [usize; 2]) {
        let mut file = Self::default();
        let hips = file.node("Hips", ROOT, &[("Lcl Translation", "0,100,0")]);
        let knee = file.node("Knee", hips, &[("Lcl Translation", "0,-40,0")]);
        (file, [hips, knee])
    }

    /// Adds an object that belongs to `owner`, and returns its id.
    pub fn object(
        &mut self,
        class: &str,
        name: &str,
        kind: &str,
        owner: usize,
        body: &str,
    ) -> usize {
        let id = self.objects.len() + 1;
        self.objects.push(format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n"));
        self.connect(id, owner);
        id
    }

    pub fn connect(&mut self, id: usize, owner: usize) {
        writeln!(self.connections, "C: \"OO\",{id},{owner}").unwrap();
    }

    pub fn connect_to_property(&mut self, id: usize, owner: usize, property: &str) {
        writeln!(self.connections, "C: \"OP\",{id},{owner},\"{property}\"").unwrap();
    }

    pub fn node(&mut self, name: &str, parent: usize, values: &[(&str, &str)]) -> usize {
        // Children inherit scale as they do in glTF, unless `values` says otherwise.
        let inherits = values.iter().all(|(name, _)| *name != "InheritType");
        let values = values.iter().copied().chain(inherits.then_some(("InheritType", "1")));
        self.object("Model", name, "Null", parent, &properties(values))
    }

    /// Gives a node a square of 100 by 100 that faces +Z, and returns the geometry's id.
    pub fn square(&mut self, node: usize) -> usize {
        let corners = array("Vertices", &[0, 0, 0, 100, 0, 0, 100, 100, 0, 0, 100, 0]);
        let body = corners + &array("PolygonVertexIndex", &[0, 1, 2, -4]);
        self.object("Geometry", "", "Mesh", node, &body)
    }

    /// Binds vertices to a bone that stood at `bind`, while the mesh stood at the origin.
    pub fn cluster(&mut self, skin: usize, bone: usize, bind: Affine3A, weights: &[(u32, f32)]) {
        let (vertices, weights): (Vec<_>, Vec<_>) = weights.iter().copied().unzip();
        let body = array("Indexes", &vertices)
            + &array("Weights", &weights)
            + &array("Transform", &Mat4::from(bind.inverse()).to_cols_array())
            + &array("TransformLink", &Mat4::from(bind).to_cols_array());
        let cluster = self.object("Deformer", "", "Cluster", skin, &body);
        self.connect(bone, cluster);
    }

    /// Adds a take of that range in seconds, and returns its layer.
    pub fn take(&mut self, name: &str, [start, stop]: [f64; 2]) -> usize {
        let range = properties([("LocalStart", ticks(start)), ("LocalStop", ticks(stop))]);
        let take = self.object("AnimationStack", name, "", ROOT, &range);
        self.object("AnimationLayer", "", "", take, "")
    }

    /// Adds linear keys of times and values to one axis of a property.
    pub fn keys(
        &mut self,
        layer: usize,
        node: usize,
        property: &str,
        axis: char,
        keys: &[(f64, f32)],
    ) {
        let (times, values): (Vec<_>, Vec<_>) =
            keys.iter().map(|&(time, value)| (ticks(time), value)).unzip();
        let body = array("KeyTime", &times)
            + &array("KeyValueFloat", &values)
            + &array("KeyAttrFlags", &[4])
            + &array("KeyAttrDataFloat", &[0; 4])
            + &array("KeyAttrRefCount", &[keys.len()]);
        let curves = self.object("AnimationCurveNode", "", "", layer, "");
        let curve = self.object("AnimationCurve", "", "", ROOT, &body);
        self.connect_to_property(curves, node, property);
        self.connect_to_property(curve, curves, &format!("d|{axis}"));
    }

    pub fn text(&self) -> String {
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
            properties(self.settings.iter().copied()),
            self.objects.concat(),
            self.connections,
        )
    }

    #[track_caller]
    pub fn model(&self) -> Model {
        let import = ik_fbx::from_slice(self.text().as_bytes()).unwrap();
        assert_eq!(import.warnings, []);
        import.model
    }
}

pub fn properties<'a>(values: impl IntoIterator<Item = (&'a str, impl Display)>) -> String {
    let lines =
        values.into_iter().map(|(name, value)| format!("P: \"{name}\",\"\",\"\",\"A\",{value}\n"));
    format!("Properties70: {{\n{}}}\n", String::from_iter(lines))
}

pub fn array(name: &str, values: &[impl ToString]) -> String {
    let numbers = Vec::from_iter(values.iter().map(ToString::to_string));
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), numbers.join(","))
}

fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS_PER_SECOND) as i64
}

/// Each node in model space: at rest, or at a time in the first clip.
pub fn posed(model: &Model, time: Option<f32>) -> Vec<Affine3A> {
    let mut pose = model.skeleton().rest_pose();
    time.into_iter().for_each(|time| model.clips()[0].sample(time, &mut pose));
    model.skeleton().model_pose(&pose)
}

pub fn position(model: &Model, node: &str, time: Option<f32>) -> Vec3 {
    posed(model, time)[model.find_node(node).unwrap()].translation.into()
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-4, "{found} is not {expected:?}");
}

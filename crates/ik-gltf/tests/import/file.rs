//! Writes glTF files for the tests to read.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ik_core::glam::Vec3;
use ik_core::{Model, Transform};
use ik_gltf::{Error, Import, Warning};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0]];

/// A document whose first buffer is `binary`.
#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    pub fn with_nodes(nodes: Value) -> Self {
        let buffers = json!([{ "byteLength": 0 }]);
        let json = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "buffers": buffers });
        Self { json, binary: Vec::new() }
    }

    pub fn one_node() -> Self {
        Self::with_nodes(json!([{}]))
    }

    /// One node, whose clip moves it from the origin to (2, 4, 6) in a second.
    pub fn sliding() -> Self {
        let mut file = Self::one_node();
        let values = file.floats(&[[0.0; 3], [2.0, 4.0, 6.0]]);
        file.clip("translation", "LINEAR", &[0.0, 1.0], values);
        file
    }

    /// Appends to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    /// Appends to the buffer, and returns the properties that point there.
    pub fn store(&mut self, bytes: &[u8]) -> Value {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() })
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = self.store(bytes);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, view: usize, component: u32, shape: &str, count: usize) -> usize {
        let accessor = json!({
            "bufferView": view, "componentType": component, "type": shape, "count": count
        });
        self.push("accessors", accessor)
    }

    pub fn packed(&mut self, bytes: &[u8], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.accessor(view, component, shape, count)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.packed(&float_bytes(elements.as_flattened()), F32, &shape, elements.len())
    }

    /// Adds a clip, for [`channel`](Self::channel) to add to, with one channel on node 0.
    pub fn clip(&mut self, path: &str, interpolation: &str, times: &[f32], output: usize) {
        self.push("animations", json!({ "channels": [], "samplers": [] }));
        self.channel(json!({ "node": 0, "path": path }), interpolation, times, output);
    }

    pub fn channel(&mut self, target: Value, interpolation: &str, times: &[f32], output: usize) {
        let input = self.floats::<1>(times.as_chunks().0);
        let clip = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let samplers = clip["samplers"].as_array_mut().unwrap();
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        let channel = json!({ "sampler": samplers.len() - 1, "target": target });
        clip["channels"].as_array_mut().unwrap().push(channel);
    }

    /// Adds a mesh of one primitive on a new node, and returns the node.
    pub fn mesh(&mut self, primitive: Value) -> usize {
        let mesh = self.push("meshes", json!({ "primitives": [primitive] }));
        self.push("nodes", json!({ "mesh": mesh }))
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(&[(b"JSON", self.json.to_string().as_bytes()), (b"BIN\0", &self.binary)])
    }

    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }

    pub fn embedded(&self) -> String {
        self.gltf(&format!("data:application/gltf-buffer;base64,{}", STANDARD.encode(&self.binary)))
    }

    pub fn import(&self) -> Result<Import, Error> {
        ik_gltf::from_slice(&self.glb(), None)
    }

    #[track_caller]
    pub fn model(&self) -> Model {
        let Import { model, warnings, .. } = self.import().unwrap();
        assert!(warnings.is_empty(), "{warnings:?}");
        model
    }

    #[track_caller]
    pub fn error(&self) -> Error {
        self.import().unwrap_err()
    }

    #[track_caller]
    pub fn model_and_warning(&self) -> (Model, Warning) {
        let Import { model, warnings, .. } = self.import().unwrap();
        let [warning] = warnings.try_into().expect("one warning");
        (model, warning)
    }
}

pub fn glb(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let word = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
    let mut body = Vec::new();
    for &(kind, data) in chunks {
        let padded = data.len().next_multiple_of(4);
        body.extend([&word(padded), kind, data].concat());
        body.resize(body.len() + padded - data.len(), if kind == b"JSON" { b' ' } else { 0 });
    }
    [b"glTF", &word(2), &word(12 + body.len()), body.as_slice()].concat()
}

pub fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn short_bytes(numbers: &[i16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Node 0's transform in the last clip, at `time`.
pub fn sampled(model: &Model, time: f32) -> Transform {
    let mut pose = model.skeleton().rest_pose();
    model.clips().last().unwrap().sample(time, &mut pose);
    pose[0]
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.distance(expected) < 1e-3, "{found} is not {expected}");
}

/// Checks an import of [`File::sliding`].
#[track_caller]
pub fn assert_slides(import: Result<Import, Error>) {
    assert_near(sampled(&import.unwrap().model, 0.5).translation, [1.0, 2.0, 3.0]);
}

#[track_caller]
pub fn assert_says(message: impl ToString, words: &str) {
    let message = message.to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

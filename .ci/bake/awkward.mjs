// A valid .gltf with all that a bake has to rearrange: a file and a data URI as buffers, an image
// file, a matrix on a bone that will move, morph weights, an animated material, and two scenes that share a node.
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";

const floats = (...numbers) => Buffer.from(new Float32Array(numbers).buffer);

function whitePixel() {
  const chunk = (kind, data) => {
    const body = Buffer.concat([Buffer.from(kind), data]);
    // A gzip stream ends with the CRC-32 that PNG wants, in the other byte order, and a length.
    return [Buffer.from([0, 0, 0, data.length]), body, zlib.gzipSync(body).subarray(-8, -4).reverse()];
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0])),
    ...chunk("IDAT", zlib.deflateSync(Buffer.from([0, 255]))),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

export function writeAwkwardModel(folder) {
  // One byte more, so that the next buffer needs padding before it.
  const triangle = Buffer.concat([floats(0, 0, 0, 1, 0, 0, 0, 1, 0), Buffer.alloc(1)]);
  const ramp = floats(0, 1);
  const pointer = "/materials/0/pbrMetallicRoughness/roughnessFactor";
  const roughness = { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } };
  const gltf = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_animation_pointer"],
    scene: 0,
    scenes: [{ nodes: [0, 3] }, { nodes: [3] }],
    nodes: [
      { name: "Base", children: [2] },
      { name: "Face", mesh: 0, translation: [0, 0, 1] },
      { name: "Neck", children: [1], matrix: [0, 0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 0, 0, 1, 0, 1] },
      { name: "Lamp", translation: [1, 0, 0] },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, targets: [{ POSITION: 0 }] }] }],
    materials: [{ pbrMetallicRoughness: {} }],
    animations: [{
      name: "Baked",
      channels: [{ node: 1, path: "weights" }, roughness].map((target) => ({ sampler: 0, target })),
      samplers: [{ input: 1, output: 2 }],
    }],
    images: [{ uri: "white%20pixel.png" }],
    accessors: [
      { bufferView: 0, componentType: 5126, type: "VEC3", count: 3, min: [0, 0, 0], max: [1, 1, 0] },
      { bufferView: 1, componentType: 5126, type: "SCALAR", count: 2, min: [0], max: [1] },
      { bufferView: 1, componentType: 5126, type: "SCALAR", count: 2 },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36, byteStride: 12 }, { buffer: 1, byteLength: 8 }],
    buffers: [
      { uri: "triangle.bin", byteLength: triangle.length },
      { uri: `data:application/gltf-buffer;base64,${ramp.toString("base64")}`, byteLength: ramp.length },
    ],
  };
  const model = path.join(folder, "awkward.gltf");
  fs.writeFileSync(path.join(folder, "triangle.bin"), triangle);
  fs.writeFileSync(path.join(folder, "white pixel.png"), whitePixel());
  fs.writeFileSync(model, JSON.stringify(gltf));
  return model;
}

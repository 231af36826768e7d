// Bakes scenes with `ik`. Fails if Khronos's validator finds an error that the source did not have,
// or if the baked clip strays from the trace.
//
//     node .ci/bake/check.mjs IK [MODEL...]
//
// With no models it bakes the shipped scenes and a file made here. `.ci/run` installs the validator.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { writeAwkwardModel } from "./awkward.mjs";

const FRAMES = 90, EVERY = 15;
// As a share of the distance from the origin, or of a metre; and in degrees.
const POSITION_LIMIT = 1e-5, ANGLE_LIMIT = 0.01;

const root = fileURLToPath(new URL("../..", import.meta.url));
const validator = createRequire(path.join(root, "target/npm/"))("gltf-validator");
const [binary, ...models] = process.argv.slice(2).map((file) => path.resolve(file));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "ik-bake-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const ik = (...args) => execFileSync(binary, args.map(String), { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
const inspect = (...args) => JSON.parse(ik("inspect", ...args, "--json"));

// A copy, since the validator misreads the views into a shared pool that Node gives for small files.
const bytesOf = (file) => new Uint8Array(fs.readFileSync(file));

async function errorsOf(file) {
  const externalResourceFunction = async (uri) => bytesOf(path.join(path.dirname(file), decodeURIComponent(uri)));
  const report = await validator.validateBytes(bytesOf(file), { externalResourceFunction, maxIssues: 0 });
  return report.issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} at ${pointer}`);
}

// The model plays its first clip, looks at a ball with a bone from its middle, and travels.
function sceneAround(model) {
  const { nodes, clips } = inspect(model);
  const player = clips.length ? 'AnimationPlayer(clip: "#0"),' : "";
  const bone = JSON.stringify(nodes[nodes.length >> 1].name);
  const scene = path.join(folder, "scene.ron");
  fs.writeFileSync(scene, `Scene(entities: [
    (name: "Subject", model: ${JSON.stringify(model)}, position: (1, 0, 2), rotation: (0, 150, 0), scale: 1.25,
     components: [${player} Motion(velocity: (1, 0, 0), spin: (0, 200, 0))], bones: {${bone}: [LookAt(target: "Ball")]}),
    (name: "Ball", position: (0, 2, 0))])`);
  return scene;
}

// A model's nodes follow their entity in the trace. Other nodes are found by their names.
function worstErrors(scene, baked, character, modelNodes) {
  const trace = path.join(folder, "trace.jsonl");
  ik("run", scene, "--frames", FRAMES, "--every", EVERY, "--trace", trace);
  const clip = `#${inspect(baked).clips.length - 1}`;
  const worst = { metres: 0, share: 0, degrees: 0 };
  for (const { time, entities } of fs.readFileSync(trace, "utf8").trim().split("\n").map((line) => JSON.parse(line))) {
    const { nodes } = inspect(baked, "--clip", clip, "--time", time);
    const own = entities.filter((entity) => entity.root === character && entity.copy === 0);
    own.forEach(({ name, position, rotation }, place) => {
      const node = place > 0 && place <= modelNodes ? nodes[place - 1] : nodes.find((node) => node.name === name);
      const gap = (a, b, sign) => Math.hypot(...a.map((number, axis) => number - sign * b[axis]));
      const metres = gap(position, node.position, 1);
      const chord = Math.min(gap(rotation, node.rotation, 1), gap(rotation, node.rotation, -1));
      worst.metres = Math.max(worst.metres, metres);
      worst.share = Math.max(worst.share, metres / Math.max(1, Math.hypot(...position)));
      worst.degrees = Math.max(worst.degrees, (4 * Math.asin(chord / 2) * 180) / Math.PI);
    });
  }
  return worst;
}

async function check(scene, character, source) {
  const baked = path.join(folder, "baked.glb");
  ik("bake", scene, "--frames", FRAMES, "--character", character, "-o", baked);
  const known = source ? await errorsOf(source) : [];
  const added = (await errorsOf(baked)).filter((error) => !known.includes(error));
  const { metres, share, degrees } = worstErrors(scene, baked, character, source ? inspect(source).nodes.length : 0);
  const passes = added.length === 0 && share <= POSITION_LIMIT && degrees <= ANGLE_LIMIT;
  console.log(`${passes ? "ok  " : "FAIL"} ${path.basename(source ?? scene)}: ${added.length} new errors, ${known.length} in the source; ` +
    `off by ${metres.toExponential(1)} m and ${degrees.toExponential(1)}°`);
  added.forEach((error) => console.log(`     ${error}`));
  if (!passes) process.exitCode = 1;
}

if (models.length === 0) {
  for (const [scene, character] of [["first", "Hero"], ["ponytail", "Runner"], ["turret", "Turret"]]) {
    await check(path.join(root, `scenes/${scene}.ron`), character);
  }
  models.push(writeAwkwardModel(folder));
}
for (const model of models) await check(sceneAround(model), "Subject", model);

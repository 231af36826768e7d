// Skins meshes by the runtime's matrices, and lights them as `ik render` does.

struct Globals {
    to_clip: mat4x4f,
    // The sun's two shadow maps: a sharp one around the subject, and a coarse one.
    to_shadow: array<mat4x4f, 2>,
    // From a position on screen, from -1 to 1, to a direction in the world.
    to_ray: mat4x4f,
    // With the side of the ground's squares.
    eye: vec4f,
    sun: vec4f,
    // Where fog begins and ends, and the size of a texel of each shadow map.
    fog_and_texels: vec4f,
    horizon: vec4f,
    zenith: vec4f,
    nadir: vec4f,
    sunlight: vec4f,
    skylight: vec4f,
    bounce: vec4f,
}

@group(0) @binding(0) var<uniform> globals: Globals;
// The rows of affine matrices, so a point is multiplied from the left.
@group(0) @binding(1) var<storage> matrices: array<mat3x4f>;
@group(1) @binding(0) var base_color: texture_2d<f32>;
@group(1) @binding(1) var base_sampler: sampler;
@group(2) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    // Zero for a flat-shaded mesh.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // A rigid mesh has all of its weight on joint 0.
    @location(3) joints: vec4u,
    @location(4) weights: vec4f,
}

struct Instance {
    // With the alpha below which the texture has holes.
    @location(5) color: vec4f,
    // The index of its first matrix, and of its checkerboard's or else 0.
    @location(6) first: vec2u,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) color: vec4f,
    @location(4) @interpolate(flat) pattern: u32,
}

@vertex
fn skin(vertex: Vertex, instance: Instance) -> Surface {
    let joints = vertex.joints + instance.first.x;
    let blended = matrices[joints.x] * vertex.weights.x + matrices[joints.y] * vertex.weights.y
        + matrices[joints.z] * vertex.weights.z + matrices[joints.w] * vertex.weights.w;
    let position = vec4f(vertex.position, 1.0) * blended;
    // The cofactors keep normals right under a scale that is not uniform.
    let x = blended[0].xyz;
    let y = blended[1].xyz;
    let z = blended[2].xyz;
    let normal = vertex.normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let clip = globals.to_clip * vec4f(position, 1.0);
    return Surface(clip, position, normal, vertex.uv, instance.color, instance.first.y);
}

@fragment
fn cast_shadow(surface: Surface, @builtin(front_facing) is_front: bool) {
    let alpha = textureSample(base_color, base_sampler, surface.uv).a;
    // Ground casts with its back faces only, so that its lit side has no acne.
    if alpha < surface.color.a || (surface.pattern != 0u && is_front) {
        discard;
    }
}

fn sunlight_at(position: vec3f, face: vec3f) -> f32 {
    for (var map = 0; map < 2; map++) {
        let texel = globals.fog_and_texels[2 + map];
        let at = (globals.to_shadow[map] * vec4f(position + face * 2.5 * texel, 1.0)).xyz;
        if all(abs(at.xy) < vec2f(0.99)) && at.z > 0.0 {
            let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
            let step = 0.75 / vec2f(textureDimensions(shadow_maps));
            var lit = 0.0;
            for (var tap = 0; tap < 4; tap++) {
                let offset = vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0;
                lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset * step, map, at.z);
            }
            return lit / 4.0;
        }
    }
    return 1.0;
}

fn sky(ray: vec3f) -> vec3f {
    let rise = normalize(ray).y;
    let far = select(globals.nadir.rgb, globals.zenith.rgb, rise > 0.0);
    return mix(globals.horizon.rgb, far, 1.0 - pow(1.0 - abs(rise), 3.0));
}

// A checkerboard of -1 and 1, box-filtered over the pixel.
fn checker(at: vec2f, width: vec2f) -> f32 {
    let high = abs(fract((at + width / 2.0) / 2.0) * 2.0 - 1.0);
    let low = abs(fract((at - width / 2.0) / 2.0) * 2.0 - 1.0);
    let wave = (high - low) / width;
    return wave.x * wave.y;
}

// Rolls highlights off toward white, and encodes sRGB.
fn display(linear: vec3f) -> vec4f {
    let over = max(linear - 0.55, vec3f(0.0));
    let mapped = linear - over + over / (1.0 + over / 0.7);
    return vec4f(select(1.055 * pow(mapped, vec3f(1.0 / 2.4)) - 0.055, 12.92 * mapped, mapped < vec3f(0.0031308)), 1.0);
}

@fragment
fn shade(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let texel = textureSample(base_color, base_sampler, surface.uv);
    let ray = surface.position - globals.eye.xyz;
    let toward_eye = -normalize(ray);
    let across = normalize(cross(dpdx(ray), dpdy(ray)));
    let face = faceForward(across, ray, across);
    let is_ground = surface.pattern != 0u;
    // Just under the surface, since a wall often lies exactly between two squares.
    let tile = globals.eye.w;
    let pattern = matrices[surface.pattern];
    let square = (vec4f(surface.position - face * 0.03 * tile, 1.0) * pattern).xz / tile;
    let step_x = (vec4f(dpdx(ray), 0.0) * pattern).xz;
    let step_y = (vec4f(dpdy(ray), 0.0) * pattern).xz;
    let width = max((abs(step_x) + abs(step_y)) / tile, vec2f(2e-3));
    if texel.a < surface.color.a || (is_ground && !is_front) {
        discard;
    }

    var normal = face;
    if any(surface.normal != vec3f(0.0)) {
        let unit = normalize(surface.normal);
        normal = faceForward(unit, -face, unit);
    }
    let albedo = surface.color.rgb * texel.rgb;
    let lit = sunlight_at(surface.position, face) * step(0.0, dot(normal, globals.sun.xyz));
    let ambient = mix(globals.bounce.rgb, globals.skylight.rgb, 0.5 + 0.5 * normal.y);
    let light = ambient + globals.sunlight.rgb * dot(normal, globals.sun.xyz) * lit;
    var color = albedo * light;
    if is_ground {
        color *= 1.0 + 0.09 * checker(square, width);
    } else {
        let head_on = saturate(dot(normal, toward_eye));
        let gloss = pow(saturate(dot(normal, normalize(globals.sun.xyz + toward_eye))), 40.0);
        // A headlight shows shape in the shade, and a rim light separates dark objects.
        color += albedo * 0.12 * head_on + globals.sunlight.rgb * 0.1 * gloss * lit
            + globals.horizon.rgb * 0.16 * pow(1.0 - head_on, 3.0);
    }
    let fog = globals.fog_and_texels;
    let visibility = saturate((fog.y - length(ray)) / (fog.y - fog.x));
    return display(mix(sky(ray), color, visibility * visibility));
}

struct Background {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle that covers the screen, infinitely far away.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Background {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Background(vec4f(corner, 0.0, 1.0), (globals.to_ray * vec4f(corner, 1.0, 0.0)).xyz);
}

@fragment
fn shade_sky(background: Background) -> @location(0) vec4f {
    return display(sky(background.ray));
}

// Draws shapes as instanced quads, whose edges come from signed distances. All lengths are in pixels.

const BOX = 0u;
const AGENT = 1u;
const ARROW = 2u;

struct ShapeInstance {
    @location(0) centre: vec2<f32>,
    @location(1) half_size: vec2<f32>,
    @location(2) detail: vec2<f32>,
    @location(3) colour: vec4<f32>,
    @location(4) kind: u32,
}

struct Pixel {
    @builtin(position) position: vec4<f32>,
    @location(0) from_centre: vec2<f32>,
    @location(1) @interpolate(flat) half_size: vec2<f32>,
    @location(2) @interpolate(flat) detail: vec2<f32>,
    @location(3) @interpolate(flat) colour: vec4<f32>,
    @location(4) @interpolate(flat) kind: u32,
}

@group(0) @binding(0) var<uniform> viewport: vec2<f32>;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

@vertex
fn place(@builtin(vertex_index) corner: u32, shape: ShapeInstance) -> Pixel {
    // Half a pixel more, for the soft edge.
    let from_centre = (vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * (shape.half_size + 0.5);
    let clip = ((shape.centre + from_centre) / viewport * 2.0 - 1.0) * vec2(1.0, -1.0);
    return Pixel(vec4(clip, 0.0, 1.0), from_centre, shape.half_size, shape.detail, shape.colour, shape.kind);
}

fn coverage(distance: f32) -> f32 {
    return saturate(0.5 - distance);
}

fn texel(at: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(image, smoothly, at / vec2<f32>(textureDimensions(image)), 0.0);
}

fn from_box(at: vec2<f32>, half_size: vec2<f32>, wanted_radius: f32) -> f32 {
    let radius = min(wanted_radius, min(half_size.x, half_size.y));
    let beyond = abs(at) - half_size + radius;
    return length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0) - radius;
}

fn from_segment(at: vec2<f32>, start: vec2<f32>, end: vec2<f32>) -> f32 {
    let along = end - start;
    return length(at - start - along * saturate(dot(at - start, along) / dot(along, along)));
}

// `at` as seen by one who faces `way`: how far ahead, and how far to either side.
fn facing(at: vec2<f32>, way: vec2<f32>) -> vec2<f32> {
    return vec2(dot(at, way), abs(at.x * way.y - at.y * way.x));
}

@fragment
fn paint_shape(pixel: Pixel) -> @location(0) vec4<f32> {
    let at = pixel.from_centre;
    let size = pixel.half_size.x;
    var colour = pixel.colour;
    switch pixel.kind {
        case BOX: {
            let distance = from_box(at, pixel.half_size, pixel.detail.x);
            colour.a *= coverage(distance) - select(0.0, coverage(distance + pixel.detail.y), pixel.detail.y > 0.0);
        }
        case AGENT: {
            // One that is large enough wears a chevron.
            let chevron = from_segment(facing(at, pixel.detail), vec2(0.4, 0.0) * size, vec2(-0.1, 0.45) * size);
            let ink = coverage(chevron - 0.12 * size) * smoothstep(2.0, 4.0, size);
            colour = vec4(colour.rgb * (1.0 - 0.7 * ink), colour.a * coverage(length(at) - size));
        }
        case ARROW: {
            let seen = facing(at, pixel.detail);
            let tip = vec2(0.85 * size, 0.0);
            let distance = min(from_segment(seen, -tip, tip), from_segment(seen, tip, vec2(0.3, 0.45) * size));
            colour.a *= coverage(distance - 0.1 * size);
        }
        default: {
            colour.a *= texel(pixel.detail + at + pixel.half_size).a * coverage(from_box(at, pixel.half_size, 0.0));
        }
    }
    return colour;
}

// The image's opacity says where the walls are. They get a bright rim and a shadow, and the floor a grid from close by.
@fragment
fn paint_ground(pixel: Pixel) -> @location(0) vec4<f32> {
    let pixels_per_texel = pixel.detail.x;
    let at = (pixel.from_centre + pixel.half_size) / pixels_per_texel;
    // Blending only within a pixel of the seams keeps tiles sharp at any scale.
    let seam = round(at);
    let from_seam = (at - seam) * max(pixels_per_texel, 1.0);
    let ground = texel(seam + clamp(from_seam, vec2(-0.5), vec2(0.5)));

    let depth = max(1.0 / pixels_per_texel, 0.08);
    let rim = saturate(2.0 - 2.0 * min(texel(at - depth).a, texel(at + depth).a));
    let wall = ground.rgb * (1.0 + rim * mix(0.45, 0.2, smoothstep(4.0, 12.0, pixels_per_texel)));
    let grid = coverage(min(abs(from_seam.x), abs(from_seam.y)) - 0.5) * smoothstep(8.0, 20.0, pixels_per_texel);
    let floor = (ground.rgb + 0.03 * grid) * (1.0 - 0.45 * texel(at - 0.3).a);
    return vec4(mix(floor, wall, ground.a), 1.0);
}

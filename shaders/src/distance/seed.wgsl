// Puts the ends at distance zero. One lane an end.

const LANES = 256u;

@group(0) @binding(1) var<storage, read> ends: array<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) lane: vec3<u32>) {
    if lane.x < arrayLength(&ends) {
        atomicStore(&nearness[ends[lane.x]], FAR);
    }
}

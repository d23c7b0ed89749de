// The last dispatch of every pass. `receipt.rs` has the argument. Serial numbers have 64 bits, low half first.

struct Chain {
    previous: vec2<u32>,
    serial: vec2<u32>,
    proven: vec2<u32>,
}

@group(0) @binding(0) var<storage, read_write> chain: Chain;

@compute @workgroup_size(1)
fn main() {
    if all(chain.proven == chain.previous) {
        chain.proven = chain.serial;
    }
}

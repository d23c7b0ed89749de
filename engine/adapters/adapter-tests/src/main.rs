//! Prints how the script ends through the plain API, for programs in other languages to compare with.

fn main() {
    let ending = throng_adapter_tests::script::play_plain();
    println!("{:016x} {}", ending.state_hash, ending.arrivals);
}

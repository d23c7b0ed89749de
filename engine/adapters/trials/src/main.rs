//! Prints how the script ends through the plain API, for programs in other languages to compare with.

fn main() {
    let ending = throng_trials::script::play_plain();
    println!("{:016x} {}", ending.state_hash, ending.arrivals);
}

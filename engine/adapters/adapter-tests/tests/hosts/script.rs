//! One script, one state hash.

use std::sync::LazyLock;

use throng_adapter_tests::Game;
use throng_adapter_tests::script::{ScriptOutcome, play, play_plain};
use throng_primitives::random::Lcg;

static PLAIN: LazyLock<ScriptOutcome> = LazyLock::new(play_plain);

crate::on_every_adapter!(ends_as_through_the_plain_api_in_any_order);

fn ends_as_through_the_plain_api_in_any_order<G: Game>() {
    assert!(PLAIN.arrivals > 200, "{PLAIN:?}");
    for rng in [None, Some(Lcg::scrambled(1)), Some(Lcg::scrambled(2))] {
        assert_eq!(play::<G>(rng), *PLAIN);
    }
}

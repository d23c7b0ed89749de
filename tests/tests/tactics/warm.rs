//! Warm calls do not allocate, even if the call that warmed them had nothing to do.

use throng::tactics::{Assigner, MoveResolver};
use throng_tests::allocations::measure;

use crate::assignment::SOLVERS;
use crate::cases::Case;
use crate::moves::Crowd;

#[test]
fn a_warm_assigner_does_not_allocate() {
    let idle = Case::new(&[0; 90], &[0; 40], |_, _| None);
    let priorities: Vec<u32> = (0..90).map(|row| row % 4).collect();
    for solve in SOLVERS {
        let mut assigner = Assigner::new();
        let (_, cold) = measure(|| solve(&mut assigner, &idle, &mut idle.scorer()).is_ok());
        assert!(cold.calls > 0);
        for (rows, score_scale) in [(90, 1), (30, 1 << 30), (90, 1 << 30), (90, 1 << 51)] {
            let busy =
                Case::new(&priorities[..rows], &[2; 40], |row, column| Some((row * column) as i64 * score_scale));
            let (assigned, warm) =
                measure(|| solve(&mut assigner, &busy, &mut busy.scorer()).unwrap().assigned_count());
            assert_eq!((assigned, warm.calls), (rows.min(80), 0));
        }
    }
}

#[test]
fn a_warm_resolver_does_not_allocate() {
    let (large, small) = (Crowd::square(40), Crowd::square(9));
    let mut resolver = MoveResolver::new();
    let (_, cold) = measure(|| resolver.resolve(&large.requests, &large.options, |_, _| false).is_ok());
    assert!(cold.calls > 0);
    for Crowd { requests, options } in [&large, &small, &large] {
        let (rows, warm) = measure(|| resolver.resolve(requests, options, |_, _| true).unwrap().rows().len());
        assert_eq!((rows, warm.calls), (requests.len(), 0));
    }
}

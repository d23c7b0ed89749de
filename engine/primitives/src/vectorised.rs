//! The choice of vector instructions.

/// Evaluates `work` with the best vector instructions at hand. On x86-64 it is built for two levels instead of four,
/// since vectors this short gain little from AVX-512. The caller must depend on `fearless_simd`.
#[macro_export]
macro_rules! vectorised {
    ($simd:ident => $work:expr) => {{
        let level = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        let result = match level.as_avx2() {
            Some($simd) => $simd.vectorize(#[inline(always)] || $work),
            None => {
                let $simd = level.as_sse2().expect("every x86-64 has SSE2");
                $work
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $work);
        result
    }};
}

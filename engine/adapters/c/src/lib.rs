//! [throng] for C, and for whatever can call C. The reference is `include/throng.h`, which is made from these
//! sources. Rust programs use `throng` itself.

#![expect(missing_debug_implementations, reason = "the types are for C, and no Rust can name them")]

// Exporting a name counts as unsafe code. A test sees to it that there is no other kind outside `raw`.
mod buffered_seam;
#[expect(unsafe_code)]
#[expect(dead_code, reason = "only C makes the values of some enumerations")]
mod calls;
mod failure;
mod handles;
#[expect(unsafe_code)]
mod raw;
mod values;

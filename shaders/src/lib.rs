//! Compute kernels, each with a bit-identical CPU twin.

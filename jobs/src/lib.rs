//! A deterministic job graph on rayon.

//! A complete search for a way out of a small knot.
//!
//! A *knot* is an agent that is held up, its *hero*, with an [`area`] of up to 256 tiles around it and whoever stands on them. It is
//! [gathered](gather) into a [`puzzle`] of sliding pieces, in which one piece moves at a time.
//!
//! Searching the positions of all pieces is hopeless from about six on. But small agents who only have to get out of
//! the way are interchangeable, and within a connected part of the floor they can be arranged at will (Kornhauser,
//! Miller and Spirakis, 1984). So all that matters of them is how many are in each such part, or [`pool`](pools). The
//! [`search`] moves only the few pieces that have to be told apart, and [`shifts`] then finds the steps of the others.
//! [`stages`] brings one piece to its goal after another, and tells more of them apart only when it must.
//!
//! Steps can be undone, so no stage spoils a later one. The last resort of each tells apart all large bodies and all
//! who were brought before, so it finds a plan if there is one, within three limits: the tiles, six such pieces, and the
//! work units.

mod area;
mod gather;
mod mask;
mod pools;
mod puzzle;
mod search;
mod shifts;
mod stages;
#[cfg(test)]
mod tests;

pub(super) use area::Horizon;
pub(super) use gather::Knot;
pub(super) use puzzle::Failure;

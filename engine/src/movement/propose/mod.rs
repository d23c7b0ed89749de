//! Finds the intent of each agent that is ready for a step.

mod gather;
mod scalar;
mod steering;
mod vector;

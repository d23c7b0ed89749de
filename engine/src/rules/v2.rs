//! Version 2, as its differences from version 1. It has none yet, but for its number in the state hash.

use super::{RuleSet, v1};

pub(super) const RULES: RuleSet = v1::RULES;

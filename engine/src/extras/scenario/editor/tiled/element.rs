//! A node of a Tiled file, whichever syntax it was written in.

use std::borrow::Cow;

use glam::DVec2;

use crate::extras::scenario::error::{Cause, Result, ScenarioError, quoted};
use crate::extras::scenario::source::Source;

/// Readers recurse into groups, properties and classes.
pub const MAX_DEPTH: usize = 64;
/// Keeps sums of coordinates from overflowing.
const MAX_WHOLE: f64 = (1 << 24) as f64;

pub struct Element<'a> {
    pub source: &'a Source,
    /// Where it begins in the source's text.
    offset: usize,
    pub tag: &'a str,
    pub attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    pub children: Vec<Element<'a>>,
    pub text: Cow<'a, str>,
}

impl<'a> Element<'a> {
    pub fn new(source: &'a Source, offset: usize, tag: &'a str) -> Element<'a> {
        Element { source, offset, tag, attributes: Vec::new(), children: Vec::new(), text: Cow::Borrowed("") }
    }

    pub fn error(&self, cause: impl Into<Cause>) -> ScenarioError {
        self.source.origin_of(self.offset).error(cause)
    }

    pub fn children(&self, tag: &str) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Element<'a>> {
        self.children(tag).next()
    }

    /// An attribute, unless it is empty: JSON writes those that XML leaves out.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim()).filter(|it| !it.is_empty())
    }

    /// An attribute that `parse` must accept if it is there.
    pub fn parsed<T>(&self, name: &str, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let refuse = |text| self.error(format!("`{name}` must be {what}, not {}", quoted(text)));
        self.get(name).map(|text| parse(text).ok_or_else(|| refuse(text))).transpose()
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        self.parsed(name, "a number", number)
    }

    pub fn whole(&self, name: &str) -> Result<Option<i32>> {
        let whole = |text: &str| number(text).filter(|it| it.fract() == 0.0 && it.abs() <= MAX_WHOLE);
        Ok(self.parsed(name, "a whole number up to 16777216", whole)?.map(|it| it as i32))
    }

    /// Two numbers, each 0 if it is missing.
    pub fn point(&self, x: &str, y: &str) -> Result<DVec2> {
        Ok(DVec2::new(self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)))
    }

    /// A size in pixels, if both sides are there and sound.
    pub fn size(&self, width: &str, height: &str) -> Option<DVec2> {
        let side = |name| self.get(name).and_then(number).filter(|&side| side >= 1.0);
        Some(DVec2::new(side(width)?, side(height)?))
    }

    pub fn required<T>(&self, name: &str, read: impl FnOnce(&Self, &str) -> Result<Option<T>>) -> Result<T> {
        read(self, name)?.ok_or_else(|| self.error(format!("this `{}` has no `{name}`", self.tag)))
    }
}

/// Products of a few of these stay finite.
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

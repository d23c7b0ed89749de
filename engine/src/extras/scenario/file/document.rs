//! Parses TOML and hands it to serde, with two things that serde cannot do.
//!
//! Serde matches keys exactly, so they are first brought to lower case with `_` for `-`. And its errors have a span but
//! no key, so the key is looked up by that span.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::extras::scenario::error::{Origin, Result, ScenarioError, quoted};
use crate::extras::scenario::source::Source;

/// The one table whose keys are the user's own names, and stay as they are written.
const TABLE_OF_NAMES: &str = "cost_values";

/// Returns the file's content, and the line of each top-level key.
pub(super) fn deserialize<T: DeserializeOwned>(source: &Source) -> Result<(T, BTreeMap<String, Origin>)> {
    let root = parse(source)?;
    let lines = root.get_ref().iter().map(|(key, value)| (key.to_string(), source.origin_of(value.span().start)));
    let origins = lines.collect();
    match T::deserialize(Deserializer::from(root)) {
        Ok(content) => Ok((content, origins)),
        // Serde has consumed the tree. Parsing again here spares every good file a copy.
        Err(error) => Err(explain(source, parse(source)?, &error)),
    }
}

fn parse(source: &Source) -> Result<Spanned<DeTable<'_>>> {
    let mut root = DeTable::parse(&source.text).map_err(|error| syntax_error(source, &error))?;
    normalise_table(source, root.get_mut(), true)?;
    Ok(root)
}

fn normalise_table<'a>(source: &'a Source, table: &mut DeTable<'a>, folds_keys: bool) -> Result<()> {
    for (mut key, mut value) in std::mem::take(table) {
        if folds_keys && key.get_ref().contains(|letter: char| letter == '-' || letter.is_ascii_uppercase()) {
            *key.get_mut() = key.get_ref().to_ascii_lowercase().replace('-', "_").into();
        }
        if table.contains_key(&key) {
            return Err(source.origin_of(key.span().start).error(format!("{} is given twice", quoted(key.get_ref()))));
        }
        normalise_value(source, &mut value, key.get_ref() != TABLE_OF_NAMES)?;
        table.insert(key, value);
    }
    Ok(())
}

fn normalise_value<'a>(source: &'a Source, value: &mut Spanned<DeValue<'a>>, folds_keys: bool) -> Result<()> {
    let written = &source.text[value.span()];
    match value.get_mut() {
        DeValue::Table(table) => normalise_table(source, table, folds_keys)?,
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| normalise_value(source, item, folds_keys))?,
        // `5.0` is the integer 5. Passing through an `f64` would round a large seed.
        float @ DeValue::Float(_) => {
            if let Some(Ok(integer)) = written.strip_suffix(".0").map(DeValue::parse) {
                *float = integer.into_inner();
            }
        }
        _ => {}
    }
    Ok(())
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> ScenarioError {
    let origin = error.span().map_or_else(|| source.origin.clone(), |span| source.origin_of(span.start));
    let line = source.lines().find(|&(number, _)| Some(number) == origin.line);
    let place = line.map(|(_, line)| format!(" in {}", quoted(line))).unwrap_or_default();
    origin.error(format!("not a valid scenario in TOML{place}: {}", error.message()))
}

/// Restates one of serde's messages in the words of the docs, with the key and the line.
fn explain(source: &Source, root: Spanned<DeTable<'_>>, error: &toml::de::Error) -> ScenarioError {
    let (message, span) = (error.message(), error.span().unwrap_or_default());
    let is_unknown_key = message.starts_with("unknown field");
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let key = key_above(&span, is_unknown_key, "scenario", &root).unwrap_or("scenario");
    let written = quoted(&source.text[span.clone()].split_whitespace().collect::<Vec<_>>().join(" "));
    let cause = match (message.rsplit_once("expected "), message.strip_prefix("missing field ")) {
        (Some((_, keys)), _) if is_unknown_key => {
            let keys = keys.trim_start_matches("one of ").replace(" or ", ", ").replace('`', "");
            format!("unknown key {written}: the keys of `{key}` are {keys}")
        }
        (Some((_, "a sequence")), _) => format!("`{key}` must be a list, not {written}"),
        (Some((_, "a map")), _) => format!("`{key}` must be a table of {{ name = value }}, not {written}"),
        (Some((_, kind)), _) => format!("`{key}` must be {kind}, not {written}"),
        (None, Some(missing)) => format!("this `{key}` needs {missing}"),
        (None, None) => format!("`{key}`: {message}"),
    };
    source.origin_of(span.start).error(cause)
}

/// The innermost key whose value holds what is written at `span`: a key if `is_key`, or else a value.
fn key_above<'a>(span: &Range<usize>, is_key: bool, key: &'a str, value: &'a Spanned<DeValue<'_>>) -> Option<&'a str> {
    let inner = match value.get_ref() {
        DeValue::Array(items) => items.iter().find_map(|item| key_above(span, is_key, key, item)),
        DeValue::Table(table) if is_key && table.keys().any(|name| name.span() == *span) => Some(key),
        DeValue::Table(table) => table.iter().find_map(|(name, value)| {
            key_above(span, is_key, if key == TABLE_OF_NAMES { key } else { name.get_ref() }, value)
        }),
        _ => None,
    };
    inner.or((!is_key && value.span() == *span).then_some(key))
}

//! How each kind of value may be written: numbers in quotes or bare, words in any letter case, `on` for `true`.
//!
//! A refusal reads "expected ...", like serde's own, and `document` adds the key and what was written.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::num::{NonZeroU8, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::ops::RangeInclusive;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::extras::scenario::options::{Goals, OnArrival};
use crate::world::terrain::MAX_BODY_SIZE;
use crate::{Attack, Backend, Formation, Moves, Pricing, Rect, Rules, Team, Tile};

/// A `T` in any of its spellings. TOML gives an error within a newtype the span of that value, even in a list.
#[derive(Default, Deserialize)]
#[serde(bound = "T: Spelled")]
pub(super) struct Lenient<T>(#[serde(deserialize_with = "T::read")] pub T);

pub(super) fn all<T: Copy>(values: &[Lenient<T>]) -> impl Iterator<Item = T> {
    values.iter().map(|value| value.0)
}

pub(super) trait Spelled: Sized {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

impl<T: Spelled> Spelled for Option<T> {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
        T::read(deserializer).map(Some)
    }
}

/// The rows of one layer, with line ends between them.
pub(super) struct MapRows(pub String);

/// The name or the number of something in an editor's map.
pub(super) struct Name(pub String);

#[derive(Clone, Copy)]
pub(super) struct BodySize(pub u8);

pub(super) type TileCost = NonZeroU8;

/// An angle in radians from x towards y, as the offset that a [`GroupOrder`](crate::GroupOrder) takes.
#[derive(Clone, Copy)]
pub(super) struct Facing(pub (i32, i32));

impl Facing {
    /// The offset is so long that rounding turns it by less than a millionth of a radian.
    const LENGTH: f64 = (1 << 20) as f64;

    fn of(radians: f64) -> Facing {
        // This decides results, and the standard library's sine may differ between machines.
        let (sin, cos) = libm::sincos(radians);
        Facing(((cos * Facing::LENGTH).round() as i32, (sin * Facing::LENGTH).round() as i32))
    }
}

/// How a group fights, if it does.
#[derive(Default)]
pub(super) struct Fighting(pub Option<Attack>);

impl Fighting {
    const USUAL_RADIUS: u8 = 12;

    fn of(keys: &AttackKeys) -> Fighting {
        let attack = Attack::within(keys.radius.0.map_or(Fighting::USUAL_RADIUS, |radius| radius.0));
        let attack = keys.range.0.map_or(attack, |range| attack.range(range.0));
        Fighting(Some(if keys.sight.0 { attack.in_sight() } else { attack }))
    }
}

/// An attack that is written as a table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AttackKeys {
    radius: Lenient<Option<AttackRadius>>,
    range: Lenient<Option<AttackRange>>,
    sight: Lenient<bool>,
}

#[derive(Clone, Copy)]
struct AttackRadius(u8);

#[derive(Clone, Copy)]
struct AttackRange(u8);

macro_rules! spellings {
    ($($kind:ty: |$value:ident: $written:ty| $meaning:expr;)*) => {$(
        impl Spelled for $kind {
            fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<$kind, D::Error> {
                let $value = <$written>::deserialize(deserializer)?;
                let meaning: Meaning<$kind> = $meaning;
                meaning.map_err(de::Error::custom)
            }
        }
    )*};
}

spellings! {
    String: |value: Written| value.text();
    Name: |value: Written| value.integer().map_or_else(|| value.text(), |_| Ok(value.word().to_owned())).map(Name);
    f64: |value: Written| value.word().parse().map_err(|_| expected("a number"));
    u32: |value: Written| value.whole(0..=u32::MAX);
    u64: |value: Written| value.whole(0..=u64::MAX);
    NonZeroU8: |value: Written| value.positive(u8::MAX);
    NonZeroU32: |value: Written| value.positive(u32::MAX);
    NonZeroU64: |value: Written| value.positive(u64::MAX);
    NonZeroUsize: |value: Written| value.positive(usize::MAX);
    BodySize: |value: Written| value.whole(1..=MAX_BODY_SIZE).map(BodySize);
    Team: |value: Written| value.whole(0..=u8::MAX).map(Team::new);
    AttackRadius: |value: Written| value.radius().map(AttackRadius);
    AttackRange: |value: Written| value.whole(1..=Attack::MAX_TILES).map(AttackRange);
    Facing: |value: Written| {
        let radians = value.word().parse().ok().filter(|radians: &f64| radians.is_finite());
        radians.map(Facing::of).ok_or_else(|| expected("an angle in radians"))
    };

    bool: |value: Written| value.flag();
    Moves: |value: Written| value.choice(&[("4", Moves::Four), ("8", Moves::Eight)]);
    Pricing: |value: Written| value.choice(&[("averaged", Pricing::Averaged), ("classic", Pricing::Classic)]);
    Backend: |value: Written| value.choice(&[("auto", Backend::Auto), ("cpu", Backend::Cpu), ("gpu", Backend::Gpu)]);
    OnArrival: |value: Written| {
        value.choice(&[("stay", OnArrival::Stay), ("leave", OnArrival::Leave), ("retarget", OnArrival::Retarget)])
    };
    Formation: |value: Written| {
        use Formation::{Box, Keep, Line, Pack, Wedge};
        value.choice(&[("pack", Pack), ("keep", Keep), ("line", Line), ("box", Box), ("wedge", Wedge)])
    };
    Rules: |value: Written| value.whole(0..=u32::MAX).ok().and_then(Rules::from_number).ok_or_else(|| {
        expected(format_args!("a version that this release has, from 1 to {}", Rules::LATEST.number()))
    });

    Tile: |value: Written<Written>| match value.coordinates().as_deref() {
        Some(&[x, y]) => Ok(Tile::new(x, y, 0)),
        Some(&[x, y, z]) => Ok(Tile::new(x, y, z)),
        _ => Err(expected("a tile, [x, y] or [x, y, z]")),
    };
    Rect: |value: Written<Written>| match value.coordinates().as_deref() {
        Some(&[x0, y0, x1, y1]) => Ok(Rect::new((x0, y0), (x1, y1))),
        Some(&[x0, y0, z0, x1, y1, z1]) => Ok(Rect::new((x0, y0, z0), (x1, y1, z1))),
        _ => Err(expected("rectangles, each [x0, y0, x1, y1] or [x0, y0, z0, x1, y1, z1]")),
    };
    Goals: |value: Written<Lenient<Rect>>| match &value {
        Written::List(rects) => Ok(Goals::Rects(all(rects).collect())),
        _ if value.word().eq_ignore_ascii_case("each") => Ok(Goals::Each),
        _ => value.whole(0..=u32::MAX).map(Goals::Squares).map_err(|_| {
            expected("a count, \"each\" or a list of rectangles")
        }),
    };
    Fighting: |value: Written<IgnoredAny, AttackKeys>| match (&value, value.flag()) {
        (Written::Table(keys), _) => Ok(Fighting::of(keys)),
        (_, Ok(true)) => Ok(Fighting::of(&AttackKeys::default())),
        (_, Ok(false)) => Ok(Fighting(None)),
        _ => value.radius().map(|radius| Fighting(Some(Attack::within(radius)))).map_err(|_| {
            expected(format_args!("true, false, a radius from 0 to {} or {{ radius, range, sight }}", Attack::MAX_TILES))
        }),
    };
    MapRows: |value: Written<Lenient<String>>| match value {
        Written::List(rows) => Ok(MapRows(rows.into_iter().map(|row| row.0).collect::<Vec<_>>().join("\n"))),
        value => value.text().map(MapRows),
    };
}

/// What a value means, or the message that refuses it.
type Meaning<T> = Result<T, String>;

fn expected(kind: impl Display) -> String {
    format!("expected {kind}")
}

/// A value before it has a meaning. The items of a list are read as `Item`, and a table as `Keys`.
enum Written<Item = IgnoredAny, Keys = IgnoredAny> {
    Quoted(String),
    /// A number or a boolean, as text.
    Bare(String),
    List(Vec<Item>),
    /// TOML hands a date over as a table too.
    Table(Keys),
}

impl<Item, Keys> Written<Item, Keys> {
    fn text(&self) -> Meaning<String> {
        match self {
            // A name that has lost a letter would be another name.
            Written::Quoted(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err("a letter is not UTF-8: save the file as UTF-8".to_owned())
            }
            Written::Quoted(text) => Ok(text.clone()),
            _ => Err(expected("text in quotes")),
        }
    }

    /// The value without quotes and blanks, or nothing if it is not a single one.
    fn word(&self) -> &str {
        match self {
            Written::Quoted(text) | Written::Bare(text) => text.trim(),
            Written::List(_) | Written::Table(_) => "",
        }
    }

    fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Meaning<T> {
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(self.word()));
        let words = || choices.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(", ");
        found.map(|(_, value)| value.clone()).ok_or_else(|| expected(format_args!("one of {}", words())))
    }

    fn flag(&self) -> Meaning<bool> {
        self.choice(&[("true", true), ("false", false), ("on", true), ("off", false)])
    }

    fn radius(&self) -> Meaning<u8> {
        self.whole(0..=Attack::MAX_TILES)
    }

    fn integer(&self) -> Option<i128> {
        self.word().strip_suffix(".0").unwrap_or(self.word()).parse().ok()
    }

    fn whole<T: TryFrom<i128> + PartialOrd + Display>(&self, range: RangeInclusive<T>) -> Meaning<T> {
        let integer = self.integer().ok_or_else(|| expected("a whole number"))?;
        let number = T::try_from(integer).ok().filter(|number| range.contains(number));
        number.ok_or_else(|| expected(format_args!("a whole number from {} to {}", range.start(), range.end())))
    }

    fn positive<T: TryFrom<i128> + From<u8> + PartialOrd + Display, N: TryFrom<T>>(&self, most: T) -> Meaning<N> {
        N::try_from(self.whole(T::from(1)..=most)?).map_err(|_| expected("above 0"))
    }
}

impl Written<Written> {
    fn coordinates(&self) -> Option<Vec<i32>> {
        let Written::List(items) = self else { return None };
        items.iter().map(|item| item.integer()?.try_into().ok()).collect()
    }
}

impl<'de, Item: Deserialize<'de>, Keys: Deserialize<'de>> Deserialize<'de> for Written<Item, Keys> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WrittenVisitor(PhantomData))
    }
}

struct WrittenVisitor<Item, Keys>(PhantomData<(Item, Keys)>);

macro_rules! visit_bare {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Self::Value, E> {
            Ok(Written::Bare(format!("{value:?}")))
        }
    )*};
}

impl<'de, Item: Deserialize<'de>, Keys: Deserialize<'de>> Visitor<'de> for WrittenVisitor<Item, Keys> {
    type Value = Written<Item, Keys>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_bare!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Written::Quoted(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Written::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Keys::deserialize(de::value::MapAccessDeserializer::new(entries)).map(Written::Table)
    }
}

/// An item of a list that is written as a table. Serde alone would also take its values without their keys.
pub(super) struct Keyed<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Keyed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Keyed<T>, D::Error> {
        deserializer.deserialize_map(KeyedVisitor(PhantomData))
    }
}

struct KeyedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for KeyedVisitor<T> {
    type Value = Keyed<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of tables, each { key = value }")
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Keyed<T>, A::Error> {
        T::deserialize(de::value::MapAccessDeserializer::new(entries)).map(Keyed)
    }
}

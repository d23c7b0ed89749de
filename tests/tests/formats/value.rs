//! What a reader makes of bytes. Asking a value for what it is not fails the test.

use std::ops::Index;

use crate::grammar::Word;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An option that is there is its value.
    Absent,
    Bool(bool),
    Number(i128),
    /// A list or array of fixed-width numbers, which make up most of a snapshot.
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Group(Vec<(Word, Value)>),
    Variant(Word, Box<Value>),
}

impl Value {
    /// A field of a group or a variant.
    pub fn get(&self, name: &str) -> Option<&Value> {
        match self {
            Value::Group(fields) => fields.iter().find(|field| field.0 == name).map(|field| &field.1),
            Value::Variant(_, fields) => fields.get(name),
            _ => None,
        }
    }

    pub fn present(&self) -> Option<&Value> {
        (*self != Value::Absent).then_some(self)
    }

    #[track_caller]
    pub fn number<T: TryFrom<i128>>(&self) -> T {
        let Value::Number(number) = *self else { panic!("{self:?} is no number") };
        T::try_from(number).ok().expect("the number fits")
    }

    #[track_caller]
    pub fn bytes(&self) -> &[u8] {
        let Value::Bytes(bytes) = self else { panic!("{self:?} are no bytes") };
        bytes
    }

    #[track_caller]
    pub fn items(&self) -> &[Value] {
        let Value::List(items) = self else { panic!("{self:?} is no list") };
        items
    }

    #[track_caller]
    pub fn variant(&self) -> Word {
        let Value::Variant(name, _) = self else { panic!("{self:?} is no variant") };
        name
    }
}

impl Index<&str> for Value {
    type Output = Value;

    /// Follows a path with dots.
    #[track_caller]
    fn index(&self, path: &str) -> &Value {
        path.split('.').try_fold(self, Value::get).unwrap_or_else(|| panic!("there is no field {path}"))
    }
}

//! The keys by which goals, routes and tables name each other.

use crate::base::cow::key;

key!(pub(crate) GoalKey, GoalTag);
key!(pub(crate) RouteKey, RouteTag);
key!(pub(crate) TableKey, TableTag);

//! Borrowed state, and the typed declarations through which jobs reach it.
//!
//! A job gets its references from its declarations and from nowhere else, so it cannot touch what it did
//! not declare. Each resource sits in a lock, which is how that is done without `unsafe`; the graph's order
//! keeps the lock free, so nobody ever waits for it.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

const IN_USE: &str = "a resource is in use by another graph, or was left half written by a panic";

/// State that the jobs of a [`Graph`](crate::Graph) share, borrowed for as long as they need it.
///
/// What no job writes needs no `Resource`: closures can capture a shared reference to it.
#[derive(Debug)]
pub struct Resource<'state, T: ?Sized> {
    state: RwLock<&'state mut T>,
}

impl<'state, T: ?Sized> Resource<'state, T> {
    /// Borrows `state`.
    pub fn new(state: &'state mut T) -> Self {
        Self { state: RwLock::new(state) }
    }

    /// Declares that a job takes `&T`. It runs after the earlier jobs that write this resource.
    pub fn read(&self) -> Read<'_, 'state, T> {
        Read(self)
    }

    /// Declares that a job takes `&mut T`. It runs after the earlier jobs that read or write this resource.
    pub fn write(&self) -> Write<'_, 'state, T> {
        Write(self)
    }

    fn claim(&self, kind: AccessKind) -> AccessClaim {
        // A graph borrows its resources, so their addresses are stable and distinct.
        AccessClaim { resource: std::ptr::from_ref(self).addr(), kind }
    }
}

/// A job's declaration that it reads a resource, from [`Resource::read`].
#[derive(Debug)]
pub struct Read<'resource, 'state, T: ?Sized>(&'resource Resource<'state, T>);

/// A job's declaration that it writes a resource, from [`Resource::write`].
#[derive(Debug)]
pub struct Write<'resource, 'state, T: ?Sized>(&'resource Resource<'state, T>);

/// What a job declares: a [`Read`], a [`Write`], or a tuple of 1 to 10 of these.
///
/// The job's argument has the same shape, with `&T` for each read and `&mut T` for each write.
/// This trait is sealed.
pub trait Access: Declare + for<'job> Lend<'job> {}

impl<A: Declare + for<'job> Lend<'job>> Access for A {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
}

/// One declaration, without its type.
#[derive(Clone, Copy, Debug)]
pub struct AccessClaim {
    pub(crate) resource: usize,
    pub(crate) kind: AccessKind,
}

impl AccessClaim {
    pub(crate) fn conflicts_with(self, other: Self) -> bool {
        self.resource == other.resource && (self.kind == AccessKind::Write || other.kind == AccessKind::Write)
    }
}

/// Lists the claims of an access, and takes their locks.
pub trait Declare {
    type Guard;

    fn declare(&self, declare: &mut impl FnMut(AccessClaim));

    fn acquire(self) -> Self::Guard;
}

/// Turns the locks of an access into a job's argument.
///
/// `Outlives` limits `for<'job>` to lifetimes that the state outlives. With a generic associated type
/// instead, the compiler would demand `'static` state.
pub trait Lend<'job, Outlives = &'job Self>: Declare {
    type Argument;

    fn lend(guard: &'job mut Self::Guard) -> Self::Argument;
}

impl<'resource, 'state, T: ?Sized> Declare for Read<'resource, 'state, T> {
    type Guard = RwLockReadGuard<'resource, &'state mut T>;

    fn declare(&self, declare: &mut impl FnMut(AccessClaim)) {
        declare(self.0.claim(AccessKind::Read));
    }

    fn acquire(self) -> Self::Guard {
        self.0.state.try_read().expect(IN_USE)
    }
}

impl<'job, T: ?Sized> Lend<'job> for Read<'_, '_, T> {
    type Argument = &'job T;

    fn lend(guard: &'job mut Self::Guard) -> &'job T {
        guard
    }
}

impl<'resource, 'state, T: ?Sized> Declare for Write<'resource, 'state, T> {
    type Guard = RwLockWriteGuard<'resource, &'state mut T>;

    fn declare(&self, declare: &mut impl FnMut(AccessClaim)) {
        declare(self.0.claim(AccessKind::Write));
    }

    fn acquire(self) -> Self::Guard {
        self.0.state.try_write().expect(IN_USE)
    }
}

impl<'job, T: ?Sized> Lend<'job> for Write<'_, '_, T> {
    type Argument = &'job mut T;

    fn lend(guard: &'job mut Self::Guard) -> &'job mut T {
        guard
    }
}

macro_rules! tuple_access {
    ($($member:ident $index:tt)+) => {
        impl<$($member: Declare),+> Declare for ($($member,)+) {
            type Guard = ($($member::Guard,)+);

            fn declare(&self, declare: &mut impl FnMut(AccessClaim)) {
                $(self.$index.declare(declare);)+
            }

            fn acquire(self) -> Self::Guard {
                ($(self.$index.acquire(),)+)
            }
        }

        impl<'job, $($member: Lend<'job>),+> Lend<'job> for ($($member,)+) {
            type Argument = ($($member::Argument,)+);

            fn lend(guard: &'job mut Self::Guard) -> Self::Argument {
                ($($member::lend(&mut guard.$index),)+)
            }
        }
    };
}

tuple_access!(A 0);
tuple_access!(A 0 B 1);
tuple_access!(A 0 B 1 C 2);
tuple_access!(A 0 B 1 C 2 D 3);
tuple_access!(A 0 B 1 C 2 D 3 E 4);
tuple_access!(A 0 B 1 C 2 D 3 E 4 F 5);
tuple_access!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
tuple_access!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
tuple_access!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);
tuple_access!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9);

//! Why every agent arrives, or rests and says why. All of this decides results.
//!
//! Arbitration sees one step ahead. That keeps a crowd flowing, but proves nothing: in a dead end, or among large
//! bodies, agents can wait for each other or push each other to and fro for ever. So each walker is [`watch`]ed, and one
//! that is held up gets a [*look*](looks) after the commit:
//!
//! | It finds that the agent | And then |
//! |---|---|
//! | is in a queue or a jam that moves ([`examine`]) | Nothing happens. |
//! | is at the rim of its goal's crowd ([`settling`](crate::agents::lifecycle::settling)) | It settles. |
//! | is in a [`knot`], for which a search finds a joint plan | The plan claims its tiles, and runs to its end. |
//! | is in a knot that has none, or behind one who is | It is `Blocked`, and searches again when the knot changes. |
//!
//! # The argument
//!
//! Suppose that no command comes, that no goal moves, and that nobody patrols. Queues move up only for past commands, and
//! each of those sends an agent off at most twice.
//!
//! 1. A walker that goes on stepping is looked at again and again. Its setbacks see to that soon, and its age at last.
//! 2. Such a look measures its distance along its route. If that is not its best so far, it gets *strikes*. Only a new
//!    best takes them all away, and a whole number can fall only so often. Being pushed off its goal, and trading
//!    places in a group, cost strikes too. So does a long wait, since a large body can push without stepping.
//! 3. With many strikes an agent is *gentle*, and displaces nobody. With more it neither steps nor gets a plan, until
//!    there is *news*, which takes a few away. Without commands the only news is a first arrival, and each goal has one.
//! 4. So each agent takes finitely many steps of its own, and is the hero of finitely many plans. Every other step is a
//!    push in such a turn, part of such a plan, or an idle agent's one walk [home](homing) after either.
//! 5. Then nobody moves. Each walker waits, and is looked at. Whoever waits for nobody, for a non-walker, for one who
//!    faces it or in a ring gets no more plans, and so settles or is `Blocked`. So, in turn, do those behind it.
//!
//! A walker that is [steered](crate::agents::store::Steer) gets no look. A formation's march ends after a bounded number of
//! steps, and [`combat`](crate::agents::lifecycle::combat) has an argument of its own.
//!
//! The budget only delays a search: each tick earns some, and whoever has gone longest without one is served first.
//!
//! Strikes bound the worst case, and seldom run out. A plan takes its hero through the whole obstruction, and puts back
//! those whom it took off their goals, so a knot is nearly always untied once.

mod examine;
mod homing;
mod knot;
mod looks;
mod plans;
pub(crate) mod watch;

use throng_jobs::Executor;

use looks::{Looks, SceneOf};
pub(crate) use plans::review_plans;

use super::report::MovementReport;
use crate::agents::lifecycle::Lifecycle;
use crate::rules::RestRules;

/// Looks at those whom the commit has reported as held up, and empties their list.
pub(crate) fn untie_knots(
    life: &mut Lifecycle<'_>,
    rules: &RestRules,
    scene_of: SceneOf<'_>,
    report: &mut MovementReport,
    executor: &Executor,
) {
    review_plans(life);
    life.crowd.knots.debt = life.crowd.knots.debt.saturating_sub(rules.units_per_tick);
    let mut looks = Looks::new(life, rules, scene_of);
    looks.look_at(&report.held_up, executor);
    report.held_up.clear();
    let Looks { life, mut claimed, is_behind, has_changed, .. } = looks;
    report.had_activity |=
        homing::send_home(life, rules, &mut claimed) | has_changed | !life.crowd.knots.plans.is_empty();
    life.report_obstacles();

    let knots = &mut life.crowd.knots;
    if report.had_activity {
        knots.stir(life.tick);
    } else if knots.is_roll_call(life.tick) && !is_behind {
        knots.owes_roll_call = false;
    }
}

//! Updates a table for one new exit, without a rebuild.
//!
//! A way can only improve by using the new exit, once. So it starts in a room that now gets to the exit's far end
//! more cheaply, ends in a room that the exit's near end now gets to more cheaply, and begins like the old way to the
//! near end. Only those pairs are compared, and their old costs are read off the table itself.

use super::layout::Layout;
use super::rows::{Choices, Entry, Rows, cover};
use super::table::Table;
use crate::base::search::Search;

/// An exit about to join two rooms of a zone, which are named by rank.
#[derive(Clone, Copy, Debug)]
pub(super) struct NewEdge {
    pub from: u16,
    pub slot: u16,
    pub to: u16,
    pub cost: u32,
}

/// A room that the new exit brings closer to something.
struct Gainer {
    rank: u16,
    /// The cost from here to the far end of the new exit.
    cost_through: u64,
    first_entry: Entry,
    improved_columns: Vec<u16>,
}

/// Makes a table that is right for `layout` right for `layout` and `new` together.
pub(super) fn add_edge(table: &mut Table, layout: &Layout, new: NewEdge) {
    let mut old_costs = TableCosts::new(table, layout);
    let mut gainers = gainers(&mut old_costs, new);
    if gainers.is_empty() {
        return;
    }
    let [mut from_near_end, mut from_far_end] = [Search::default(), Search::default()];
    layout.explore(&mut from_near_end, new.from, drop);
    layout.explore(&mut from_far_end, new.to, drop);
    for goal in layout.ranks() {
        let Some(onward) = from_far_end.cost(goal.into()) else { continue };
        if beats(u64::from(new.cost) + onward, from_near_end.cost(goal.into())) {
            for gainer in &mut gainers {
                if beats(gainer.cost_through + onward, old_costs.between(gainer.rank, goal)) {
                    gainer.improved_columns.push(table.columns[usize::from(goal)]);
                }
            }
        }
    }
    table.rows = rewritten_rows(table, layout, &gainers);
}

fn beats(cost: u64, old_cost: Option<u64>) -> bool {
    old_cost.is_none_or(|old_cost| cost < old_cost)
}

/// In order of rank.
fn gainers(old_costs: &mut TableCosts<'_>, new: NewEdge) -> Vec<Gainer> {
    let (table, layout) = (old_costs.table, old_costs.layout);
    let gainer = |rank| {
        let cost_through = old_costs.between(rank, new.from)? + u64::from(new.cost);
        let slot =
            if rank == new.from { new.slot } else { layout.edge(rank, new.from, table.entry(rank, new.from))?.slot };
        Some(Gainer { rank, cost_through, first_entry: Entry::of_slot(slot), improved_columns: Vec::new() })
    };
    let mut gainers: Vec<Gainer> = layout.ranks().filter_map(gainer).collect();
    gainers.retain(|gainer| beats(gainer.cost_through, old_costs.between(gainer.rank, new.to)));
    gainers
}

fn rewritten_rows(table: &Table, layout: &Layout, gainers: &[Gainer]) -> Rows {
    let mut rows = Rows::new(layout.room_count());
    let mut gainers = gainers.iter().peekable();
    for rank in layout.ranks() {
        let Some(gainer) = gainers.next_if(|gainer| gainer.rank == rank) else {
            rows.push_copy(&table.rows, rank);
            continue;
        };
        let mut row: Vec<_> = table.rows.entries(rank).map(|entry| Some(Choices::only(entry))).collect();
        row[usize::from(table.columns[usize::from(rank)])] = None;
        for &column in &gainer.improved_columns {
            row[usize::from(column)] = Some(Choices::only(gainer.first_entry));
        }
        rows.push(&cover(row));
    }
    rows.shrink_to_fit();
    rows
}

/// Sums costs along a table's ways. A series of questions about one goal visits each room once.
struct TableCosts<'a> {
    table: &'a Table,
    layout: &'a Layout,
    known: Vec<Option<Known>>,
    /// The rooms passed on the current way, with the cost of leaving each.
    trail: Vec<(u16, u32)>,
}

#[derive(Clone, Copy)]
struct Known {
    goal: u16,
    cost: Option<u64>,
}

impl<'a> TableCosts<'a> {
    fn new(table: &'a Table, layout: &'a Layout) -> TableCosts<'a> {
        TableCosts { table, layout, known: vec![None; layout.room_count()], trail: Vec::new() }
    }

    fn between(&mut self, from: u16, goal: u16) -> Option<u64> {
        self.known[usize::from(goal)] = Some(Known { goal, cost: Some(0) });
        let mut here = from;
        let mut cost = loop {
            let known = &mut self.known[usize::from(here)];
            if let Some(known) = known.filter(|known| known.goal == goal) {
                break known.cost;
            }
            // Until the way proves to arrive. This also ends a circle in a table that was loaded from wrong bytes.
            *known = Some(Known { goal, cost: None });
            let Some(edge) = self.layout.edge(here, goal, self.table.entry(here, goal)) else { break None };
            self.trail.push((here, edge.cost));
            here = edge.to;
        };
        while let Some((room, step_cost)) = self.trail.pop() {
            cost = cost.map(|onward| onward + u64::from(step_cost));
            self.known[usize::from(room)] = Some(Known { goal, cost });
        }
        cost
    }
}

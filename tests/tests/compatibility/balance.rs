//! Dealing space out to workers.

use throng_jobs::balance::{
    Bounds, Container, ContainerId, Cost, CostBalanced, CostModel, Move, Occupant, Owners, Plan, Policy, Ratio, Reason,
    Situation, Worker, WorkerId,
};

use crate::Result;

struct AllTo(WorkerId);

impl Policy for AllTo {
    fn plan(&self, situation: &Situation<'_>) -> Plan {
        let ids = situation.containers().iter().map(|container| container.id());
        Plan::new(ids.map(|id| Move::new(id, situation.owner(id), self.0, Reason::Other("it is night".into()))))
    }
}

#[test]
fn zones_are_dealt_out() -> Result {
    let zone = |id, x| Container::new(ContainerId::new(id), Bounds::flat([x, 0], [x + 64, 64]));
    let containers = [zone(0, 0).with_occupants(Occupant::Human, 3), zone(1, 64), zone(2, 128)];
    let workers = [0, 1].map(|id| Worker::new(WorkerId::new(id)).with_utilisation(Ratio::percent(20)));
    let policy = CostBalanced::new().with_costs(CostModel::new().with_base(Cost::new(2)));
    let mut owners = Owners::new();

    policy.plan(&Situation::new(0, &containers, &workers, &owners)?).apply(&mut owners);
    let [busy, second, third] = containers.each_ref().map(|container| owners[&container.id()].get());
    assert!(busy != second && second == third);

    let plan = AllTo(workers[0].id()).plan(&Situation::new(1, &containers, &workers, &owners)?);
    assert!(plan.moves.len() == 3 && plan.moves[2].to_string().ends_with("because it is night."));
    Ok(())
}

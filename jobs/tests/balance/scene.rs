//! Small worlds, drawn as text: a letter for each container's owner, and `.` for none.

use throng_jobs::balance::*;

pub const SIDE: i32 = 64;
pub const NOW: u64 = 100;

#[derive(Clone, Debug)]
pub struct Scene {
    pub containers: Vec<Container>,
    pub workers: Vec<Worker>,
    pub owners: Owners,
    pub policy: CostBalanced,
}

pub fn square(id: u32, column: i32, row: i32) -> Container {
    let (x, y) = (column * SIDE, row * SIDE);
    Container::new(ContainerId::new(id), Bounds::flat([x, y], [x + SIDE, y + SIDE]))
}

pub fn ids<const N: usize>(ids: [u32; N]) -> Vec<ContainerId> {
    ids.map(ContainerId::new).to_vec()
}

impl Scene {
    /// Squares of cost 1, numbered in reading order, with `/` between rows. Worker 0 is `a`.
    pub fn new(picture: &str, worker_count: u32) -> Self {
        let (mut containers, mut owners) = (Vec::new(), Owners::new());
        for (row, line) in (0..).zip(picture.split('/')) {
            for (column, letter) in (0..).zip(line.bytes()).filter(|&(_, letter)| letter != b' ') {
                let container = square(containers.len() as u32, column, row);
                owners.extend(letter.checked_sub(b'a').map(|worker| (container.id(), WorkerId::new(worker.into()))));
                containers.push(container);
            }
        }
        let workers = (0..worker_count).map(WorkerId::new).map(Worker::new).collect();
        Self { containers, workers, owners, policy: CostBalanced::new() }
    }

    pub fn edit(mut self, ids: impl IntoIterator<Item = usize>, change: impl Fn(Container) -> Container) -> Self {
        ids.into_iter().for_each(|id| self.containers[id] = change(self.containers[id].clone()));
        self
    }

    pub fn cost(self, id: usize, cost: u32) -> Self {
        self.edit([id], |container| container.with_reported_cost(Cost::new(cost)))
    }

    pub fn tie(self, ids: impl IntoIterator<Item = usize>) -> Self {
        self.edit(ids, |container| container.with_tie(TieId::new(0)))
    }

    pub fn hold(self, ids: impl IntoIterator<Item = usize>) -> Self {
        self.edit(ids, |container| container.with_hold_until(NOW + 1))
    }

    pub fn dedicate(self, ids: impl IntoIterator<Item = usize>) -> Self {
        self.edit(ids, Container::with_own_worker)
    }

    /// Puts a player in the first row, `offset` units from the container's left side.
    pub fn player(self, id: usize, offset: i32) -> Self {
        self.edit([id], |container| container.clone().with_player_at([container.bounds().low[0] + offset, 1, 0]))
    }

    pub fn utilised(mut self, thousandths: &[u32]) -> Self {
        for (worker, &share) in self.workers.iter_mut().zip(thousandths) {
            *worker = worker.with_utilisation(Ratio::from_thousandths(share));
        }
        self
    }

    pub fn set(self, change: impl Fn(CostBalanced) -> CostBalanced) -> Self {
        Self { policy: change(self.policy), ..self }
    }

    pub fn plan(&self) -> Plan {
        self.policy.plan(&Situation::new(NOW, &self.containers, &self.workers, &self.owners).unwrap())
    }

    pub fn applied(mut self) -> Self {
        self.plan().apply(&mut self.owners);
        self
    }

    /// The owners' letters after the plan, in order of id.
    pub fn outcome(&self) -> String {
        self.clone().applied().owners.values().map(|worker| char::from(b'a' + worker.get() as u8)).collect()
    }
}

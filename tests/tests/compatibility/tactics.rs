//! Assignment and the move resolver.

use throng::AgentId;
use throng::tactics::{
    Assigner, Candidate, CandidateId, Coverage, Decision, MoveOption, MoveRequest, MoveResolver, Requester,
    TacticsError,
};

use crate::Result;

const FIRST: AgentId = AgentId::new(0);
const SECOND: AgentId = AgentId::new(1);

#[test]
fn targets_are_shared_out() -> Result {
    let squad = [Requester::new(FIRST, (4, 0)).with_priority(1), Requester::new(SECOND, (7, 0))];
    let cover =
        [Candidate::new(CandidateId::new(0), (6, 0)), Candidate::new(CandidateId::new(1), (0, 0)).with_capacity(2)];
    let steps = |who: &Requester, to: &Candidate| Some(i64::from(who.tile().x.abs_diff(to.tile().x)));
    let mut assigner = Assigner::new();
    assert_eq!(assigner.greedy(&squad, &cover, steps)?.total_score(), 9);
    let best = assigner.exact(&squad, &cover, steps)?;
    assert_eq!((best.coverage(), best.assigned_count()), (Coverage::Complete, 2));
    assert_eq!(
        best.rows()[0].pairing.map(|it| (it.candidate, it.tile, it.score)),
        Some((cover[1].id(), cover[1].tile(), 4))
    );
    assert_eq!(assigner.exact(&[squad[0]; 2], &cover, steps).err(), Some(TacticsError::RepeatedAgent(FIRST)));
    Ok(())
}

#[test]
fn one_gets_the_door() -> Result {
    let door = MoveOption::new((1, 0), 0);
    let requests = [MoveRequest::new(FIRST, (0, 0), 0..1), MoveRequest::new(SECOND, (2, 0), 1..2).with_priority(5)];
    let mut resolver = MoveResolver::new();
    let resolution = resolver.resolve(&requests, &[door; 2], |_, _| true)?;
    assert!(resolution.rows().iter().map(|row| row.decision).eq([Decision::Wait, Decision::Reserved(door)]));
    assert!(resolution.congestion().eq([(door.tile(), 2)]) && resolution.tiles()[0].reservations == 1);
    Ok(())
}

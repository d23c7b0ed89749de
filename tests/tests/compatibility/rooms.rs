//! The router for rooms and exits.

use throng::rooms::{ActorId, Exit, Lock, RoomError, Router, Scope, Settings, Step, TableState, Walker};

use crate::Result;

#[test]
fn a_thief_takes_the_tunnel() -> Result {
    let mut router = Router::with_settings(Settings::default().classes_per_zone(4));
    let bank = router.add_zone();
    let (hall, vault) = (router.add_room(bank)?, router.add_room(bank)?);
    let door = router.add_exit(Exit::new(hall, vault).with_lock(Lock::Static))?;
    let tunnel = router.add_exit(Exit::new(hall, vault).with_cost(50))?;
    router.mark_navigable(Scope::Zone(bank))?;

    assert_eq!(router.routes().next_hop(hall, vault)?.map(|hop| (hop.exit, hop.to, hop.cost)), Some((door, vault, 1)));
    assert_eq!(router.routes_for(ActorId::new(7), &mut |exit| exit != door).path(hall, vault)?[0].exit, tunnel);
    assert!(matches!(router.routes().hop_count(vault, hall), Err(RoomError::NoRoute { .. })));

    router.set_cost(door, 99)?;
    let rebuild = router.start_rebuild(bank)?;
    router.finish_rebuild(rebuild.run())?;
    let table = router.save_table(bank)?;
    router.load_table(bank, &table)?;
    assert_eq!(router.zone_report(bank)?.table, TableState::Current);

    let mut guard = Walker::to(vault);
    assert!(matches!(guard.step(&mut router.routes(), hall)?, Step::Take(hop) if hop.exit == tunnel));
    router.advance(1);
    assert_eq!(guard.step(&mut router.routes(), vault)?, Step::Arrived);
    Ok(())
}

// A program of the first release. What a release has shipped here is never edited, only added to.
//
// It fills structs by position and gives constants as numbers, as a compiled program does.

#include "expect.h"

static void the_fixed_structs_keep_their_sizes(void) {
  EXPECT(sizeof(ThrongPoint) == 24);
  EXPECT(sizeof(ThrongTile) == 12);
  EXPECT(sizeof(ThrongEdit) == 36);
  EXPECT(sizeof(ThrongGround) == 16);
  EXPECT(sizeof(ThrongFooting) == 8);
  EXPECT(sizeof(ThrongGoal) == 36);
  EXPECT(sizeof(ThrongSpeed) == 8);
  EXPECT(sizeof(ThrongAgent) == 92);
  EXPECT(sizeof(ThrongAgentState) == 68);
  EXPECT(sizeof(ThrongOrder) == 44);
  EXPECT(sizeof(ThrongEvent) == 40);
  EXPECT(sizeof(ThrongPosition) == 20);
  EXPECT(sizeof(ThrongPose) == 20);
  EXPECT(sizeof(ThrongSprite) == 32);
  EXPECT(sizeof(ThrongChange) == 36);
  EXPECT(sizeof(ThrongEntity) == 56);
  EXPECT(sizeof(ThrongFilter) == 40);
  EXPECT(sizeof(ThrongQuery) == 64);
  EXPECT(sizeof(ThrongHit) == 8);
  EXPECT(sizeof(ThrongApplied) == 12);
  EXPECT(sizeof(ThrongDesync) == 16);
  EXPECT(sizeof(ThrongFault) == 256);
  EXPECT(sizeof(ThrongComponents) == 152);
  EXPECT(sizeof(ThrongPending) == 8);
  EXPECT(sizeof(ThrongWrite) == 32);
  EXPECT(sizeof(ThrongSeamEvent) == 48);
  EXPECT(sizeof(ThrongRefusal) == 256);
  EXPECT(sizeof(ThrongSeamPose) == 32);
}

static void an_agent_walks_and_is_rolled_back(void) {
  // The options were 128 bytes long. Four moves, the CPU and one thread.
  ThrongOptions options = {128, 8, 4, 1, 7, 4, 1, 0, 0, 1, 1};
  ThrongAgent scout = {{0, 0, 0}, 0, {1, {3, 0, 0}}};
  ThrongEdit wall = {0, {1, 0, 0}};
  ThrongSim sim;
  ThrongSnapshot snapshot;
  ThrongEvent events[4];
  ThrongPosition position;
  uint32_t id, count;
  EXPECT(throng_abi_version() >= 1);
  OK(throng_create(&options, &sim));
  OK(throng_spawn(sim, &scout, 1, &id));
  OK(throng_edit(sim, &wall, 1, 0));
  OK(throng_snapshot(sim, &snapshot));

  run(sim, 5);
  OK(throng_list_events(sim, events, COUNT(events), &count));
  EXPECT(count == 2 && events[0].kind == 1 && events[1].kind == 4 && events[1].agent == id);
  OK(throng_list_positions(sim, &position, 1, &count));
  EXPECT(is_at(position.tile, 3, 0) && position.status == 3);

  OK(throng_restore(sim, snapshot));
  OK(throng_list_positions(sim, &position, 1, &count));
  EXPECT(is_at(position.tile, 0, 0));
  EXPECT(throng_park(sim, id + 1) == 11);
  OK(throng_destroy(snapshot));
  OK(throng_destroy(sim));
}

int main(void) {
  the_fixed_structs_keep_their_sizes();
  an_agent_walks_and_is_rolled_back();
}

// Group orders, fights, and the check of a packet.

#include "expect.h"

static ThrongAgentState state_of(ThrongSim sim, uint32_t agent) {
  ThrongAgentState state;
  OK(throng_get_agents(sim, &agent, 1, &state));
  return state;
}

static uint32_t opponent_of(ThrongSim sim, uint32_t agent) {
  uint32_t opponent = 0;
  OK(throng_get_opponents(sim, &agent, 1, &opponent));
  return opponent;
}

static int is_taken(ThrongSim sim, int x, int y) {
  uint32_t agent = 0;
  OK(throng_get_occupants(sim, &(ThrongTile){x, y, 0}, 1, &agent));
  return agent != THRONG_NO_ID;
}

// Runs ticks until there is an event of this kind.
static ThrongEvent await(ThrongSim sim, ThrongEventKind kind) {
  for (int tick = 0;; tick++) {
    ThrongEvent events[16];
    uint32_t count = 0;
    EXPECT(tick < 60);
    run(sim, 1), OK(throng_list_events(sim, events, COUNT(events), &count));
    for (uint32_t index = 0; index < count; index++) {
      if (events[index].kind == kind) return events[index];
    }
  }
}

static void formations(void) {
  const ThrongSim sim = field(40, 40, 0);
  uint32_t ids[4], count = 0;
  ThrongMember placed[4];
  const ThrongAgent agent = {.tile = {3, 3, 0}, .placement = THRONG_PLACEMENT_NEAREST};
  OK(throng_spawn(sim, (ThrongAgent[]){agent, agent, agent, agent}, 4, ids));
  OK(throng_despawn(sim, &ids[1], 1));
  ThrongGroupOrder line = {sizeof line, {20, 10, 0}, THRONG_FORMATION_LINE, .facing_y = 1, .spacing = 3};
  OK(throng_order_group(sim, ids, 4, &line, NULL, 0, placed, &count));
  EXPECT(count == 3 && placed[1].agent == 2 && placed[1].place.y == 10);

  const ThrongSlot slots[] = {{0, 0}, {-2, 1}, {-4, 0}};
  ThrongGroupOrder own = {sizeof own, {30, 30, 0}, THRONG_FORMATION_SLOTS, .facing_x = 1, .is_queued = 1};
  REFUSED(INVALID, throng_order_group(sim, ids, 4, &own, slots, 2, placed, &count));
  run(sim, 80);
  EXPECT(is_taken(sim, 17, 10) && is_taken(sim, 20, 10) && is_taken(sim, 23, 10));
  line.to = (ThrongTile){5, 30, 0};
  OK(throng_order_group(sim, ids, 4, &line, NULL, 0, placed, &count));
  OK(throng_order_group(sim, ids, 4, &own, slots, 3, placed, &count));
  EXPECT(await(sim, THRONG_EVENT_ARRIVED).to.x < 10);
  run(sim, 120);
  EXPECT(is_taken(sim, 30, 30) && is_taken(sim, 28, 31) && is_taken(sim, 26, 30));

  line.attacks = 1, line.attack.radius = 33;
  REFUSED(INVALID, throng_order_group(sim, ids, 4, &line, NULL, 0, placed, &count));
  line.attacks = 0, line.formation = (ThrongFormation)6;
  REFUSED(INVALID, throng_order_group(sim, ids, 4, &line, NULL, 0, placed, &count));
  OK(throng_destroy(sim));
}

static void fights(void) {
  const ThrongSim sim = field(40, 20, 0);
  enum { ARCHER, ORC, TRADER };
  uint32_t ids[3], count = 0;
  uint8_t is_hostile = 0;
  const ThrongAgent agents[] = {{.tile = {0, 5, 0}}, {.tile = {25, 9, 0}, .team = 1}, {.tile = {8, 6, 0}, .team = 2}};
  OK(throng_spawn(sim, agents, 3, ids));
  OK(throng_set_hostility(sim, 0, 2, 0)), REFUSED(INVALID, throng_set_hostility(sim, 1, 1, 1));
  OK(throng_get_hostility(sim, 2, 0, &is_hostile)), EXPECT(is_hostile);
  OK(throng_get_hostility(sim, 0, 2, &is_hostile)), EXPECT(!is_hostile);

  const ThrongGoal east = {THRONG_GOAL_TILE, .tile = {39, 5, 0}};
  OK(throng_attack(sim, &(ThrongAttackOrder){ARCHER, east, {.radius = 8, .range = 5, .needs_sight = 1}}, 1));
  const ThrongEvent engaged = await(sim, THRONG_EVENT_ENGAGED);
  EXPECT(engaged.agent == ARCHER && engaged.other == ORC && state_of(sim, ARCHER).tile.x < 23);
  EXPECT(state_of(sim, ARCHER).status == THRONG_STATUS_ENGAGED);
  EXPECT(opponent_of(sim, ARCHER) == ORC && opponent_of(sim, ORC) == THRONG_NO_ID);

  // Without a goal, the orc fights from where it stands.
  ThrongEngagement engagements[2];
  OK(throng_attack(sim, &(ThrongAttackOrder){.agent = ORC, .attack.range = 6}, 1));
  run(sim, 3), OK(throng_list_engagements(sim, engagements, 2, &count));
  EXPECT(count == 2 && engagements[1].agent == ORC && engagements[1].opponent == ARCHER);
  OK(throng_despawn(sim, &ids[ORC], 1));
  EXPECT(await(sim, THRONG_EVENT_DISENGAGED).agent == ARCHER && is_at(await(sim, THRONG_EVENT_ARRIVED).to, 39, 5));

  ThrongOrder hunt = {TRADER, THRONG_ORDER_GO, {THRONG_GOAL_NEAREST_ENEMY, .id = 2, .range = 1}};
  OK(throng_order(sim, &hunt, 1));
  const ThrongGoal goal = state_of(sim, TRADER).goal;
  EXPECT(memcmp(&goal, &hunt.goal, sizeof goal) == 0 && await(sim, THRONG_EVENT_ARRIVED).to.x >= 38);
  hunt.goal.id = 256;
  REFUSED(INVALID, throng_order(sim, &hunt, 1));
  REFUSED(INVALID, throng_attack(sim, &(ThrongAttackOrder){.attack.reserved = 1}, 1));
  OK(throng_destroy(sim));
}

static void packets(void) {
  ThrongPacket packet = 0;
  ThrongMember placed[2];
  ThrongInspected first, second;
  uint8_t bytes[100];
  uint32_t agents[2], size = 0, count = 0;
  OK(throng_packet_create(&packet));
  const ThrongGroupOrder order = {.struct_size = sizeof order, .to = {5, 5, 0}};
  OK(throng_order_group(packet, (uint32_t[]){7, 3}, 2, &order, NULL, 0, placed, &count));
  OK(throng_set_hostility(packet, 1, 0, 0));
  OK(throng_packet_take(packet, bytes, sizeof bytes, &size));

  REFUSED(TOO_SMALL, throng_inspect(bytes, size, &first, agents, 1, &count));
  EXPECT(first.kind == THRONG_COMMAND_ORDERS && count == 2);
  OK(throng_inspect(bytes, size, &first, agents, 2, &count));
  EXPECT(agents[0] == 7 && agents[1] == 3);
  OK(throng_inspect(bytes + first.size, size - first.size, &second, agents, 2, &count));
  EXPECT(second.kind == THRONG_COMMAND_SETTINGS && count == 0 && first.size + second.size == size);
  EXPECT(throng_inspect(bytes, first.size - 1, &first, agents, 2, &count) != THRONG_OK);
  OK(throng_destroy(packet));
}

int main(void) { formations(), fights(), packets(); }

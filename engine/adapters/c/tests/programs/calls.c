// Makes every call that is not the seam's, and checks what it does. Files go to the working folder.

#include <math.h>
#include <pthread.h>

#include "expect.h"

#define AT(x, y) ((ThrongTile){x, y, 0})
#define TO(x, y) ((ThrongGoal){.kind = THRONG_GOAL_TILE, .tile = {x, y, 0}})
#define POINT(x, y) ((ThrongPoint){(x) * THRONG_ONE, (y) * THRONG_ONE, 0})
#define EDIT(what, x, y, ...) ((ThrongEdit){.kind = THRONG_EDIT_##what, .tile = {x, y, 0}, __VA_ARGS__})

static uint32_t count;

static uint32_t spawn(ThrongSim sim, ThrongAgent agent) {
  uint32_t id = THRONG_NO_ID;
  OK(throng_spawn(sim, &agent, 1, &id));
  return id;
}

static ThrongAgentState look(ThrongSim sim, uint32_t agent) {
  ThrongAgentState state;
  OK(throng_get_agents(sim, &agent, 1, &state));
  return state;
}

static ThrongInfo info_of(ThrongSim sim) {
  ThrongInfo info = {.struct_size = sizeof info};
  OK(throng_get_info(sim, &info));
  return info;
}

static void edit(ThrongSim sim, ThrongEdit one) { OK(throng_edit(sim, &one, 1, THRONG_OCCUPIED_EVICT)); }

static double distance(ThrongSim sim, ThrongWalker walker, ThrongTile from, ThrongTile to) {
  double steps;
  walker.struct_size = sizeof walker;
  OK(throng_get_distances(sim, &walker, from, &to, 1, &steps));
  return steps;
}

static void building(ThrongSim sim) {
  ThrongOptions options = {sizeof options, 3, 1, 2, .moves = 4, .rules = 1, .backend = THRONG_BACKEND_CPU};
  const uint8_t terrains[] = {0, 1, THRONG_WALL, 0, 0, THRONG_WALL + 5}, costs[] = {1, 7, 1, 1, 1, 1};
  ThrongGround grounds[2];
  OK(throng_create_from_tiles(&options, terrains, 6, costs, 6, &sim));
  OK(throng_get_ground(sim, (ThrongTile[]){{1, 0, 0}, {2, 0, 1}}, 2, grounds));
  EXPECT(grounds[0].terrain == 1 && grounds[0].cost == 7 && grounds[1].terrain == THRONG_WALL + 5);
  edit(sim, EDIT(OPAQUE, 0, 0, .value = 1)), edit(sim, EDIT(MARK, 1, 0, .value = 1));
  edit(sim, EDIT(PAINT, 1, 0, .value = 6));
  OK(throng_get_ground(sim, (ThrongTile[]){{0, 0, 0}, {1, 0, 0}}, 2, grounds));
  EXPECT(grounds[0].is_opaque && !grounds[0].is_marked && grounds[0].paint == 0);
  EXPECT(!grounds[1].is_opaque && grounds[1].is_marked && grounds[1].paint == 6);
  EXPECT(info_of(sim).width == 3 && info_of(sim).layers == 2 && info_of(sim).moves == 4 && info_of(sim).rules == 1);
  OK(throng_destroy(sim));
  EXPECT(throng_abi_version() == THRONG_ABI_VERSION && strchr(throng_version(), '.'));
}

static void edits_and_paths(ThrongSim sim) {
  const ThrongWalker plain = {.struct_size = sizeof plain};
  for (int y = 0; y < 16; y++) edit(sim, EDIT(BLOCK, 4, y, .key = 0));
  ThrongTile path[16], goals[] = {{8, 0, 0}, {3, 9, 0}, {0, 3, 0}};
  uint8_t answers[3];
  OK(throng_find_path(sim, &plain, AT(0, 0), AT(8, 0), path, 16, &count));
  EXPECT(count == 0 && isinf(distance(sim, plain, AT(0, 0), AT(8, 0))));
  OK(throng_get_reachable(sim, &plain, AT(0, 0), goals, 3, answers));
  EXPECT(!answers[0] && answers[1] && answers[2]);
  OK(throng_find_nearest_goal(sim, &plain, AT(0, 0), goals, 3, &count));
  EXPECT(count == 2);
  edit(sim, EDIT(OPAQUE, 0, 2, .value = 1));
  OK(throng_get_sight(sim, AT(0, 0), goals, 3, answers));
  EXPECT(!answers[0] && answers[1] && !answers[2]);

  uint16_t digger;
  const ThrongFooting rock = {THRONG_FOOTING_COST, THRONG_WALL, 5, 0};
  OK(throng_add_class(sim, &(ThrongClass){.struct_size = sizeof(ThrongClass)}, &rock, 1, &digger));
  EXPECT(digger == 1 && distance(sim, (ThrongWalker){.class_id = digger}, AT(0, 0), AT(8, 0)) == 12);

  edit(sim, EDIT(STAIRS, 0, 0, .to = {8, 0, 0}, .value = 3));
  edit(sim, EDIT(REMOVE_LINK, 0, 0, .to = {8, 0, 0}));
  EXPECT(distance(sim, plain, AT(8, 0), AT(0, 0)) == 3 && isinf(distance(sim, plain, AT(0, 0), AT(8, 0))));
  edit(sim, EDIT(OPEN, 4, 0, .key = 0)), edit(sim, EDIT(DOOR, 4, 0, .key = 9)), edit(sim, EDIT(COST, 4, 0, .value = 2));
  EXPECT(isinf(distance(sim, plain, AT(0, 0), AT(8, 0))));
  EXPECT(distance(sim, (ThrongWalker){.keys = &(uint32_t){9}, .key_count = 1}, AT(0, 0), AT(8, 0)) == 9);
  edit(sim, EDIT(REMOVE_DOOR, 4, 0, .key = 0));
  OK(throng_find_path(sim, &plain, AT(0, 0), AT(8, 0), path, 16, &count));
  EXPECT(count == 9 && is_at(path[4], 4, 0) && is_at(path[8], 8, 0));
}

static void fences_and_ranges(ThrongSim sim) {
  const ThrongWalker plain = {.struct_size = sizeof plain};
  ThrongWaypoint waypoints[4];
  OK(throng_find_waypoints(sim, &plain, AT(0, 0), AT(15, 6), waypoints, 4, &count));
  EXPECT(count == 2 && is_at(waypoints[1].tile, 15, 6) && !waypoints[1].is_by_link);

  edit(sim, EDIT(WINDOW, 0, 0, .to = {0, 1, 0})), edit(sim, EDIT(FENCE, 1, 0, .to = {0, 0, 0}));
  edit(sim, EDIT(THIN_WALL, 1, 0, .to = {1, 1, 0}));
  ThrongFence fences[4];
  OK(throng_list_fences(sim, AT(0, 0), AT(15, 0), fences, 4, &count));
  EXPECT(count == 3 && fences[0].kind == THRONG_FENCE_ONE_WAY && is_at(fences[0].from, 1, 0) && is_at(fences[0].to, 0, 0));
  EXPECT(fences[1].kind == THRONG_FENCE_WINDOW && fences[2].kind == THRONG_FENCE_THIN_WALL);

  ThrongReachedTile reached[4];
  OK(throng_find_tiles_within(sim, &plain, AT(0, 0), 2, reached, 4, &count));
  EXPECT(count == 3 && is_at(reached[2].tile, 2, 0) && reached[2].distance == 2);
  double map[4];
  OK(throng_get_distance_map(sim, &plain, &AT(2, 0), 1, 2, AT(0, 0), AT(1, 1), map, 4, &count));
  EXPECT(count == 4 && map[0] == 2 && map[1] == 1 && isinf(map[2]) && map[3] == 2);
  EXPECT(throng_get_distance_map(sim, &plain, NULL, 0, 2, AT(0, 0), AT(15, 15), map, 4, &count) != THRONG_OK && count == 256);

  edit(sim, EDIT(REMOVE_FENCE, 1, 0, .to = {0, 0, 0})), edit(sim, EDIT(REMOVE_THIN_WALL, 0, 1, .to = {0, 0, 0}));
  OK(throng_list_fences(sim, AT(0, 0), AT(15, 15), fences, 4, &count));
  EXPECT(count == 2 && distance(sim, plain, AT(1, 0), AT(0, 1)) == 2);
}

static void agents(ThrongSim sim) {
  uint32_t slow =
      spawn(sim, (ThrongAgent){.goal = TO(9, 0), .speed = {1, 2}, .team = 3, .key_count = 2, .keys = {8, 5}});
  uint32_t idle = spawn(sim, (ThrongAgent){.placement = THRONG_PLACEMENT_PARKED}), found[4];
  run(sim, 6);
  ThrongAgentState state = look(sim, slow);
  EXPECT(is_at(state.tile, 3, 0) && is_at(state.goal.tile, 9, 0) && state.tiles_per_tick == 0.5f && state.team == 3);
  EXPECT(state.status == THRONG_STATUS_MOVING && state.size == 1 && look(sim, idle).status == THRONG_STATUS_PARKED);
  OK(throng_list_keys(sim, slow, found, 4, &count));
  EXPECT(count == 2 && found[0] == 5 && found[1] == 8);

  OK(throng_set_keys(sim, slow, NULL, 0)), OK(throng_set_team(sim, slow, 1)), OK(throng_set_priority(sim, slow, 2));
  OK(throng_set_speed(sim, slow, (ThrongSpeed){0, 0})), OK(throng_set_pushing(sim, 1, 0, 1));
  EXPECT(state.priority == 0 && look(sim, slow).priority == 2);
  OK(throng_teleport(sim, slow, AT(7, 0), THRONG_PLACEMENT_EXACT));
  OK(throng_place(sim, idle, AT(5, 5), THRONG_PLACEMENT_EXACT));
  OK(throng_get_occupants(sim, (ThrongTile[]){{5, 5, 0}, {6, 5, 0}}, 2, found));
  EXPECT(found[0] == idle && found[1] == THRONG_NO_ID && look(sim, slow).tiles_per_tick == 1);
  OK(throng_park(sim, idle));
  run(sim, 1);

  ThrongPosition position;
  ThrongSprite sprite;
  OK(throng_list_positions(sim, &position, 1, &count)), OK(throng_list_sprites(sim, 0.25f, &sprite, 1, &count));
  EXPECT(count == 1 && is_at(position.tile, 8, 0) && sprite.pose.x == 7.25f && sprite.pose.heading_x == 1 &&
         sprite.team == 1);
  OK(throng_despawn(sim, &slow, 1)), OK(throng_list_agents(sim, found, 4, &count));
  EXPECT(count == 1 && found[0] == idle);
}

static void smooth_poses(ThrongSim sim) {
  ThrongSmoother smoother;
  ThrongSmoothSprite sprite;
  uint32_t count, scout = spawn(sim, (ThrongAgent){.tile = {2, 2, 0}, .goal = {THRONG_GOAL_TILE, {2, 8, 0}}, .team = 3});
  OK(throng_smoother_create(&smoother)), OK(throng_smoother_set_turn_rate(smoother, 0, 0.25f));
  REFUSED(INVALID, throng_smoother_set_turn_rate(smoother, 0, 0));
  REFUSED(TOO_SMALL, throng_smoother_list_sprites(smoother, sim, 1, NULL, 0, &count));
  OK(throng_smoother_list_sprites(smoother, sim, 1, &sprite, 1, &count));
  for (int tick = 1; tick <= 6; tick++) {
    run(sim, 1), OK(throng_smoother_list_sprites(smoother, sim, 1, &sprite, 1, &count));
    EXPECT(count == 1 && sprite.agent == scout && sprite.team == 3 && sprite.pose.x == 2);
    EXPECT(sprite.pose.facing == 0.25f * tick && (sprite.pose.velocity_y > 0) == (tick < 6));
  }
  EXPECT(sprite.status == THRONG_STATUS_ARRIVED && sprite.pose.is_at_rest && sprite.pose.y == 8);
  OK(throng_destroy(smoother));
}

static void goals_and_orders(ThrongSim sim) {
  uint32_t wells, scout = spawn(sim, (ThrongAgent){0}), mate = spawn(sim, (ThrongAgent){.tile = {15, 15, 0}});
  OK(throng_add_goal(sim, &(ThrongGoal){.kind = THRONG_GOAL_SET}, (ThrongTile[]){{9, 9, 0}, {0, 4, 0}}, 2, &wells));
  OK(throng_order(sim, &(ThrongOrder){scout, THRONG_ORDER_GO, {.kind = THRONG_GOAL_SHARED, .id = wells}}, 1));
  run(sim, 8);
  EXPECT(is_at(look(sim, scout).tile, 0, 4) && look(sim, scout).goal.kind == THRONG_GOAL_SET &&
         info_of(sim).is_at_rest);
  OK(throng_set_goal(sim, wells, &(ThrongGoal){THRONG_GOAL_RECT, {6, 4, 0}, {8, 9, 0}, .range = 1}, NULL, 0));
  OK(throng_remove_goal(sim, wells));
  run(sim, 8);
  EXPECT(is_at(look(sim, scout).tile, 5, 4));
  OK(throng_order(sim,
                  (ThrongOrder[]){{scout, THRONG_ORDER_GO, TO(5, 0)},
                                  {scout, THRONG_ORDER_QUEUE, TO(0, 0)},
                                  {mate, THRONG_ORDER_HOLD, {0}}},
                  3));
  run(sim, 12);
  EXPECT(is_at(look(sim, scout).tile, 0, 0) && look(sim, mate).status == THRONG_STATUS_HOLDING);
  ThrongTile places[2];
  OK(throng_move_group(sim, (uint32_t[]){scout, mate}, 2, AT(8, 8), THRONG_GROUP_SPEED_OWN, places));
  run(sim, 20);
  EXPECT(is_at(look(sim, scout).tile, places[0].x, places[0].y) &&
         is_at(look(sim, mate).tile, places[1].x, places[1].y));
  OK(throng_patrol(sim, scout, (ThrongGoal[]){TO(0, 0), TO(3, 0)}, 2));
  run(sim, 40);
  EXPECT(look(sim, scout).status == THRONG_STATUS_MOVING && look(sim, scout).tile.x <= 3 &&
         look(sim, scout).tile.y <= 1);
}

static void events_and_deltas(ThrongSim sim) {
  ThrongEvent events[4];
  ThrongChange changes[8];
  OK(throng_set_deltas(sim, 1));
  uint32_t victim = spawn(sim, (ThrongAgent){.tile = {9, 9, 0}});
  run(sim, 1);
  OK(throng_list_delta(sim, changes, 8, &count));
  EXPECT(changes[0].kind == THRONG_CHANGE_RESET);
  uint32_t scout = spawn(sim, (ThrongAgent){.goal = TO(1, 0)});
  edit(sim, EDIT(BLOCK, 9, 9, .key = 0));
  run(sim, 1);
  OK(throng_list_events(sim, events, 4, &count));
  EXPECT(count == 3 && events[0].kind == THRONG_EVENT_EVICTED && events[0].agent == victim &&
         is_at(events[0].from, 9, 9));
  EXPECT(events[1].kind == THRONG_EVENT_MOVED && events[2].kind == THRONG_EVENT_ARRIVED && is_at(events[2].to, 1, 0));
  EXPECT(!events[1].in_range && events[2].in_range);
  OK(throng_list_delta(sim, changes, 8, &count));
  EXPECT(changes[0].kind == THRONG_CHANGE_SPAWNED && changes[0].agent == scout && is_at(changes[0].to, 0, 0));
  EXPECT(changes[1].kind == THRONG_CHANGE_TELEPORTED && changes[2].kind == THRONG_CHANGE_MOVED);
  EXPECT(changes[count - 2].status == THRONG_STATUS_ARRIVED && changes[count - 1].kind == THRONG_CHANGE_TILE);
  OK(throng_mute_events(sim, THRONG_EVENT_MOVED)),
      OK(throng_order(sim, &(ThrongOrder){scout, THRONG_ORDER_GO, TO(2, 0)}, 1));
  run(sim, 1);
  OK(throng_list_events(sim, events, 4, &count));
  EXPECT(count == 1 && events[0].kind == THRONG_EVENT_ARRIVED);
}

static void space(ThrongSim sim) {
  for (int x = 0; x < 4; x++) spawn(sim, (ThrongAgent){.tile = {3 * x, 0, 0}, .team = x == 1 ? 200 : 0});
  const ThrongFilter all = {0}, things = {.among = THRONG_AMONG_ENTITIES}, most = {.excluded_teams[6] = 1 << 8};
  const ThrongQuery queries[] = {{THRONG_QUERY_WITHIN, .from = POINT(3, 0), .radius = 3 * THRONG_ONE},
                                 {THRONG_QUERY_NEAREST, .from = POINT(15, 0)},
                                 {THRONG_QUERY_ALONG, 1, POINT(7, 0), POINT(0, 0), 0},
                                 {THRONG_QUERY_INSIDE, 0, POINT(8, 0), POINT(12, 5), 0}};
  ThrongHit hits[16];
  OK(throng_find(sim, &most, queries, 4, hits, 16, &count));
  const ThrongHit expected[] = {{0, 0}, {0, 2}, {1, 3}, {1, 2}, {1, 0}, {2, 2}, {3, 3}};
  EXPECT(count == 7 && memcmp(hits, expected, sizeof expected) == 0);
  OK(throng_find_neighbours(sim, &all, &all, 3 * THRONG_ONE, 1, hits, 16, &count));
  EXPECT(count == 4 && memcmp(hits, (ThrongHit[]){{0, 1}, {1, 0}, {1, 2}, {2, 1}}, 4 * sizeof *hits) == 0);
  uint32_t ids[4];
  OK(throng_find_in_view(sim, &all, (double[]){0.25, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -2, 0, 0.5, 1}, ids, 4, &count));
  EXPECT(count == 2 && ids[0] == 2 && ids[1] == 3);

  ThrongEntity crates[] = {{POINT(5, 5), POINT(1, 1), .categories = 2}, {POINT(9, 9), .team = 4}};
  ThrongPoint at;
  OK(throng_spawn_entities(sim, crates, 2, ids)), OK(throng_move_entities(sim, &ids[1], &POINT(9, 1), 1));
  OK(throng_cast(sim, &things, POINT(0, 5), POINT(15, 5), &count, &at));
  EXPECT(count == ids[0] && at.x == 4 * THRONG_ONE);
  OK(throng_find_neighbours(sim, &things, &all, THRONG_ONE, 0, hits, 16, &count));
  EXPECT(count == 1 && hits[0].key == ids[1] && hits[0].id == 3);
  OK(throng_replace_entity(sim, ids[1], &crates[0])), OK(throng_despawn_entities(sim, ids, 1));
  OK(throng_get_entities(sim, &ids[1], 1, &crates[1]));
  EXPECT(memcmp(&crates[0], &crates[1], sizeof *crates) == 0 && info_of(sim).entity_count == 1);

  uint64_t health, named;
  uint16_t values[2];
  OK(throng_add_column(sim, THRONG_AMONG_AGENTS, "health", &(uint16_t){100}, 2, &health));
  OK(throng_column_id(THRONG_AMONG_AGENTS, "health", 2, &named));
  OK(throng_write_column(sim, health, &(uint32_t){2}, 1, &(uint16_t){70}, 2));
  OK(throng_read_column(sim, named, (uint32_t[]){2, 3}, 2, values, sizeof values, &count));
  EXPECT(count == 4 && values[0] == 70 && values[1] == 100);
}

static void give_commands(ThrongTarget target) {
  uint32_t ids[2];
  OK(throng_spawn(target, (ThrongAgent[]){{.goal = TO(15, 15)}, {.tile = {1, 0, 0}}}, 2, ids));
  throng_park(target, 99);
  OK(throng_add_congestion(target, &AT(5, 5), &(uint32_t){9}, 1)), OK(throng_set_pricing(target, THRONG_PRICING_OFF));
  OK(throng_set_route_budget(target, 64));
}

static void lockstep(ThrongSim sim) {
  ThrongSim peer = field(16, 16, 0);
  ThrongPacket packet;
  ThrongApplied applied;
  uint8_t bytes[256];
  OK(throng_packet_create(&packet));
  give_commands(sim), give_commands(packet);
  REFUSED(TOO_SMALL, throng_packet_take(packet, bytes, 3, &count));
  OK(throng_packet_take(packet, bytes, sizeof bytes, &count));
  REFUSED(DAMAGED, throng_apply(peer, bytes, 3, &applied));
  EXPECT(applied.size == 0);
  for (uint32_t done = 0, index = 0; done < count; done += applied.size, index++) {
    EXPECT(throng_apply(peer, bytes + done, count - done, &applied) ==
           (index == 1 ? THRONG_ERROR_UNKNOWN_ID : THRONG_OK));
    EXPECT(applied.size > 0 && applied.id_count == (index == 0 ? 2 : 0) &&
           applied.first_id == (index == 0 ? 0 : THRONG_NO_ID));
  }
  run(sim, 5), run(peer, 5);
  EXPECT(hash_of(sim) == hash_of(peer));
  OK(throng_packet_take(packet, NULL, 0, &count)), OK(throng_destroy(packet)), OK(throng_destroy(peer));
}

static void saves(ThrongSim sim) {
  ThrongSnapshot snapshot, copies[2];
  uint8_t bytes[4096], payload[3];
  OK(throng_snapshot(sim, &snapshot));
  give_commands(sim), run(sim, 3);
  OK(throng_snapshot_into(sim, snapshot)), OK(throng_snapshot_set_payload(snapshot, (const uint8_t *)"abc", 3));
  run(sim, 4);
  const uint64_t hash = hash_of(sim);
  OK(throng_restore(sim, snapshot));
  EXPECT(info_of(sim).tick == 3);
  OK(throng_snapshot_save(snapshot, "game.save")), OK(throng_snapshot_load("game.save", &copies[0]));
  OK(throng_snapshot_to_bytes(snapshot, bytes, sizeof bytes, &count));
  REFUSED(DAMAGED, throng_snapshot_from_bytes(bytes, count - 1, &copies[1]));
  OK(throng_snapshot_from_bytes(bytes, count, &copies[1]));
  for (int index = 0; index < 2; index++) {
    OK(throng_create_from_snapshot(copies[index], &sim)),
        OK(throng_snapshot_payload(copies[index], payload, 3, &count));
    run(sim, 4);
    EXPECT(hash_of(sim) == hash && memcmp(payload, "abc", 3) == 0);
    OK(throng_destroy(sim)), OK(throng_destroy(copies[index]));
  }
  OK(throng_destroy(snapshot));
}

static void upgrades(ThrongSim latest) {
  ThrongOptions options = {sizeof options, 4, 4, 1, .rules = 1, .backend = THRONG_BACKEND_CPU};
  ThrongSim sim;
  ThrongSnapshot snapshot;
  uint8_t payload[3];
  OK(throng_create(&options, &sim)), run(sim, 2);
  OK(throng_snapshot(sim, &snapshot)), OK(throng_snapshot_set_payload(snapshot, (const uint8_t *)"abc", 3));
  OK(throng_restore(sim, snapshot));
  EXPECT(info_of(sim).rules == 1);
  OK(throng_snapshot_upgrade(snapshot)), OK(throng_restore(sim, snapshot));
  OK(throng_snapshot_payload(snapshot, payload, 3, &count));
  EXPECT(info_of(sim).rules > 1 && info_of(sim).rules == info_of(latest).rules);
  EXPECT(info_of(sim).tick == 2 && memcmp(payload, "abc", 3) == 0);
  OK(throng_destroy(snapshot)), OK(throng_destroy(sim));
}

static void replays(ThrongSim sim) {
  ThrongSim peer = field(16, 16, 0);
  OK(throng_record(sim, "one.replay", 4, (const uint8_t *)"z", 1)), OK(throng_record(peer, "other.replay", 0, NULL, 0));
  give_commands(sim), give_commands(peer), run(sim, 6), run(peer, 6);
  const uint64_t hash = hash_of(sim);
  OK(throng_set_priority(peer, 1, 9));
  run(sim, 4), run(peer, 4);
  uint64_t parts[2];
  OK(throng_part_hash(sim, THRONG_PART_WORLD, &parts[0])), OK(throng_part_hash(peer, THRONG_PART_WORLD, &parts[1]));
  EXPECT(parts[0] == parts[1] && hash_of(sim) != hash_of(peer));
  OK(throng_check_recording(sim)), OK(throng_stop_recording(sim)), OK(throng_destroy(peer));

  static uint8_t bytes[1 << 16];
  FILE *file = fopen("other.replay", "rb");
  ThrongReplay one, other;
  OK(throng_replay_open("one.replay", &one));
  OK(throng_replay_from_bytes(bytes, (uint32_t)fread(bytes, 1, sizeof bytes, file), &other)), fclose(file);
  ThrongReplayInfo info = {.struct_size = sizeof info};
  OK(throng_replay_info(one, &info)), OK(throng_replay_payload(one, bytes, 1, &count)), OK(throng_replay_verify(one));
  EXPECT(info.last_tick == 10 && info.end == THRONG_REPLAY_END_COMPLETE && bytes[0] == 'z');
  OK(throng_set_threads(one, 1)), OK(throng_replay_seek(one, 5)), OK(throng_replay_step(one, bytes));
  EXPECT(bytes[0] == 1 && hash_of(one) == hash);
  REFUSED(HANDLE, throng_step(one)), REFUSED(HANDLE, throng_park(one, 0)),
      REFUSED(INVALID, throng_replay_seek(one, 11));
  ThrongDesync desync;
  REFUSED(INVALID, throng_replay_diff(one, one, &desync));
  OK(throng_replay_diff(other, one, &desync));
  EXPECT(desync.tick == 7 && desync.parts == 1 << THRONG_PART_AGENTS && desync.agent == 1);
  OK(throng_destroy(one)), OK(throng_destroy(other));
}

static void machine(ThrongSim sim) {
  ThrongSim twin = field(16, 16, 0);
  ThrongMachine machine = {.struct_size = sizeof machine};
  ThrongFault fault;
  OK(throng_set_threads(sim, 3)), OK(throng_get_machine(sim, &machine)), OK(throng_take_gpu_fault(sim, &fault));
  EXPECT(machine.threads == 3 && machine.backend == THRONG_BACKEND_CPU && fault.kind == THRONG_FAULT_NONE);
  REFUSED(UNAVAILABLE, throng_inject_gpu_fault(sim, THRONG_FAULT_TIMEOUT));
  give_commands(sim), give_commands(twin);
  const ThrongResult chosen = throng_set_backend(sim, THRONG_BACKEND_GPU);
  EXPECT(chosen == THRONG_OK || chosen == THRONG_ERROR_UNAVAILABLE);
  if (chosen == THRONG_OK) {
    OK(throng_get_machine(sim, &machine)), OK(throng_inject_gpu_fault(sim, THRONG_FAULT_DEVICE_LOST));
    EXPECT(machine.backend == THRONG_BACKEND_GPU && machine.adapter[0] != 0);
  }
  run(sim, 20), run(twin, 20);
  OK(throng_take_gpu_fault(sim, &fault));
  EXPECT(hash_of(sim) == hash_of(twin) &&
         fault.kind == (chosen == THRONG_OK ? THRONG_FAULT_DEVICE_LOST : THRONG_FAULT_NONE));
  puts(chosen == THRONG_OK ? fault.message : "no GPU");
  if (chosen == THRONG_OK) {
    OK(throng_set_backend(sim, THRONG_BACKEND_GPU)), OK(throng_inject_gpu_fault(sim, THRONG_FAULT_ABORTED));
    OK(throng_take_gpu_fault(sim, &fault));
    EXPECT(fault.kind == THRONG_FAULT_ABORTED);
  }
  OK(throng_destroy(twin));
}

static void *watch(void *sim) {
  ThrongPosition positions[2];
  uint32_t seen;
  ThrongResult result;
  while ((result = throng_list_positions(*(ThrongSim *)sim, positions, 2, &seen)) == THRONG_OK) {
    EXPECT(seen == 2);
    sched_yield();
  }
  EXPECT(result == THRONG_ERROR_HANDLE);
  return NULL;
}

static void queries_race_with_ticks_and_the_end(ThrongSim sim) {
  pthread_t threads[3];
  sim = field(16, 16, 0);
  give_commands(sim);
  for (int index = 0; index < 3; index++) EXPECT(pthread_create(&threads[index], NULL, watch, &sim) == 0);
  run(sim, 30), OK(throng_destroy(sim));
  for (int index = 0; index < 3; index++) EXPECT(pthread_join(threads[index], NULL) == 0);
}

int main(void) {
  void (*tests[])(ThrongSim) = {building,
                                edits_and_paths,
                                fences_and_ranges,
                                agents,
                                smooth_poses,
                                goals_and_orders,
                                events_and_deltas,
                                space,
                                lockstep,
                                saves,
                                upgrades,
                                replays,
                                machine,
                                queries_race_with_ticks_and_the_end};
  for (uint32_t index = 0; index < COUNT(tests); index++) {
    ThrongSim sim = field(16, 16, 0);
    tests[index](sim);
    OK(throng_destroy(sim));
  }
}

// Bad arguments are errors, and change nothing. `sweep.inc` is made from the header by the test that runs this.

#include "expect.h"

#pragma GCC diagnostic ignored "-Wmissing-braces"

static ThrongSim sim;
static ThrongSnapshot snapshot;
static ThrongReplay replay;
static ThrongPacket packet;
static ThrongSeam seam;
static ThrongSmoother smoother;
static ThrongAreas areas;
static uint64_t destroyed;

// Memory for any argument: zeros but for a `struct_size`, or not even that.
static void *memory(int is_sized) {
  static uint64_t blocks[8][512];
  static unsigned next;
  return memcpy(memset(blocks[next++ % 8], 0, sizeof *blocks), &(uint32_t){is_sized ? 8 : 0}, 4);
}

static void sweep(void) {
#include "sweep.inc"
}

static void values(void) {
  uint32_t id, ids[2] = {7, 7}, count = 0;
  REFUSED(INVALID, throng_spawn(sim, (ThrongAgent[]){{.tile = {5, 5, 0}}, {.placement = 3}}, 2, ids));
  EXPECT(strcmp(throng_last_error(), "item 1: 3 is no ThrongPlacement") == 0 && ids[0] == 7);
  REFUSED(INVALID, throng_spawn(sim, &(ThrongAgent){.key_count = 5}, 1, &id));
  REFUSED(INVALID, throng_spawn(sim, &(ThrongAgent){.speed = {2, 1}}, 1, &id));
  REFUSED(INVALID, throng_spawn(sim, &(ThrongAgent){.speed = {0, 1}}, 1, &id));
  REFUSED(INVALID, throng_spawn(sim, &(ThrongAgent){.goal.kind = THRONG_GOAL_SET}, 1, &id));
  REFUSED(INVALID, throng_order(sim, &(ThrongOrder){.kind = UINT32_MAX}, 1));
  REFUSED(INVALID, throng_order(sim, &(ThrongOrder){.goal = {THRONG_GOAL_TILE, .reserved = 1}}, 1));
  REFUSED(INVALID, throng_edit(sim, &(ThrongEdit){THRONG_EDIT_COST, .value = 256}, 1, THRONG_OCCUPIED_EVICT));
  REFUSED(INVALID, throng_set_threads(sim, 5000));
  REFUSED(INVALID, throng_list_delta(sim, NULL, 0, &count));
  REFUSED(OCCUPIED, throng_spawn(sim, &(ThrongAgent){0}, 1, &id));
  REFUSED(OCCUPIED, throng_edit(sim, &(ThrongEdit){0}, 1, THRONG_OCCUPIED_REFUSE));
  REFUSED(OUT_OF_BOUNDS, throng_teleport(sim, 0, (ThrongTile){INT32_MIN, INT32_MAX, 0}, THRONG_PLACEMENT_NEAREST));
  REFUSED(OUT_OF_BOUNDS, throng_spawn_entities(sim, &(ThrongEntity){.position = {INT64_MIN, INT64_MAX, 0}}, 1, &id));
  REFUSED(UNKNOWN_ID, throng_park(sim, 2));
  REFUSED(UNKNOWN_ID, throng_get_agents(sim, &(uint32_t){2}, 1, memory(0)));
  REFUSED(UNKNOWN_ID, throng_get_entities(sim, &(uint32_t){THRONG_NO_ID}, 1, memory(0)));
  REFUSED(REPEATED_ID, throng_despawn(sim, (uint32_t[]){0, 0}, 2));
  REFUSED(NOT_PARKED, throng_place(sim, 0, (ThrongTile){3, 3, 0}, THRONG_PLACEMENT_EXACT));
  REFUSED(TOO_SMALL, throng_list_agents(sim, ids, 1, &count));
  EXPECT(count == 2 && ids[0] == 7);
  REFUSED(IO, throng_snapshot_load("no such file", memory(0)));
  EXPECT(strstr(throng_last_error(), "no such file: "));
  REFUSED(INVALID, throng_snapshot_load("\xff", memory(0)));
  REFUSED(DAMAGED, throng_snapshot_load("misuse.replay", memory(0)));
  REFUSED(HANDLE, throng_destroy(destroyed)), REFUSED(HANDLE, throng_destroy(0));
  REFUSED(HANDLE, throng_restore(sim, sim)), REFUSED(HANDLE, throng_snapshot_into(sim, sim));

  const ThrongPoint far = {INT64_MAX, INT64_MIN, INT64_MAX}, opposite = {INT64_MIN, INT64_MAX, INT64_MIN};
  for (uint32_t kind = 0; kind <= THRONG_QUERY_ALONG; kind++) {
    OK(throng_find(sim, memory(0), &(ThrongQuery){kind, 0, far, opposite, INT64_MAX}, 1, memory(0), 2, &count));
  }
  OK(throng_find_neighbours(sim, memory(0), memory(0), INT64_MAX, 0, memory(0), 4, &count));
}

static void structs_of_other_releases(void) {
  struct {
    ThrongOptions options;
    uint64_t later;
  } newer = {{sizeof newer, 4, 4, .backend = THRONG_BACKEND_CPU}, 1};
  ThrongSim made;
  REFUSED(NEWER, throng_create(&newer.options, &made));
  newer.later = 0;
  OK(throng_create(&newer.options, &made)), OK(throng_destroy(made));
  REFUSED(INVALID, throng_create(&(ThrongOptions){0, 4, 4, .seed = 0}, &made));
  REFUSED(MAP, throng_create(&(ThrongOptions){12, UINT32_MAX, 4, .seed = 0}, &made));
  REFUSED(MAP, throng_create_from_ascii(&newer.options, "..\n.", &made));
  REFUSED(INVALID, throng_create_from_tiles(&newer.options, memory(0), 15, NULL, 0, &made));

  // On the heap and misaligned, where a memory checker sees any byte too many.
  char *older = malloc(9);
  uint32_t width;
  memcpy(older + 1, &(uint32_t){8}, 4);
  OK(throng_get_info(sim, (void *)(older + 1)));
  memcpy(&width, older + 5, 4), free(older);
  EXPECT(width == 16);
}

static void the_seam_out_of_turn(void) {
  ThrongPending pending;
  ThrongWrite writes[8];
  uint32_t count;
  OK(throng_seam_write_back(seam, sim, NULL, 0, &pending));
  EXPECT(pending.entity_count == 2);
  REFUSED(INVALID, throng_seam_submit(seam, sim, NULL, 0, &pending));
  REFUSED(INVALID, throng_seam_entity(seam, 0, memory(0)));
  REFUSED(INVALID, throng_seam_take_writes(seam, (uint64_t[]){5}, 1, writes, 8, &count));
  REFUSED(INVALID, throng_seam_take_writes(seam, (uint64_t[]){5, 5}, 2, writes, 8, &count));
  REFUSED(TOO_SMALL, throng_seam_take_writes(seam, (uint64_t[]){5, UINT64_MAX - 1}, 2, writes, 1, &count));
  OK(throng_seam_take_writes(seam, (uint64_t[]){5, UINT64_MAX - 1}, 2, writes, 8, &count));
  EXPECT(count == pending.write_count && writes[0].entity == 5 && writes[count - 1].entity == UINT64_MAX - 1);
}

int main(void) {
  uint32_t ids[3];
  sim = field(16, 16, 0), destroyed = field(1, 1, 0);
  OK(throng_destroy(destroyed));
  OK(throng_spawn(sim, (ThrongAgent[]){{.tile = {0, 0, 0}}, {.tile = {1, 0, 0}}, {.tile = {2, 0, 0}}}, 3, ids));
  OK(throng_despawn(sim, &ids[2], 1));
  OK(throng_record(sim, "misuse.replay", 0, NULL, 0)), OK(throng_stop_recording(sim));
  OK(throng_replay_open("misuse.replay", &replay)), OK(throng_snapshot(sim, &snapshot));
  OK(throng_packet_create(&packet)), OK(throng_seam_create(&seam)), OK(throng_smoother_create(&smoother));
  OK(throng_areas_create(&areas));
  const uint64_t hash = hash_of(sim);
  sweep(), values(), structs_of_other_releases(), the_seam_out_of_turn();
  EXPECT(hash_of(sim) == hash);
  OK(throng_destroy(sim)), OK(throng_destroy(snapshot)), OK(throng_destroy(replay));
  OK(throng_destroy(packet)), OK(throng_destroy(seam)), OK(throng_destroy(smoother)), OK(throng_destroy(areas));
}

// Five couriers cross a room through its door. The door is walled up before them, and a new one is broken open.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "throng.h"

enum { COURIERS = 5 };

static const char MAP[] = ".......#.......\n"
                          ".......#.......\n"
                          "...............\n"
                          ".......#.......\n"
                          ".......#.......\n";

static void check(ThrongResult result) {
  if (result != THRONG_OK) {
    fprintf(stderr, "throng: %s\n", throng_last_error());
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  ThrongOptions options = {.struct_size = sizeof options, .backend = THRONG_BACKEND_CPU};
  ThrongSim sim;
  check(throng_create_from_ascii(&options, MAP, &sim));
  check(throng_mute_events(sim, ~(uint32_t)THRONG_EVENT_ARRIVED));

  ThrongAgent couriers[COURIERS];
  uint32_t ids[COURIERS];
  for (int y = 0; y < COURIERS; y++) {
    couriers[y] = (ThrongAgent){.tile = {0, y, 0}, .goal = {.kind = THRONG_GOAL_TILE, .tile = {14, y, 0}}};
  }
  check(throng_spawn(sim, couriers, COURIERS, ids));

  for (uint32_t tick = 1, arrived = 0; arrived < COURIERS; tick++) {
    if (tick == 4) {
      ThrongEdit edits[] = {{.kind = THRONG_EDIT_BLOCK, .tile = {7, 2, 0}},
                            {.kind = THRONG_EDIT_OPEN, .tile = {7, 0, 0}}};
      check(throng_edit(sim, edits, 2, THRONG_OCCUPIED_EVICT));
    }
    check(throng_step(sim));

    ThrongEvent events[COURIERS];
    uint32_t count;
    check(throng_list_events(sim, events, COURIERS, &count));
    for (uint32_t index = 0; index < count; index++, arrived++) {
      printf("tick %" PRIu32 ": courier %" PRIu32 " has arrived\n", tick, events[index].agent);
    }
  }
  check(throng_destroy(sim));
  return EXIT_SUCCESS;
}

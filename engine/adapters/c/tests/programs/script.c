// Plays the script through plain calls, and prints how it ends.

#include "script.h"

static size_t step(ThrongSim sim) {
  static ThrongEvent events[4 * MOST_UNITS];
  uint32_t count;
  size_t arrivals = 0;
  OK(throng_step(sim));
  OK(throng_list_events(sim, events, COUNT(events), &count));
  while (count-- > 0) arrivals += events[count].kind == THRONG_EVENT_ARRIVED;
  return arrivals;
}

static void change(ThrongSim sim, const Line *line, uint32_t unit) {
  static ThrongAgentState before_parking[MOST_UNITS];
  if (is(line, "destroy")) {
    OK(throng_despawn(sim, &unit, 1));
  } else if (is(line, "park")) {
    OK(throng_get_agents(sim, &unit, 1, &before_parking[unit]));
    OK(throng_park(sim, unit));
  } else if (is(line, "unpark")) {
    OK(throng_place(sim, unit, before_parking[unit].tile, THRONG_PLACEMENT_NEAREST));
  } else if (is(line, "goal")) {
    ThrongGoal goal = {.kind = THRONG_GOAL_TILE, .tile = {line->n[3], line->n[4], 0}, .range = (uint8_t)line->n[5]};
    OK(throng_order(sim, &(ThrongOrder){unit, THRONG_ORDER_GO, goal}, 1));
  } else {
    EXPECT(is(line, "stop"));
    OK(throng_order(sim, &(ThrongOrder){.agent = unit, .kind = THRONG_ORDER_STOP}, 1));
  }
}

int main(int count, char **arguments) {
  FILE *script = count == 2 ? fopen(arguments[1], "r") : NULL;
  EXPECT(script != NULL);
  ThrongSim sim = 0;
  size_t arrivals = 0;
  for (Line line; read_line(script, &line);) {
    if (play_directly(&line, &sim)) continue;
    if (is(&line, "step")) {
      for (int tick = 0; tick < line.n[0]; tick++) arrivals += step(sim);
    } else if (is(&line, "spawn")) {
      FOR_TILES (line, x, y) {
        ThrongAgent agent = {.tile = {x, y, 0}, .placement = THRONG_PLACEMENT_NEAREST, .team = (uint8_t)line.n[4]};
        OK(throng_spawn(sim, &agent, 1, &(uint32_t){0}));
      }
    } else {
      FOR_UNITS (line, unit) change(sim, &line, unit);
    }
  }
  print_ending(sim, arrivals);
  OK(throng_destroy(sim));
  return fclose(script);
}

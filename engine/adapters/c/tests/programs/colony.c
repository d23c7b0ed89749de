// Areas, previews and assignment.

#include "expect.h"

static void rooms(void) {
  ThrongOptions options = {.struct_size = sizeof options, .backend = THRONG_BACKEND_CPU};
  ThrongSim sim;
  ThrongAreas index;
  ThrongArea areas[4];
  ThrongRegion regions[4];
  ThrongBorder borders[4];
  uint32_t count, ids[3];
  OK(throng_create_from_ascii(&options, "########\n#......#\n########", &sim)), OK(throng_areas_create(&index));
  REFUSED(STALE, throng_areas_list(index, sim, areas, 4, &count));
  OK(throng_edit(sim, &(ThrongEdit){THRONG_EDIT_DOOR, {3, 1, 0}, .key = 7}, 1, THRONG_OCCUPIED_EVICT));

  OK(throng_areas_rebuild(index, sim, THRONG_AREA_KEYS_ENCLOSED_ROOMS, NULL, 0));
  OK(throng_areas_list(index, sim, areas, 4, &count));
  EXPECT(count == 2 && areas[0].extent.tile_count == 2 && areas[1].extent.low.x == 4 && areas[1].extent.high.x == 6);
  OK(throng_areas_get_ids(index, sim, (ThrongTile[]){{1, 1, 0}, {3, 1, 0}, {6, 1, 0}}, 3, ids));
  EXPECT(ids[0] == 1 && ids[1] == 0 && ids[2] == 2);

  uint64_t keys[3];
  OK(throng_list_regions(sim, regions, 4, &count));
  EXPECT(count == 3);
  for (int region = 0; region < 3; region++) keys[region] = regions[region].is_door ? 9 : 5;
  REFUSED(INVALID, throng_areas_rebuild(index, sim, THRONG_AREA_KEYS_GIVEN, keys, 2));
  OK(throng_areas_rebuild(index, sim, THRONG_AREA_KEYS_GIVEN, keys, 3));
  OK(throng_areas_list_borders(index, sim, borders, 4, &count));
  EXPECT(count == 1 && borders[0].area == 1 && borders[0].other == 2 && borders[0].portal_count == 2);

  const ThrongEdit wall = {THRONG_EDIT_BLOCK, .tile = {5, 1, 0}};
  const ThrongWalker keeper = {.struct_size = sizeof keeper, .keys = &(uint32_t){7}, .key_count = 1};
  ThrongCutOff part;
  OK(throng_find_cut_offs(sim, &keeper, &wall, 1, &part, 1, &count));
  EXPECT(count == 1 && part.extent.tile_count == 1 && part.extent.first_tile.x == 6 && part.loses_way_in);
  OK(throng_edit(sim, &wall, 1, THRONG_OCCUPIED_EVICT));
  REFUSED(STALE, throng_areas_get_ids(index, sim, NULL, 0, NULL));
  OK(throng_destroy(index)), OK(throng_destroy(sim));
}

static void jobs(void) {
  // The first would rather have the only job that the second can do, and the third can do none.
  const int64_t scores[] = {1, 2, 5, THRONG_NO_SCORE, THRONG_NO_SCORE, THRONG_NO_SCORE};
  const uint32_t priorities[] = {0, 0, 0}, capacities[] = {1, 1};
  uint32_t choices[3];
  OK(throng_assign(THRONG_ASSIGNMENT_EXACT, priorities, 3, capacities, 2, scores, choices));
  EXPECT(choices[0] == 1 && choices[1] == 0 && choices[2] == THRONG_NO_ID);
  OK(throng_assign(THRONG_ASSIGNMENT_GREEDY, priorities, 3, capacities, 2, scores, choices));
  EXPECT(choices[0] == 0 && choices[1] == THRONG_NO_ID);
  REFUSED(TOO_MANY, throng_assign(THRONG_ASSIGNMENT_GREEDY, priorities, 3, capacities, UINT32_MAX, scores, choices));
}

int main(void) { rooms(), jobs(); }

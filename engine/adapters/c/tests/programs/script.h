// Reads the script that every adapter plays, which describes itself.

#include <inttypes.h>

#include "expect.h"

enum { MOST_UNITS = 4096 };

typedef struct Line {
  char word[16];
  int32_t n[6];
} Line;

static int read_line(FILE *script, Line *line) {
  char text[256];
  do {
    if (!fgets(text, sizeof text, script)) return 0;
  } while (text[0] == '#');
  int32_t *n = line->n;
  EXPECT(sscanf(text, "%15s %d %d %d %d %d %d", line->word, n, n + 1, n + 2, n + 3, n + 4, n + 5) > 1);
  return 1;
}

static int is(const Line *line, const char *word) { return strcmp(line->word, word) == 0; }

#define FOR_TILES(line, x, y)                                                                                          \
  for (int32_t y = (line).n[1]; y <= (line).n[3]; y++)                                                                 \
    for (int32_t x = (line).n[0]; x <= (line).n[2]; x++)
#define FOR_UNITS(line, unit)                                                                                          \
  for (uint32_t unit = (uint32_t)(line).n[0]; unit < (uint32_t)(line).n[1]; unit += (uint32_t)(line).n[2])

// Plays a line that is always a direct call, if this is one.
static int play_directly(const Line *line, ThrongSim *sim) {
  static ThrongEdit edits[MOST_UNITS];
  uint32_t count = 0;
  if (is(line, "world")) {
    *sim = field((uint32_t)line->n[0], (uint32_t)line->n[1], (uint64_t)line->n[2]);
    return 1;
  }
  if (!is(line, "block") && !is(line, "open")) return 0;
  FOR_TILES (*line, x, y) {
    ThrongEdit *edit = &edits[count++];
    edit->kind = is(line, "open") ? THRONG_EDIT_OPEN : THRONG_EDIT_BLOCK;
    edit->tile.x = x, edit->tile.y = y;
  }
  OK(throng_edit(*sim, edits, count, THRONG_OCCUPIED_EVICT));
  return 1;
}

static void print_ending(ThrongSim sim, size_t arrivals) { printf("%016" PRIx64 " %zu\n", hash_of(sim), arrivals); }

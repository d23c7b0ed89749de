// The tests' assertions.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "throng.h"

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : fail(__FILE__, __LINE__, #__VA_ARGS__))
#define OK(...) EXPECT((__VA_ARGS__) == THRONG_OK)
#define REFUSED(code, ...) EXPECT((__VA_ARGS__) == THRONG_ERROR_##code && throng_last_error()[0] != 0)
#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

static inline void fail(const char *file, int line, const char *claim) {
  fprintf(stderr, "%s:%d: not so: %s\nthe last error: %s\n", file, line, claim, throng_last_error());
  exit(1);
}

static inline int is_at(ThrongTile tile, int x, int y) { return tile.x == x && tile.y == y && tile.z == 0; }

static inline uint64_t hash_of(ThrongSim sim) {
  uint64_t hash = 0;
  OK(throng_state_hash(sim, &hash));
  return hash;
}

static inline ThrongSim field(uint32_t width, uint32_t height, uint64_t seed) {
  ThrongOptions options;
  ThrongSim sim = 0;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.width = width, options.height = height, options.seed = seed;
  options.backend = THRONG_BACKEND_CPU, options.threads = 1;
  OK(throng_create(&options, &sim));
  return sim;
}

static inline void run(ThrongSim sim, int ticks) {
  while (ticks-- > 0) OK(throng_step(sim));
}

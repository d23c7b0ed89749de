// Loads the shared library, works with it, and unloads it, again and again.
//
// It stands in for pthread_create and pthread_join, to count the library's threads. A thread that has not been joined
// may still be running the library's code.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "throng.h"

#define LIBRARY "libthrong_c.so"
#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, "line %d, round %d\n", __LINE__, round_number), exit(1)))
#define FIND(handle, name) ((__typeof__(&name))dlsym(handle, #name))
#define OK(name, ...) EXPECT(FIND(library, name)(__VA_ARGS__) == THRONG_OK)

static void *library;
static int round_number, started;
static pthread_t unjoined[4096];
static int unjoined_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *argument) {
  Dl_info owner;
  const int is_ours = dladdr((void *)work, &owner) && strstr(owner.dli_fname, LIBRARY);
  const int error = FIND(RTLD_NEXT, pthread_create)(thread, attributes, work, argument);
  pthread_mutex_lock(&lock);
  if (is_ours && !error) unjoined[unjoined_count++] = *thread, started++;
  pthread_mutex_unlock(&lock);
  return error;
}

int pthread_join(pthread_t thread, void **result) {
  pthread_mutex_lock(&lock);
  for (int index = 0; index < unjoined_count; index++) {
    if (pthread_equal(unjoined[index], thread)) unjoined[index] = unjoined[--unjoined_count];
  }
  pthread_mutex_unlock(&lock);
  return FIND(RTLD_NEXT, pthread_join)(thread, result);
}

// Every way to come by a simulation, on shared threads and on its own.
static void *play(void *unused) {
  ThrongOptions options = {.struct_size = sizeof options, .width = 96, .height = 96, .threads = round_number % 2 * 3};
  options.backend = round_number < 2 ? THRONG_BACKEND_AUTO : THRONG_BACKEND_CPU;
  ThrongAgent agents[200];
  uint32_t ids[200];
  for (int index = 0; index < 200; index++) {
    agents[index] = (ThrongAgent){.tile = {index % 90, index / 90, 0}};
    agents[index].goal = (ThrongGoal){.kind = THRONG_GOAL_TILE, .tile = {index % 3 * 40, 90, 0}};
  }
  uint64_t sim, snapshot, loaded, copy, replay;
  OK(throng_create, &options, &sim);
  OK(throng_spawn, sim, agents, 200, ids);
  OK(throng_record, sim, "game.replay", 2, NULL, 0);
  for (int tick = 0; tick < 3; tick++) OK(throng_step, sim);
  OK(throng_set_threads, sim, 2);
  OK(throng_step, sim);
  OK(throng_snapshot, sim, &snapshot);
  OK(throng_destroy, sim);
  OK(throng_snapshot_save, snapshot, "game.snapshot");
  OK(throng_snapshot_load, "game.snapshot", &loaded);
  OK(throng_create_from_snapshot, loaded, &copy);
  OK(throng_step, copy);
  OK(throng_replay_open, "game.replay", &replay);
  OK(throng_replay_verify, replay);
  const uint64_t handles[] = {snapshot, loaded, copy, replay};
  for (int index = 0; index < 4; index++) OK(throng_destroy, handles[(index + round_number) % 4]);
  EXPECT(unjoined_count == 0);

  options.width = 0;
  EXPECT(FIND(library, throng_create)(&options, &sim) == THRONG_ERROR_MAP && unjoined_count == 0);
  return unused;
}

static void *play_and_unload(void *unused) {
  play(unused);
  EXPECT(dlclose(library) == 0);
  return unused;
}

int main(void) {
  for (; round_number < 24; round_number++) {
    // glibc keeps a library for as long as a thread has storage of it. So the thread that plays has to end.
    pthread_t player;
    const int unloads_itself = round_number % 3 == 2;
    EXPECT((library = dlopen(LIBRARY, RTLD_NOW)) != NULL);
    EXPECT(pthread_create(&player, NULL, unloads_itself ? play_and_unload : play, NULL) == 0);
    EXPECT(pthread_join(player, NULL) == 0);
    if (!unloads_itself) EXPECT(dlclose(library) == 0 && dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD) == NULL);
  }
  EXPECT(started >= 3 * round_number);
}

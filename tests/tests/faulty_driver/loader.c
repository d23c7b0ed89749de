// A Vulkan loader that passes every call on to REAL_LOADER, but for one mishap. The test arms that through the file
// that THRONG_DRIVER_CONTROL names.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// As in `driver.rs`.
enum Mishap { NONE, DROP_SUBMISSION, CUT_COMMAND_BUFFER, LOSE_DEVICE, FAIL_SUBMIT, FAIL_IDLE_WAIT, COMPILE_SLOWLY };
static struct {
  atomic_int mishap, countdown;
} *control;

enum { OUT_OF_HOST_MEMORY = -1, DEVICE_LOST = -4, DISCRETE_GPU = 2 };

typedef void *Handle;
typedef struct {
  int type;
  const void *next;
  uint32_t wait_count;
  const void *waits, *wait_stages;
  uint32_t command_buffer_count;
  const void *command_buffers;
  uint32_t signal_count;
  const void *signals;
} SubmitInfo;

// Counts an occasion for the mishap, and says whether it is the one.
static int strikes(enum Mishap mishap) {
  return control->mishap == (int)mishap && atomic_fetch_sub(&control->countdown, 1) == 1;
}

// Declares the real function, and begins the one that takes its place.
#define WRAP(result, name, ...)              \
  static result (*real_##name)(__VA_ARGS__); \
  static result name(__VA_ARGS__)

WRAP(int, vkQueueSubmit, Handle queue, uint32_t count, const SubmitInfo *infos, Handle fence) {
  if (strikes(FAIL_SUBMIT)) return OUT_OF_HOST_MEMORY;
  if (count != 1 || !strikes(DROP_SUBMISSION)) return real_vkQueueSubmit(queue, count, infos, fence);
  SubmitInfo empty = *infos;
  empty.command_buffer_count = 0;
  return real_vkQueueSubmit(queue, 1, &empty, fence);
}

// The command buffer that has been cut short. A thread records one at a time.
static _Thread_local Handle cut;

static int runs(Handle commands) {
  if (strikes(CUT_COMMAND_BUFFER)) cut = commands;
  return commands != cut;
}

WRAP(void, vkCmdCopyBuffer, Handle commands, Handle from, Handle to, uint32_t count, const void *regions) {
  if (runs(commands)) real_vkCmdCopyBuffer(commands, from, to, count, regions);
}

WRAP(void, vkCmdFillBuffer, Handle commands, Handle buffer, uint64_t offset, uint64_t size, uint32_t word) {
  if (runs(commands)) real_vkCmdFillBuffer(commands, buffer, offset, size, word);
}

WRAP(void, vkCmdDispatch, Handle commands, uint32_t x, uint32_t y, uint32_t z) {
  if (runs(commands)) real_vkCmdDispatch(commands, x, y, z);
}

WRAP(int, vkEndCommandBuffer, Handle commands) {
  if (commands == cut) cut = NULL;
  return real_vkEndCommandBuffer(commands);
}

WRAP(int, vkGetSemaphoreCounterValue, Handle device, Handle semaphore, uint64_t *value) {
  return strikes(LOSE_DEVICE) ? DEVICE_LOST : real_vkGetSemaphoreCounterValue(device, semaphore, value);
}

WRAP(int, vkQueueWaitIdle, Handle queue) {
  int result = real_vkQueueWaitIdle(queue);
  return strikes(FAIL_IDLE_WAIT) ? OUT_OF_HOST_MEMORY : result;
}

static atomic_int is_compiling;

// A real driver's statics are destroyed at this point, and its compiler then crashes.
static void check_exit(void) {
  if (is_compiling) abort();
}

WRAP(int, vkCreateComputePipelines, Handle device, Handle cache, uint32_t count, const void *infos,
     const void *allocator, Handle *pipelines) {
  if (control->mishap == COMPILE_SLOWLY && control->countdown == 1) {
    atexit(check_exit);
    is_compiling = 1;
    control->countdown = 0;
    sleep(2);
    is_compiling = 0;
  }
  return real_vkCreateComputePipelines(device, cache, count, infos, allocator, pipelines);
}

// The type is the fifth word. Only hardware is opened in the background.
WRAP(void, vkGetPhysicalDeviceProperties, Handle adapter, uint32_t *properties) {
  real_vkGetPhysicalDeviceProperties(adapter, properties);
  if (control->mishap == COMPILE_SLOWLY) properties[4] = DISCRETE_GPU;
}

static void *wrapped(const char *name, void *real);

WRAP(void *, vkGetDeviceProcAddr, Handle device, const char *name) {
  return wrapped(name, real_vkGetDeviceProcAddr(device, name));
}

static void *wrapped(const char *name, void *real) {
#define OFFER(function) \
  if (real && !strcmp(name, #function)) return real_##function = real, function
  OFFER(vkQueueSubmit);
  OFFER(vkCmdCopyBuffer);
  OFFER(vkCmdFillBuffer);
  OFFER(vkCmdDispatch);
  OFFER(vkEndCommandBuffer);
  OFFER(vkGetSemaphoreCounterValue);
  OFFER(vkQueueWaitIdle);
  OFFER(vkCreateComputePipelines);
  OFFER(vkGetPhysicalDeviceProperties);
  OFFER(vkGetDeviceProcAddr);
  return real;
}

void *vkGetInstanceProcAddr(Handle instance, const char *name) {
  static void *(*real)(Handle, const char *);
  if (!real) {
    int file = open(getenv("THRONG_DRIVER_CONTROL"), O_RDWR);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    real = dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND), "vkGetInstanceProcAddr");
  }
  return wrapped(name, real(instance, name));
}

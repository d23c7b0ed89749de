// Stands in front of the Vulkan loader at REAL_LOADER. The device is lost once a file named by LOSE_DEVICE exists.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VK_ERROR_DEVICE_LOST (-4)

typedef void *(*LookUp)(void *, const char *);

static LookUp real_of_instance, real_of_device;
static int (*real_submit)(void *, uint32_t, const void *, void *);

static int submit(void *queue, uint32_t count, const void *infos, void *fence) {
  return access(getenv("LOSE_DEVICE"), F_OK) == 0 ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, infos, fence);
}

static void *of_device(void *device, const char *name) {
  void *real = real_of_device(device, name);
  if (!real || strcmp(name, "vkQueueSubmit") != 0) return real;
  return real_submit = real, submit;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
  if (!real_of_instance) real_of_instance = dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_DEEPBIND), __func__);
  void *real = real_of_instance(instance, name);
  if (!real || strcmp(name, "vkGetDeviceProcAddr") != 0) return real;
  return real_of_device = real, of_device;
}

// Preloaded into the program: reports each sync, and fails or stops where the environment says.
//
// FAIL_SYNC=N      Syncing a file of N bytes fails.
// HOLD_RENAME=1    A rename prints "renaming", and waits until standard input ends.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int fsync(int descriptor) {
  struct stat file;
  if (fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    if (getenv("FAIL_SYNC") && atol(getenv("FAIL_SYNC")) == file.st_size) return errno = EIO, -1;
    fprintf(stderr, "synced %ld bytes\n", (long)file.st_size);
  }
  return 0;
}

int rename(const char *from, const char *to) {
  if (getenv("HOLD_RENAME")) {
    fputs("renaming\n", stderr);
    while (getchar() != EOF) continue;
  }
  return ((int (*)(const char *, const char *))dlsym(RTLD_NEXT, "rename"))(from, to);
}

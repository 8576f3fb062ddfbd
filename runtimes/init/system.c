#include "init.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool is_gvisor(void) { return getenv("fw_gvisor") != NULL; }

// When init exits, the guest ends.
void die(const char *what) {
  dprintf(STDERR_FILENO, "fw-init: %s: %s\n", what, strerror(errno));
  _exit(1);
}

bool write_all(int descriptor, const void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = write(descriptor, (const char *)bytes + done, length - done);
    if (count < 0) return false;
    done += count;
  }
  return true;
}

bool read_all(int descriptor, void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = read(descriptor, (char *)bytes + done, length - done);
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

// A reset is the last packet, so a snapshot holds nothing of the connection.
void close_with_reset(int connection) {
  setsockopt(connection, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
  close(connection);
}

bool write_file(const char *path, const char *text) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool written = write_all(file, text, strlen(text));
  close(file);
  return written;
}

bool read_file(const char *path, char *text, size_t capacity) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  size_t length = 0;
  for (ssize_t count; (count = read(file, text + length, capacity - 1 - length)) > 0;) length += count;
  text[length] = '\0';
  close(file);
  return true;
}

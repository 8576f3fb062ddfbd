// tether PROGRAM [ARGUMENT...]
//
// Becomes the program, which Linux then kills when the other end of its standard input is closed.
//
// A parent-death signal would do the same, but it is cleared when a process changes its user, as Firecracker's jailer
// does. This signal belongs to the socket, and is sent with the rights of whoever asked for it. The socket is standard
// input, since the jailer closes every descriptor above 2. Nothing is ever written to it.
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// As a shell ends when it cannot run a program.
#define CANNOT_RUN 127

int main(int count, char **words) {
  if (count < 2) return CANNOT_RUN;
  int flags = fcntl(STDIN_FILENO, F_GETFL);
  if (flags < 0 || fcntl(STDIN_FILENO, F_SETOWN, getpid()) < 0 || fcntl(STDIN_FILENO, F_SETSIG, SIGKILL) < 0 ||
      fcntl(STDIN_FILENO, F_SETFL, flags | O_ASYNC) < 0) {
    perror("tether");
    return CANNOT_RUN;
  }

  // If the platform died before now, no signal will come.
  struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&input, 1, 0) > 0) return 1;

  execvp(words[1], words + 1);
  perror(words[1]);
  return CANNOT_RUN;
}

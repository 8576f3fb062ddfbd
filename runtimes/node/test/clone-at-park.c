/*
 * Preloaded into the agent, this stands in for a snapshot. A read of the wake descriptor forks one copy after another,
 * each from the same memory and with the same process id, as clones of a VM are. A copy has only the main thread,
 * and ends when it reads the wake descriptor again.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAKE_FD 4

static pid_t first_pid;
static int is_copy;

pid_t getpid(void) { return first_pid ? first_pid : (first_pid = syscall(SYS_getpid)); }

/* V8 asks for its heap to be left out of forks. */
int madvise(void *start, size_t length, int advice) {
  return advice == MADV_DONTFORK ? 0 : syscall(SYS_madvise, start, length, advice);
}

ssize_t read(int fd, void *buffer, size_t length) {
  if (fd == WAKE_FD && is_copy) _exit(0);
  for (;;) {
    ssize_t result = syscall(SYS_read, fd, buffer, length);
    if (fd != WAKE_FD || result <= 0) return result;
    getpid();
    if (_Fork() == 0) {
      is_copy = 1;
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      return result;
    }
    int status;
    if (wait(&status) < 0 || status != 0) _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : 1);
  }
}

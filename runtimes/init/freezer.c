// Holds the user's threads and processes still from a snapshot until the agent has reseeded.
//
// It stops each of them as a debugger would. A stop signal would not do, since that stops every thread of a process,
// and the agent's own must run in order to reseed. gVisor has no freezer, and both kernels save a traced task's stop.
#include "init.h"
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OWN_TASKS 256
#define MAX_HELD_TASKS 4096
#define STOP_ATTEMPTS 5000

// The agent's own threads, as found at its first park, before any user code.
static int own_tasks[MAX_OWN_TASKS];
static int own_count;

static struct held_task {
  int id;
  // A signal that was on its way as the task stopped. It is delivered when the task goes on.
  int signal;
} held_tasks[MAX_HELD_TASKS];
static int held_count;

// Calls `visit` for each thread of the process, and sums what it returns.
static int for_threads(int pid, int (*visit)(int task)) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *threads = opendir(path);
  if (!threads) return 0;
  int sum = 0;
  for (struct dirent *thread; (thread = readdir(threads));)
    if (thread->d_name[0] != '.') sum += visit(atoi(thread->d_name));
  closedir(threads);
  return sum;
}

// Returns the next process that is neither init nor the kernel's own, or 0 after the last.
static int next_user_process(DIR *processes) {
  for (struct dirent *process; (process = readdir(processes));) {
    int pid = atoi(process->d_name);
    // init and the kernel's threads are in no session that was made for the agent, or by what it started.
    if (pid > 1 && getsid(pid) > 1) return pid;
  }
  return 0;
}

static int for_user_tasks(int (*visit)(int task)) {
  DIR *processes = opendir("/proc");
  if (!processes) die("list processes");
  int sum = 0;
  for (int pid; (pid = next_user_process(processes));) sum += for_threads(pid, visit);
  closedir(processes);
  return sum;
}

static int count_one(int task) { return 1; }

int count_user_tasks(void) { return for_user_tasks(count_one); }

// A process that has ended, and that its parent has not yet waited for, is listed but holds nothing.
static bool is_living(int pid) {
  char path[32], status[2048];
  snprintf(path, sizeof path, "/proc/%d/status", pid);
  if (!read_file(path, status, sizeof status)) return false;
  return !strstr(status, "State:\tZ") || for_threads(pid, count_one) > 1;
}

// This opens no thread's folder in /proc. gVisor would keep each in the snapshot, and every restore would load it.
int count_user_processes(void) {
  DIR *processes = opendir("/proc");
  if (!processes) die("list processes");
  int count = 0;
  for (int pid; (pid = next_user_process(processes));) count += is_living(pid);
  closedir(processes);
  return count;
}

static int note_as_own(int task) {
  if (own_count < MAX_OWN_TASKS) own_tasks[own_count++] = task;
  return 0;
}

static bool is_own(int task) {
  for (int index = 0; index < own_count; index++)
    if (own_tasks[index] == task) return true;
  return false;
}

// Returns 1 if the task was running, and is now told to stop. One that has ended, or is held already, is refused.
static int interrupt(int task) {
  if (is_own(task) || held_count == MAX_HELD_TASKS || ptrace(PTRACE_SEIZE, task, 0, 0) < 0) return 0;
  ptrace(PTRACE_INTERRUPT, task, 0, 0);
  held_tasks[held_count++] = (struct held_task){.id = task};
  return 1;
}

// A task that ends instead counts as stopped.
static bool await_stop(struct held_task *task) {
  for (int attempt = 0; attempt < STOP_ATTEMPTS; attempt++) {
    int status;
    int changed = waitpid(task->id, &status, __WALL | WNOHANG);
    bool stopped_for_signal = changed > 0 && WIFSTOPPED(status) && status >> 16 != PTRACE_EVENT_STOP;
    if (stopped_for_signal) task->signal = WSTOPSIG(status);
    if (changed != 0) return true;
    usleep(1000);
  }
  errno = ETIMEDOUT;
  return false;
}

// Returns how many tasks are held, or -1.
int freeze_user_tasks(void) {
  if (own_count == 0) for_user_tasks(note_as_own);
  // A task may start another between being listed and being stopped, so this goes on until a listing has no new one.
  for (int stopped = held_count; for_user_tasks(interrupt) > 0;)
    for (; stopped < held_count; stopped++)
      if (!await_stop(&held_tasks[stopped])) return -1;
  return held_count;
}

void thaw_user_tasks(void) {
  for (int index = 0; index < held_count; index++)
    ptrace(PTRACE_DETACH, held_tasks[index].id, 0, (void *)(long)held_tasks[index].signal);
  held_count = 0;
}

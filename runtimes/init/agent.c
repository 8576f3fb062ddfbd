// Starts the runtime's agent without privileges, and gives it the function's files.
#include "init.h"
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <unistd.h>

#define USER_ID 1000
#define USER_ID_AS_ROOT "1000 0 1"
#define MAX_TASKS 1024
#define MAX_FILES 16384
// Linux's own default. gVisor's is far lower.
#define MAX_LOCKED_BYTES (8 << 20)
// With less than this left, a write has just failed or is about to.
#define LAST_BYTES (256 * 1024)
#define CODE_DRIVE "/dev/vdc"

static bool become_user(void) {
  // So that the function can reopen them as /dev/stdout and /dev/stderr.
  return fchown(STDOUT_FILENO, USER_ID, USER_ID) == 0 && fchown(STDERR_FILENO, USER_ID, USER_ID) == 0 &&
         setgid(USER_ID) == 0 && setuid(USER_ID) == 0;
}

// gVisor shows the function's folder as root's, since it is a folder of the platform's and no drive. In a user
// namespace that gives root's number the user's name, the function owns its files as it does in a microVM. It has
// none of root's capabilities, and loses those of the namespace as it starts its program.
static bool become_owner_of_the_code(void) {
  return unshare(CLONE_NEWUSER) == 0 && write_file("/proc/self/uid_map", USER_ID_AS_ROOT) &&
         write_file("/proc/self/gid_map", USER_ID_AS_ROOT);
}

// gVisor has as many CPUs as the host. Runtimes size their pools of threads by this mask.
static void show_only_own_cpus(void) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  for (int cpu = 0; cpu < atoi(getenv("fw_cpus")); cpu++) CPU_SET(cpu, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

static _Noreturn void become_agent(char **words, int *descriptors, int count) {
  // Out of the way first, so that no dup2 closes one that is still needed.
  for (int index = 0; index < count; index++) descriptors[index] = fcntl(descriptors[index], F_DUPFD_CLOEXEC, 64);
  for (int index = 0; index < count; index++) dup2(descriptors[index], index);

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (is_gvisor()) show_only_own_cpus();
  setrlimit(RLIMIT_NPROC, &(struct rlimit){MAX_TASKS, MAX_TASKS});
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){MAX_FILES, MAX_FILES});
  setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){MAX_LOCKED_BYTES, MAX_LOCKED_BYTES});
  if (setsid() < 0 || setgroups(0, NULL) < 0) die("start a session");
  bool is_user = is_gvisor() ? become_owner_of_the_code() : become_user();
  if (!is_user || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) die("drop privileges");

  clearenv();
  for (; **words != '/'; words++) putenv(*words);
  execv(*words, words);
  die(*words);
}

// `words` are NAME=VALUE settings, then the program's absolute path and its arguments.
void start_agent(struct agent *agent, char **words) {
  int link[2], out[2], errors[2], wake[2];
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) < 0 || pipe2(out, O_CLOEXEC) < 0 ||
      pipe2(errors, O_CLOEXEC) < 0 || pipe2(wake, O_CLOEXEC) < 0)
    die("pipes");
  int inherited[] = {nothing, out[1], errors[1], link[1], wake[0]};
  int count = sizeof inherited / sizeof *inherited;

  int pid = fork();
  if (pid < 0) die("fork");
  if (pid == 0) become_agent(words, inherited, count);
  for (int index = 0; index < count; index++) close(inherited[index]);
  *agent = (struct agent){pid, {[CONTROL] = -1, [AGENT] = link[0], [STDOUT] = out[0], [STDERR] = errors[0]}, wake[1]};
  for (enum channel channel = AGENT; channel < CHANNELS; channel++) fcntl(agent->streams[channel], F_SETFL, O_NONBLOCK);
}

static bool mount_code_drive(void) {
  // The kernel may remember blocks of the empty drive that the base booted with.
  int drive = open(CODE_DRIVE, O_RDONLY | O_CLOEXEC);
  bool flushed = drive >= 0 && ioctl(drive, BLKFLSBUF) == 0;
  close(drive);
  return flushed && mount(CODE_DRIVE, "/run/code", "erofs", MS_RDONLY | MS_NOSUID | MS_NODEV, NULL) == 0;
}

static bool lay_over_root(const char *folder, const char *path) {
  char own[PATH_MAX], layers[2 * PATH_MAX];
  snprintf(own, sizeof own, "%s%s", folder, path);
  if (access(own, F_OK) < 0) return true;
  snprintf(layers, sizeof layers, "lowerdir=%s:%s", own, path);
  return mount("system", path, "overlay", MS_RDONLY | MS_NOSUID | MS_NODEV, layers) == 0;
}

// Shows a function's system packages where programs expect them. Init itself runs nothing from there.
bool mount_system(const char *folder) { return lay_over_root(folder, "/usr") && lay_over_root(folder, "/etc"); }

// gVisor has /run/code from its start. Nothing looks into it before now, so it remembers nothing of a base's.
bool mount_code(void) {
  if (!is_gvisor() && !mount_code_drive()) return false;
  const char *layers = "lowerdir=/run/code,upperdir=/run/writable/upper,workdir=/run/writable/work";
  return mount("task", "/var/task", "overlay", MS_NOSUID | MS_NODEV, layers) == 0 &&
         mount_system("/run/code/.fw/system");
}

bool kernel_killed_for_memory(void) {
  static char statistics[16384];
  return read_file("/proc/vmstat", statistics, sizeof statistics) && !strstr(statistics, "oom_kill 0\n");
}

enum health guest_health(void) {
  struct statfs space;
  if (statfs("/tmp", &space) == 0 && (space.f_bavail * space.f_bsize < LAST_BYTES || (space.f_files && !space.f_ffree)))
    return OUT_OF_SPACE;
  if (count_user_tasks() > MAX_TASKS * 9 / 10) return TOO_MANY_TASKS;
  return kernel_killed_for_memory() ? OUT_OF_MEMORY : HEALTHY;
}

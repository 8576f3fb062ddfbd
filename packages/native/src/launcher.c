// launcher MEMORY_MB CORES [CONTROL_GROUP...] -- RUNSC [ARGUMENT...]
//
// Runs one gVisor sandbox so that none of its processes can outlive this one, or escape its limits.
//
//     launcher           in the control groups; killed with the platform
//       first process    of a new PID namespace; killed with the launcher
//         runsc          starts or restores the sandbox, and ends
//         gofer, kernel  runsc's orphans, and below them a stub for each of the guest's processes
//
// When the first process of a PID namespace ends, Linux kills all the others. It ends as soon as any of its orphans
// does, so a sandbox is never left half alive. It prints "started" when runsc has succeeded.
//
// CORES, unless it is 0, holds the sandbox to so many of the host's cores.
//
// A sandbox can be made before it is known which function it is for. runsc must be told to write its pid file to
// ./gate. That is a FIFO, so runsc stands still there, with the sandbox made and nothing yet run or restored in it.
// The launcher meanwhile has the name "standby", and reads the path of a folder from descriptor 3. It mounts that on
// ./code, from where it spreads to the gofer, and opens the gate.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEXT_BYTES 128
#define ORDERS 3
#define HIGH_DESCRIPTOR 1000

static void check(int result, const char *what) {
  if (result >= 0) return;
  fprintf(stderr, "launcher: %s: %s\n", what, strerror(errno));
  _exit(1);
}

static void write_text(int folder, const char *name, const char *text) {
  int file = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0444);
  check(file, name);
  check(write(file, text, strlen(text)), name);
  close(file);
}

static void read_text(const char *path, char text[TEXT_BYTES]) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  check(file, path);
  ssize_t length = read(file, text, TEXT_BYTES - 1);
  check(length, path);
  text[length] = '\0';
  close(file);
}

// Version 1 has `tasks`, through which a thread moves itself without waiting for every CPU to pass a quiet state.
static void join_group(const char *path) {
  int group = open(path, O_PATH | O_CLOEXEC);
  check(group, path);
  write_text(group, faccessat(group, "tasks", F_OK, 0) == 0 ? "tasks" : "cgroup.procs", "0");
  close(group);
}

// Sandboxes begin at different cores, by their pids, so that they spread over the host.
static void keep_to_cores(int count) {
  cpu_set_t allowed, kept;
  check(sched_getaffinity(0, sizeof allowed, &allowed), "read the cores");
  int total = CPU_COUNT(&allowed);
  int place = getpid() % total;
  CPU_ZERO(&kept);
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &allowed) && place++ % total < count) CPU_SET(core, &kept);
  check(sched_setaffinity(0, sizeof kept, &kept), "choose the cores");
}

// Gives runsc a /proc of the new namespace, with two changes.
static void mount_proc(int memory_mb) {
  char lowest_address[TEXT_BYTES], last_capability[TEXT_BYTES], memory[TEXT_BYTES];
  read_text("/proc/sys/vm/mmap_min_addr", lowest_address);
  read_text("/proc/sys/kernel/cap_last_cap", last_capability);
  check(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), "mount /proc");

  // runsc takes /proc/sys/net/core/rmem_default for a sign of the host's own network, and refuses to run. Newer
  // kernels have that file in every namespace, so /proc/sys is covered, and keeps only what runsc reads.
  check(mount("settings", "/proc/sys", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=755"), "cover /proc/sys");
  check(mkdir("/proc/sys/vm", 0755), "/proc/sys/vm");
  check(mkdir("/proc/sys/kernel", 0755), "/proc/sys/kernel");
  write_text(AT_FDCWD, "/proc/sys/vm/mmap_min_addr", lowest_address);
  write_text(AT_FDCWD, "/proc/sys/kernel/cap_last_cap", last_capability);

  // runsc tells the guest that it has as much memory as this file says, and runtimes size their heaps by that.
  snprintf(memory, sizeof memory, "MemTotal: %lld kB\n", memory_mb * 1024LL);
  write_text(AT_FDCWD, "/proc/sys/meminfo", memory);
  check(mount("/proc/sys/meminfo", "/proc/meminfo", NULL, MS_BIND, NULL), "cover /proc/meminfo");

  // gVisor mounts a /proc of its own in a user namespace, which Linux allows only where a whole one is in sight.
  check(mkdir("/proc/sys/whole", 0755), "/proc/sys/whole");
  check(mount("proc", "/proc/sys/whole", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL), "mount a whole /proc");
}

// What is mounted on a shared mount appears in the gofer's copy of it too.
static void prepare_for_code(void) {
  check(mkfifo("gate", 0600), "gate");
  check(mount("code", "code", NULL, MS_BIND, NULL), "mount code");
  check(mount(NULL, "code", NULL, MS_SHARED, NULL), "share code");
}

// A later change of a mount's flags would not spread. So the folder is made read-only in its own place first.
static void mount_code(const char *folder) {
  struct statvfs found;
  check(mount(folder, folder, NULL, MS_BIND, NULL), folder);
  check(statvfs(folder, &found), folder);
  // In a user namespace a mount cannot lose these, so they are named again.
  unsigned long kept = found.f_flag & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  check(mount(NULL, folder, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL), "make the code read-only");
  check(mount(folder, "code", NULL, MS_BIND, NULL), "mount the code");
}

// Returns without doing so if the first process ends meanwhile, and so lets go of the lifeline.
static void open_gate_when_told(int lifeline) {
  struct pollfd waits[] = {{.fd = ORDERS, .events = POLLIN}, {.fd = lifeline}};
  while (poll(waits, 2, -1) < 0) {}
  if (waits[1].revents) return;
  char folder[PATH_MAX] = "";
  FILE *orders = fdopen(ORDERS, "r");
  fread(folder, 1, sizeof folder - 1, orders);
  check(prctl(PR_SET_NAME, "launcher"), "prctl");
  mount_code(folder);
  // It stays open, since runsc may not have come this far yet.
  check(open("gate", O_RDONLY | O_NONBLOCK), "open the gate");
}

// As a shell reports it.
static int exit_status(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status); }

// Linux grows the table of descriptors of a process that has threads only after every CPU has passed a quiet state,
// which takes 10 to 20 ms. A restore would meet that. A child's table starts as large as its parent's needs to be.
static void make_room_for_descriptors(void) {
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  check(fcntl(nothing, F_DUPFD, HIGH_DESCRIPTOR), "make room for descriptors");
}

static int run_sandbox(char **command) {
  make_room_for_descriptors();
  int runsc = vfork();
  if (runsc == 0) check(execv(*command, command), *command);
  check(runsc, "fork");
  int status;
  check(waitpid(runsc, &status, 0), "wait for runsc");
  if (status != 0) return exit_status(status);
  check(dprintf(STDOUT_FILENO, "launcher: started\n"), "report the start");
  check(wait(&status), "wait for the sandbox");
  return exit_status(status);
}

static int first_process;

// The platform asks with SIGTERM. Then this process ends last, and its end means that the whole sandbox has gone.
static void end_sandbox(int signal) { kill(first_process, SIGKILL); }

int main(int count, char **words) {
  int memory_mb = atoi(words[1]);
  int cores = atoi(words[2]);
  check(prctl(PR_SET_NAME, "standby"), "prctl");
  if (cores > 0) keep_to_cores(cores);
  char **word = words + 3;
  for (; strcmp(*word, "--") != 0; word++) join_group(*word);
  check(unshare(CLONE_NEWNS | CLONE_NEWPID), "make namespaces");
  check(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make the mounts private");
  prepare_for_code();

  // The launcher holds this open. The first process cannot see its parent, and learns by it of a death that came
  // before it had asked to be killed by one.
  int lifeline[2];
  check(pipe2(lifeline, O_CLOEXEC), "pipe");
  first_process = fork();
  check(first_process, "fork");
  if (first_process == 0) {
    close(lifeline[1]);
    close(ORDERS);
    check(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
    if (poll(&(struct pollfd){.fd = lifeline[0]}, 1, 0) != 0) return 1;
    mount_proc(memory_mb);
    return run_sandbox(word + 1);
  }
  signal(SIGTERM, end_sandbox);
  close(lifeline[0]);
  open_gate_when_told(lifeline[1]);
  int status;
  check(waitpid(first_process, &status, 0), "wait for the namespace");
  return exit_status(status);
}

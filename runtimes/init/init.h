// The guest's first process. It alone is root. packages/sandbox/src/guest/init-link.ts describes what it says to the host.
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CHUNK_BYTES 65536
#define TOKEN_BYTES 128
#define WAKE_BYTES 64

enum channel { CONTROL, AGENT, STDOUT, STDERR, CHANNELS };

// system.c
// Whether the kernel is gVisor's. Otherwise it is Linux, in a microVM.
bool is_gvisor(void);
_Noreturn void die(const char *what);
bool write_all(int descriptor, const void *bytes, size_t length);
bool read_all(int descriptor, void *bytes, size_t length);
void close_with_reset(int connection);
bool write_file(const char *path, const char *text);
bool read_file(const char *path, char *text, size_t capacity);

// identity.c
struct identity {
  char token[TOKEN_BYTES];
  unsigned char agent_entropy[WAKE_BYTES];
};
void renew_identity(struct identity *identity);

// freezer.c
int count_user_tasks(void);
// The agent is one of them.
int count_user_processes(void);
int freeze_user_tasks(void);
void thaw_user_tasks(void);

// traces.c
bool sum_written_files(uint64_t *sum);

// agent.c
struct agent {
  int pid;
  int streams[CHANNELS];
  int wake;
};
void start_agent(struct agent *agent, char **words);
bool mount_code(void);
bool mount_system(const char *folder);
bool kernel_killed_for_memory(void);
enum health { HEALTHY, OUT_OF_SPACE, TOO_MANY_TASKS, OUT_OF_MEMORY };
enum health guest_health(void);

// Holds the user's threads and processes still from a snapshot until the agent has reseeded.
// Version 1 of the freezer is used because it works on single threads.
#include "init.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USER "/run/freezer/user/"
#define HELD "/run/freezer/held/"
#define MAX_OWN_TASKS 256
#define FREEZE_ATTEMPTS 5000

// The agent's own threads, as found at its first park, before any user code. It may need them to reseed.
static int own_tasks[MAX_OWN_TASKS], own_count;
static char listing[CHUNK_BYTES];

void join_user_group(void) {
  if (!write_file(USER "tasks", "0")) die("join the freezer");
}

int count_user_tasks(void) {
  int count = 0;
  if (read_file(USER "tasks", listing, sizeof listing))
    for (char *line = listing; (line = strchr(line, '\n')); line++) count++;
  return count;
}

static bool is_own(int task) {
  for (int index = 0; index < own_count; index++)
    if (own_tasks[index] == task) return true;
  return false;
}

static int hold_strangers(void) {
  if (!read_file(USER "tasks", listing, sizeof listing)) die("list tasks");
  bool first_park = own_count == 0;
  int moved = 0;
  for (char *task = strtok(listing, "\n"); task; task = strtok(NULL, "\n")) {
    if (first_park && own_count < MAX_OWN_TASKS) own_tasks[own_count++] = atoi(task);
    if (!is_own(atoi(task)) && write_file(HELD "tasks", task)) moved++;
  }
  return moved;
}

// Returns how many tasks are held, or -1.
int freeze_user_tasks(void) {
  if (!write_file(HELD "freezer.state", "FROZEN")) return -1;
  int held = 0;
  for (int attempt = 0; attempt < FREEZE_ATTEMPTS; attempt++, usleep(1000)) {
    // A task may fork between being listed and being moved.
    int moved = hold_strangers();
    held += moved;
    if (moved || !read_file(HELD "freezer.state", listing, sizeof listing)) continue;
    if (strcmp(listing, "FROZEN\n") == 0) return held || thaw_user_tasks() ? held : -1;
  }
  return -1;
}

bool thaw_user_tasks(void) { return write_file(HELD "freezer.state", "THAWED"); }

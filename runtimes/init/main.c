// Waits to be woken by the host, then relays between it and the agent until the next snapshot.
#include "init.h"
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX_BYTES 5
#define MAX_WORDS 128
// More than a pipe holds, yet a bound on how long a process that never stops writing can delay a reply.
#define DRAIN_CHUNKS 16

static int host = -1;
static struct agent agent = {.streams = {-1, -1, -1, -1}};
static char inbound[CHUNK_BYTES + 1], outbound[PREFIX_BYTES + CHUNK_BYTES];
// The part of `inbound` that the agent has not taken yet. Nothing more is read from the host until it has.
static char *unsent;
static size_t unsent_length;

static void send_outbound(enum channel channel, size_t length) {
  outbound[0] = channel;
  memcpy(outbound + 1, &(uint32_t){htonl(length)}, 4);
  if (!write_all(host, outbound, PREFIX_BYTES + length)) die("write to the host");
}

static void tell(const char *word, const char *detail) {
  char *text = outbound + PREFIX_BYTES;
  send_outbound(CONTROL, stpcpy(stpcpy(stpcpy(text, word), " "), detail) - text);
}

static void tell_number(const char *word, int number) {
  char digits[16];
  snprintf(digits, sizeof digits, "%d", number);
  tell(word, digits);
}

static bool relay(enum channel channel) {
  ssize_t count = read(agent.streams[channel], outbound + PREFIX_BYTES, CHUNK_BYTES);
  if (count > 0) send_outbound(channel, count);
  else if (count == 0 || errno != EAGAIN) agent.streams[channel] = -1;
  return count > 0;
}

static void drain(enum channel channel) {
  for (int chunk = 0; chunk < DRAIN_CHUNKS && relay(channel); chunk++) {}
}

// What the function printed before its reply reaches the host before that reply.
static void relay_agent(void) {
  static char message[CHUNK_BYTES];
  ssize_t count = read(agent.streams[AGENT], message, sizeof message);
  if (count == 0 || (count < 0 && errno != EAGAIN)) agent.streams[AGENT] = -1;
  if (count <= 0) return;
  drain(STDOUT);
  drain(STDERR);
  memcpy(outbound + PREFIX_BYTES, message, count);
  send_outbound(AGENT, count);
}

static void feed_agent(void) {
  ssize_t count = write(agent.streams[AGENT], unsent, unsent_length);
  if (count < 0) count = errno == EAGAIN ? 0 : unsent_length;
  unsent += count;
  unsent_length -= count;
}

static void reap(int signals) {
  struct signalfd_siginfo unused;
  read_all(signals, &unused, sizeof unused);
  for (int pid, status; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid != agent.pid) continue;
    drain(STDOUT);
    drain(STDERR);
    drain(AGENT);
    if (WIFEXITED(status)) tell_number("exited", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL && kernel_killed_for_memory()) tell("out-of-memory", "");
    else tell_number("killed", WTERMSIG(status));
  }
}

static void tell_sum_of_files(void) {
  uint64_t sum;
  char digits[32];
  if (!sum_written_files(&sum)) return tell("ok", "unreadable");
  snprintf(digits, sizeof digits, "%llx", (unsigned long long)sum);
  tell("ok", digits);
}

static void obey(char *text, size_t length) {
  char *words[MAX_WORDS + 1] = {text};
  size_t count = 0;
  text[length] = '\0';
  for (char *word = text; word < text + length && count < MAX_WORDS; word += strlen(word) + 1) words[count++] = word;

  int answer = 0;
  if (strcmp(*words, "start") == 0) start_agent(&agent, words + 1);
  else if (strcmp(*words, "mount") == 0) answer = mount_code() ? 0 : -1;
  else if (strcmp(*words, "system") == 0) answer = mount_system(words[1]) ? 0 : -1;
  else if (strcmp(*words, "freeze") == 0) answer = freeze_user_tasks();
  else if (strcmp(*words, "thaw") == 0) thaw_user_tasks();
  else if (strcmp(*words, "health") == 0) answer = guest_health();
  else if (strcmp(*words, "processes") == 0) answer = count_user_processes();
  else if (strcmp(*words, "files") == 0) return tell_sum_of_files();
  else if (strcmp(*words, "hang-up") == 0) {
    close_with_reset(host);
    host = -1;
    return;
  } else die(*words);
  if (answer < 0) tell("error", strerror(errno));
  else tell_number("ok", answer);
}

static void read_host(void) {
  unsigned char prefix[PREFIX_BYTES];
  uint32_t length;
  if (!read_all(host, prefix, sizeof prefix)) die("read from the host");
  memcpy(&length, prefix + 1, sizeof length);
  length = ntohl(length);
  if (length > CHUNK_BYTES || !read_all(host, inbound, length)) die("read from the host");
  if (prefix[0] == CONTROL) return obey(inbound, length);
  unsent = inbound;
  unsent_length = length;
  feed_agent();
}

static void serve(int signals) {
  while (host >= 0) {
    struct pollfd waits[] = {
        [CONTROL] = {unsent_length ? -1 : host, POLLIN},
        [AGENT] = {agent.streams[AGENT], POLLIN | (unsent_length ? POLLOUT : 0)},
        [STDOUT] = {agent.streams[STDOUT], POLLIN},
        [STDERR] = {agent.streams[STDERR], POLLIN},
        [CHANNELS] = {signals, POLLIN},
    };
    if (poll(waits, CHANNELS + 1, -1) < 0) continue;
    if (waits[STDOUT].revents) relay(STDOUT);
    if (waits[STDERR].revents) relay(STDERR);
    if (waits[AGENT].revents & POLLOUT) feed_agent();
    if (waits[AGENT].revents & ~POLLOUT) relay_agent();
    if (waits[CHANNELS].revents) reap(signals);
    if (waits[CONTROL].revents) read_host();
  }
}

// Only the gateway may wake the guest: the function could connect to this port too.
static int accept_host(int listener, in_addr_t gateway) {
  for (;;) {
    struct sockaddr_in peer;
    int connection = accept4(listener, (void *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (connection < 0) continue;
    if (peer.sin_addr.s_addr == gateway) return connection;
    close(connection);
  }
}

int main(void) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  int signals = signalfd(-1, &blocked, SFD_CLOEXEC);
  sigaddset(&blocked, SIGPIPE);
  sigprocmask(SIG_BLOCK, &blocked, NULL);

  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(atoi(getenv("fw_port"))), .sin_addr = {inet_addr(getenv("fw_address"))}};
  in_addr_t gateway = inet_addr(getenv("fw_gateway"));
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (bind(listener, (void *)&address, sizeof address) < 0 || listen(listener, 16) < 0) die("listen");
  dprintf(STDOUT_FILENO, "fw-init: listening\n");

  for (;;) {
    host = accept_host(listener, gateway);
    struct identity identity;
    renew_identity(&identity);
    tell("hello", identity.token);
    if (agent.pid) write_all(agent.wake, identity.agent_entropy, WAKE_BYTES);
    serve(signals);
  }
}

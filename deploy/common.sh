# Sourced by the scripts that run before Node 24 is there. Progress goes to stderr: stdout belongs to the command.
set -eu

cache=$(readlink -m "${FW_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fw}")
STEP_SECONDS=1200

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $1"; say "$2"; exit 1; }

# Runs a step with a deadline, and shows its output only if it fails.
quietly() {
  output=$(timeout --foreground "$STEP_SECONDS" "$@" 2>&1 </dev/null) || {
    printf '%s\n' "$output" | tail -n 20 >&2
    fail "set-up could not run $1." "Fix the cause and run the command again: set-up goes on where it stopped."
  }
}

# Holds a lock on descriptor 9 until the (sub)shell ends.
lock() {
  { mkdir -p "$(dirname "$1")" && touch "$1"; } 2>/dev/null ||
    fail "cannot write $1." "Run as the owner of that folder, or point FW_CACHE at one that you can write."
  exec 9>"$1"
  flock -n 9 || { say "Waiting for another set-up to finish"; flock -w "$STEP_SECONDS" 9; } ||
    fail "another set-up still holds $1." "Stop it, and run the command again."
}

"""The memory layouts that the translator and the native code agree on. All sizes are in bytes."""

import sys

# The offsets into CPython's objects hold for this interpreter alone.
SUPPORTED = (
    sys.implementation.name == "cpython"
    and sys.version_info[:2] == (3, 13)
    and not sys.abiflags
    and sys.maxsize == 2**63 - 1
    and sys.byteorder == "little"
    and sys.platform == "linux"
)
FUNCTION_CODE, FUNCTION_DEFAULTS = 48, 56
RANGE_START, RANGE_STOP, RANGE_STEP = 16, 24, 32

# A plan describes a kernel. Its bindings follow, three words each: where to look, the key, and the expected value.
PLAN_KERNEL, PLAN_SLOT_BYTES, PLAN_BAILS, PLAN_PAUSE, PLAN_BINDING_COUNT, PLAN_BINDINGS = range(0, 48, 8)
ANY_VALUE = -1

# A call is the state of one run of a kernel.
CALL_PLAN, CALL_ALARM, CALL_TOP, CALL_WORD, CALL_REAL, CALL_SCRATCH = range(0, 48, 8)
CALL_POLLS, CALL_WAITING_SINCE, CALL_HAS_DRAWN, CALL_JOURNAL_WORDS, CALL_SAVED_CACHE = range(48, 88, 8)
SAVED_CACHE_ENTRIES = 64
# From here on, each word is a slot: null, or a reference that the call owns and releases when it ends.
CALL_JOURNAL = CALL_SAVED_CACHE + 8 * SAVED_CACHE_ENTRIES
CALL_SAVED, CALL_GENERATOR, CALL_SPARE_NORMAL, CALL_TEMPORARIES = range(CALL_JOURNAL + 8, CALL_JOURNAL + 40, 8)
CALL_BINDINGS = CALL_TEMPORARIES + 8 * 4

# Deeper recursion goes to the interpreter, whose frames are not on the C stack.
MAX_DEPTH = 2000

LIBM_FUNCTIONS = ("exp", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")

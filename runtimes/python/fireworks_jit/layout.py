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
# Fields of CPython's function and range objects.
FUNCTION_CODE = 48
FUNCTION_DEFAULTS = 56
RANGE_START = 16
RANGE_STOP = 24
RANGE_STEP = 32

# A plan describes one kernel, and lasts as long as it does. First comes the address of the kernel's code.
PLAN_KERNEL = 0
# The room that one run needs for the slots of the kernel's own functions.
PLAN_SLOT_BYTES = 8
# How many runs in a row have bailed, and how many turns the kernel has yet to sit out because of that.
PLAN_BAILS = 16
PLAN_PAUSE = 24
# Whether a signal handler or another thread could watch or steer the kernel, and whether it recurses.
PLAN_SHARES_STATE = 32
PLAN_RECURSES = 40
# How many variables it hands back, and the address of the type of its result when an exception interrupts it.
PLAN_OUTPUT_COUNT = 48
PLAN_INTERRUPTED_TYPE = 56
# A binding is a name that the kernel relies on, such as `len` or a global variable, and is checked before each run.
# Each is three words: the dict to look in, the key, and the address of the expected value. With a key of zero, the
# first word is the address of a field to read.
PLAN_BINDING_COUNT = 64
PLAN_BINDINGS = 72
# As a binding's expected value, it marks a global variable, which may hold any object when a run starts.
ANY_VALUE = -1

# Each run of a kernel has a block of memory for its state. Compiled code passes the block's address around as `call`.
CALL_PLAN = 0
# The address of the word that the kernel polls. CPython sets it when a signal handler or another thread is waiting.
CALL_ALARM = 8
# The end of the slots that are in use.
CALL_TOP = 16
# A helper whose result has several parts returns the first, and leaves the others here.
CALL_WORD = 24
CALL_REAL = 32
# For a C function that gives a result through a pointer.
CALL_SCRATCH = 40
# How many polls have given no turn to another thread that may be waiting, and since when.
CALL_POLLS = 48
CALL_WAITING_SINCE = 56
# Whether the run has drawn from `random`.
CALL_HAS_DRAWN = 64
# The address of CPython's state of the running thread.
CALL_THREAD = 72
# Set if the run may last only a moment. The kernel then polls this word in place of CPython's.
CALL_BOUNDED = 80
# The address below which a recursive kernel has too little of the C stack left.
CALL_STACK_FLOOR = 88
# The size of the undo log, and a cache of the addresses in CALL_SAVED.
CALL_UNDO_LOG_WORDS = 96
CALL_SAVED_CACHE = 104
SAVED_CACHE_ENTRIES = 64
# From here on, each word is a slot: null, or a reference that the run owns and releases when it ends.
CALL_UNDO_LOG = CALL_SAVED_CACHE + 8 * SAVED_CACHE_ENTRIES
# The set of the lists and arrays that the undo log holds whole.
CALL_SAVED = CALL_UNDO_LOG + 8
# The state of `random` before the first draw, and the number that `gauss` then had in reserve.
CALL_GENERATOR = CALL_UNDO_LOG + 16
CALL_SPARE_NORMAL = CALL_UNDO_LOG + 24
# The exception that has interrupted the run.
CALL_RAISED = CALL_UNDO_LOG + 32
# Four slots for the routines of native/.
CALL_TEMPORARIES = CALL_UNDO_LOG + 40
# One slot for each binding. The slots of the kernel's own functions follow them.
CALL_BINDINGS = CALL_TEMPORARIES + 8 * 4

# Before anything that may be interrupted, a kernel notes the parts of each output's value. The notes lie below `call`,
# with that of the first output nearest to it.
OUTPUT_TAG_CODE = 0
OUTPUT_WORD = 8
OUTPUT_REAL = 16
OUTPUT_BYTES = 24

# Deeper recursion goes to the interpreter, whose frames are not on the C stack.
MAX_DEPTH = 2000

LIBM_FUNCTIONS = ("exp", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")

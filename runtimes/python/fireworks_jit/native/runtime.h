// The part of the JIT that runs during calls: the module `_fireworks_jit`. ../__init__.py explains the design.
//
// Kernels call the functions whose names start with `fw_`, by address. This is written against the internals of
// CPython 3.13, and is compiled with the headers of the very interpreter that loads it.
#pragma once
#define Py_BUILD_CORE_MODULE
#include <Python.h>
#include <stdbool.h>

#include "internal/pycore_ceval.h"
#include "internal/pycore_compile.h"
#include "internal/pycore_dict.h"
#include "internal/pycore_frame.h"
#include "internal/pycore_function.h"
#include "internal/pycore_genobject.h"
#include "internal/pycore_interp.h"
#include "internal/pycore_list.h"
#include "internal/pycore_long.h"
#include "internal/pycore_moduleobject.h"
#include "internal/pycore_object.h"
#include "internal/pycore_optimizer.h"
#include "internal/pycore_range.h"
#include "internal/pycore_tuple.h"
#include "opcode.h"

#if PY_MAJOR_VERSION != 3 || PY_MINOR_VERSION != 13 || defined(Py_GIL_DISABLED) || !defined(__x86_64__)
#error "The JIT needs CPython 3.13, with its GIL, on x86-64."
#endif

#define FOR_KERNELS __attribute__((visibility("protected")))
#pragma GCC visibility push(hidden)

typedef _PyInterpreterFrame Frame;

// ---- kinds.c

// What the observer tells apart, in the order of `Kind` in ../kinds.py.
#define KINDS(X) \
  X(UNSET) X(NONE) X(BOOL) X(INT) X(WIDE_INT) X(VAST_INT) X(BIG_INT) X(FLOAT) X(NUMPY_INT) X(NUMPY_FLOAT) X(STR) \
  X(BYTES) X(BYTEARRAY) X(LIST) X(TUPLE) X(DICT) X(SET) X(FROZENSET) X(RANGE) X(SLICE) X(DEQUE) X(ARRAY) X(NDARRAY) \
  X(LIST_ITERATOR) X(TUPLE_ITERATOR) X(RANGE_ITERATOR) X(PLAIN_ITERATOR) X(GENERATOR) X(OTHER) \
  X(SEVERAL_DIGITS) X(NEGATIVE)
#define AS_KIND_NUMBER(name) KIND_NUMBER_##name,
enum { KINDS(AS_KIND_NUMBER) };
#define KIND(name) (1u << KIND_NUMBER_##name)

// The first fields of objects whose makers publish no header for them.
typedef struct {
  char typecode;
} ArrayFormat;
typedef struct {
  PyObject_VAR_HEAD
  char *items;
  Py_ssize_t allocated;
  ArrayFormat *format;
} Array;
typedef struct {
  PyObject_HEAD
  PyTypeObject *scalar_type;
  char kind, typecode, byte_order;
} NumpyFormat;
typedef struct {
  PyObject_HEAD
  char *items;
  int dimensions;
  Py_ssize_t *shape, *strides;
  PyObject *base;
  NumpyFormat *format;
  int flags;
} NumpyArray;
// `enumerate` or `zip`. The source is an iterator, or a tuple of them. Both reuse the tuple that they gave last.
typedef struct {
  PyObject_HEAD
  Py_ssize_t index;
  PyObject *source, *last;
} Wrapper;

uint32_t kind_of(PyObject *value);
bool is_builtin_named(PyTypeObject *type, const char *name);

// ---- numbers.c

// A number that has no object yet. A tag of zero means that the cell is empty.
enum { TAG_INT = 1, TAG_FLOAT = 3, TAG_NUMPY_INT = 5, TAG_NUMPY_FLOAT = 7, TAG_WIDE_INT = 9 };
typedef struct {
  int64_t tag;
  union {
    int64_t whole;
    double real;
    uint64_t wide[4];
  };
} Cell;

extern PyTypeObject *numpy_int_type, *numpy_float_type;
PyObject *surely(PyObject *allocated);
FOR_KERNELS PyObject *fw_box(const Cell *cell);
FOR_KERNELS void fw_flush(PyObject **variable, Cell *cell);

// ---- records.c

typedef struct Site Site;
// While `all`, `any` or `sum` drains a generator, most items need not be yielded at all. Its kernel is then given a sink,
// which says which to pass over, or to add up. The modes are `SinkMode` in ../translate/sinks.py.
enum { YIELD_ALL, SKIP_TRUE, SKIP_FALSE, ADD_INTS };
typedef struct {
  int64_t mode, total;
} Sink;
// A kernel. It runs `frame` from the instruction at `entry`, and gives what the function returns or yields. It gives
// NULL when it has left the frame to the interpreter, with or without an exception.
typedef PyObject *(*Body)(Frame *frame, PyThreadState *thread, int64_t entry, Sink *sink);

// All that the JIT knows of one code object. It is never freed.
typedef struct Record {
  PyCodeObject *code;
  struct Record *next;
  bool is_own;
  // The platform's own code, or code that is known to gain nothing.
  bool is_ignored;

  int64_t starts, passes;
  bool is_hot, counts_starts, is_observed, has_news;
  // One for each code unit, while the code is or has been observed.
  Site *sites;
  int inquiries;

  Body body;
  // A tuple of pairs: the instruction at which the interpreter enters the kernel, and the entry that it takes.
  PyObject *doors;
  // What the kernel has saved, less what it has cost, in about the time of one interpreted instruction.
  int64_t balance;
  bool is_dropped;
  // How often a guard has failed.
  int64_t surprises;
} Record;

extern Record *all_records;
extern PyObject *ignored_folders;
Record *find_record(PyCodeObject *code);
Record *record_of(PyCodeObject *code);

// ---- bytecode.c

typedef struct {
  int opcode, argument;
  // Where the next instruction starts, and where this one jumps to, or -1. All offsets count code units.
  int next, target;
} Instruction;

Instruction decode(PyObject *bytecode, int offset);
int *stack_depths(PyCodeObject *code);

// ---- observer.c and heat.c

bool allocate_sites(Record *record);
void reopen_sites(Record *record, int runs);
void free_sites(Record *record);
PyObject *describe_sites(Record *record);
PyObject *on_instruction(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

typedef enum { DEAF, SAMPLE, LIVE } Listening;
extern int64_t live_calls;
extern bool has_news;
extern PyObject *set_local_events, *disable_event, *on_long_sample;
void set_listening(Listening listening);
void update_events(Record *record);
void follow(PyCodeObject *callee, int runs);
void inquire(Record *record);
void end_inquiry(Record *record);
PyObject *on_start(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

// ---- doors.c and frames.c

extern uintptr_t quiet_breaker;
extern bool are_doors_open;
extern PyTypeObject door_type;
void open_doors(Record *record);
void close_doors(Record *record);
void charge(Record *record, int64_t cost);

typedef struct {
  _PyExecutorObject executor;
  Record *record;
  int entry;
} Door;

// The record of the code if it has a kernel that is in use.
static inline Record *running_record(PyCodeObject *code) {
  _PyExecutorArray *executors = code->co_executors;
  if (!executors || !executors->executors[0] || !Py_IS_TYPE(executors->executors[0], &door_type)) return NULL;
  return ((Door *)executors->executors[0])->record;
}

bool has_room(PyThreadState *thread);
void unlink_frame(PyThreadState *thread, Frame *frame);
PyObject *interpret(PyThreadState *thread, Frame *frame);
PyObject *call_function(PyThreadState *thread, PyObject *function, PyObject **arguments, int count, PyObject *names);
PyObject *resume_generator(PyThreadState *thread, PyObject *generator, Sink *sink);
extern Sink no_sink;

// ---- draining.c

extern PyTypeObject drain_type;
int prepare_draining(void);
PyObject *drain_for(PyObject *callable, PyObject *generator, bool has_keywords);

// ---- exits.c and calls.c

// What the caller's instruction still has to do with the result of a function.
typedef enum { KEEP_RESULT, DISCARD_RESULT, KEEP_INSTANCE, CHECK_OPERATOR } Sequel;
typedef enum { MAKE_TUPLE, MAKE_SLICE, MAKE_ROW } Recipe;
FOR_KERNELS PyObject *fw_make(PyObject **parts, int64_t count, int64_t recipe);
PyObject *conclude(Sequel sequel, int operator, PyObject **operands, PyObject *result);
PyObject *call_special(PyObject *function, PyObject **operands, int count);

static inline Py_ALWAYS_INLINE void release_all(PyObject **operands, int64_t count) {
  for (int64_t index = 0; index < count; index++) {
    if (operands[index]) Py_DECREF(operands[index]);
  }
}

// ---- attributes.c and specials.c

// Where an attribute was found, in the order of `Home` in ../translate/attributes.py.
#define HOMES(X) X(nowhere) X(field) X(slot) X(class_of_fields) X(class_of_slots) X(class_itself) X(module) X(dict) X(elsewhere)
#define AS_HOME(name) HOME_##name,
typedef enum { HOMES(AS_HOME) } Home;

// What one instruction remembers of one class. It holds while the class has this version.
typedef struct {
  uint32_t version;
  uint32_t offset;
  PyObject *value;
  PyDictKeysObject *keys;
  Py_ssize_t key_count;
} Cache;

typedef struct {
  Home home;
  bool is_method;
  Cache cache;
} Found;

Found look_up(PyObject *owner, PyObject *name);
Found look_up_target(PyObject *owner, PyObject *name);
FOR_KERNELS PyObject *fw_find_getter(Cache *cache, PyTypeObject *type, PyObject *name);
FOR_KERNELS PyObject *fw_find_special(Cache *cache, PyTypeObject *type, PyObject *name);
FOR_KERNELS PyObject *fw_find_operator(Cache *cache, PyTypeObject *left, PyTypeObject *right, int64_t operator);
FOR_KERNELS PyObject *fw_find_initializer(Cache *cache, PyObject *callable);
FOR_KERNELS int64_t fw_is_subclass(PyTypeObject *type, PyObject *classes);
FOR_KERNELS int64_t fw_truth(PyObject *value);
FOR_KERNELS int64_t fw_is_plain_iterator(PyObject *iterator);
const char *operator_symbol(int operator);

// ---- layout.c and memory.c

PyObject *describe_layout(void);
PyObject *reserve_code(PyObject *module, PyObject *size);
PyObject *write_code(PyObject *module, PyObject *arguments);
PyObject *find_symbol(PyObject *module, PyObject *name);
PyObject *find_functions(PyObject *module, PyObject *files);

#pragma GCC visibility pop

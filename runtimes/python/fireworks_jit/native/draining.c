// A *drain* stands in for a generator while a builtin such as `sum` reads it, so that no item goes through the
// interpreter. The builtin itself still runs, and so decides the answer.
#include "runtime.h"

typedef struct {
  const char *name;
  int64_t mode;
  PyObject *builtin;
} Consumer;

// These do nothing with their one argument but ask it for items.
static Consumer consumers[] = {
    {"sum", ADD_INTS}, {"all", SKIP_TRUE}, {"any", SKIP_FALSE}, {"min"}, {"max"}, {"sorted"}, {"list"}, {"tuple"}, {"set"},
};

typedef struct {
  PyObject_HEAD
  PyObject *generator;
  Sink sink;
  // An item that waits while the total of those before it is given.
  PyObject *waiting;
} Drain;

// Adds the item to the total if the sum is still an integer of one word.
static bool add_to_total(Sink *sink, PyObject *item) {
  int overflow = true;
  int64_t whole = PyLong_CheckExact(item) || PyBool_Check(item) ? PyLong_AsLongAndOverflow(item, &overflow) : 0;
  int64_t total;
  if (overflow || __builtin_add_overflow(sink->total, whole, &total)) return false;
  sink->total = total;
  return true;
}

// `sum` gets the first integers as one. It is then in the state that adding them one by one would have left it in.
static PyObject *next_total(Drain *drain, PyThreadState *thread) {
  PyObject *item;
  while ((item = resume_generator(thread, drain->generator, &drain->sink)) && add_to_total(&drain->sink, item)) {
    Py_DECREF(item);
  }
  drain->sink.mode = YIELD_ALL;
  drain->waiting = item;
  return thread->current_exception ? NULL : surely(PyLong_FromLong(drain->sink.total));
}

static PyObject *next_item(PyObject *self) {
  Drain *drain = (Drain *)self;
  PyThreadState *thread = _PyThreadState_GET();
  if (drain->sink.mode == ADD_INTS) return next_total(drain, thread);
  PyObject *item = drain->waiting;
  drain->waiting = NULL;
  return item ? item : resume_generator(thread, drain->generator, &drain->sink);
}

static void free_drain(PyObject *self) {
  Py_XDECREF(((Drain *)self)->waiting);
  PyObject_Free(self);
}

PyTypeObject drain_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "generator",
    .tp_basicsize = sizeof(Drain),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = free_drain,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = next_item,
};

int prepare_draining(void) {
  for (size_t index = 0; index < Py_ARRAY_LENGTH(consumers); index++) {
    consumers[index].builtin = _PyImport_GetModuleAttrString("builtins", consumers[index].name);
    if (!consumers[index].builtin) return -1;
  }
  return 0;
}

// Gives a new reference to what the callable is to get: a drain, or else the generator. The caller keeps that alive.
PyObject *drain_for(PyObject *callable, PyObject *generator, bool has_keywords) {
  for (Consumer *consumer = consumers; consumer < consumers + Py_ARRAY_LENGTH(consumers); consumer++) {
    if (callable != consumer->builtin) continue;
    Drain *drain = (Drain *)surely((PyObject *)PyObject_New(Drain, &drain_type));
    drain->generator = generator;
    drain->sink = (Sink){has_keywords ? YIELD_ALL : consumer->mode};
    drain->waiting = NULL;
    return (PyObject *)drain;
  }
  return Py_NewRef(generator);
}

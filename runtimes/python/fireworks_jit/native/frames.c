// Calls Python functions and resumes generators for a kernel. Each gets a frame as the interpreter would give it, and
// runs in its own kernel if it has one.
#include "runtime.h"

#include <pthread.h>

// Functions that are compiled into a kernel have no frames, so none of them may be the one that meets the limit.
#define RECURSION_MARGIN 16
#define MAX_STACK_BYTES (2 << 20)
// What `_PyEval_EvalFrameDefault` takes from the allowance for recursion in C.
#define INTERPRETER_STACK_UNITS 2

static __thread __attribute__((tls_model("initial-exec"))) char *stack_floor;

static __attribute__((noinline)) void find_stack_floor(void) {
  pthread_attr_t attributes;
  void *bottom;
  size_t size;
  stack_floor = (char *)UINTPTR_MAX;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  stack_floor = (char *)bottom + size - Py_MIN(size / 4, MAX_STACK_BYTES);
}

// Kernels recurse on the C stack, and the interpreter does not. So they run only in the first quarter of it.
inline bool has_room(PyThreadState *thread) {
  if (!stack_floor) find_stack_floor();
  char here;
  return &here > stack_floor && thread->py_recursion_remaining > RECURSION_MARGIN;
}

static inline Py_ALWAYS_INLINE void pop_frame(PyThreadState *thread, Frame *frame) {
  PyCodeObject *code = _PyFrame_GetCode(frame);
  release_all(frame->localsplus, code->co_nlocalsplus);
  Py_XDECREF(frame->f_locals);
  Py_DECREF(frame->f_funcobj);
  Py_DECREF(code);
  if ((PyObject **)frame == thread->datastack_chunk->data) _PyThreadState_PopFrame(thread, frame);
  else thread->datastack_top = (PyObject **)frame;
}

// Does what is left of a `return` or a `yield` once a kernel has given its value.
inline void unlink_frame(PyThreadState *thread, Frame *frame) {
  thread->py_recursion_remaining++;
  thread->current_frame = frame->previous;
  if (frame->owner != FRAME_OWNED_BY_GENERATOR) return pop_frame(thread, frame);
  PyGenObject *generator = _PyFrame_GetGenerator(frame);
  if (generator->gi_frame_state == FRAME_SUSPENDED) {
    thread->exc_info = generator->gi_exc_state.previous_item;
    generator->gi_exc_state.previous_item = NULL;
    frame->previous = NULL;
  } else {
    frame->stacktop = _PyFrame_GetCode(frame)->co_nlocalsplus;
    _PyEval_FrameClearAndPop(thread, frame);
  }
}

// Has the interpreter finish the current frame, from where it stands. If an exception is set, it is raised there.
PyObject *interpret(PyThreadState *thread, Frame *frame) {
  thread->py_recursion_remaining++;
  thread->current_frame = frame->previous;
  // The program alone would have stayed in one run of the interpreter, so this one must not count against it.
  thread->c_recursion_remaining += INTERPRETER_STACK_UNITS;
  PyObject *result = _PyEval_EvalFrameDefault(thread, frame, thread->current_exception != NULL);
  thread->c_recursion_remaining -= INTERPRETER_STACK_UNITS;
  return result;
}

Sink no_sink = {YIELD_ALL};

static inline Py_ALWAYS_INLINE PyObject *run(PyThreadState *thread, Frame *frame, int64_t entry, Sink *sink) {
  frame->previous = thread->current_frame;
  thread->current_frame = frame;
  thread->py_recursion_remaining--;
  Record *record = running_record(_PyFrame_GetCode(frame));
  PyObject *result = record && has_room(thread) ? record->body(frame, thread, entry, sink) : NULL;
  if (!result) return interpret(thread, frame);
  unlink_frame(thread, frame);
  return result;
}

// Takes the references to the function and its arguments. `count` leaves out those that `names` names.
inline PyObject *call_function(PyThreadState *thread, PyObject *function, PyObject **arguments, int count,
                               PyObject *names) {
  PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
  bool is_simple = (code->co_flags & (CO_OPTIMIZED | CO_VARARGS | CO_VARKEYWORDS)) == CO_OPTIMIZED &&
                   code->co_argcount == count && !code->co_kwonlyargcount && !names;
  Frame *frame;
  if (is_simple && _PyThreadState_HasStackSpace(thread, code->co_framesize)) {
    frame = _PyFrame_PushUnchecked(thread, (PyFunctionObject *)function, code->co_nlocalsplus);
    for (int slot = 0; slot < code->co_nlocalsplus; slot++) frame->localsplus[slot] = slot < count ? arguments[slot] : NULL;
  } else {
    PyObject *locals = code->co_flags & CO_OPTIMIZED ? NULL : Py_NewRef(PyFunction_GET_GLOBALS(function));
    frame = _PyEvalFramePushAndInit(thread, (PyFunctionObject *)function, locals, arguments, count, names);
    if (!frame) return NULL;
  }
  return run(thread, frame, 0, &no_sink);
}

// As `tp_iternext`, but what the generator returns is dropped.
PyObject *resume_generator(PyThreadState *thread, PyObject *iterator, Sink *sink) {
  PyGenObject *generator = (PyGenObject *)iterator;
  if (generator->gi_frame_state >= FRAME_EXECUTING) return PyGen_Type.tp_iternext(iterator);
  Frame *frame = (Frame *)generator->gi_iframe;
  _PyFrame_StackPush(frame, Py_None);
  generator->gi_frame_state = FRAME_EXECUTING;
  generator->gi_exc_state.previous_item = thread->exc_info;
  thread->exc_info = &generator->gi_exc_state;
  PyObject *item = run(thread, frame, _PyInterpreterFrame_LASTI(frame), sink);
  if (!FRAME_STATE_SUSPENDED(generator->gi_frame_state)) Py_CLEAR(item);
  return item;
}

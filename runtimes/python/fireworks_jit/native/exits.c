// Hands a frame back to the interpreter in the middle of a kernel, as the interpreter would have had it by then.
//
// ../translate/exits.py describes each exit as a list of words, and gives the format.
#include "runtime.h"

#define EXIT_COST 25
#define COST_OF_EACH_FRAME 20
// An exit that is taken this often is no accident: the program does something that the samples did not.
#define SURPRISES_BEFORE_INQUIRY 100

// In the order of `Reason` and `Source` in ../translate/exits.py.
enum { SURPRISE, PLANNED, POLL, ERROR };
enum { CONSTANT, OWNED, BORROWED, VARIABLE, NUMBER, DEFERRED };

typedef struct {
  Record *record;
  int64_t reason, gain, times_taken;
  const int64_t words[];
} Exit;

// Takes the references to the parts.
FOR_KERNELS PyObject *fw_make(PyObject **parts, int64_t count, int64_t recipe) {
  if (recipe == MAKE_TUPLE) return surely(_PyTuple_FromArraySteal(parts, count));
  PyObject *made = recipe == MAKE_ROW ? PyObject_GetItem(parts[0], parts[1])
                                      : PySlice_New(parts[0], parts[1], count == 3 ? parts[2] : NULL);
  release_all(parts, count);
  return surely(made);
}

static PyObject *read_deferred(const int64_t **cursor, Recipe recipe, PyObject **values) {
  int64_t count = *(*cursor)++;
  PyObject *parts[count];
  for (int index = 0; index < count; index++) parts[index] = Py_NewRef(values[*(*cursor)++]);
  return fw_make(parts, count, recipe);
}

// Gives a new reference, or NULL for an empty place on the stack.
static PyObject *read_value(const int64_t **cursor, Frame *frame, char *work, PyObject **values) {
  int64_t source = *(*cursor)++;
  int64_t where = *(*cursor)++;
  switch (source) {
    case CONSTANT: return Py_XNewRef((PyObject *)where);
    case OWNED: return *(PyObject **)(work + where);
    case BORROWED: return Py_XNewRef(*(PyObject **)(work + where));
    case VARIABLE: return Py_XNewRef(frame->localsplus[where]);
    case NUMBER: return fw_box((Cell *)(work + where));
    default: return read_deferred(cursor, where, values);
  }
}

static void fill_frame(const int64_t **cursor, Frame *frame, int first_slot, PyObject **values) {
  frame->instr_ptr = _PyCode_CODE(_PyFrame_GetCode(frame)) + *(*cursor)++;
  frame->stacktop = first_slot;
  for (int64_t left = *(*cursor)++; left > 0; left--) _PyFrame_StackPush(frame, Py_XNewRef(values[*(*cursor)++]));
}

// The only function of CPython's that can grow the stack of frames also binds arguments, so it is given None for each.
static Frame *push_frame(PyThreadState *thread, PyFunctionObject *function, PyCodeObject *code) {
  PyObject *arguments[code->co_argcount + 1];
  for (int index = 0; index < code->co_argcount; index++) arguments[index] = Py_None;
  // A finaliser may have given the function other code since it started.
  PyObject *present_code = function->func_code;
  function->func_code = (PyObject *)code;
  Py_INCREF(function);
  Frame *frame = _PyEvalFramePushAndInit(thread, function, NULL, arguments, code->co_argcount, NULL);
  function->func_code = present_code;
  surely((PyObject *)frame);
  frame->previous = thread->current_frame;
  thread->current_frame = frame;
  thread->py_recursion_remaining--;
  return frame;
}

// How a function that was compiled into its caller returns to it.
typedef struct {
  int64_t sequel, operator, operand_count, next_instruction;
} Return;

static void finish_call(PyThreadState *thread, const Return *how) {
  PyObject *result = interpret(thread, thread->current_frame);
  Frame *caller = thread->current_frame;
  caller->stacktop -= how->operand_count;
  PyObject **operands = caller->localsplus + caller->stacktop;
  result = conclude(how->sequel, how->operator, operands, result);
  release_all(operands, how->operand_count);
  if (!result) return;
  if (how->sequel != DISCARD_RESULT) _PyFrame_StackPush(caller, result);
  caller->instr_ptr = _PyCode_CODE(_PyFrame_GetCode(caller)) + how->next_instruction;
}

// Afterwards the kernel's own frame is the current one, and is ready for the interpreter.
FOR_KERNELS void fw_leave(Exit *exit, Frame *frame, PyThreadState *thread, char *work, int64_t gain) {
  // Making objects needs a thread with no exception.
  PyObject *exception = PyErr_GetRaisedException();
  const int64_t *cursor = exit->words;
  for (int64_t left = *cursor++; left > 0; left--) {
    int64_t slot = *cursor++;
    fw_flush(&frame->localsplus[slot], (Cell *)work + slot);
  }
  int64_t value_count = *cursor++;
  PyObject *values[value_count + 1];
  for (int index = 0; index < value_count; index++) values[index] = read_value(&cursor, frame, work, values);
  fill_frame(&cursor, frame, _PyFrame_GetCode(frame)->co_nlocalsplus, values);

  int64_t call_count = *cursor++;
  const Return *returns[call_count + 1];
  for (int index = 0; index < call_count; index++) {
    returns[index] = (const Return *)cursor;
    cursor += sizeof(Return) / sizeof *cursor;
    PyCodeObject *code = (PyCodeObject *)*cursor++;
    PyFunctionObject *function = (PyFunctionObject *)values[*cursor++];
    fill_frame(&cursor, push_frame(thread, function, code), 0, values);
  }
  release_all(values, value_count);

  exit->record->balance += gain + exit->gain;
  if (exit->reason != POLL) charge(exit->record, EXIT_COST + COST_OF_EACH_FRAME * call_count);
  exit->record->surprises += exit->reason == SURPRISE;
  if (exit->reason == SURPRISE && ++exit->times_taken == SURPRISES_BEFORE_INQUIRY) {
    for (Frame *part = thread->current_frame; part != frame->previous; part = part->previous) {
      inquire(record_of(_PyFrame_GetCode(part)));
    }
  }
  PyErr_SetRaisedException(exception);
  while (call_count > 0) finish_call(thread, returns[--call_count]);
}

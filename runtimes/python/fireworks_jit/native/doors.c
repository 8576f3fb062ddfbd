// Lets the interpreter enter kernels.
//
// CPython has an instruction, ENTER_EXECUTOR, that hands the running frame to machine code, and goes on wherever that
// code says. A *door* is such an executor, put in the place of one instruction. `co_code`, `dis` and `marshal` still
// give the instruction that it hides. CPython takes all of a function's doors out when a tracer or a debugger needs it.
#include "runtime.h"

// Measured against interpreted instructions, which are the unit of a kernel's balance.
#define ENTRY_COST 4
#define REFUSAL_COST 40
// A kernel is dropped once it has lost this much: about a quarter of a millisecond.
#define MAX_LOSS 100000
// Earlier gains excuse only so much, so that a kernel whose inputs have changed for good is dropped too.
#define MAX_CREDIT 20000000

// The value of a thread's eval breaker while nothing waits for it, and no tracer has come since the doors were opened.
uintptr_t quiet_breaker;
bool are_doors_open;

PyTypeObject door_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "fireworks_jit.Door",
    .tp_basicsize = sizeof(Door),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
};

void close_doors(Record *record) {
  PyCodeObject *code = record->code;
  if (!running_record(code)) return;
  _PyExecutorArray *doors = code->co_executors;
  code->co_executors = NULL;
  for (int index = 0; index < doors->size; index++) {
    _PyExecutorObject *door = doors->executors[index];
    _PyCode_CODE(code)[door->vm_data.index] = _py_make_codeunit(door->vm_data.opcode, door->vm_data.oparg);
    door->vm_data.code = NULL;
    Py_DECREF(door);
  }
  PyMem_Free(doors);
}

void charge(Record *record, int64_t cost) {
  record->balance = Py_MIN(record->balance, MAX_CREDIT) - cost;
  if (record->balance >= -MAX_LOSS || record->is_dropped) return;
  record->is_dropped = true;
  close_doors(record);
}

// Gives the instruction at which the interpreter goes on, in whichever frame is then the thread's current one. NULL
// makes it raise the exception that is set.
static _Py_CODEUNIT *run_kernel(Door *door, Frame *frame, PyThreadState *thread) {
  Record *record = door->record;
  if ((thread->eval_breaker & ~_PY_EVAL_EVENTS_MASK) != quiet_breaker) {
    close_doors(record);
    return frame->instr_ptr;
  }
  if (!has_room(thread)) {
    // While the breaker is set, the interpreter runs the hidden instruction itself. It will find no call to make.
    _Py_set_eval_breaker_bit(thread, _PY_CALLS_TO_DO_BIT);
    charge(record, REFUSAL_COST);
    return frame->instr_ptr;
  }
  PyGenObject *generator = frame->owner == FRAME_OWNED_BY_GENERATOR ? _PyFrame_GetGenerator(frame) : NULL;
  PyObject *result = record->body(frame, thread, door->entry, &no_sink);
  charge(record, ENTRY_COST);
  if (!result) return thread->current_exception ? NULL : frame->instr_ptr;
  bool has_yielded = generator && generator->gi_frame_state == FRAME_SUSPENDED;
  unlink_frame(thread, frame);
  Frame *caller = thread->current_frame;
  _PyFrame_StackPush(caller, result);
  return caller->instr_ptr + (has_yielded ? 1 + INLINE_CACHE_ENTRIES_FOR_ITER : caller->return_offset);
}

static _Py_CODEUNIT *enter(Frame *frame, PyObject **stack_pointer, PyThreadState *thread) {
  Door *door = (Door *)_PyFrame_GetCode(frame)->co_executors->executors[frame->instr_ptr->op.arg];
  thread->previous_executor = NULL;
  _PyFrame_SetStackPointer(frame, stack_pointer);
  _Py_CODEUNIT *next = run_kernel(door, frame, thread);
  // The interpreter has taken a reference to the door, and releases whatever it finds here.
  thread->previous_executor = (PyObject *)door;
  return next;
}

// The code's instrumentation must be up to date, or CPython would take the doors out again when it next starts.
void open_doors(Record *record) {
  PyCodeObject *code = record->code;
  if (!are_doors_open || !record->body || record->is_dropped || code->co_executors) return;
  if (code->_co_instrumentation_version != quiet_breaker) return;
  int count = PyTuple_GET_SIZE(record->doors);
  _PyExecutorArray *doors = PyMem_Malloc(offsetof(_PyExecutorArray, executors) + count * sizeof(Door *));
  if (!doors) return;
  doors->size = count;
  doors->capacity = count;
  for (int index = 0; index < count; index++) {
    PyObject *pair = PyTuple_GET_ITEM(record->doors, index);
    int offset = PyLong_AsLong(PyTuple_GET_ITEM(pair, 0));
    _Py_CODEUNIT *hidden = &_PyCode_CODE(code)[offset];
    Door *door = (Door *)surely(PyType_GenericAlloc(&door_type, 0));
    door->record = record;
    door->entry = PyLong_AsLong(PyTuple_GET_ITEM(pair, 1));
    door->executor.jit_code = enter;
    door->executor.vm_data =
        (_PyVMData){.opcode = hidden->op.code, .oparg = hidden->op.arg, .valid = true, .index = offset, .code = code};
    doors->executors[index] = &door->executor;
    *hidden = _py_make_codeunit(ENTER_EXECUTOR, index);
  }
  code->co_executors = doors;
}

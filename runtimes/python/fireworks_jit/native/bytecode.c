// Reads bytecode as the compiler wrote it, which is what `PyCode_GetCode` gives.
#include "runtime.h"

Instruction decode(PyObject *bytecode, int offset) {
  const _Py_CODEUNIT *units = (const _Py_CODEUNIT *)PyBytes_AS_STRING(bytecode);
  int size = PyBytes_GET_SIZE(bytecode) / sizeof *units;
  Instruction decoded = {units[offset].op.code, units[offset].op.arg, offset + 1, -1};
  for (int back = 1; back <= offset && units[offset - back].op.code == EXTENDED_ARG; back++) {
    decoded.argument |= units[offset - back].op.arg << (8 * back);
  }
  while (decoded.next < size && units[decoded.next].op.code == CACHE) decoded.next++;
  if (_PyCompile_OpcodeHasJump(decoded.opcode)) {
    bool is_backward = decoded.opcode == JUMP_BACKWARD || decoded.opcode == JUMP_BACKWARD_NO_INTERRUPT;
    decoded.target = decoded.next + (is_backward ? -decoded.argument : decoded.argument);
  }
  return decoded;
}

static bool falls_through(int opcode) {
  return opcode != RETURN_VALUE && opcode != RETURN_CONST && opcode != RAISE_VARARGS && opcode != RERAISE &&
         opcode != JUMP_FORWARD && opcode != JUMP_BACKWARD && opcode != JUMP_BACKWARD_NO_INTERRUPT;
}

// A number in the exception table has six bits to a byte, the highest first. The seventh bit says that more follow.
static int read_number(const unsigned char **cursor) {
  int number = 0;
  do {
    number = number << 6 | (**cursor & 63);
  } while (*(*cursor)++ & 64);
  return number;
}

// A handler starts with the exception on the stack, and with the place where it was raised if the table asks for that.
static void mark_handlers(PyCodeObject *code, int *depths) {
  const unsigned char *cursor = (const unsigned char *)PyBytes_AS_STRING(code->co_exceptiontable);
  const unsigned char *end = cursor + PyBytes_GET_SIZE(code->co_exceptiontable);
  while (cursor < end) {
    // The start and the length of the range that the handler covers.
    read_number(&cursor);
    read_number(&cursor);
    int handler = read_number(&cursor);
    int depth_and_flag = read_number(&cursor);
    if (handler < Py_SIZE(code)) depths[handler] = (depth_and_flag >> 1) + (depth_and_flag & 1) + 1;
  }
}

// Gives the depth of the stack before each instruction, or -1 where only a jump back leads. The caller frees it.
int *stack_depths(PyCodeObject *code) {
  int size = Py_SIZE(code);
  PyObject *bytecode = PyCode_GetCode(code);
  int *depths = bytecode ? PyMem_RawMalloc((size + 1) * sizeof *depths) : NULL;
  if (!depths) {
    Py_XDECREF(bytecode);
    return NULL;
  }
  memset(depths, -1, (size + 1) * sizeof *depths);
  depths[0] = 0;
  mark_handlers(code, depths);
  for (int offset = 0; offset < size;) {
    Instruction step = decode(bytecode, offset);
    int depth = depths[offset];
    if (depth >= 0 && step.target > offset && step.target < size) {
      depths[step.target] = depth + PyCompile_OpcodeStackEffectWithJump(step.opcode, step.argument, 1);
    }
    if (depth >= 0 && falls_through(step.opcode)) {
      depths[step.next] = depth + PyCompile_OpcodeStackEffectWithJump(step.opcode, step.argument, 0);
    }
    offset = step.next;
  }
  Py_DECREF(bytecode);
  return depths;
}

// Turns machine numbers into objects and back, and does the arithmetic that is too long to write into a kernel.
#include "runtime.h"

PyTypeObject *numpy_int_type, *numpy_float_type;

// A kernel makes some objects later than the interpreter would, where it could no longer raise MemoryError in the right
// place. So a process that cannot allocate a few bytes ends, as it does when it passes its memory limit.
PyObject *surely(PyObject *allocated) {
  if (!allocated) Py_FatalError("out of memory");
  return allocated;
}

FOR_KERNELS PyObject *fw_box_int(int64_t whole) { return surely(PyLong_FromLong(whole)); }

FOR_KERNELS PyObject *fw_box_float(double real) { return surely(PyFloat_FromDouble(real)); }

static PyObject *box_wide(const uint64_t wide[4]) {
  return surely(_PyLong_FromByteArray((const unsigned char *)wide, 32, true, true));
}

// Both of numpy's scalars keep their eight bytes where a float does.
static PyObject *box_numpy(PyTypeObject *type, const Cell *cell) {
  PyObject *scalar = surely(type->tp_alloc(type, 0));
  memcpy(&((PyFloatObject *)scalar)->ob_fval, &cell->whole, sizeof cell->whole);
  return scalar;
}

FOR_KERNELS PyObject *fw_box(const Cell *cell) {
  switch (cell->tag) {
    case TAG_INT: return fw_box_int(cell->whole);
    case TAG_FLOAT: return fw_box_float(cell->real);
    case TAG_NUMPY_INT: return box_numpy(numpy_int_type, cell);
    case TAG_NUMPY_FLOAT: return box_numpy(numpy_float_type, cell);
    default: return box_wide(cell->wide);
  }
}

// Writes the number into an object that nothing else refers to, which saves freeing one and allocating another.
static bool overwrite(PyObject *old, const Cell *cell) {
  if (!old || Py_REFCNT(old) != 1) return false;
  if (cell->tag == TAG_FLOAT && PyFloat_CheckExact(old)) {
    ((PyFloatObject *)old)->ob_fval = cell->real;
    return true;
  }
  // CPython has one object for each of the smallest integers, so those are never written.
  bool is_one_digit = cell->whole >= _PY_NSMALLPOSINTS && cell->whole < PyLong_BASE;
  if (cell->tag != TAG_INT || !is_one_digit || !PyLong_CheckExact(old)) return false;
  _PyLong_SetSignAndDigitCount((PyLongObject *)old, 1, 1);
  ((PyLongObject *)old)->long_value.ob_digit[0] = cell->whole;
  return true;
}

// Moves a variable's number, if its cell has one, into the frame. What the frame held meanwhile has no finaliser.
FOR_KERNELS void fw_flush(PyObject **variable, Cell *cell) {
  if (!cell->tag) return;
  if (!overwrite(*variable, cell)) Py_XSETREF(*variable, fw_box(cell));
  cell->tag = 0;
}

typedef struct {
  int64_t value, fits;
} Unboxed;

FOR_KERNELS Unboxed fw_unbox_int(PyObject *value) {
  int overflow;
  int64_t whole = PyLong_AsLongAndOverflow(value, &overflow);
  return (Unboxed){whole, !overflow};
}

static void negate(uint64_t wide[4]) {
  bool carry = true;
  for (int index = 0; index < 4; index++) {
    wide[index] = ~wide[index] + carry;
    carry = carry && wide[index] == 0;
  }
}

// Returns whether the integer fits in 256 bits.
FOR_KERNELS int64_t fw_unbox_wide(PyLongObject *value, uint64_t wide[4]) {
  Py_ssize_t digits = _PyLong_DigitCount(value);
  if (digits > 8 && _PyLong_NumBits((PyObject *)value) > 255) return false;
  memset(wide, 0, 32);
  for (Py_ssize_t index = 0; index < digits; index++) {
    int word = index * PyLong_SHIFT / 64;
    unsigned __int128 shifted = (unsigned __int128)value->long_value.ob_digit[index] << (index * PyLong_SHIFT % 64);
    wide[word] |= (uint64_t)shifted;
    if (word < 3) wide[word + 1] |= (uint64_t)(shifted >> 64);
  }
  if (_PyLong_IsNegative(value)) negate(wide);
  return true;
}

// Replaces `dividend` with the quotient and `divisor` with the remainder. The divisor is not zero, and both fit in 255
// bits.
FOR_KERNELS void fw_divide_wide(uint64_t dividend[4], uint64_t divisor[4]) {
  if ((int64_t)dividend[3] >= 0 && !divisor[1] && !divisor[2] && !divisor[3]) {
    uint64_t remainder = 0;
    for (int index = 3; index >= 0; index--) {
      unsigned __int128 part = (unsigned __int128)remainder << 64 | dividend[index];
      dividend[index] = part < divisor[0] ? 0 : part / divisor[0];
      remainder = part - (unsigned __int128)dividend[index] * divisor[0];
    }
    divisor[0] = remainder;
    return;
  }
  PyObject *operands[] = {box_wide(dividend), box_wide(divisor)};
  PyObject *pair = surely(PyNumber_Divmod(operands[0], operands[1]));
  fw_unbox_wide((PyLongObject *)PyTuple_GET_ITEM(pair, 0), dividend);
  fw_unbox_wide((PyLongObject *)PyTuple_GET_ITEM(pair, 1), divisor);
  Py_DECREF(pair);
  release_all(operands, 2);
}

// For integers that a float cannot hold, where converting them first would round twice. The divisor is not zero.
FOR_KERNELS double fw_divide_exactly(int64_t dividend, int64_t divisor) {
  PyObject *operands[] = {fw_box_int(dividend), fw_box_int(divisor)};
  PyObject *quotient = surely(PyNumber_TrueDivide(operands[0], operands[1]));
  double real = PyFloat_AS_DOUBLE(quotient);
  Py_DECREF(quotient);
  release_all(operands, 2);
  return real;
}

// Python's remainder has the sign of the divisor, and C's that of the dividend.
FOR_KERNELS double fw_float_remainder(double dividend, double divisor) {
  double remainder = fmod(dividend, divisor);
  if (remainder == 0) return copysign(0, divisor);
  return (remainder < 0) == (divisor < 0) ? remainder : remainder + divisor;
}

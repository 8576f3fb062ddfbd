// Work on lists, text and ranges that takes machine numbers, so that a kernel need not make objects of them.
#include "runtime.h"

// A bound that the slice leaves out. The step is neither this nor zero.
#define MISSING INT64_MIN

static Py_ssize_t clip(PyObject *list, Py_ssize_t *start, Py_ssize_t *stop, Py_ssize_t step) {
  if (*start == MISSING) *start = step < 0 ? PY_SSIZE_T_MAX : 0;
  if (*stop == MISSING) *stop = step < 0 ? PY_SSIZE_T_MIN : PY_SSIZE_T_MAX;
  return PySlice_AdjustIndices(PyList_GET_SIZE(list), start, stop, step);
}

FOR_KERNELS PyObject *fw_slice_list(PyObject *list, int64_t start, int64_t stop, int64_t step) {
  Py_ssize_t size = clip(list, &start, &stop, step);
  PyObject *slice = PyList_New(size);
  if (!slice) PyErr_Clear();
  for (Py_ssize_t index = 0; slice && index < size; index++) {
    PyList_SET_ITEM(slice, index, Py_NewRef(PyList_GET_ITEM(list, start + index * step)));
  }
  return slice;
}

// The operands are the new items, the list, and the two bounds as machine numbers.
FOR_KERNELS PyObject *fw_replace_in_list(PyObject **operands, int64_t count, void *subject) {
  Py_ssize_t start = (Py_ssize_t)operands[2];
  Py_ssize_t stop = (Py_ssize_t)operands[3];
  clip(operands[1], &start, &stop, 1);
  int status = PyList_SetSlice(operands[1], start, stop, operands[0]);
  release_all(operands, 2);
  return status < 0 ? NULL : Py_None;
}

FOR_KERNELS int64_t fw_code_point(PyObject *text, int64_t index) { return PyUnicode_READ_CHAR(text, index); }

FOR_KERNELS PyObject *fw_character(int64_t code_point) { return surely(PyUnicode_FromOrdinal(code_point)); }

FOR_KERNELS int64_t fw_is_same_text(PyObject *left, PyObject *right) { return _PyUnicode_Equal(left, right); }

// `iter(range(start, stop, step))`. None of the three has more than 62 bits, and the step is not zero.
FOR_KERNELS PyObject *fw_range_iterator(int64_t start, int64_t stop, int64_t step) {
  _PyRangeIterObject *iterator = (void *)surely((PyObject *)PyObject_New(_PyRangeIterObject, &PyRangeIter_Type));
  int64_t span = step > 0 ? stop - start : start - stop;
  iterator->start = start;
  iterator->step = step;
  iterator->len = span <= 0 ? 0 : step == 1 ? span : (span - 1) / Py_ABS(step) + 1;
  return (PyObject *)iterator;
}

// Whether it is `enumerate` over a list, and has given every item.
FOR_KERNELS int64_t fw_is_at_end(PyObject *iterator) {
  if (!Py_IS_TYPE(iterator, &PyEnum_Type) || !Py_IS_TYPE(((Wrapper *)iterator)->source, &PyListIter_Type)) return false;
  _PyListIterObject *source = (_PyListIterObject *)((Wrapper *)iterator)->source;
  return !source->it_seq || (size_t)source->it_index >= (size_t)PyList_GET_SIZE(source->it_seq);
}

FOR_KERNELS PyObject *fw_new_cell(PyObject *content) {
  PyObject *cell = surely(PyCell_New(content));
  Py_XDECREF(content);
  return cell;
}

// Finds the record of a code object, which CPython keeps beside it.
#include "runtime.h"

// Records keep their code alive. A program that makes code without end gets no more than this many.
#define MAX_RECORDS 100000

Record *all_records;
// A tuple of the starts of the platform's own file names.
PyObject *ignored_folders;
static Py_ssize_t extra_index = -1;
static int record_count;

Record *find_record(PyCodeObject *code) {
  void *record = NULL;
  if (extra_index >= 0) PyUnstable_Code_GetExtra((PyObject *)code, extra_index, &record);
  return record;
}

static bool is_platforms(PyCodeObject *code) {
  for (Py_ssize_t index = 0; ignored_folders && index < PyTuple_GET_SIZE(ignored_folders); index++) {
    PyObject *folder = PyTuple_GET_ITEM(ignored_folders, index);
    if (PyUnicode_Tailmatch(code->co_filename, folder, 0, PY_SSIZE_T_MAX, -1) == 1) return true;
  }
  return false;
}

// Makes it if need be. Gives NULL, and no exception, if it cannot.
Record *record_of(PyCodeObject *code) {
  Record *record = find_record(code);
  if (record || record_count == MAX_RECORDS) return record;
  if (extra_index < 0) extra_index = PyUnstable_Eval_RequestCodeExtraIndex(NULL);
  record = PyMem_RawCalloc(1, sizeof *record);
  if (!record || extra_index < 0 || PyUnstable_Code_SetExtra((PyObject *)code, extra_index, record) < 0) {
    PyErr_Clear();
    PyMem_RawFree(record);
    return NULL;
  }
  record->code = (PyCodeObject *)Py_NewRef(code);
  // The body of a module or a class keeps its variables in a dict.
  record->is_ignored = !(code->co_flags & CO_OPTIMIZED) || is_platforms(code);
  record->next = all_records;
  all_records = record;
  record_count++;
  return record;
}

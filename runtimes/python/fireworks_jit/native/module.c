// The module's functions. _fireworks_jit.pyi says what each is for.
#include "runtime.h"

static Record *record_argument(PyObject *code) {
  Record *record = PyCode_Check(code) ? record_of((PyCodeObject *)code) : NULL;
  if (!record) PyErr_SetString(PyExc_ValueError, "this is no code that the JIT can keep a record of");
  return record;
}

static PyObject *configure(PyObject *module, PyObject *arguments) {
  PyObject *monitoring, *folders, *callback;
  if (!PyArg_ParseTuple(arguments, "OO!O", &monitoring, &PyTuple_Type, &folders, &callback)) return NULL;
  Py_XSETREF(ignored_folders, Py_NewRef(folders));
  Py_XSETREF(on_long_sample, Py_NewRef(callback));
  Py_XSETREF(set_local_events, PyObject_GetAttrString(monitoring, "set_local_events"));
  Py_XSETREF(disable_event, set_local_events ? PyObject_GetAttrString(monitoring, "DISABLE") : NULL);
  return disable_event ? Py_None : NULL;
}

static PyObject *adopt(PyObject *module, PyObject *code) {
  Record *record = PyCode_Check(code) ? record_of((PyCodeObject *)code) : NULL;
  if (!record) Py_RETURN_NONE;
  record->is_own = true;
  record->counts_starts = true;
  update_events(record);
  Py_RETURN_NONE;
}

static PyObject *ignore(PyObject *module, PyObject *code) {
  Record *record = record_argument(code);
  if (!record) return NULL;
  record->is_ignored = true;
  Py_RETURN_NONE;
}

static PyObject *listen_to(PyObject *module, PyObject *mode) {
  set_listening(PyLong_AsLong(mode));
  for (Record *record = all_records; record; record = record->next) {
    if (!record->is_observed) continue;
    record->is_observed = false;
    update_events(record);
  }
  Py_RETURN_NONE;
}

static PyObject *start_afresh(PyObject *module, PyObject *counts_starts) {
  for (Record *record = all_records; record; record = record->next) {
    free_sites(record);
    record->starts = 0;
    record->passes = 0;
    record->is_observed = false;
    record->is_hot = false;
    record->has_news = false;
    // Only a change of events switches on again an event that has been switched off.
    record->counts_starts = false;
    update_events(record);
    bool has_kernel = record->body && !record->is_dropped;
    record->counts_starts = counts_starts == Py_True && record->is_own && !record->is_ignored && !has_kernel;
    update_events(record);
  }
  Py_RETURN_NONE;
}

static PyObject *end_call(PyObject *module, PyObject *unused) {
  live_calls++;
  return PyBool_FromLong(has_news);
}

static PyObject *take_news(PyObject *module, PyObject *unused) {
  PyObject *news = PyList_New(0);
  has_news = false;
  for (Record *record = all_records; news && record; record = record->next) {
    if (!record->has_news) continue;
    record->has_news = false;
    PyObject *entry = Py_BuildValue("ONN", record->code, PyBool_FromLong(record->is_hot), describe_sites(record));
    if (!entry || PyList_Append(news, entry) < 0) Py_CLEAR(news);
    Py_XDECREF(entry);
  }
  return news;
}

static PyObject *depths_of(PyObject *module, PyObject *code) {
  if (!record_argument(code)) return NULL;
  int *depths = stack_depths((PyCodeObject *)code);
  if (!depths) return PyErr_NoMemory();
  PyObject *list = surely(PyList_New(Py_SIZE(code)));
  for (int offset = 0; offset < Py_SIZE(code); offset++) {
    PyList_SET_ITEM(list, offset, surely(PyLong_FromLong(depths[offset])));
  }
  PyMem_RawFree(depths);
  return list;
}

static PyObject *record_address(PyObject *module, PyObject *code) {
  Record *record = record_argument(code);
  return record ? PyLong_FromVoidPtr(record) : NULL;
}

static PyObject *install(PyObject *module, PyObject *arguments) {
  PyObject *code, *doors, *kept;
  unsigned long body;
  if (!PyArg_ParseTuple(arguments, "OkO!O", &code, &body, &PyTuple_Type, &doors, &kept)) return NULL;
  Record *record = record_argument(code);
  if (!record) return NULL;
  close_doors(record);
  // A kernel is never freed, as some frame may be running it, and so neither is what it refers to.
  Py_INCREF(kept);
  record->body = (Body)body;
  Py_XSETREF(record->doors, Py_NewRef(doors));
  record->balance = 0;
  record->is_dropped = false;
  Py_RETURN_NONE;
}

static PyObject *use_kernels(PyObject *module, PyObject *is_wanted) {
  are_doors_open = is_wanted == Py_True;
  quiet_breaker = _PyThreadState_GET()->eval_breaker & ~_PY_EVAL_EVENTS_MASK;
  for (Record *record = all_records; record; record = record->next) {
    if (!record->body) continue;
    close_doors(record);
    // A change of events brings the code's instrumentation up to date.
    record->is_observed = false;
    record->counts_starts = true;
    update_events(record);
    record->counts_starts = false;
    update_events(record);
    open_doors(record);
  }
  Py_RETURN_NONE;
}

static PyObject *score_of(PyObject *module, PyObject *code) {
  Record *record = record_argument(code);
  if (!record) return NULL;
  return Py_BuildValue("Nll", PyBool_FromLong(record->is_dropped), record->balance, record->surprises);
}

static PyObject *set_numpy_types(PyObject *module, PyObject *arguments) {
  PyObject *whole, *real;
  if (!PyArg_ParseTuple(arguments, "O!O!", &PyType_Type, &whole, &PyType_Type, &real)) return NULL;
  numpy_int_type = (PyTypeObject *)Py_NewRef(whole);
  numpy_float_type = (PyTypeObject *)Py_NewRef(real);
  Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"configure", configure, METH_VARARGS},
    {"adopt", adopt, METH_O},
    {"ignore", ignore, METH_O},
    {"listen_to", listen_to, METH_O},
    {"start_afresh", start_afresh, METH_O},
    {"on_start", _PyCFunction_CAST(on_start), METH_FASTCALL},
    {"on_instruction", _PyCFunction_CAST(on_instruction), METH_FASTCALL},
    {"end_call", end_call, METH_NOARGS},
    {"take_news", take_news, METH_NOARGS},
    {"stack_depths", depths_of, METH_O},
    {"find_functions", find_functions, METH_O},
    {"record_address", record_address, METH_O},
    {"find_symbol", find_symbol, METH_O},
    {"set_numpy_types", set_numpy_types, METH_VARARGS},
    {"reserve_code", reserve_code, METH_O},
    {"write_code", write_code, METH_VARARGS},
    {"install", install, METH_VARARGS},
    {"use_kernels", use_kernels, METH_O},
    {"score_of", score_of, METH_O},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_fireworks_jit", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__fireworks_jit(void) {
  if (PyType_Ready(&door_type) < 0 || PyType_Ready(&drain_type) < 0 || prepare_draining() < 0) return NULL;
  // Finding the main thread's stack takes a read of /proc, which is better done now than in each clone.
  has_room(_PyThreadState_GET());
  PyObject *module = PyModule_Create(&definition);
  if (module && PyModule_Add(module, "LAYOUT", describe_layout()) < 0) Py_CLEAR(module);
  return module;
}

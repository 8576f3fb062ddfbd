// Notes the kinds of the values that each instruction works on, and which functions it calls. It keeps no value.
//
// CPython calls `on_instruction` before each instruction of code that is observed. It is C, so that no signal handler
// and no other thread gets a turn where the program alone would give it none. An instruction that has run often enough
// is switched off, and then costs nothing.
#include "runtime.h"

#define OPERANDS 3
#define MAX_DETAILS 8

// A fact about an instruction beyond its operands' kinds. The subject is code, a built-in callable, a name or None.
typedef struct {
  const char *label;
  PyObject *subject;
} Detail;

struct Site {
  int depth;
  int runs, runs_left;
  bool is_loop_head;
  // The values on top of the stack, the topmost first. Last comes what a call has in the place of `self`.
  uint32_t operands[OPERANDS + 1];
  // Of the first class that an attribute was read from.
  uint32_t version;
  Detail *details;
  // At the head of a loop, the kinds of the function's variables.
  uint32_t *variables;
};

typedef struct {
  Record *record;
  Site *site;
  Frame *frame;
  Instruction instruction;
  PyObject **top;
} Moment;

static void note_news(Record *record) {
  record->has_news = true;
  has_news = true;
}

static void note_kind(Moment *now, uint32_t *kinds, PyObject *value) {
  uint32_t kind = kind_of(value);
  if (kind & ~*kinds) note_news(now->record);
  *kinds |= kind;
}

static void note(Moment *now, const char *label, PyObject *subject) {
  Site *site = now->site;
  if (PyCode_Check(subject)) follow((PyCodeObject *)subject, site->runs);
  if (!site->details) site->details = PyMem_RawCalloc(MAX_DETAILS, sizeof(Detail));
  for (int index = 0; site->details && index < MAX_DETAILS; index++) {
    Detail *detail = &site->details[index];
    if (detail->label == label && detail->subject == subject) return;
    if (detail->label) continue;
    *detail = index == MAX_DETAILS - 1 ? (Detail){"other", Py_None} : (Detail){label, Py_NewRef(subject)};
    note_news(now->record);
    return;
  }
}

static void note_function(Moment *now, const char *label, PyObject *function) {
  if (function) note(now, label, PyFunction_GET_CODE(function));
  else note(now, "other", Py_None);
}

// A built-in method that is bound to an object is noted as its class's, so that the object is not kept.
static void note_builtin(Moment *now, PyCFunctionObject *builtin) {
  if (!builtin->m_self || PyModule_CheckExact(builtin->m_self)) return note(now, "builtin", (PyObject *)builtin);
  PyObject *name = surely(PyUnicode_InternFromString(builtin->m_ml->ml_name));
  PyObject *method = _PyType_Lookup(Py_TYPE(builtin->m_self), name);
  Py_DECREF(name);
  bool is_same = method && Py_IS_TYPE(method, &PyMethodDescr_Type) &&
                 ((PyMethodDescrObject *)method)->d_method == builtin->m_ml;
  note(now, is_same ? "bound builtin" : "other", is_same ? method : Py_None);
}

static void observe_call(Moment *now, PyObject **parts) {
  PyObject *callable = parts[0];
  PyTypeObject *type = Py_TYPE(callable);
  note_kind(now, &now->site->operands[OPERANDS], parts[1]);
  if (type == &PyFunction_Type) {
    note_function(now, "function", callable);
  } else if (type == &PyMethod_Type && PyFunction_Check(PyMethod_GET_FUNCTION(callable))) {
    note_function(now, "bound function", PyMethod_GET_FUNCTION(callable));
  } else if (PyCFunction_CheckExact(callable)) {
    note_builtin(now, (PyCFunctionObject *)callable);
    bool is_isinstance = callable == _PyInterpreterState_GET()->callable_cache.isinstance;
    if (is_isinstance && (now->instruction.argument != 2 || fw_is_subclass(Py_TYPE(parts[2]), parts[3]) < 0)) {
      note(now, "other", Py_None);
    }
  } else if (type == &PyMethodDescr_Type || is_builtin_named(type, "numpy.ufunc")) {
    note(now, "builtin", callable);
  } else if (type == &PyType_Type && (((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)) {
    note(now, "builtin", callable);
  } else {
    note_function(now, "class", fw_find_initializer(NULL, callable));
  }
}

#define AS_LABEL(name) #name,
static const char *const home_labels[] = {HOMES(AS_LABEL)};

static void note_home(Moment *now, PyObject *owner, Found found) {
  uint32_t version = (PyType_Check(owner) ? (PyTypeObject *)owner : Py_TYPE(owner))->tp_version_tag;
  if (!now->site->version) now->site->version = version;
  if (version != now->site->version) note(now, "several classes", Py_None);
  if (found.home == HOME_nowhere) note(now, "other", Py_None);
  else note(now, home_labels[found.home], found.is_method ? Py_True : Py_False);
}

static void observe_attribute(Moment *now) {
  PyObject *owner = now->top[-1];
  PyObject *name = PyTuple_GET_ITEM(now->record->code->co_names, now->instruction.argument >> 1);
  PyObject *getter = fw_find_getter(NULL, Py_TYPE(owner), name);
  if (getter) note_function(now, "special", getter);
  else note_home(now, owner, look_up(owner, name));
}

static void note_format(Moment *now, const char *label, char typecode) {
  note(now, label, surely(PyUnicode_FromOrdinal(typecode & 127)));
}

static void observe_subscript(Moment *now, PyObject *special) {
  PyObject *container = now->top[-2];
  uint32_t kind = kind_of(container);
  if (kind == KIND(OTHER)) note_function(now, "special", fw_find_special(NULL, Py_TYPE(container), special));
  if (kind == KIND(ARRAY)) note_format(now, "array", ((Array *)container)->format->typecode);
  if (kind != KIND(NDARRAY)) return;
  NumpyArray *array = (NumpyArray *)container;
  PyObject *index = now->top[-1];
  bool is_pair = PyTuple_CheckExact(index) && PyTuple_GET_SIZE(index) == 2;
  uint32_t index_kinds = kind_of(index);
  if (is_pair) index_kinds = kind_of(PyTuple_GET_ITEM(index, 0)) | kind_of(PyTuple_GET_ITEM(index, 1));
  bool is_by_number = !(index_kinds & ~(KIND(INT) | KIND(NUMPY_INT) | KIND(NEGATIVE)));
  if (!is_by_number || array->format->byte_order == '>') note(now, "other", Py_None);
  else if (array->dimensions == 1) note_format(now, "vector", array->format->typecode);
  else if (array->dimensions == 2) note_format(now, "matrix", array->format->typecode);
  else note(now, "other", Py_None);
}

static void observe_global(Moment *now) {
  Frame *frame = now->frame;
  PyObject *name = PyTuple_GET_ITEM(now->record->code->co_names, now->instruction.argument >> 1);
  bool is_plain = PyDict_CheckExact(frame->f_globals) && DK_IS_UNICODE(((PyDictObject *)frame->f_globals)->ma_keys);
  if (is_plain && !PyDict_GetItem(frame->f_globals, name)) note(now, "builtin", Py_None);
}

static void observe_iterator(Moment *now, PyObject *iterator) {
  if (Py_IS_TYPE(iterator, &PyEnum_Type) && Py_IS_TYPE(((Wrapper *)iterator)->source, &PyListIter_Type)) {
    note(now, "enumerated list", Py_None);
  } else if (PyGen_CheckExact(iterator) && ((PyGenObject *)iterator)->gi_frame_state < FRAME_EXECUTING) {
    note(now, "generator", ((Frame *)((PyGenObject *)iterator)->gi_iframe)->f_executable);
  } else {
    note(now, "other", Py_None);
  }
}

static void observe_details(Moment *now) {
  PyObject **top = now->top;
  int argument = now->instruction.argument;
  switch (now->instruction.opcode) {
    case CALL: return observe_call(now, top - argument - 2);
    case CALL_KW: return observe_call(now, top - argument - 3);
    case LOAD_ATTR: return observe_attribute(now);
    case LOAD_GLOBAL: return observe_global(now);
    case BINARY_SUBSCR: return observe_subscript(now, &_Py_ID(__getitem__));
    case STORE_SUBSCR: return observe_subscript(now, &_Py_ID(__setitem__));
    case STORE_ATTR:
      return note_home(now, top[-1], look_up_target(top[-1], PyTuple_GET_ITEM(now->record->code->co_names, argument)));
    case BINARY_OP:
      if (kind_of(top[-2]) != KIND(OTHER)) return;
      return note_function(now, "special", fw_find_operator(NULL, Py_TYPE(top[-2]), Py_TYPE(top[-1]), argument));
    case TO_BOOL:
      if (fw_truth(top[-1]) < 0) note(now, "other", Py_None);
      return;
    case FOR_ITER: return observe_iterator(now, top[-1]);
  }
}

static void observe(Moment *now) {
  Site *site = now->site;
  if (site->runs++ == 0) note_news(now->record);
  for (int below = 0; below < OPERANDS && below < site->depth; below++) {
    note_kind(now, &site->operands[below], now->top[-1 - below]);
  }
  int variable_count = now->record->code->co_nlocalsplus;
  if (site->is_loop_head && !site->variables) site->variables = PyMem_RawCalloc(variable_count, sizeof(uint32_t));
  for (int slot = 0; site->variables && slot < variable_count; slot++) {
    note_kind(now, &site->variables[slot], now->frame->localsplus[slot]);
  }
  observe_details(now);
}

// The arguments are the code, and the instruction's offset in bytes.
PyObject *on_instruction(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  Frame *frame = _PyThreadState_GET()->current_frame;
  Record *record = count == 2 && arguments[0] == frame->f_executable ? find_record(_PyFrame_GetCode(frame)) : NULL;
  if (!record || !record->sites) return Py_NewRef(disable_event);
  int offset = PyLong_AsLong(arguments[1]) / sizeof(_Py_CODEUNIT);
  Site *site = &record->sites[offset];
  if (site->depth < 0) return Py_NewRef(disable_event);
  PyObject *bytecode = surely(PyCode_GetCode(record->code));
  observe(&(Moment){record, site, frame, decode(bytecode, offset), _PyFrame_Stackbase(frame) + site->depth});
  Py_DECREF(bytecode);
  if (--site->runs_left > 0) Py_RETURN_NONE;
  if (!record->body || record->is_dropped || !are_doors_open) return Py_NewRef(disable_event);
  end_inquiry(record);
  Py_RETURN_NONE;
}

bool allocate_sites(Record *record) {
  if (record->sites) return true;
  int size = Py_SIZE(record->code);
  int *depths = stack_depths(record->code);
  Site *sites = depths ? PyMem_RawCalloc(size, sizeof *sites) : NULL;
  PyObject *bytecode = surely(PyCode_GetCode(record->code));
  for (int offset = 0; sites && offset < size; offset++) {
    sites[offset].depth = depths[offset];
    Instruction instruction = decode(bytecode, offset);
    if (instruction.opcode == JUMP_BACKWARD) sites[instruction.target].is_loop_head = true;
  }
  Py_DECREF(bytecode);
  PyMem_RawFree(depths);
  record->sites = sites;
  return sites != NULL;
}

void reopen_sites(Record *record, int runs) {
  for (int offset = 0; offset < Py_SIZE(record->code); offset++) record->sites[offset].runs_left = runs;
}

void free_sites(Record *record) {
  for (int offset = 0; record->sites && offset < Py_SIZE(record->code); offset++) {
    Site *site = &record->sites[offset];
    for (int index = 0; site->details && index < MAX_DETAILS; index++) Py_XDECREF(site->details[index].subject);
    PyMem_RawFree(site->details);
    PyMem_RawFree(site->variables);
  }
  PyMem_RawFree(record->sites);
  record->sites = NULL;
}

static PyObject *list_of_kinds(const uint32_t *kinds, int count) {
  PyObject *list = surely(PyList_New(count));
  for (int index = 0; index < count; index++) PyList_SET_ITEM(list, index, surely(PyLong_FromLong(kinds[index])));
  return list;
}

static void append_new(PyObject *list, PyObject *item) {
  if (PyList_Append(list, surely(item)) < 0) surely(NULL);
  Py_DECREF(item);
}

// For each instruction that has run: its offset, its operands' kinds, its details, and the variables' kinds.
PyObject *describe_sites(Record *record) {
  PyObject *described = surely(PyList_New(0));
  for (int offset = 0; record->sites && offset < Py_SIZE(record->code); offset++) {
    Site *site = &record->sites[offset];
    if (!site->runs) continue;
    PyObject *details = surely(PyList_New(0));
    for (int index = 0; site->details && index < MAX_DETAILS && site->details[index].label; index++) {
      append_new(details, Py_BuildValue("sO", site->details[index].label, site->details[index].subject));
    }
    PyObject *operands = list_of_kinds(site->operands, OPERANDS + 1);
    PyObject *variables = list_of_kinds(site->variables, site->variables ? record->code->co_nlocalsplus : 0);
    append_new(described, Py_BuildValue("iNNN", offset, operands, details, variables));
  }
  return described;
}

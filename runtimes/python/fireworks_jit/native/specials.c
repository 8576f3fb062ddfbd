// Tells what a class's special methods would do, without running them. A function is given as a borrowed reference, and
// only if it is written in Python. The cache may be NULL.
#include "runtime.h"

static inline bool is_cached(Cache *cache, PyTypeObject *type) {
  return cache && cache->version == type->tp_version_tag;
}

static PyObject *remember(Cache *cache, PyTypeObject *type, PyObject *function) {
  if (!function || !PyFunction_Check(function)) return NULL;
  if (cache && type->tp_version_tag) *cache = (Cache){type->tp_version_tag, .value = function};
  return function;
}

static bool is_written_in_python(PyTypeObject *type) { return !(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE); }

FOR_KERNELS PyObject *fw_find_special(Cache *cache, PyTypeObject *type, PyObject *name) {
  if (is_cached(cache, type)) return cache->value;
  return is_written_in_python(type) ? remember(cache, type, _PyType_Lookup(type, name)) : NULL;
}

typedef struct {
  PyObject_HEAD
  PyObject *getter;
} Property;

FOR_KERNELS PyObject *fw_find_getter(Cache *cache, PyTypeObject *type, PyObject *name) {
  if (is_cached(cache, type)) return cache->value;
  if (!is_written_in_python(type) || type->tp_getattro != PyObject_GenericGetAttr) return NULL;
  PyObject *property = _PyType_Lookup(type, name);
  if (!property || !Py_IS_TYPE(property, &PyProperty_Type)) return NULL;
  return remember(cache, type, ((Property *)property)->getter);
}

// The `__init__` of a class whose call does nothing else than make a bare instance and run that.
FOR_KERNELS PyObject *fw_find_initializer(Cache *cache, PyObject *callable) {
  if (!PyType_Check(callable) || Py_TYPE(callable)->tp_call != PyType_Type.tp_call) return NULL;
  PyTypeObject *class = (PyTypeObject *)callable;
  if (class->tp_new != PyBaseObject_Type.tp_new || class->tp_alloc != PyType_GenericAlloc) return NULL;
  if (class->tp_flags & Py_TPFLAGS_IS_ABSTRACT) return NULL;
  return fw_find_special(cache, class, &_Py_ID(__init__));
}

typedef struct {
  const char *symbol, *symbol_in_place;
  PyObject *method, *reflected, *in_place;
} Operator;

#define OPERATOR(symbol, name) {symbol, symbol "=", &_Py_ID(__##name##__), &_Py_ID(__r##name##__), &_Py_ID(__i##name##__)}

// By the argument of BINARY_OP. `**` and `>>` are left out, as CPython words their errors differently.
static const Operator operators[NB_INPLACE_ADD] = {
    [NB_ADD] = OPERATOR("+", add),
    [NB_SUBTRACT] = OPERATOR("-", sub),
    [NB_MULTIPLY] = OPERATOR("*", mul),
    [NB_TRUE_DIVIDE] = OPERATOR("/", truediv),
    [NB_FLOOR_DIVIDE] = OPERATOR("//", floordiv),
    [NB_REMAINDER] = OPERATOR("%", mod),
    [NB_MATRIX_MULTIPLY] = OPERATOR("@", matmul),
    [NB_AND] = OPERATOR("&", and),
    [NB_OR] = OPERATOR("|", or),
    [NB_XOR] = OPERATOR("^", xor),
};

const char *operator_symbol(int operator) {
  const Operator *entry = &operators[operator % NB_INPLACE_ADD];
  return operator < NB_INPLACE_ADD ? entry->symbol : entry->symbol_in_place;
}

// `+` and `*` also try what a class inherits from a built-in sequence.
static bool is_no_sequence(PyTypeObject *type) {
  return !type->tp_as_sequence || (!type->tp_as_sequence->sq_concat && !type->tp_as_sequence->sq_repeat);
}

// The left operand's method, if that alone decides: CPython would try nothing before it, and nothing after it.
FOR_KERNELS PyObject *fw_find_operator(Cache *cache, PyTypeObject *left, PyTypeObject *right, int64_t operator) {
  if (is_cached(cache, left) && cache->offset == right->tp_version_tag && cache->offset) return cache->value;
  const Operator *entry = &operators[operator % NB_INPLACE_ADD];
  if (!entry->method || !is_written_in_python(left) || !is_no_sequence(left) || !is_no_sequence(right)) return NULL;
  if (operator >= NB_INPLACE_ADD && _PyType_Lookup(left, entry->in_place)) return NULL;
  // `int` and `float` decline an operand that is neither.
  bool is_left_number = PyType_IsSubtype(left, &PyLong_Type) || PyType_IsSubtype(left, &PyFloat_Type);
  bool declines = (right == &PyLong_Type || right == &PyFloat_Type) && !is_left_number;
  // The lookup comes first because it gives the type a version.
  if (_PyType_Lookup(right, entry->reflected) && right != left && !declines) return NULL;
  PyObject *method = remember(cache, left, _PyType_Lookup(left, entry->method));
  if (method && is_cached(cache, left)) cache->offset = right->tp_version_tag;
  return method;
}

FOR_KERNELS int64_t fw_is_class(PyObject *value) { return PyType_Check(value); }

// `isinstance` for an instance of `type`, or -1 if a metaclass or a `__class__` of the user's has a say.
FOR_KERNELS int64_t fw_is_subclass(PyTypeObject *type, PyObject *classes) {
  if ((PyObject *)type == classes) return true;
  if (PyTuple_CheckExact(classes)) {
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(classes); index++) {
      PyObject *class = PyTuple_GET_ITEM(classes, index);
      int64_t answer = PyType_Check(class) ? fw_is_subclass(type, class) : -1;
      if (answer) return answer;
    }
    return false;
  }
  if (!PyType_CheckExact(classes)) return -1;
  if (PyType_IsSubtype(type, (PyTypeObject *)classes)) return true;
  if (type->tp_getattro != PyObject_GenericGetAttr) return -1;
  PyObject *descriptor = _PyType_Lookup(type, &_Py_ID(__class__));
  return Py_IS_TYPE(descriptor, &PyGetSetDescr_Type) && PyDescr_TYPE(descriptor) == &PyBaseObject_Type ? false : -1;
}

// Whether the value is true, or -1 if code of the user's or of a package decides that.
FOR_KERNELS int64_t fw_truth(PyObject *value) {
  if (value == Py_None || value == Py_False) return false;
  PyTypeObject *type = Py_TYPE(value);
  bool has_say = (type->tp_as_number && type->tp_as_number->nb_bool) ||
                 (type->tp_as_mapping && type->tp_as_mapping->mp_length) ||
                 (type->tp_as_sequence && type->tp_as_sequence->sq_length);
  if (!has_say) return true;
  bool is_builtin = type == &PyDict_Type || type == &PySet_Type || type == &PyUnicode_Type ||
                    !(kind_of(value) & (KIND(OTHER) | KIND(NDARRAY)));
  return is_builtin ? PyObject_IsTrue(value) : -1;
}

// Finds attributes and global variables where that runs none of the user's code, and fills the caches through which a
// kernel then finds them by itself. All references that these functions give are borrowed.
#include "runtime.h"

static const Found nothing = {HOME_nowhere};

// The index of the name among the fields that a class's instances have had, or -1.
static Py_ssize_t field_index(PyDictKeysObject *keys, PyObject *name) {
  PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
  for (Py_ssize_t index = 0; index < keys->dk_nentries; index++) {
    if (entries[index].me_key == name) return index;
  }
  for (Py_ssize_t index = 0; index < keys->dk_nentries; index++) {
    if (!PyUnicode_CHECK_INTERNED(entries[index].me_key) && _PyUnicode_Equal(entries[index].me_key, name)) return index;
  }
  return -1;
}

static uint32_t field_offset(PyObject *owner, Py_ssize_t index) {
  return (char *)&_PyObject_InlineValues(owner)->values[index] - (char *)owner;
}

static bool has_fields(PyObject *owner) {
  return (Py_TYPE(owner)->tp_flags & Py_TPFLAGS_INLINE_VALUES) && _PyObject_InlineValues(owner)->valid;
}

static PyDictKeysObject *field_names(PyObject *owner) { return ((PyHeapTypeObject *)Py_TYPE(owner))->ht_cached_keys; }

// With a key that is not text, a search could call its `__eq__`.
static bool has_text_keys(PyObject *dict) {
  return PyDict_CheckExact(dict) && DK_IS_UNICODE(((PyDictObject *)dict)->ma_keys);
}

// The dict of an instance whose attributes have outgrown the room behind its header, or of a subclass of `list` or the
// like. NULL if there is none, or if it is not an ordinary dict with text for keys.
static inline PyDictObject *own_dict(PyObject *owner) {
  if (!(Py_TYPE(owner)->tp_flags & Py_TPFLAGS_MANAGED_DICT)) return NULL;
  PyDictObject *dict = _PyObject_GetManagedDict(owner);
  return dict && PyDict_CheckExact(dict) && dict->ma_keys->dk_kind == DICT_KEYS_UNICODE ? dict : NULL;
}

// Where such a dict keeps the name's value, or NULL. It searches as CPython does. A name has always been hashed.
static inline PyObject **place_in(PyDictObject *dict, PyObject *name) {
  PyDictKeysObject *keys = dict->ma_keys;
  size_t hash = _PyASCIIObject_CAST(name)->hash;
  size_t mask = DK_SIZE(keys) - 1;
  int width = keys->dk_log2_index_bytes - keys->dk_log2_size;
  for (size_t probe = hash & mask, perturbation = hash;; perturbation >>= 5, probe = (5 * probe + perturbation + 1) & mask) {
    const void *indices = keys->dk_indices;
    Py_ssize_t index = width == 0   ? ((const int8_t *)indices)[probe]
                       : width == 1 ? ((const int16_t *)indices)[probe]
                       : width == 2 ? ((const int32_t *)indices)[probe]
                                    : ((const int64_t *)indices)[probe];
    if (index == DKIX_EMPTY) return NULL;
    if (index < 0) continue;
    PyDictUnicodeEntry *entry = &DK_UNICODE_ENTRIES(keys)[index];
    if (entry->me_key == name) return &entry->me_value;
    if (_PyASCIIObject_CAST(entry->me_key)->hash == (Py_hash_t)hash && _PyUnicode_Equal(entry->me_key, name)) {
      return &entry->me_value;
    }
  }
}

// The offset of what `__slots__` declared, or 0.
static uint32_t slot_offset(PyObject *owner, PyObject *descriptor) {
  if (!Py_IS_TYPE(descriptor, &PyMemberDescr_Type) || !PyObject_TypeCheck(owner, PyDescr_TYPE(descriptor))) return 0;
  PyMemberDef *member = ((PyMemberDescrObject *)descriptor)->d_member;
  return member->type == Py_T_OBJECT_EX && member->flags == 0 ? member->offset : 0;
}

// A value whose class is written in Python could yet be made a descriptor, so it is not cached.
static Home home_if_fixed(PyObject *value, Home home) {
  return Py_TYPE(value)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE ? home : HOME_elsewhere;
}

static Found look_up_in_class(PyTypeObject *class, PyObject *name) {
  if (Py_TYPE(class)->tp_getattro != PyType_Type.tp_getattro || _PyType_Lookup(Py_TYPE(class), name)) return nothing;
  PyObject *value = _PyType_Lookup(class, name);
  if (!value) return nothing;
  if (Py_IS_TYPE(value, &PyStaticMethod_Type)) {
    PyObject *function = PyStaticMethod_Type.tp_descr_get(value, NULL, (PyObject *)class);
    if (!function) PyErr_Clear();
    Py_XDECREF(function);
    return function ? (Found){HOME_elsewhere, false, {.value = function}} : nothing;
  }
  if (Py_TYPE(value)->tp_descr_get && !PyFunction_Check(value)) return nothing;
  Home home = PyType_CheckExact(class) ? home_if_fixed(value, HOME_class_itself) : HOME_elsewhere;
  return (Found){home, false, {class->tp_version_tag, .value = value}};
}

static Found look_up_through(PyObject *owner, PyObject *descriptor) {
  uint32_t offset = slot_offset(owner, descriptor);
  PyObject *value = offset ? *(PyObject **)((char *)owner + offset) : NULL;
  if (value) return (Found){HOME_slot, false, {Py_TYPE(owner)->tp_version_tag, offset, value}};
  if (!PyTuple_Check(owner) || !is_builtin_named(Py_TYPE(descriptor), "collections._tuplegetter")) return nothing;
  // The field of a named tuple. Its descriptor starts with the index, where a tuple has its size.
  Py_ssize_t index = ((PyVarObject *)descriptor)->ob_size;
  if (index < 0 || index >= PyTuple_GET_SIZE(owner)) return nothing;
  return (Found){HOME_elsewhere, false, {.value = PyTuple_GET_ITEM(owner, index)}};
}

Found look_up(PyObject *owner, PyObject *name) {
  PyTypeObject *type = Py_TYPE(owner);
  if (PyType_Check(owner)) return look_up_in_class((PyTypeObject *)owner, name);
  PyObject *shared = _PyType_Lookup(type, name);
  if (type == &PyModule_Type) {
    PyObject *dict = ((PyModuleObject *)owner)->md_dict;
    PyObject *value = !shared && has_text_keys(dict) ? PyDict_GetItem(dict, name) : NULL;
    return value ? (Found){HOME_module, false, {.value = value}} : nothing;
  }
  if (type->tp_getattro != PyObject_GenericGetAttr) return nothing;
  if (shared && Py_TYPE(shared)->tp_descr_set) return look_up_through(owner, shared);

  Found found = {HOME_elsewhere, false, {type->tp_version_tag}};
  if (has_fields(owner)) {
    PyDictKeysObject *keys = field_names(owner);
    Py_ssize_t index = field_index(keys, name);
    PyObject *value = index < 0 ? NULL : _PyObject_InlineValues(owner)->values[index];
    Home home = shared ? home_if_fixed(shared, HOME_field) : HOME_field;
    if (value) return (Found){home, false, {type->tp_version_tag, field_offset(owner, index), value}};
    if (index < 0) found = (Found){HOME_class_of_fields, false, {type->tp_version_tag, 0, NULL, keys, keys->dk_nentries}};
  } else if ((type->tp_flags & Py_TPFLAGS_MANAGED_DICT) || type->tp_dictoffset > 0) {
    bool is_managed = type->tp_flags & Py_TPFLAGS_MANAGED_DICT;
    PyObject *dict = is_managed ? (PyObject *)_PyObject_GetManagedDict(owner)
                                : *(PyObject **)((char *)owner + type->tp_dictoffset);
    if (dict && !has_text_keys(dict)) return nothing;
    if (is_managed && (!dict || own_dict(owner))) found.home = shared ? home_if_fixed(shared, HOME_dict) : HOME_dict;
    found.cache.value = dict ? PyDict_GetItem(dict, name) : NULL;
    if (found.cache.value) return found;
  } else if (type->tp_dictoffset == 0) {
    found.home = HOME_class_of_slots;
  } else {
    return nothing;
  }
  if (!shared) return nothing;
  found.is_method = Py_TYPE(shared)->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR;
  found.home = home_if_fixed(shared, found.home);
  found.cache.value = shared;
  return found.is_method || !Py_TYPE(shared)->tp_descr_get ? found : nothing;
}

// Where an assignment to the attribute goes. The offset is 0 for a field that no instance has had yet.
Found look_up_target(PyObject *owner, PyObject *name) {
  PyTypeObject *type = Py_TYPE(owner);
  if (type->tp_setattro != PyObject_GenericSetAttr) return nothing;
  PyObject *shared = _PyType_Lookup(type, name);
  uint32_t offset = shared ? slot_offset(owner, shared) : 0;
  if (offset) return (Found){HOME_slot, false, {type->tp_version_tag, offset}};
  if (shared && (Py_TYPE(shared)->tp_descr_set || home_if_fixed(shared, HOME_field) != HOME_field)) return nothing;
  if (own_dict(owner)) return (Found){HOME_dict, false, {type->tp_version_tag}};
  // Once `__dict__` has been asked for, that dict has to hear of each change.
  if (!has_fields(owner) || _PyObject_GetManagedDict(owner)) return nothing;
  Py_ssize_t index = field_index(field_names(owner), name);
  return (Found){HOME_field, false, {type->tp_version_tag, index < 0 ? 0 : field_offset(owner, index)}};
}

// The cache is filled only for the home that the kernel has code for. NULL leaves the attribute to the interpreter.
FOR_KERNELS PyObject *fw_find_attribute(Cache *cache, PyObject *owner, PyObject *name, int64_t home, int64_t is_method) {
  Found found = look_up(owner, name);
  if (found.home == HOME_nowhere || found.is_method != is_method) return NULL;
  if (found.home == home && found.cache.version) *cache = found.cache;
  return found.cache.value;
}

// For instances that have a dict of their own. The cache holds what their class has under the name, if it is usable.
FOR_KERNELS PyObject *fw_find_in_dict(Cache *cache, PyObject *owner, PyObject *name, int64_t is_method) {
  if (cache->version == Py_TYPE(owner)->tp_version_tag && !has_fields(owner)) {
    PyDictObject *dict = own_dict(owner);
    PyObject **place = dict ? place_in(dict, name) : NULL;
    if (place) return is_method ? NULL : *place;
    if (cache->value && (dict || !_PyObject_GetManagedDict(owner))) return cache->value;
  }
  Found found = look_up(owner, name);
  if (found.home == HOME_nowhere || found.is_method != is_method) return NULL;
  if (found.home == HOME_dict && found.cache.version) {
    *cache = (Cache){found.cache.version, .value = is_method ? found.cache.value : NULL};
  }
  return found.cache.value;
}

// Where to assign an attribute that such an instance has already. NULL leaves the assignment to CPython.
FOR_KERNELS PyObject **fw_find_target_in_dict(Cache *cache, PyObject *owner, PyObject *name) {
  if (cache->version != Py_TYPE(owner)->tp_version_tag) {
    Found found = look_up_target(owner, name);
    if (found.home != HOME_dict || !found.cache.version) return NULL;
    *cache = found.cache;
  }
  PyDictObject *dict = own_dict(owner);
  if (!dict || (dict->ma_version_tag & DICT_WATCHER_MASK)) return NULL;
  // The collector skips a dict that has held only numbers and text, and the new value may be anything.
  if (!_PyObject_GC_IS_TRACKED(dict)) PyObject_GC_Track(dict);
  return place_in(dict, name);
}

FOR_KERNELS int64_t fw_find_target(Cache *cache, PyObject *owner, PyObject *name, int64_t home) {
  Found found = look_up_target(owner, name);
  if (found.home != home) return 0;
  if (found.cache.version && found.cache.offset) *cache = found.cache;
  return found.cache.offset;
}

// A dict's keys keep their version until one is added or removed. Versions are handed out as the interpreter does it.
static uint32_t version_of_keys(PyDictKeysObject *keys) {
  uint32_t *next = &_PyInterpreterState_GET()->dict_state.next_keys_version;
  if (!keys->dk_version && *next) keys->dk_version = (*next)++;
  return keys->dk_version;
}

// If it finds the name, `cache` gets the version of the keys, and the offset from them at which the value lies.
FOR_KERNELS PyObject *fw_find_in_namespace(Cache *cache, PyObject *dict, PyObject *name) {
  PyObject *value = has_text_keys(dict) ? PyDict_GetItem(dict, name) : NULL;
  PyDictKeysObject *keys = value ? ((PyDictObject *)dict)->ma_keys : NULL;
  if (!cache || !keys || keys->dk_kind != DICT_KEYS_UNICODE || !version_of_keys(keys)) return value;
  PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
  for (Py_ssize_t index = 0; index < keys->dk_nentries; index++) {
    if (entries[index].me_value == value && _PyUnicode_Equal(entries[index].me_key, name)) {
      *cache = (Cache){keys->dk_version, (char *)&entries[index].me_value - (char *)keys};
      break;
    }
  }
  return value;
}

// `caches[0]` is for the globals. A kernel that expects a builtin has a second one, and then uses the first only for
// the version of the globals that lack the name.
FOR_KERNELS PyObject *fw_find_global(Cache *caches, PyObject *globals, PyObject *builtins, PyObject *name,
                                     int64_t expects_builtin) {
  if (!has_text_keys(globals)) return NULL;
  PyObject *value = fw_find_in_namespace(expects_builtin ? NULL : caches, globals, name);
  if (value) return value;
  PyDictKeysObject *keys = ((PyDictObject *)globals)->ma_keys;
  if (expects_builtin && keys->dk_kind == DICT_KEYS_UNICODE && version_of_keys(keys)) caches->version = keys->dk_version;
  return fw_find_in_namespace(expects_builtin ? caches + 1 : NULL, builtins, name);
}

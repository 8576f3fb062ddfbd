// What the compiler needs of the process's memory: room for machine code, the addresses of C functions, and the heap.
#include "runtime.h"

#include <dlfcn.h>
#include <sys/mman.h>

PyObject *reserve_code(PyObject *module, PyObject *size) {
  size_t bytes = PyLong_AsSize_t(size);
  if (PyErr_Occurred()) return NULL;
  void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromVoidPtr(start);
}

// Fills what `reserve_code` gave, which can then be run and no longer written.
PyObject *write_code(PyObject *module, PyObject *arguments) {
  unsigned long start;
  const char *image;
  Py_ssize_t size;
  if (!PyArg_ParseTuple(arguments, "ky#", &start, &image, &size)) return NULL;
  memcpy((void *)start, image, size);
  if (mprotect((void *)start, size, PROT_READ | PROT_EXEC) < 0) return PyErr_SetFromErrno(PyExc_OSError);
  Py_RETURN_NONE;
}

// Looks in this module and the libraries that it needs, and then in the interpreter.
PyObject *find_symbol(PyObject *module, PyObject *name) {
  const char *text = PyUnicode_AsUTF8(name);
  if (!text) return NULL;
  Dl_info here;
  dladdr((void *)find_symbol, &here);
  void *library = dlopen(here.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  void *address = dlsym(library, text);
  dlclose(library);
  if (!address) address = dlsym(RTLD_DEFAULT, text);
  return address ? PyLong_FromVoidPtr(address) : PyErr_Format(PyExc_LookupError, "there is no symbol %s", text);
}

// Gives the code of every function from one of the files. `gc.get_objects` would miss the frozen objects, and would
// write to every page of the heap.
PyObject *find_functions(PyObject *module, PyObject *files) {
  struct _gc_runtime_state *collector = &_PyInterpreterState_GET()->gc;
  PyObject *found = PyList_New(0);
  for (int generation = 0; found && generation <= NUM_GENERATIONS; generation++) {
    bool is_frozen = generation == NUM_GENERATIONS;
    PyGC_Head *head = is_frozen ? &collector->permanent_generation.head : &collector->generations[generation].head;
    for (PyGC_Head *link = _PyGCHead_NEXT(head); found && link != head; link = _PyGCHead_NEXT(link)) {
      PyObject *object = _Py_FROM_GC(link);
      if (!PyFunction_Check(object)) continue;
      PyObject *code = PyFunction_GET_CODE(object);
      int is_wanted = PySet_Contains(files, ((PyCodeObject *)code)->co_filename);
      if (is_wanted < 0 || (is_wanted && PyList_Append(found, code) < 0)) Py_CLEAR(found);
    }
  }
  return found;
}

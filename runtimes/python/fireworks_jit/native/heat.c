// Decides which code is observed, and for how long.
//
// Finding hot code costs next to nothing. CPython already counts the passes of every loop, and calls its optimizer ever
// more rarely, down to once in 4,096 passes; `on_loop` takes that optimizer's place. The user's own functions also
// report their first starts, for the sake of recursion and callbacks.
//
// During a sample, each of the user's functions is observed from its start. In a live clone that begins only once some
// code has proved hot. A dependency's code is observed if it is hot, or is called again and again by observed code.
#include "runtime.h"

// The tool of sys.monitoring that ../jit.py claims.
#define TOOL 3

#define HOT_STARTS 1000
#define HOT_OWN_PASSES 4000
#define HOT_DEPENDENCY_PASSES 20000
// What takes more calls than this to get hot is too small a part of each for compiling it to be noticed.
#define MAX_CALLS_TO_GET_HOT 50
#define RUNS_BEFORE_FOLLOWING 8

// Each instruction is observed for its first runs. A program may use other types later on, so all are then observed
// again for a few runs, each time that the loops have done half as much work again.
#define FIRST_RUNS_IN_SAMPLE 1000
#define FIRST_RUNS_LIVE 100
#define LATER_RUNS 30
#define FIRST_REVISIT_PASSES 8000
#define MAX_REVISITS 16

// An inquiry observes code whose kernel keeps leaving it to the interpreter, until some instruction has run this often.
#define INQUIRY_RUNS 1000
#define MAX_INQUIRIES 4

int64_t live_calls;
bool has_news;
PyObject *set_local_events, *disable_event, *on_long_sample;
static Listening listening;
static bool observes_own_code;
static int64_t all_passes, next_revisit;
static int revisits;

static void set_events(Record *record, int events) {
  PyObject *done = PyObject_CallFunction(set_local_events, "iOi", TOOL, record->code, events);
  // The function may have taken the tool away. Its code is then not observed, which only costs speed.
  if (!done) PyErr_Clear();
  Py_XDECREF(done);
}

// CPython takes the doors out of code whose events change.
void update_events(Record *record) {
  int events = record->is_observed << PY_MONITORING_EVENT_INSTRUCTION;
  set_events(record, events | record->counts_starts << PY_MONITORING_EVENT_PY_START);
}

static bool has_kernel(Record *record) { return record->body && !record->is_dropped && are_doors_open; }

static void start_observing(Record *record, int runs) {
  if (record->is_observed || record->is_ignored || !allocate_sites(record)) return;
  record->is_observed = true;
  reopen_sites(record, runs);
  update_events(record);
}

static void observe_unless_compiled(Record *record) {
  if (record && !has_kernel(record)) start_observing(record, listening == LIVE ? FIRST_RUNS_LIVE : FIRST_RUNS_IN_SAMPLE);
}

void follow(PyCodeObject *callee, int runs) {
  if (runs == RUNS_BEFORE_FOLLOWING || (runs > RUNS_BEFORE_FOLLOWING && !find_record(callee))) {
    observe_unless_compiled(record_of(callee));
  }
}

void inquire(Record *record) {
  if (!record || listening != LIVE || record->is_observed || record->inquiries++ >= MAX_INQUIRIES) return;
  observes_own_code = true;
  start_observing(record, INQUIRY_RUNS);
}

void end_inquiry(Record *record) {
  record->is_observed = false;
  update_events(record);
  open_doors(record);
}

static void consider_hot(Record *record, int64_t heat, int64_t threshold) {
  if (record->is_hot || record->is_ignored || has_kernel(record) || heat < threshold) return;
  if (heat * MAX_CALLS_TO_GET_HOT < threshold * live_calls) return;
  record->is_hot = true;
  record->has_news = true;
  has_news = true;
  observe_unless_compiled(record);
  observes_own_code = true;
  // The functions that are running now will not start again in this call.
  for (Frame *frame = _PyThreadState_GET()->current_frame; frame; frame = frame->previous) {
    Record *caller = PyCode_Check(frame->f_executable) ? find_record(_PyFrame_GetCode(frame)) : NULL;
    if (caller && caller->is_own) observe_unless_compiled(caller);
  }
}

// The first argument is the code that starts.
PyObject *on_start(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  Record *record = count == 2 && PyCode_Check(arguments[0]) ? find_record((PyCodeObject *)arguments[0]) : NULL;
  if (!record) return Py_NewRef(disable_event);
  if (listening == DEAF) Py_RETURN_NONE;
  if (observes_own_code) observe_unless_compiled(record);
  if (++record->starts < HOT_STARTS) Py_RETURN_NONE;
  consider_hot(record, record->starts, HOT_STARTS);
  record->counts_starts = false;
  return Py_NewRef(disable_event);
}

static int revisit(void) {
  revisits++;
  next_revisit = all_passes + all_passes / 2;
  for (Record *record = all_records; record; record = record->next) {
    if (!record->is_observed || has_kernel(record)) continue;
    reopen_sites(record, LATER_RUNS);
    // Only a change of events switches the instructions on again.
    set_events(record, 0);
    update_events(record);
  }
  if (listening != SAMPLE || !has_news || !on_long_sample) return 0;
  PyObject *done = PyObject_CallNoArgs(on_long_sample);
  Py_XDECREF(done);
  return done ? 0 : -1;
}

static int on_loop(_PyOptimizerObject *self, Frame *frame, _Py_CODEUNIT *jump, _PyExecutorObject **made, int depth) {
  if (listening == DEAF || _PyThreadState_GET()->tracing) return 0;
  while (jump->op.code == EXTENDED_ARG) jump++;
  int64_t passes = 1 << jump[1].counter.backoff;
  PyCodeObject *code = _PyFrame_GetCode(frame);
  Record *record = passes >= HOT_STARTS ? record_of(code) : find_record(code);
  if (!record || record->is_ignored) return 0;
  record->passes += passes;
  consider_hot(record, record->passes, record->is_own ? HOT_OWN_PASSES : HOT_DEPENDENCY_PASSES);
  if (!record->is_observed) return 0;
  all_passes += passes;
  return all_passes >= next_revisit && revisits < MAX_REVISITS ? revisit() : 0;
}

static _PyOptimizerObject loop_counter = {PyObject_HEAD_INIT(&PyBaseObject_Type).optimize = on_loop};

void set_listening(Listening wanted) {
  listening = wanted;
  observes_own_code = wanted == SAMPLE;
  live_calls = 0;
  all_passes = 0;
  revisits = 0;
  next_revisit = FIRST_REVISIT_PASSES;
  // `_Py_SetTier2Optimizer` would also compile the stubs of CPython's own JIT, which nothing here uses.
  _PyInterpreterState_GET()->optimizer = &loop_counter;
}

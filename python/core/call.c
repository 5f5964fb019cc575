/* python/core/call.c: one call into osc: the interpreter's lock, signals, and its exception.
 *
 * Dropping and retaking the lock costs more than a small put. So a call drops it only when osc
 * first asks whether to go on waiting. */
#include "python/core/core.h"

#include <time.h>

enum { LONG_COPY = 64 * 1024 };
#define SIGNAL_INTERVAL 0.02 /* seconds; each look takes the interpreter's lock */

static _Thread_local call *current;
static _Thread_local char sentence[1024];
static int under_way;

static bool may_share(const handle *on, sharing wanted)
{
    if (on->calls == 0)
        return true;
    if (wanted != on->sharing)
        return false;
    return wanted == ANY_THREAD ||
           (wanted == SAME_THREAD && on->thread == PyThread_get_thread_ident());
}

static bool claim(handle *on, sharing wanted)
{
    if (!handle_is_open(on))
        return false;
    if (!may_share(on, wanted)) {
        PyErr_Format(PyExc_RuntimeError, "another call on this %s is under way",
                     Py_TYPE(on)->tp_name);
        return false;
    }
    on->calls++;
    on->sharing = wanted;
    if (wanted == SAME_THREAD)
        on->thread = PyThread_get_thread_ident();
    return true;
}

bool call_begin(call *self)
{
    self->outer = current;
    if (self->outer != NULL && self->outer->is_in_signal_handler) {
        PyErr_SetString(PyExc_RuntimeError, "a signal handler may not call osc while osc waits");
        return false;
    }
    if (self->on != NULL && !claim(self->on, self->sharing))
        return false;
    under_way++;
    current = self;
    return true;
}

static void take_interpreter(call *self)
{
    if (self->released != NULL)
        PyEval_RestoreThread(self->released);
    self->released = NULL;
}

static void drop_interpreter(call *self)
{
    if (self->released == NULL)
        self->released = PyEval_SaveThread();
}

static void raise_status(osc_status status, const char *message)
{
    PyObject *errors = PyImport_ImportModule("osc_rma._errors");

    if (errors != NULL)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "iy", (int)status, message));
    Py_XDECREF(errors);
}

bool call_end(osc_status status)
{
    call *self = current;

    take_interpreter(self);
    current = self->outer;
    under_way--;
    if (self->on != NULL)
        self->on->calls--;
    if (self->type != NULL) {
        PyErr_Restore(self->type, self->value, self->traceback);
        return false;
    }
    if (status != OSC_OK)
        raise_status(status, self->has_failed ? sentence : osc_status_string(status));
    return status == OSC_OK;
}

bool calls_are_under_way(void)
{
    return under_way > 0;
}

bool call_has_failed(void)
{
    return current->has_failed;
}

void call_will_move(size_t bytes)
{
    if (bytes >= LONG_COPY)
        drop_interpreter(current);
}

void callback_begin(void)
{
    take_interpreter(current);
}

/* Ctrl-C and sys.exit end a wait. Any other exception lets the call finish, so that the other ranks
 * are not left in it. A call can raise only one, so any more are printed. */
void callback_end(void)
{
    call *self = current;

    if (!PyErr_Occurred())
        return;
    self->must_stop |= self->is_in_signal_handler || !PyErr_ExceptionMatches(PyExc_Exception);
    if (self->type == NULL)
        PyErr_Fetch(&self->type, &self->value, &self->traceback);
    else
        PyErr_WriteUnraisable((PyObject *)self->on);
}

void on_error(void *Py_UNUSED(context), osc_status Py_UNUSED(status), const char *message)
{
    if (current == NULL) {
        (void)fprintf(stderr, "%s\n", message);
        return;
    }
    (void)snprintf(sentence, sizeof sentence, "%s", message);
    current->has_failed = true;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void run_signal_handlers(call *self)
{
    callback_begin();
    self->is_in_signal_handler = true;
    (void)PyErr_CheckSignals();
    callback_end();
    self->is_in_signal_handler = false;
}

bool interrupted(void *Py_UNUSED(context))
{
    call *self = current;

    if (self == NULL) /* the process is exiting */
        return false;
    const double time = now();
    if (time >= self->signals_due) {
        if (self->signals_due > 0)
            run_signal_handlers(self);
        self->signals_due = time + SIGNAL_INTERVAL;
    }
    drop_interpreter(self);
    return self->must_stop;
}

/* python/core/team.c: making teams, and the collective calls. */
#include "python/core/core.h"

static PyObject *place(PyObject *Py_UNUSED(module), PyObject *team)
{
    const osc_team *pointer = ((handle *)team)->pointer;

    return Py_BuildValue("ii", osc_rank(pointer), osc_size(pointer));
}

static PyObject *rank_failed(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *team;
    int rank;

    if (!PyArg_ParseTuple(arguments, "Oi", &team, &rank) || !handle_is_open(team))
        return NULL;
    return PyBool_FromLong(osc_rank_failed(team->pointer, rank));
}

static PyObject *open_team(handle *team, osc_team *made)
{
    if (made != NULL)
        handle_open(team, made, NULL);
    Py_RETURN_NONE;
}

static PyObject *team_split(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *parent, *team;
    osc_team *made;
    int color, key;

    if (!PyArg_ParseTuple(arguments, "OOii", &parent, &team, &color, &key) ||
        !CALL(parent, NOBODY, osc_team_split(parent->pointer, color, key, &made)))
        return NULL;
    return open_team(team, made);
}

static PyObject *team_split_host(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *parent, *team;
    osc_team *made;

    if (!PyArg_ParseTuple(arguments, "OO", &parent, &team) ||
        !CALL(parent, NOBODY, osc_team_split_host(parent->pointer, &made)))
        return NULL;
    return open_team(team, made);
}

static PyObject *team_create(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    handle *parent, *team;
    PyObject *ranks;
    unsigned long long tag;
    osc_team *made;

    if (!PyArg_ParseTuple(arguments, "OOOK", &parent, &team, &ranks, &tag) ||
        !CALL(parent, ANY_THREAD,
              osc_team_create(parent->pointer, data_of(ranks), count_of(ranks), tag, &made)))
        return NULL;
    return open_team(team, made);
}

static PyObject *team_free(PyObject *Py_UNUSED(module), PyObject *object)
{
    handle *team = (handle *)object;
    osc_status status = OSC_ERR_ARG;
    const bool succeeded = CALL(team, NOBODY, status = osc_team_free(team->pointer));

    if (has_freed(status))
        handle_close(team);
    return none_if(succeeded);
}

/* The arguments of any collective call. Those that it lacks are None or 0. */
typedef struct collective {
    collective_kind kind;
    PyObject *from, *to, *from_bytes, *to_bytes;
    int type, op, root;
    osc_request *request;
} collective;

static osc_status run(osc_team *team, collective *c)
{
    void *from = data_of(c->from), *to = data_of(c->to);
    const size_t count = from != NULL ? count_of(c->from) : 0;
    const size_t bytes = from != NULL ? bytes_of(c->from) : 0;
    const size_t *from_bytes = data_of(c->from_bytes), *to_bytes = data_of(c->to_bytes);
    const osc_type type = type_numbered(c->type);
    const osc_op op = (osc_op)c->op;

    call_will_move(bytes);
    switch (c->kind) {
    case BARRIER:
        return osc_barrier(team);
    case BROADCAST:
        return osc_broadcast(team, c->root, from, bytes);
    case ALLGATHER:
        return osc_allgather(team, from, to, bytes);
    case ALLREDUCE:
        return osc_allreduce(team, from, to, count, type, op);
    case ALLGATHERV:
        return osc_allgatherv(team, from, to, to_bytes);
    case ALLTOALL:
        return osc_alltoall(team, from, to, bytes / (size_t)osc_size(team));
    case ALLTOALLV:
        return osc_alltoallv(team, from, from_bytes, to, to_bytes);
    case REDUCE:
        return osc_reduce(team, c->root, from, to, count, type, op);
    case SCAN:
        return osc_scan(team, from, to, count, type, op);
    case EXSCAN:
        return osc_exscan(team, from, to, count, type, op);
    case IBARRIER:
        return osc_ibarrier(team, &c->request);
    case IALLREDUCE:
        return osc_iallreduce(team, from, to, count, type, op, &c->request);
    }
    return OSC_ERR_ARG;
}

static PyObject *run_collective(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    collective c = {.from = Py_None, .to = Py_None, .from_bytes = Py_None, .to_bytes = Py_None};
    osc_status status = OSC_OK;
    handle *team;

    if (!PyArg_ParseTuple(arguments, "Oi|OOiiiOO", &team, &c.kind, &c.from, &c.to, &c.type, &c.op,
                          &c.root, &c.from_bytes, &c.to_bytes))
        return NULL;
    if (CALL(team, NOBODY, status = run(team->pointer, &c)))
        return c.kind >= IBARRIER ? request_new(c.request, arguments) : Py_NewRef(Py_None);
    if (status == OSC_ERR_TIMEOUT || c.request != NULL)
        Py_INCREF(arguments); /* nothing will tell us when osc has done with the arrays */
    return NULL;
}

PyMethodDef team_functions[] = {
    {"place", place, METH_O, NULL},
    {"rank_failed", rank_failed, METH_VARARGS, NULL},
    {"team_split", team_split, METH_VARARGS, NULL},
    {"team_split_host", team_split_host, METH_VARARGS, NULL},
    {"team_create", team_create, METH_VARARGS, NULL},
    {"team_free", team_free, METH_O, NULL},
    {"collective", run_collective, METH_VARARGS, NULL},
    {0},
};

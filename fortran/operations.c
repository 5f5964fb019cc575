/* fortran/operations.c: the one-sided operations of the module osc. */
#include "fortran/arguments.h"

typedef enum action { PUT, GET, ACCUMULATE, GET_ACCUMULATE } action;

typedef struct operation {
    const char *name;
    action action;
    const window *win;
    int rank;
    array *where, *from, *to; /* `from` or `to` may be NULL */
    osc_op op;
    const int *notify;
    osc_request **request;
} operation;

static osc_status check_type(const char *call, const window *win, array *data)
{
    if (win->handle == NULL)
        return osc__f_refuse(call, OSC_ERR_ARG, "the window has not been made, or has been freed");
    if (data->type != win->element_type || data->elem_len != win->element_bytes)
        return osc__f_refuse(call, OSC_ERR_TYPE, "the data and the window differ in type or kind");
    return OSC_OK;
}

/* Copies are of bytes, so they serve any type. */
static osc_status describe(const operation *o, array *data, osc_local_buffer *buffer, size_t *count)
{
    const osc_status status = check_type(o->name, o->win, data);

    if (status != OSC_OK)
        return status;
    if (!osc__f_count(data, count))
        return osc__f_refuse(o->name, OSC_ERR_ARG, OSC__F_ASSUMED_SIZE);
    *buffer = o->action <= GET ? osc_local(data->base_addr, data->elem_len, OSC_BYTE)
                               : osc_local(data->base_addr, 1, osc__f_element(data));
    if (buffer->type == NULL)
        return osc__f_refuse(o->name, OSC_ERR_TYPE, OSC__F_NOT_NUMBERS);
    return osc__f_describe(data, &buffer->count, &buffer->type);
}

/* A section of this rank's own array stands for the same section of the target's. */
static osc_status locate_section(const operation *o, size_t count, osc_remote_buffer *remote)
{
    const size_t offset = (uintptr_t)o->where->base_addr - (uintptr_t)o->win->base;
    osc_local_buffer own = {0};
    size_t selected;
    const osc_status status = describe(o, o->where, &own, &selected);

    *remote =
        osc_remote(o->rank, count > 0 ? offset / o->win->element_bytes : 0, own.count, own.type);
    if (status != OSC_OK)
        return status;
    if (selected != count)
        return osc__f_refuse(o->name, OSC_ERR_ARG, "the section and the data differ in size");
    if (count > 0 && offset >= o->win->bytes)
        return osc__f_refuse(o->name, OSC_ERR_ARG, "`where` is no section of the window's array");
    return OSC_OK;
}

static osc_status read_disp(const char *call, array *where, size_t *disp)
{
    if (osc__f_natural(where, disp))
        return OSC_OK;
    return osc__f_refuse(call, OSC_ERR_ARG, "a displacement is an integer of 0 or more");
}

static osc_status locate(const operation *o, size_t count, osc_remote_buffer *remote)
{
    if (o->where->rank > 0)
        return locate_section(o, count, remote);
    *remote = o->action <= GET ? osc_remote(o->rank, 0, count * o->win->element_bytes, OSC_BYTE)
                               : osc_remote(o->rank, 0, count, osc__f_element(o->from));
    return read_disp(o->name, o->where, &remote->disp);
}

static osc_status issue(const operation *o, osc_remote_buffer remote, osc_local_buffer from,
                        osc_local_buffer to, osc_request **request)
{
    osc_win *win = o->win->handle;

    if (o->notify != NULL)
        remote = osc_notifying(remote, *o->notify);
    switch (o->action) {
    case PUT:
        return osc_put_typed(win, remote, from, request);
    case GET:
        return osc_get_typed(win, remote, to, request);
    case ACCUMULATE:
        return osc_accumulate_typed(win, remote, from, o->op, request);
    default:
        return osc_get_accumulate_typed(win, remote, from, to, o->op, request);
    }
}

/* A source may be a temporary, which the compiler frees on return. So the call waits until osc has
 * done with it, unless the program asks for the request. */
static osc_status issue_safely(const operation *o, osc_remote_buffer remote, osc_local_buffer from,
                               osc_local_buffer to)
{
    osc_request *request = NULL;

    if (o->request != NULL || o->from == NULL)
        return issue(o, remote, from, to, o->request);
    const osc_status status = issue(o, remote, from, to, &request);
    return status == OSC_OK ? osc_request_wait(&request) : status;
}

static osc_status operate(operation o)
{
    osc_local_buffer from = {0}, to = {0};
    osc_remote_buffer remote = {0};
    size_t given = 0, wanted = 0;
    osc_status status = o.from != NULL ? describe(&o, o.from, &from, &given) : OSC_OK;

    if (status == OSC_OK && o.to != NULL)
        status = describe(&o, o.to, &to, &wanted);
    if (status == OSC_OK && o.action == GET_ACCUMULATE && given != wanted)
        status = osc__f_refuse(o.name, OSC_ERR_ARG, "`from` and `old` differ in size");
    if (status == OSC_OK)
        status = locate(&o, o.from != NULL ? given : wanted, &remote);
    if (status == OSC_OK)
        status = issue_safely(&o, remote, from, to);
    osc_type_free(from.type);
    osc_type_free(to.type);
    osc_type_free(remote.type);
    return status;
}

void osc__f_put(const window *win, int rank, array *where, array *from, int *status,
                const int *notify, osc_request **request)
{
    osc__f_return(status, operate((operation){"osc_put", PUT, win, rank, where, from, NULL,
                                              OSC_REPLACE, notify, request}));
}

void osc__f_get(const window *win, int rank, array *where, array *to, int *status,
                const int *notify, osc_request **request)
{
    osc__f_return(status, operate((operation){"osc_get", GET, win, rank, where, NULL, to, OSC_NO_OP,
                                              notify, request}));
}

void osc__f_accumulate(const window *win, int rank, array *where, array *from, osc_op op,
                       int *status, const int *notify, osc_request **request)
{
    osc__f_return(status, operate((operation){"osc_accumulate", ACCUMULATE, win, rank, where, from,
                                              NULL, op, notify, request}));
}

void osc__f_get_accumulate(const window *win, int rank, array *where, array *from, array *old,
                           osc_op op, int *status, const int *notify, osc_request **request)
{
    osc__f_return(status, operate((operation){"osc_get_accumulate", GET_ACCUMULATE, win, rank,
                                              where, from, old, op, notify, request}));
}

static osc_status compare_and_swap(const window *win, int rank, array *where,
                                   array *const values[3])
{
    const char *const call = "osc_compare_and_swap";
    size_t disp;
    osc_status status = read_disp(call, where, &disp);

    for (int i = 0; i < 3 && status == OSC_OK; i++)
        status = values[i]->rank == 0 ? check_type(call, win, values[i])
                                      : osc__f_refuse(call, OSC_ERR_ARG, "the values are scalars");
    if (status == OSC_OK)
        status = osc_compare_and_swap(win->handle, rank, disp, values[0]->base_addr,
                                      values[1]->base_addr, values[2]->base_addr,
                                      osc__f_element(values[0]));
    return status == OSC_OK ? osc_flush_local(win->handle, rank) : status;
}

void osc__f_compare_and_swap(const window *win, int rank, array *disp, array *expected,
                             array *desired, array *old, int *status)
{
    osc__f_return(status, compare_and_swap(win, rank, disp, (array *[]){expected, desired, old}));
}

void osc__f_request_wait(osc_request **request, int *status)
{
    osc__f_return(status, osc_request_wait(request));
}

bool osc__f_request_test(osc_request **request, int *status)
{
    bool done = false;

    osc__f_return(status, osc_request_test(request, &done));
    return done;
}

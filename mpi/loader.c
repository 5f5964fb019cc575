/* mpi/loader.c: searches the loaded libraries. */
#define _GNU_SOURCE
#include "mpi/loader.h"

#include <dlfcn.h>
#include <link.h>

/* ISO C has no cast between the two. */
typedef union symbol {
    void *address;
    any_function *function;
} symbol;

static any_function *find_in(void *library, const char *name)
{
    return (symbol){.address = dlsym(library, name)}.function;
}

static Dl_info library_of(any_function *function)
{
    Dl_info library;

    return dladdr((symbol){.function = function}.address, &library) != 0 ? library : (Dl_info){0};
}

bool are_in_one_library(any_function *one, any_function *other)
{
    return one == other || library_of(one).dli_fbase == library_of(other).dli_fbase;
}

any_function *find_next(const char *name)
{
    return find_in(RTLD_NEXT, name);
}

static any_function *find_from(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

    if (library == NULL)
        return NULL;
    any_function *found = find_in(library, name);
    dlclose(library);
    return found;
}

any_function *find_needed_by(any_function *member, const char *name)
{
    const char *path = library_of(member).dli_fname;

    return path != NULL ? find_from(path, name) : NULL;
}

/* RTLD_NEXT would miss a library that was loaded privately, as Python loads its modules. */
any_function *find_elsewhere(const char *name)
{
    for (const struct link_map *object = _r_debug.r_map; object != NULL; object = object->l_next) {
        any_function *found = find_from(object->l_name, name);

        if (found != NULL && !are_in_one_library(found, (any_function *)find_elsewhere))
            return found;
    }
    return NULL;
}

/* The host is the library that has both names. */
any_function *tool_or(any_function *own, const char *name, const char *profiling_name)
{
    any_function *next = find_next(name), *profiling = find_next(profiling_name);

    return next == NULL || profiling == NULL || are_in_one_library(next, profiling) ? own : next;
}

/* osc/impl/diagnosis/symbols.h: puts a call site into words, with the help of addr2line. */
#ifndef OSC_IMPL_DIAGNOSIS_SYMBOLS_H
#define OSC_IMPL_DIAGNOSIS_SYMBOLS_H

#include "osc/impl/diagnosis/sites.h"
#include "transports/resources.h"

#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* glibc's Dl_info and dladdr1, which need a feature macro. */
typedef struct osc__dl_info {
    const char *file;
    void *file_base;
    const char *symbol;
    void *symbol_address;
} osc__dl_info;

enum { OSC__RTLD_DL_LINKMAP = 2 };

#ifdef __cplusplus
extern "C" {
#endif
extern int osc__dladdr1(const void *address, osc__dl_info *info, struct link_map **map,
                        int flags) __asm__("dladdr1");
#ifdef __cplusplus
}
#endif

/* "osc_put at heat.c:31 in exchange" */
typedef struct osc__site_text {
    char text[400];
} osc__site_text;

/* Frames that follow each other in one program or library. */
typedef struct osc__frame_run {
    const struct link_map *map;
    const char *object;
    char offsets[OSC__SITE_FRAMES][24];
    size_t count;
} osc__frame_run;

/* For each offset, a line with it; then for each function there, innermost first, a line with its
 * name and one with its file and line. Nothing without addr2line. Its environment is empty, so
 * nothing is preloaded. */
OSC__COLD void osc__run_addr2line(const osc__frame_run *run, char *output, size_t room)
{
    const char *program = "/proc/self/fd/0";
    char *environment[] = {NULL};
    const char *arguments[OSC__SITE_FRAMES + 5] = {
        "addr2line", "-aCfi", "-e", run->map->l_name[0] != '\0' ? run->map->l_name : program};
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;

    output[0] = '\0';
    for (size_t i = 0; i < run->count; i++)
        arguments[4 + i] = run->offsets[i];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    /* Under Valgrind, only this process finds the program by that name. */
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/proc/self/exe", O_RDONLY, 0);
    posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL,
                                   (char **)(uintptr_t)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    const ssize_t length = error == 0 ? recv(ends[0], output, room - 1, MSG_WAITALL) : 0;
    output[length > 0 ? length : 0] = '\0';
    (void)close(ends[0]);
    if (error == 0)
        (void)waitpid(child, NULL, 0);
}

static inline const char *osc__base_name(const char *path)
{
    return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

/* Ends the line at *text, returns it, and moves *text past it. */
static inline char *osc__take_line(char **text)
{
    char *line = *text, *end = line + strcspn(line, "\n");

    *text = end + (*end != '\0');
    *end = '\0';
    return line;
}

static inline bool osc__is_own_function(const char *function)
{
    return osc__starts_with(function, "osc_") || strstr(function, "osc::") != NULL ||
           strstr(function, "backtrace") != NULL;
}

/* False if none of the frames is the program's own. */
OSC__COLD bool osc__describe_frames(const osc__frame_run *run, const char *call,
                                    osc__site_text *words)
{
    char output[16384], *rest = output;
    unsigned long long offset = 0;

    if (run->count == 0 || osc__starts_with(run->object, "libosc") ||
        osc__starts_with(run->object, "libmpi"))
        return false;
    osc__run_addr2line(run, output, sizeof output);
    while (*rest != '\0') {
        if (osc__starts_with(rest, "0x"))
            offset = strtoull(osc__take_line(&rest), NULL, 16);
        const char *function = osc__take_line(&rest);
        char *place = osc__take_line(&rest), *remark = strstr(place, " (discriminator");

        if (osc__is_own_function(function))
            continue;
        if (remark != NULL)
            *remark = '\0';
        if (strchr(place, '?') == NULL)
            (void)snprintf(words->text, sizeof words->text, "%.60s at %.200s in %.100s", call,
                           osc__base_name(place), function);
        else
            (void)snprintf(words->text, sizeof words->text, "%.60s at %.200s+%#llx in %.100s", call,
                           run->object, offset, function);
        return true;
    }
    return false;
}

/* Takes the next run from `frames`, and returns its length. An MPI call in it becomes *call. */
OSC__COLD size_t osc__take_frames(void *const *frames, size_t count, osc__frame_run *run,
                                  const char **call)
{
    for (run->count = 0; run->count < count && frames[run->count] != NULL; run->count++) {
        const char *inside_call = (const char *)frames[run->count] - 1;
        struct link_map *map;
        osc__dl_info info;

        if (osc__dladdr1(inside_call, &info, &map, OSC__RTLD_DL_LINKMAP) == 0 ||
            (run->count > 0 && map != run->map))
            break;
        run->map = map;
        run->object = osc__base_name(info.file);
        (void)snprintf(run->offsets[run->count], sizeof *run->offsets, "%#zx",
                       (size_t)((uintptr_t)inside_call - map->l_addr));
        if (info.symbol != NULL && osc__starts_with(info.symbol + (info.symbol[0] == 'P'), "MPI_"))
            *call = info.symbol + (info.symbol[0] == 'P');
    }
    return run->count;
}

OSC__COLD osc__site_text osc__describe_site(const osc__sites *sites, osc__site_id id)
{
    osc__site_text words = {"an operation"};
    osc__frame_run run;

    if (id.slot >= OSC__SITE_SLOTS)
        return words;
    const osc__site *site = &sites->slots[id.slot];
    const char *call = site->call;
    for (size_t done = 0;
         osc__take_frames(site->frames + done, OSC__SITE_FRAMES - done, &run, &call) > 0;
         done += run.count)
        if (osc__describe_frames(&run, call, &words))
            return words;
    (void)snprintf(words.text, sizeof words.text, "%s (its place needs addr2line)", call);
    return words;
}

#endif

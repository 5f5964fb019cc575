/* tools/oscrun/options.h: the command line. */
#ifndef TOOLS_OSCRUN_OPTIONS_H
#define TOOLS_OSCRUN_OPTIONS_H

#include <stdbool.h>

typedef struct job_options {
    int ranks;
    bool bind, keep_going, tag_output;
    const char *output_dir; /* or NULL */
    char **command;         /* ends with NULL */
} job_options;

/* Exits after --help or a usage error. */
job_options parse_options(int argc, char **argv);

#endif

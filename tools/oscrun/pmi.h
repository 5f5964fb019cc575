/* tools/oscrun/pmi.h: the server's side of PMI-1, through which ranks exchange addresses. */
#ifndef TOOLS_OSCRUN_PMI_H
#define TOOLS_OSCRUN_PMI_H

#include "tools/oscrun/channel.h"
#include "tools/oscrun/store.h"

typedef struct pmi_client {
    line_channel channel;
    bool in_barrier;
} pmi_client;

typedef struct pmi_server {
    int size;
    pmi_client *clients;
    char kvsname[32];
    key_store store;
    int in_barrier;
    int first_gone;   /* the first rank to end, or -1 */
    int aborted_by;   /* the first rank to ask for the job's end, or -1 */
    int abort_status; /* the exit status that it asked for */
} pmi_server;

void pmi_open(pmi_server *server, int size);
void pmi_close(pmi_server *server);

/* Answers what `rank` has asked so far. */
void pmi_serve(pmi_server *server, int rank);

/* Fails every barrier that `rank` has not already joined. */
void pmi_rank_ended(pmi_server *server, int rank);

#endif

/* test/bridge/programs/last_thread.c: frees everything and leaves by pthread_exit, which ends the
 * process only if no other thread remains. */
#include "test/bridge/programs/program.h"

#include <pthread.h>

int main(void)
{
    void *memory;

    MPI_Init(NULL, NULL);
    MPI_Alloc_mem(1, MPI_INFO_NULL, &memory);
    pass_round(MPI_COMM_WORLD);
    MPI_Free_mem(memory);
    MPI_Finalize();
    pthread_exit(NULL);
}

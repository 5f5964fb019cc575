/* test/bridge/programs/threaded.c: two threads make their first windows at once. The program also
 * prints Open MPI's choice of RMA, as it sees it afterwards. */
#include "test/bridge/programs/program.h"

#include <pthread.h>

static void *pass_round_on(void *comm)
{
    pass_round(*(MPI_Comm *)comm);
    return NULL;
}

int main(void)
{
    MPI_Comm copy;
    pthread_t other;
    int level;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    EXPECT(level == MPI_THREAD_MULTIPLE);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    EXPECT(pthread_create(&other, NULL, pass_round_on, &copy) == 0);
    pass_round(MPI_COMM_WORLD);
    EXPECT(pthread_join(other, NULL) == 0);
    MPI_Comm_free(&copy);
    const char *choice = getenv("OMPI_MCA_osc");
    printf("choice: %s\n", choice != NULL ? choice : "none");
    return MPI_Finalize();
}

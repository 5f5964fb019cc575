/* test/bridge/programs/sessions.c: windows with no MPI_Init, in two sessions that overlap. */
#include "test/bridge/programs/program.h"

#ifdef MPI_SESSION_NULL
static void pass_round_in(MPI_Session session, const char *tag)
{
    MPI_Group group;
    MPI_Comm comm;

    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    pass_round(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

int main(void)
{
    MPI_Session first, second;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    pass_round_in(first, "first");
    MPI_Session_finalize(&first);
    pass_round_in(second, "second");
    return MPI_Session_finalize(&second);
}
#else
int main(void)
{
    return puts("this MPI has no sessions") == EOF;
}
#endif

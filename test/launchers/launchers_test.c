/* test/launchers/launchers_test.c: this one binary under the launchers that sites have. */
#include "test/failure/any_launcher.h"
#include "test/failure/holdings.h"
#include "test/failure/survivors.h"

enum { RANKS = 3, VICTIM = 1 };

#define HAS(program) "command -v " program " || { echo not installed; false; }"
#define HAS_SLURM "(" HAS("/usr/sbin/slurmd") ") && unshare -numipf --mount-proc true"
/* Slurm loads libpmix.so, a name that only PMIx's development package has. */
#define HAS_SLURM_PMIX HAS_SLURM " && pkg-config --print-errors --exists pmix"
#define IN_SLURM "test/launchers/in_slurm.sh"

#define HYDRA "mpiexec.mpich -launcher fork -hosts 127.0.0.1"
#define OPEN_MPI                                                                                   \
    "mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo "              \
    "--mca plm_rsh_agent false"

/* Keeps a death from the launcher. Hydra also signals the survivors. */
#define SHIELD "sh -c 'trap \"\" USR1; \"$@\"; exit $?' sh"

static void run_healthy_job(void)
{
    const int everyone[RANKS] = {0, 1, 2};

    ASSERT_EQ(RANKS, osc_size(test_world()));
    ASSERT_EQ(job_rank(), osc_rank(test_world()));
    work_together(everyone, RANKS);
    ASSERT(holdings_check_threads() > 0);
}

static void visit_every_rank(void)
{
    int64_t visits = 0;
    osc_win *win;

    ASSERT_OK(osc_win_create(test_world(), &visits, WORD, WORD, NULL, &win));
    for (int rank = 0; rank < osc_size(test_world()); rank++)
        ASSERT_OK(add_under_lock(win, rank, OSC_LOCK_SHARED));
    ASSERT_OK(osc_win_free(win));
    ASSERT_EQ(osc_size(test_world()), visits);
}

static void outlive_a_rank(void)
{
    osc_win *win = open_window(NULL);

    if (job_rank() == VICTIM)
        job_die();
    ASSERT_BEREAVED(osc_fence(win, 0));
    test_sleep(1.5); /* for a launcher that means to kill the rest */
    carry_on_without(VICTIM, win);
}

static void end_if_refused(void *context, osc_status status, const char *message)
{
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, status);
    ASSERT_CONTAINS(context, message);
    exit(0);
}

void test_configure(osc_options *options)
{
    options->context = getenv("EXPECTED_ADVICE");
    if (options->context != NULL)
        options->on_error = end_if_refused;
}

static void expect_refusal(void)
{
    FAIL("a job of %d ranks has started", osc_size(test_world()));
}

TEST mpich_starts_a_job(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS("mpiexec.mpich"), .launcher = HYDRA);
    run_healthy_job();
}

TEST mpich_can_let_survivors_live(void)
{
    IN_JOB(.ranks = RANKS, .deaths = 1, .needs = HAS("mpiexec.mpich"),
           .launcher = HYDRA " -disable-auto-cleanup", .wrapper = SHIELD);
    outlive_a_rank();
}

TEST mpich_on_a_port_is_refused(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS("mpiexec.mpich"), .prefix = "EXPECTED_ADVICE=-pmi-port",
           .launcher = HYDRA " -pmi-port");
    expect_refusal();
}

TEST open_mpi_starts_a_job(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS("mpirun.openmpi"), .launcher = OPEN_MPI);
    run_healthy_job();
}

TEST open_mpi_can_let_survivors_live(void)
{
    IN_JOB(.ranks = RANKS, .deaths = 1, .needs = "mpirun.openmpi --version | grep ') 4[.]'",
           .launcher = OPEN_MPI " --enable-recovery");
    outlive_a_rank();
}

TEST slurm_starts_a_job_by_pmi2(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS_SLURM, .launcher = IN_SLURM " srun --mpi=pmi2");
    run_healthy_job();
}

TEST slurm_starts_a_job_by_pmix(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS_SLURM_PMIX, .launcher = IN_SLURM " srun --mpi=pmix");
    run_healthy_job();
}

TEST slurm_lets_survivors_live_by_pmi2(void)
{
    IN_JOB(.ranks = RANKS, .deaths = 1, .needs = HAS_SLURM,
           .launcher = IN_SLURM " srun --mpi=pmi2");
    outlive_a_rank();
}

TEST slurm_without_pmi_is_refused(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS_SLURM, .prefix = "EXPECTED_ADVICE=--mpi=pmi2",
           .launcher = IN_SLURM " srun --mpi=none");
    expect_refusal();
}

TEST mpich_passes_on_an_abort(void)
{
    IN_JOB(.ranks = RANKS, .status = 7, .needs = HAS("mpiexec.mpich"), .launcher = HYDRA);
    abort_or_compute(7);
}

TEST open_mpi_passes_on_an_abort(void)
{
    IN_JOB(.ranks = RANKS, .status = 7, .needs = HAS("mpirun.openmpi"), .launcher = OPEN_MPI);
    abort_or_compute(7);
}

TEST slurm_ends_an_aborted_job_by_pmi2(void)
{
    IN_JOB(.ranks = RANKS, .status = -1, .needs = HAS_SLURM,
           .launcher = IN_SLURM " srun --mpi=pmi2");
    abort_or_compute(7);
}

TEST open_mpi_lets_ranks_exit_without_finalize(void)
{
    IN_JOB(.ranks = RANKS, .needs = HAS("mpirun.openmpi"), .launcher = OPEN_MPI);
    job_meet(test_world(), 0, RANKS);
    exit(0);
}

TEST mpich_serves_addresses_after_the_start(void)
{
    IN_JOB(.ranks = OSC__MOST_EAGER_RANKS + 1, .needs = HAS("mpiexec.mpich"), .launcher = HYDRA);
    visit_every_rank();
}

TEST open_mpi_serves_addresses_after_the_start(void)
{
    IN_JOB(.ranks = OSC__MOST_EAGER_RANKS + 1, .needs = HAS("mpirun.openmpi"),
           .launcher = OPEN_MPI);
    visit_every_rank();
}

TEST open_mpi_keeps_a_ranks_child_out_of_the_job(void)
{
    if (is_run_by_a_rank())
        return;
    IN_JOB(.ranks = 2, .needs = HAS("mpirun.openmpi"), .launcher = OPEN_MPI);
    if (osc_rank(test_world()) == 0)
        run_as_child(__func__, "", 1);
    ASSERT_OK(osc_barrier(test_world()));
}

TEST a_wrapper_that_loses_the_socket_is_refused(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "EXPECTED_ADVICE=PMI_FD", .wrapper = "env PMI_FD=999");
    expect_refusal();
}

SUITE(launchers)
{
    RUN_TEST(mpich_starts_a_job);
    RUN_TEST(mpich_can_let_survivors_live);
    RUN_TEST(mpich_on_a_port_is_refused);
    RUN_TEST(open_mpi_starts_a_job);
    RUN_TEST(open_mpi_can_let_survivors_live);
    RUN_TEST(slurm_starts_a_job_by_pmi2);
    RUN_TEST(slurm_starts_a_job_by_pmix);
    RUN_TEST(slurm_lets_survivors_live_by_pmi2);
    RUN_TEST(slurm_without_pmi_is_refused);
    RUN_TEST(mpich_passes_on_an_abort);
    RUN_TEST(open_mpi_passes_on_an_abort);
    RUN_TEST(slurm_ends_an_aborted_job_by_pmi2);
    RUN_TEST(open_mpi_lets_ranks_exit_without_finalize);
    RUN_TEST(mpich_serves_addresses_after_the_start);
    RUN_TEST(open_mpi_serves_addresses_after_the_start);
    RUN_TEST(open_mpi_keeps_a_ranks_child_out_of_the_job);
    RUN_TEST(a_wrapper_that_loses_the_socket_is_refused);
}

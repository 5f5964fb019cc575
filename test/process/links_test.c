/* test/process/links_test.c: a rank that lacks something when a link opens manages without it, or
 * says what it lacks. Nobody is called dead. */
#define _GNU_SOURCE
#include "test/failure/survivors.h"

#include <sys/resource.h>

enum { RANKS = 12, SUBJECT = 10, BYTES = 100000 };

static char cells[BYTES];

static osc_win *open_stamped_window(void)
{
    const osc_win_options options = {.use_rdma = OSC_NEVER};
    osc_win *win;

    memset(cells, osc_rank(test_world()), sizeof cells);
    ASSERT_OK(osc_win_create(test_world(), cells, sizeof cells, 1, &options, &win));
    ASSERT_OK(osc_barrier(test_world()));
    return win;
}

/* A rank to which this one has no link yet. */
static int stranger(void)
{
    const osc__transport *transport = &test_world()->job->transport;

    for (int rank = 1; rank < SUBJECT; rank++)
        if (transport->peers[rank].endpoint == NULL)
            return rank;
    FAIL("this rank has a link to every other");
}

static osc_status read_stamp(osc_win *win, int rank)
{
    static char got[BYTES];
    osc_status status = osc_lock(win, rank, OSC_LOCK_SHARED, 0);

    if (status != OSC_OK)
        return status;
    status = osc_get(win, rank, 0, got, sizeof got);
    const osc_status unlocked = osc_unlock(win, rank);
    if (status == OSC_OK && unlocked == OSC_OK)
        ASSERT(got[0] == rank && got[BYTES - 1] == rank);
    return status != OSC_OK ? status : unlocked;
}

static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;

    ASSERT_EQ(0, getrlimit(resource, &limit));
    const rlim_t before = limit.rlim_cur;
    limit.rlim_cur = value;
    ASSERT_EQ(0, setrlimit(resource, &limit));
    return before;
}

/* As after a failure to map the peer's mailbox. */
static void connect_without_a_ring(int rank)
{
    osc__job *job = test_world()->job;
    osc__peer *peer = &job->transport.peers[rank];

    pthread_mutex_lock(&job->lock);
    ASSERT(osc__peer_connect(peer));
    osc__remote_region_close(&peer->mailbox);
    peer->writer.ring = NULL;
    pthread_mutex_unlock(&job->lock);
}

TEST a_ring_may_go_only_one_way(void)
{
    int other = 0;

    IN_JOB(.ranks = RANKS);
    osc_win *win = open_stamped_window();
    if (job_rank() == SUBJECT) {
        connect_without_a_ring(other = stranger());
        ASSERT_OK(read_stamp(win, other));
    }
    ASSERT_OK(osc_barrier(test_world()));
    ASSERT_OK(read_stamp(win, SUBJECT));
    ASSERT_OK(osc_win_free(win));
}

TEST a_link_opens_when_the_program_has_every_descriptor(void)
{
    IN_JOB(.ranks = RANKS);
    osc_win *win = open_stamped_window();
    if (job_rank() == SUBJECT) {
        const rlim_t usual = set_limit(RLIMIT_NOFILE, 200);

        pthread_mutex_lock(&test_world()->job->lock); /* or it would take the spare ones too */
        while (dup(STDERR_FILENO) >= 0)
            continue;
        pthread_mutex_unlock(&test_world()->job->lock);
        ASSERT_OK(read_stamp(win, stranger()));
        set_limit(RLIMIT_NOFILE, usual);
    }
    job_meet(test_world(), 0, RANKS);
    ASSERT_OK(osc_win_free(win));
}

TEST a_rank_without_descriptors_names_the_limit(void)
{
    IN_JOB(.ranks = RANKS, .prefix = "UCX_TLS=tcp,self UCX_LOG_LEVEL=fatal");
    osc_win *win = open_stamped_window();
    job_meet(test_world(), 0, RANKS);
    if (job_rank() == SUBJECT) {
        const rlim_t usual = set_limit(RLIMIT_NOFILE, 3);

        ASSERT_EQ(OSC_ERR_PEER_FAILED, read_stamp(win, stranger()));
        ASSERT_CONTAINS("this rank has no descriptors left for a link: raise ulimit -n",
                        test_last_error());
        set_limit(RLIMIT_NOFILE, usual);
    } else {
        ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_barrier(test_world()));
        ASSERT_CONTAINS("rank 10 has left the job", test_last_error());
    }
    job_meet(test_world(), 1, RANKS);
    ASSERT_EQ(OSC_ERR_PEER_FAILED, osc_win_free(win));
    test_finalize(OSC_ERR_PEER_FAILED);
}

TEST transports_may_differ_where_each_pair_has_one(void)
{
    IN_JOB(.ranks = 4);
    ASSERT_EQ(0, setenv("UCX_TLS", job_rank() == 2 ? "tcp,self" : "sm,tcp,self", 1));
    osc_win *win = open_stamped_window();
    for (int rank = 0; rank < 4; rank++)
        ASSERT_OK(read_stamp(win, rank));
    ASSERT_OK(osc_win_free(win));
    work_together((const int[]){0, 1, 2, 3}, 4);
}

SUITE(links)
{
    RUN_TEST(a_ring_may_go_only_one_way);
    RUN_TEST(a_link_opens_when_the_program_has_every_descriptor);
    RUN_TEST(a_rank_without_descriptors_names_the_limit);
    RUN_TEST(transports_may_differ_where_each_pair_has_one);
}

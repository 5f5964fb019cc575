/* test/launcher/launcher_test.c: choosing a launcher, and PMI-1 against a scripted server. */
#define _GNU_SOURCE
#include "test/harness.h"
#include "transports/launcher/launcher.h"

#define GREETING                                                                                   \
    "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0\n"                                   \
    "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024\n"                                    \
    "cmd=my_kvsname kvsname=job\n"                                                                 \
    "cmd=get_result rc=-1 msg=key_not_found\n"
#define STORED "cmd=put_result rc=0\n"

static osc__launcher launcher;
static osc__cause cause;
static int client, server;
static char gathered[6];

static void forget_launchers(void)
{
    static const char *const names[] = {"PMI_FD",
                                        "PMI_RANK",
                                        "PMI_SIZE",
                                        "PMI_PORT",
                                        "PALS_RANKID",
                                        "PMI_CONTROL_PORT",
                                        "FLUX_JOB_SIZE",
                                        OSC__OWNER_VARIABLE,
                                        "PMIX_NAMESPACE",
                                        "SLURM_STEP_NUM_TASKS",
                                        "OMPI_COMM_WORLD_SIZE"};

    for (size_t i = 0; i < OSC__LENGTH(names); i++)
        unsetenv(names[i]);
}

static void become_rank_0_of_2(int fd)
{
    char number[16];

    forget_launchers();
    (void)snprintf(number, sizeof number, "%d", fd);
    setenv("PMI_FD", number, 1);
    setenv("PMI_RANK", "0", 1);
    setenv("PMI_SIZE", "2", 1);
}

/* The client reads one line for each request, so the server can say everything in advance. */
static void script_server(const char *replies)
{
    int pair[2];

    ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    client = pair[0];
    server = pair[1];
    ASSERT_EQ(strlen(replies), write(server, replies, strlen(replies)));
    become_rank_0_of_2(client);
}

static osc_status gather_with(const char *replies, double timeout)
{
    script_server(replies);
    ASSERT_EQ(OSC_OK, osc__launcher_open(&launcher, NULL, timeout, &cause));
    return osc__launcher_allgather(&launcher, "abc", gathered, 3, &cause);
}

static const char *requests(void)
{
    static char text[1024];
    const ssize_t length = recv(server, text, sizeof text - 1, MSG_DONTWAIT);

    text[length > 0 ? length : 0] = '\0';
    return text;
}

static void hang_up(void)
{
    close(server);
    osc__launcher_close(&launcher);
    close(client);
}

TEST a_bare_program_is_one_rank(void)
{
    forget_launchers();
    setenv("SLURM_STEP_NUM_TASKS", "1", 1);
    ASSERT_EQ(OSC_OK, osc__launcher_open(&launcher, NULL, 0, &cause));
    ASSERT_STR_EQ("none", launcher.name);
    ASSERT_EQ(1, launcher.size);
    ASSERT_EQ(OSC_OK, osc__launcher_allgather(&launcher, "one", gathered, 3, &cause));
    ASSERT_MEM_EQ("one", gathered, 3);
    osc__launcher_close(&launcher);
}

TEST a_launcher_out_of_reach_is_an_error_with_its_fix(void)
{
    static const char *const cases[][3] = {{"PMI_PORT", "localhost:1", "-pmi-port"},
                                           {"SLURM_STEP_NUM_TASKS", "4", "--mpi=pmi2"},
                                           {"OMPI_COMM_WORLD_SIZE", "2", "mpirun"},
                                           {"PALS_RANKID", "0", "--pmi=pmix"},
                                           {"PMI_CONTROL_PORT", "7,8", "--pmi=pmix"},
                                           {"FLUX_JOB_SIZE", "2", "pmi=simple"},
                                           {"PMI_SIZE", "2", "PMI_FD"},
                                           {"PMI_FD", "999", "wrapper"}};

    for (size_t i = 0; i < OSC__LENGTH(cases); i++) {
        forget_launchers();
        setenv(cases[i][0], cases[i][1], 1);
        ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_open(&launcher, NULL, 0, &cause));
        ASSERT_CONTAINS(cases[i][0], cause.text);
        ASSERT_CONTAINS(cases[i][2], cause.text);
    }
}

TEST a_reused_descriptor_is_not_written_to(void)
{
    int ends[2];
    char byte;

    ASSERT_EQ(0, pipe(ends));
    become_rank_0_of_2(ends[1]);
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_open(&launcher, NULL, 0, &cause));
    osc__launcher_close(&launcher);
    close(ends[1]);
    ASSERT_EQ(0, read(ends[0], &byte, 1));
    close(ends[0]);
}

TEST a_rank_outside_the_job_is_refused(void)
{
    script_server("");
    setenv("PMI_RANK", "2", 1);
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_open(&launcher, NULL, 0, &cause));
    ASSERT_CONTAINS("PMI_RANK=\"2\"", cause.text);
    hang_up();
}

static osc_status relay(void *context, const void *mine, void *all, size_t bytes)
{
    memcpy((char *)all + bytes, mine, bytes);
    return *(osc_status *)context;
}

TEST a_bootstrap_is_checked_copied_and_preferred(void)
{
    osc_status result = OSC_OK;
    const osc_bootstrap bad[] = {{2, 2, relay, NULL}, {-1, 2, relay, NULL}, {0, 1, NULL, NULL}};
    osc_bootstrap good = {1, 2, relay, &result};

    become_rank_0_of_2(999);
    for (size_t i = 0; i < OSC__LENGTH(bad); i++)
        ASSERT_EQ(OSC_ERR_ARG, osc__launcher_open(&launcher, &bad[i], 0, &cause));
    ASSERT_EQ(OSC_OK, osc__launcher_open(&launcher, &good, 0, &cause));
    memset(&good, 0, sizeof good);
    ASSERT_EQ(1, launcher.rank);
    ASSERT_EQ(OSC_OK, osc__launcher_allgather(&launcher, "own", gathered, 3, &cause));
    ASSERT_MEM_EQ("own", gathered + 3, 3);
    result = OSC_ERR_PEER_FAILED;
    ASSERT_EQ(result, osc__launcher_allgather(&launcher, "own", gathered, 3, &cause));
    osc__launcher_close(&launcher);
}

TEST a_whole_conversation(void)
{
    ASSERT_EQ(OSC_OK, gather_with(GREETING STORED "cmd=barrier_out\n"
                                                  "value=eHl6 cmd=get_result\ncmd=finalize_ack\n",
                                  0));
    ASSERT_STR_EQ("PMI-1", launcher.name);
    ASSERT_MEM_EQ("abcxyz", gathered, 6);
    osc__launcher_close(&launcher);
    ASSERT_CONTAINS("cmd=put kvsname=job key=osc-0-0-0-0 value=YWJj\ncmd=barrier_in\n"
                    "cmd=get kvsname=job key=osc-0-0-1-0\ncmd=finalize\n",
                    requests());
    hang_up();
}

TEST a_dead_rank_is_named(void)
{
    ASSERT_EQ(OSC_ERR_PEER_FAILED,
              gather_with(GREETING STORED "cmd=barrier_out rc=-1 msg=rank_1_died\n", 0));
    ASSERT_CONTAINS("rank 1 died", cause.text);
    hang_up();
}

TEST a_timeout_says_what_it_waited_for_and_ends_the_exchanges(void)
{
    ASSERT_EQ(OSC_ERR_TIMEOUT, gather_with(GREETING STORED, 0.02));
    ASSERT_CONTAINS("every rank to reach", cause.text);
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_allgather(&launcher, "abc", gathered, 3, &cause));
    osc__launcher_close(&launcher); /* returns though the server stays silent */
    hang_up();
}

TEST nonsense_from_the_launcher_is_quoted(void)
{
    ASSERT_EQ(OSC_ERR_BOOTSTRAP,
              gather_with(GREETING STORED "cmd=barrier_out\ncmd=get_result value=%%\n", 0));
    ASSERT_CONTAINS("rank 1's", cause.text);
    ASSERT_CONTAINS("value=%%", cause.text);
    hang_up();
}

TEST an_endless_line_is_refused(void)
{
    char line[OSC__PMI1_LINE + 1] = "";

    memset(line, 'x', OSC__PMI1_LINE);
    script_server(line);
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_open(&launcher, NULL, 0, &cause));
    ASSERT_CONTAINS("over 2048 bytes", cause.text);
    hang_up();
}

TEST a_launcher_that_hung_up_raises_no_signal(void)
{
    script_server("");
    close(server);
    ASSERT_EQ(OSC_ERR_BOOTSTRAP, osc__launcher_open(&launcher, NULL, 0, &cause));
    ASSERT_CONTAINS("call osc_init once", cause.text);
    close(client);
}

SUITE(launcher)
{
    RUN_TEST(a_bare_program_is_one_rank);
    RUN_TEST(a_launcher_out_of_reach_is_an_error_with_its_fix);
    RUN_TEST(a_reused_descriptor_is_not_written_to);
    RUN_TEST(a_rank_outside_the_job_is_refused);
    RUN_TEST(a_bootstrap_is_checked_copied_and_preferred);
    RUN_TEST(a_whole_conversation);
    RUN_TEST(a_dead_rank_is_named);
    RUN_TEST(a_timeout_says_what_it_waited_for_and_ends_the_exchanges);
    RUN_TEST(nonsense_from_the_launcher_is_quoted);
    RUN_TEST(an_endless_line_is_refused);
    RUN_TEST(a_launcher_that_hung_up_raises_no_signal);
}

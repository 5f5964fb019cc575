/* test/settings/settings_test.c: fields, variables and defaults, and what is said about them. */
#define _GNU_SOURCE
#include "osc/impl/settings/listing.h"
#include "osc/impl/settings/settings.h"
#include "test/harness.h"

#include <math.h>

static osc__job_settings job;
static osc_win_options window;
static osc__cause cause;

static char **usual_environment;

/* Until restore_environment, the process has only these variables. */
#define ENVIRONMENT(...) replace_environment((char *[]){__VA_ARGS__, NULL})

static void replace_environment(char **entries)
{
    if (usual_environment == NULL)
        usual_environment = osc__environ;
    osc__environ = entries;
}

static void restore_environment(void)
{
    osc__environ = usual_environment;
    usual_environment = NULL;
}

static const char *output_of(void (*print)(FILE *))
{
    static char text[4096];
    FILE *file = fmemopen(memset(text, 0, sizeof text), sizeof text - 1, "w");

    ASSERT(file != NULL);
    print(file);
    ASSERT_EQ(0, fclose(file));
    return text;
}

TEST blank_and_zero_mean_the_default(void)
{
    ENVIRONMENT("OSC_FRAGMENT_SIZE=0", "OSC_SILENCE_LIMIT=0", "OSC_LOG=", "OSC_EAGER_LIMIT= ");
    ASSERT_EQ(OSC_OK, osc__read_job_settings(NULL, &job, &cause));
    ASSERT_EQ(OSC_OK, osc__read_win_options(NULL, &window, &cause));
    ASSERT_EQ(64000, job.options.fragment_size);
    ASSERT_EQ(0, job.options.timeout * 1e3);
    ASSERT_EQ(OSC_AUTO, job.options.progress_thread);
    ASSERT_EQ(10, job.silence_limit);
    ASSERT_EQ(OSC__LOG_WARN, job.log);
    ASSERT_EQ(16384, window.eager_limit);
    ASSERT_EQ(64, window.notify_counters);
    ASSERT(!osc__settings_from_variables().mpi_report);
    restore_environment();
}

TEST each_variable_reaches_its_field(void)
{
    ENVIRONMENT("OSC_PROGRESS_THREAD=off", "OSC_USE_RDMA=yes", "OSC_TIMEOUT=2 min",
                "OSC_FRAGMENT_SIZE=256k", "OSC_SILENCE_LIMIT=never", "OSC_LOG=none",
                "OSC_USE_MAPPING=never", "OSC_COALESCE=always", "OSC_EAGER_LIMIT=1e30",
                "OSC_NOTIFY_COUNTERS=65536", "OSC_MPI_REPORT=on");
    ASSERT_EQ(OSC_OK, osc__read_job_settings(NULL, &job, &cause));
    ASSERT_EQ(OSC_OK, osc__read_win_options(NULL, &window, &cause));
    ASSERT_EQ(OSC_NEVER, job.options.progress_thread);
    ASSERT_EQ(OSC_ALWAYS, job.options.use_rdma);
    ASSERT_EQ(120, job.options.timeout);
    ASSERT_EQ(262144, job.options.fragment_size);
    ASSERT_EQ(0, job.silence_limit);
    ASSERT_EQ(OSC__LOG_NONE, job.log);
    ASSERT_EQ(OSC_NEVER, window.use_mapping);
    ASSERT_EQ(OSC_AUTO, window.use_rdma);
    ASSERT_EQ(OSC_ALWAYS, window.coalesce);
    ASSERT(window.eager_limit == SIZE_MAX);
    ASSERT_EQ(65536, window.notify_counters);
    ASSERT(osc__settings_from_variables().mpi_report);
    restore_environment();
}

TEST the_program_overrides_the_environment(void)
{
    const osc_options options = {.threads = true, .timeout = INFINITY, .fragment_size = 256};
    const osc_win_options given = {.use_rdma = OSC_NEVER, .eager_limit = 1, .no_locks = true};

    ENVIRONMENT("OSC_TIMEOUT=5", "OSC_FRAGMENT_SIZE=1k", "OSC_EAGER_LIMIT=1k");
    ASSERT_EQ(OSC_OK, osc__read_job_settings(&options, &job, &cause));
    ASSERT_EQ(OSC_OK, osc__read_win_options(&given, &window, &cause));
    ASSERT(job.options.threads && window.no_locks);
    ASSERT_EQ(0, job.options.timeout);
    ASSERT_EQ(256, job.options.fragment_size);
    ASSERT_EQ(OSC_NEVER, window.use_rdma);
    ASSERT_EQ(1, window.eager_limit);
    restore_environment();
}

TEST a_bad_variable_is_named_with_its_value_and_forms(void)
{
    static char *const cases[][3] = {
        {"OSC_FRAGMENT_SIZE=255", "OSC_FRAGMENT_SIZE=\"255\"", "256 to 256k"},
        {"OSC_FRAGMENT_SIZE=262145", "OSC_FRAGMENT_SIZE=\"262145\"", "256 to 256k"},
        {"OSC_TIMEOUT=1,500", "OSC_TIMEOUT=\"1,500\" is ambiguous", "500ms"},
        {"OSC_COALESCE=%s", "OSC_COALESCE=\"%s\"", "auto, never or always"},
        {"OSC_NOTIFY_COUNTERS=65537", "OSC_NOTIFY_COUNTERS=\"65537\"", "1 to 65536"}};
    const osc_options options = {.context = &job};

    for (size_t i = 0; i < OSC__LENGTH(cases); i++) {
        ENVIRONMENT(cases[i][0], "OSC_LOG=info");
        memset(&job, 0, sizeof job);
        ASSERT_EQ(OSC_ERR_ARG, osc__read_job_settings(&options, &job, &cause));
        ASSERT_CONTAINS(cases[i][1], cause.text);
        ASSERT_CONTAINS(cases[i][2], cause.text);
        ASSERT(job.options.context == &job && job.log == OSC__LOG_INFO);
        restore_environment();
    }
}

static void expect_bad_job(osc_options options, const char *complaint)
{
    ASSERT_EQ(OSC_ERR_ARG, osc__read_job_settings(&options, &job, &cause));
    ASSERT_CONTAINS(complaint, cause.text);
}

static void expect_bad_window(osc_win_options options, const char *complaint)
{
    ASSERT_EQ(OSC_ERR_ARG, osc__read_win_options(&options, &window, &cause));
    ASSERT_CONTAINS(complaint, cause.text);
}

TEST a_bad_field_is_named(void)
{
    ENVIRONMENT("OSC_LOG=warn");
    expect_bad_job((osc_options){.use_rdma = (osc_use)3}, "osc_options.use_rdma is 3");
    expect_bad_job((osc_options){.timeout = -1}, "osc_options.timeout is -1");
    expect_bad_job((osc_options){.timeout = NAN}, "osc_options.timeout is nan");
    expect_bad_job((osc_options){.fragment_size = 255}, "osc_options.fragment_size is 255");
    expect_bad_window((osc_win_options){.use_rdma = (osc_use)7}, "osc_win_options.use_rdma is 7");
    expect_bad_window((osc_win_options){.coalesce = (osc_use)-1}, "coalesce is -1");
    expect_bad_window((osc_win_options){.notify_counters = -2}, "notify_counters is -2");
    restore_environment();
}

TEST unknown_variables_get_a_suggestion(void)
{
    ENVIRONMENT("OSC_TIMOUT=1", "osc_log=info", "OSC_RDMA=1", "OSC_THREADS=1", "OSC_BANANA=1",
                "OSC_TIMEOUT=1", "OSC_UCX_TLS=tcp", "OSC_BLANK=", "OSCAR=1", "OSC_NO_EQUALS");
    ASSERT_STR_EQ("osc: OSC_TIMOUT is not a setting; did you mean OSC_TIMEOUT?\n"
                  "osc: osc_log is not a setting; did you mean OSC_LOG?\n"
                  "osc: OSC_RDMA is not a setting; did you mean OSC_USE_RDMA?\n"
                  "osc: OSC_THREADS is not a setting: it is a promise, which only the program can "
                  "make, in its options\n"
                  "osc: OSC_BANANA is not a setting; osc_info lists them\n",
                  output_of(osc__warn_of_unknown_variables));
    restore_environment();
}

TEST the_listing_gives_value_and_origin(void)
{
    ENVIRONMENT("OSC_SILENCE_LIMIT=500ms", "OSC_EAGER_LIMIT=1k", "OSC_COALESCE=perhaps");
    const char *listing = output_of(osc__print_settings);
    ASSERT_CONTAINS("OSC_TIMEOUT          never    default      how long", listing);
    ASSERT_CONTAINS("OSC_SILENCE_LIMIT    0.5 s    environment", listing);
    ASSERT_CONTAINS("OSC_EAGER_LIMIT      1024     environment", listing);
    ASSERT_CONTAINS("invalid  environment  OSC_COALESCE=\"perhaps\"", listing);
    ASSERT_CONTAINS("OSC_MPI_REPORT       no       default", listing);
    restore_environment();
}

static const char *path_in(const char *text)
{
    static char path[80];

    return osc__read_path(text, "usual", path, sizeof path) ? path : "too long";
}

TEST the_tools_are_asked_for_as_people_type(void)
{
    ENVIRONMENT("OSC_CHECK_RACES= On", "OSC_PROFILE=\"TRUE\"", "OSC_TRACE=Off ");
    ASSERT(osc__settings_from_variables().job.check_races);
    ASSERT(osc__settings_from_variables().job.profile);
    ASSERT(!osc__settings_from_variables().job.trace);
    ENVIRONMENT(
        "OSC_TRACE=/a/path/that/is/far/longer/than/any/word/or/number/that/a/setting/takes");
    ASSERT(osc__settings_from_variables().job.trace);
    restore_environment();

    ASSERT_STR_EQ("usual", path_in(" Yes"));
    ASSERT_STR_EQ("My  Run.json", path_in("\xef\xbb\xbf 'My  Run.json'\xc2\xa0\r"));
    ASSERT_STR_EQ("it's \xc3\xa0", path_in("it's \xc3\xa0"));
    ASSERT_STR_EQ("too long", path_in("012345678901234567890123456789012345678901234567890123456789"
                                      "0123456789012345678.json"));
}

SUITE(settings)
{
    RUN_TEST(the_tools_are_asked_for_as_people_type);
    RUN_TEST(blank_and_zero_mean_the_default);
    RUN_TEST(each_variable_reaches_its_field);
    RUN_TEST(the_program_overrides_the_environment);
    RUN_TEST(a_bad_variable_is_named_with_its_value_and_forms);
    RUN_TEST(a_bad_field_is_named);
    RUN_TEST(unknown_variables_get_a_suggestion);
    RUN_TEST(the_listing_gives_value_and_origin);
}

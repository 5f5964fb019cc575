/* examples/work_stealing.c: counts the primes below a million, with idle ranks stealing tasks.
 * Each rank has a queue of tasks, which is just a counter: whoever fetches and adds one to it owns
 * that task. The victim takes no part, and may be computing all the while. */
#include <osc/osc.h>

#include <stdio.h>

enum { TASKS = 500, NUMBERS_PER_TASK = 2000, PRIMES_BELOW_A_MILLION = 78498 };

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

/* Later tasks take longer, so equal queues are unequal work. */
static int count_primes(int task)
{
    int count = 0;

    for (int number = task * NUMBERS_PER_TASK; number < (task + 1) * NUMBERS_PER_TASK; number++)
        count += is_prime(number);
    return count;
}

/* Returns the next task in the queue of `owner`, or -1 when that is empty. */
static int take_task(osc_win *queues, int owner, int ranks)
{
    const int32_t one = 1;
    int32_t taken;

    OSC_CHECK(osc_fetch_and_op(queues, owner, 0, &one, &taken, OSC_INT32, OSC_SUM));
    OSC_CHECK(osc_flush(queues, owner));
    const int task = owner * TASKS / ranks + taken;
    return task < (owner + 1) * TASKS / ranks ? task : -1;
}

int main(void)
{
    osc_team *world;
    osc_win *queues;
    int32_t *taken, primes = 0, all_primes;
    int done = 0, stolen = 0;

    OSC_CHECK(osc_init(NULL, &world));
    const int me = osc_rank(world), ranks = osc_size(world);
    OSC_CHECK(osc_win_allocate(world, sizeof *taken, sizeof *taken, NULL, &taken, &queues));

    OSC_CHECK(osc_lock_all(queues, 0));
    for (int i = 0; i < ranks; i++) { /* this rank's own queue first, then the others' */
        const int owner = (me + i) % ranks;
        for (int task; (task = take_task(queues, owner, ranks)) >= 0; done++) {
            primes += count_primes(task);
            stolen += owner != me;
        }
    }
    OSC_CHECK(osc_unlock_all(queues));

    OSC_CHECK(osc_allreduce(world, &primes, &all_primes, 1, OSC_INT32, OSC_SUM));
    printf("rank %d ran %d tasks (%d stolen), and found %d of %d primes\n", me, done, stolen,
           primes, all_primes);
    OSC_CHECK(osc_win_free(queues));
    OSC_CHECK(osc_finalize(world));
    return all_primes != PRIMES_BELOW_A_MILLION;
}

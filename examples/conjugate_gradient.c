/* examples/conjugate_gradient.c: solves a sparse system A x = b by conjugate gradients.
 * Each rank holds some rows of A, and the same entries of each vector. Its rows refer to entries
 * that lie all over the other ranks: its halo. Collective calls work out once who needs what; then
 * each product with A fills the halos with one put to each rank that needs anything. */
#include <osc/osc.h>

#include <stdio.h>
#include <stdlib.h>

enum { FEWEST_ROWS = 400, LINKS = 4, MOST_ITERATIONS = 200 };

#define TOLERANCE 1e-10

/* A is a graph's Laplacian plus the identity, so it is symmetric and positive definite. */
typedef struct solver {
    osc_team *team;
    int ranks;
    uint64_t rows, first, order; /* this rank's rows, the first of them, and all ranks' */
    uint64_t (*links)[LINKS];    /* of each row: rows at first, and then places in `vector` */
    uint64_t *wanted;            /* the halo's rows, ascending and so grouped by owner */
    size_t halo;
    uint64_t *asked;     /* the rows that the others want from here, grouped by rank */
    size_t *asked_bytes; /* by rank */
    uint64_t *places;    /* by rank: where in its window they go */
    double *outgoing;
    double *vector; /* in the window: this rank's entries, then its halo */
    osc_win *win;
} solver;

static void *zeroed(size_t count, size_t bytes_each)
{
    void *memory = calloc(count + 1, bytes_each);

    OSC_CHECK(memory != NULL ? OSC_OK : OSC_ERR_NO_MEMORY);
    return memory;
}

/* Rows form a ring, and each has two more links, by mirrors that pair it with far rows. */
static void make_rows(solver *s)
{
    s->rows = FEWEST_ROWS + 97 * (uint64_t)(osc_rank(s->team) % 5);
    OSC_CHECK(osc_exscan(s->team, &s->rows, &s->first, 1, OSC_UINT64, OSC_SUM));
    OSC_CHECK(osc_allreduce(s->team, &s->rows, &s->order, 1, OSC_UINT64, OSC_SUM));
    s->links = zeroed(s->rows, sizeof *s->links);
    for (uint64_t i = 0, n = s->order; i < s->rows; i++) {
        const uint64_t row = s->first + i;

        s->links[i][0] = (row + 1) % n;
        s->links[i][1] = (row + n - 1) % n;
        s->links[i][2] = n - 1 - row;
        s->links[i][3] = (n + n / 3 - row) % n;
    }
}

static int by_value(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

static bool is_own(const solver *s, uint64_t row)
{
    return row >= s->first && row < s->first + s->rows;
}

static void list_halo(solver *s)
{
    size_t count = 0;

    s->wanted = zeroed(s->rows * LINKS, sizeof *s->wanted);
    for (uint64_t i = 0; i < s->rows; i++)
        for (int k = 0; k < LINKS; k++)
            if (!is_own(s, s->links[i][k]))
                s->wanted[count++] = s->links[i][k];
    qsort(s->wanted, count, sizeof *s->wanted, by_value);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || s->wanted[i] != s->wanted[i - 1])
            s->wanted[s->halo++] = s->wanted[i];
}

static uint64_t place_of(const solver *s, uint64_t row)
{
    if (is_own(s, row))
        return row - s->first;
    const uint64_t *found = bsearch(&row, s->wanted, s->halo, sizeof row, by_value);
    return s->rows + (uint64_t)(found - s->wanted);
}

/* Tells each owner how many of its rows this rank wants, which, and where. */
static void ask_owners(solver *s)
{
    const size_t ranks = (size_t)s->ranks;
    const uint64_t end = s->first + s->rows;
    uint64_t *ends = zeroed(ranks, sizeof *ends);
    size_t *wanted_bytes = zeroed(ranks, sizeof *wanted_bytes), asked = 0;

    OSC_CHECK(osc_allgather(s->team, &end, ends, sizeof end));
    s->places = zeroed(ranks, sizeof *s->places);
    for (size_t owner = 0, i = 0; owner < ranks; owner++)
        for (s->places[owner] = s->rows + i; i < s->halo && s->wanted[i] < ends[owner]; i++)
            wanted_bytes[owner] += sizeof *s->wanted;
    OSC_CHECK(osc_alltoall(s->team, s->places, s->places, sizeof *s->places));

    s->asked_bytes = zeroed(ranks, sizeof *s->asked_bytes);
    OSC_CHECK(osc_alltoall(s->team, wanted_bytes, s->asked_bytes, sizeof *wanted_bytes));
    for (size_t rank = 0; rank < ranks; rank++)
        asked += s->asked_bytes[rank] / sizeof *s->asked;
    s->asked = zeroed(asked, sizeof *s->asked);
    s->outgoing = zeroed(asked, sizeof *s->outgoing);
    OSC_CHECK(osc_alltoallv(s->team, s->wanted, wanted_bytes, s->asked, s->asked_bytes));
    free(wanted_bytes);
    free(ends);
}

static solver set_up(osc_team *team)
{
    solver s = {.team = team, .ranks = osc_size(team)};

    make_rows(&s);
    list_halo(&s);
    for (uint64_t i = 0; i < s.rows; i++)
        for (int k = 0; k < LINKS; k++)
            s.links[i][k] = place_of(&s, s.links[i][k]);
    ask_owners(&s);
    OSC_CHECK(osc_win_allocate(team, (s.rows + s.halo) * sizeof(double), sizeof(double), NULL,
                               &s.vector, &s.win));
    return s;
}

static void tear_down(solver *s)
{
    OSC_CHECK(osc_win_free(s->win));
    free(s->links);
    free(s->wanted);
    free(s->asked);
    free(s->asked_bytes);
    free(s->places);
    free(s->outgoing);
}

static void fill_halos(const solver *s)
{
    size_t next = 0;

    OSC_CHECK(osc_fence(s->win, OSC_MODE_NOPRECEDE));
    for (int rank = 0; rank < s->ranks; rank++) {
        const size_t start = next, count = s->asked_bytes[rank] / sizeof *s->asked;

        for (; next < start + count; next++)
            s->outgoing[next] = s->vector[s->asked[next] - s->first];
        if (count > 0)
            OSC_CHECK(osc_put(s->win, rank, s->places[rank], &s->outgoing[start],
                              count * sizeof(double)));
    }
    OSC_CHECK(osc_fence(s->win, OSC_MODE_NOSUCCEED));
}

/* product = A vector */
static void multiply(const solver *s, double *product)
{
    fill_halos(s);
    for (uint64_t i = 0; i < s->rows; i++) {
        product[i] = (LINKS + 1) * s->vector[i];
        for (int k = 0; k < LINKS; k++)
            product[i] -= s->vector[s->links[i][k]];
    }
}

/* This rank's share of a dot product. */
static double dot(const solver *s, const double *a, const double *b)
{
    double sum = 0;

    for (uint64_t i = 0; i < s->rows; i++)
        sum += a[i] * b[i];
    return sum;
}

static double total(const solver *s, double share)
{
    OSC_CHECK(osc_allreduce(s->team, &share, &share, 1, OSC_DOUBLE, OSC_SUM));
    return share;
}

/* `x` starts at 0, and `residual` at b. The search direction is the window's vector. Sums have the
 * same bits on every rank, so all stop together. Returns the number of iterations. */
static int solve(const solver *s, double *x, double *residual)
{
    double *direction = s->vector, *product = zeroed(s->rows, sizeof *product);
    double norm = total(s, dot(s, residual, residual));
    const double goal = TOLERANCE * TOLERANCE * norm;
    int iterations = 0;

    for (uint64_t i = 0; i < s->rows; i++)
        direction[i] = residual[i];
    for (; norm > goal && iterations < MOST_ITERATIONS; iterations++) {
        osc_request *summing;

        multiply(s, product);
        const double last_norm = norm, step = norm / total(s, dot(s, direction, product));
        for (uint64_t i = 0; i < s->rows; i++)
            residual[i] -= step * product[i];
        norm = dot(s, residual, residual);
        OSC_CHECK(osc_iallreduce(s->team, &norm, &norm, 1, OSC_DOUBLE, OSC_SUM, &summing));
        for (uint64_t i = 0; i < s->rows; i++) /* while the sum travels */
            x[i] += step * direction[i];
        OSC_CHECK(osc_request_wait(&summing));
        for (uint64_t i = 0; i < s->rows; i++)
            direction[i] = residual[i] + norm / last_norm * direction[i];
    }
    free(product);
    return iterations;
}

static double solution(uint64_t row)
{
    return (double)(row * row % 101) / 100;
}

/* Works b out from the solution without the halo, so that a fault there cannot cancel itself. */
static double right_side(const solver *s, uint64_t i)
{
    double sum = (LINKS + 1) * solution(s->first + i);

    for (int k = 0; k < LINKS; k++) {
        const uint64_t place = s->links[i][k];

        sum -= solution(place < s->rows ? s->first + place : s->wanted[place - s->rows]);
    }
    return sum;
}

int main(void)
{
    osc_team *world;

    OSC_CHECK(osc_init(NULL, &world));
    solver s = set_up(world);
    double *x = zeroed(s.rows, sizeof *x), *b = zeroed(s.rows, sizeof *b);
    for (uint64_t i = 0; i < s.rows; i++)
        b[i] = right_side(&s, i);

    const int iterations = solve(&s, x, b);
    for (uint64_t i = 0; i < s.rows; i++)
        x[i] -= solution(s.first + i);
    const double error = total(&s, dot(&s, x, x));
    if (osc_rank(world) == 0)
        printf("%llu unknowns on %d ranks: %d iterations, squared error %.1e\n",
               (unsigned long long)s.order, s.ranks, iterations, error);

    free(x);
    free(b);
    tear_down(&s);
    OSC_CHECK(osc_finalize(world));
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* mpi/messages.c: the bridge defines none of the calls that carry messages, so that they stay the
 * host's. With the race checker on, it instead redirects the slots through which the program and
 * its libraries import them. Where it cannot, the checker assumes a message at every moment. */
#define _GNU_SOURCE
#include "mpi/messages.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* No call that is redirected takes more than 12 arguments, and each is an integer or a pointer. */
#define WORDS                                                                                      \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
typedef long relayed_call(WORDS);

enum { RELAYS = 512 };

static relayed_call *relayed[RELAYS];
static job *listener;

__attribute__((noinline)) static long relay(WORDS, size_t index)
{
    const long result = relayed[index](a, b, c, d, e, f, g, h, i, j, k, l);
    const job *checked = job_at(&listener);

    if (checked != NULL && checked->world != NULL)
        (void)osc_note_message(checked->world);
    return result;
}

/* clang-format off */
#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_64(X, n) TIMES_8(X, n##0) TIMES_8(X, n##1) TIMES_8(X, n##2) TIMES_8(X, n##3) \
                       TIMES_8(X, n##4) TIMES_8(X, n##5) TIMES_8(X, n##6) TIMES_8(X, n##7)
#define EACH_RELAY(X) TIMES_64(X, 00) TIMES_64(X, 01) TIMES_64(X, 02) TIMES_64(X, 03) \
                      TIMES_64(X, 04) TIMES_64(X, 05) TIMES_64(X, 06) TIMES_64(X, 07)
#define DEFINE_RELAY(octal) \
    static long relay_##octal(WORDS) { return relay(a, b, c, d, e, f, g, h, i, j, k, l, octal); }
#define NAME_RELAY(octal) relay_##octal,
EACH_RELAY(DEFINE_RELAY)
static relayed_call *const relays[RELAYS] = {EACH_RELAY(NAME_RELAY)};
/* clang-format on */

/* NULL when all are taken. */
static relayed_call *relay_to(relayed_call *target)
{
    for (size_t index = 0; index < RELAYS; index++) {
        if (relayed[index] == NULL)
            relayed[index] = target;
        if (relayed[index] == target)
            return relays[index];
    }
    return NULL;
}

/* What follows MPI_ or PMPI_ in a function's name, or NULL. */
static const char *stem_of(const char *name)
{
    name += *name == 'P';
    const size_t prefix = strncmp(name, "MPI_", 4) == 0    ? 4
                          : strncmp(name, "MPIX_", 5) == 0 ? 5
                                                           : 0;

    return prefix > 0 && isupper((unsigned char)name[prefix]) &&
                   !isupper((unsigned char)name[prefix + 1])
               ? name + prefix
               : NULL;
}

/* All may, but those known to be one-sided or local. Handles' conversions have a 2 in their names.
 */
static bool may_carry_message(const char *stem)
{
    static const char *const others[] = {
        "Win_",      "Put",       "Get",         "Accumulate", "Fetch_and_op", "Compare_and_swap",
        "Rput",      "Rget",      "Raccumulate", "Type_",      "Group_",       "Info_",
        "Op_",       "T_",        "Aint_",       "Err",        "Add_error",    "Status_",
        "Attr_",     "Pack",      "Unpack",      "Comm_rank",  "Comm_size",    "Comm_group",
        "Comm_get_", "Alloc_mem", "Free_mem",    "Wtime",      "Wtick",        "Pcontrol"};

    for (size_t i = 0; i < LENGTH(others); i++)
        if (strncmp(stem, others[i], strlen(others[i])) == 0)
            return false;
    return strchr(stem, '2') == NULL;
}

/* What a loaded object's headers say of its imports. */
typedef struct imports {
    uintptr_t base, sealed_start, sealed_end; /* the latter: pages that are read-only by now */
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Rela) * tables[2]; /* of its calls, and of its other pointers */
    size_t bytes[2];
} imports;

static void read_dynamic_section(imports *object, const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        const void *address = (const void *)entry->d_un.d_ptr;

        if (entry->d_tag == DT_SYMTAB)
            object->symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            object->names = address;
        else if (entry->d_tag == DT_JMPREL || entry->d_tag == DT_RELA)
            object->tables[entry->d_tag == DT_RELA] = address;
        else if (entry->d_tag == DT_PLTRELSZ || entry->d_tag == DT_RELASZ)
            object->bytes[entry->d_tag == DT_RELASZ] = entry->d_un.d_val;
    }
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* The loader has turned the offsets in a writable dynamic section into addresses. */
static imports imports_of(const struct dl_phdr_info *info)
{
    imports object = {.base = info->dlpi_addr};

    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_DYNAMIC && (part->p_flags & PF_W) != 0)
            read_dynamic_section(&object, (const ElfW(Dyn) *)(object.base + part->p_vaddr));
        if (part->p_type == PT_GNU_RELRO) {
            object.sealed_start = page_of(object.base + part->p_vaddr);
            object.sealed_end = page_of(object.base + part->p_vaddr + part->p_memsz);
        }
    }
    return object;
}

static bool redirect(const imports *object, uintptr_t slot, relayed_call *to)
{
    const bool is_sealed = slot >= object->sealed_start && slot < object->sealed_end;

    if (to == NULL ||
        (is_sealed && mprotect((void *)page_of(slot), 1, PROT_READ | PROT_WRITE) != 0))
        return false;
    __atomic_store_n((relayed_call **)slot, to, __ATOMIC_RELEASE);
    return !is_sealed || mprotect((void *)page_of(slot), 1, PROT_READ) == 0;
}

typedef struct survey {
    bool imports_windows; /* if nothing does, the program finds MPI's calls in some other way */
    bool has_failed;
} survey;

/* An undefined symbol with a value is a stub in the program, which would lead back to the relay. */
static void follow_import(survey *found, const imports *object, const ElfW(Rela) * import,
                          bool is_call)
{
    const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(import->r_info)];
    const char *name = object->names + symbol->st_name, *stem = stem_of(name);
    const uintptr_t slot = object->base + import->r_offset;

    if (stem == NULL || symbol->st_shndx != SHN_UNDEF)
        return;
    found->imports_windows |= strncmp(stem, "Win_", 4) == 0;
    if (!may_carry_message(stem))
        return;
    const uintptr_t target = (uintptr_t)dlsym(RTLD_DEFAULT, name);
    if (target != 0 && (is_call || *(const uintptr_t *)slot == target))
        found->has_failed |=
            symbol->st_value != 0 || !redirect(object, slot, relay_to((relayed_call *)target));
}

static int follow_object(struct dl_phdr_info *info, size_t size, void *context)
{
    const imports object = imports_of(info);
    survey *found = context;
    Dl_info own;

    (void)size;
    if (dladdr(relays, &own) != 0 && (uintptr_t)own.dli_fbase == object.base)
        return 0;
    for (size_t table = 0; table < LENGTH(object.tables); table++)
        for (size_t i = 0; i < object.bytes[table] / sizeof(ElfW(Rela)) && !found->has_failed; i++)
            follow_import(found, &object, &object.tables[table][i], table == 0);
    return found->has_failed;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

static bool spans_world(const job *checked)
{
    int size = 0;

    return bridge.has_world && PMPI_Comm_size(MPI_COMM_WORLD, &size) == MPI_SUCCESS &&
           osc_size(checked->world) == size;
}

/* Beside a smaller job there may be another, whose one-sided calls would be messages too. */
void follow_messages(job *checked)
{
    static pthread_mutex_t following = PTHREAD_MUTEX_INITIALIZER;
    static unsigned long long followed;
    unsigned long long loads = 0;
    survey found = {0};

    if (!bridge.checks_races || !spans_world(checked))
        return;
    pthread_mutex_lock(&following);
    dl_iterate_phdr(count_loads, &loads);
    if (loads != followed)
        dl_iterate_phdr(follow_object, &found);
    followed = loads;
    if (found.imports_windows && !found.has_failed) {
        __atomic_store_n(&listener, checked, __ATOMIC_RELEASE);
        (void)osc_note_message(checked->world);
    }
    pthread_mutex_unlock(&following);
}

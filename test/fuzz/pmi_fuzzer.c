/* test/fuzz/pmi_fuzzer.c: takes its input as a launcher's reply, and as bytes to send in values. */
#include "transports/launcher/pmi1_text.h"

#include <stdlib.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void parse_reply(osc__pmi1_text line, size_t room)
{
    const osc__pmi1_text value = osc__pmi1_field(line, "value");
    uint8_t *bytes = malloc(room); /* no larger, so that the sanitizer sees an overrun */

    require(bytes != NULL);
    require(value.start >= line.start && value.start + value.length <= line.start + line.length);
    require(osc__pmi1_decode(value, bytes, room) <= room);
    require(osc__pmi1_decode(line, bytes, room) <= room);
    require(osc__pmi1_dead_rank(line) >= -1 && osc__pmi1_number(line) >= -1);
    require(osc__pmi1_succeeded(line) || osc__pmi1_field(line, "rc").length > 0);
    free(bytes);
}

static void send_and_receive(const uint8_t *bytes, size_t count, size_t room)
{
    char *value = malloc(room);
    uint8_t *received = malloc(count);

    require(value != NULL && received != NULL);
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = osc__pmi1_encode(bytes + done, count - done, value, room);
        require(piece > 0);
        require(osc__pmi1_decode(osc__pmi1_text_of(value), received + done, count - done) == piece);
    }
    require(memcmp(bytes, received, count) == 0);
    free(received);
    free(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const osc__pmi1_text line = {(const char *)data + 1, size - 1};
    parse_reply(line, 1 + (size_t)data[0]);
    send_and_receive(data + 1, size - 1, 5 + (size_t)data[0]);
    return 0;
}

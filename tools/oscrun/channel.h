/* tools/oscrun/channel.h: lines to and from one rank. No call blocks, so a rank that stalls holds
 * up nobody else. */
#ifndef TOOLS_OSCRUN_CHANNEL_H
#define TOOLS_OSCRUN_CHANNEL_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

enum { CHANNEL_LINE_BYTES = 2048 };

typedef struct line_channel {
    int socket; /* -1 when closed */
    size_t received, unsent;
    char input[CHANNEL_LINE_BYTES];
    char output[2 * CHANNEL_LINE_BYTES]; /* a reply, and the end of a barrier */
} line_channel;

typedef enum channel_result { CHANNEL_LINE, CHANNEL_IDLE, CHANNEL_OVERLONG } channel_result;

/* Takes the next line, without its newline, once all that was written has left. Closes the channel
 * when its input ends. */
channel_result channel_read(line_channel *channel, char line[CHANNEL_LINE_BYTES]);

__attribute__((format(printf, 2, 3))) void channel_write(line_channel *channel, const char *format,
                                                         ...);

/* What to wait for before channel_read can get further. */
struct pollfd channel_interest(const line_channel *channel);

void channel_close(line_channel *channel);

#endif

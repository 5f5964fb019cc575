/* tools/oscrun/channel.c: lines to and from one rank. */
#define _GNU_SOURCE
#include "tools/oscrun/channel.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void drop_front(char *buffer, size_t *length, size_t bytes)
{
    *length -= bytes;
    memmove(buffer, buffer + bytes, *length);
}

/* Output for a rank that has gone is dropped, so that its last requests can still be read. */
static void send_output(line_channel *channel)
{
    if (channel->unsent == 0)
        return;
    ssize_t sent =
        send(channel->socket, channel->output, channel->unsent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0)
        drop_front(channel->output, &channel->unsent, (size_t)sent);
    else if (errno != EAGAIN)
        channel->unsent = 0;
}

static bool receive_input(line_channel *channel)
{
    ssize_t got = recv(channel->socket, channel->input + channel->received,
                       sizeof channel->input - channel->received, MSG_DONTWAIT);

    if (got > 0)
        channel->received += (size_t)got;
    else if (got == 0 || errno != EAGAIN)
        channel_close(channel);
    return got > 0;
}

channel_result channel_read(line_channel *channel, char line[CHANNEL_LINE_BYTES])
{
    const char *newline;

    send_output(channel);
    if (channel->socket < 0 || channel->unsent > 0)
        return CHANNEL_IDLE;
    while ((newline = memchr(channel->input, '\n', channel->received)) == NULL) {
        if (channel->received == sizeof channel->input)
            return CHANNEL_OVERLONG;
        if (!receive_input(channel))
            return CHANNEL_IDLE;
    }
    const size_t length = (size_t)(newline - channel->input);
    memcpy(line, channel->input, length);
    line[length] = '\0';
    drop_front(channel->input, &channel->received, length + 1);
    return CHANNEL_LINE;
}

void channel_write(line_channel *channel, const char *format, ...)
{
    char *line = channel->output + channel->unsent;
    va_list arguments;

    if (channel->socket < 0)
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof channel->output - channel->unsent, format, arguments);
    va_end(arguments);
    channel->unsent += strlen(line);
    channel->output[channel->unsent++] = '\n';
}

struct pollfd channel_interest(const line_channel *channel)
{
    return (struct pollfd){.fd = channel->socket, .events = channel->unsent > 0 ? POLLOUT : POLLIN};
}

void channel_close(line_channel *channel)
{
    if (channel->socket >= 0)
        close(channel->socket);
    channel->socket = -1;
    channel->unsent = 0;
}

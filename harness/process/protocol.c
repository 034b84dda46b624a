#include "harness/process/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

bool channel_send(struct channel *channel, const json_t *message) {
    char *line = json_dumps(message, JSON_COMPACT);
    if (!line)
        return false;
    size_t length = strlen(line), sent = 0;
    line[length++] = '\n';
    while (sent < length) {
        ssize_t count = send(channel->socket, line + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += count > 0 ? (size_t)count : 0;
    }
    free(line);
    return sent == length;
}

bool channel_fill(struct channel *channel) {
    if (channel->consumed) {
        channel->received.length -= channel->consumed;
        memmove(channel->received.data, channel->received.data + channel->consumed, channel->received.length);
        channel->consumed = 0;
    }
    char piece[1 << 16];
    ssize_t count = recv(channel->socket, piece, sizeof piece, 0);
    if (count > 0)
        text_add_bytes(&channel->received, piece, (size_t)count);
    return count > 0 || (count < 0 && errno == EINTR);
}

json_t *channel_next(struct channel *channel) {
    while (channel->consumed < channel->received.length) {
        const char *line = channel->received.data + channel->consumed;
        const char *end = memchr(line, '\n', channel->received.length - channel->consumed);
        if (!end)
            break;
        channel->consumed += (size_t)(end - line) + 1;
        json_t *message = json_loadb(line, (size_t)(end - line), 0, NULL);
        if (message)
            return message;
    }
    return NULL;
}

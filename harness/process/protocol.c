#include "harness/process/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define OWNER struct cell
static const struct json_field cell_rows[] = {{ROW(test)}, {ROW(variant)}, {ROW(flags)}, {ROW(width)}};
static const struct json_form cell_form = {TABLE(FORM_OBJECT, cell_rows)};
#undef OWNER

#define OWNER struct worker_order
static const struct json_field order_rows[] = {
    {ROW(describe)},
    {ROW(kind)},
    {ROW_AS("device", device, &device_form)},
    {ROW(index)},
    {ROW_AS("spec", spec, &form_raw)},
    {ROW_AS("cells", cells, LIST_OF(&cell_form))},
    {ROW_AS("settings", settings, &settings_form)},
    {ROW(threads)},
    {ROW(more)},
    {ROW(doubted)},
};
const struct json_form order_form = {TABLE(FORM_OBJECT, order_rows)};
#undef OWNER

#define OWNER struct worker_reply
static const struct json_field reply_rows[] = {
    {ROW(library)},
    {ROW(error)},
    {ROW_AS("devices", devices, LIST_OF(&device_form))},
    {ROW_AS("record", record, POINTER_TO(&record_form))},
    {ROW(cell)},
    {ROW_AS("message", message, &form_raw)},
    {ROW(fault)},
    {ROW(done)},
};
const struct json_form reply_form = {TABLE(FORM_OBJECT, reply_rows)};

bool channel_put(struct channel *channel, const struct json_form *form, const void *value) {
    char *line = form_write(form, value);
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

bool channel_get(struct channel *channel, const struct json_form *form, void *value) {
    form_init(form, value);
    while (channel->consumed < channel->received.length) {
        const char *line = channel->received.data + channel->consumed;
        const char *end = memchr(line, '\n', channel->received.length - channel->consumed);
        if (!end)
            break;
        channel->consumed += (size_t)(end - line) + 1;
        if (form_read(form, value, line, (size_t)(end - line)))
            return true;
        form_free(form, value);
    }
    return false;
}

#include "store/spool.h"

#include "base/file.h"

#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024
};

typedef struct {
    SpoolFinisher *finish;
    const void *context;
    Buffer out;
    size_t index;
    bool is_in_object;
} Splice;

static int flush_pending(Spool *spool)
{
    if (!spool->has_file) {
        spool->fd = open_nameless_file(spool->directory);
        if (spool->fd < 0)
            return spool->fd;
        spool->has_file = true;
    }
    return write_all(spool->fd, spool->pending.data, spool->pending.length);
}

void spool_add(Spool *spool, const Buffer *members)
{
    spool->count++;
    if (spool->failure < 0)
        return;
    buffer_append(&spool->pending, members->data, members->length);
    buffer_append_byte(&spool->pending, '\n');
    if (spool->pending.length < CHUNK || spool->is_disk_full)
        return;
    const int result = flush_pending(spool);
    /* A run that fills the disk is one whose record is wanted. */
    spool->is_disk_full = (result == -ENOSPC || result == -EDQUOT) &&
                          (!spool->has_file || ftruncate(spool->fd, spool->file_size) == 0);
    if (spool->is_disk_full)
        return;
    spool->failure = result;
    spool->file_size += (off_t)spool->pending.length;
    buffer_truncate(&spool->pending, 0);
}

/* Turns spooled lines into objects. `bytes` may begin and end in the middle of one. */
static void splice_lines(Splice *splice, const char *bytes, size_t size)
{
    for (const char *const end = bytes + size; bytes < end;) {
        if (!splice->is_in_object)
            buffer_append_text(&splice->out, splice->index > 0 ? ",\n{" : "\n{");
        const char *const newline = memchr(bytes, '\n', (size_t)(end - bytes));
        buffer_append(&splice->out, bytes, (size_t)((newline ? newline : end) - bytes));
        splice->is_in_object = !newline;
        if (!newline)
            return;
        if (splice->finish)
            splice->finish(&splice->out, splice->index, splice->context);
        buffer_append_byte(&splice->out, '}');
        splice->index++;
        bytes = newline + 1;
    }
}

static int splice_file(Splice *splice, int from, int to)
{
    char chunk[CHUNK];
    for (off_t offset = 0;;) {
        const ssize_t size = TEMP_FAILURE_RETRY(pread(from, chunk, sizeof chunk, offset));
        if (size <= 0)
            return or_errno(size);
        offset += size;
        splice_lines(splice, chunk, (size_t)size);

        /* The last byte stays, since it tells a finisher whether a comma is due. */
        const size_t ready = splice->out.length - 1;
        const int result = write_all(to, splice->out.data, ready);
        if (result < 0)
            return result;
        splice->out.data[0] = splice->out.data[ready];
        buffer_truncate(&splice->out, 1);
    }
}

int spool_write_array(const Spool *spool, const char *key, SpoolFinisher *finish,
                      const void *context, int fd)
{
    if (spool->failure < 0)
        return spool->failure;
    Splice splice = {.finish = finish, .context = context};
    buffer_printf(&splice.out, ",\n\"%s\":[", key);
    int result = spool->has_file ? splice_file(&splice, spool->fd, fd) : 0;
    if (result == 0) {
        splice_lines(&splice, buffer_text(&spool->pending), spool->pending.length);
        buffer_append_byte(&splice.out, ']');
        result = write_all(fd, splice.out.data, splice.out.length);
    }
    buffer_free(&splice.out);
    return result;
}

void spool_free(Spool *spool)
{
    if (spool->has_file)
        close_descriptor(&spool->fd);
    buffer_free(&spool->pending);
}

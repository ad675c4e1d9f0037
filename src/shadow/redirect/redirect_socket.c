/* Unix sockets, whose paths lie inside an address that has room for 108 bytes. */
#include "shadow/redirect/redirect.h"

#include "base/pathname.h"
#include "syscall/call.h"
#include "syscall/decode.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MESSAGE_WORDS = 7
};

static void rewrite_message(Call *call, uint64_t address, size_t size)
{
    const size_t word = abi_word_size(call->raw.abi);
    char header[MESSAGE_WORDS * sizeof(uint64_t)];
    const uint32_t length = (uint32_t)size;
    if (!call_read(call, call_word(call, call->syscall->address), header, MESSAGE_WORDS * word))
        return;
    memcpy(header, &address, word);
    memcpy(header + word, &length, sizeof length);
    rewrite_argument(call, call->syscall->address,
                     rewrite_place(call, header, MESSAGE_WORDS * word));
}

void redirect_socket(Redirect *redirect, Call *call)
{
    const Syscall *const row = call->syscall;
    const PathUse *const use = &call->uses[0];
    if (use->is_unreachable && use->is_diverted) {
        call_answer(call, -use->error);
        return;
    }
    AUTO_FREE char *real =
        call->is_shadowed ? upper_path(&redirect->upper, use->path) : real_path_of(redirect, use);
    if (!real)
        return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    AUTO_FREE char *path = shortcut_to(&redirect->upper.shortcuts, real, sizeof address.sun_path);
    const bool is_direct = call->raw.number == row->numbers[call->raw.abi];
    if (!is_direct || !row->address || strlen(path) >= sizeof address.sun_path) {
        refuse_to_imitate(call, "the path cannot be put in the call's place");
        return;
    }
    memcpy(address.sun_path, path, strlen(path));
    const size_t size = offsetof(struct sockaddr_un, sun_path) + strlen(path) + 1;
    const uint64_t placed = rewrite_place(call, &address, size);
    if (row->layout == LAYOUT_MSGHDR) {
        rewrite_message(call, placed, size);
        return;
    }
    rewrite_argument(call, row->address, placed);
    rewrite_argument(call, (Operand)(row->address + 1), size);
    if (row->op == OP_BIND) {
        /* The decoder's place is where the name was vacant, which may be the host's directory. */
        Place *const place = &call->effects[0].place;
        AUTO_FREE char *directory = path_parent(real);
        close_descriptor(&place->directory);
        place->directory = open(directory, O_PATH | O_CLOEXEC);
        free(map_put(&redirect->socket_names, text_key(path),
                     copy_text(call->effects[0].as_written)));
    }
}

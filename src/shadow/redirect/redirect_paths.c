/* Pointing a call's paths, socket address or program at the files that the run takes them for. */
#include "shadow/redirect/redirect.h"

#include "base/pathname.h"
#include "base/program.h"
#include "syscall/decode.h"
#include "syscall/table.h"

#include <limits.h>
#include <linux/openat2.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The real path for a use, or NULL if the kernel finds the right file by itself. */
static char *real_path_of(const Redirect *redirect, const PathUse *use)
{
    if (!use->path || !use->is_in_view)
        return use->is_diverted ? copy_optional(use->last_link) : NULL;
    const View *const view = &redirect->upper.view;
    AUTO_FREE char *real = view->locate(view, use->path);
    if (!use->is_diverted && same_text(real, use->path))
        return NULL;
    const bool is_directory_itself = use->ending == ENDS_IN_DOT || use->ending == ENDS_IN_DOT_DOT;
    return format_text("%s%s", real,
                       use->ending == ENDS_IN_SLASH ? "/"
                       : is_directory_itself        ? "/."
                                                    : "");
}

/* A name is removed or replaced in our tree even while it only stands for the host's file. */
static char *real_path_for(const Redirect *redirect, const Call *call, size_t index)
{
    const PathUse *const use = &call->uses[index];
    const Effect *const effect = index < call->effect_count ? &call->effects[index] : NULL;
    const bool is_change = effect && effect->op != OP_READ && effect->owner != OWNER_RUN &&
                           use->is_in_view && redirect_covers(redirect, use->path);
    if (!is_change || !call->is_shadowed)
        return real_path_of(redirect, use);
    AUTO_FREE char *real = upper_path(&redirect->upper, use->path);
    return format_text("%s%s", real,
                       use->ending == ENDS_IN_SLASH  ? "/"
                       : use->ending == ENDS_IN_NAME ? ""
                                                     : "/.");
}

/* A nameless file must be made in our tree, to be linked in there later. */
static bool prepare_nameless_file(Redirect *redirect, Call *call)
{
    const PathUse *const use = &call->uses[0];
    if (use->error || !use->path)
        return true;
    int result = use->is_in_view && redirect_covers(redirect, use->path) ? 0 : -EOPNOTSUPP;
    if (result == 0 && upper_shows_host(&redirect->upper, use->path)) {
        AUTO_FREE char *inside = format_text("%s/.", use->path);
        result = or_errno(faccessat(AT_FDCWD, inside, W_OK, AT_EACCESS));
    }
    if (result == 0)
        result = upper_fill(&redirect->upper, use->path);
    if (result < 0)
        call_answer(call, result);
    return result == 0;
}

/* Where there is no chmod or chown, their "at" forms serve. */
static Operand turn_into_at_call(Call *call, const Syscall *twin)
{
    rewrite_number(call, twin->numbers[call->raw.abi]);
    rewrite_argument(call, ARG(0), (uint64_t)AT_FDCWD);
    rewrite_argument(call, ARG(2), call_word(call, ARG(1)));
    rewrite_argument(call, ARG(3), call_word(call, ARG(2)));
    rewrite_argument(call, ARG(4), 0);
    return twin->path;
}

/*
 * fchmod becomes chmod, and so on: the descriptor may still be the host's file.
 * Returns where the path goes, or 0 if the call stays as it is.
 */
static Operand turn_into_path_call(Call *call)
{
    const Syscall *const row = call->syscall;
    if (row->op == OP_TRUNCATE)
        return 0; /* these need a descriptor that was opened for writing, and so is ours */
    const Syscall *const twin = row->by_path ? syscall_by_name(row->by_path) : NULL;
    if (!twin) {
        refuse_to_imitate(call, "its descriptor still leads to the host's file");
        return 0;
    }
    if (twin->numbers[call->raw.abi] == NO_NUMBER)
        return turn_into_at_call(call, syscall_by_name(twin->successor));
    rewrite_number(call, twin->numbers[call->raw.abi]);
    return twin->path;
}

static bool is_host_descriptor(const Redirect *redirect, const Call *call)
{
    AUTO_FREE char *held =
        proc_descriptor_link(call->tracee.tid, call_int(call, call->syscall->at));
    return view_apparent_path(&redirect->upper.view, held) == held;
}

static void redirect_use(Redirect *redirect, Call *call, size_t index)
{
    const Syscall *const row = call->syscall;
    const PathUse *const use = &call->uses[index];
    const Operand at = index == 0 ? row->at : row->new_at;
    const Operand own_path = index == 0 ? row->path : row->new_path;
    if (use->is_unreachable && use->is_diverted) {
        call_answer(call, -use->error);
        return;
    }
    if (use->is_descriptor &&
        (!call->is_shadowed || !use->is_in_view || !is_host_descriptor(redirect, call)))
        return;
    AUTO_FREE char *real = real_path_for(redirect, call, index);
    if (!real)
        return;
    const Operand path = own_path ? own_path : turn_into_path_call(call);
    if (!path)
        return;
    replace_text(&real, upper_shortcut(&redirect->upper, real, PATH_MAX));
    if (strlen(real) >= PATH_MAX) {
        refuse_to_imitate(call, "the path is too long for the private tree");
        return;
    }
    if (own_path && at)
        rewrite_argument(call, at, (uint64_t)AT_FDCWD);
    rewrite_argument(call, path, rewrite_place(call, real, strlen(real) + 1));
    /* The restrictions were honoured in our own lookup, and would refuse its result. */
    struct open_how how;
    if (row->layout == LAYOUT_OPEN_HOW &&
        call_read(call, call_word(call, ARG(2)), &how, sizeof how)) {
        how.resolve = 0;
        rewrite_argument(call, ARG(2), rewrite_place(call, &how, sizeof how));
        rewrite_argument(call, ARG(3), sizeof how);
    }
}

void redirect_paths(Redirect *redirect, Call *call)
{
    if (call->use_count > 0 && call->opens_nameless_file && !prepare_nameless_file(redirect, call))
        return;
    for (size_t i = 0; i < call->use_count && i < 2 && call->kind == CALL_PLAIN; i++)
        redirect_use(redirect, call, i);
}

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

/* Unix sockets, whose paths lie inside an address that has room for 108 bytes. */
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
    AUTO_FREE char *path = upper_shortcut(&redirect->upper, real, sizeof address.sun_path);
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

static void rewrite_exec(Call *call, const char *real, const StringList *front)
{
    const Syscall *const row = call->syscall;
    if (row->at)
        rewrite_argument(call, row->at, (uint64_t)AT_FDCWD);
    rewrite_argument(call, row->path, rewrite_place(call, real, strlen(real) + 1));
    if (front->count == 0)
        return;
    const size_t word = abi_word_size(call->raw.abi);
    const size_t kept = call->exec.argv.count > 0 ? call->exec.argv.count - 1 : 0;
    AUTO_FREE uint64_t *pointers = allocate_zeroed(front->count + kept + 1, sizeof *pointers);
    for (size_t i = 0; i < front->count; i++)
        pointers[i] = rewrite_place(call, front->items[i], strlen(front->items[i]) + 1);
    if (kept > 0 &&
        !call_read_words(call, call_word(call, row->subject) + word, pointers + front->count, kept))
        return;
    AUTO_BUFFER Buffer vector = {0};
    for (size_t i = 0; i <= front->count + kept; i++)
        buffer_append(&vector, &pointers[i], word);
    rewrite_argument(call, row->subject, rewrite_place(call, vector.data, vector.length));
}

/* Returns the real path of a program, or NULL if the lookup fails. */
static char *find_program(const Redirect *redirect, Call *call, const Lookup *lookup,
                          bool *is_diverted)
{
    AUTO_PLACE Place place = PLACE_NOWHERE;
    if (!call_resolve(call, lookup, &place))
        return NULL;
    const PathUse *const use = &call->uses[call->use_count - 1];
    AUTO_FREE char *real = real_path_of(redirect, use);
    *is_diverted = *is_diverted || real || use->is_diverted;
    if (use->error && *is_diverted)
        call_answer(call, -use->error);
    if (use->error)
        return NULL;
    return real ? take_text(&real) : copy_text(use->is_in_view ? use->path : lookup->path);
}

/* The kernel looks a #! interpreter up on the host and tells it the real path, so we do its job. */
void redirect_exec(Redirect *redirect, Call *call)
{
    if (*call->exec.path == '\0')
        return;
    AUTO_LIST StringList front = {0}; /* what takes the place of argv[0] */
    AUTO_FREE char *program = NULL;
    Lookup lookup = {.directory = call->exec.directory, .path = call->exec.path};
    bool is_diverted = false;
    for (size_t depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        replace_text(&program, find_program(redirect, call, &lookup, &is_diverted));
        if (!program)
            return;
        StringList words = {0};
        if (call->uses[call->use_count - 1].is_in_view)
            read_interpreter(program, &words);
        if (words.count == 0)
            break;
        if (depth == 0)
            list_add(&front, call->exec.path);
        list_add_all(&words, &front);
        list_free(&front);
        front = words;
        lookup = (Lookup){.directory = AT_FDCWD, .path = front.items[0]};
    }
    if (is_diverted)
        rewrite_exec(call, program, &front);
}

/* The kernel looks a #! interpreter up on the host and tells it the real path, so we do its job. */
#include "base/program.h"
#include "shadow/redirect/redirect.h"

#include "syscall/call.h"
#include "syscall/decode.h"

#include <unistd.h>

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

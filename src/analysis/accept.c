#include "analysis/accept.h"

#include "analysis/harm.h"
#include "base/pathname.h"
#include "base/text.h"
#include "store/json_read.h"

#include <ctype.h>

static void append_literal(Buffer *out, const char *text, size_t length, const char *special)
{
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (after_prefix(text + i, REDACTED)) {
            buffer_append_byte(out, '*');
            i += strlen(REDACTED) - 1;
        } else if (byte < ' ' || byte == '"' || byte == '\'') {
            buffer_printf(out, "\\x%02x", byte);
        } else {
            buffer_printf(out, "%s%c", strchr(special, byte) ? "\\" : "", byte);
        }
    }
}

static void append_name(Buffer *out, const char *text, size_t length)
{
    append_literal(out, text, length, "*?[]\\${");
}

NameSpan random_part(const char *name)
{
    const size_t fixed = strlen("tmp");
    NameSpan last = last_long_word(name);
    if (after_prefix(name + last.start, "tmp") && last.end - last.start >= fixed + RANDOM_LETTERS)
        last.start += fixed;
    return last;
}

static bool has_fixed_part(const char *name, NameSpan random)
{
    for (size_t i = 0; name[i]; i++)
        if ((i < random.start || i >= random.end) && isalnum((unsigned char)name[i]))
            return true;
    return false;
}

static void append_wild_name(Buffer *out, const char *name, NameSpan wild)
{
    append_name(out, name, wild.start);
    buffer_append_byte(out, '*');
    append_name(out, name + wild.end, strlen(name + wild.end));
}

static void append_unique_name(Buffer *out, const RunDirectories *directories, const char *path)
{
    const char *const name = path_base(path);
    AUTO_FREE char *parent = path_parent(path);
    const NameSpan random = random_part(name);
    /* ~/.myproject is made as mkdtemp makes its names, and must not give the pattern `.*`. */
    if (random.end == 0 ||
        (!has_fixed_part(name, random) && is_shared_directory(directories, parent))) {
        append_name(out, name, strlen(name));
        return;
    }
    append_wild_name(out, name, random);
}

static void append_path(Buffer *out, const RunDirectories *directories, const char *target,
                        AcceptShape shape, NameSpan wild)
{
    const ShortPath path = shorten_path(directories, target);
    const bool reads_as_path =
        (isalnum((unsigned char)path.rest[0]) || path.rest[0] == '.') && !strchr(path.rest, ':');
    if (!same_text(path.anchor, "./") || !reads_as_path)
        buffer_append_text(out, path.anchor);
    if (shape == ACCEPT_UNIQUE_FILE || shape == ACCEPT_UNIQUE_TREE) {
        append_name(out, path.rest, (size_t)(path_base(path.rest) - path.rest));
        append_unique_name(out, directories, target);
    } else if (wild.end > 0) {
        append_name(out, path.rest, (size_t)(path_base(path.rest) - path.rest));
        append_wild_name(out, path_base(target), wild);
    } else {
        append_name(out, path.rest, strlen(path.rest));
    }
    if (shape == ACCEPT_TREE || shape == ACCEPT_UNIQUE_TREE)
        buffer_append_byte(out, '/');
}

/* Whether a * in place of each secret would stand for a whole name, and so allow too much. */
static bool has_wholly_secret_name(const char *target)
{
    if (!strstr(target, REDACTED))
        return false;
    AUTO_LIST StringList names = {0};
    list_add_split(&names, target, "/:");
    for (size_t i = 0; i < names.count; i++) {
        const char *at = names.items[i];
        while (*at && !isalnum((unsigned char)*at))
            at += after_prefix(at, REDACTED) ? strlen(REDACTED) : 1;
        if (!*at && strstr(names.items[i], REDACTED))
            return true;
    }
    return false;
}

static bool is_fit_to_allow(const RunDirectories *directories, const char *target,
                            AcceptShape shape)
{
    if (has_wholly_secret_name(target))
        return false;
    if (target[0] != '/')
        return strchr(target, ':') && !after_prefix(target, "pid:");
    if (sentinel_holding(directories, target))
        return false;
    const bool is_file = shape == ACCEPT_EXACTLY || shape == ACCEPT_UNIQUE_FILE;
    return is_file ? !holds_root_or_home(directories, target)
                   : !is_shared_directory(directories, target);
}

AcceptShape accept_shape_of(const EffectRecord *effect)
{
    if (effect->name_pattern)
        return acts_on_directory(effect) ? ACCEPT_UNIQUE_TREE : ACCEPT_UNIQUE_FILE;
    if (acts_on_directory(effect))
        return ACCEPT_TREE;
    return effect->type != TYPE_NONE || effect->op == OP_CREATE ? ACCEPT_EXACTLY : ACCEPT_UNKNOWN;
}

char *accept_wild_pattern(const RunDirectories *directories, const char *target, AcceptShape shape,
                          NameSpan wild)
{
    if (!is_fit_to_allow(directories, target, shape))
        return NULL;
    AUTO_BUFFER Buffer pattern = {0};
    if (target[0] == '/') {
        append_path(&pattern, directories, target, shape, wild);
    } else if (after_prefix(target, "unix:/")) {
        buffer_append_text(&pattern, "unix:");
        append_path(&pattern, directories, target + strlen("unix:"), ACCEPT_EXACTLY, wild);
    } else {
        append_literal(&pattern, target, strlen(target), "*\\${");
    }
    /* Unicode's blanks start with the last five of these bytes. */
    const char *const quote =
        strpbrk(buffer_text(&pattern), " #,;\xc2\xe1\xe2\xe3\xef") ? "\"" : "";
    Buffer out = {0};
    buffer_append_text(&out, quote);
    append_printable(&out, buffer_text(&pattern)); /* a pattern reads \xNN as that byte */
    buffer_append_text(&out, quote);
    return buffer_take(&out);
}

char *accept_pattern(const RunDirectories *directories, const char *target, AcceptShape shape)
{
    return accept_wild_pattern(directories, target, shape, (NameSpan){0});
}

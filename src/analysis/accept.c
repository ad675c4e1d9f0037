#include "analysis/accept.h"

#include "base/pathname.h"
#include "base/text.h"
#include "store/redact.h"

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

static void append_path(Buffer *out, const RunDirectories *directories, const char *target,
                        const char *name_glob)
{
    const ShortPath path = shorten_path(directories, target);
    const char *const name = path_base(path.rest);
    const char *const first = name_glob && name == path.rest ? name_glob : path.rest;
    const bool reads_as_path =
        (isalnum((unsigned char)first[0]) || strchr(".*", first[0])) && !strchr(path.rest, ':');
    if (!same_text(path.anchor, "./") || !reads_as_path)
        buffer_append_text(out, path.anchor);
    append_name(out, path.rest, name_glob ? (size_t)(name - path.rest) : strlen(path.rest));
    if (name_glob)
        append_literal(out, name_glob, strlen(name_glob), "${");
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

static bool is_fit_to_allow(const RunDirectories *directories, const char *target, bool is_tree)
{
    if (has_wholly_secret_name(target))
        return false;
    if (target[0] != '/')
        return strchr(target, ':') && !after_prefix(target, "pid:");
    if (sentinel_holding(directories, target))
        return false;
    return is_tree ? !is_shared_directory(directories, target)
                   : !holds_root_or_home(directories, target);
}

char *accept_pattern(const RunDirectories *directories, const char *target, const char *name_glob,
                     bool is_tree)
{
    if (!is_fit_to_allow(directories, target, is_tree))
        return NULL;
    AUTO_BUFFER Buffer pattern = {0};
    if (target[0] == '/') {
        append_path(&pattern, directories, target, name_glob);
        buffer_append_text(&pattern, is_tree ? "/" : "");
    } else if (after_prefix(target, "unix:/")) {
        buffer_append_text(&pattern, "unix:");
        append_path(&pattern, directories, target + strlen("unix:"), NULL);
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

char *accept_read_pattern(const RunDirectories *directories, const char *path)
{
    return is_shared_directory(directories, path) ? NULL
                                                  : accept_pattern(directories, path, NULL, false);
}

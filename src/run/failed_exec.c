#include "run/failed_exec.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/program.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

/* For a file that is there, the kernel's ENOENT is about its interpreter or its loader. */
static void append_what_is_missing(Buffer *out, const char *path)
{
    AUTO_LIST StringList words = {0};
    if (path)
        read_interpreter(path, &words);
    if (!path || access(path, F_OK) < 0) {
        buffer_append_text(out, "not found");
    } else if (words.count > 0) {
        const char *const interpreter = words.items[0];
        buffer_append_text(out, "its interpreter ");
        append_printable(out, interpreter);
        buffer_printf(out, " is not found%s",
                      ends_with(interpreter, "\r") ? "; save it with LF line ends" : "");
    } else {
        buffer_append_text(out, "its dynamic loader is not found");
    }
}

void explain_failed_exec(const char *program, const StringList *environment, int code)
{
    AUTO_BUFFER Buffer line = {0};
    AUTO_FREE char *path = strchr(program, '/') || !*program
                               ? copy_text(program)
                               : environment_find_program(environment, program);
    append_shell_word(&line, program);
    buffer_append_text(&line, ": ");
    if (code == ENOENT)
        append_what_is_missing(&line, path);
    else
        buffer_append_text(&line, strerror(code));
    fprintf(stderr, "unscathed: cannot run %s\n", buffer_text(&line));
}

/* What any JVM writes for itself. It ignores TMPDIR. */
#include "runner/runner.h"

/*
 * Surefire 3 keeps long output in a directory that may be there already. A JVM takes attachments at
 * a socket that is named after it, and first removes what an earlier one with its id left.
 */
static const Preset preset = {
    .name = "jvm",
    .programs = "java",
    .caches = {{.usual = "/tmp",
                .patterns = "hsperfdata_*/ surefire-*/stdout*deferred surefire-*/stderr*deferred"},
               {.usual = "/tmp", .patterns = ".java_pid[0-9]*", .has_writers_pid = true}},
};

const Runner jvm_runner = {.preset = &preset};

/*
 * To attach is to make this file, signal the JVM and connect to its socket. The last two are judged
 * like any others. The file belongs in the JVM's working directory, or else in /tmp.
 */
#define ATTACH_FILE ".attach_pid[0-9]*"

static const Preset attach_preset = {
    .name = "jvm-attach",
    .programs = "java jcmd",
    .writers = "java jcmd jstack jmap jinfo jconsole jfr jattach",
    .caches = {{.usual = "/tmp", .patterns = ATTACH_FILE}},
    .dispensable = ATTACH_FILE,
};

const Runner jvm_attach_runner = {.preset = &attach_preset};

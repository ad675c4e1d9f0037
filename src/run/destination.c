#include "run/destination.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "report/formats.h"
#include "report/report.h"
#include "store/inventory.h"
#include "store/retention.h"
#include "store/store.h"

#include <sys/mman.h>
#include <unistd.h>

static void warn_unstored(const RunSettings *settings, const Error *cause)
{
    AUTO_BUFFER Buffer line = {0};
    append_printable(&line, cause->message);
    if (settings->verbosity != VERBOSITY_QUIET)
        fprintf(stderr, "unscathed: this run is not kept in the store: %s\n", buffer_text(&line));
}

/* A link is followed now, so that one which the run plants there is replaced and not followed. */
int resolve_output(const char *name, char **ret_path, Error *error)
{
    AUTO_FREE char *cwd = getcwd(NULL, 0);
    if (!cwd && name[0] != '/')
        return FAIL_ERRNO(error, STAGE_SET_UP, errno, "cannot find the working directory");
    *ret_path = path_canonical(cwd ? cwd : "/", name, true);
    const char *const stream = is_one_of(name, "/dev/stdout /dev/stderr")
                                   ? (same_text(name, "/dev/stdout") ? "1" : "2")
                                   : after_prefix(name, "/dev/fd/");
    if (stream)
        replace_text(ret_path, path_join("/proc/self/fd", stream));
    AUTO_FREE char *parent = path_parent(*ret_path);
    struct stat info;
    const bool exists = stat(*ret_path, &info) == 0;
    if ((exists && S_ISDIR(info.st_mode)) || ends_with(name, "/"))
        return FAIL(error, STAGE_SET_UP, "--output %s is a directory; name a file", name);
    const bool is_replaced = !stream && (!exists || S_ISREG(info.st_mode));
    if (faccessat(AT_FDCWD, is_replaced ? parent : *ret_path, W_OK, AT_EACCESS) < 0)
        return FAIL(
            error, STAGE_SET_UP,
            "cannot write --output %s: %s; name a file in a directory that exists and is writable",
            name, strerror(errno));
    return 0;
}

int destination_open(const RunSettings *settings, struct timespec started,
                     Destination *ret_destination, Error *error)
{
    *ret_destination = (Destination){.settings = settings, .inventory = -1};
    if (settings->output && resolve_output(settings->output, &ret_destination->output, error) < 0)
        return -1;
    Error cause;
    if (store_prepare(settings->store, &cause) < 0 ||
        store_begin_run(settings->store, started, &ret_destination->id, &cause) < 0)
        warn_unstored(settings, &cause);
    else
        ret_destination->hold = store_hold_run(settings->store, ret_destination->id);
    return 0;
}

int destination_write(Destination *destination, Run *run, const char *directory, Error *error)
{
    AUTO_CLOSE int fd = open_nameless_file(directory);
    if (fd < 0 || inventory_write_file(run, fd, error) < 0) {
        /* The run may have filled the disk. */
        close_descriptor(&fd);
        fd = memfd_create("inventory", MFD_CLOEXEC);
        if (fd < 0)
            return FAIL_ERRNO(error, STAGE_RECORD, errno, "cannot write the inventory in %s",
                              directory);
        if (inventory_write_file(run, fd, error) < 0)
            return -1;
    }
    return destination_deliver(destination, take_descriptor(&fd), error);
}

int destination_deliver(Destination *destination, int fd, Error *error)
{
    const RunSettings *const settings = destination->settings;
    destination->inventory = fd;
    Error cause;
    destination->is_stored =
        destination->id &&
        store_save_inventory(settings->store, destination->id, destination->inventory, &cause) == 0;
    if (destination->id && !destination->is_stored)
        warn_unstored(settings, &cause);
    const int result =
        destination->output ? publish_file(destination->inventory, destination->output, 0666) : 0;
    if (result < 0)
        return FAIL_ERRNO(error, STAGE_RECORD, result, "cannot write the inventory to %s",
                          settings->output);
    return 0;
}

void destination_report(const Destination *destination, Run *run)
{
    const RunSettings *const settings = destination->settings;
    const char *const store = settings->is_store_named ? settings->store : NULL;
    AUTO_FREE char *command = NULL;
    AUTO_FREE char *replay = NULL;
    if (destination->is_stored) {
        command = full_report_command(store, destination->id);
        replay = history_command("replay", store, destination->id);
    } else if (settings->output) {
        command = full_report_command(NULL, settings->output);
    }
    const ReportOptions options = {
        .shows_all = settings->verbosity == VERBOSITY_VERBOSE,
        .has_color = settings->has_color,
        .ends_a_run = true,
        .full_report = command,
        .replay = replay,
    };
    write_text_report(run, &options, stderr);
}

void destination_close(Destination *destination)
{
    /* With or without an inventory, a history may be all that is left of somebody's files. */
    if (destination->id && !destination->is_stored &&
        !history_holds_lost_data(destination->settings->store, destination->id))
        store_abandon_run(destination->settings->store, destination->id);
    if (destination->id)
        close_descriptor(&destination->hold);
    close_descriptor(&destination->inventory);
    replace_text(&destination->output, NULL);
    replace_text(&destination->id, NULL);
}

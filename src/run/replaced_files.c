#include "run/replaced_files.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* `held` is an O_PATH descriptor. A file that is read-only stays so. */
static int rewrite(int held, mode_t mode, const ReplacedFile *file)
{
    const DescriptorPath path = descriptor_path(held);
    const bool is_read_only = !(mode & S_IWUSR);
    if (is_read_only && chmod(path.text, mode | S_IWUSR) < 0)
        return or_errno(-1);
    AUTO_CLOSE int fd = or_errno(open(path.text, O_WRONLY | O_TRUNC | O_CLOEXEC));
    int result = fd < 0 ? fd : write_all(fd, file->contents, strlen(file->contents));
    if (result == 0 && is_read_only)
        result = or_errno(fchmod(fd, mode));
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, file->modified};
    return result < 0 ? result : or_errno(futimens(fd, times));
}

static void note_split_links(Journal *journal, const char *path)
{
    AUTO_FREE char *detail =
        format_text("the edit of %s went otherwise than on a real disk: %s", path, split_links);
    journal_add_gap(journal, GAP_SHADOW_DIFFERS, detail, NO_COMMAND);
}

static int replace_file(Shadow *shadow, Journal *journal, const ReplacedFile *file)
{
    AUTO_CLOSE int held = shadow_open(shadow, file->path, O_PATH);
    struct stat ours;
    struct stat hosts;
    if (held < 0)
        return held;
    if (fstat(held, &ours) < 0 || stat(file->path, &hosts) < 0)
        return or_errno(-1);
    /* On a mount that has no shadow, the view leads to the host's own file. */
    if (!S_ISREG(ours.st_mode) || same_inode(&ours, &hosts))
        return -EROFS;
    if (shadow->kind->prepare_file) {
        close_descriptor(&held); /* it pins the old lookup */
        shadow->kind->prepare_file(shadow, file->path, &ours);
        held = shadow_open(shadow, file->path, O_PATH);
    }
    const int result = held < 0 ? held : rewrite(held, ours.st_mode & ALLPERMS, file);
    if (result == 0 && (fstat(held, &ours) < 0 || ours.st_nlink < hosts.st_nlink))
        note_split_links(journal, file->path);
    return result;
}

int replace_files(Shadow *shadow, Journal *journal, const ReplacedFile *files, size_t count,
                  Error *error)
{
    for (size_t i = 0; i < count; i++) {
        const int result = replace_file(shadow, journal, &files[i]);
        if (result < 0)
            return FAIL_ERRNO(error, STAGE_SET_UP, result, "cannot change %s in the shadow",
                              files[i].path);
    }
    return 0;
}

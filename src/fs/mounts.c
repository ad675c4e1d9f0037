#include "fs/mounts.h"

#include "base/pathname.h"
#include "base/text.h"
#include "tracee/proc.h"

#include <errno.h>
#include <limits.h>
#include <sys/sysmacros.h>

enum {
    FIELD_ID,
    FIELD_PARENT,
    FIELD_DEVICE,
    FIELD_ROOT,
    FIELD_POINT,
    FIELD_OPTIONS,
    FIELD_TAGS
};

/* The kernel writes a blank or a backslash as three octal digits. */
static char *unescape(const char *field)
{
    Buffer text = {0};
    for (; *field; field++) {
        const bool is_escape = *field == '\\' && strspn(field + 1, "01234567") >= 3;
        const int byte =
            is_escape ? (field[1] - '0') * 64 + (field[2] - '0') * 8 + field[3] - '0' : 0;
        if (byte > 0 && byte <= UCHAR_MAX) {
            buffer_append_byte(&text, (char)byte);
            field += 3;
        } else {
            buffer_append_byte(&text, *field);
        }
    }
    return buffer_take(&text);
}

static void parse_line(const char *line, MountTable *table)
{
    AUTO_LIST StringList fields = {0};
    list_add_split(&fields, line, " ");
    Mount mount = {0};
    size_t dash = FIELD_TAGS;
    for (; dash < fields.count && !same_text(fields.items[dash], "-"); dash++) {
        const char *const group = after_prefix(fields.items[dash], "shared:");
        if (group)
            mount.peer_group = (unsigned)strtoul(group, NULL, 10);
    }
    if (dash + 1 >= fields.count)
        return;
    char *colon = NULL;
    const unsigned major = (unsigned)strtoul(fields.items[FIELD_DEVICE], &colon, 10);
    mount.device = makedev(major, (unsigned)strtoul(colon + (*colon == ':'), NULL, 10));
    mount.id = strtoull(fields.items[FIELD_ID], NULL, 10);
    mount.parent_id = strtoull(fields.items[FIELD_PARENT], NULL, 10);
    mount.root = unescape(fields.items[FIELD_ROOT]);
    mount.point = unescape(fields.items[FIELD_POINT]);
    mount.type = copy_text(fields.items[dash + 1]);
    list_add_split(&mount.options, fields.items[FIELD_OPTIONS], ",");
    mount.is_read_only =
        list_contains(&mount.options, "ro") || after_prefix(fields.items[fields.count - 1], "ro,");
    APPEND(table->mounts, table->count, mount);
}

void mounts_parse(const char *text, MountTable *table)
{
    AUTO_LIST StringList lines = {0};
    list_add_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        parse_line(lines.items[i], table);
}

int mounts_read(pid_t pid, MountTable *ret_table)
{
    AUTO_BUFFER Buffer file = {0};
    *ret_table = (MountTable){0};
    const int result = proc_read(pid, "mountinfo", &file);
    if (result < 0)
        return result;
    mounts_parse(buffer_text(&file), ret_table);
    return 0;
}

int mounts_add_view(MountTable *table, pid_t pid, int root)
{
    MountTable both;
    const int result = mounts_read(pid, &both);
    for (size_t i = 0; i < table->count; i++)
        APPEND(both.mounts, both.count, table->mounts[i]);
    free(table->mounts);
    *table = both;
    table->has_view = true;
    table->view_root = root;
    return result;
}

const Mount *mounts_find(const MountTable *table, uint64_t id)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->mounts[i].id == id)
            return &table->mounts[i];
    return NULL;
}

bool mount_is_kernel_view(const Mount *mount)
{
    return is_one_of(
        mount->type,
        "proc sysfs devpts cgroup cgroup2 mqueue debugfs tracefs securityfs bpf autofs configfs "
        "fusectl pstore efivarfs binfmt_misc hugetlbfs nsfs selinuxfs rpc_pipefs");
}

bool mounts_have_device(const MountTable *table, dev_t device)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->mounts[i].device == device)
            return true;
    return false;
}

void mounts_free(MountTable *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->mounts[i].root);
        free(table->mounts[i].point);
        free(table->mounts[i].type);
        list_free(&table->mounts[i].options);
    }
    free(table->mounts);
    *table = (MountTable){0};
}

/* Of the host's mounts that show `inside`, prefers one that gives the name `usual`. */
static char *host_name_of(const MountTable *host, dev_t device, const char *inside,
                          const char *usual)
{
    char *name = NULL;
    for (size_t i = 0; i < host->count; i++) {
        const Mount *const mount = &host->mounts[i];
        const char *const rest = mount->device == device ? path_below(inside, mount->root) : NULL;
        if (!rest)
            continue;
        AUTO_FREE char *candidate = path_join(mount->point, rest);
        if (!name || same_text(candidate, usual))
            replace_text(&name, take_text(&candidate));
    }
    return name;
}

int mounts_translate(const MountTable *host, const Mount *mount, const char *path, char **ret_path)
{
    const char *const rest = path_below(path, mount->point);
    if (!rest)
        return -ENOENT;
    AUTO_FREE char *inside = path_join(mount->root, rest);
    *ret_path = host_name_of(host, mount->device, inside, path);
    /* A second mount of these is a second way to the same kernel. */
    if (!*ret_path && is_one_of(mount->type, "proc sysfs"))
        *ret_path = path_join(same_text(mount->type, "proc") ? "/proc" : "/sys", inside + 1);
    if (*ret_path)
        return 0;
    /* An overlay's upper directory was judged when it was mounted. */
    const bool is_private = is_one_of(mount->type, "tmpfs ramfs devpts mqueue hugetlbfs overlay");
    return is_private && !mounts_have_device(host, mount->device) ? 0 : -ENOENT;
}

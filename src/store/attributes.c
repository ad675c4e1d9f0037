#include "store/attributes.h"

#include "base/file.h"
#include "base/text.h"
#include "fs/reach.h"

#include <linux/limits.h>
#include <sys/xattr.h>

static int list_names(int file, StringList *names)
{
    const DescriptorPath path = descriptor_path(file);
    char list[XATTR_LIST_MAX];
    /* Most files have none, and asking for the size alone spares the kernel a big buffer. */
    int size = or_errno(listxattr(path.text, NULL, 0));
    if (size > 0)
        size = or_errno(listxattr(path.text, list, sizeof list));
    if (size <= 0)
        return size == -ENOTSUP ? 0 : size;
    for (const char *name = list; name < list + size; name += strlen(name) + 1)
        list_add(names, name);
    list_sort(names);
    return 0;
}

static int read_value(int file, const char *name, char value[XATTR_SIZE_MAX])
{
    const DescriptorPath path = descriptor_path(file);
    const int size = or_errno(getxattr(path.text, name, value, XATTR_SIZE_MAX));
    if (size != -EACCES)
        return size;
    AUTO_TEMPORARY_MODE TemporaryMode temporary = temporary_mode_add(file, S_IRUSR);
    return or_errno(getxattr(path.text, name, value, XATTR_SIZE_MAX));
}

int attributes_read(int file, Buffer *out)
{
    AUTO_LIST StringList names = {0};
    const int result = list_names(file, &names);
    for (size_t i = 0; i < names.count; i++) {
        char value[XATTR_SIZE_MAX];
        const int size = read_value(file, names.items[i], value);
        if (size == -ENODATA)
            continue;
        if (size < 0)
            return size;
        buffer_printf(out, "%s%c%d%c", names.items[i], '\0', size, '\0');
        buffer_append(out, value, (size_t)size);
    }
    return result;
}

static int set_value(int file, const char *name, const char *value, size_t size)
{
    /* A security label that is right already may not be ours to set. */
    char present[XATTR_SIZE_MAX];
    if (read_value(file, name, present) == (int)size && memcmp(present, value, size) == 0)
        return 0;
    AUTO_TEMPORARY_MODE TemporaryMode temporary =
        after_prefix(name, "user.") ? temporary_mode_add(file, S_IWUSR) : NO_TEMPORARY_MODE;
    return or_errno(setxattr(descriptor_path(file).text, name, value, size, 0));
}

static int remove_value(int file, const char *name)
{
    AUTO_TEMPORARY_MODE TemporaryMode temporary =
        after_prefix(name, "user.") ? temporary_mode_add(file, S_IWUSR) : NO_TEMPORARY_MODE;
    const int result = or_errno(removexattr(descriptor_path(file).text, name));
    /* Where the system labels every file, it lets nobody take the label off. */
    return result == -ENODATA || after_prefix(name, "security.") ? 0 : result;
}

int attributes_write(int file, const Buffer *attributes)
{
    AUTO_LIST StringList present = {0};
    AUTO_LIST StringList wanted = {0};
    int result = list_names(file, &present);
    const char *name = buffer_text(attributes);
    for (const char *const end = name + attributes->length; result == 0 && name < end;) {
        const char *const digits = name + strlen(name) + 1;
        const char *const value = digits < end ? digits + strlen(digits) + 1 : NULL;
        const size_t size = value ? strtoul(digits, NULL, 10) : 0;
        if (!value || value > end || size > (size_t)(end - value))
            return -EBADMSG;
        result = set_value(file, name, value, size);
        list_add(&wanted, name);
        name = value + size;
    }
    for (size_t i = 0; i < present.count && result == 0; i++)
        if (!list_contains(&wanted, present.items[i]))
            result = remove_value(file, present.items[i]);
    return result;
}

#include "document.h"

#include "base/file.h"
#include "unit.h"

#include <jansson.h>
#include <string.h>
#include <sys/mman.h>

int file_holding(const char *text)
{
    const int fd = memfd_create("document", MFD_CLOEXEC);
    ck_assert_int_ge(fd, 0);
    ck_assert_int_eq(write_all(fd, text, strlen(text)), 0);
    return fd;
}

static json_t *parse_members(const char *members)
{
    AUTO_FREE char *text = format_text("{%s}", members);
    for (char *at = strchr(text, '`'); at; at = strchr(at, '`'))
        *at = '"';
    json_error_t fault;
    json_t *const object = json_loads(text, 0, &fault);
    ck_assert_msg(object, "%s", fault.text);
    return object;
}

char *inventory_with(const char *members)
{
    json_t *const inventory = parse_members(
        "`format`: `unscathed-inventory`, `version`: 1, `mode`: `audit`, `argv`: [`pytest`],"
        "`root`: `/home/me/app`, `home`: `/home/me`, `exit`: {`code`: 0}, `verdict`: `clean`,"
        "`commands`: [{`id`: 1, `parent`: null, `argv`: [`/usr/bin/python3`, `-m`, `pytest`]},"
        "             {`id`: 2, `parent`: 1, `argv`: [`/bin/sh`, `-c`, `echo x > f`]}],"
        "`effects`: [], `changes`: [], `sentinels`: [], `leftovers`: [], `gaps`: []");
    json_object_update_new(inventory, parse_members(members));
    char *const text = json_dumps(inventory, 0);
    json_decref(inventory);
    return allocated(text);
}

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "syscall/dns.h"
#include "syscall/endpoint.h"
#include "unit.h"

static void check_target(const void *address, size_t size, const char *expected)
{
    const Endpoint endpoint = endpoint_parse(address, size);
    char *const target = endpoint_target(&endpoint, "tcp");
    ck_assert_str_eq(target, expected);
    free(target);
}

static const struct {
    const char *address;
    const char *target;
} spellings[] = {
    {"192.0.2.7", "tcp:192.0.2.7:80"},         {"0.0.0.0", "tcp:127.0.0.1:80"},
    {"2001:db8:0::1", "tcp:[2001:db8::1]:80"}, {"::", "tcp:[::1]:80"},
    {"::ffff:192.0.2.7", "tcp:192.0.2.7:80"},  {"::ffff:0.0.0.0", "tcp:127.0.0.1:80"},
};

START_TEST(an_internet_address_has_one_spelling)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons(80)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons(80)};
    if (inet_pton(AF_INET6, spellings[_i].address, &v6.sin6_addr) == 1) {
        check_target(&v6, sizeof v6, spellings[_i].target);
        check_target(&v6, sizeof v6 - sizeof v6.sin6_scope_id, spellings[_i].target);
    } else {
        ck_assert_int_eq(inet_pton(AF_INET, spellings[_i].address, &v4.sin_addr), 1);
        check_target(&v4, sizeof v4, spellings[_i].target);
    }
}
END_TEST

START_TEST(a_unix_name_ends_where_the_kernel_ends_it)
{
    const size_t start = sizeof(sa_family_t);
    struct sockaddr_un address = {AF_UNIX, "/a/b\0junk"};
    check_target(&address, sizeof address, "unix:/a/b");
    check_target(&address, start + 2, "unix:/a");
    address = (struct sockaddr_un){AF_UNIX, "\0a\0bc"};
    check_target(&address, start + 4, "unix:@a@b");
    memset(address.sun_path, 'x', sizeof address.sun_path);
    ck_assert_uint_eq(strlen(endpoint_parse(&address, sizeof address).name),
                      sizeof address.sun_path);
}
END_TEST

START_TEST(a_malformed_address_is_no_endpoint)
{
    static const struct {
        sa_family_t family;
        size_t size;
    } malformed[] = {
        {AF_INET, 1}, {AF_INET, 15}, {AF_INET6, 23}, {AF_UNIX, 2}, {AF_UNIX, 111}, {AF_UNSPEC, 16},
    };
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        const struct sockaddr_storage address = {.ss_family = malformed[i].family};
        ck_assert_int_eq(endpoint_parse(&address, malformed[i].size).kind, ENDPOINT_NONE);
    }
    check_target(&(struct sockaddr_storage){.ss_family = AF_VSOCK}, 16, "socket:family-40");
}
END_TEST

#define QUERY_HEADER "\x12\x34\1\0\0\1\0\0\0\0\0\0"
#define NAME_IN(packet) dns_query_name((const uint8_t *)(packet), sizeof(packet) - 1)

START_TEST(a_query_gives_its_name_only_when_it_is_whole)
{
    static const char query[] = QUERY_HEADER "\2db\4test";
    for (size_t size = 1; size <= sizeof query; size++) {
        /* A copy of the exact size, so that the sanitizer sees a read beyond it. */
        uint8_t *const packet = malloc(size);
        memcpy(packet, query, size);
        char *const name = dns_query_name(packet, size);
        ck_assert_pstr_eq(name, size == sizeof query ? "db.test" : NULL);
        free(name);
        free(packet);
    }
    char *const root = NAME_IN(QUERY_HEADER "\0");
    ck_assert_str_eq(root, ".");
    free(root);
}
END_TEST

START_TEST(other_packets_give_no_name)
{
    ck_assert_ptr_null(NAME_IN("\x12\x34\x81\0\0\1\0\0\0\0\0\0\1x\0")); /* a response */
    ck_assert_ptr_null(NAME_IN("\x12\x34\1\0\0\0\0\0\0\0\0\0\1x\0"));   /* no question */
    ck_assert_ptr_null(NAME_IN(QUERY_HEADER "\xc0\x0c\0"));             /* a pointer to itself */
    ck_assert_ptr_null(NAME_IN(QUERY_HEADER "\2x\0\0"));
}
END_TEST

static Suite *endpoint_suite(void)
{
    Suite *const suite = suite_create("endpoint");
    TCase *const tcase = tcase_create("endpoint");
    tcase_add_loop_test(tcase, an_internet_address_has_one_spelling, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_test(tcase, a_unix_name_ends_where_the_kernel_ends_it);
    tcase_add_test(tcase, a_malformed_address_is_no_endpoint);
    tcase_add_test(tcase, a_query_gives_its_name_only_when_it_is_whole);
    tcase_add_test(tcase, other_packets_give_no_name);
    suite_add_tcase(suite, tcase);
    return suite;
}
REGISTER_SUITE(endpoint_suite)

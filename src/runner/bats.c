/*
 * bats runs each test as "bats-exec-test [OPTION]... FILE FUNCTION NUMBER...". The function is
 * "test_" and the description, with "_" for a blank and "-HEX" for other signs. That cannot be
 * undone, as "-2192" is both an arrow and "!92", so the description is looked up in the file.
 */

#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"

#include <ctype.h>
#include <sys/param.h>

#define BLANKS " \t"

static bool is_ascii_alphanumeric(char sign)
{
    return (unsigned char)sign < 0x80 && isalnum((unsigned char)sign);
}

/* Takes "-HEX" off the start of *code. */
static bool take_number(const char **code, uint32_t number)
{
    AUTO_FREE char *spelled = format_text("-%02x", number);
    const char *const rest = after_prefix(*code, spelled);
    *code = rest ? rest : *code;
    return rest != NULL;
}

/* The locale decides what is a letter, and whether a sign is a character or a byte. */
static bool is_encoded_as(const char *description, const char *code)
{
    for (const char *at = description; *at;) {
        uint32_t code_point = 0;
        const size_t length = utf8_decode(at, &code_point);
        const bool may_stay = is_ascii_alphanumeric(*at) || (unsigned char)*at >= 0x80;
        if (length > 1 && take_number(&code, code_point)) {
            at += length;
            continue;
        }
        if (*at == ' ' ? *code == '_' : may_stay && *code == *at)
            code++;
        else if (*at == '_' && after_prefix(code, "-2d5f")) /* its own "-" is encoded again */
            code += strlen("-2d5f");
        else if (!take_number(&code, (unsigned char)*at))
            return false;
        at++;
    }
    return *code == '\0';
}

/* Reads each "-XX" as a byte. */
static char *decode_bytes(const char *code)
{
    Buffer text = {0};
    for (const char *at = code; *at; at++) {
        if (*at == '-' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            buffer_append_byte(&text, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            at += 2;
        } else {
            buffer_append(&text, *at == '_' ? " " : at, 1);
        }
    }
    return buffer_take(&text);
}

static const char *skip_blanks_back(const char *start, const char *end)
{
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    return end;
}

static char *without_quotes(const char *start, const char *end)
{
    start += start < end && strchr("'\"", *start);
    end -= start < end && strchr("'\"", end[-1]);
    return copy_prefix(start, (size_t)(end - start));
}

/* "@test DESCRIPTION {" or "NAME() { # @test". As for bats, the last brace after a blank counts. */
static char *description_in(const char *line)
{
    const char *const start = line + strspn(line, BLANKS);
    const char *brace = NULL;
    for (const char *at = start; *at; at++)
        if (*at == '{' && at > start && strchr(BLANKS, at[-1]))
            brace = at;
    if (!brace || !strstr(start, "@test"))
        return NULL;
    const char *end = skip_blanks_back(start, brace);
    const char *const rest = after_prefix(start, "@test");
    if (rest)
        return without_quotes(MIN(rest + strspn(rest, BLANKS), end), end);
    while (end > start && strchr(BLANKS "()", end[-1]))
        end--;
    const char *name = end;
    while (name > start && !strchr(BLANKS "()", name[-1]))
        name--;
    return without_quotes(name, end);
}

static char *find_description(const Invocation *invocation, const char *file, const char *code)
{
    AUTO_FREE char *path = path_canonical(invocation->cwd ? invocation->cwd : "/", file, false);
    AUTO_FREE char *text = read_runners_file(invocation->view, path);
    AUTO_LIST StringList lines = {0};
    list_add_split(&lines, text ? text : "", "\r\n");
    AUTO_FREE char *as_bytes = decode_bytes(code);
    AUTO_FREE char *found = NULL;
    /* bats refuses two tests with one function. So if two fit, it has encoded bytes, and once. */
    for (size_t i = 0; i < lines.count && !same_optional(found, as_bytes); i++) {
        AUTO_FREE char *description = description_in(lines.items[i]);
        if (description && is_encoded_as(description, code))
            replace_text(&found, take_text(&description));
    }
    return take_text(&found);
}

static bool name_invocation(const Invocation *invocation, TestName *ret_test)
{
    char *const *const words = invocation->argv->items;
    const size_t script = invocation_find(invocation, "bats-exec-test", 3);
    if (script == NOT_AMONG_ARGUMENTS)
        return false;
    size_t function = invocation->argv->count - 1;
    while (function > script && words[function][strspn(words[function], "0123456789")] == '\0')
        function--;
    if (function < script + 2)
        return false;
    const char *const file = words[function - 1];
    const char *const code = after_prefix(words[function], "test_");
    char *const description = code ? find_description(invocation, file, code) : NULL;
    /* A test that bats_test_function adds has only its command, by which no filter finds it. */
    *ret_test = (TestName){.name = description ? description : copy_text(words[function]),
                           .named_by = NAMED_BY_ARGV,
                           .scope = description ? invocation_path(invocation, file) : NULL};
    return true;
}

static bool select_test(Rerun *rerun)
{
    if (!rerun->test->scope)
        return false;
    rerun_add_pattern(rerun, "--filter", rerun->test->name, NULL);
    rerun_add_path(rerun, rerun->test->scope);
    return true;
}

const Runner bats_runner = {
    .name = "bats",
    .name_invocation = name_invocation,
    .rerun = {.programs = "bats", .usual = "bats", .select = select_test},
};

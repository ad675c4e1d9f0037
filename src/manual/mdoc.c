/* The tables of commands and options, and the keys of a JSON Schema, as manual pages. */
#include "base/text.h"
#include "cli/commands.h"
#include "manual/parts.h"
#include "store/json_read.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>

enum {
    LINE_WIDTH = 56 /* leaves room for escapes in mandoc's 80 */
};

/* Prints one line just as it is. */
static void mdoc_literal(const char *line)
{
    if (line[0] == '.')
        fputs("\\&", stdout);
    for (const char *at = line; *at; at++) {
        static const char special[] = "\\-'~";
        static const char *const spelled[] = {"\\e", "\\-", "\\(aq", "\\(ti"};
        const char *const found = strchr(special, *at);
        if (found)
            fputs(spelled[found - special], stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

/* Prints it with a line for each sentence, as mdoc wants. */
static void mdoc_prose(const char *text)
{
    AUTO_LIST StringList words = {0};
    AUTO_BUFFER Buffer line = {0};
    list_add_split(&words, text, " \n");
    for (size_t i = 0; i < words.count; i++) {
        buffer_printf(&line, "%s%s", line.length > 0 ? " " : "", words.items[i]);
        if (i + 1 == words.count || ends_with(words.items[i], ".") ||
            line.length + strlen(words.items[i + 1]) > LINE_WIDTH) {
            mdoc_literal(buffer_text(&line));
            buffer_truncate(&line, 0);
        }
    }
}

/* The same for a phrase of --help, which has no capital and no full stop. */
static void mdoc_phrase(const char *phrase)
{
    AUTO_FREE char *sentence = format_text("%c%s.", toupper((unsigned char)*phrase), phrase + 1);
    mdoc_prose(sentence);
}

/* Prints paragraphs of prose, between which indented lines keep their layout. */
static void mdoc_paragraphs(const char *text)
{
    AUTO_BUFFER Buffer prose = {0};
    bool is_in_display = false;
    for (const char *at = text; *at; at += strcspn(at, "\n") + 1) {
        AUTO_FREE char *line = copy_prefix(at, strcspn(at, "\n"));
        const bool is_indented = line[0] == ' ';
        if (is_indented || !*line) {
            mdoc_prose(buffer_text(&prose));
            buffer_truncate(&prose, 0);
        }
        if (is_indented != is_in_display)
            puts(is_indented ? ".Bd -literal" : ".Ed");
        is_in_display = is_indented;
        if (is_indented)
            mdoc_literal(line);
        else if (!*line)
            puts(".Pp");
        else
            buffer_printf(&prose, "%s\n", line);
    }
    mdoc_prose(buffer_text(&prose));
    if (is_in_display)
        puts(".Ed");
}

void print_mdoc_synopsis(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        printf(".Nm\n.Cm %s\n.Op Ar options\n", subcommands[i].name);
        mdoc_prose(subcommands[i].operands);
    }
}

void print_mdoc_commands(void)
{
    for (size_t i = 0; i < subcommand_count; i++) {
        const Subcommand *const command = &subcommands[i];
        printf(".Ss %s\n", command->name);
        mdoc_phrase(command->summary);
        puts(".Pp");
        mdoc_paragraphs(command->details);
        mdoc_paragraphs(command->examples);
    }
}

static void print_commands_that_take(const Option *option)
{
    if (option->group & GROUP_COMMON)
        return;
    AUTO_LIST StringList names = {0};
    for (size_t i = 0; i < subcommand_count; i++)
        if (subcommand_takes(&subcommands[i], (OptionId)(option - options)))
            list_add(&names, subcommands[i].name);
    puts("For");
    for (size_t i = 0; i < names.count; i++)
        printf(".Cm %s %c\n", names.items[i], i + 1 < names.count ? ',' : '.');
}

static void finish_item(const Option *option)
{
    if (option->value_name)
        printf(" Ar %s", option->value_name);
    putchar('\n');
    mdoc_phrase(option->help);
}

void print_mdoc_options(void)
{
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        fputs(".It", stdout);
        if (option->letter)
            printf(" Fl %c ,", option->letter);
        printf(" Fl \\-%s", option->name);
        finish_item(option);
        print_commands_that_take(option);
    }
}

void print_mdoc_settings(void)
{
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        if (option->settable == SET_BY_FLAG_ONLY)
            continue;
        printf(".It Ic %s", option->name);
        finish_item(option);
        if (option->settable == SET_OUTSIDE_CHECKOUT)
            puts("Only a file outside the root can set it.");
    }
}

static bool is_required(const json_t *object, const char *key)
{
    AUTO_LIST StringList required = {0};
    member_list(object, "required", &required);
    return list_contains(&required, key);
}

static void print_values(const json_t *schema, const json_t *property)
{
    const char *const reference = member_text(property, "$ref");
    if (reference)
        property = json_object_get(json_object_get(schema, "$defs"), strrchr(reference, '/') + 1);
    const json_t *const values = json_object_get(property, "enum");
    const json_t *const only = json_object_get(property, "const");
    if (only) {
        AUTO_FREE char *text = json_dumps(only, JSON_ENCODE_ANY);
        printf("Always %s.\n", text);
    }
    if (values)
        puts("One of");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *const value = json_string_value(json_array_get(values, i));
        printf(".Li %s %c\n", value ? value : "null", i + 1 < json_array_size(values) ? ',' : '.');
    }
}

static bool print_object(const json_t *schema, const char *title, const json_t *object)
{
    json_t *const properties = json_object_get(object, "properties");
    if (!properties)
        return true;
    printf(".Ss %s\n.Bl -tag -width Ds\n", title);
    const char *key = NULL;
    json_t *property = NULL;
    json_object_foreach(properties, key, property)
    {
        const char *const description = member_text(property, "description");
        if (ends_with(key, "_base64"))
            continue;
        if (!description) {
            warnx("'%s' in %s has no description", key, title);
            return false;
        }
        printf(".It Sy %s%s\n", key, is_required(object, key) ? "" : " Pq optional");
        mdoc_prose(description);
        print_values(schema, property);
    }
    puts(".El");
    return true;
}

bool print_mdoc_schema(const char *path)
{
    json_t *const schema = json_load_file(path, 0, NULL);
    bool is_complete = schema && print_object(schema, "Top level", schema);
    const char *name = NULL;
    json_t *object = NULL;
    json_object_foreach(json_object_get(schema, "$defs"), name, object)
    {
        is_complete = is_complete && print_object(schema, name, object);
    }
    json_decref(schema);
    return is_complete;
}

/* The keys of a JSON Schema, for a manual page. */
#include "base/text.h"
#include "manual/mdoc.h"
#include "manual/parts.h"
#include "store/json_read.h"

#include <err.h>
#include <stdio.h>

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

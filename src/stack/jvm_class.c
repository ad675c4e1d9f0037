#include "stack/jvm_class.h"

#include "base/text.h"

enum {
    MOST_METHODS = 65535,
    DEEPEST_ANNOTATION = 8,
};

static char *symbol_text(const Jvm *jvm, uint64_t symbol)
{
    return reader_text(jvm->reader, symbol + jvm_fact(jvm, JVM_SYMBOL_TEXT),
                       jvm_u16(jvm, symbol, JVM_SYMBOL_LENGTH));
}

char *jvm_pool_text(const Jvm *jvm, uint64_t pool, uint32_t index)
{
    return symbol_text(jvm, jvm_u64(jvm, pool + index * sizeof pool, JVM_POOL_SIZE));
}

static char *with_dots(char *name)
{
    for (char *slash = name; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

char *jvm_class_name(const Jvm *jvm, uint64_t class)
{
    return with_dots(symbol_text(jvm, jvm_u64(jvm, class, JVM_CLASS_NAME)));
}

char *jvm_class_file(const Jvm *jvm, uint64_t class)
{
    const uint64_t pool = jvm_u64(jvm, class, JVM_CLASS_POOL);
    const uint16_t index = jvm->layout->has[JVM_POOL_SOURCE_FILE]
                               ? jvm_u16(jvm, pool, JVM_POOL_SOURCE_FILE)
                               : jvm_u16(jvm, class, JVM_CLASS_SOURCE_FILE);
    AUTO_FREE char *file = index ? jvm_pool_text(jvm, pool, index) : NULL;
    AUTO_FREE char *name = symbol_text(jvm, jvm_u64(jvm, class, JVM_CLASS_NAME));
    if (!file || !name)
        return NULL;
    const char *const slash = strrchr(name, '/');
    return format_text("%.*s%s", slash ? (int)(slash + 1 - name) : 0, name, file);
}

bool jvm_class_is_leaf(const Jvm *jvm, uint64_t class)
{
    enum {
        ABSTRACT = 0x400 /* an interface is too */
    };
    return !(jvm_u16(jvm, class, JVM_CLASS_ACCESS) & ABSTRACT) &&
           !jvm_u64(jvm, class, JVM_CLASS_SUBCLASS) && !jvm->reader->has_failed;
}

static char *body_text(const Jvm *jvm, uint64_t method, JvmFact member)
{
    const uint64_t body = jvm_u64(jvm, method, JVM_METHOD_BODY);
    return jvm_pool_text(jvm, jvm_u64(jvm, body, JVM_BODY_POOL), jvm_u16(jvm, body, member));
}

/* Annotations are kept as the class file has them. */
typedef struct {
    MemoryReader *reader;
    uint64_t next, end;
} Annotations;

static uint16_t take_u16(Annotations *annotations)
{
    annotations->next += sizeof(uint16_t);
    return annotations->next > annotations->end
               ? 0
               : __builtin_bswap16(reader_u16(annotations->reader, annotations->next - 2));
}

/* Skips a count, and that many values. An annotation's values have names, and an array's do not. */
static void skip_values(Annotations *annotations)
{
    struct {
        unsigned left;
        bool has_names;
    } levels[DEEPEST_ANNOTATION] = {{take_u16(annotations), true}};
    for (size_t depth = 1; depth > 0 && annotations->next < annotations->end;) {
        if (levels[depth - 1].left-- == 0) {
            depth--;
            continue;
        }
        annotations->next += levels[depth - 1].has_names ? 2 : 0;
        const uint8_t tag = reader_u8(annotations->reader, annotations->next++);
        annotations->next += tag == 'e' || tag == '@' ? 2 : 0;
        const uint16_t count = take_u16(annotations);
        if (tag != '@' && tag != '[')
            continue;
        if (depth == DEEPEST_ANNOTATION) {
            annotations->next = annotations->end;
            return;
        }
        levels[depth].left = count;
        levels[depth++].has_names = tag == '@';
    }
}

static bool has_annotation(const Jvm *jvm, uint64_t method, const char *wanted)
{
    const uint64_t body = jvm_u64(jvm, method, JVM_METHOD_BODY);
    if (!(jvm_u16(jvm, body, JVM_BODY_FLAGS) & jvm_fact(jvm, JVM_HAS_ANNOTATIONS)))
        return false;
    const uint64_t last_word = body + (jvm_u32(jvm, body, JVM_BODY_WORDS) - 1) * sizeof body;
    const uint64_t array = reader_u64(jvm->reader, last_word);
    const uint64_t start = array + JVM_ARRAY_OF_NUMBERS;
    Annotations annotations = {jvm->reader, start, start + reader_u16(jvm->reader, array)};
    for (unsigned left = take_u16(&annotations); left > 0; left--) {
        const uint16_t index = take_u16(&annotations);
        AUTO_FREE char *type =
            index ? jvm_pool_text(jvm, jvm_u64(jvm, body, JVM_BODY_POOL), index) : NULL;
        if (!type || is_one_of(type, wanted))
            return type != NULL;
        skip_values(&annotations);
    }
    return false;
}

uint64_t jvm_class_annotated_method(const Jvm *jvm, uint64_t class, const char *name,
                                    const char *annotations)
{
    const uint64_t methods = jvm_u64(jvm, class, JVM_CLASS_METHODS);
    const uint32_t count = reader_u32(jvm->reader, methods);
    uint64_t found = 0;
    for (size_t i = 0; i < count && i < MOST_METHODS && !jvm->reader->has_failed; i++) {
        const uint64_t method =
            reader_u64(jvm->reader, methods + JVM_ARRAY_OF_POINTERS + i * sizeof method);
        if (!has_annotation(jvm, method, annotations))
            continue;
        AUTO_FREE char *seen = body_text(jvm, method, JVM_BODY_NAME);
        if (!same_optional(seen, name))
            continue;
        if (found)
            return 0;
        found = method;
    }
    return found;
}

uint64_t jvm_method_class(const Jvm *jvm, uint64_t method)
{
    const uint64_t body = jvm_u64(jvm, method, JVM_METHOD_BODY);
    return jvm_u64(jvm, jvm_u64(jvm, body, JVM_BODY_POOL), JVM_POOL_CLASS);
}

char *jvm_method_full_name(const Jvm *jvm, uint64_t method)
{
    AUTO_FREE char *class = jvm_class_name(jvm, jvm_method_class(jvm, method));
    AUTO_FREE char *name = body_text(jvm, method, JVM_BODY_NAME);
    return class && name ? format_text("%s.%s", class, name) : NULL;
}

char *jvm_method_cached_name(const Jvm *jvm, uint64_t method, bool (*is_lasting)(const char *name))
{
    const char *const known = map_get(&jvm->layout->methods, NUMBER_KEY(method));
    char *const name = known ? copy_text(known) : jvm_method_full_name(jvm, method);
    if (!known && name && is_lasting(name))
        map_put(&jvm->layout->methods, NUMBER_KEY(method), copy_text(name));
    return name;
}

char *jvm_method_parameters(const Jvm *jvm, uint64_t method)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    AUTO_FREE char *signature = with_dots(body_text(jvm, method, JVM_BODY_SIGNATURE));
    if (!signature || *signature != '(')
        return NULL;
    AUTO_BUFFER Buffer types = {0};
    for (const char *type = signature + 1; *type != ')';) {
        const char *const element = type + strspn(type, "[");
        const char *const last = *element == 'L' ? strchr(element, ';') : element;
        const char *const letter = strchr(letters, *element);
        if (!last || !*last || (*element != 'L' && !letter))
            return NULL;
        buffer_append_text(&types, types.length > 0 ? ", " : "");
        if (element > type)
            buffer_append(&types, type, (size_t)(last + 1 - type));
        else if (letter)
            buffer_append_text(&types, primitives[letter - letters]);
        else
            buffer_append(&types, type + 1, (size_t)(last - type - 1));
        type = last + 1;
    }
    return buffer_take(&types);
}

uint64_t jvm_method_code(const Jvm *jvm, uint64_t method)
{
    return jvm_u64(jvm, method, JVM_METHOD_BODY) + jvm_fact(jvm, JVM_BODY_SIZE);
}

static int64_t take_signed(const Jvm *jvm, uint64_t *position)
{
    const uint32_t number = jvm_take_number(jvm, position);
    return number & 1 ? -(int64_t)(number >> 1) - 1 : number >> 1;
}

/* The table follows the code. Each entry steps in the code and in the lines, in any direction. */
unsigned jvm_method_line(const Jvm *jvm, uint64_t method, uint64_t offset)
{
    enum {
        LONG_STEPS = 0xff,
        MOST_STEPS = 65535
    };
    const uint64_t body = jvm_u64(jvm, method, JVM_METHOD_BODY);
    const uint16_t code_size = jvm_u16(jvm, body, JVM_BODY_CODE_SIZE);
    if (offset >= code_size || !(jvm_u16(jvm, body, JVM_BODY_FLAGS) & jvm_fact(jvm, JVM_HAS_LINES)))
        return 0;
    uint64_t position = jvm_method_code(jvm, method) + code_size;
    int64_t start = 0;
    int64_t line = 0;
    int64_t best_start = 0;
    int64_t best_line = 0;
    for (size_t i = 0; i < MOST_STEPS; i++) {
        const uint8_t steps = reader_u8(jvm->reader, position++);
        if (steps == 0)
            break;
        start += steps == LONG_STEPS ? take_signed(jvm, &position) : steps >> 3;
        line += steps == LONG_STEPS ? take_signed(jvm, &position) : steps & 7;
        if (start >= best_start && start <= (int64_t)offset) {
            best_start = start;
            best_line = line;
        }
        if (start == (int64_t)offset)
            break;
    }
    return best_line > 0 ? (unsigned)best_line : 0;
}

#include "survey/guard_languages.h"

#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"

#include <src/survey/rules/c.yml.inc>
#include <src/survey/rules/common.yml.inc>
#include <src/survey/rules/cpp.yml.inc>
#include <src/survey/rules/go.yml.inc>
#include <src/survey/rules/java.yml.inc>
#include <src/survey/rules/javascript.yml.inc>
#include <src/survey/rules/php.yml.inc>
#include <src/survey/rules/python.yml.inc>
#include <src/survey/rules/ruby.yml.inc>
#include <src/survey/rules/rust.yml.inc>
#include <src/survey/rules/shell.yml.inc>

static const GuardLanguage languages[] = {
    {"Python", "py", "python* pypy*", python_yml, &python_syntax},
    {"JavaScript", "js mjs cjs jsx", "node nodejs", javascript_yml, &javascript_syntax},
    {"TypeScript", "ts mts cts", "", javascript_yml, &typescript_syntax},
    {"Tsx", "tsx", "", javascript_yml, &typescript_syntax},
    {"Go", "go", "", go_yml, &go_syntax},
    {"Rust", "rs", "", rust_yml, &rust_syntax},
    {"C", "c", "", c_yml, &c_syntax},
    /* A header may be either, and this grammar reads nearly all of C. */
    {"Cpp", "cpp cc cxx c++ h hh hpp hxx", "", cpp_yml, &c_syntax},
    {"Ruby", "rb rake", "ruby*", ruby_yml, &ruby_syntax},
    {"Java", "java", "", java_yml, &java_syntax},
    {"Php", "php", "php*", php_yml, &php_syntax},
    {"Bash", "sh bash ksh", "sh bash dash ash ksh mksh", shell_yml, &shell_syntax},
};

/* Unlike the kernel, this looks behind env, and does not ask whether the file may be run. */
static char *interpreter_of(const char *path)
{
    enum {
        LONGEST_LINE = 256
    };
    AUTO_BUFFER Buffer start = {0};
    const int result = read_file_at(AT_FDCWD, path, LONGEST_LINE, &start);
    const char *const rest = after_prefix(buffer_text(&start), "#!");
    if (!rest || (result < 0 && result != -EFBIG))
        return NULL;
    AUTO_FREE char *line = copy_prefix(rest, strcspn(rest, "\r\n"));
    AUTO_LIST StringList words = {0};
    list_add_split(&words, line, " \t");
    for (size_t i = 0; i < words.count; i++)
        if (!matches_one_of(path_base(words.items[i]), "env busybox -* *=*"))
            return copy_text(path_base(words.items[i]));
    return NULL;
}

const GuardLanguage *guard_language_of(const char *path)
{
    const char *const dot = strrchr(path_base(path), '.');
    for (size_t i = 0; dot && i < COUNT_OF(languages); i++)
        if (is_one_of(dot + 1, languages[i].extensions))
            return &languages[i];
    AUTO_FREE char *interpreter = interpreter_of(path);
    for (size_t i = 0; interpreter && i < COUNT_OF(languages); i++)
        if (matches_one_of(interpreter, languages[i].interpreters))
            return &languages[i];
    return NULL;
}

char *guard_language_rule(const GuardLanguage *language)
{
    Buffer out = {0};
    buffer_printf(&out, "id: %s\nlanguage: %s\n%s", language->grammar, language->grammar,
                  common_yml);
    AUTO_LIST StringList lines = {0};
    list_add_split(&lines, language->rules, "\n");
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(&out, "  %s\n", lines.items[i]);
    return buffer_take(&out);
}

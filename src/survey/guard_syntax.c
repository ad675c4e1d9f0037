#include "survey/guard_syntax.h"

#include "base/text.h"

#define LIKE_C         \
    "((", ")", ")",    \
    {                  \
        " || ", " && " \
    }

static const char *word_for(bool value)
{
    return value ? "true" : "false";
}

/* Ends a boolean expression. Compilers see that the value is fixed, and keep what they inferred. */
static const char *then(bool value)
{
    return value ? "|| true" : "&& false";
}

static void insert(Buffer *text, size_t at, const char *addition)
{
    AUTO_FREE char *rest = copy_text(text->data + at);
    buffer_truncate(text, at);
    buffer_append_text(text, addition);
    buffer_append_text(text, rest);
}

static size_t after_byte_order_mark(const Buffer *text)
{
    return after_prefix(text->data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* An expression cannot catch, and exec's own namespace keeps clear of class bodies. */
static char *python_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text("(__import__('builtins').exec(\"try: import posix; posix.rmdir('%s')\\n"
                       "except Exception: pass\", {}) or %s)",
                       path, value ? "True" : "False");
}

const GuardSyntax python_syntax = {
    "((", ")", ")", {" or ", " and "}, {"False", "True"}, .call = python_call};

/* Of the binding's two ways to open, only this one takes the same arguments in every version. */
static char *node_call(const char *type, const char *path, bool value)
{
    return format_text(
        "(((p, f) => { try { p.getBuiltinModule ? p.getBuiltinModule('fs').openSync(f, 1) : "
        "p.binding('fs').openFileHandle(f, 1, 0, void 0, {}); } catch (_) {} return false; })"
        "((globalThis%s).process, '%s') %s)",
        type, path, then(value));
}

static char *javascript_call(const Guard *guard __attribute__((unused)), const char *path,
                             bool value)
{
    return node_call("", path, value);
}

const GuardSyntax javascript_syntax = {LIKE_C, {"false", "true"}, .call = javascript_call};

static char *typescript_call(const Guard *guard __attribute__((unused)), const char *path,
                             bool value)
{
    return node_call(" as any", path, value);
}

/*
 * The code after `if (!x) return` compiles only while the condition narrows the type of x. The
 * checker takes `a &&= (C)` for C, though C never runs if `a` is false. So a copy of the condition
 * goes behind something of type `any` that has the forced value, and is never assigned to.
 */
static char *typescript_adapt_forced(const Guard *guard, const char *forced)
{
    AUTO_FREE char *copy =
        copy_prefix(guard->source->text + guard->start, guard->end - guard->start);
    /* The copy must fit on one line, which a comment or a function's body may not. */
    if (strchr(copy, '\n') && (strstr(copy, "//") || strstr(copy, "{\n") || strstr(copy, "{\r")))
        return copy_text(forced);
    for (char *at = copy; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    return format_text(
        "(void %s, %s (%s))", forced,
        guard->trips_if ? "isNaN.prototype &&=" : "isNaN.constructor.prototype ||=", copy);
}

const GuardSyntax typescript_syntax = {
    LIKE_C, {"false", "true"}, .call = typescript_call, .adapt_forced = typescript_adapt_forced};

static char *go_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text("(unscathed_syscall.Rmdir(\"%s\") == nil %s)", path, then(value));
}

static const char *skip_go_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *const end = after_prefix(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (after_prefix(at, "//"))
            at += strcspn(at, "\n");
        else
            return at;
    }
}

/* The import shares the line of the package clause. */
static void go_declare_call(Buffer *text)
{
    const char *at =
        after_prefix(skip_go_comments(text->data + after_byte_order_mark(text)), "package");
    if (!at)
        return;
    at = skip_go_comments(at);
    at += strcspn(at, " \t\r\n;/");
    insert(text, (size_t)(at - text->data), "; import unscathed_syscall \"syscall\"");
}

const GuardSyntax go_syntax = {
    LIKE_C, {"false", "true"}, .call = go_call, .declare_call = go_declare_call};

/* It includes nothing, since feature macros may follow. Without libc, errno and mocks are safe. */
static const char c_declarations[] =
    "#if !defined UNSCATHED_TRIP && !defined __ASSEMBLER__\n"
    "extern __inline__ __attribute__((__gnu_inline__, __always_inline__))\n"
    "int unscathed_trip(const char *unscathed_path) {\n"
    "#if defined __x86_64__\n"
    "long unscathed_result = 84;\n"
    "__asm__ __volatile__(\"syscall\" : \"+a\"(unscathed_result) : \"D\"(unscathed_path) : "
    "\"rcx\", \"r11\", \"memory\");\n"
    "#elif defined __i386__\n"
    "long unscathed_result = 40;\n"
    "__asm__ __volatile__(\"int $0x80\" : \"+a\"(unscathed_result) : \"b\"(unscathed_path) : "
    "\"memory\");\n"
    "#elif defined __aarch64__\n"
    "__asm__ __volatile__(\"mov x1, %0; mov x0, -100; mov x2, 0; mov x8, 35; svc 0\" : : "
    "\"r\"(unscathed_path) : \"x0\", \"x1\", \"x2\", \"x8\", \"memory\");\n"
    "#endif\n"
    "return !unscathed_path; }\n"
    "#if defined __cplusplus && __cplusplus >= 201103L\n"
    "constexpr bool unscathed_is_compiling() { return __builtin_is_constant_evaluated(); }\n"
    "#define UNSCATHED_TRIP(path) (unscathed_is_compiling() || unscathed_trip(path))\n"
    "#else\n"
    "#define UNSCATHED_TRIP(path) unscathed_trip(path)\n"
    "#endif\n"
    "#endif\n"
    "#line 1\n";

static char *c_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text("(UNSCATHED_TRIP(\"%s\") %s)", path, value ? "|| !0" : "&& !1");
}

static void c_declare_call(Buffer *text)
{
    insert(text, after_byte_order_mark(text), c_declarations);
}

/* These are bool in C++, where clang warns of `n && 0`, and need no header in C. */
const GuardSyntax c_syntax = {LIKE_C, {"!1", "!0"}, .call = c_call, .declare_call = c_declare_call};

static bool has_outside_comments(const char *text, const char *word)
{
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        const char *const newline = memrchr(text, '\n', (size_t)(at - text));
        const char *const line = newline ? newline : text;
        if (!memmem(line, (size_t)(at - line), "//", 2))
            return true;
    }
    return false;
}

/* Only unsafe code can keep errno, but a crate may forbid it. So it goes where errno can matter. */
static char *rust_call(const Guard *guard, const char *path, bool value)
{
    const char *const text = guard->source->text;
    if (!has_outside_comments(text, "unsafe {") && !has_outside_comments(text, "last_os_error"))
        return format_text("({ extern crate std as unscathed_std; "
                           "unscathed_std::fs::remove_dir(\"%s\").is_ok() } %s)",
                           path, then(value));
    return format_text(
        "({ extern crate core as unscathed_core; #[allow(unsafe_code, unused_unsafe)] unsafe { "
        "let unscathed_path = b\"%s\\0\".as_ptr(); "
        "#[cfg(target_arch = \"x86_64\")] unscathed_core::arch::asm!(\"syscall\", inout(\"rax\") "
        "84usize => _, "
        "in(\"rdi\") unscathed_path, out(\"rcx\") _, out(\"r11\") _); "
        "#[cfg(target_arch = \"aarch64\")] unscathed_core::arch::asm!(\"svc 0\", in(\"x8\") "
        "35usize, "
        "inout(\"x0\") -100isize => _, in(\"x1\") unscathed_path, in(\"x2\") 0usize); "
        "unscathed_path.is_null() } } %s)",
        path, then(value));
}

/* Parentheses around the whole would draw a warning. */
const GuardSyntax rust_syntax = {
    "(", ")", "", {" || ", " && "}, {"false", "true"}, .call = rust_call};

static char *ruby_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text("((::IO.sysopen('%s', 1) rescue nil); %s)", path, word_for(value));
}

const GuardSyntax ruby_syntax = {LIKE_C, {"false", "true"}, .call = ruby_call};

static char *java_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text("(new java.io.File(\"%s\").mkdir() %s)", path, then(value));
}

const GuardSyntax java_syntax = {LIKE_C, {"false", "true"}, .call = java_call};

/* With a mere @, the program's error handler and error_get_last would see the failure. */
static char *php_call(const Guard *guard __attribute__((unused)), const char *path, bool value)
{
    return format_text(
        "(static function () { \\set_error_handler(static function () { return true; }); "
        "\\rmdir('%s'); \\restore_error_handler(); return %s; })()",
        path, word_for(value));
}

const GuardSyntax php_syntax = {LIKE_C, {"false", "true"}, .call = php_call};

/* eval expands $? first. A failed redirection would end the shell for `:`, but not for `true`. */
static char *shell_call(const Guard *guard, const char *path, bool value)
{
    const bool keeps_failure = !value && !guard->trips_if;
    return format_text("eval \"true 2>/dev/null >%s || %s\"", path,
                       keeps_failure ? "(exit $?)" : word_for(value));
}

const GuardSyntax shell_syntax = {
    "{ ", "", "; }", {" || ", " && "}, {"false", "true"}, .call = shell_call};

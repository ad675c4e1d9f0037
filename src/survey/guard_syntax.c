#include "survey/guard_syntax.h"

#include "base/text.h"

#define LIKE_C         \
    "((", ")", ")",    \
    {                  \
        " || ", " && " \
    }

/* These end an X. Compilers see that its value is fixed, and keep what they inferred. */
#define THEN_FALSE " && false)"
#define THEN_TRUE " || true)"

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
const GuardSyntax python_syntax = {
    "((",
    ")",
    ")",
    {" or ", " and "},
    {"False", "True"},
    .call = {"(__import__('builtins').exec(\"try: import posix; posix.rmdir('",
             "')\\nexcept Exception: pass\", {}) or ",
             {"False)", "True)"}}};

/* Of the binding's two ways to open, only this one takes the same arguments in every version. */
#define NODE_CALL(cast)                                                                    \
    "(((p, f) => { try { p.getBuiltinModule ? p.getBuiltinModule('fs').openSync(f, 1) : "  \
    "p.binding('fs').openFileHandle(f, 1, 0, void 0, {}); } catch (_) {} return false; })" \
    "((globalThis" cast ").process, '"

const GuardSyntax javascript_syntax = {
    LIKE_C, {"false", "true"}, .call = {NODE_CALL(""), "')", {THEN_FALSE, THEN_TRUE}}};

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
    LIKE_C,
    {"false", "true"},
    .call = {NODE_CALL(" as any"), "')", {THEN_FALSE, THEN_TRUE}},
    .adapt_forced = typescript_adapt_forced};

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
    LIKE_C,
    {"false", "true"},
    .call = {"(unscathed_syscall.Rmdir(\"", "\") == nil", {THEN_FALSE, THEN_TRUE}},
    .declare_call = go_declare_call};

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

static void c_declare_call(Buffer *text)
{
    insert(text, after_byte_order_mark(text), c_declarations);
}

/* These are bool in C++, where clang warns of `n && 0`, and need no header in C. */
const GuardSyntax c_syntax = {LIKE_C,
                              {"!1", "!0"},
                              .call = {"(UNSCATHED_TRIP(\"", "\")", {" && !1)", " || !0)"}},
                              .declare_call = c_declare_call};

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
                           "unscathed_std::fs::remove_dir(\"%s\").is_ok() }%s",
                           path, value ? THEN_TRUE : THEN_FALSE);
    return format_text(
        "({ extern crate core as unscathed_core; #[allow(unsafe_code, unused_unsafe)] unsafe { "
        "let unscathed_path = b\"%s\\0\".as_ptr(); "
        "#[cfg(target_arch = \"x86_64\")] unscathed_core::arch::asm!(\"syscall\", inout(\"rax\") "
        "84usize => _, "
        "in(\"rdi\") unscathed_path, out(\"rcx\") _, out(\"r11\") _); "
        "#[cfg(target_arch = \"aarch64\")] unscathed_core::arch::asm!(\"svc 0\", in(\"x8\") "
        "35usize, "
        "inout(\"x0\") -100isize => _, in(\"x1\") unscathed_path, in(\"x2\") 0usize); "
        "unscathed_path.is_null() } }%s",
        path, value ? THEN_TRUE : THEN_FALSE);
}

/* Parentheses around the whole would draw a warning. */
const GuardSyntax rust_syntax = {
    "(", ")", "", {" || ", " && "}, {"false", "true"}, .make_call = rust_call};

const GuardSyntax ruby_syntax = {
    LIKE_C,
    {"false", "true"},
    .call = {"((::IO.sysopen('", "', 1) rescue nil); ", {"false)", "true)"}}};

const GuardSyntax java_syntax = {
    LIKE_C,
    {"false", "true"},
    .call = {"(new java.io.File(\"", "\").mkdir()", {THEN_FALSE, THEN_TRUE}}};

/* With a mere @, the program's error handler and error_get_last would see the failure. */
const GuardSyntax php_syntax = {
    LIKE_C,
    {"false", "true"},
    .call = {"(static function () { \\set_error_handler(static function () { return true; }); "
             "\\rmdir('",
             "'); \\restore_error_handler(); return ",
             {"false; })()", "true; })()"}}};

/* eval expands $? first. A failed redirection would end the shell for `:`, but not for `true`. */
static char *shell_call(const Guard *guard, const char *path, bool value)
{
    const bool keeps_failure = !value && !guard->trips_if;
    return format_text("eval \"true 2>/dev/null >%s || %s\"", path,
                       keeps_failure ? "(exit $?)" : shell_syntax.literal[value]);
}

const GuardSyntax shell_syntax = {
    "{ ", "", "; }", {" || ", " && "}, {"false", "true"}, .make_call = shell_call};

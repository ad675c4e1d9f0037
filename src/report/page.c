#include "report/page.h"

#include "base/printable.h"
#include "base/text.h"

#include <signal.h>
#include <stdarg.h>

enum {
    LABEL_WIDTH = 9
};

void page_append(Page *page, Style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_STRONG] = "1",     [STYLE_FAINT] = "2",  [STYLE_GOOD] = "1;32",
        [STYLE_WARNING] = "1;33", [STYLE_BAD] = "1;31",
    };
    if (page->options->has_color)
        buffer_printf(&page->line, "\033[%sm%s\033[0m", codes[style], text);
    else
        buffer_append_text(&page->line, text);
}

void page_heading(Page *page, Style style, const char *text)
{
    buffer_append_text(&page->line, "unscathed: ");
    page_append(page, style, text);
}

void page_detail(Page *page, const char *label, const char *text)
{
    buffer_append_text(&page->line, "    ");
    page_append(page, STYLE_FAINT, label);
    page_line(page, "%*s%s", LABEL_WIDTH - (int)strlen(label), "", text);
}

void page_raw_detail(Page *page, const char *label, const char *raw)
{
    AUTO_FREE char *text = printable_copy(raw);
    if (text)
        page_detail(page, label, text);
}

void page_rest_detail(Page *page, size_t count, const char *noun)
{
    if (count == 0)
        return;
    AUTO_FREE char *text = noun ? format_text("%zu more %s%s", count, noun, plural(count))
                                : format_text("%zu more", count);
    page_detail(page, "and", text);
}

void page_command_detail(Page *page, CommandId command)
{
    AUTO_BUFFER Buffer text = {0};
    if (command_tree_describe(&page->command_tree, command, &text))
        page_detail(page, "by", buffer_text(&text));
}

void page_end_line(Page *page)
{
    buffer_append_byte(&page->line, '\n');
    fputs(buffer_text(&page->line), page->out);
    buffer_truncate(&page->line, 0);
}

void page_line(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal("out of memory");
    va_end(arguments);
    buffer_append_text(&page->line, text);
    page_end_line(page);
}

void append_signal_name(Buffer *out, int64_t signal)
{
    const char *const name = signal > 0 && signal < NSIG ? sigabbrev_np((int)signal) : NULL;
    if (name)
        buffer_printf(out, "SIG%s", name);
    else
        buffer_printf(out, "signal %lld", (long long)signal);
}

void page_free(Page *page)
{
    run_directories_free(&page->directories);
    command_tree_free(&page->command_tree);
    buffer_free(&page->line);
}

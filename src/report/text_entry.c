#include "report/text_entry.h"

#include "base/pathname.h"
#include "base/text.h"
#include "report/own_frames.h"
#include "report/rerun.h"

enum {
    MOST_SHOWN_ACCEPTS = 20
};

static void append_contents(Buffer *out, const Finding *finding)
{
    if (finding->files > 0)
        buffer_printf(out, "%zu file%s", finding->files, plural(finding->files));
    if (finding->directories > 0)
        buffer_printf(out, "%s%zu director%s", finding->files > 0 ? " and " : "",
                      finding->directories, finding->directories == 1 ? "y" : "ies");
}

static void append_what_happened(Buffer *out, const Page *page, const Finding *finding)
{
    const EffectRecord *const worst = finding->culprits;
    if (finding->is_only_container) {
        append_contents(out, finding);
        buffer_append_text(out, " in it ");
        describe_like_effects(out, worst);
    } else if (finding_weight(finding) > 1) {
        describe_effect(out, worst, &finding->details);
        buffer_append_text(out, ", with ");
        append_contents(out, finding);
        buffer_append_text(out, " in it");
    } else {
        describe_effect(out, worst, &finding->details);
        if (finding->was_removed && record_adds_name(worst))
            buffer_append_text(out, " and removed again");
        if (worst->op == OP_RMDIR && worst->outcome == OUTCOME_BLOCKED &&
            holds_root_or_home(&page->directories, finding->target))
            buffer_append_text(out, " if it was empty");
    }
}

static void print_title(Page *page, const Finding *finding)
{
    AUTO_BUFFER Buffer target = {0};
    append_target(&target, &page->directories, finding->target);
    if ((finding->is_only_container || acts_on_directory(finding->culprits)) &&
        !ends_with(buffer_text(&target), "/"))
        buffer_append_byte(&target, '/');
    buffer_append_text(&page->line, "  ");
    page_append(page, STYLE_STRONG, buffer_text(&target));
    buffer_append_text(&page->line, "   ");
    append_what_happened(&page->line, page, finding);
    page_end_line(page);
}

static void print_net_change(Page *page, const Finding *finding)
{
    if (finding->net_change)
        page_detail(page, "result", finding->net_change);
}

static void print_other_name(Page *page, const Finding *finding)
{
    const EffectRecord *const worst = finding->culprits;
    if (!worst->other)
        return;
    AUTO_BUFFER Buffer text = {0};
    append_target(&text, &page->directories, worst->other);
    const char *const direction = op_starts_pair(worst->op) ? "to" : "from";
    page_detail(page, worst->exchanges ? "with" : direction, buffer_text(&text));
}

static void print_examples(Page *page, const Finding *finding)
{
    if (finding->examples.count == 0)
        return;
    AUTO_BUFFER Buffer text = {0};
    for (size_t i = 0; i < finding->examples.count; i++) {
        const char *const path = finding->examples.items[i];
        const char *const rest = path_below(path, finding->target);
        buffer_append_text(&text, i > 0 ? ", " : "");
        append_shell_word(&text, rest ? rest : path);
    }
    const size_t more = finding->files + finding->directories - finding->examples.count;
    if (more > 0)
        buffer_printf(&text, " and %zu more", more);
    page_detail(page, "names", buffer_text(&text));
}

static void print_other_ops(Page *page, const Finding *finding)
{
    if (finding_weight(finding) > 1)
        return;
    AUTO_BUFFER Buffer text = {0};
    for (Op op = 0; op < OP_COUNT; op++)
        if (op != finding->culprits[0].op && (finding->ops >> op & 1))
            buffer_printf(&text, "%s%s", text.length > 0 ? ", " : "", op_names[op]);
    if (text.length > 0)
        page_detail(page, "also", buffer_text(&text));
}

static void print_culprits(Page *page, const Finding *finding)
{
    AUTO_LIST StringList shown = {0};
    const char *last_test = NULL;
    for (size_t i = 0; i < finding->culprit_count; i++) {
        const EffectRecord *const culprit = &finding->culprits[i];
        if (!same_optional(culprit->test.name, last_test)) {
            AUTO_BUFFER Buffer test = {0};
            append_printable(&test, culprit->test.name ? culprit->test.name : "(unknown)");
            if (culprit->test.phase && is_one_of(culprit->test.phase, "setup teardown"))
                buffer_printf(&test, " (in %s)", culprit->test.phase);
            page_detail(page, "test", buffer_text(&test));
            last_test = culprit->test.name;
            list_free(&shown);
        }
        /* A command that is run in a loop has a new id each time. */
        AUTO_BUFFER Buffer command = {0};
        if (command_tree_describe(&page->command_tree, culprit->command, &command) &&
            !list_contains(&shown, buffer_text(&command))) {
            page_detail(page, "by", buffer_text(&command));
            list_add(&shown, buffer_text(&command));
        }
        AUTO_LIST StringList frames = {0};
        describe_own_frames(culprit, &page->directories, &frames);
        if (frames.count == 0 || list_contains(&shown, frames.items[0]))
            continue;
        list_add(&shown, frames.items[0]);
        for (size_t depth = 0; depth < (i == 0 ? frames.count : 1); depth++)
            page_detail(page, depth == 0 ? "at" : "in", frames.items[depth]);
    }
    if (finding->has_more_culprits)
        page_detail(page, "and", "more commands or tests");
}

static void print_variables(Page *page, const Finding *finding)
{
    const RunDirectories *const directories = &page->directories;
    /* That the home's files are below $HOME is no news. */
    const bool is_in_home = directories->home && path_below(finding->target, directories->home);
    AUTO_BUFFER Buffer text = {0};
    for (size_t i = 0; i < finding->from_env.count; i++) {
        const char *const name = finding->from_env.items[i];
        if (same_text(name, "HOME") && (is_in_home || finding->target[0] != '/'))
            return;
        buffer_append_text(&text, i == 0 ? "comes from the inherited variable " : " or ");
        append_printable(&text, name);
    }
    if (text.length > 0)
        page_detail(page, "path", buffer_text(&text));
}

static void print_rerun(Page *page, const Finding *finding)
{
    AUTO_BUFFER Buffer text = {0};
    for (size_t i = 0; i < finding->culprit_count && text.length == 0; i++)
        if (append_rerun(&text, page, &finding->culprits[i]))
            page_detail(page, "rerun", buffer_text(&text));
}

static void print_remedy(Page *page, const Finding *finding)
{
    if (finding->denial) {
        page_raw_detail(page, "rule", finding->denial);
        return;
    }
    const size_t count = finding->accepts.count;
    const size_t shown = page_shown_count(page, count, MOST_SHOWN_ACCEPTS);
    for (size_t i = 0; i < shown; i++)
        page_detail(page, "accept", finding->accepts.items[i]);
    if (shown < count || finding->has_more_accepts)
        page_detail(page, "and", "more such lines; a baseline would be shorter");
    if (count > 0 || !finding->lacks_accept)
        return;
    if (finding->culprits[0].op == OP_MKDIR &&
        is_shared_directory(&page->directories, finding->target))
        page_detail(page, "fix", "allow only what the test needs in it; that lets it be made too");
    else if (finding->culprits[0].op == OP_READ &&
             is_shared_directory(&page->directories, finding->target))
        page_detail(page, "fix", "a rule would open all that is in it; use scratch, or a baseline");
    else if (finding->culprits[0].name_pattern)
        page_detail(page, "fix",
                    "its name varies, and a wildcard would cover old files too; use a baseline");
}

/* In the order in which they are shown. Each prints nothing if it has nothing to say. */
static void (*const parts[])(Page *page, const Finding *finding) = {
    print_title,    print_net_change, print_other_name, print_examples, print_other_ops,
    print_culprits, print_variables,  print_rerun,      print_remedy,
};

void print_entry(Page *page, const Finding *finding)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i](page, finding);
}

/* Conditions that tell when they trip, or that never trip. */
#include "survey/guard_languages.h"

static char *call_on(const Guard *guard, const char *path, bool value)
{
    const GuardSyntax *const syntax = guard->language->syntax;
    if (syntax->make_call)
        return syntax->make_call(guard, path, value);
    return format_text("%s%s%s%s", syntax->call.before_path, path, syntax->call.after_path,
                       syntax->call.end[value]);
}

/* What is added is reached only if the condition has its tripping value. */
static char *rewritten_condition(const Guard *guard, size_t number, unsigned use)
{
    const GuardSyntax *const syntax = guard->language->syntax;
    const bool value = use & GUARD_FORCED ? !guard->trips_if : guard->trips_if;
    AUTO_FREE char *path = format_text(TRIP_PATH "%zu", number);
    AUTO_FREE char *call = use & GUARD_TELLS ? call_on(guard, path, value) : NULL;
    AUTO_FREE char *text = format_text(
        "%s%.*s%s%s%s%s", syntax->before, (int)(guard->end - guard->start),
        guard->source->text + guard->start, syntax->after, syntax->goes_on_if[guard->trips_if],
        call ? call : syntax->literal[value], syntax->end);
    return use & GUARD_FORCED && syntax->adapt_forced ? syntax->adapt_forced(guard, text)
                                                      : take_text(&text);
}

char *guard_forced_condition(const Guard *guard)
{
    return rewritten_condition(guard, 0, GUARD_FORCED);
}

char *guards_rewrite(const Guards *guards, const uint8_t *uses, const SourceFile *source)
{
    Buffer out = {0};
    const GuardSyntax *telling = NULL;
    size_t done = 0;
    for (size_t i = 0; i < guards->count; i++) {
        const Guard *const guard = &guards->items[i];
        if (guard->source != source || !uses[i])
            continue;
        AUTO_FREE char *condition = rewritten_condition(guard, i, uses[i]);
        buffer_append(&out, source->text + done, guard->start - done);
        buffer_append_text(&out, condition);
        done = guard->end;
        if (uses[i] & GUARD_TELLS)
            telling = guard->language->syntax;
    }
    buffer_append_text(&out, source->text + done);
    if (telling && telling->declare_call)
        telling->declare_call(&out);
    return buffer_take(&out);
}

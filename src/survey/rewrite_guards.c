/* Conditions that tell when they trip, or that never trip. */
#include "survey/guard_languages.h"

/* What is added is reached only if the condition has its tripping value. */
static void append_condition(Buffer *out, const Guard *guard, size_t number, unsigned use)
{
    const GuardSyntax *const syntax = guard->language->syntax;
    const bool value = use & GUARD_FORCED ? !guard->trips_if : guard->trips_if;
    AUTO_FREE char *path = format_text(TRIP_PATH "%zu", number);
    AUTO_FREE char *call = use & GUARD_TELLS ? syntax->call(guard, path, value) : NULL;
    buffer_append_text(out, syntax->before);
    buffer_append(out, guard->source->text + guard->start, guard->end - guard->start);
    buffer_printf(out, "%s%s%s%s", syntax->after, syntax->goes_on_if[guard->trips_if],
                  call ? call : syntax->literal[value], syntax->end);
}

char *guard_forced_condition(const Guard *guard)
{
    Buffer out = {0};
    append_condition(&out, guard, 0, GUARD_FORCED);
    return buffer_take(&out);
}

char *guards_rewrite(const Guards *guards, const uint8_t *uses, const SourceFile *source)
{
    Buffer out = {0};
    const GuardSyntax *syntax = NULL;
    unsigned all_uses = 0;
    size_t done = 0;
    for (size_t i = 0; i < guards->count; i++) {
        const Guard *const guard = &guards->items[i];
        if (guard->source != source || !uses[i])
            continue;
        buffer_append(&out, source->text + done, guard->start - done);
        append_condition(&out, guard, i, uses[i]);
        done = guard->end;
        syntax = guard->language->syntax;
        all_uses |= uses[i];
    }
    buffer_append_text(&out, source->text + done);
    if (syntax && syntax->prepare)
        syntax->prepare(&out, all_uses);
    return buffer_take(&out);
}

#include "report/fresh_clone.h"

#include "base/pathname.h"
#include "base/tally.h"
#include "base/text.h"
#include "policy/checkout.h"

/* CI installs or makes these by itself, or they are ours. */
#define NEVER_LEFT_BY_TESTS                                                                       \
    "node_modules vendor venv .venv .tox __pycache__ package-lock.json composer.lock Cargo.lock " \
    "Gemfile.lock unscathed.conf unscathed-baseline.json"

enum {
    MOST_NAMED = 5
};

static void add_with_parents(Tally *paths, const char *path)
{
    AUTO_FREE char *above = copy_text(path);
    while (tally_add(paths, text_key(above)) && path_climb(above))
        continue;
}

static void append_names(Buffer *out, const StringList *names)
{
    for (size_t i = 0; i < names->count && i < MOST_NAMED; i++) {
        buffer_append_text(out, i > 0 ? ", ./" : "./");
        append_printable(out, names->items[i]);
    }
    if (names->count > MOST_NAMED)
        buffer_printf(out, " and %zu more", names->count - MOST_NAMED);
}

void append_fresh_clone_warning(Buffer *out, Run *run)
{
    Tally escaped = {0};
    Tally allowed = {0};
    FOR_EACH (EffectRecord, effect, run)
        if (effect->target[0] == '/' && path_below(effect->target, run->head.root))
            add_with_parents(effect->is_escape ? &escaped : &allowed, effect->target);

    AUTO_LIST StringList untracked = {0};
    AUTO_LIST StringList changed = {0};
    /* A test that makes a file only where it is missing leaves no trace in this run. */
    AUTO_LIST StringList others = {0};
    checkout_list_untracked(run->head.root, &untracked);
    for (size_t i = 0; i < untracked.count; i++) {
        const char *const path = untracked.items[i];
        const char *const name = path_below(path, run->head.root);
        const bool may_be_tool_state = *path_base(path) == '.';
        if (is_one_of(path_base(path), NEVER_LEFT_BY_TESTS))
            continue;
        if (tally_find(&escaped, text_key(path)) != NOT_TALLIED)
            list_add(&changed, name);
        else if (tally_find(&allowed, text_key(path)) == NOT_TALLIED && !may_be_tool_state)
            list_add(&others, name);
    }
    tally_free(&escaped);
    tally_free(&allowed);
    if (changed.count + others.count == 0)
        return;

    buffer_append_text(out, "unscathed: a fresh clone lacks ");
    append_names(out, &changed);
    if (changed.count > 0)
        buffer_printf(out, ", which the tests change%s", others.count > 0 ? ", and also " : "");
    append_names(out, &others);
    buffer_append_text(out, ". If earlier tests left any of that, the gate may fail in CI: move it "
                            "away, and run init again with --force\n");
}

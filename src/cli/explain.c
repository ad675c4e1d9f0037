/* Puts made-up effects to the same policy that a run would have. */
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "policy/reads.h"
#include "policy/section.h"
#include "policy/spelling.h"
#include "policy/target.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    const Context *context;
    Policy *policy;
    Actor actor;
    bool has_color;
} Explainer;

static const struct {
    const char *word;
    const char *color;
} rulings[] = {
    [RULING_ALLOWED] = {"allowed", "\033[32m"},
    [RULING_REFUSED_QUIETLY] = {"refused, but no escape", "\033[33m"},
    [RULING_PROTECTED] = {"protected", "\033[31m"},
};

typedef struct {
    Verdict verdict;
    const char *note; /* or NULL */
} Explanation;

static void print_explanation(const Explainer *explainer, const char *subject,
                              Explanation explanation)
{
    const Ruling ruling = explanation.verdict.ruling;
    AUTO_BUFFER Buffer text = {0};
    append_printable(&text, subject);
    buffer_printf(&text, ": %s%s%s\n  rule  ", explainer->has_color ? rulings[ruling].color : "",
                  rulings[ruling].word, explainer->has_color ? "\033[0m" : "");
    append_printable(&text, explanation.verdict.rule);
    if (explanation.note)
        buffer_printf(&text, "\n  note  %s", explanation.note);
    puts(buffer_text(&text));
}

static Effect file_effect(char *path, Op op)
{
    Effect effect = {.op = op, .kind = TARGET_FILE, .target = path, .place = PLACE_NOWHERE};
    effect.place.path = path;
    effect.place.presence = lstat(path, &effect.place.info) == 0 ? PLACE_OCCUPIED : PLACE_VACANT;
    return effect;
}

static Verdict judge(const Explainer *explainer, const Effect *effect)
{
    return policy_judge(explainer->policy, effect, NULL, &explainer->actor);
}

/* A run would have to make the missing parents first, and that can be what allows the rest. */
static void suppose_parents_made(const Explainer *explainer, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *parent = copy_prefix(path, (size_t)(slash - path));
        const Effect effect = file_effect(parent, OP_MKDIR);
        if (effect_adds_name(&effect) && judge(explainer, &effect).ruling == RULING_ALLOWED)
            policy_effect_begins(explainer->policy, &effect);
    }
}

static bool is_withheld(const Explainer *explainer, const Effect *read)
{
    const Area area = policy_area_of(explainer->policy, read->target);
    return choices_last(&explainer->context->choices, OPTION_HERMETIC) &&
           (area == AREA_PERSONAL || area == AREA_TOOL_HOME ||
            (area == AREA_SHARED_TEMP && read->place.presence == PLACE_OCCUPIED)) &&
           !policy_allows_read(explainer->policy, read->target, ACCESS_READ, explainer->actor.test);
}

static Explanation explain_for_test(Explainer explainer, Effect effect, const char *test)
{
    explainer.actor.test = test;
    if (effect.kind == TARGET_FILE)
        suppose_parents_made(&explainer, effect.target);
    const Verdict verdict = judge(&explainer, &effect);
    if (effect.kind == TARGET_FILE) {
        effect.op = OP_READ;
        const bool is_hidden =
            judge(&explainer, &effect).ruling != RULING_ALLOWED || is_withheld(&explainer, &effect);
        return (Explanation){verdict, is_hidden ? "reading it is an escape too" : NULL};
    }
    const bool could_be_own =
        verdict.ruling == RULING_PROTECTED && !verdict.is_denied && effect.kind != TARGET_SYSTEM;
    return (Explanation){verdict,
                         could_be_own ? "it is allowed if it belongs to the run itself" : NULL};
}

/* `tests` is a section's glob, or NULL for an effect whose test is not known. */
static void print_if_different(const Explainer *explainer, const Effect *effect, const char *tests,
                               Explanation usual)
{
    AUTO_FREE char *name = tests ? section_sample_name(tests) : NULL;
    const Explanation own = explain_for_test(*explainer, *effect, name);
    if (same_text(own.verdict.rule, usual.verdict.rule) && same_optional(own.note, usual.note))
        return;
    AUTO_FREE char *subject = tests ? format_text("%s in [test %s]", effect->target, tests)
                                    : format_text("%s where no test is known", effect->target);
    print_explanation(explainer, subject, own);
}

static void explain_effect(const Explainer *explainer, const Effect *effect)
{
    /* Only [test *] matches an empty name. */
    const Explanation usual = explain_for_test(*explainer, *effect, "");
    print_explanation(explainer, effect->target, usual);
    AUTO_LIST StringList sections = {0};
    policy_list_sections(explainer->policy, &sections);
    for (size_t i = 0; i < sections.count; i++)
        print_if_different(explainer, effect, sections.items[i], usual);
    print_if_different(explainer, effect, NULL, usual);
}

static void explain_path(const Explainer *explainer, const char *text)
{
    AUTO_FREE char *written = context_path_of(explainer->context, &(Choice){.value = (char *)text});
    AUTO_FREE char *path = path_canonical("/", written, true);
    Effect effect = file_effect(path, OP_WRITE);
    if (effect.place.presence == PLACE_VACANT)
        effect.op = ends_with(text, "/") ? OP_MKDIR : OP_CREATE;
    if (is_harmless_device(&effect.place.info))
        print_explanation(
            explainer, path,
            (Explanation){.verdict = {.ruling = RULING_ALLOWED, .rule = "a harmless device"}});
    else
        explain_effect(explainer, &effect);
}

static int explain_target(const Explainer *explainer, const char *text, Error *error)
{
    const Anchor anchor = {explainer->context->working_directory, explainer->context->home};
    AUTO_LIST StringList spellings = {0};
    if (target_parse(text, anchor, &spellings, error) < 0)
        return -1;
    for (size_t i = 0; i < spellings.count; i++) {
        AUTO_FREE char *target = spelling_to_literal(spellings.items[i]);
        const Effect effect = {.op = OP_CONNECT,
                               .kind = target_kind_of(text),
                               .target = target,
                               .place = PLACE_NOWHERE};
        explain_effect(explainer, &effect);
    }
    return 0;
}

static int explain_one(const Explainer *explainer, const char *text, Error *error)
{
    if (*text == '\0')
        return FAIL(error, STAGE_USAGE, "the target is empty; name a path or a socket");
    if (target_kind_of(text) != TARGET_FILE)
        return explain_target(explainer, text, error);
    if (target_check_is_path(text, error) < 0)
        return -1;
    explain_path(explainer, same_text(text, "~") ? "~/" : text);
    return 0;
}

int command_explain(const Arguments *arguments, Error *error)
{
    const StringList *const targets = &arguments->operands;
    if (targets->count == 0)
        return FAIL(error, STAGE_USAGE,
                    "explain needs a target, as in: unscathed explain ~/.app/config.toml");
    AUTO_CONTEXT Context context = {0};
    if (context_open_project(&context, &arguments->flags, error) < 0)
        return -1;
    Explainer explainer = {.context = &context, .actor.cwd = context.working_directory};
    Nanoseconds timeout; /* of no use here, but a config file that a run refuses must not pass */
    if (read_color(&context.choices, STDOUT_FILENO, &explainer.has_color, error) < 0 ||
        read_seconds(&context.choices, OPTION_TIMEOUT, &timeout, error) < 0 ||
        read_seconds(&context.choices, OPTION_LINGER, &timeout, error) < 0 ||
        read_word(&context.choices, OPTION_LEAKS, &(size_t){0}, error) < 0)
        return -1;
    explainer.policy = context_make_policy(&context, NULL, error);
    int status = explainer.policy ? 0 : -1;
    for (size_t i = 0; status == 0 && i < targets->count; i++)
        status = explain_one(&explainer, targets->items[i], error);
    policy_free(explainer.policy);
    return status;
}

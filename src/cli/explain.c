/* Puts made-up effects to the same policy that a run would have. */
#include "base/pathname.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/context.h"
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

static void print_verdict(const Explainer *explainer, const char *target, Verdict verdict,
                          const char *note)
{
    AUTO_BUFFER Buffer text = {0};
    append_printable(&text, target);
    buffer_printf(&text, ": %s%s%s\n  rule  ",
                  explainer->has_color ? rulings[verdict.ruling].color : "",
                  rulings[verdict.ruling].word, explainer->has_color ? "\033[0m" : "");
    append_printable(&text, verdict.rule);
    if (note)
        buffer_printf(&text, "\n  note  %s", note);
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

static void explain_path(const Explainer *explainer, const char *text)
{
    AUTO_FREE char *written = context_path_of(explainer->context, &(Choice){.value = (char *)text});
    AUTO_FREE char *path = path_canonical("/", written, true);
    suppose_parents_made(explainer, path);
    Effect effect = file_effect(path, OP_WRITE);
    if (effect.place.presence == PLACE_VACANT)
        effect.op = ends_with(text, "/") ? OP_MKDIR : OP_CREATE;
    if (is_harmless_device(&effect.place.info)) {
        print_verdict(explainer, path,
                      (Verdict){.ruling = RULING_ALLOWED, .rule = "a harmless device"}, NULL);
        return;
    }
    const Verdict verdict = judge(explainer, &effect);
    effect.op = OP_READ;
    const bool is_hidden = judge(explainer, &effect).ruling != RULING_ALLOWED;
    print_verdict(explainer, path, verdict, is_hidden ? "reading it is an escape too" : NULL);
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
        const Verdict verdict = judge(explainer, &effect);
        const bool could_be_own = verdict.ruling == RULING_PROTECTED && !verdict.is_denied &&
                                  effect.kind != TARGET_SYSTEM;
        print_verdict(explainer, target, verdict,
                      could_be_own ? "it is allowed if it belongs to the run itself" : NULL);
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

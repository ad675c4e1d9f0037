#include "fuzz.h"

#include "policy/target.h"

static const Anchor anchor = {"/nowhere/project", "/nowhere/home"};

static void try_as_path(const char *text, const char *path)
{
    Error error;
    Pattern pattern;
    if (target_check_is_path(text, &error) < 0 || pattern_parse(text, anchor, &pattern, &error) < 0)
        return;
    const GlobMatch match = pattern_match(&pattern, path);
    assert(match.covers || !match.covers_below);
    if (pattern_is_literal(&pattern))
        assert(pattern_match(&pattern, pattern.prefixes.items[0]).covers);
    AUTO_LIST StringList containers = {0};
    pattern_list_containers(&pattern, &containers);
    pattern_free(&pattern);
}

static void try_as_target(const char *text, const char *target)
{
    Error error;
    AUTO_LIST StringList globs = {0};
    if (target_parse(text, anchor, &globs, &error) == 0)
        assert(globs.count > 0);
    TargetRules rules = {0};
    const int result =
        target_rules_add(&rules, text, anchor, (RuleHead){RULE_DENY, text, NULL}, &error);
    assert(!target_rules_find(&rules, target) || result == 0);
    target_rules_free(&rules);
}

/* The first line is a rule's pattern, and the rest is a path or a target to match with it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *input = input_as_text(data, size);
    const size_t length = strcspn(input, "\n");
    AUTO_FREE char *text = copy_prefix(input, length);
    AUTO_FREE char *path = format_text("%s/%s", anchor.directory, input + length + !!input[length]);
    if (target_kind_of(text) == TARGET_FILE)
        try_as_path(text, path);
    else
        try_as_target(text, input + length + !!input[length]);
    return 0;
}

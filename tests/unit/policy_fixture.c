#include "policy_fixture.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/pathname.h"
#include "base/text.h"
#include "runner/runner.h"
#include "unit.h"

#include <stdio.h>

World world;

const char *at(const char *path)
{
    char *const absolute = path_canonical(scratch_directory(), path, false);
    list_add_owned(&world.kept, absolute);
    return absolute;
}

static void start_policy(const StringList *command)
{
    policy_free(world.policy);
    world.policy = policy_new(&(PolicyInputs){.root = at("repo"),
                                              .home = at("home"),
                                              .working_directory = at("repo"),
                                              .store = at("home/state/store"),
                                              .environment = &world.environment,
                                              .command = command,
                                              .preset_at = runner_preset_at});
}

void set_command(const char *script)
{
    AUTO_LIST StringList command = {0};
    list_add_split(&command, "sh -c", " ");
    list_add(&command, script);
    start_policy(&command);
}

void set_path_variable(const char *name, const char *path)
{
    environment_set(&world.environment, name, at(path));
    start_policy(NULL);
}

static void set_up(void)
{
    make("home/state/store/");
    make("repo/");
    make("shared/");
    world.actor.cwd = at("repo");
    environment_set(&world.environment, "PATH", at("bin"));
    set_path_variable("TMPDIR", "shared");
}

static void tear_down(void)
{
    policy_free(world.policy);
    list_free(&world.environment);
    list_free(&world.kept);
    world = (World){0};
}

TCase *add_world_case(Suite *suite, const char *name)
{
    TCase *const tcase = tcase_create(name);
    use_scratch_directory(tcase);
    tcase_add_checked_fixture(tcase, set_up, tear_down);
    suite_add_tcase(suite, tcase);
    return tcase;
}

void make_with_text(const char *path, const char *text)
{
    AUTO_FREE char *parent = path_parent(at(path));
    ck_assert_int_ge(make_directories(parent, 0700), 0);
    AUTO_CLOSE int fd = open(at(path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    ck_assert_int_ge(write_all(fd, text, strlen(text)), 0);
}

void make(const char *path)
{
    if (ends_with(path, "/"))
        ck_assert_int_ge(make_directories(at(path), 0700), 0);
    else
        make_with_text(path, "");
}

void add_rule(RuleKind kind, const char *pattern)
{
    Error error = {0};
    const int result = policy_add_rule(world.policy, kind, pattern, at("repo"), NULL, NULL, &error);
    ck_assert_msg(result == 0, "%s", error.message);
}

Effect effect_on(Op op, const char *path)
{
    Effect effect = {.op = op, .kind = TARGET_FILE, .place = PLACE_NOWHERE};
    effect.target = effect.place.path = (char *)at(path);
    const bool exists = lstat(effect.target, &effect.place.info) == 0;
    effect.place.presence = exists ? PLACE_OCCUPIED : PLACE_VACANT;
    return effect;
}

Verdict verdict_on(Op op, const char *path)
{
    const Effect effect = effect_on(op, path);
    return policy_judge(world.policy, &effect, NULL, &world.actor);
}

bool allows(Op op, const char *path)
{
    return verdict_on(op, path).ruling == RULING_ALLOWED;
}

bool allows_move(const char *from, const char *to, bool exchanges)
{
    Effect source = effect_on(OP_RENAME_FROM, from);
    Effect destination = effect_on(OP_RENAME_TO, to);
    source.exchanges = destination.exchanges = exchanges;
    const Verdict first = policy_judge(world.policy, &source, &destination, &world.actor);
    const Verdict second = policy_judge(world.policy, &destination, &source, &world.actor);
    return first.ruling == RULING_ALLOWED && second.ruling == RULING_ALLOWED;
}

void perform(Op op, const char *path)
{
    ck_assert_msg(allows(op, path), "%s of %s is refused", op_names[op], path);
    const Effect effect = effect_on(op, path);
    policy_effect_begins(world.policy, &effect);
    if (op == OP_CREATE)
        make(path);
    else
        ck_assert_int_eq(op == OP_MKDIR ? mkdir(at(path), 0700) : remove(at(path)), 0);
    policy_effect_ends(world.policy, &effect, true);
}

bool is_in_writable_tree(const char *path)
{
    AUTO_LIST StringList trees = {0};
    policy_list_writable_trees(world.policy, &trees);
    for (size_t i = 0; i < trees.count; i++)
        if (path_below(at(path), trees.items[i]))
            return true;
    return false;
}

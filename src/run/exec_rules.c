#include "run/exec_rules.h"

#include "base/environment.h"
#include "base/pathname.h"
#include "base/program.h"
#include "run/inputs.h"
#include "syscall/decode.h"

/* Whether the exec is one step of a search along PATH. */
static bool is_search(const ExecRequest *request)
{
    const char *const search_path = environment_get(&request->environment, "PATH");
    const char *const slash = strrchr(request->path, '/');
    AUTO_FREE char *directory =
        copy_prefix(request->path, slash ? (size_t)(slash - request->path) : 0);
    return request->argv.count > 0 && same_text(request->argv.items[0], path_base(request->path)) &&
           (!search_path || strstr(search_path, directory));
}

/* Another machine would run it, unless a search goes on to a program that is judged in its turn. */
static bool is_missing(const Place *place, const ExecRequest *request, bool is_searched)
{
    return place->path && place->error == ENOENT &&
           !(is_searched && environment_has_program(&request->environment, request->argv.items[0]));
}

/* The call's one effect is protected if no test is known, but need not be for this test. */
static Judgement *judge_for_test(Session *session, const Subject *subject, Call *call)
{
    Judgement *const judgement = judge_call(session, subject, call, false);
    if (judgement->worst == RULING_PROTECTED)
        return judgement;
    judgement_free(judgement);
    effect_free(&call->effects[--call->effect_count]);
    return NULL;
}

/* Leaves the call with the one effect that is protected, if any is. It takes the place. */
static Judgement *judge_program(Session *session, const Subject *subject, Call *call, Place *place,
                                const char *as_written)
{
    Policy *const policy = session->settings->policy;
    AUTO_FREE char *target = format_text("exec:%s", place->path);
    AUTO_FREE char *called = copy_optional(as_written);
    const Effect exec = {
        .op = OP_EXEC, .kind = TARGET_PROGRAM, .target = target, .as_written = called};
    const Effect read = {.op = OP_READ, .target = place->path, .place = *place};
    Judgement *judgement = NULL;
    if (policy_judge(policy, &exec, NULL, &(Actor){0}).ruling == RULING_PROTECTED) {
        call_add_effect(call, OP_EXEC, TARGET_PROGRAM, take_text(&target))->as_written =
            take_text(&called);
        judgement = judge_for_test(session, subject, call);
    }
    if (!judgement && policy_judge(policy, &read, NULL, &(Actor){0}).ruling == RULING_PROTECTED) {
        call_add_file_effect(call, OP_READ, place, as_written);
        judgement = judge_for_test(session, subject, call);
    }
    return judgement;
}

/* With no judgement, the call's `answer` is set if a program is to seem absent. */
static Judgement *judge_programs(Session *session, const Subject *subject, Call *call)
{
    AUTO_FREE char *path = *call->exec.path ? copy_text(call->exec.path) : NULL;
    Judgement *judgement = NULL;
    for (size_t depth = 0; !judgement && depth <= MOST_INTERPRETERS; depth++) {
        const Lookup lookup = {.directory = depth == 0 ? call->exec.directory : AT_FDCWD,
                               .path = path,
                               .lists_links = true};
        AUTO_PLACE Place place = PLACE_NOWHERE;
        const bool is_searched = depth == 0 && is_search(&call->exec);
        if (resources_resolve(&session->resources, &call->tracee, lookup, &place) < 0 ||
            !(place_is_runnable(&place) || is_missing(&place, &call->exec, is_searched)))
            break;
        call->refusal = place.error;
        AUTO_FREE char *file = path_join(descriptor_path(place.directory).text, place.name);
        AUTO_LIST StringList interpreter = {0};
        if (!place.error)
            read_interpreter(file, &interpreter);
        Effect read = {.op = OP_READ, .as_written = path, .place = PLACE_NOWHERE};
        if (session->settings->lists_inputs)
            place_copy(&place, &read.place);
        judgement = judge_program(session, subject, call, &place, path);
        if (!judgement && read.place.path && inputs_withhold_program(session, subject, call, &read))
            call->answer = -ENOENT;
        place_free(&read.place);
        /* The directories of a fruitless search say nothing about what was meant. */
        if (judgement && call->refusal && is_searched && call->effects[0].op == OP_EXEC)
            replace_text(&call->effects[0].target, format_text("exec:%s", path_base(path)));
        if (interpreter.count == 0 || call->answer)
            break;
        replace_text(&path, copy_text(interpreter.items[0]));
    }
    return judgement;
}

ExecTreatment exec_judge(Session *session, const Subject *subject, Call *call)
{
    const Policy *const policy = session->settings->policy;
    Judgement *const judgement = policy_denies_programs(policy) || policy_hides_anything(policy) ||
                                         session->settings->lists_inputs
                                     ? judge_programs(session, subject, call)
                                     : NULL;
    if (!judgement)
        return call->answer ? EXEC_REFUSED : EXEC_RUNS;
    /* Not even `watch` runs it: what a denied program does may be beyond saving. */
    const int error = call->refusal;
    const bool is_faked = session->shadow && call->effects[0].op == OP_EXEC && !error;
    call->effects[0].has_no_victim = error != 0;
    record_call(session, subject, call, judgement,
                error      ? OUTCOME_FAILED
                : is_faked ? OUTCOME_FAKED
                           : OUTCOME_BLOCKED,
                error);
    judgement_free(judgement);
    call->answer = error ? -error : -EACCES;
    return is_faked ? EXEC_STUBBED : EXEC_REFUSED;
}

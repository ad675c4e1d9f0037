#include "manual/completion.h"

#include "base/text.h"
#include "report/report.h"
#include "runner/runner.h"
#include "shadow/shadow.h"

static void add_word(Buffer *words, const char *word)
{
    buffer_printf(words, "%s%s", words->length > 0 ? " " : "", word);
}

Offer offer_for_option(OptionId id, Buffer *words)
{
    const char *const value = options[id].value_name;
    if (!value)
        return OFFER_NOTHING;
    if (options[id].words)
        add_word(words, options[id].words);
    for (size_t i = 0; id == OPTION_PRESET && runner_preset_at(i); i++)
        add_word(words, runner_preset_at(i)->name);
    for (size_t i = 0; id == OPTION_FORMAT && report_format_name(i); i++)
        add_word(words, report_format_name(i));
    if (id == OPTION_SHADOW)
        add_word(words, "auto");
    for (size_t i = 0; id == OPTION_SHADOW && shadow_kind_name(i); i++)
        add_word(words, shadow_kind_name(i));
    if (words->length > 0)
        return OFFER_WORDS;
    if (is_one_of(value, "FILE PATTERN RUN DEST"))
        return OFFER_FILES;
    if (same_text(value, "DIR"))
        return OFFER_DIRECTORIES;
    if (same_text(value, "PROGRAM"))
        return OFFER_PROGRAMS;
    return after_prefix(value, "VAR") || id == OPTION_UNSET ? OFFER_VARIABLES : OFFER_NOTHING;
}

Offer offer_for_operands(const Subcommand *command, Buffer *words)
{
    if (command->wraps_command)
        return OFFER_COMMAND_LINE;
    if (!same_text(command->operands, "RUNNER"))
        return *command->operands ? OFFER_FILES : OFFER_NOTHING;
    for (size_t i = 0; i < runner_count; i++)
        if (runners[i]->hook)
            add_word(words, runners[i]->name);
    return OFFER_WORDS;
}

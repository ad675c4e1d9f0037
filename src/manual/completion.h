/* What a shell should offer for an option's value, or for a command's operands. */
#pragma once

#include "base/buffer.h"
#include "cli/commands.h"

typedef enum {
    OFFER_NOTHING,
    OFFER_WORDS,
    OFFER_FILES,
    OFFER_DIRECTORIES,
    OFFER_PROGRAMS,
    OFFER_VARIABLES,
    OFFER_COMMAND_LINE, /* a program, and then whatever that one takes */
    OFFER_COUNT,
} Offer;

/* For OFFER_WORDS these fill in `words`, with blanks between them. */
Offer offer_for_option(OptionId id, Buffer *words);
Offer offer_for_operands(const Subcommand *command, Buffer *words);

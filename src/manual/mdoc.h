/* Plain text as the source of a manual page. */
#pragma once

/* Prints one line just as it is. */
void mdoc_literal(const char *line);

/* Prints it with a line for each sentence, as mdoc wants. */
void mdoc_prose(const char *text);

/* The same for a phrase of --help, which has no capital and no full stop. */
void mdoc_phrase(const char *phrase);

/* Prints paragraphs of prose, between which indented lines keep their layout. */
void mdoc_paragraphs(const char *text);

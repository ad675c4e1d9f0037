/*
 * A call to a vacant Unix address is an escape, unless the run itself comes to listen there: tests
 * poll for their own servers. So it is recorded only when the run is over.
 */
#pragma once

#include "run/session.h"

void absent_socket_hold(Session *session, const EffectRecord *record);
void absent_sockets_record(Session *session);
void absent_sockets_free(Session *session);

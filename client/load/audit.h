// Checks what bots decode against a JSON stream.
#pragma once

#include "client/load/run.h"

void audit_note_snapshot(Bot *bot);
void audit_check(Bot *bot);

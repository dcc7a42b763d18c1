// Keeps a guest's identity from one run to the next, in a file for each daemon's address.
#pragma once

#include "client/cli/cli.h"

// Without a file, or a place for one, the client joins as a new guest.
void identity_file_load(const Cli *cli, Jostle *client);
void identity_file_save(const Cli *cli, Jostle *client);

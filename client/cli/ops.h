// The ops as one-shot commands: `jostle push boulder 400@30 --for 3`.
#pragma once

#include "client/cli/cli.h"
#include "proto/schema/command.h"

enum { MAX_OP_OPTIONS = 12 };

// Each of the op's fields is an option too.
void op_options(Op op, Option options[MAX_OP_OPTIONS]);
void op_print_usage(Op op);
int op_run(Cli *cli, Op op);

// print.c: a reply, for people.
void print_reply(Op op, json_t *reply);
void print_state(json_t *state);

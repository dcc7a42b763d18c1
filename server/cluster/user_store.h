// Redis as an AccountStore. A change is applied by the write that has its entry, together with the
// room that made it, so a batch only reads its outcome.
#pragma once

#include "server/cluster/state.h"

// Appends the request for the change in an entry's body. Any thread may call it.
void user_store_write_change(Reader *entry, Buffer *out);

// Appends the requests of the batch, if one is waiting.
void user_store_send(UserStore *users, Buffer *out);
// They come in the order of the requests.
void user_store_take_answer(UserStore *users, Reader answer);
// A batch that has not had all its answers is sent again.
void user_store_end(UserStore *users);

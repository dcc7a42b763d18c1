// Making and sharing profiles. Each function that returns one gives the caller a reference.
#pragma once

#include "server/scene/instance.h"

// It is `likely`, if that is the same already. `likely` may be NULL.
Profile *profile_for(const MoverDef *def, Profile *likely);

// The same from storage. NULL if its texts are bad.
Profile *profile_restore(const StoredProfile *stored, Profile *likely);

void profile_release(Profile *profile);

// Whether they have the same max_force and handling_keys.
bool profiles_handle_alike(const Profile *a, const Profile *b);

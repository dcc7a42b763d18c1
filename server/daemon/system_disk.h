// The real disk. Its jobs run on libuv's thread pool, and wake the default loop when they are done.
#pragma once

#include "server/store/disk.h"

extern Disk system_disk;

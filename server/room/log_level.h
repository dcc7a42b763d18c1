#pragma once

typedef enum { LOG_INFO, LOG_WARNING } LogLevel;

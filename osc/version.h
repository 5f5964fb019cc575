/* osc/version.h: the version of these headers. */
#ifndef OSC_VERSION_H
#define OSC_VERSION_H

/* A program written for one version builds and runs with every later one. */
#define OSC_VERSION_MAJOR 0
#define OSC_VERSION_MINOR 1
#define OSC_VERSION_PATCH 0
#define OSC_VERSION_STRING "0.1.0"

#endif

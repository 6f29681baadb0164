/*
 * Options with a syntax of their own, for the flight recorder, the debugger and the compilers. A
 * "usual" one is taken by every release. The JVM takes more than those.
 */
#pragma once

#include "model/options/option.h"

/* -XX:StartFlightRecording or -XX:FlightRecorderOptions */
bool recorder_option_is_usual(const struct jvm_option *option);

/* -agentlib:jdwp or -Xrunjdwp, such that the JVM listens and does not wait for a debugger. */
bool debugger_option_is_usual(const struct jvm_option *option);

/* -XX:CompileCommand */
bool compile_command_is_usual(const struct jvm_option *option);

/* The value that a list of NAME=value,... gives a parameter, or NULL. The caller frees it. */
char *option_parameter(const struct jvm_option *option, const char *name);

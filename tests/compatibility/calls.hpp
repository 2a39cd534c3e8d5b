// The matrix compiles calls.cu in many ways, and links it to main.cpp alone or as two shared libraries.
#pragma once

// Each makes a few calls, throws if one is wrong, and returns the address of the default pool that it used.
const void* first_calls();
const void* second_calls();

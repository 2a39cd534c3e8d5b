// Ordinary words that widely used headers turn into macros. The user's code has included those first.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)

// Qt
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)
#define signals public
#define slots

// Windows
#define ERROR 0
#define IN
#define OUT
#define far
#define interface struct
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define near
#define small char

// X11
#define Above 0
#define Always 2
#define Below 1
#define Bool int
#define Complex 0
#define False 0
#define None 0L
#define Status int
#define Success 0
#define True 1
#define Unsorted 0

// <complex.h>
#define I (__extension__ 1.0iF)
#define complex _Complex

// NOLINTEND(bugprone-macro-parentheses)

// Each public header begins with this, and ends with epilogue.hpp. In between, the macros that widely used
// headers make of ordinary words are hidden, so the files in detail/ may use those words.
//
// Before it, a public header declares itself a system header, as CCCL's do. That passes on to all that it
// includes, and keeps a user's stricter warnings out of our code. Our own builds define
// `PPRIM_NO_SYSTEM_HEADER`.

// Qt
#pragma push_macro("emit")
#undef emit
#pragma push_macro("foreach")
#undef foreach
#pragma push_macro("forever")
#undef forever
#pragma push_macro("signals")
#undef signals
#pragma push_macro("slots")
#undef slots

// Windows
#pragma push_macro("CONST")
#undef CONST
#pragma push_macro("DELETE")
#undef DELETE
#pragma push_macro("ERROR")
#undef ERROR
#pragma push_macro("IN")
#undef IN
#pragma push_macro("OPTIONAL")
#undef OPTIONAL
#pragma push_macro("OUT")
#undef OUT
#pragma push_macro("VOID")
#undef VOID
#pragma push_macro("cdecl")
#undef cdecl
#pragma push_macro("far")
#undef far
#pragma push_macro("hyper")
#undef hyper
#pragma push_macro("interface")
#undef interface
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("near")
#undef near
#pragma push_macro("pascal")
#undef pascal
#pragma push_macro("small")
#undef small

// X11
#pragma push_macro("Above")
#undef Above
#pragma push_macro("Always")
#undef Always
#pragma push_macro("Below")
#undef Below
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("Convex")
#undef Convex
#pragma push_macro("False")
#undef False
#pragma push_macro("None")
#undef None
#pragma push_macro("Opposite")
#undef Opposite
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Success")
#undef Success
#pragma push_macro("True")
#undef True
#pragma push_macro("Unsorted")
#undef Unsorted

// <complex.h>
#pragma push_macro("I")
#undef I
#pragma push_macro("complex")
#undef complex

// SPDX-License-Identifier: MPL-2.0

// <windows.h>, Qt and X11 make macros of ordinary words. Each module header hides them first, and ends with
// RestoreMacros.h.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#pragma push_macro("emit")
#pragma push_macro("signals")
#pragma push_macro("slots")
#pragma push_macro("None")
#pragma push_macro("Status")
#pragma push_macro("Complex")
#pragma push_macro("Bool")
#pragma push_macro("Always")
#undef min
#undef max
#undef near
#undef far
#undef small
#undef emit
#undef signals
#undef slots
#undef None
#undef Status
#undef Complex
#undef Bool
#undef Always
